import os

import duckdb
import pandas as pd
import pytest

import relctx
from relctx_extractors import extraction
from relctx_extractors.sources.folders import find_files
from saving import record
from support import png, rows, shared, write


def outcomes(*arguments, **options):
    result = relctx.extract_pages(*arguments, **options)
    return dict(zip(result["source"].map(os.path.basename), result["outcome"], strict=True))


def select(sql):
    return rows(relctx.query(sql))


def test_which_files_are_pages(here):
    files = {
        "page.html": "x",
        "page_files/frame.html": "x",
        "other_files/kept.html": "x",
        "sub/no-extension": "<p>x",
        "1.10": "<p>x",
        "saved.txt": "<!DOCTYPE html>x",
        "wide.txt": "<html>x".encode("utf-16"),
        "Node.js": "<html>x",
        "script.js": "write('<html>')",
        "notes.txt": "about <html>",
        "table.csv": "a,b",
        "a.png": png(1, 1),
        ".hidden/a.html": "x",
    }
    relctx.extract_pages(write(here / "p", files))
    names = ["1.10", "Node.js", "other_files/kept.html", "page.html", "saved.txt"]
    names += ["sub/no-extension", "wide.txt"]
    assert list(relctx.query("select name from pages order by 1")["name"]) == names
    assert select("select * from extraction_problems") == []
    assert outcomes("p/table.csv") == {"table.csv": "problem"}


def test_a_page_keeps_the_assets_of_an_archive_that_is_not_given_again(here):
    write(
        here,
        {
            "1.warc": record("http://x/", "<img src=i>"),
            "2.warc": record("http://x/i", png(4, 4), "image/png"),
        },
    )
    relctx.extract_pages(["1.warc", "2.warc"])
    assert list(relctx.extract_pages("1.warc")["outcome"]) == ["unchanged"]


def test_unreadable_pages_are_recorded_and_the_rest_go_on(here):
    files = {"a.html": "x", "b.html": b"%PDF-1.7", "c.html": png(1, 1), "d.warc": ""}
    write(here, {"outside.html": "x", **{f"p/{name}": data for name, data in files.items()}})
    (here / "p/e.html").symlink_to(here / "outside.html")
    (here / "p/f.html").symlink_to(here / "p/gone.html")
    relctx.extract_pages("p")
    assert select("select name from pages") == [("a.html",)]
    reasons = [
        reason for (reason,) in select("select reason from extraction_problems order by source")
    ]
    causes = ["a PDF", "a PNG", "it is empty", "outside", "not a regular file"]
    assert [cause in reason for cause, reason in zip(causes, reasons, strict=True)] == [True] * 5


def test_a_bug_in_extraction_loses_only_one_page(here, monkeypatch):
    [page] = find_files(write(here, {"a.html": "x"}))
    monkeypatch.setattr(extraction, "read_page", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in extraction.extract(extraction.Task(page)).reason


def test_only_changed_pages_are_extracted_again(here):
    pages = {
        "same": "<p>x",
        "edited": "<p>one",
        "grown": "<img src=a.png>",
        "found": "<img src=b.png>",
    }
    write(here / "p", {**pages, "mended": b"%PDF-", "spoiled": "<p>x", "a.png": png(1, 1)})
    relctx.extract_pages("p")
    ids = dict(select("select name, page_id from pages"))
    changes = {"edited": "<p>a b", "a.png": png(50, 1), "b.png": png(7, 7), "mended": "<p>x"}
    write(here / "p", {**changes, "spoiled": b"%PDF-"})

    assert outcomes("p") == {
        "same": "unchanged",
        "spoiled": "problem",
        **dict.fromkeys(["edited", "grown", "found", "mended"], "extracted"),
    }
    assert select("select name, text_words, image_mean_width from features order by 1") == [
        ("edited", 2, 0),
        ("found", 0, 7),
        ("grown", 0, 50),
        ("mended", 1, 0),
        ("same", 1, 0),
    ]
    assert select("select page_id from pages where name = 'edited'") == [(ids["edited"],)]
    assert select("select source from extraction_problems") == [(str(here / "p/spoiled"),)]


def test_equal_names_urls_and_contents_never_merge_files(here):
    page = "<link rel=canonical href=http://a.org/>"
    write(here, {"a/1.html": page, "b/1.html": page})
    relctx.extract_pages("a")
    relctx.extract_pages(["b", "b/1.html"])
    assert select("select page_id, name from features order by 1") == [(1, "1.html"), (2, "1.html")]


def test_a_moved_folder_keeps_its_pages_and_their_urls(here):
    write(here, {"a/1.html": "x", "urls.csv": "file,url\n1.html,http://a.org/x"})
    relctx.extract_pages("a", urls="urls.csv")
    (here / "a").rename(here / "b")
    relctx.extract_pages("b")
    assert select("select page_id, source, url from pages") == [
        (1, str(here / "b/1.html"), "http://a.org/x")
    ]


def test_a_deleted_page_is_kept_with_a_warning(here, caplog):
    relctx.extract_pages(write(here / "p", {"a": "<p>x", "b": "<p>y"}))
    (here / "p/b").unlink()
    relctx.extract_pages("p")
    assert select("select count(*) from pages") == [(2,)]
    assert "files are gone are kept: 1" in caplog.text


def test_urls_given_later_update_links_and_ranks(here):
    write(here, {"p/a": "<a href=http://x.org/b/#top>", "p/b": "<a href=/b>self</a>"})
    relctx.extract_pages("p")
    sql = "select in_host_links, round(pagerank, 4) from features order by name"
    assert select(sql) == [(0, None), (1, None)]
    write(here, {"urls.csv": "File;URL\na;https://x.org/a\nb;https://www.x.org/b\n"})
    assert set(outcomes("p", urls="urls.csv").values()) == {"unchanged"}
    assert select(sql) == [(1, round(2 / 2.85, 4)), (1, round(2 * 1.85 / 2.85, 4))]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("file,link\na,http://x.org", 'no column "url"'),
        ("file,url\na,not a url", 'line 2: "not a url" is not a URL'),
        ("file,url\na,http://x.org\na,http://y.org", "line 3: .* has another URL"),
    ],
)
def test_bad_url_lists_are_refused(here, table, message):
    write(here, {"p/a": "<p>x", "urls.csv": table})
    with pytest.raises(relctx.InputError, match=message):
        relctx.extract_pages("p", urls="urls.csv")


def test_a_file_name_need_not_be_utf8(here):
    try:
        write(here / "p", {os.fsdecode(b"caf\xe9.html"): "x"})
    except OSError:
        pytest.skip("this file system allows only UTF-8 names")
    relctx.extract_pages("p")
    assert select("select name from pages") == [("caf\\xe9.html",)]


def test_outside_scores_replace_pagerank_and_are_never_mixed_with_it(here, caplog):
    hosts = {"a": "x.org", "b": "x.org", "c": "y.org"}
    pages = {f"p/{n}": f"<link rel=canonical href=http://{host}/{n}>" for n, host in hosts.items()}
    tables = {
        "s.csv": "URL;Host;Score\nhttps://www.x.org/a/;;6,5\n;Y.org;3",
        "none.csv": "url,score",
    }
    write(here, pages | tables)
    sql = "select pagerank, host_pagerank from features order by name"
    relctx.extract_pages("p", page_scores="s.csv")
    assert select(sql) == [(6.5, None), (None, None), (None, 3)]
    assert "pagerank is NULL, as --page-scores gives none: 2" in caplog.text
    relctx.extract_pages("p")
    assert select(sql) == [(6.5, None), (None, None), (None, 3)]
    relctx.extract_pages("p", page_scores="none.csv")
    assert select(sql) == [(1, 1)] * 3


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("url,rank\nx.org,1", "a column score"),
        ("host,score\nx.org,high", 'line 2: .*"high" is not a number'),
        ('host,score\nx.org,"1,200"', "decimals or thousands"),
        ("url,score\nx.org/a,1\nhttps://x.org/a/,2", "line 3: .* another score"),
        ("url,score\nno url,1", "line 2: it has no valid url"),
    ],
)
def test_bad_page_scores_are_refused(here, table, message):
    write(here, {"p/a": "<p>x", "s.csv": table})
    with pytest.raises(relctx.InputError, match=message):
        relctx.extract_pages("p", page_scores="s.csv")


def test_real_pages_all_extract_and_alike_on_one_core_or_two():
    folder = shared("data/pages")
    for jobs in (1, 2):
        result = relctx.extract_pages(
            folder, urls=folder / "manifest.csv", db=f"{jobs}.db", jobs=jobs
        )
        assert list(result["outcome"]) == ["extracted"] * 95
    one, two = (relctx.query("from features order by name", db=f"{jobs}.db") for jobs in (1, 2))
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    assert one["pagerank"].mean() == pytest.approx(1)


def test_a_new_page_does_not_inherit_the_predictions_of_a_removed_one(stored_study):
    relctx.context_gains("phase", repeats=1, jobs=1)
    [[last]] = rows(relctx.query("select arg_max(name, page_id) from pages"))
    for name, content in ((last, b"%PDF-1.4"), ("new.html", "<p>new")):
        relctx.extract_pages(write(stored_study, {f"pages/{name}": content}) / "pages")
    joined = relctx.query("select distinct page, name from predictions join pages using (page_id)")
    assert (len(joined), list(joined["page"])) == (59, list(joined["name"]))


def test_pages_that_two_versions_measured_are_not_compared(small_study):
    relctx.extract_pages("pages", with_categories="reading", jobs=1)
    relctx.import_judgements("study.csv")
    with duckdb.connect("relctx.duckdb") as connection:
        connection.execute("UPDATE _pages SET extractor_version = 1 WHERE name = '7.html'")
    with pytest.raises(relctx.InputError, match=r"1 of the 60 pages, such as 7\.html.*\n.*extract"):
        relctx.context_effects("phase", jobs=1)
    relctx.extract_pages("pages", with_categories="reading", jobs=1)
    assert "phase" in set(relctx.context_effects("phase", resamples=99, jobs=1)["context"])
