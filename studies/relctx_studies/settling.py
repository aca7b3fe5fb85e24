"""Joining pages and judgements, whichever arrived first."""

from collections import Counter, defaultdict

from duckdb import DuckDBPyConnection

from relctx_studies.matching import FileIndex, UrlIndex
from relctx_warehouse.graph import update_ranks, update_urls
from relctx_warehouse.judgements import page_references, save_matches
from relctx_warehouse.pages import page_files, page_urls, stored_problems
from relctx_warehouse.state import set_settled


def settle(connection: DuckDBPyConnection) -> None:
    """Match by file, let the pages learn their URLs, match by URL, and rank the pages."""
    references = page_references(connection)
    pages = {page for page, _, _ in references}
    files = (
        FileIndex(page_files(connection), stored_problems(connection)) if pages else FileIndex([])
    )
    by_file = {page: files.find(page) for page in pages}

    offered: dict[int, Counter[str]] = defaultdict(Counter)
    for page, url, rows in references:
        if url and (match := by_file[page]) and match.page_id is not None:
            offered[match.page_id][url] += rows
    # The commonest URL wins, and the first in the alphabet among equals.
    update_urls(
        connection,
        {page_id: max(sorted(urls), key=urls.__getitem__) for page_id, urls in offered.items()},
    )

    by_url = UrlIndex(page_urls(connection) if None in by_file.values() else {})
    save_matches(connection, {page: match or by_url.find(page) for page, match in by_file.items()})
    update_ranks(connection)
    set_settled(connection, True)
