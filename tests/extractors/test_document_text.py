"""The words that are read from each kind of document. All documents here are synthetic."""

from collections import Counter

import pytest

from pdfs import image, pdf, text
from relctx_extractors.documents.pdf import read_pdf
from relctx_extractors.documents.texts import read_markdown, read_text
from relctx_extractors.extraction import Task, extract
from relctx_extractors.kinds import DocumentKind
from relctx_extractors.sources.folders import find_files
from relctx_files import limits
from relctx_files.decoding import decode
from relctx_files.errors import Unreadable
from support import shared, write


def extracted(name, content):
    [page] = find_files(write(".", {name: content}) / name, frozenset(DocumentKind))
    return extract(Task(page))


def words(content, read=read_markdown):
    return read(decode(content.encode())).text.counts


@pytest.mark.parametrize("read", [read_text, read_markdown])
@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("Scha\xadden Auf\u200clage a\u200db", "schaden auflage ab"),
        ("a\u2060b c\ufeffd e\u200bf g\u200eh", "ab cd ef gh"),
        ("cafe\xad\u0301 \u2764\ufe0f", "café"),
        ("o\ufb03ce ＷＥＢ２ 𝐛𝐨𝐥𝐝 Acme™ x²", "office web2 bold acme x"),
        ("می\u200cروم ශ්\u200dරී", "میروم ශ්රී"),
        ("แพะ\u200bกิน", "แพะ กิน"),
    ],
)
def test_words_that_read_the_same_count_the_same(read, written, plain):
    assert words(written, read) == Counter(plain.split())


def nested_list(depth):
    return "".join(f"{'  ' * level}- item\n" for level in range(depth)) + "\nend"


@pytest.mark.parametrize(
    ("markdown", "items"),
    [(nested_list(20), 20), (nested_list(50), 50), (">" * 100 + " item\n\nend", 1)],
    ids=["20 lists", "50 lists", "100 quotations"],
)
def test_deep_markdown_is_read_to_its_end(markdown, items):
    assert words(markdown) == {"item": items, "end": 1}


@pytest.mark.parametrize("markdown", [nested_list(51), ">" * 101 + " end"], ids=["list", "quote"])
def test_deeper_markdown_is_listed_and_can_be_read_as_text(markdown):
    assert "rename it to .txt" in extracted("a.md", markdown).reason
    assert extracted("a.txt", markdown).features["text_distinct_words"] == len(
        set(markdown.split()) & {"item", "end"}
    )


# In Helvetica's standard encoding, octal 302 is the acute accent, 310 the diaeresis, 365 the
# dotless i and 256 the ligature fi. A number moves the next glyph back, in thousandths of its size.
BEFORE = rb"BT /F 12 Tf 72 500 Td [(r) -111 (\302) 444 (eel na\310) 305 (\365ve)] TJ ET"
RAISED = rb"BT /F 12 Tf 72 500 Td [(R) -167] TJ 2 Ts [(\302) 500] TJ 0 Ts (EEL) Tj ET"


@pytest.mark.parametrize(
    ("content", "plain"),
    [
        (rb"BT /F 12 Tf 72 500 Td [(re) 444 (\302) -111 (el)] TJ ET", "réel"),
        (BEFORE, "réel naïve"),
        (b"0 1 -1 0 600 0 cm " + BEFORE, "réel naïve"),
        (RAISED, "réel"),
        (text(r"a^b it\302s"), "a b it s"),
        (text(r"\256rst"), "first"),
        (text(r"\014rst o\016ce \015ows", font="T"), "first office flows"),
        (text(r"\034rst o\036ce sta\033", font="T"), "first office staff"),
        (text("the moun-") + text("tain goat", 686), "the mountain goat"),
    ],
)
def test_glyphs_make_whole_words(content, plain):
    assert read_pdf(pdf(content)).text.counts == Counter(plain.split())


def test_a_pdf_whose_letters_are_unknown_is_refused():
    with pytest.raises(Unreadable, match="which letters"):
        read_pdf(pdf(text(r"\001\004\005\003*RDWV\003HDW", font="T")))


SCAN = image(540, 720)
PROSE = text("Goats eat hay and leaves, and they climb steep walls every day.", 400)
FOOTER = text("This copy was downloaded from the library, and its terms of use apply to it", 20)


@pytest.mark.parametrize(
    "pages",
    [
        [SCAN + text("Scanned copy, page 1", 20)],
        [SCAN + text("CONFIDENTIAL", 400) + FOOTER],
        [PROSE, SCAN + FOOTER, SCAN + FOOTER],
    ],
    ids=["stamp", "long stamp", "cover sheet"],
)
def test_a_scan_is_refused_until_ocr_adds_its_text(pages):
    with pytest.raises(Unreadable, match=r"scanned.*OCR"):
        read_pdf(pdf(*pages))
    recognised = [page + b"3 Tr " + text("Sheep", 300) for page in pages]
    assert read_pdf(pdf(*recognised)).text.counts["sheep"] == len(pages)


@pytest.mark.parametrize("pages", [[SCAN + PROSE], [SCAN, PROSE]], ids=["background", "cover"])
def test_a_large_image_alone_makes_no_scan(pages):
    assert read_pdf(pdf(*pages)).text.total == 12


def test_a_pdf_past_the_time_limit_is_listed_and_the_next_is_read(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(limits, "PDF_SECONDS", 0.001)
        reason = extracted("slow.pdf", pdf(*[PROSE] * 5000)).reason
    assert "limit of 0.001 seconds" in reason
    assert "--include text" in reason
    assert extracted("next.pdf", pdf(PROSE)).features["text_words"] == 12


@pytest.mark.parametrize("start", [b"\n", b"\xef\xbb\xbf", b" " * 1000], ids=len)
def test_a_pdf_is_read_after_stray_bytes(start):
    assert read_pdf(start + pdf(PROSE)).text.total == 12


@pytest.mark.parametrize(("name", "total"), [("accents", 5), ("blank-first-line", 55)])
def test_pdfs_by_another_program(name, total):
    assert read_pdf(shared(f"cases/pdf-text/{name}.pdf").read_bytes()).text.total == total
