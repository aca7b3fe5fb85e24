"""Plain text and Markdown."""

import re
from dataclasses import replace

from markdown_it import MarkdownIt

from relctx_extractors.documents.document import Document
from relctx_extractors.layout.images import Images
from relctx_extractors.markup.normal_form import normalise
from relctx_extractors.markup.scan import scan
from relctx_extractors.markup.words import count_words
from relctx_extractors.reading.content import MainContent, marked_up_content
from relctx_files.decoding import Decoded
from relctx_files.errors import Unreadable

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)(.*?\n)(?:---|\.\.\.)(?:\n|\Z)", re.DOTALL)
_AUTHOR = re.compile(r"^authors?:(?: *[^\s\"']| *[\"'][^\"']|\n *- )", re.MULTILINE | re.IGNORECASE)
_DATE = re.compile(r"^date: *[\"']?\w", re.MULTILINE | re.IGNORECASE)
_TITLE = re.compile(r"^title: *[\"']?([^\s>|].*?)[\"']?$", re.MULTILINE | re.IGNORECASE)
_OPENING_HEADING = re.compile(r"<h1>(.*?)</h1>", re.DOTALL)
_DEEPEST = 50
"""The greatest depth of lists. Each takes two of the parser's levels, and a quotation one."""
_LEVELS = 2 * _DEEPEST + 1
_MARKDOWN = MarkdownIt("commonmark", {"maxNesting": _LEVELS}).enable(["table", "strikethrough"])
_CONTAINERS = ("blockquote_open", "list_item_open")


def read_text(source: Decoded) -> Document:
    """Read plain text. Anything that looks like a tag is text too."""
    text = normalise(source.text)
    return Document(
        text=count_words(text),
        content=MainContent(_BLANK_LINE.split(text)),
        encoding=source.encoding,
        length=len(source.text),
    )


def read_markdown(source: Decoded) -> Document:
    """Read Markdown as its reader sees it. Front matter is no text, but may name an author."""
    front = _FRONT_MATTER.match(source.text)
    metadata, body = (front[1], source.text[front.end() :]) if front else ("", source.text)
    html = _as_html(body)
    markup = scan(html)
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
        title=_title(metadata, html),
    )


def _title(metadata: str, html: str) -> str | None:
    """The title in the front matter, else the main heading with which the document opens."""
    if named := _TITLE.search(metadata):
        return named[1]
    heading = _OPENING_HEADING.match(html)
    return scan(heading[0]).text if heading else None


def _as_html(markdown: str) -> str:
    """Render Markdown. Past its limit the parser drops text in silence, so that is refused."""
    tokens = _MARKDOWN.parse(markdown)
    for token in tokens:
        if token.level + 1 >= _LEVELS and token.type in _CONTAINERS:
            raise Unreadable(
                f"it is nested past the limit of {_DEEPEST} lists or {2 * _DEEPEST} quotations; "
                "rename it to .txt, which is read as plain text"
            )
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
