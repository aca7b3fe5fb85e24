"""The kinds of document that can be measured."""

from enum import StrEnum, auto


class DocumentKind(StrEnum):
    """A document's format, as the column `kind` of the view `pages` gives it."""

    HTML = auto()
    TEXT = auto()
    MARKDOWN = auto()
    PDF = auto()
    SCREENSHOT = auto()


Kinds = frozenset[DocumentKind]

HTML_ONLY = frozenset({DocumentKind.HTML})
MARKED_UP = HTML_ONLY | {DocumentKind.MARKDOWN}
WITH_TEXT = frozenset(DocumentKind) - {DocumentKind.SCREENSHOT}
INCLUDED_BY = {
    "text": frozenset({DocumentKind.TEXT, DocumentKind.MARKDOWN}),
    "pdf": frozenset({DocumentKind.PDF}),
}
"""The kinds that each value of `--include` adds."""

SCREENSHOT_EXTENSIONS = ("avif", "bmp", "gif", "jpeg", "jpg", "png", "tif", "tiff", "webp")
TEXT_EXTENSIONS = {
    **dict.fromkeys(("txt", "text"), DocumentKind.TEXT),
    **dict.fromkeys(("md", "markdown"), DocumentKind.MARKDOWN),
}


def not_included(description: str, kind: DocumentKind) -> str:
    """The reason why a file is not read, with the option that would read it."""
    option = next(name for name, kinds in INCLUDED_BY.items() if kind in kinds)
    return f"not HTML but {description}; --include {option} reads it"
