"""`--include text` and `--include pdf`, on synthetic documents."""

import gzip
import json
import logging

import pytest

import relctx
from pdfs import encrypted, image, pdf, text
from relctx_files import extras
from saving import json_lines, parquet, record, workbook, zipped
from support import mentions, rows, shared, write

TEXTS = {"d1": "Goats eat hay.", "d2": 'A "quoted" <b> word, 42'}
WORDS = [("d1", "text", 3), ("d2", "text", 5)]


def records(id_column, text_column, **others):
    return [{id_column: name, text_column: text, **others} for name, text in TEXTS.items()]


def trec(name, text):
    escaped = text.replace("<", "&lt;")
    return (
        f"<DOC>\n<DOCNO> {name} </DOCNO>\n<DATE>May</DATE>\n<TEXT><P>{escaped}</P></TEXT>\n</DOC>\n"
    )


COLLECTIONS = {
    "corpus.jsonl": json_lines(records("_id", "text", title="")),
    "pyserini.jsonl": json_lines(records("id", "contents")),
    "pyserini.json": json.dumps(records("id", "contents"), indent=1),
    "msmarco_passage_00.gz": gzip.compress(json_lines(records("pid", "passage", docid="D"))),
    "collection.tsv": "".join(f"{name}\t{text}\n" for name, text in TEXTS.items()),
    "docs.tsv": "".join(f"{n}\thttp://x.org/{n}\t\t{text}\n" for n, text in TEXTS.items()),
    "t.csv": 'Passages\n\nPage;Body\nd1;Goats eat hay.\nd2;"A ""quoted"" <b> word, 42"\n',
    "t.parquet": parquet(records("docno", "body")),
    "t.xlsx": workbook({"s": [["id", "text"], *TEXTS.items()]}),
    "ap890101": "".join(map(trec, TEXTS, TEXTS.values())),
    "beir.zip": zipped(
        {
            "set/corpus.jsonl": json_lines(records("_id", "text")),
            "set/queries.jsonl": json_lines([{"_id": "d1", "text": "a query"}]),
            "set/qrels/test.tsv": "query-id\tcorpus-id\tscore\nd1\td1\t1\n",
        }
    ),
}


def extract(files, path=None, **options):
    write("in", files)
    return relctx.extract_pages(f"in/{path}" if path else "in", jobs=1, **options)


def select(columns):
    joined = "pages natural join (select * exclude (url) from features)"
    sql = f"select {columns} from {joined} order by name"
    return rows(relctx.query(sql))


@pytest.mark.parametrize("name", COLLECTIONS)
def test_every_form_of_collection_gives_the_same_texts(name):
    found = extract({name: COLLECTIONS[name]}, name)
    assert set(found["outcome"]) == {"problem"}
    assert "--include text" in found["reason"][0]
    assert list(extract({}, name, include="text")["outcome"]) == ["extracted"] * 2
    assert select("name, kind, text_words") == WORDS


def test_trecs_web_documents_are_pages():
    header = "<DOCHDR>\nhttp://x.org/a 192.0.2.1\nContent-Type: text/html\n</DOCHDR>"
    extract({"B01": f"<DOC><DOCNO>w1</DOCNO>{header}<html><b>one</b></html></DOC>"}, include="text")
    assert select("name, kind, url, text_words, tag_b") == [("w1", "html", "http://x.org/a", 1, 1)]


def test_text_files_have_only_the_features_of_text():
    markdown = "# Goats\n\nThey [eat hay](http://y.org/a.pdf) ![a goat](g.png)\n"
    files = {"a.txt": "Search <b> 12", "b.md": markdown, "README.md": "x", "j.csv": "page,grade\n"}
    extract(files, include="text")
    columns = "kind, text_words, word_search, anchor_words, non_html_links, images, tag_b, layout"
    assert select(columns) == [
        ("text", 3, 1, None, None, None, None, None),
        ("markdown", 4, 0, 2, 1, 1, None, None),
    ]
    write(".", {"s.csv": "page,url,relevant\na,http://x.org/a,1\nb.md,,0"})
    relctx.import_judgements("s.csv")
    assert select("url_levels, links") == [(1, None), (None, 1)]
    assert rows(relctx.query("select count(page_id) from judgements")) == [(2,)]


def test_without_the_option_the_messages_name_it(caplog):
    caplog.set_level(logging.INFO)
    with pytest.raises(relctx.InputError, match=r"a\.txt is not HTML but text; --include text"):
        extract({"a.txt": "words"})
    found = extract({"b.html": "<p>", "c.pdf": pdf(text("a"))})
    [reason] = found["reason"].dropna()
    assert mentions(reason, "not HTML", "PDF", "--include pdf")
    assert mentions(caplog.text, "Passed over", "a.txt", "not HTML", "--include text")


def test_documents_stay_when_a_later_extraction_does_not_include_them():
    files = {"a.html": "<p>", "b.pdf": pdf(text("b")), "c.jsonl": COLLECTIONS["corpus.jsonl"]}
    extract(files, include="pdf,text")
    extract({})
    assert len(relctx.remove_data(missing_pages=True)) == 0
    assert select("kind") == [("html",), ("pdf",), ("text",), ("text",)]


def test_an_id_without_an_extension_means_the_web_page():
    extract({"a.html": "<p>", "a.pdf": pdf(text("a")), "b.pdf": pdf(text("b"))}, include="pdf")
    relctx.import_judgements(write(".", {"s.csv": "page,relevant\na,1\nb,0"}) / "s.csv")
    sql = "select name from judgements join pages using (page_id) order by line"
    assert rows(relctx.query(sql)) == [("a.html",), ("b.pdf",)]


def test_a_pdf_has_text_pages_images_and_links_also_in_an_archive():
    links = ["http://x.org/b", "http://y.org/", "mailto:a@example.org"]
    document = pdf(text("Goats eat hay") + image(75, 150), text("in 2025"), links=links)
    extract({"c.warc": record("http://x.org/a.pdf", document, "application/pdf")}, include="pdf")
    columns = "kind, page_count, text_words, text_digits, links, in_host_links, mail_links, tag_p"
    assert select(columns) == [("pdf", 2, 5, 4, 3, 1, 1, None)]
    # A point is 4/3 of a pixel.
    sizes = "page_width, page_height, images, image_mean_width, image_mean_height, image_area_pct"
    assert select(sizes) == [pytest.approx((816, 2112, 1, 100, 200, 100 * 20_000 / (816 * 2112)))]


def test_pdfs_that_cannot_be_read_are_listed_and_cost_no_other():
    whole = pdf(text("one"), text("two"))
    files = {
        "cut.pdf": whole[:-200],
        "damaged.pdf": b"%PDF-1.4 nothing else %%EOF",
        "encrypted.pdf": encrypted(),
        "good.pdf": whole,
        "long.pdf": pdf(*[b""] * 5001),
        "scanned.pdf": pdf(image(612, 792)),
    }
    reasons = extract(files, include="pdf").sort_values("source")["reason"].fillna("")
    expected = ["cut short", "is damaged", "encrypted", "", "past the limit of 5,000", "scanned"]
    assert [part in reason for part, reason in zip(expected, reasons, strict=True)] == [True] * 6
    assert select("name") == [("good.pdf",)]


@pytest.mark.parametrize(
    ("options", "extra"), [({"include": "pdf"}, "pdf"), ({"with_categories": "reading"}, "reading")]
)
def test_a_missing_extra_gets_the_command_that_installs_it(monkeypatch, options, extra):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    with pytest.raises(relctx.InputError, match=rf"pip install '\.\[{extra}\]'"):
        extract({"a.html": "<p>"}, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"include": "docx"}, "Give one of: text, pdf"),
        ({"with_categories": "looks"}, "Give one of: reading, appearance"),
        ({"with_categories": "appearance"}, "Add --render, or give your own with --screenshots"),
        ({"screenshots": "in"}, "there are no images here"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(relctx.InputError, match=message):
        extract({"a.html": "<p>"}, **options)


def test_a_study_of_texts_is_analysed_on_the_features_that_texts_have():
    texts = {
        f"{n}.txt": f"Text {n} has " + "long enough words. " * (n % 2 * 9 + n % 5)
        for n in range(60)
    }
    extract(texts, include="text", with_categories="reading")
    study = "page,relevant\n" + "".join(f"{n},{n % 2}\n" for n in range(60))
    relctx.import_judgements(write(".", {"s.csv": study}) / "s.csv")
    gains = relctx.context_gains(repeats=2).set_index("category")
    assert list(gains.index) == ["text", "other", "reading", "combined"]
    assert gains.loc["reading", "significant"]
    assert "reading_words" in relctx.context_effects(resamples=199)["features"][0]


def test_the_passages_of_a_real_study_go_in_without_a_script():
    relctx.extract_pages(shared("data/llm-labels/passages.csv.gz"), include="text")
    assert rows(relctx.query("select kind, count(*) from pages group by 1")) == [("text", 4222)]
