"""An account of what the warehouse holds, in which every row of every study appears."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx_studies.grouping.groups import Splitter, document_numbers
from relctx_studies.grouping.sessions import TOPIC_COLUMNS, session_columns
from relctx_studies.grouping.vote import majority_vote
from relctx_studies.values import natural_order
from relctx_warehouse import pages
from relctx_warehouse.judgements import Study, load_study, study_names

_VALUES_SHOWN = 12


class Entry(NamedTuple):
    """One line of the audit: a total, or, if it has a `name`, one item of the total before it."""

    study: str | None
    item: str
    name: str | None
    number: int
    detail: str | None = None


def audit(connection: DuckDBPyConnection) -> Iterator[Entry]:
    """Account for the stored pages, and then for the rows, votes and contexts of each study."""
    yield from _audit_pages(connection)
    for name in study_names(connection):
        study = load_study(connection, name)
        yield from audit_rows(study)
        yield from _audit_votes(study)
        yield from audit_contexts(study)


def _audit_pages(connection: DuckDBPyConnection) -> Iterator[Entry]:
    """Count the stored pages, and list the duplicates, the failures and the incomplete pages."""
    sql = "SELECT count(*), count(url), count(*) FILTER (layout = 'rendered') FROM pages"
    [(total, with_url, rendered)] = connection.execute(sql).fetchall()
    yield Entry(None, "pages", None, total, f"{with_url} with a URL, {rendered} rendered")

    identical = pages.identical_pages(connection)
    copies = sum(len(names) - 1 for names in identical)
    yield _total(None, "duplicate_pages", copies, "each stays a page of its own")
    for first, *others in identical:
        detail = f"same content as {_first_few(others)}"
        yield Entry(None, "duplicate_page", first, len(others), detail)

    problems = pages.stored_problems(connection)
    not_html = sum(problem.reason.startswith("not HTML") for problem in problems)
    detail = f"{not_html} not HTML" if not_html else None
    yield Entry(None, "extraction_problems", None, len(problems), detail)
    for problem in problems:
        yield Entry(None, "extraction_problem", problem.location.source, 1, problem.reason)
    if shortfalls := pages.stored_shortfalls(connection):
        yield Entry(None, "incomplete_pages", None, len(shortfalls))
        yield from (Entry(None, "incomplete_page", source, 1, what) for source, what in shortfalls)


def audit_rows(study: Study) -> Iterator[Entry]:
    """Account for each row: rows = judgements + unjudged + rejected.

    The judgements are divided further into those that match a page and those that do not.
    """
    judged, unjudged = study.judged, study.rows[study.rows["relevant"].isna()]
    unmatched = judged[judged["page_id"].isna()]

    def entry(item: str, number: int, detail: str | None = None, name: str | None = None) -> Entry:
        return Entry(study.name, item, name, number, detail)

    yield entry("rows", len(study.rows) + len(study.rejected), study.source)
    yield entry("unjudged", len(unjudged), _lines(list(unjudged["line"])))
    yield entry("rejected", len(study.rejected))
    for row in study.rejected:
        yield entry("rejected_row", 1, row.reason, f"line {row.line}")
    yield entry("judgements", len(judged), f"{judged['relevant'].sum()} relevant")
    yield entry("matched", len(judged) - len(unmatched), f"on {judged['page_id'].nunique()} pages")
    yield entry("unmatched", len(unmatched))
    likely = unmatched["likely"].notna()
    for rows in _equal_rows(pd.concat([unmatched[likely], unmatched[~likely]]), ["page"], 1):
        guess = f"; perhaps {rows[0].likely}" if isinstance(rows[0].likely, str) else ""
        detail = f"{_lines([row.line for row in rows])}: {rows[0].reason}{guess}"
        yield entry("unmatched_page", len(rows), detail, rows[0].page)


def _audit_votes(study: Study) -> Iterator[Entry]:
    """List the judgements that repeat another, and the ties of the undivided study.

    A judgement is a repeat if an earlier one has the same page, session and topic. In a study
    without sessions, all of their contexts must be the same.
    """
    judged = study.judged.assign(document=document_numbers(study.judged))
    columns = Splitter(study).columns
    if session := session_columns(columns):
        columns = columns[columns.columns.intersection([*session, *TOPIC_COLUMNS])]
    setting = columns.groupby(list(columns), dropna=False).ngroup() if len(columns.columns) else 0
    repeats = list(_equal_rows(judged.assign(setting=setting), ["document", "setting"], 2))
    extra = sum(len(rows) - 1 for rows in repeats)
    meaning = "a page judged again in the same session; each is a vote"
    yield _total(study.name, "duplicate_judgements", extra, meaning)
    for rows in repeats:
        lines = _lines([row.line for row in rows])
        yield Entry(study.name, "duplicate_judgement", rows[0].page, len(rows) - 1, lines)

    vote = majority_vote(judged["document"], judged["relevant"])
    ties = list(_equal_rows(judged[vote.margins[vote.positions] == 0], ["document"], 2))
    yield _total(study.name, "ties", len(ties), "pages whose votes tie in the undivided study")
    for rows in ties:
        yield Entry(study.name, "tie", rows[0].page, len(rows), _lines([row.line for row in rows]))


def audit_contexts(study: Study) -> Iterator[Entry]:
    """List each context with its values, and then the study's own features of pages."""
    for name, column in study.contexts.loc[study.judged.index].items():
        values = sorted(column.dropna().unique(), key=natural_order)
        parts = [", ".join(values) if len(values) <= _VALUES_SHOWN else f"{values[0]}, ..."]
        if name == "search_stage" and study.stage_derived:
            parts.append("derived from times")
        if name in study.features:
            parts.append("a feature")
        if lacking := column.isna().sum():
            parts.append(f"no value in {lacking} of the judgements")
        yield Entry(study.name, "context", name, len(values), "; ".join(filter(None, parts)))
    if len(study.page_values):
        names = list(study.page_values["feature"].unique())
        page_ids = study.page_values.drop_duplicates("page")["page_id"]
        extent = f"for {len(page_ids)} pages, {page_ids.notna().sum()} of them stored"
        detail = f"{_first_few(sorted(names))}; {extent}"
        yield Entry(study.name, "page_features", None, len(names), detail)


def _equal_rows(rows: pd.DataFrame, columns: list[str], least: int) -> Iterator[list[Any]]:
    """Yield each set of at least `least` rows that are equal in `columns`."""
    numbers = rows.groupby(columns, dropna=False).ngroup()
    is_wanted = numbers.map(numbers.value_counts()) >= least
    sets = defaultdict(list)
    shown = rows.loc[is_wanted, ["line", "page", "reason", "likely"]].astype(object)
    for number, row in zip(numbers[is_wanted].tolist(), shown.itertuples(index=False), strict=True):
        sets[number].append(row)
    yield from sets.values()


def _total(study: str | None, item: str, number: int, meaning: str) -> Entry:
    """A total, with its explanation unless it is zero."""
    return Entry(study, item, None, number, meaning if number else None)


def _first_few(values: Sequence[object]) -> str:
    text = ", ".join(map(str, values[:_VALUES_SHOWN]))
    return f"{text}, ..." if len(values) > _VALUES_SHOWN else text


def _lines(lines: list[int]) -> str | None:
    word = "line" if len(lines) == 1 else "lines"
    return f"{word} {_first_few(lines)}" if lines else None


def audit_frame(entries: Iterable[Entry]) -> pd.DataFrame:
    """The entries as the table that `relctx status` prints."""
    return pd.DataFrame(entries).rename(columns={"number": "count"})
