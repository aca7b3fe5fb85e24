"""Measure a document for the optional categories. Their libraries load only when they are used."""

from relctx_extractors.catalogue import Category, measure
from relctx_extractors.documents.document import Document
from relctx_extractors.kinds import DocumentKind
from relctx_extractors.optional_catalogue import APPEARANCE_FEATURES, READING_FEATURES
from relctx_extractors.page import Page
from relctx_extractors.records import OptionalRecord
from relctx_files.errors import Unreadable


def add_reading(record: OptionalRecord, document: Page | Document, kind: DocumentKind) -> None:
    """Add the category `reading`. If the main content cannot be found, its values are None."""
    from relctx_extractors.reading.measures import measure_content
    from relctx_extractors.reading.web_pages import page_content

    try:
        if isinstance(document, Page):
            content = page_content(document.source.text, document.text.total)
        elif document.content is None:
            return
        else:
            content = document.content
        reading = measure_content(content)
    except Unreadable as error:
        record.shortfalls.append(f"its main content is unknown, because {error}")
        record.features[Category.READING] = {each.name: None for each in READING_FEATURES}
    else:
        record.features[Category.READING] = measure(READING_FEATURES, reading, kind)


def add_appearance(record: OptionalRecord, screenshot: bytes, kind: DocumentKind) -> None:
    """Add the category `appearance`. Raise `Unreadable` if the image is damaged or too large."""
    from relctx_extractors.appearance.measures import measure_screen
    from relctx_extractors.appearance.screen import read_screen

    appearance = measure_screen(read_screen(screenshot))
    record.features[Category.APPEARANCE] = measure(APPEARANCE_FEATURES, appearance, kind)
    record.thumbnail = appearance.thumbnail
