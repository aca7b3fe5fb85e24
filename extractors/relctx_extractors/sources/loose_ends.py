"""Files whose meaning depends on other files, and so is settled once all have been found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from relctx_extractors.assets import AssetsByPath
from relctx_extractors.sources import httrack
from relctx_extractors.sources.entries import Redirect
from relctx_extractors.sources.file_types import FileType, Kind
from relctx_extractors.sources.neighbours import numbered_among_pages
from relctx_extractors.sources.saved import PageLocation, Problem, SavedPage
from relctx_extractors.urls import resolve

_File = TypeVar("_File")


@dataclass(frozen=True)
class LooseEnd:
    file: SavedPage

    @property
    def location(self) -> PageLocation:
        return self.file.location


@dataclass(frozen=True)
class Untagged(LooseEnd):
    """A text without tags. It is a page or a problem, depending on its neighbours."""

    reason: str


@dataclass(frozen=True)
class Stub(LooseEnd):
    """HTTrack's "Page has moved". Its link may lead to a copy, which gives the target's URL."""

    url: str
    href: str

    def redirect(self) -> Redirect | None:
        with self.file.asset_source.open() as store:
            files = AssetsByPath(store, self.file.path or "")
            target = resolve(httrack.original_link(self.href, self.url, files), self.url)
        return Redirect(self.url, target.href) if target else None


def settle_or_defer(
    file: SavedPage, file_type: FileType, head: bytes
) -> SavedPage | LooseEnd | Problem:
    """Say what a file is, given that it is neither an asset nor a container."""
    if file_type.kind is Kind.TEXT:
        return Untagged(file, file_type.reason)
    if file_type.kind is not Kind.PAGE:
        return Problem(file.location, file_type.reason)
    if (href := httrack.moved_to(head)) is None:
        return file
    if url := httrack.mirrored_from(head):
        return Stub(file, url, href)
    return Problem(file.location, f"not a page but HTTrack's redirect to {href}")


def settle_untagged(files: Sequence[_File]) -> list[_File | SavedPage | Problem]:
    """Return the files, with a page or a problem in place of each `Untagged`."""
    accepted = numbered_among_pages(
        texts=(file.location.source for file in files if isinstance(file, Untagged)),
        pages=(file.location.source for file in files if isinstance(file, SavedPage)),
    )

    def settle(text: Untagged) -> SavedPage | Problem:
        is_page = text.location.source in accepted
        return text.file if is_page else Problem(text.location, text.reason)

    return [settle(file) if isinstance(file, Untagged) else file for file in files]
