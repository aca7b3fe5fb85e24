"""TREC qrels: lines of a topic, an iteration or subtopic, a document and its grade."""

import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import islice

from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import BadRow, Table, TableFile, load, refuse_bad_rows
from relctx_studies.importing.roles import columns_for
from relctx_studies.values import spelling_key

_LINE = re.compile(r"\s*(\S+)\s+(Q0|\d[\d.]*)\s+(\S+)\s+([-+]?\d+(?:\.\d+)?)\s*")
_COLUMNS = ("topic", "subtopic", "docno", "relevance")
_LINES_SAMPLED = 10
_SUBTOPICS = (
    "The second field varies, so it is the context subtopic. Each line is one vote: outside "
    "--by topic,subtopic, a page that serves only a minority of its subtopics is not relevant."
)


def is_qrels(file: TableFile) -> bool:
    """Whether the first line, and most of the first ten, are qrels. A table's header is not."""
    lines = list(islice(filter(str.strip, file.text[:10_000].split("\n")), _LINES_SAMPLED))
    fitting = [_LINE.fullmatch(line) is not None for line in lines]
    return 2 * sum(fitting) > len(lines) and fitting[0]


def read_qrels(file: TableFile) -> Table:
    """Read qrels as a table. The second field is kept, as `subtopic`, only if it varies."""
    records, bad_rows = {}, []
    for line, text in enumerate(file.text.split("\n"), 1):
        if found := _LINE.fullmatch(text):
            records[line] = dict(zip(_COLUMNS, found.groups(), strict=True))
        elif text.strip():
            bad_rows.append(BadRow(line, "it is not a topic, an iteration, a document and a grade"))
    table = Table.of_records(file.name, records, bad_rows, file.encoding_notes)
    if table.cells["subtopic"].nunique() > 1:
        return replace(table, notes=[*table.notes, _SUBTOPICS])
    return replace(table, cells=table.cells.drop(columns="subtopic"))


def grade_by_qrels(table: Table, path: PathLike, chosen: Mapping[str, str]) -> Table:
    """Give each row the grade of its topic and page. A page that has none is unjudged."""
    file = load(path)
    if not is_qrels(file):
        raise InputError(
            f"{file.name}: these are not TREC qrels.\n"
            'Give --qrels a file of lines such as "201 0 clueweb12-0000tw-05-12114 1".'
        )
    qrels = read_qrels(file)
    refuse_bad_rows(qrels.path, qrels.bad_rows, "Correct the qrels, then import again.")
    grades: dict[tuple[str, str], str] = {}
    for topic, page, grade in qrels.cells[["topic", "docno", "relevance"]].itertuples(index=False):
        key = spelling_key(topic), page
        grades[key] = max(grade, grades.get(key, grade), key=Decimal)

    topics = [name for name in ("topic", "topic_id", "qid", "query_id") if name in table.cells]
    pages = columns_for("page", table, chosen) or columns_for("url", table, chosen)
    if not topics or not pages:
        raise InputError(
            f"{table.path}: --qrels needs a column topic and one of pages. Its columns are: "
            f"{', '.join(table.cells.columns)}.\nAdd the topics with --join, or name the pages' "
            "column with --column page=NAME."
        )
    keys = list(zip(table.cells[topics[0]].map(spelling_key), table.cells[pages[0]], strict=True))
    if keys and not any(key in grades for key in keys):
        raise InputError(
            f"{qrels.path}: no line has the topic and page of a row of {table.path}.\n"
            f"The qrels begin with: {' '.join(next(iter(grades)))}\n"
            f"The rows begin with: {' '.join(keys[0])}\nGive the qrels of this study."
        )
    logged = {name: f"logged_{name}" for name in columns_for("relevance", table, {})}
    cells = table.cells.rename(columns=logged).assign(relevance=[grades.get(k, "") for k in keys])
    source = f"The grades come from {qrels.path}"
    notes = [f"{source}; {old} is kept as {new}." for old, new in logged.items()]
    if len(grades) < len(qrels.cells):
        notes.append(
            f"Where {qrels.path} grades a page twice for a topic, the higher grade counts."
        )
    return replace(table, cells=cells, notes=table.notes + notes)
