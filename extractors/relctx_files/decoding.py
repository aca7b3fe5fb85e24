"""Turn the bytes of users' pages, texts and tables into text. Libraries choose the encoding."""

import codecs
import logging
import re
from dataclasses import dataclass

import webencodings

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_SELF_EVIDENT = {
    "utf-8": "utf-8",
    "utf-8-sig": "utf-8",
    "utf-16": "utf-16",
    "utf-16-le": "utf-16le",
    "utf-16-be": "utf-16be",
    "iso2022_jp_2": "iso-2022-jp",
}
"""The encodings that the bytes themselves prove, whatever a header or a declaration says."""
_WEB_ENCODINGS = {
    **_SELF_EVIDENT,
    **{f"cp{number}": f"windows-{number}" for number in (874, *range(1250, 1258))},
    **{f"iso8859-{number}": f"iso-8859-{number}" for number in (1, 2, 5, 6, 7, 8, 15)},
    "ascii": "windows-1252",
    "big5hkscs": "big5",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "euc_jis_2004": "euc-jp",
    "gb18030": "gb18030",
    "koi8-r": "koi8-r",
    "koi8-u": "koi8-u",
}
"""The encodings that chardet may choose, each with the label under which a browser decodes it."""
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
_CONTENT_CHARSET = re.compile(
    r"""charset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;"']+))""", re.IGNORECASE
)

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # It warns of every empty file.


@dataclass(frozen=True)
class Decoded:
    """Decoded text, and the name of the encoding that it had."""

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


def decode(data: bytes, charset: str | None = None) -> Decoded:
    """Decode a page or a text. Every line end becomes a newline.

    chardet goes by a byte-order mark, valid UTF-8, the page's declaration, and the frequencies of
    its characters, in that order. An HTTP header's `charset` takes the place of the last two.
    """
    sent = webencodings.lookup(charset or "")
    # Text that comes as UTF-8, such as a table's row, leaves chardet nothing to decide.
    is_known = sent and sent.name == "utf-8"
    text, encoding = webencodings.decode(data, sent if is_known else _detect(data, sent))
    return Decoded(_with_newlines(text), encoding.name)


def _detect(data: bytes, sent: webencodings.Encoding | None) -> str:
    import chardet  # It is slow to load, and most commands decode no page.

    labels = {**_SELF_EVIDENT, "ascii": sent.name} if sent else _WEB_ENCODINGS
    found = chardet.detect(
        data,
        include_encodings=labels,
        max_bytes=len(data) + 1,
        no_match_encoding="ascii",
        compat_names=False,
    )
    return str(labels[found["encoding"] or "utf-8"])


def decode_table(data: bytes) -> Decoded:
    """Decode a table, or a part of one. Every line end becomes a newline.

    It is UTF-16 with a byte-order mark, UTF-8 or Windows-1252. A few names are too little to guess
    from: chardet misreads "Núñez".
    """
    from bs4 import UnicodeDammit  # It is slow to load, and most commands decode no table.

    found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    return Decoded(_with_newlines(found.unicode_markup or ""), found.original_encoding or "utf-8")


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
