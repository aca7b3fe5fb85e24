"""Which documents are found among texts and PDFs, and which of them `--judged-only` keeps."""

import gzip

import pytest

from pdfs import pdf, text
from reading import read, words
from relctx_extractors.kinds import DocumentKind
from relctx_extractors.sources.inventory import Inventory
from relctx_extractors.sources.judged import Judged
from relctx_files import limits
from saving import json_lines, parquet, record, tarred, zipped
from support import shared, write

ALL = frozenset(DocumentKind) - {DocumentKind.SCREENSHOT}
PDF = pdf(text("Goats eat hay"))
MARKED_PDF = PDF.replace(b"\n", b"\n%\xe2\xe3\xcf\xd3\n", 1)


def test_a_pdf_may_have_something_before_its_header(here):
    files = {
        "newline.pdf": b"\n" + PDF,
        "mark": b"\xef\xbb\xbf\r\n" + PDF,
        "headers.pdf": b"HTTP/1.1 200 OK\r\n\r\n" + PDF,
        "get.php": b"<br /><b>Notice</b>: undefined index<br />\n" + MARKED_PDF,
        "a.warc": record("http://x.org/a", b"\n" + PDF, "text/html"),
        "a.tar": tarred({"tarred.pdf": MARKED_PDF}),
        "crawl": record("http://x.org/b", MARKED_PDF, "application/pdf"),
    }
    pages, problems = read(here, files, ALL)
    assert (list(words(pages).values()), problems) == ([3] * 7, {})
    assert {page.fingerprint.kind for page in pages.values()} == {"pdf"}


def test_a_text_about_pdf_is_no_pdf_and_a_broken_pdf_is_no_text(here):
    files = {"a.txt": "It begins:\n%PDF-1.4\n", "b.html": "<p>%PDF-1.4", "c.pdf": PDF[9:-400]}
    pages, problems = read(here, files, ALL)
    assert [page.fingerprint.kind for page in pages.values()] == ["text", "html"]
    assert "damaged PDF" in problems["c.pdf"]


TITLED = [
    {"_id": "d1", "title": "Three title words", "text": "Four words of text."},
    {"_id": "d2", "title": "Only a title", "text": ""},
    {"_id": "d3", "title": "Goats", "text": "Goats\nThey eat."},
]
TITLED_FILES = {
    "corpus.jsonl": json_lines(TITLED),
    "corpus.parquet": parquet(TITLED),
    "corpus.csv": "id,title,text\n"
    + "".join('{_id},{title},"{text}"\n'.format(**r) for r in TITLED),
    "docs.tsv": "d1\thttp://x.org/1\tThree title words\tFour words of text.\n"
    "d2\thttp://x.org/2\tOnly a title\t\nd3\thttp://x.org/3\tGoats\tThey\teat.\n",
    "la010189": "<DOC><DOCNO>d1</DOCNO><HEADLINE><P>Three title words</P></HEADLINE>"
    "<TEXT>Four words of text.</TEXT></DOC><DOC><DOCNO>d2</DOCNO><HEAD>Only a title</HEAD>"
    "<TEXT></TEXT></DOC><DOC><DOCNO>d3</DOCNO><TEXT><HL>Goats</HL> They eat.</TEXT></DOC>",
}


@pytest.mark.parametrize("name", TITLED_FILES)
def test_a_title_counts_once(here, name):
    pages, problems = read(here, {name: TITLED_FILES[name]}, ALL)
    assert (words(pages), problems) == ({"d1": 7, "d2": 3, "d3": 3}, {})


def test_a_text_that_quotes_trecs_tags_is_no_collection(here):
    pages, problems = read(here, {"formats.md": "Each `<DOC>` has a `<DOCNO>`."}, ALL)
    assert (list(pages), problems) == (["formats.md"], {})


def test_trec_rags_segments_are_texts_and_a_segment_of_people_is_not(here):
    row = {"docid": "doc_00_0#1_900", "url": "http://x.org/", "title": "Bread", "segment": "a b c"}
    files = {"00.json.gz": gzip.compress(json_lines([row])), "j.csv": "page,segment\na,young\n"}
    pages, problems = read(here, files, ALL)
    assert (words(pages), problems) == ({"doc_00_0#1_900": 4}, {})


def test_a_table_is_read_or_named_among_those_passed_over(here):
    table = "id,text\nd1,Sleep matters.\n"
    read_too = ["health_topics.csv", "hot-topics.2024.csv", "topics_in_health.csv"]
    files = dict.fromkeys([*read_too, "queries.dev.csv", "topics.csv", "notice.txt"], table)
    files |= {"abstracts.csv": "id,abstract\n", "a.xlsx": "", "app.js": "f()"}
    files["a.zip"] = zipped({"test-queries.tsv": "1\twhy sleep\n", "a.txt": "x"})
    inventory = Inventory([write(here / "in", files)], ALL)
    inventory.survey(inventory.containers, here)
    assert sorted(each.source.partition("in/")[2] for each in inventory.locations) == [
        "a.zip/a.txt",
        *(f"{name}#d1" for name in read_too),
    ]
    by_name = {each.location.name for each in inventory.skipped if "itself" in each.reason}
    assert by_name == {"queries.dev.csv", "topics.csv", "notice.txt", "test-queries.tsv"}
    assert {each.location.name for each in inventory.skipped} - by_name == {
        "abstracts.csv",
        "a.xlsx",
    }

    given = Inventory([here / "in/topics.csv", here / "in/notice.txt"], ALL)
    given.survey(given.containers, write(here / "scratch", {"x": ""}))
    assert [each.name for each in given.locations] == ["notice.txt", "d1"]


@pytest.mark.parametrize("tabbed", [0, 1, 2])
def test_a_passage_is_all_that_follows_the_first_tab(here, tabbed):
    lines = [f"{n}\t" + ("a\tb\tc" if n == tabbed else "a b c") for n in range(3)]
    pages, problems = read(here, {"c.tsv": "\n".join(lines)}, ALL)
    assert (words(pages), problems) == (dict.fromkeys("012", 3), {})


def test_all_passages_of_trec_2021_are_found(here):
    inventory = Inventory([shared("data/dl21/passages.tsv.gz")], ALL)
    inventory.survey(inventory.containers, here)
    assert (len(inventory.locations), inventory.problems) == (10_824, [])


def test_only_judged_documents_count_towards_the_limit(here, monkeypatch):
    assert limits.DOCUMENTS > 8_841_823  # MS MARCO's passages
    monkeypatch.setattr(limits, "DOCUMENTS", 2)
    files = {"c.tsv": "".join(f"{n}\tsome words\n" for n in range(9))}
    assert "--judged-only" in read(here, files, ALL)[1]["c.tsv"]
    pages, problems = read(here, files, ALL, judged=Judged(["3", "c.tsv#8"], []))
    assert (list(pages), problems) == (["3", "8"], {})


def test_a_document_is_judged_by_its_id_its_file_or_its_url(here):
    archive = [record(f"http://x.org/{name}", name) for name in ("new", "other", "beside")]
    archive += [record("http://x.org/old", status=301, Location="/new")]
    archive += [record(f"http://y.org/{n}", "x", warc={"WARC-TREC-ID": f"w{n}"}) for n in (1, 2)]
    files = {
        "c.jsonl": json_lines({"docid": f"d#{n}", "text": "x"} for n in range(3)),
        "unjudged.jsonl": json_lines([{"id": "u", "text": "x"}]),
        "late.jsonl": json_lines(
            [{"id": "n", "url": "http://x.org/new", "text": "x"}, {"id": "l", "text": "y"}]
        ),
        "a.warc": b"".join(archive),
        "a.zip": zipped({"sub/z1.txt": "x", "sub/z2.txt": "x"}),
        **dict.fromkeys(["t1.txt", "t2.txt"], "x"),
    }
    judged = Judged(
        ["d#1", "l", "https://www.x.org/old", "w2", "sub\\z1", "t2.txt"], ["x.org/beside"]
    )
    pages, problems = read(here, files, ALL, judged=judged)
    kept = {"d#1", "l", "http://x.org/new", "http://x.org/beside", "w2", "sub/z1.txt", "t2.txt"}
    assert (set(pages), problems) == (kept, {})


@pytest.mark.parametrize(("id_", "kept"), [("a.html", 1), ("a", 1), ("http://x.org/", 2)])
def test_saved_pages_are_all_read_if_only_their_content_can_tell_their_url(here, id_, kept):
    files = {"a.html": "<p>", "b.html": "<link rel=canonical href=http://x.org/>"}
    assert list(read(here, files, judged=Judged([id_], []))[0]) == list(files)[:kept]
