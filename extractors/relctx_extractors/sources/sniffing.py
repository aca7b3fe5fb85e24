"""What a file's first bytes say about it."""

import re
from typing import NamedTuple

_HTML_ELEMENTS = """
    a abbr address area article aside audio b base basefont bgsound big blink blockquote body br
    button center cite code dd details dir div dl dt em embed figure font footer form frame frameset
    h1 h2 h3 h4 h5 h6 head header hr html i iframe img input isindex label li link main map marquee
    menu meta nav nobr noframes noscript object ol p picture plaintext pre script section select
    small span strong style table tbody td textarea th title tr tt u ul video xmp
"""
_HTML_NAMES = frozenset(_HTML_ELEMENTS.split())
_MARKUP = re.compile(
    rb"<!--.*?(?:-->|\Z)|<!doctype\s+(html)|<[?!%][^>]*>?|<([a-z][\w:.-]*+)(?=[\s/>])",
    re.IGNORECASE | re.DOTALL,
)
"""Matches a comment, a declaration or the start of a tag. A group holds the element's name."""
_DOCUMENT_TAG = re.compile(rb"<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE)
_HTTP_HEADERS = re.compile(rb"(?:HTTP/[^\n]*\n)?(?:[\w-]+:[^\n]*\n)+")
_CODE = re.compile(rb"[{}=`]|\(\s*[\"']|[\"']\s*\Z")
"""Matches the signs that a tag is a string in a program, or an example in Markdown."""
_JSON = re.compile(rb'(?:\[\s*)?\{\s*"[^"\n]*"\s*:|(?:\{\s*\}|\[\s*\])\s*\Z')
_FOREIGN_ROOTS = {
    "doc": "a TREC collection",
    "feed": "a news feed",
    "plist": "a property list",
    "rdf:rdf": "XML",
    "rss": "a news feed",
    "sitemapindex": "a sitemap",
    "svg": "an SVG image",
    "urlset": "a sitemap",
}
_HEAD_BYTES = 2**16
_PDF_HEADER_WITHIN = 1024
_WRAPPER = re.compile(rb"\APK\x03\x04|\AWARC/|\Afiledesc:|\Abplist|ustar[\x00 ]|MIME-Version:")
"""Matches the signs of an archive or an e-mail, which may hold a PDF near its start."""
_PDF_BINARY_MARK = re.compile(rb"\d\.\d\s+% ?[\x80-\xff]{4}")


class FirstElement(NamedTuple):
    name: str
    """The element's name in lower case. A doctype for HTML counts as `html`."""
    text_before: bytes
    """What comes before the element, without comments, declarations and outer white space."""


def as_ascii(head: bytes) -> bytes:
    """Return the start of a text without its byte-order mark. NULs are dropped, for UTF-16."""
    return head[:_HEAD_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")


def first_element(head: bytes) -> FirstElement:
    """Find the first element in a text. Its name is empty if there is none."""
    text, before, position = as_ascii(head), [], 0
    for markup in _MARKUP.finditer(text):
        before.append(text[position : markup.start()])
        position = markup.end()
        if name := markup[1] or markup[2]:
            return FirstElement(name.decode().lower(), b"".join(before).strip())
    return FirstElement("", b"")


def begins_as_html(head: bytes) -> bool:
    """Return whether a file begins as a whole HTML document does."""
    start = as_ascii(head)
    if not start.startswith(b"<"):
        return False
    name, text_before = first_element(head)
    if name in ("html", "head", "body") and not text_before:
        return True
    return name not in _FOREIGN_ROOTS and _DOCUMENT_TAG.search(start[:1024]) is not None


def is_pdf(head: bytes, *, is_labelled_so: bool) -> bool:
    """Return whether a file is a PDF. Viewers allow 1,024 bytes before the header.

    A text may merely quote that header. So if more than white space comes first, the file's label
    must say PDF too, or the binary comment of ISO 32000-1, section 7.5.2, must follow.
    """
    start = head.find(b"%PDF-", 0, _PDF_HEADER_WITHIN + 5)
    if start < 0:
        return False
    if not as_ascii(head[:start]):
        return True
    is_confirmed = is_labelled_so or _PDF_BINARY_MARK.match(head, start + 5) is not None
    return is_confirmed and not _WRAPPER.search(head, 0, start) and not begins_as_html(head[:start])


def has_html_tags(head: bytes, *, after_text: bool) -> bool:
    """Return whether a file's first tag is one of HTML's, as in old pages without `<html>`.

    With `after_text`, prose or HTTP headers may come before that tag, but program code may not.
    """
    name, before = first_element(head)
    if name not in _HTML_NAMES:
        return False
    if not before or not after_text:
        return not before
    return bool(_HTTP_HEADERS.fullmatch(before + b"\n")) or not _CODE.search(before)


def foreign_text(head: bytes) -> str | None:
    """Name the format of a text that is certainly not HTML, such as "JSON", or return None."""
    start = as_ascii(head)
    if _JSON.match(start):
        return "JSON"
    if start.startswith(b"{\\rtf"):
        return "an RTF document"
    name, text_before = first_element(head)
    if text_before or not name:
        return None
    if name == "svg" and first_element(head.partition(b"</svg>")[2]).name in _HTML_NAMES:
        return None  # A page without `<html>` may begin with an icon.
    is_xml = start.startswith(b"<?xml") and name not in _HTML_NAMES and b"xhtml" not in start
    return _FOREIGN_ROOTS.get(name, "XML" if is_xml and not begins_as_html(head) else None)
