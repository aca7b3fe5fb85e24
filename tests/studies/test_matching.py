import pytest

import relctx
from support import rows, write

PAGES = {
    "web/a/1.html": "",
    "web/b/1.html": "",
    "web/001": "",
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
