"""Write the results of one extraction to the warehouse."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from relctx.ingest.extraction_options import Measuring
from relctx_extractors.extraction import Task
from relctx_extractors.kinds import DocumentKind, Kinds
from relctx_extractors.records import PageRecord, Result
from relctx_extractors.sources.saved import PageLocation, Problem, SavedPage
from relctx_files.paths import is_gone, is_inside, printable
from relctx_studies.matching.relink import relink
from relctx_warehouse import moves, pages
from relctx_warehouse.connection import transaction
from relctx_warehouse.graph import PageScores, save_page_scores
from relctx_warehouse.optional import save_optional
from relctx_warehouse.state import set_linked


class Unseen(NamedTuple):
    """The sources of the stored pages that lie under the given paths, but were not found there."""

    gone: list[str]
    passed_over: list[str]
    """Pages whose files exist, but were not taken for pages."""


class PageWriter:
    """Matches extracted pages to stored ones, and saves them.

    A page is identified by its source, which has been updated if its project or folder moved. Two
    files are never merged because their names, URLs or contents are equal.
    """

    def __init__(
        self,
        connection: DuckDBPyConnection,
        listed_urls: Mapping[str, str],
        archives: Iterable[PageLocation],
        kinds: Kinds,
    ) -> None:
        """`archives` are the containers that this extraction reads, and `kinds` what it looks for.

        A stored document of another kind stays as it is.
        """
        self._kinds = kinds
        self._archives = {archive.source for archive in archives}
        self._connection = connection
        self._listed_urls = listed_urls
        self._unseen = {page.location.source: page for page in pages.stored_pages(connection)}
        problems = pages.stored_problems(connection)
        self._old_problems = {each.location.source: each.location for each in problems}
        self._seen: list[int] = []
        self._new_ids = count(pages.unused_page_id(connection))
        self._by_content: dict[tuple[str, str], list[PageLocation]] = defaultdict(list)
        for _, location, fingerprint, *_ in self._unseen.values():
            self._by_content[location.name, fingerprint.content_hash].append(location)

    def task(self, page: SavedPage, measuring: Measuring) -> Task:
        """Make the task for a page, with its listed URL and its stored fingerprint, if any."""
        url = self._listed_urls.get(page.location.source)
        if stored := self._unseen.get(page.location.source):
            return Task(
                page,
                url or stored.listed_url,
                stored.fingerprint,
                measuring.renderer,
                measuring.categories_for(stored.categories),
                stored.categories,
            )
        return Task(page, url, None, measuring.renderer, measuring.categories)

    def is_news(self, problem: Problem) -> bool:
        """Whether a problem is more than that a stored document's kind is not included now."""
        stored = self._unseen.get(problem.location.source)
        return stored is None or stored.fingerprint.kind in self._kinds

    def save(self, results: Sequence[Result]) -> None:
        """Commit a batch. A stored page that can no longer be read is removed."""
        records, additions, urls, problems, unreadable = {}, {}, {}, [], []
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
            self._seen.append(page_id)
            if isinstance(result, PageRecord):
                records[page_id] = result
            else:
                additions[page_id] = result.optional
            if source in self._listed_urls:
                urls[page_id] = self._listed_urls[source]
        with transaction(self._connection):
            set_linked(self._connection, False)
            pages.forget_pages(self._connection, unreadable)
            pages.save_problems(self._connection, problems)
            pages.save_pages(self._connection, records)
            save_optional(self._connection, additions)
            pages.save_listed_urls(self._connection, urls)

    def finish(
        self,
        roots: Sequence[str],
        redirects: Mapping[str, str],
        scores: PageScores | None,
        was_sought: Callable[[PageLocation, DocumentKind], bool],
    ) -> Unseen:
        """Update problems, redirects, scores and links. Return the pages that were not found."""

        def was_given(location: PageLocation) -> bool:
            return any(is_inside(location.file, printable(root)) for root in roots)

        unseen = {
            page.page_id: page.location
            for page in self._unseen.values()
            if was_given(page.location)
            and page.fingerprint.kind in self._kinds
            and was_sought(page.location, page.fingerprint.kind)
        }
        dropped = {i for i, each in unseen.items() if each.file in self._archives}
        with transaction(self._connection):
            outdated = (
                source
                for source, location in self._old_problems.items()
                if was_given(location) or is_gone(location.file)
            )
            pages.forget_problems(self._connection, outdated)
            pages.update_dropped_pages(self._connection, seen=self._seen, dropped=dropped)
            moves.confirm_places(self._connection, self._seen)
            pages.save_redirects(self._connection, redirects)
            if scores is not None:
                save_page_scores(self._connection, scores)
            relink(self._connection)
        result = Unseen([], [])
        for page_id, location in unseen.items():
            is_missing = page_id in dropped or is_gone(location.file)
            (result.gone if is_missing else result.passed_over).append(location.source)
        return result

    def _moved_from(self, record: PageRecord) -> pages.StoredPage | None:
        """Find a stored page with this name and content whose file is gone, as after a move."""
        key = record.location.name, record.fingerprint.content_hash
        for location in self._by_content.get(key, []):
            if location.source in self._unseen and is_gone(location.file):
                return self._unseen.pop(location.source)
        return None
