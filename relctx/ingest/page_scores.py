"""The table of `relctx extract --page-scores`: outside scores that stand in for PageRank."""

from collections.abc import Iterator, Mapping

from relctx_extractors.urls import typed_url
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import BadRow, read_table, refuse_bad_rows
from relctx_studies.values import read_numbers
from relctx_warehouse.graph import PageScores

_KEYS = ("url", "host", "domain")
_SCORES = ("score", "pagerank", "page_rank", "host_pagerank", "host_score")


def read_page_scores(path: PathLike) -> PageScores:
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
        numbers, unread = read_numbers(table.cells[column])
        bad_rows += unread
        for line, number in numbers.items():
            subjects = list(_subject(rows[line], is_for_host=column.startswith("host")))
            if not subjects:
                bad_rows.append(BadRow(line, "it has no valid url or host"))
            elif scores.setdefault(subjects[0], float(number)) != float(number):
                bad_rows.append(
                    BadRow(line, f"{subjects[0][1]} has another score on an earlier line")
                )
    refuse_bad_rows(table.path, bad_rows, "Mend the table, then extract again.")
    return scores


def _subject(row: Mapping[str, str], *, is_for_host: bool) -> Iterator[tuple[str, str]]:
    """The feature and key that a row's score may be for, the likeliest first."""
    page = typed_url(row.get("url", ""))
    host = row.get("host") or row.get("domain") or ""
    site = typed_url(host if "://" in host else f"http://{host}") or page
    if page and not is_for_host:
        yield "pagerank", page.key
    if site and (page or not row.get("url")):
        yield "host_pagerank", site.host
