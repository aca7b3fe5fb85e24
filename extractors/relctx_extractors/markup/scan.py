"""One pass over a page's tags and text, collecting all that the features need.

The features are defined on tags as written, while libxml2 repairs as it reads: it drops a late
`<body>` with its attributes, ignores some end tags and invents others. Two rewrites of the source
leave it nothing to repair. `html`, `head` and `body` get other names, and end tags become marked
comments, which it reports wherever they stand. Only the raw-text elements keep their end tags,
because the tokeniser needs those.
"""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from lxml import etree

from relctx_extractors.markup.normal_form import normalise

Attributes = dict[str, str]

# Marks left in the text where tags stood. None of them is part of a word.
LINE_BREAK = "\x1d"
BLOCK_EDGE = "\x1e"
PARAGRAPH_EDGE = "\x1f"
IMAGE = "\0"  # The parser emits no NUL, so there is one for each image outside a template.

_INLINE = (
    "a abbr b bdi bdo big cite code del em font i ins kbd mark nobr q s small span strike strong "
    "sub sup tt u wbr"
)
_BLOCKS = (
    "address article aside caption center dd details div dt fieldset figcaption footer form header "
    "legend li main nav ol section summary table tr ul"
)
_PARAGRAPHS = "blockquote dl figure h1 h2 h3 h4 h5 h6 hr p pre"
_END_MARKS = {
    **dict.fromkeys(_INLINE.split(), ""),
    **dict.fromkeys(_BLOCKS.split(), BLOCK_EDGE),
    **dict.fromkeys(_PARAGRAPHS.split(), PARAGRAPH_EDGE),
}
_START_MARKS = {**_END_MARKS, "br": LINE_BREAK, "img": IMAGE}
_HIDDEN = frozenset({"script", "style", "title", "iframe", "noembed", "noframes"})
_RAW_TEXT = _HIDDEN | {"textarea", "xmp"}
_WITH_HANDLERS = (
    "a area base body- html- img link meta noscript picture pre source table td template th tr"
)
_HANDLED_STARTS = _HIDDEN | set(_WITH_HANDLERS.split())
_HANDLED_ENDS = frozenset(
    {"a", "noscript", "picture", "pre", "table", "td", "template", "th", "tr"}
)

_END_SIGN = "\x01"
_PLAIN_ENDS = {
    _END_SIGN + tag: mark for tag, mark in _END_MARKS.items() if tag not in _HANDLED_ENDS
}
"""The text mark for each rewritten end tag that needs no other handling."""
_END_TAG = re.compile(rf"</(?!(?:{'|'.join(_RAW_TEXT)})[\s/>])(?=[a-z])".encode(), re.IGNORECASE)
_ROOT_TAG = re.compile(rb"<(?:html|head|body)(?=[\s/>])", re.IGNORECASE)
_TAG_NAME = re.compile(r"[^\s/]*")
_SAVED_FROM = re.compile(
    r"\s*(?:saved from url=\(\d+\)|\w+ (?:saved|processed) \w+ SingleFile\s+url: )(\S+)"
)
_OLD_DOCTYPE = re.compile(
    r"-//(?:IETF|Netscape|Microsoft|SoftQuad|W3C//DTD (?:W3 )?HTML (?:3|4\.0 [TF]))", re.IGNORECASE
)
_LOOSE_DOCTYPE = re.compile(r"-//W3C//DTD HTML 4\.01 [TF]", re.IGNORECASE)


@dataclass(frozen=True)
class Stylesheet:
    """A `<style>` element's text, or a link's address."""

    media: str
    text: str = ""
    href: str | None = None
    in_template: bool = False


class ImageTag(NamedTuple):
    """An `<img>` element and its surroundings."""

    attributes: Attributes
    sources: tuple[Attributes, ...]
    """The `<source>` elements before it in its `<picture>`."""
    position: int
    """The number of start tags up to this one."""
    in_noscript: bool
    in_template: bool


class Scan:
    """The tags, text, links, images and styles of one page.

    This is a parser target: `scan` gives it to lxml, which calls `start`, `end`, `data`, `comment`
    and `close`. Text is collected in `_chunks`, and each attribute that ends in `_from` is the
    position there at which an open element began.
    """

    def __init__(self) -> None:
        self.tags: Counter[str] = Counter()
        self.attributes: Counter[str] = Counter()
        self.text = ""
        self.anchor_text = ""
        self.title: str | None = None
        self.hrefs: list[str] = []
        self.area_links = 0
        self.images: list[ImageTag] = []
        self.stylesheets: list[Stylesheet] = []
        self.inline_styles: list[str] = []
        self.backgrounds: list[str] = []
        self.html: Attributes = {}
        self.body: Attributes = {}
        self.base: str | None = None
        self.saved_from: str | None = None
        self.canonical: str | None = None
        self.color_scheme = ""
        self.in_quirks_mode = True

        self._tags: list[str] = []
        self._attributes: list[str] = []
        self._anchors: list[str] = []
        self._chunks: list[str] = []
        self.data = self._chunks.append  # Text reaches the list without a Python call.
        self._anchor_from: int | None = None
        self._pre_from: int | None = None
        self._templates_from: list[int] = []
        self._hidden_from = 0
        self._hidden_attributes: Attributes = {}
        self._preferred_title = ""
        self._picture_sources: list[Attributes] | None = None
        self._in_noscript = False
        self._table_depth = 0
        self._anchor_table_depth = 0

    def doctype(self, name: str | None, public_id: str | None, system_id: str | None) -> None:
        """Note whether a browser would read the page's CSS by the rules of old browsers."""
        if not self._tags:
            is_old = _OLD_DOCTYPE.match(public_id or "")
            is_loose = not system_id and _LOOSE_DOCTYPE.match(public_id or "")
            self.in_quirks_mode = (name or "").lower() != "html" or bool(is_old or is_loose)

    def start(self, tag: str, attributes: Attributes) -> None:
        self._tags.append(tag)
        self._chunks.append(_START_MARKS.get(tag, " "))
        if attributes:
            self._attributes += attributes
            if "style" in attributes:
                self.inline_styles.append(as_written(attributes["style"]))
            if "background" in attributes:
                self.backgrounds.append(as_written(attributes["background"]))
        if tag in _HANDLED_STARTS:
            self._start_element(tag, attributes)

    def end(self, tag: str) -> None:
        """Handle the end of a raw-text element. Other end tags arrive through `comment`."""
        if tag in _RAW_TEXT:
            if tag == "style":
                text = as_written("".join(self._chunks[self._hidden_from :]))
                self._add_stylesheet(self._hidden_attributes, text=text)
            elif tag == "title" and self.title is None:
                title = as_written("".join(self._chunks[self._hidden_from :]))
                self.title = "" if "svg" in self._tags else title  # An icon has a title too.
            if tag in _HIDDEN:
                del self._chunks[self._hidden_from :]
            self._chunks.append(" ")

    def comment(self, text: str) -> None:
        """Handle a rewritten end tag, or a real comment, which may give the page's URL."""
        if (mark := _PLAIN_ENDS.get(text)) is not None:
            self.data(mark)
            return
        if text[:1] != _END_SIGN:
            if self.saved_from is None and (found := _SAVED_FROM.match(text)):
                self.saved_from = found[1]
            return
        tag = text[1:]
        if tag not in _END_MARKS and (name := _TAG_NAME.match(tag)):
            tag = name[0].lower()
        if tag in _HANDLED_ENDS:
            self._end_element(tag)
        self._chunks.append(_END_MARKS.get(tag, " "))

    def close(self) -> None:
        while self._templates_from:
            self._end_element("template")
        self._end_element("pre")
        self._end_anchor()
        self.tags.update(self._tags)
        self.attributes.update(self._attributes)
        self.text = normalise("".join(self._chunks))
        self.anchor_text = normalise(" ".join(self._anchors))

    def _start_element(self, tag: str, attributes: Attributes) -> None:
        """Handle a start tag that needs more than counting.

        As in a browser, a repeated `<html>` or `<body>` adds the attributes that the first lacked.
        """
        if tag == "a":
            self._start_anchor(attributes.get("href"))
        elif tag in _HIDDEN:
            self._hidden_from = len(self._chunks)
            self._hidden_attributes = attributes
        elif tag == "img":
            self._start_image(attributes)
        elif tag in ("td", "th", "tr"):
            self._end_cell()
        elif tag == "table":
            self._table_depth += 1
        elif tag == "link":
            self._start_link(attributes)
        elif tag == "area" and "href" in attributes:
            self.area_links += 1
        elif tag == "base" and self.base is None:
            self.base = attributes.get("href")
        elif tag in ("body-", "html-"):
            merged = self.body if tag == "body-" else self.html
            merged.update({name: value for name, value in attributes.items() if name not in merged})
        elif tag == "pre" and self._pre_from is None:
            self._pre_from = len(self._chunks)
        elif tag == "template":
            self._templates_from.append(len(self._chunks))
        elif tag == "meta" and attributes.get("name", "").lower() == "color-scheme":
            self.color_scheme = self.color_scheme or attributes.get("content", "")
        elif tag == "noscript":
            self._in_noscript = True
        elif tag == "picture":
            self._picture_sources = []
        elif tag == "source" and self._picture_sources is not None:
            self._picture_sources.append(attributes)

    def _end_element(self, tag: str) -> None:
        if tag == "a":
            self._end_anchor()
        elif tag == "pre":
            if self._pre_from is not None:
                lines = self._chunks[self._pre_from :]
                self._chunks[self._pre_from :] = (s.replace("\n", LINE_BREAK) for s in lines)
            self._pre_from = None
        elif tag == "template":
            if self._templates_from:
                del self._chunks[self._templates_from.pop() :]
        elif tag == "noscript":
            self._in_noscript = False
        elif tag == "picture":
            self._picture_sources = None
        else:
            self._end_cell()
            if tag == "table" and self._table_depth:
                self._table_depth -= 1

    def _start_image(self, attributes: Attributes) -> None:
        sources = tuple(self._picture_sources or ())
        in_template = bool(self._templates_from)
        self.images.append(
            ImageTag(attributes, sources, len(self._tags), self._in_noscript, in_template)
        )
        if sources and not self._in_noscript:
            self._picture_sources = None  # A picture has one image.

    def _add_stylesheet(
        self, attributes: Attributes, *, text: str = "", is_link: bool = False
    ) -> None:
        """Add a stylesheet. One that a browser leaves switched off gets the media "not all".

        Of the stylesheets with titles, only those with the first title are switched on.
        """
        title = attributes.get("title", "")
        is_alternate = "alternate" in attributes.get("rel", "").lower().split()
        media_type = attributes.get("type", "").partition(";")[0].strip().lower()
        is_usable = media_type in ("", "text/css") and not (is_link and "disabled" in attributes)
        if is_usable and not is_alternate:
            self._preferred_title = self._preferred_title or title
        is_chosen = title == self._preferred_title if title else not is_alternate
        media = attributes.get("media", "") if is_usable and is_chosen else "not all"
        href = attributes.get("href") if is_link else None
        self.stylesheets.append(Stylesheet(media, text, href, bool(self._templates_from)))

    def _start_link(self, attributes: Attributes) -> None:
        relations = attributes.get("rel", "").lower().split()
        if "stylesheet" in relations:
            self._add_stylesheet(attributes, is_link=True)
        elif "canonical" in relations and self.canonical is None:
            self.canonical = attributes.get("href")

    def _start_anchor(self, href: str | None) -> None:
        self._end_anchor()
        if href is not None:
            self.hrefs.append(href)
            if not self._templates_from:
                self._anchor_from = len(self._chunks)
                self._anchor_table_depth = self._table_depth

    def _end_anchor(self) -> None:
        if self._anchor_from is not None and not self._templates_from:
            self._anchors.append("".join(self._chunks[self._anchor_from :]))
            self._anchor_from = None

    def _end_cell(self) -> None:
        """End an unclosed anchor at the end of its table cell, as a browser does."""
        if 0 < self._table_depth == self._anchor_table_depth:
            self._end_anchor()


def scan(source: str) -> Scan:
    """Read a decoded page once."""
    markup = _END_TAG.sub(f"<!{_END_SIGN}".encode(), source.encode("utf-8", "replace"))
    markup = _ROOT_TAG.sub(rb"\g<0>-", markup)
    target = Scan()
    etree.fromstring(markup, etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True))
    return target


def as_written(value: str) -> str:
    """Undo the rewriting of end tags in a value that may hold markup, such as an inline SVG."""
    return value.replace(f"<!{_END_SIGN}", "</")
