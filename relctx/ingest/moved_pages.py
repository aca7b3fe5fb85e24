"""Recognising a stored folder or archive in a new place, by the names and contents of its pages.

This finds the moves that the warehouse cannot follow by its own path: pages that moved without it,
and a project that moved before its warehouse recorded that path.
"""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from duckdb import DuckDBPyConnection

from relctx_extractors.sources.saved import PageLocation
from relctx_files.paths import is_gone, is_inside, printable
from relctx_warehouse import moves, pages
from relctx_warehouse.connection import transaction
from relctx_warehouse.moves import Place
from relctx_warehouse.pages import StoredPage

log = logging.getLogger("relctx")

_PAGES_COMPARED = 24

ContentHashes = Callable[[Collection[str]], Mapping[str, str]]
"""A function that reads the pages with some sources, and gives each one's hash by its source."""


def follow_moved_pages(
    connection: DuckDBPyConnection,
    warehouse: Path,
    found: Collection[PageLocation],
    content_hashes: ContentHashes,
) -> None:
    """Give stored pages the places among `found` to which their folder or archive has moved.

    A new folder is taken for a stored one if at least half of the pages that they both name have
    the same content. Its other pages have then been edited. Equal names alone prove nothing, since
    many studies call their pages 1.html, 2.html and so on.
    """
    stored = pages.page_locations(connection)
    taken = {location.source for location in stored.values()}
    new = [location for location in found if location.source not in taken]
    if not new or not stored:
        return
    absent = _AbsentPages(connection, warehouse, {location.source for location in found})
    arrivals: dict[str, dict[str, PageLocation]] = defaultdict(dict)
    for location in new:
        if absent.may_be(location):
            arrivals[_root(location)][location.name] = location
    if not arrivals:
        return
    samples = {root: _sample(named.values()) for root, named in arrivals.items()}
    hashes = content_hashes({location.source for each in samples.values() for location in each})

    places: dict[str, Place] = {}
    old_roots = set()
    for root, sample in samples.items():
        if old_root := absent.best_root(sample, hashes):
            moved = _new_places(absent.take(old_root, root), arrivals[root])
            moved = {old: place for old, place in moved.items() if place.source not in taken}
            taken.update(place.source for place in moved.values())
            places |= moved
            old_roots.add(old_root)
    old_files = {location.file for location in stored.values() if location.source in places}
    problems = (problem.location for problem in pages.stored_problems(connection))
    outdated = [p.source for p in problems if _root(p) in old_roots or p.file in old_files]
    with transaction(connection):
        moves.move_sources(connection, places)
        pages.forget_problems(connection, outdated)  # They are found again in the new place.
    if places:
        old = min(places)
        log.info(
            f"Stored pages found in a new place: {len(places)}, such as {old}, "
            f"which is now {places[old].source}."
        )


def seems_moved(location: PageLocation, warehouse: Path) -> bool:
    """Whether a file from elsewhere has a namesake in the warehouse's folder, or beside that."""
    folder = warehouse.resolve().parent
    if is_inside(location.file, str(folder)):
        return False
    parts = location.file.replace("\\", "/").split("/")
    near = [folder.joinpath(*parts[start:]) for start in range(1, len(parts))]
    near += (folder.parent.joinpath(*parts[start:]) for start in range(1, len(parts) - 1))
    return not all(is_gone(str(path)) for path in near)


class _AbsentPages:
    """The stored pages that an extraction was not given, by their root and name."""

    def __init__(self, connection: DuckDBPyConnection, warehouse: Path, given: set[str]) -> None:
        self._folder = warehouse.resolve().parent
        self._left_behind = moves.left_behind(connection)
        self._former = set(moves.former_sources(connection))
        self._by_root: dict[str, dict[str, StoredPage]] = defaultdict(dict)
        self._by_name: dict[str, list[StoredPage]] = defaultdict(list)
        for page in pages.stored_pages(connection):
            if page.location.source not in given:
                name = page.location.name
                self._by_root[_root(page.location)][name] = page
                self._by_name[name].append(page)

    def may_be(self, location: PageLocation) -> bool:
        """Whether a new page has the name of a stored page that may have moved there."""
        namesakes = self._by_name.get(location.name, [])
        return any(self._may_move(page, _root(location)) for page in namesakes)

    def best_root(self, sample: list[PageLocation], hashes: Mapping[str, str]) -> str | None:
        """The stored root with which the sample of a new root shares most pages, if enough."""
        new_root = _root(sample[0])
        same = Counter(
            _root(page.location)
            for location in sample
            for page in self._by_name[location.name]
            if page.fingerprint.content_hash == hashes.get(location.source)
            and self._may_move(page, new_root)
        )

        def is_enough(root: str) -> bool:
            named = sum(location.name in self._by_root[root] for location in sample)
            return 0 < named <= 2 * same[root]

        def likeness(root: str) -> tuple[int, int]:
            """Between identical folders, the names in their paths decide."""
            return same[root], len(set(Path(root).parts) & set(Path(new_root).parts))

        return max(filter(is_enough, same), key=likeness, default=None)

    def take(self, root: str, new_root: str) -> list[PageLocation]:
        """Remove a root, and return its pages that may have moved to `new_root`."""
        stored = self._by_root.pop(root).values()
        return [page.location for page in stored if self._may_move(page, new_root)]

    def _may_move(self, page: StoredPage, root: str) -> bool:
        """A page whose file still exists is not its copy, unless the project itself was copied."""
        location = page.location
        return (
            is_gone(location.file)
            or (page.page_id, root + location.source.removeprefix(_root(location))) in self._former
            or (page.page_id in self._left_behind and self._is_own_copy(root, _root(location)))
        )

    def _is_own_copy(self, new_root: str, old_root: str) -> bool:
        """Whether a root lies nearer to the warehouse than the old one, and has its name.

        The warehouse's own folder may have any name, because a copy of a project gets a new one.
        """
        new, old = Path(new_root), Path(old_root)
        folders = (self._folder, *self._folder.parents)
        new_depth, old_depth = (sum(map(root.is_relative_to, folders)) for root in (new, old))
        return new_depth > old_depth and (new.name == old.name or new in folders)


def _root(location: PageLocation) -> str:
    """The part of a page's source before its name, such as `/pages/` or `/crawl.warc#`."""
    return location.source[: -len(location.name)]


def _sample(locations: Iterable[PageLocation]) -> list[PageLocation]:
    """At most `_PAGES_COMPARED` of the pages, evenly spread."""
    listed = list(locations)
    return listed[:: math.ceil(len(listed) / _PAGES_COMPARED)]


def _new_places(old: list[PageLocation], arrivals: Mapping[str, PageLocation]) -> dict[str, Place]:
    """Pair old pages with the arrivals of their names.

    If at least half of them arrived, the whole folder or archive did, and the others were deleted.
    """
    places = {
        each.source: Place(arrival.source, printable(arrival.file))
        for each in old
        if (arrival := arrivals.get(each.name))
    }
    if 2 * len(places) >= len(old):
        example = next(iter(arrivals.values()))
        is_archive = printable(example.file) != example.source
        for each in old:
            source = _root(example) + each.source.removeprefix(_root(each))
            file = printable(example.file) if is_archive else source
            places.setdefault(each.source, Place(source, file))
    return places
