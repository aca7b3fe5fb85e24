"""Qrels: the grades of documents for topics, as TREC, NTCIR and BEIR publish them."""

import re
import sys
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import islice, pairwise
from typing import NamedTuple

import pandas as pd

from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import (
    BadRow,
    Table,
    TableFile,
    load,
    parse_table,
    refuse_bad_rows,
    snake_case,
)
from relctx_studies.importing.logs.trec_lines import refuse_past, trec_lines
from relctx_studies.importing.roles import TOPIC_HEADERS, columns_for, expected_headers
from relctx_studies.importing.tally import Tally
from relctx_studies.values import as_number, natural_order, parse_numbers, spelling_key

MOST_LINES = 3_000_000
BEIR_HEADERS = {"query_id": "topic", "corpus_id": "docno", "score": "relevance"}

_GRADE = r"[-+]?\d+(?:\.\d+)?"
_LINES_SAMPLED = 10
_UNJUDGED = "-1"
"""trec_eval's grade for a document that is in the pool, and was not judged."""
_SUBTOPICS = (
    "The second field varies, so it is the context subtopic. Each line is one vote: outside "
    "--by topic,subtopic, a page that serves only a minority of its subtopics is not relevant."
)
_EXAMPLE = 'lines such as "201 0 clueweb12-0000tw-05-12114 1"'


class _Layout(NamedTuple):
    """The fields of a line. The pattern's groups are the columns, and `extra` is all the rest."""

    pattern: re.Pattern[str]
    meaning: str


_TREC = _Layout(
    re.compile(
        rf"(?P<topic>\S+) (?P<subtopic>Q0|\d[\d.]*) (?P<docno>\S+) (?P<relevance>{_GRADE})"
        r"(?: #.*|(?P<extra> .+))?"
    ),
    "a topic, an iteration, a document and a grade",
)
_SAMPLED = _Layout(  # The "prels" of the Million Query track.
    re.compile(
        rf"(?P<topic>\S+) (?P<docno>\S+) (?P<relevance>{_GRADE}) \d+ [01](?:\.\d+)?(?:[eE]-\d+)?"
        r"(?: #.*)?"
    ),
    "a topic, a document, a grade, a sampling method and a probability",
)
_NTCIR = _Layout(
    re.compile(r"(?P<topic>\S+) (?:Q?0 )?(?P<docno>\S+) (?P<relevance>L\d+)(?: #.*)?"),
    "a topic, a document and a level such as L2",
)


def is_qrels(file: TableFile) -> bool:
    """Whether the first line, and most of the first ten, are qrels. A table's header is not."""
    sample = _sample(file)
    return bool(_layouts(sample)) and not _has_commented_header(file, sample[0][0])


def read_qrels(file: TableFile) -> Table:
    """Read qrels as a table. The second field is kept, as `subtopic`, only if it varies."""
    refuse_past(MOST_LINES, file, "qrels")
    layout, has_extras = _choose_layout(file)
    names = [name for name in layout.pattern.groupindex if name != "extra"]
    lines, rows, bad_rows = [], [], []
    for line, fields in trec_lines(file.text):
        found = layout.pattern.fullmatch(" ".join(fields))
        if found is None:
            bad_rows.append(BadRow(line, f"it is not {layout.meaning}"))
        elif found.lastgroup == "extra" and not has_extras:
            bad_rows.append(BadRow(line, f"it has {len(fields)} fields, and the first line has 4"))
        else:
            lines.append(line)
            rows.append(tuple(map(sys.intern, found.group(*names))))
    cells, notes = pd.DataFrame(rows, lines, names, dtype=object), file.encoding_notes
    if has_extras or layout is _SAMPLED:
        notes.append(f"{file.name}: a line is {layout.meaning}. Fields after the grade are unused.")
    if (is_unjudged := cells["relevance"] == _UNJUDGED).any():
        cells["relevance"] = cells["relevance"].mask(is_unjudged, "")
        notes.append(
            f"{file.name}: the grade -1 means unjudged, as in trec_eval. Lines that have it: "
            f"{is_unjudged.sum()}."
        )
    if layout is _NTCIR:
        levels = sorted(cells["relevance"].unique(), key=natural_order)
        codes = {"relevance": {level: level.removeprefix("L") for level in levels}}
        return Table(file.name, cells, bad_rows, notes, codes=codes)
    if "subtopic" in cells and cells["subtopic"].nunique() > 1:
        return Table(file.name, cells, bad_rows, [*notes, _SUBTOPICS])
    return Table(file.name, cells.drop(columns="subtopic", errors="ignore"), bad_rows, notes)


def is_beir(table: Table) -> bool:
    """Whether the table has the columns of BEIR's qrels, and no others."""
    return set(table.cells.columns) == set(BEIR_HEADERS)


def from_beir(table: Table) -> Table:
    return replace(table, cells=table.cells.rename(columns=BEIR_HEADERS))


def _sample(file: TableFile) -> list[tuple[int, list[str]]]:
    return list(islice(trec_lines(file.text[:100_000]), _LINES_SAMPLED))


def _layouts(sample: list[tuple[int, list[str]]]) -> list[_Layout]:
    """The layouts that the first line has, and most of the others."""
    layouts = []
    for layout in (_TREC, _SAMPLED, _NTCIR):
        fits = [layout.pattern.fullmatch(" ".join(fields)) is not None for _, fields in sample]
        if 2 * sum(fits) > len(fits) and fits[0]:
            layouts.append(layout)
    return layouts


def _has_commented_header(file: TableFile, first_line: int) -> bool:
    """Whether the file is a table whose header starts with `#`, with a role that qrels lack."""
    comments = file.text[:100_000].split("\n")[: first_line - 1]
    usual = expected_headers({})
    for comment in filter(lambda line: "\t" in line, comments):
        header = list(map(snake_case, comment.split("\t")))
        if len(usual.intersection(header)) > 1 and header[0] not in TOPIC_HEADERS:
            return True
    return False


def _choose_layout(file: TableFile) -> tuple[_Layout, bool]:
    """Return the layout, and whether its lines have extra fields. Refuse what only resembles it."""
    sample = _sample(file)
    (line, first), layouts = sample[0], _layouts(sample)
    if len(layouts) > 1 and any(fields[1] not in ("0", "Q0") for _, fields in sample):
        raise InputError(
            f"{file.name}, line {line}: these five fields could start with {_TREC.meaning}, or be "
            f"{_SAMPLED.meaning}.\nKeep only four fields, in {_EXAMPLE}."
        )
    has_extras = layouts[0] is _TREC and len(first) > 4 and not first[4].startswith("#")
    if has_extras and _is_run([fields for _, fields in sample if len(fields) == len(first)]):
        raise InputError(
            f"{file.name}, line {line}: this is a TREC run, whose fourth field is a rank and no "
            f"grade.\nGive qrels, of {_EXAMPLE}. A run is for `relctx score --rerank`."
        )
    return layouts[0], has_extras


def _is_run(rows: list[list[str]]) -> bool:
    """Whether the lines have a score, and a run's name after it or rising ranks before it."""
    if any(as_number(fields[4]) is None for fields in rows):
        return False
    steps = [(one[3], other[3]) for one, other in pairwise(rows) if one[0] == other[0]]
    rises = [rank.isdigit() and later == str(Decimal(rank) + 1) for rank, later in steps]
    has_name = len(rows[0]) > 5 and as_number(rows[0][5]) is None and rows[0][5][0] != "#"
    return has_name or (len(rises) > 1 and all(rises))


def grade_by_qrels(table: Table, path: PathLike, chosen: Mapping[str, str]) -> Table:
    """Give each row the grade of its topic and page. A page that has none is unjudged."""
    qrels = _load_qrels(path)
    judged = qrels.cells[qrels.cells["relevance"] != ""]
    levels = qrels.codes.get("relevance", {})
    numbers, reasons = parse_numbers(set(judged["relevance"].unique()) - set(levels))
    numbers |= {level: Decimal(code) for level, code in levels.items()}
    unread = judged["relevance"].map(reasons).dropna()
    bad_rows = qrels.bad_rows + [BadRow(line, reason) for line, reason in unread.items()]
    refuse_bad_rows(qrels.path, bad_rows, "Correct the qrels, then import again.")
    judged = judged[judged["relevance"].isin(list(numbers))]
    grades: dict[tuple[str, str], str] = {}
    judged_keys = _keys(judged["topic"], judged["docno"])
    for key, grade in zip(judged_keys, judged["relevance"], strict=True):
        grades[key] = max(grade, grades.get(key, grade), key=numbers.__getitem__)

    topics = columns_for("topic", table, chosen) or columns_for("topic", table, {})
    pages = columns_for("page", table, chosen) or columns_for("url", table, chosen)
    if not topics or not pages:
        raise InputError(
            f"{table.path}: --qrels needs a column topic and one of pages. Its columns are: "
            f"{', '.join(table.cells.columns)}.\nAdd the topics with --join, or name the "
            "columns with --column topic=NAME and --column page=NAME."
        )
    keys = _keys(table.cells[topics[0]], table.cells[pages[0]])
    if keys and not any(key in grades for key in keys):
        raise InputError(
            f"{qrels.path}: no line grades the topic and page of a row of {table.path}.\n"
            f"The qrels begin with: {' '.join(next(iter(grades), ['no grades']))}\n"
            f"The rows begin with: {' '.join(keys[0])}\nGive the qrels of this study."
        )
    logged = {name: f"logged_{name}" for name in columns_for("relevance", table, {})}
    table = table.renamed(logged)
    codes = {**table.codes, **qrels.codes}
    cells = table.cells.assign(relevance=[grades.get(k, "") for k in keys])
    source = f"The grades come from {qrels.path}"
    notes = [note for note in qrels.notes if note != _SUBTOPICS]
    notes += (f"{source}; {old} is kept as {new}." for old, new in logged.items())
    ungraded = sum(key not in grades for key in keys)
    note = f"The qrels grade {len(keys) - ungraded} of the {len(keys)} rows."
    rule = "Each result took the grade that its topic's qrels give it."
    notes.append(Tally(note, len(keys), rule, {}))
    if len(grades) < len(judged):
        notes.append(
            f"Where {qrels.path} grades a page twice for a topic, the higher grade counts."
        )
    return replace(table, cells=cells, notes=table.notes + notes, codes=codes)


def _load_qrels(path: PathLike) -> Table:
    file = load(path)
    if file.is_text and is_qrels(file):
        return read_qrels(file)
    try:
        if is_beir(table := parse_table(file, BEIR_HEADERS)):
            return from_beir(table)
    except InputError:
        if not file.is_text:
            raise
    sample = _sample(file) if file.is_text else []
    unfit = [line for line, fields in sample if not _TREC.pattern.fullmatch(" ".join(fields))]
    cause = f" Line {unfit[0]} is not {_TREC.meaning}." if unfit else ""
    raise InputError(
        f"{file.name}: these are not TREC qrels.{cause}\n"
        f"Give --qrels a file of {_EXAMPLE}, or BEIR's table of query-id, corpus-id and score."
    )


def _keys(topics: pd.Series, pages: pd.Series) -> list[tuple[str, str]]:
    spellings = {topic: spelling_key(topic) for topic in topics.unique()}
    return list(zip(topics.map(spellings).tolist(), pages.tolist(), strict=True))
