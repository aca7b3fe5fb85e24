import pytest

import relctx
from saving import record, warc
from support import rows, write

PAGES = {
    "web/a/1.html": "",
    "web/b/1.html": "",
    "web/001": "<p>",
    "web/1.10.html": "",
    "web/it.html": "<link rel=canonical href='https://www.x.org/it%27s/?q=1'>",
    "web/twin-1.html": "<link rel=canonical href=http://x.org/twin>",
    "web/twin-2.html": "<link rel=canonical href=https://x.org/twin>",
    "web/paper.html": b"%PDF-",
}
MATCHES = {
    "a/1.html": "a/1.html",
    "web\\b\\1.html": "b/1.html",
    "b/1": "b/1.html",
    "001": "001",
    "1.10": "1.10.html",
    "http://x.org/it's?utm_source=a&q=1#top": "it.html",
    "http://x.org/twin": "twin-1.html",
}
REASONS = {
    "1.html": "2 files have this name",
    "01": "no page has this name",
    "1.1": "no page has this name",
    "http://x.org/it's?q=2": "no page has this name or URL",
    "x.org/twin/": "2 pages have this URL",
    "paper.html": "not HTML but a PDF",
}


@pytest.mark.parametrize("pages_first", [True, False])
def test_ids_match_where_exactly_one_page_fits(here, pages_first):
    write(here, {**PAGES, "s.csv": "page,grade\n" + "".join(f"{i},1\n" for i in MATCHES | REASONS)})
    steps = [lambda: relctx.extract_pages("web"), lambda: relctx.import_judgements("s.csv")]
    for step in steps if pages_first else reversed(steps):
        step()
    matched = relctx.query("select page, name from judgements join pages using (page_id)")
    assert dict(rows(matched)) == MATCHES
    unmatched = relctx.study_status().query("item == 'unmatched_page'").set_index("name")["detail"]
    assert {page: REASONS[page] in detail for page, detail in unmatched.items()} == dict.fromkeys(
        REASONS, True
    )


def test_the_file_decides_and_the_page_learns_its_url(here):
    table = "file,url,grade\na,http://x.org/new,1\n,http://x.org/new,0\ngone,http://x.org/b,1\n"
    pages = {name: f"<link rel=canonical href=http://x.org/{name}>" for name in "ab"}
    relctx.extract_pages(write(here / "web", pages))
    relctx.import_judgements(write(here, {"s.csv": table}) / "s.csv")
    sql = "select name, url from judgements left join pages using (page_id) order by line"
    assert rows(relctx.query(sql)) == [("a", "http://x.org/new")] * 2 + [(None, None)]

    relctx.import_judgements(write(here, {"s.csv": "file,grade\na,1"}) / "s.csv")
    assert rows(relctx.query(sql)) == [("a", "http://x.org/a")]


def unmatched():
    return dict(rows(relctx.study_status().query("item == 'unmatched_page'")[["name", "detail"]]))


def judge(*lines, header="page,grade", name="s.csv"):
    write(".", {name: "\n".join([header, *(f"{line},1" for line in lines)])})
    relctx.import_judgements(name)
    return dict(rows(relctx.query("select page, name from judgements join pages using (page_id)")))


def test_archived_pages_match_by_trec_id_url_or_redirect(here):
    archive = warc(
        record("http://x.org/old", status=301, Location="/older"),
        record("http://x.org/older", status=302, Location="https://x.org/dir/7"),
        record("https://x.org/dir/7", "Today is 1 May"),
        record("https://x.org/dir/7", "Today is 2 May"),
        record("http://x.org/loop", status=301, Location="/loop"),
        record("http://x.org/t", "t", warc={"WARC-TREC-ID": "web-01"}),
        record("http://x.org/gone", "no", status=404),
        record("http://x.org/paper", b"%PDF-", "application/pdf"),
    )
    relctx.extract_pages(write(here, {"c.warc": archive}) / "c.warc")
    seven = "https://x.org/dir/7"
    matches = {
        **dict.fromkeys([seven, "x.org/dir/7/", "http://x.org/old", "www.x.org/old/#a"], seven),
        f"c.warc#{seven}": seven,
        f"{seven} (capture 2)": f"{seven} (capture 2)",
        **dict.fromkeys(["web-01", "http://x.org/t"], "web-01"),
    }
    failures = {
        "7": "no page",
        "http://x.org/loop": "no page",
        "http://x.org/gone": "answered 404",
        "https://x.org/paper": "not HTML but a PDF",
    }
    assert judge(*matches, *failures) == matches
    assert {page: failures[page] in why for page, why in unmatched().items()} == dict.fromkeys(
        failures, True
    )
    # An id that names nothing falls back on its URL, if the page has no id of its own.
    assert judge(f"d1,{seven}", "d2,http://x.org/t", header="docno,url,grade") == {"d1": seven}


def test_a_short_id_does_not_take_another_studys_page(here):
    relctx.extract_pages(write(here / "web", {"Bands/1": "<p>"}))
    judge("Bands/1,http://bands.org/1", header="file,url,grade", name="a.csv")
    assert judge("1,http://other.cn/", header="file,url,grade", name="b.csv") == {
        "Bands/1": "Bands/1"
    }
    assert "a page of the study a" in unmatched()["1"]
    assert rows(relctx.query("select url from pages")) == [("http://bands.org/1",)]


def test_near_misses_are_suggested_and_never_matched(here):
    pages = ["007.html", "Dust Mites.html", "allergy-overview.html", "web-0001-23456", "12.html"]
    canonical = "<link rel=canonical href='http://x.org/item?id=3'>"
    relctx.extract_pages(write(here / "web", {**dict.fromkeys(pages, "<p>"), "u.html": canonical}))
    likely = {
        "7": "007.html",
        "12.0": "12.html",
        "old/dust_mites.htm": "Dust Mites.html",
        "alergy-overview.html": "allergy-overview.html",
        "web-0001-234": "web-0001-23456",
        "https://x.org/item?id=3&ref=a": "http://x.org/item?id=3",
        "web-0001-23457": "",
        "unrelated": "",
    }
    assert judge(*likely) == {}
    assert {page: why.partition("; perhaps ")[2] for page, why in unmatched().items()} == likely


def test_status_lists_duplicates_ties_and_pages_that_are_not_html(here):
    relctx.extract_pages(
        write(here / "web", {"a": "<p>", "b": "<p>", "c": "<b>", "d.html": b"%PDF-"})
    )
    table = "user,topic,page,grade\nu,t,a,1\nu,t,a,1\nu,other,a,1\nu,t,c,1\nv,t,c,0\n"
    relctx.import_judgements(write(here, {"s.csv": table}) / "s.csv")
    status = {item: rest for item, *rest in rows(relctx.study_status().drop(columns="study"))}
    assert status["duplicate_page"] == ["a", 1, "same content as b"]
    assert status["duplicate_judgement"] == ["a", 1, "lines 2, 3"]
    assert status["tie"] == ["c", 2, "lines 5, 6"]
    assert status["extraction_problems"] == [None, 1, "1 not HTML"]


def test_contexts_warns_when_many_pages_are_missing_and_refuses_when_all_are(here, caplog):
    relctx.extract_pages(write(here / "web", {f"web-000{n}-long": "<p>" for n in range(5)}))
    judge("web-0000-long", "web-0001-long", "web-0002-long", "web-0003-long", "gone")
    relctx.context_gains()
    assert "1 of 5 judged pages are missing" in caplog.text
    assert "Many pages" not in caplog.text
    judge("web-0000-long", "gone")
    relctx.context_gains()
    assert "Many pages are missing" in caplog.text
    judge("web-0000", "web-0001")
    with pytest.raises(
        relctx.InputError, match=r"name: web-0000, web-0001\n.*named: web-0000-long"
    ):
        relctx.context_gains()
