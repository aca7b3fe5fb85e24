"""What is known of a document that is not a web page."""

from collections.abc import Sequence
from dataclasses import dataclass

from relctx_extractors.layout.flow import PageSize
from relctx_extractors.layout.images import Images
from relctx_extractors.markup.words import Words
from relctx_extractors.reading.content import MainContent


@dataclass(frozen=True)
class Document:
    """The parts of a `Page` that the document's format has. The others are None."""

    text: Words | None = None
    content: MainContent | None = None
    encoding: str = ""
    length: int | None = None
    """The number of characters in its source."""
    anchors: Words | None = None
    hrefs: Sequence[str] = ()
    images: Images | None = None
    size: PageSize | None = None
    page_count: int | None = None
    title: str | None = None
