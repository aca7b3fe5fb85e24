"""Bytes to text: the one entrance through which users' files are decoded."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass

import chardet
import webencodings
from lxml import etree

_DEFAULT = "windows-1252"
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16le",
    codecs.BOM_UTF16_BE: "utf-16be",
}
# A declaration that could be read as ASCII is not in UTF-16, whatever it says (WHATWG).
_DECLARED_AS = {"utf-16le": "utf-8", "utf-16be": "utf-8", "x-user-defined": _DEFAULT}
# Detection chooses among the encodings that the web has used: chardet's name, and the WHATWG's.
_DETECTABLE = {
    **{f"windows-{number}": f"windows-{number}" for number in range(1250, 1258)},
    **{f"iso-8859-{number}": f"iso-8859-{number}" for number in (2, 5, 6, 7, 8)},
    **{name: name for name in ("utf-8", "koi8-r", "euc-jp", "gb18030", "big5")},
    "cp874": "windows-874",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
}
_LEAST_EVIDENCE = 10  # non-ASCII bytes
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
    text: str
    encoding: str


def binary_kind(data: bytes, charset: str | None = None) -> str | None:
    """What the bytes are, if they are not a page's. A stray NUL does not make a page binary."""
    if data.startswith(tuple(_BYTE_ORDER_MARKS)) or (charset or "").lower().startswith("utf-16"):
        return None
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            return kind
    head = data[:2048]
    controls = len(_CONTROL_BYTE.findall(head))
    return "binary data" if controls > max(4, len(head) / 20) else None


def charset_of(content_type: str) -> str | None:
    found = _CONTENT_CHARSET.search(content_type)
    return "".join(found.groups("")) if found else None


def decode(data: bytes, charset: str | None = None, *, is_html: bool = True) -> Decoded:
    """Decode by byte-order mark, else as valid UTF-8, else by the HTTP header's `charset`, else as
    declared, else as detected."""
    if mark := next(filter(data.startswith, _BYTE_ORDER_MARKS), None):
        data, encoding = data.removeprefix(mark), _BYTE_ORDER_MARKS[mark]
    elif _is_utf8(data):
        encoding = "utf-8"
    else:
        encoding = _sent(charset, data) or (is_html and _declared(data)) or _detected(data)
    text = data.decode(_codec(encoding), "replace")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text, encoding)


def _codec(encoding: str) -> str:
    # The WHATWG decodes GBK as its superset; Python's "gbk" lacks the four-byte forms.
    return str(webencodings.lookup("gb18030" if encoding == "gbk" else encoding).codec_info.name)


def _is_utf8(data: bytes) -> bool:
    """Valid and not plain ASCII. A download cut off in mid-character still counts."""
    try:
        return not codecs.getincrementaldecoder("utf-8")().decode(data).isascii()
    except UnicodeDecodeError:
        return False


def _known(label: str) -> str | None:
    encoding = webencodings.lookup(label)
    if encoding is None or encoding.name == "replacement":
        return None
    return _DECLARED_AS.get(encoding.name, encoding.name)


def _sent(charset: str | None, data: bytes) -> str | None:
    """Unlike a declaration, a header can truly say UTF-16."""
    encoding = webencodings.lookup(charset or "")
    is_wide = encoding and encoding.name.startswith("utf-16") and b"\0" in data
    return str(encoding.name) if is_wide else _known(charset or "")


class _Declaration:
    """A parser target that keeps the first usable `<meta>` charset."""

    encoding: str | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag != "meta" or self.encoding:
            return
        if "charset" in attributes:
            self.encoding = _known(attributes["charset"])
        elif attributes.get("http-equiv", "").lower() == "content-type":
            self.encoding = _known(charset_of(attributes.get("content", "")) or "")

    def close(self) -> None:
        """lxml requires it of a target."""


def _declared(data: bytes) -> str | None:
    """Parsing, not searching, so that a declaration in a comment is passed over. As in a browser,
    one inside a script or style counts, but here only if there is no other."""
    if b"charset" in data.lower():
        target = _Declaration()
        for part in _parts_to_search(data):
            parser = etree.HTMLParser(target=target, encoding="iso-8859-1", huge_tree=True)
            etree.fromstring(part, parser)
            if target.encoding:
                return target.encoding
    found = _XML_DECLARATION.match(data)
    return _known(found[1].decode("latin-1")) if found else None


def _parts_to_search(data: bytes) -> Iterator[bytes]:
    yield data[:4096]
    yield data
    yield _RAW_TEXT_START.sub(b"<plain-", data)


def _detected(data: bytes) -> str:
    """Only stretches with non-ASCII bytes are shown: markup would swamp the detector's sample."""
    if data.isascii():
        return "iso-2022-jp" if b"\x1b$B" in data else _DEFAULT
    stretches = b" ".join(part for part in _BETWEEN_TAGS.findall(data) if not part.isascii())
    runs = re.findall(rb"[\x80-\xff]+", stretches)
    if sum(map(len, runs)) < _LEAST_EVIDENCE and max(map(len, runs)) <= 2:
        return _DEFAULT  # A few scattered accents fit many encodings, so take the commonest.
    found = chardet.detect(stretches, include_encodings=list(_DETECTABLE))["encoding"] or _DEFAULT
    return _known(_DETECTABLE.get(found.lower(), found)) or _DEFAULT
