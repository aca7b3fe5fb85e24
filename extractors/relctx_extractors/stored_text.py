"""The title and main text of a document, which `extract --with text` stores."""

from collections.abc import Iterable
from contextlib import suppress

from relctx_extractors.documents.document import Document
from relctx_extractors.markup.normal_form import normalise
from relctx_extractors.markup.scan import IMAGE
from relctx_extractors.page import Page
from relctx_extractors.reading.content import marked_up_content
from relctx_extractors.records import StoredText
from relctx_files.errors import Unreadable


def stored_text(document: Page | Document, listed_title: str | None) -> StoredText:
    """`listed_title` is the one that a table or a collection gives beside the document."""
    if isinstance(document, Page):
        title, text = document.markup.title, _main_text(document)
    else:
        title, text = document.title, _lines(document.content.blocks if document.content else ())
    return StoredText(_lines([normalise(listed_title or title or "")]) or None, text)


def _main_text(page: Page) -> str:
    """A web page's main content. Where none can be found, that is all of its text."""
    from relctx_extractors.reading.web_pages import page_content  # It loads Resiliparse.

    with suppress(Unreadable):
        if text := _lines(page_content(page.source.text, page.text.total).blocks):
            return text
    return _lines(marked_up_content(page.markup).blocks)


def _lines(blocks: Iterable[str]) -> str:
    """A line for each block that has text, without the marks that the scan leaves for tags."""
    return "\n".join(filter(None, (" ".join(text.replace(IMAGE, " ").split()) for text in blocks)))
