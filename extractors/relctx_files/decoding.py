"""Turn the bytes of users' pages and tables into text.

webencodings handles byte-order marks, encoding labels and the decoding itself, lxml finds `<meta>`
tags, and chardet detects undeclared encodings. This module decides their order, because no single
library call reads all the pages in the tests correctly.
"""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass

import webencodings
from lxml import etree

_DEFAULT = "windows-1252"
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_GBK = webencodings.Encoding("gbk", codecs.lookup("gb18030"))
"""GBK as the WHATWG decodes it. Python's own "gbk" codec lacks the four-byte characters."""
_DECLARED_AS = {"utf-16le": "utf-8", "utf-16be": "utf-8", "x-user-defined": _DEFAULT}
"""Declared encodings that the WHATWG replaces. A declaration readable as ASCII is not UTF-16."""
_DETECTABLE = {
    **{f"windows-{number}": f"windows-{number}" for number in range(1250, 1258)},
    **{f"iso-8859-{number}": f"iso-8859-{number}" for number in (2, 5, 6, 7, 8)},
    **{name: name for name in ("utf-8", "koi8-r", "euc-jp", "gb18030", "big5")},
    "cp874": "windows-874",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
}
"""The encodings that detection may choose, as chardet's name and the WHATWG's name."""
_MIN_NON_ASCII_BYTES = 10
_SIGNATURES = {
    b"%PDF-": "a PDF",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"GIF87a": "a GIF image",
    b"GIF89a": "a GIF image",
    b"PK\x03\x04": "a zip archive",
    b"\x1f\x8b": "gzip data",
    b"7z\xbc\xaf": "a 7z archive",
    b"Rar!\x1a": "a RAR archive",
    b"WARC/": "a web archive",
    b"%!PS": "PostScript",
}
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_XML_DECLARATION = re.compile(rb"\s*<\?xml[^>]{0,200}encoding\s*=\s*[\"']([^\"'>]+)")
_CONTENT_CHARSET = re.compile(
    r"""charset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;"']+))""", re.IGNORECASE
)
_RAW_TEXT_START = re.compile(rb"<(?=script|style)", re.IGNORECASE)
_BETWEEN_TAGS = re.compile(rb"[^<>]+")


@dataclass(frozen=True)
class Decoded:
    """Decoded text, and the WHATWG name of the encoding that it had."""

    text: str
    encoding: str


def binary_kind(data: bytes, charset: str | None = None) -> str | None:
    """Name the binary format of some bytes, such as "a PDF", or return None for text.

    A few stray control bytes do not make a page binary.
    """
    if data.startswith(_BYTE_ORDER_MARKS) or (charset or "").lower().startswith("utf-16"):
        return None
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            return kind
    head = data[:2048]
    controls = len(_CONTROL_BYTE.findall(head))
    return "binary data" if controls > max(4, len(head) / 20) else None


def charset_of(content_type: str) -> str | None:
    """Return the charset in the value of a Content-Type header, as it is written there."""
    found = _CONTENT_CHARSET.search(content_type)
    return "".join(found.groups("")) if found else None


def decode(data: bytes, charset: str | None = None, *, is_html: bool = True) -> Decoded:
    """Decode bytes, and turn every line end into a newline.

    The first of these that applies gives the encoding: a byte-order mark, valid UTF-8, the HTTP
    header's `charset`, the page's own declaration, and detection.
    """
    if data.startswith(_BYTE_ORDER_MARKS) or _is_utf8(data):
        label = "utf-8"  # webencodings follows a byte-order mark, whatever the label.
    else:
        label = _from_header(charset, data) or (is_html and _declared(data)) or _detected(data)
    text, encoding = webencodings.decode(data, _GBK if label == "gbk" else label)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text, encoding.name)


def _is_utf8(data: bytes) -> bool:
    """Return whether the bytes are UTF-8 and not plain ASCII. The last character may be cut off."""
    try:
        return not codecs.getincrementaldecoder("utf-8")().decode(data).isascii()
    except UnicodeDecodeError:
        return False


def _standard_name(label: str) -> str | None:
    """Return the WHATWG name for a declared label, or None if the label cannot be used."""
    encoding = webencodings.lookup(label)
    if encoding is None or encoding.name == "replacement":
        return None
    return _DECLARED_AS.get(encoding.name, encoding.name)


def _from_header(charset: str | None, data: bytes) -> str | None:
    """Return the encoding that an HTTP header names. Unlike a declaration, it may be UTF-16."""
    encoding = webencodings.lookup(charset or "")
    is_wide = encoding and encoding.name.startswith("utf-16") and b"\0" in data
    return str(encoding.name) if is_wide else _standard_name(charset or "")


class _Declaration:
    """A parser target that keeps the first usable `<meta>` charset."""

    encoding: str | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag != "meta" or self.encoding:
            return
        if "charset" in attributes:
            self.encoding = _standard_name(attributes["charset"])
        elif attributes.get("http-equiv", "").lower() == "content-type":
            self.encoding = _standard_name(charset_of(attributes.get("content", "")) or "")

    def close(self) -> None:
        """lxml requires it of a target."""


def _declared(data: bytes) -> str | None:
    """Return the encoding in a `<meta>` tag, or else in the XML declaration.

    The page is parsed, so that a tag in a comment is ignored. A tag inside a script or style counts
    only if there is no other. beautifulsoup4's search takes tags in comments, and w3lib's misses
    those late in the body.
    """
    if b"charset" in data.lower():
        target = _Declaration()
        for part in _parts_to_search(data):
            parser = etree.HTMLParser(target=target, encoding="iso-8859-1", huge_tree=True)
            etree.fromstring(part, parser)
            if target.encoding:
                return target.encoding
    found = _XML_DECLARATION.match(data)
    return _standard_name(found[1].decode("latin-1")) if found else None


def _parts_to_search(data: bytes) -> Iterator[bytes]:
    """Yield the page's start, then all of it, then all of it with scripts and styles as markup."""
    yield data[:4096]
    yield data
    yield _RAW_TEXT_START.sub(b"<plain-", data)


def _detected(data: bytes) -> str:
    """Guess the encoding from the text between tags that has non-ASCII bytes.

    Markup is left out, because it would fill chardet's sample. A few scattered accents fit many
    encodings, so they are read as the most common one, windows-1252.
    """
    if data.isascii():
        return "iso-2022-jp" if b"\x1b$B" in data else _DEFAULT
    sample = b" ".join(part for part in _BETWEEN_TAGS.findall(data) if not part.isascii())
    runs = re.findall(rb"[\x80-\xff]+", sample)
    if sum(map(len, runs)) < _MIN_NON_ASCII_BYTES and max(map(len, runs)) <= 2:
        return _DEFAULT
    import chardet  # It is slow to load, and few files need it.

    found = chardet.detect(sample, include_encodings=list(_DETECTABLE))["encoding"] or _DEFAULT
    return _standard_name(_DETECTABLE.get(found.lower(), found)) or _DEFAULT
