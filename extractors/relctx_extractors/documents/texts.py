"""Plain text and Markdown."""

import re
from dataclasses import replace

from markdown_it import MarkdownIt

from relctx_extractors.documents.document import Document
from relctx_extractors.layout.images import Images
from relctx_extractors.markup.scan import scan
from relctx_extractors.markup.words import count_words
from relctx_extractors.reading.content import MainContent, marked_up_content
from relctx_files.decoding import Decoded

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)(.*?\n)(?:---|\.\.\.)(?:\n|\Z)", re.DOTALL)
_AUTHOR = re.compile(r"^authors?:(?: *[^\s\"']| *[\"'][^\"']|\n *- )", re.MULTILINE | re.IGNORECASE)
_DATE = re.compile(r"^date: *[\"']?\w", re.MULTILINE | re.IGNORECASE)
_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def read_text(source: Decoded) -> Document:
    """Read plain text. Anything that looks like a tag is text too."""
    return Document(
        text=count_words(source.text),
        content=MainContent(_BLANK_LINE.split(source.text)),
        encoding=source.encoding,
        length=len(source.text),
    )


def read_markdown(source: Decoded) -> Document:
    """Read Markdown as its reader sees it. Front matter is no text, but may name an author."""
    front = _FRONT_MATTER.match(source.text)
    metadata, body = (front[1], source.text[front.end() :]) if front else ("", source.text)
    markup = scan(_MARKDOWN.render(body))
    content = replace(
        marked_up_content(markup),
        has_author=int(_AUTHOR.search(metadata) is not None),
        has_date=int(_DATE.search(metadata) is not None),
    )
    return Document(
        text=count_words(markup.text),
        content=content,
        encoding=source.encoding,
        length=len(source.text),
        anchors=count_words(markup.anchor_text),
        hrefs=markup.hrefs,
        images=Images(len(markup.images), [], []),
    )
