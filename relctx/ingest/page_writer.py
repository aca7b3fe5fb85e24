"""Write the results of one extraction to the warehouse."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count

from duckdb import DuckDBPyConnection

from relctx_extractors.extraction import PageRecord, Result, Task
from relctx_extractors.rendering.renderer import Renderer
from relctx_extractors.sources.saved import PageLocation, Problem, SavedPage
from relctx_files.paths import is_inside, printable
from relctx_studies.matching.relink import relink
from relctx_warehouse import pages
from relctx_warehouse.connection import transaction
from relctx_warehouse.graph import PageScores, save_page_scores
from relctx_warehouse.state import set_linked


class PageWriter:
    """Matches extracted pages to stored ones, and saves them.

    A page is identified by its source. Two files are never merged because their names, URLs or
    contents are equal.
    """

    def __init__(self, connection: DuckDBPyConnection, listed_urls: Mapping[str, str]) -> None:
        self._connection = connection
        self._listed_urls = listed_urls
        self._unseen = {page.location.source: page for page in pages.stored_pages(connection)}
        problems = pages.stored_problems(connection)
        self._old_problems = {each.location.source: each.location for each in problems}
        self._new_ids = count(pages.unused_page_id(connection))
        self._by_content: dict[tuple[str, str], list[PageLocation]] = defaultdict(list)
        for page in self._unseen.values():
            self._by_content[page.location.name, page.fingerprint.content_hash].append(
                page.location
            )

    def task(self, page: SavedPage, renderer: Renderer | None) -> Task:
        """Make the task for a page, with its listed URL and its stored fingerprint, if any."""
        url = self._listed_urls.get(page.location.source)
        if stored := self._unseen.get(page.location.source):
            return Task(page, url or stored.listed_url, stored.fingerprint, renderer)
        return Task(page, url, None, renderer)

    def save(self, results: Sequence[Result]) -> None:
        """Commit a batch. A stored page that can no longer be read is removed."""
        records, urls, problems, unreadable = {}, {}, [], []
        for result in results:
            source = result.location.source
            self._old_problems.pop(source, None)
            stored = self._unseen.pop(source, None)
            if isinstance(result, Problem):
                problems.append(result)
                if stored:
                    unreadable.append(stored.page_id)
                continue
            if isinstance(result, PageRecord):
                stored = stored or self._moved_from(result)
            page_id = stored.page_id if stored else next(self._new_ids)
            if isinstance(result, PageRecord):
                records[page_id] = result
            if source in self._listed_urls:
                urls[page_id] = self._listed_urls[source]
        with transaction(self._connection):
            set_linked(self._connection, False)
            pages.forget_pages(self._connection, unreadable)
            pages.save_problems(self._connection, problems)
            pages.save_pages(self._connection, records)
            pages.save_listed_urls(self._connection, urls)

    def finish(
        self, roots: Sequence[str], redirects: Mapping[str, str], scores: PageScores | None
    ) -> list[str]:
        """Update problems, redirects, scores and links. Return the pages whose files are gone."""

        def was_given(location: PageLocation) -> bool:
            return any(is_inside(location.file, printable(root)) for root in roots)

        with transaction(self._connection):
            outdated = (
                source
                for source, location in self._old_problems.items()
                if was_given(location) or not os.path.lexists(location.file)
            )
            pages.forget_problems(self._connection, outdated)
            pages.save_redirects(self._connection, redirects)
            if scores is not None:
                save_page_scores(self._connection, scores)
            relink(self._connection)
        unseen = (page.location for page in self._unseen.values())
        return [
            each.source for each in unseen if was_given(each) and not os.path.exists(each.source)
        ]

    def _moved_from(self, record: PageRecord) -> pages.StoredPage | None:
        """Find a stored page with this name and content whose file is gone, as after a move."""
        key = record.location.name, record.fingerprint.content_hash
        for location in self._by_content.get(key, []):
            if location.source in self._unseen and not os.path.exists(location.file):
                return self._unseen.pop(location.source)
        return None
