"""Files whose meaning depends on other files, and so is settled once all have been found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from relctx_extractors.assets import AssetsByPath
from relctx_extractors.kinds import DocumentKind
from relctx_extractors.sources import httrack
from relctx_extractors.sources.entries import Redirect
from relctx_extractors.sources.file_types import FileType, Kind
from relctx_extractors.sources.folder_conventions import numbered_among_pages
from relctx_extractors.sources.saved import PageLocation, Problem, SavedPage
from relctx_extractors.urls import resolve

_File = TypeVar("_File")


@dataclass(frozen=True)
class DeferredFile:
    file: SavedPage

    @property
    def location(self) -> PageLocation:
        return self.file.location


@dataclass(frozen=True)
class Untagged(DeferredFile):
    """A text without tags. Among numbered pages it is a page, and elsewhere what its type says."""

    file_type: FileType


@dataclass(frozen=True)
class Stub(DeferredFile):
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
) -> SavedPage | DeferredFile | Problem:
    """Say what a file is, given that it is neither an asset nor a container."""
    if file_type.kind is Kind.TEXT:
        return Untagged(file, file_type)
    if file_type.kind is not Kind.PAGE:
        return Problem(file.location, file_type.reason)
    if file_type.document is not DocumentKind.HTML:
        return replace(file, kind=file_type.document)
    if (href := httrack.moved_to(head)) is None:
        return file
    if url := httrack.mirrored_from(head):
        return Stub(file, url, href)
    return Problem(file.location, f"not a page but HTTrack's redirect to {href}")


def settle_untagged(files: Sequence[_File]) -> list[_File | SavedPage | Problem]:
    """Return the files, with a page or a problem in place of each `Untagged`."""
    saved = (file for file in files if isinstance(file, SavedPage))
    accepted = numbered_among_pages(
        texts=(file.location.source for file in files if isinstance(file, Untagged)),
        pages=(page.location.source for page in saved if page.kind is DocumentKind.HTML),
    )

    def settle(text: Untagged) -> SavedPage | Problem:
        if text.location.source in accepted:
            return text.file
        if text.file_type.document is DocumentKind.TEXT:
            return replace(text.file, kind=DocumentKind.TEXT)
        return Problem(text.location, text.file_type.reason)

    return [settle(file) if isinstance(file, Untagged) else file for file in files]
