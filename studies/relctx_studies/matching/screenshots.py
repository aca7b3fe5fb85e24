"""Finding the page that a screenshot shows. Its file name is matched as a judgement's id is."""

import logging
from collections import Counter
from urllib.parse import unquote

from duckdb import DuckDBPyConnection

from relctx_studies.matching.indexes import DOCUMENT_EXTENSION, NameIndex, UrlIndex
from relctx_warehouse.optional import save_shown_pages, screenshot_ids
from relctx_warehouse.pages import page_locations, page_urls, stored_redirects

log = logging.getLogger("relctx")


def match_screenshots(connection: DuckDBPyConnection) -> dict[int, int]:
    """Store and return the page that each screenshot shows, where that is certain."""
    ids = screenshot_ids(connection)
    if not ids:
        save_shown_pages(connection, {})
        return {}
    locations = page_locations(connection)
    pages = {page_id: location for page_id, location in locations.items() if page_id not in ids}
    names = NameIndex(pages)
    by_url = UrlIndex(pages, page_urls(connection), stored_redirects(connection))
    matches = {}
    for screenshot in sorted(ids):
        stem = DOCUMENT_EXTENSION.sub("", locations[screenshot].name)
        if match := names.find(stem) or by_url.find(stem) or by_url.find(unquote(stem)):
            matches[screenshot] = match.page_id
    screenshots_of = Counter(matches.values())
    shown = {
        screenshot: page_id
        for screenshot, page_id in matches.items()
        if page_id is not None and screenshots_of[page_id] == 1
    }
    if doubtful := [screenshot for screenshot in matches if screenshot not in shown]:
        log.warning(
            f"Screenshots that fit several pages, or share their page with another: "
            f"{len(doubtful)}, such as {locations[doubtful[0]].source}. They stay documents of "
            "their own. Name each after its page's path, and keep one for each page."
        )
    save_shown_pages(connection, shown)
    return shown
