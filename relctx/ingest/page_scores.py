"""Read the table of `relctx extract --page-scores`: outside scores that replace PageRank."""

from collections.abc import Mapping

from relctx_extractors.urls import typed_url
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import BadRow, read_table, refuse_bad_rows
from relctx_studies.values import read_floats
from relctx_warehouse.graph import PageScores

_KEYS = ("url", "host", "domain")
_SCORES = ("score", "pagerank", "page_rank", "host_pagerank", "host_score")


def read_page_scores(path: PathLike) -> PageScores:
    """Return each score by its feature and its URL key or host."""
    table = read_table(path, _KEYS + _SCORES)
    columns = [column for column in _SCORES if column in table.cells]
    if not columns or not any(key in table.cells for key in _KEYS):
        raise InputError(
            f"{table.path}: its columns are: {', '.join(table.cells.columns)}.\n"
            "Give --page-scores a table with a column url or host, and a column score, pagerank "
            "or host_pagerank."
        )
    scores: dict[tuple[str, str], float] = {}
    bad_rows = list(table.bad_rows)
    rows = table.cells.to_dict("index")
    for column in columns:
        numbers, unread = read_floats(table.cells[column])
        bad_rows += unread
        for line, number in numbers.dropna().items():
            subject = _subject(rows[line], is_for_host=column.startswith("host"))
            if subject is None:
                bad_rows.append(BadRow(line, "it has no valid url or host"))
            elif scores.setdefault(subject, number) != number:
                bad_rows.append(BadRow(line, f"{subject[1]} has another score on an earlier line"))
    refuse_bad_rows(table.path, bad_rows, "Fix the table, then extract again.")
    return scores


def _subject(row: Mapping[str, str], *, is_for_host: bool) -> tuple[str, str] | None:
    """Return the feature that a row's score sets, and the URL key or host that it is for."""
    page = typed_url(row.get("url", ""))
    host = row.get("host") or row.get("domain") or ""
    site = typed_url(host if "://" in host else f"http://{host}") or page
    if page and not is_for_host:
        return "pagerank", page.key
    if site and (page or not row.get("url")):
        return "host_pagerank", site.host
    return None
