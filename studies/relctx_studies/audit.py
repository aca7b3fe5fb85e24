"""An account of what the warehouse holds, in which every row of every study appears."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from relctx_studies.grouping.groups import Splitter
from relctx_studies.grouping.sessions import session_columns
from relctx_studies.grouping.vote import majority_vote
from relctx_studies.values import natural_order
from relctx_warehouse import pages
from relctx_warehouse.judgements import Match, Study, load_study, study_names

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
        yield from audit_topics(study)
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
    of_which = f"{not_html} not HTML" if not_html else None
    yield Entry(None, "extraction_problems", None, len(problems), of_which)
    for problem in problems:
        yield Entry(None, "extraction_problem", problem.location.source, 1, problem.reason)
    if shortfalls := pages.stored_shortfalls(connection):
        yield Entry(None, "incomplete_pages", None, len(shortfalls))
        yield from (Entry(None, "incomplete_page", source, 1, what) for source, what in shortfalls)


def audit_rows(study: Study) -> Iterator[Entry]:
    """Account for each row: rows = judgements + unjudged + rejected.

    The judgements are divided further into those that match a page and those that do not.
    """
    rows = study.rows[["line", "page", "relevant", *Match._fields]]
    judged, unjudged = rows[rows["relevant"].notna()], rows[rows["relevant"].isna()]
    unmatched = judged[judged["page_id"].isna()]

    def entry(item: str, number: int, detail: str | None = None, name: str | None = None) -> Entry:
        return Entry(study.name, item, name, number, detail)

    yield entry("rows", len(study.rows) + len(study.rejected), study.source)
    yield entry(
        "unjudged", len(unjudged), _lines(unjudged["line"].unique()[: _VALUES_SHOWN + 1].tolist())
    )
    has_value = study.rows["relevant"].isna() & study.rows["grade"].notna()
    for name, grades in study.rows[has_value].groupby("participant")["grade"]:
        detail = f"{len(grades):,} without a grade on the scale"
        yield entry("unjudged_participant", len(grades), detail, name)
    yield entry("rejected", len(study.rejected))
    for row in study.rejected:
        yield entry("rejected_row", 1, row.reason, f"line {row.line}")
    yield entry("judgements", len(judged), f"{judged['relevant'].sum()} relevant")
    yield entry("matched", len(judged) - len(unmatched), f"on {judged['page_id'].nunique()} pages")
    yield entry("unmatched", len(unmatched))
    unmatched = unmatched.iloc[np.argsort(unmatched["likely"].isna().to_numpy(), kind="stable")]
    matches = unmatched.drop_duplicates("page")[["reason", "likely"]].to_numpy(object).tolist()
    for each, (reason, likely) in zip(_sets(unmatched, unmatched["page"]), matches, strict=True):
        guess = f"; perhaps {likely}" if isinstance(likely, str) else ""
        yield entry("unmatched_page", each.size, f"{each.lines}: {reason}{guess}", each.page)


def _audit_votes(study: Study) -> Iterator[Entry]:
    """List the judgements that repeat another, and the ties of the undivided study.

    A judgement is a repeat if an earlier one has the same item and session. In a study
    without sessions, all of their contexts must be the same. The grades that were stacked from one
    line do not repeat each other.
    """
    splitter = Splitter(study)
    judged, columns = study.judged.assign(item=splitter.votes["item"]), splitter.columns
    if session := session_columns(columns, study.roles.get("topic", "")):
        columns = columns[session]
    setting = columns.groupby(list(columns), dropna=False).ngroup() if len(columns.columns) else 0
    distinct = judged.assign(setting=setting).drop_duplicates(["item", "setting", "line"])
    repeated = distinct[distinct.duplicated(["item", "setting"], keep=False)]
    repeats = list(_sets(repeated, repeated.groupby(["item", "setting"]).ngroup()))
    meaning = "a page judged again in the same session; each is a vote"
    yield _total(study.name, "duplicate_judgements", len(repeated) - len(repeats), meaning)
    for each in repeats:
        yield Entry(study.name, "duplicate_judgement", each.page, each.size - 1, each.lines)

    vote = majority_vote(judged["item"], judged["relevant"])
    tied = judged[vote.margins[vote.positions] == 0]
    ties = list(_sets(tied, tied["item"]))
    yield _total(study.name, "ties", len(ties), "items whose votes tie in the undivided study")
    yield from (Entry(study.name, "tie", each.page, each.size, each.lines) for each in ties)


def audit_topics(study: Study) -> Iterator[Entry]:
    """Count the pages that are relevant for one topic and not for another, if there are any."""
    if not study.roles:
        return
    splitter = Splitter(study)
    votes = splitter.votes[splitter.topics >= 0]
    vote = majority_vote(votes["item"], votes["relevant"])
    pages = votes["page"].to_numpy()[vote.firsts]
    if conflicts := len(np.intersect1d(pages[vote.margins > 0], pages[vote.margins < 0])):
        topic = splitter.topic_column
        detail = (
            f"relevant for one {topic} and not for another. Each {topic} has its own vote, and "
            f"--by {topic} shows them"
        )
        yield Entry(study.name, "topic_conflicts", None, conflicts, detail)


def audit_contexts(study: Study) -> Iterator[Entry]:
    """List each context with its values, and then the study's own features of pages."""
    is_judged = study.rows["relevant"].notna().to_numpy()
    for name, cells in study.contexts.items():
        codes, values = pd.factorize(cells.to_numpy(object)[is_judged])
        if len(values) <= _VALUES_SHOWN:
            parts = [", ".join(sorted(values, key=natural_order))]
        else:
            parts = [f"{_first_in_order(values.tolist())}, ..."]
        if name == "search_stage" and study.stage_derived:
            parts.append("derived from times")
        if name in study.features:
            parts.append("a feature")
        if lacking := (codes < 0).sum():
            parts.append(f"no value in {lacking} of the judgements")
        yield Entry(study.name, "context", name, len(values), "; ".join(filter(None, parts)))
    if len(study.page_values):
        names = study.page_values.features
        page_ids = study.page_values.pages["page_id"]
        extent = f"for {len(page_ids)} pages, {page_ids.notna().sum()} of them stored"
        detail = f"{_first_few(sorted(names))}; {extent}"
        yield Entry(study.name, "page_features", None, len(names), detail)


def _first_in_order(values: list[str]) -> str:
    """The first value in natural order. Keys are slow, and a measure may have a million values."""
    numbers = pd.to_numeric(pd.Series(values, dtype=object), errors="coerce")
    if np.isfinite(numbers).all():
        values = [values[position] for position in np.flatnonzero(numbers == numbers.min())]
    return min(values, key=natural_order)


class _RowSet(NamedTuple):
    """Rows that belong together: the first one's page, their number, and their lines as text."""

    page: str
    size: int
    lines: str | None


def _sets(rows: pd.DataFrame, keys: pd.Series) -> Iterator[_RowSet]:
    """Yield the rows of each key, in the order in which the keys first appear."""
    numbers = pd.factorize(keys)[0]
    order, sizes = np.argsort(numbers, kind="stable"), np.bincount(numbers)
    starts = sizes.cumsum() - sizes
    lines = rows["line"].to_numpy()[order].tolist()
    names = rows["page"].to_numpy(object)[order[starts]]
    for page, start, size in zip(names, starts.tolist(), sizes.tolist(), strict=True):
        yield _RowSet(page, size, _lines(list(dict.fromkeys(lines[start : start + size]))))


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
