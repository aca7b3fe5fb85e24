import pytest

from relctx_extractors.decoding import binary_kind, decode
from support import png

RUSSIAN = "Съешь же ещё этих мягких французских булок, да выпей чаю. " * 2
PADDING = "<div class='a'></div>" * 2000


@pytest.mark.parametrize(
    ("text", "codec", "encoding"),
    [
        ("café café", "utf-8", "utf-8"),
        ("<meta charset=iso-8859-1>café café", "utf-8", "utf-8"),
        ("<meta charset=iso-8859-1>café “x”", "cp1252", "windows-1252"),
        ("<meta charset=visual>שלום", "iso8859-8", "iso-8859-8"),
        ("<meta charset=unknown>café", "cp1252", "windows-1252"),
        ("<meta charset=unknown><meta charset=koi8-r>да", "koi8-r", "koi8-r"),
        ("<!-- <meta charset=big5> --><meta charset=koi8-r>да", "koi8-r", "koi8-r"),
        (
            PADDING + "<META HTTP-EQUIV=Content-Type CONTENT='a; CHARSET=latin2'>ł",
            "latin2",
            "iso-8859-2",
        ),
        ("<?xml version='1.0' encoding='koi8-r'?>да", "koi8-r", "koi8-r"),
        ("<meta charset=gb2312>€𠀀", "gb18030", "gbk"),
        ("<meta charset=utf-16>plain", "ascii", "utf-8"),
        ("<meta charset=koi8-r>café", "utf-16", "utf-16le"),
        ("<meta charset=koi8-r>café", "utf-8-sig", "utf-8"),
        (PADDING + RUSSIAN + PADDING, "cp1251", "windows-1251"),
        (PADDING + RUSSIAN, "koi8-r", "koi8-r"),
        ("これは日本語の文章です。", "iso-2022-jp", "iso-2022-jp"),
        ("<p>turnover £81 million<p>assets £44 million", "cp1252", "windows-1252"),
    ],
    ids=lambda value: value[-40:],
)
def test_text_is_intact_and_its_encoding_recorded(text, codec, encoding):
    decoded = decode(text.encode(codec))
    assert (decoded.text, decoded.encoding) == (text, encoding)


def test_utf8_cut_in_mid_character_is_still_utf8():
    assert decode("<meta charset=latin1>café é".encode()[:-1]).text.endswith("café \ufffd")


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"%PDF-1.4 text", "a PDF"),
        (png(1, 1), "a PNG image"),
        (bytes(range(32)) * 9, "binary data"),
        (b"<html>\0<body>", None),
        ("<p>wide".encode("utf-16"), None),
        (b"", None),
    ],
)
def test_binary_files_are_told_from_pages(data, kind):
    assert binary_kind(data) == kind
