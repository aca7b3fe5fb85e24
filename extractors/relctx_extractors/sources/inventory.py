"""List all the pages that one extraction is given.

Containers are read twice, and never held in memory. The first pass lists their pages and caches
their assets. The second pass streams the pages.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from relctx_extractors.assets import content_digest, url_key
from relctx_extractors.kinds import HTML_ONLY, DocumentKind, Kinds, not_included
from relctx_extractors.sources import httrack
from relctx_extractors.sources.asset_cache import AssetCacheWriter, CachedAssets
from relctx_extractors.sources.containers import unpack
from relctx_extractors.sources.deferred_files import (
    DeferredFile,
    Stub,
    settle_or_defer,
    settle_untagged,
)
from relctx_extractors.sources.entries import Capture, Entry, Member, Redirect, member_location
from relctx_extractors.sources.file_types import TABLE_OR_NOTE, Kind
from relctx_extractors.sources.folder_conventions import is_among_assets, stems
from relctx_extractors.sources.folders import ContainerFile, Found, find_files, find_screenshots
from relctx_extractors.sources.judged import Judged
from relctx_extractors.sources.saved import Origin, PageLocation, Problem, SavedPage, Skipped
from relctx_files.errors import InputError
from relctx_files.paths import PathLike, is_inside

CAPTURES = ("first", "last")
"""The ways to keep one capture of a page that an archive holds several times."""


_PagesByPosition = dict[int, list[tuple[SavedPage, str]]]
"""The pages that each entry of a container holds, with the digest of its bytes."""


class _Content(NamedTuple):
    """Where the second pass will find a page's bytes."""

    container: PageLocation
    position: int
    digest: str


class _Listed(NamedTuple):
    """A file of a zip or tar, without its bytes."""

    found: SavedPage | DeferredFile | Problem
    content: _Content


class Inventory:
    """The pages under some paths. Call `survey` before using `locations` or `pages`."""

    def __init__(
        self,
        paths: Iterable[PathLike],
        included: Kinds = HTML_ONLY,
        screenshots: PathLike | None = None,
    ) -> None:
        """`included` are the kinds of document to look for. `screenshots` is a folder of images."""
        images = [] if screenshots is None else find_screenshots(screenshots)
        found = _find(paths, included, images)
        self._judged: Judged | None = None  # Filters the containers, alike in both passes.
        self._sought: Judged | None = None
        self._included = included
        self.skipped = [each for each in found if isinstance(each, Skipped)]
        self._stubs = [each for each in found if isinstance(each, Stub)]
        self._loose = [each for each in found if isinstance(each, SavedPage)]
        self.containers = [each.location for each in found if isinstance(each, ContainerFile)]
        self.problems = [each for each in found if isinstance(each, Problem)]
        self.redirects: dict[str, str] = {}
        self._archived: list[tuple[SavedPage, _Content]] = []
        self._scratch = Path()

    def survey(
        self,
        containers: Iterable[PageLocation],
        scratch: Path,
        judged: Judged | None = None,
        capture: str | None = None,
    ) -> None:
        """Make the first pass. `containers` is `self.containers`, perhaps with a progress bar.

        With `judged`, other documents are left out. `capture` is one of `CAPTURES`.
        """
        self._scratch, self._judged = scratch, judged
        with closing(AssetCacheWriter(scratch / "assets")) as cache:
            survey = _Survey(cache, self._included, capture)
            for container in containers:
                survey.read(container, self._unpack(container), may_be_empty=judged is not None)
            survey.resolve_revisits()
        stubs = (stub.redirect() for stub in [*self._stubs, *survey.stubs])
        self.redirects = dict(filter(None, stubs)) | survey.redirects
        self.problems += survey.problems()
        self.skipped += survey.skipped
        self._archived = list(survey.pages.values())
        if judged:
            self._sought = judged.among(self.locations, self.redirects)
            self._loose = [page for page in self._loose if self.seeks(page.location, page.kind)]
            self._archived = [
                (page, content)
                for page, content in self._archived
                if self.seeks(page.location, page.kind)
            ]

    def seeks(self, location: PageLocation, kind: DocumentKind) -> bool:
        """Whether the survey looked for this document, as far as `--judged-only` goes."""
        return self._sought is None or self._sought.may_name(location, kind)

    def _unpack(self, container: PageLocation) -> Iterator[Entry]:
        return unpack(container, self._scratch, self._included, self._judged)

    @property
    def locations(self) -> list[PageLocation]:
        archived = [page for page, _ in self._archived]
        return [page.location for page in self._loose + archived]

    def pages(self) -> Iterator[SavedPage]:
        """Make the second pass: yield every page, with its bytes if it is in a container."""
        yield from self._loose
        wanted: dict[PageLocation, _PagesByPosition] = defaultdict(lambda: defaultdict(list))
        for page, (container, position, digest) in self._archived:
            wanted[container][position].append((page, digest))
        for container, by_position in wanted.items():
            yield from self._with_contents(container, by_position)

    def _with_contents(
        self, container: PageLocation, awaited: _PagesByPosition
    ) -> Iterator[SavedPage]:
        """Read a container as far as its last awaited page."""
        for position, entry in enumerate(self._unpack(container)):
            if pages := awaited.pop(position, None):
                content = entry.content if isinstance(entry, Member | Capture) else None
                if content is None or content_digest(content) != pages[0][1]:
                    break
                yield from (replace(page, content=content) for page, _ in pages)
                if not awaited:
                    return
        raise InputError(
            f"{container.source}: the file changed while it was being read.\n"
            "Extract again once it is complete."
        )


class _Survey:
    """The first pass over the containers. It lists pages, redirects and problems."""

    def __init__(self, cache: AssetCacheWriter, included: Kinds, capture: str | None) -> None:
        self._included = included
        self._chosen_capture = capture
        self.skipped: list[Skipped] = []
        self.pages: dict[str, tuple[SavedPage, _Content]] = {}  # By source.
        self.redirects: dict[str, str] = {}
        self.stubs: list[Stub] = []
        self._cache = cache
        self._problems: dict[str, Problem] = {}
        self._versions: dict[str, set[str]] = defaultdict(set)  # Digests, by source.
        self._revisits: list[Capture] = []
        self._originals: dict[str, tuple[Capture, _Content]] = {}
        """The captures that a revisit may refer to, by the archive's digest and by URL."""

    def read(
        self, container: PageLocation, entries: Iterable[Entry], *, may_be_empty: bool
    ) -> None:
        members: dict[PageLocation, list[_Listed]] = defaultdict(list)
        is_empty, why_empty = True, "it holds no pages"
        for position, entry in enumerate(entries):
            if isinstance(entry, Skipped):
                self.skipped.append(entry)
                if entry.reason != TABLE_OR_NOTE:
                    why_empty = f"it holds no pages, and {entry.location.name} is {entry.reason}"
                continue
            is_empty = False
            if isinstance(entry, Problem):
                self._report(entry)
            elif isinstance(entry, Redirect):
                self.redirects.setdefault(*entry)
                self._cache.redirect(url_key(entry.url) or "", url_key(entry.target) or "")
            elif isinstance(entry, Member):
                self._cache_member(entry)
                if entry.file_type.kind is not Kind.ASSET:
                    content = _Content(container, position, content_digest(entry.content))
                    members[entry.container].append(self._listed(entry, content))
            elif entry.content is None:
                self._revisits.append(entry)
            else:
                self._capture(entry, _Content(container, position, content_digest(entry.content)))
        for files in members.values():
            self._add_members(files)
        if is_empty and not may_be_empty:
            self._problems[container.source] = Problem(container, why_empty)

    def resolve_revisits(self) -> None:
        """Give each revisit the content of its original, found by digest or else by URL.

        If both records have digests and they differ, the revisit refers to another capture of that
        URL, so the match by URL is not used.
        """
        for revisit in self._revisits:
            original = self._originals.get(revisit.digest or "")
            by_url = self._originals.get(revisit.revisits or "")
            if not original and by_url and not (by_url[0].digest and revisit.digest):
                original = by_url
            if original:
                first, content = original
                is_listed = first.is_page and not first.is_subresource
                if first.location.name != revisit.location.name or not is_listed:
                    capture = revisit._replace(
                        is_page=first.is_page, charset=first.charset, kind=first.kind
                    )
                    self._register(capture, content)
            elif revisit.is_page and not revisit.is_subresource:
                reason = "a revisit of a capture that is in none of the archives given"
                self._report(Problem(revisit.location, reason))

    def problems(self) -> list[Problem]:
        """Return the problems, except for pages that were also captured successfully."""
        return [each for source, each in self._problems.items() if source not in self._versions]

    def _report(self, problem: Problem) -> None:
        self._problems.setdefault(problem.location.source, problem)

    def _capture(self, capture: Capture, content: _Content) -> None:
        for name in filter(None, (capture.digest, capture.location.url)):
            self._originals.setdefault(name, (capture._replace(content=None), content))
        self._register(capture, content)

    def _register(self, capture: Capture, content: _Content) -> None:
        """Add a capture to the list of pages, or to the cache of assets."""
        archive = capture.container.source
        if capture.is_page and capture.is_subresource:
            return
        if capture.is_page and capture.kind not in self._included:
            description = "a PDF" if capture.kind is DocumentKind.PDF else "text"
            self._report(Problem(capture.location, not_included(description, capture.kind)))
        elif capture.is_page:
            assets = CachedAssets(self._cache.path, archive)
            page = SavedPage(
                capture.location,
                assets,
                None,
                capture.charset,
                kind=capture.kind,
                title=capture.title,
            )
            self._add(page, content)
        elif key := url_key(capture.location.url or ""):
            if capture.content is None:
                self._cache.add_again(key, archive, content.digest)
            else:
                self._cache.add(key, archive, capture.content)

    def _cache_member(self, member: Member) -> None:
        """Cache a file that may be an asset. Of a mirrored page, links need only its URL."""
        is_page = member.file_type.kind is Kind.PAGE
        content = httrack.comment(member.content) if is_page else member.content
        if content is not None:
            self._cache.add(member.path, member.container.source, content)

    def _listed(self, member: Member, content: _Content) -> _Listed:
        location = member_location(member.container, member.path)
        assets = CachedAssets(self._cache.path, member.container.source)
        page = SavedPage(location, assets, member.path)
        return _Listed(settle_or_defer(page, member.file_type, member.content), content)

    def _add_members(self, files: list[_Listed]) -> None:
        """Add the files of one zip or tar, except those in asset folders."""
        page_stems = stems(file.found.location.name for file in files)
        files = [
            each for each in files if not is_among_assets(each.found.location.name, page_stems)
        ]
        settled = settle_untagged([file.found for file in files])
        for found, file in zip(settled, files, strict=True):
            if isinstance(found, SavedPage):
                self._add(found, file.content)
            elif isinstance(found, Stub):
                self.stubs.append(found)
            elif isinstance(found, Problem):
                self._report(found)

    def _add(self, page: SavedPage, content: _Content) -> None:
        """Add a page. Skip an exact repeat, and number a repeat that has other content."""
        location, versions = page.location, self._versions[page.location.source]
        if versions and self._chosen_capture == "last":
            self.pages[location.source] = page, content
        if content.digest in versions or (versions and self._chosen_capture):
            return
        versions.add(content.digest)
        if len(versions) > 1:
            suffix = f" (capture {len(versions)})"
            names = {"source": location.source + suffix, "name": location.name + suffix}
            page = replace(page, location=replace(location, origin=Origin.RECAPTURE, **names))
        self.pages[page.location.source] = page, content


def _find(paths: Iterable[PathLike], included: Kinds, screenshots: list[Found]) -> list[Found]:
    """List each file once. A path that holds `screenshots` need hold nothing else."""
    found = {each.location.source: each for each in screenshots}
    for path in paths:
        files = list(find_files(path, included))
        skipped = [file for file in files if isinstance(file, Skipped)]
        real = os.path.realpath(path)
        has_images = any(is_inside(each.location.file, real) for each in screenshots)
        if len(skipped) == len(files) and not has_images:
            advice = "Give saved HTML files or archives of them, or images with --screenshots."
            if texts := [each for each in skipped if each.reason != TABLE_OR_NOTE]:
                advice = f"{texts[0].location.name} is {texts[0].reason}."
            raise InputError(f"{path}: there are no pages here.\n{advice}")
        for file in files:
            found.setdefault(file.location.source, file)
    return settle_untagged([found[source] for source in sorted(found)])
