"""The kinds of entry that a container can hold."""

from typing import NamedTuple

from relctx_extractors.kinds import DocumentKind
from relctx_extractors.sources.file_types import FileType
from relctx_extractors.sources.saved import Origin, PageLocation, Problem, Skipped


class Member(NamedTuple):
    """A file in a zip or tar."""

    container: PageLocation
    path: str
    content: bytes
    file_type: FileType


class Capture(NamedTuple):
    """A page or asset in a web archive, or a row of a table."""

    location: PageLocation
    container: PageLocation
    content: bytes | None
    """None for a revisit, whose content is that of the capture with the same `digest`."""
    is_page: bool
    charset: str | None = None
    digest: str | None = None
    """The digest of the content, as the archive states it."""
    revisits: str | None = None
    """The URL that a revisit refers to."""
    is_subresource: bool = False
    """Whether a browser requested it for another page. It is then no page, even if it is HTML."""
    kind: DocumentKind = DocumentKind.HTML
    title: str | None = None


class Redirect(NamedTuple):
    url: str
    target: str


Entry = Member | Capture | Redirect | Problem | Skipped


def member_location(container: PageLocation, path: str) -> PageLocation:
    return PageLocation(f"{container.source}/{path}", container.file, path)


def capture_location(container: PageLocation, name: str, url: str | None) -> PageLocation:
    return PageLocation(f"{container.source}#{name}", container.file, name, Origin.CAPTURE, url)
