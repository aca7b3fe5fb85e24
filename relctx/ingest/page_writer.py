"""One extraction's writes: which stored page each one is, and what has become of the rest."""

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
    """A page is its source. Equal names, URLs or contents never make two files one page."""

    def __init__(self, connection: DuckDBPyConnection, listed_urls: Mapping[str, str]) -> None:
        self._connection = connection
        self._listed_urls = listed_urls
        self._unseen = {page.location.source: page for page in pages.stored_pages(connection)}
        self._old_problems = {
            p.location.source: p.location for p in pages.stored_problems(connection)
        }
        self._new_ids = count(pages.unused_page_id(connection))
        self._alike: dict[tuple[str, str], list[PageLocation]] = defaultdict(list)
        for page in self._unseen.values():
            self._alike[page.location.name, page.fingerprint.content_hash].append(page.location)

    def task(self, page: SavedPage, renderer: Renderer | None) -> Task:
        url, stored = (
            self._listed_urls.get(page.location.source),
            self._unseen.get(page.location.source),
        )
        if stored is None:
            return Task(page, url, None, renderer)
        return Task(page, url or stored.listed_url, stored.fingerprint, renderer)

    def save(self, results: Sequence[Result]) -> None:
        """Commit a batch. A stored page that can no longer be read is removed."""
        records, urls, problems, spoiled = {}, {}, [], []
        for result in results:
            source = result.location.source
            self._old_problems.pop(source, None)
            stored = self._unseen.pop(source, None)
            if isinstance(result, Problem):
                problems.append(result)
                spoiled += [stored.page_id] if stored else []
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
            pages.forget_pages(self._connection, spoiled)
            pages.save_problems(self._connection, problems)
            pages.save_pages(self._connection, records)
            pages.save_listed_urls(self._connection, urls)

    def finish(
        self, roots: Sequence[str], redirects: Mapping[str, str], scores: PageScores | None
    ) -> list[str]:
        """Bring the rest of the warehouse up to date. Returns the stored pages not met again."""

        def was_given(location: PageLocation) -> bool:
            return any(is_inside(location.file, printable(root)) for root in roots)

        with transaction(self._connection):
            mended = (
                source
                for source, location in self._old_problems.items()
                if was_given(location) or not os.path.lexists(location.file)
            )
            pages.forget_problems(self._connection, mended)
            pages.save_redirects(self._connection, redirects)
            if scores is not None:
                save_page_scores(self._connection, scores)
            relink(self._connection)
        unseen = (page.location for page in self._unseen.values())
        return [
            each.source for each in unseen if was_given(each) and not os.path.exists(each.source)
        ]

    def _moved_from(self, record: PageRecord) -> pages.StoredPage | None:
        """The stored page of this name and content whose file is gone, as when a folder moves."""
        for location in self._alike.get(
            (record.location.name, record.fingerprint.content_hash), []
        ):
            if location.source in self._unseen and not os.path.exists(location.file):
                return self._unseen.pop(location.source)
        return None
