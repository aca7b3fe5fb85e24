"""One extraction's writes: which stored page each file is, and what has become of the rest."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count

from duckdb import DuckDBPyConnection

from relctx_extractors.assets import is_inside
from relctx_extractors.extraction import PageRecord, Result, Task
from relctx_extractors.folders import PageFile, Problem
from relctx_studies.settling import settle
from relctx_warehouse import pages
from relctx_warehouse.connection import transaction
from relctx_warehouse.state import set_settled


class PageWriter:
    """A page is its file. Equal names, URLs or contents never make two files one page."""

    def __init__(self, connection: DuckDBPyConnection) -> None:
        self._connection = connection
        self._unseen = {page.source: page for page in pages.stored_pages(connection)}
        self._old_problems = {problem.source for problem in pages.stored_problems(connection)}
        self._new_ids = count(1 + max((page.page_id for page in self._unseen.values()), default=0))
        self._sources_by_name: dict[str, list[str]] = defaultdict(list)
        for page in self._unseen.values():
            self._sources_by_name[page.fingerprint.name].append(page.source)

    def task(self, file: PageFile, listed_url: str | None) -> Task:
        stored = self._unseen.get(file.source)
        if stored is None:
            return Task(file, listed_url)
        return Task(file, listed_url or stored.listed_url, stored.fingerprint)

    def save(self, results: Sequence[Result], listed_urls: Mapping[str, str]) -> None:
        """Commit a batch. A stored page that can no longer be read is removed."""
        records, urls, problems, spoiled = {}, {}, [], []
        for result in results:
            self._old_problems.discard(result.source)
            stored = self._unseen.pop(result.source, None)
            if isinstance(result, Problem):
                problems.append(result)
                spoiled += [stored.page_id] if stored else []
                continue
            if isinstance(result, PageRecord):
                stored = stored or self._moved_from(result)
            page_id = stored.page_id if stored else next(self._new_ids)
            if isinstance(result, PageRecord):
                records[page_id] = result
            if result.source in listed_urls:
                urls[page_id] = listed_urls[result.source]
        with transaction(self._connection):
            set_settled(self._connection, False)
            pages.forget_pages(self._connection, spoiled)
            pages.save_problems(self._connection, problems)
            pages.save_pages(self._connection, records)
            pages.save_listed_urls(self._connection, urls)

    def finish(self, roots: Sequence[str]) -> list[str]:
        """Bring the rest of the warehouse up to date. Returns the stored pages not met again."""

        def was_given(source: str) -> bool:
            return any(is_inside(source, root) for root in roots)

        with transaction(self._connection):
            mended = (s for s in self._old_problems if was_given(s) or not os.path.lexists(s))
            pages.forget_problems(self._connection, mended)
            settle(self._connection)
        return [
            source for source in self._unseen if was_given(source) and not os.path.exists(source)
        ]

    def _moved_from(self, record: PageRecord) -> pages.StoredPage | None:
        """The stored page of this name and content whose file is gone, as when a folder moves."""
        for source in self._sources_by_name.get(record.fingerprint.name, []):
            stored = self._unseen.get(source)
            is_alike = stored and stored.fingerprint.content_hash == record.fingerprint.content_hash
            if is_alike and not os.path.exists(source):
                return self._unseen.pop(source)
        return None
