"""An account of what the warehouse holds, in which every row of every study appears."""

from collections.abc import Iterator
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from relctx_studies.values import natural_order
from relctx_warehouse.judgements import Study, load_study, study_names
from relctx_warehouse.pages import page_files, page_urls, stored_problems

_VALUES_SHOWN = 12


class Entry(NamedTuple):
    """A total, or with a `name`, one of the things that the total before it counts."""

    study: str | None
    item: str
    name: str | None
    number: int
    detail: str | None = None


def audit(connection: DuckDBPyConnection) -> Iterator[Entry]:
    problems = stored_problems(connection)
    with_url = len(page_urls(connection))
    yield Entry(None, "pages", None, len(page_files(connection)), f"{with_url} with a URL")
    yield Entry(None, "extraction_problems", None, len(problems))
    for problem in problems:
        yield Entry(None, "extraction_problem", problem.source, 1, problem.reason)
    for name in study_names(connection):
        yield from audit_study(load_study(connection, name))


def audit_study(study: Study) -> Iterator[Entry]:
    """rows = judgements + unjudged + rejected, and judgements = matched + unmatched."""
    is_judged = study.rows["relevant"].notna()
    judged, unjudged = study.rows[is_judged], study.rows[~is_judged]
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
    for (page, reason), lines in unmatched.groupby(["page", "reason"], sort=False)["line"]:
        yield entry("unmatched_page", len(lines), f"{_lines(list(lines))}: {reason}", page)

    for name, column in study.contexts[is_judged].items():
        values = sorted(column.dropna().unique(), key=natural_order)
        parts = [", ".join(values) if len(values) <= _VALUES_SHOWN else f"{values[0]}, ..."]
        if name == "search_stage" and study.stage_derived:
            parts.append("derived from times")
        if lacking := column.isna().sum():
            parts.append(f"no value in {lacking} of the judgements")
        yield entry("context", len(values), "; ".join(filter(None, parts)), name)


def _lines(lines: list[int]) -> str | None:
    if not lines:
        return None
    listed = ", ".join(map(str, lines[:_VALUES_SHOWN]))
    return f"line{'s' * (len(lines) > 1)} {listed}{', ...' * (len(lines) > _VALUES_SHOWN)}"
