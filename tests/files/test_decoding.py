import pytest
import webencodings

from relctx_files.decoding import binary_kind, decode, decode_table
from support import png, shared

RUSSIAN = "Съешь же ещё этих мягких французских булок, да выпей чаю. " * 2
PADDING = "<div class='a'></div>" * 150


@pytest.mark.parametrize(
    ("text", "codec", "encoding"),
    [
        ("café café", "utf-8", "utf-8"),
        ("<meta charset=iso-8859-1>café café", "utf-8", "utf-8"),
        ("<meta charset=iso-8859-1>café “x”", "cp1252", "windows-1252"),
        ("<meta charset=visual>שלום", "iso8859-8", "iso-8859-8"),
        ("<meta charset=unknown><meta charset=koi8-r>да", "koi8-r", "koi8-r"),
        ("<!-- <meta charset=big5> --><meta charset=koi8-r>да", "koi8-r", "koi8-r"),
        (
            PADDING + "<META HTTP-EQUIV=Content-Type CONTENT='a; CHARSET=latin2'>ł",
            "latin2",
            "iso-8859-2",
        ),
        ("<script>'<meta charset=koi8-r>'</script>да", "koi8-r", "koi8-r"),
        ("<?xml version='1.0' encoding='koi8-r'?>да", "koi8-r", "koi8-r"),
        ("<meta charset=gb2312>€𠀀", "gb18030", "gb18030"),
        ("<meta charset=utf-16>plain", "ascii", "utf-8"),
        ("<meta charset=koi8-r>café", "utf-16", "utf-16le"),
        ("<meta charset=koi8-r>café", "utf-8-sig", "utf-8"),
        ("<p>" + RUSSIAN, "cp1251", "windows-1251"),
        ("<p>" + RUSSIAN, "koi8-r", "koi8-r"),
        ("これは日本語の文章です。", "iso-2022-jp", "iso-2022-jp"),
        ("<p>It doesn’t open on Sundays — the café does", "cp1252", "windows-1252"),
    ],
    ids=lambda value: value[-40:],
)
def test_text_is_intact_and_its_encoding_recorded(text, codec, encoding):
    decoded = decode(text.encode(codec))
    assert (decoded.text, decoded.encoding) == (text, encoding)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("rows", [1, 30])
@pytest.mark.parametrize("cell", ["naïve", "università", "Núñez", "£81", "<meta charset=big5>é"])
def test_a_table_has_the_same_text_in_each_encoding(cell, rows, codec):
    text = "BMI,who\n" + f"1,{cell}\n" * rows
    assert decode_table(text.replace("\n", "\r\n").encode(codec)).text == text


@pytest.mark.parametrize(
    "text",
    ["<meta charset=unknown>café", "<p>turnover £81 million<p>assets £44 million", "BMW’s café"],
)
def test_a_page_with_few_accents_needs_no_declaration(text):
    assert decode(text.encode("cp1252")).text == text


def test_an_empty_file_is_decoded_in_silence(caplog):
    assert (decode(b"").text, decode_table(b"").text, caplog.text) == ("", "", "")


def test_a_declaration_that_the_bytes_contradict_is_ignored():
    text = "<meta charset=utf-8><p>The public’s trust — and the incumbent’s standing"
    assert decode(text.encode("cp1252")).text == text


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


@pytest.mark.parametrize(
    ("data", "sent", "encoding"),
    [
        ("<meta charset=big5>да".encode("koi8-r"), "KOI8-R", "koi8-r"),
        ("<meta charset=koi8-r>да".encode("koi8-r"), "unknown", "koi8-r"),
        ("да".encode(), "koi8-r", "utf-8"),
        ("<p>wide".encode("utf-16-le"), "utf-16", "utf-16le"),
    ],
)
def test_the_http_header_comes_after_valid_utf8_and_before_the_declaration(data, sent, encoding):
    assert decode(data, sent).encoding == encoding


def html5lib_cases():
    for name in ("tests1", "tests2", "test-yahoo-jp"):
        cases = shared(f"data/encoding/html5lib/{name}.dat").read_bytes().split(b"#data\n")[1:]
        for number, case in enumerate(cases, 1):
            data, _, label = case.partition(b"\n#encoding\n")
            yield f"{name} {number}", data, webencodings.lookup(label.decode()).name


def test_html5libs_cases():
    found = {name: (decode(data).encoding, expected) for name, data, expected in html5lib_cases()}
    assert len(found) == 82
    departures = {name for name, (ours, theirs) in found.items() if ours != theirs}
    malformed_tags = {f"tests1 {n}" for n in (11, 12, 13, 26)}
    declared_too_late = {"tests1 52", "tests1 53", "tests1 54"}
    valid_utf8 = {"test-yahoo-jp 1"}
    assert departures <= {*malformed_tags, *declared_too_late, *valid_utf8}


def test_pages_without_a_declaration():
    files = sorted(shared("data/encoding/undeclared").iterdir())
    truths = {file: file.name.partition("_with")[0] for file in files}
    truths[shared("data/encoding/html5lib/chardet/test_big5.txt")] = "big5"
    assert len(truths) == 16
    for file, label in truths.items():
        data = file.read_bytes()
        truth = data.decode(webencodings.lookup(label).codec_info.name.replace("euc_kr", "cp949"))
        assert decode(data).text == truth.replace("\r\n", "\n"), file.name
