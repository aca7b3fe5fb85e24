"""The main content of a document, whatever its format."""

import re
from dataclasses import dataclass

from relctx_extractors.markup.scan import BLOCK_EDGE, LINE_BREAK, PARAGRAPH_EDGE, Scan

_BLOCK_END = re.compile(rf"[{BLOCK_EDGE}{PARAGRAPH_EDGE}]|{LINE_BREAK} *{LINE_BREAK}")


@dataclass(frozen=True)
class MainContent:
    """What a document is read for. A field is None if the document's format cannot tell."""

    blocks: list[str]
    """The text of each paragraph, heading, list item or other block."""
    anchor_text: str | None = None
    headings: int | None = None
    list_items: int | None = None
    page_words: int | None = None
    """The words of the whole page, including its menus and other boilerplate."""
    has_author: int | None = None
    has_date: int | None = None


def marked_up_content(markup: Scan) -> MainContent:
    """Return all of a scanned document as main content."""
    return MainContent(
        blocks=_BLOCK_END.split(markup.text),
        anchor_text=markup.anchor_text,
        headings=sum(markup.tags[f"h{level}"] for level in range(1, 7)),
        list_items=markup.tags["li"],
    )
