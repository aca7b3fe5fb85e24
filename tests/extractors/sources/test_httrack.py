"""The comments, names and stubs are those that HTTrack 3.43 and 3.49 write."""

import gzip

import pytest

import relctx
from reading import read
from saving import tarred, zipped
from support import png, rows, write

SIGNATURE = "by HTTrack Website Copier/3.x [XR&CO'2014], Fri, 16 Jul 2010 00:33:25 GMT"


def mirrored(address, body=""):
    return f"<html>\n<!-- Mirrored from {address} {SIGNATURE} -->\n{body}</html>"


def stub(address, target):
    return mirrored(
        address,
        "<!-- Created by HTTrack Website Copier/3.43-9 [XR&CO'2010] -->\n"
        "<HEAD>\n<TITLE>Page has moved</TITLE>\n</HEAD>\n<BODY>\n"
        f'<META HTTP-EQUIV="Refresh" CONTENT="0; URL={target}">\n'
        f'<A HREF="{target}"><B>Click here...</B></A>\n</BODY>',
    )


LINKS = ("../qecb5.html?id=1", "../../b.org/index.html", "../../c.org_81/x/index.html", "doc.pdf")
MIRROR = {
    "index.html": "<html><title>Local index - HTTrack Website Copier</title>",
    "hts-cache/new.zip": zipped({"http://a.org/d/p": "<html>copy"}),
    "a.org/d/p.html": mirrored(
        "a.org/d/p",
        "<img src=../../cdn.org/ia51a.png?w=4>" + "".join(map("<a href={}>".format, LINKS)),
    ),
    "a.org/qecb5.html": mirrored("a.org/q?id=1&b=c d"),
    "a.org/old.html": stub("a.org/old", "qecb5.html"),
    "a.org/away.html": stub("a.org/away", "http://b.org/"),
    "b.org/index.html": "<p>x" + " " * 70_000 + mirrored("b.org/"),
    "cdn.org/ia51a.png": png(9, 9),
}
URLS = {
    "a.org/d/p.html": "http://a.org/d/p",
    "a.org/qecb5.html": "http://a.org/q?id=1&b=c%20d",
    "b.org/index.html": "http://b.org/",
}
PACKINGS = {
    "folder": MIRROR,
    "zip": {"a.zip": zipped(MIRROR)},
    "tgz": {"a.tgz": gzip.compress(tarred(MIRROR))},
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_mirrors_pages_have_their_urls_assets_and_original_links(here, packing):
    pages, problems = read(here, PACKINGS[packing])
    assert ({name: page.links.url for name, page in pages.items()}, problems) == (URLS, {})
    page = pages["a.org/d/p.html"]
    assert page.features["image_mean_width"] == 9
    assert [page.links.features[name] for name in ("in_host_links", "out_host_links")] == [2, 2]
    assert set(page.links.targets) == {
        "a.org/q?id=1&b=c d",
        "b.org",
        "c.org:81/x",
        "a.org/d/doc.pdf",
    }


@pytest.mark.parametrize("packing", ["folder", "zip"])
def test_a_judgement_of_a_stub_is_a_judgement_of_its_target(here, packing):
    relctx.extract_pages(write(here / "web", PACKINGS[packing]))
    write(here, {"s.csv": "url,grade\nhttp://a.org/old,1\nhttps://a.org/away,0"})
    relctx.import_judgements("s.csv")
    matched = relctx.query("select name from judgements join pages using (page_id) order by line")
    assert rows(matched) == [("a.org/qecb5.html",), ("b.org/index.html",)]


def test_a_browsers_comment_and_a_table_come_before_httracks(here):
    resaved = "<!-- saved from url=(0013)http://c.org/ -->" + mirrored("a.org/")
    write(here, {"web/a.html": resaved, "web/b.html": mirrored("a.org/")})
    write(here, {"urls.csv": "file,url\nb.html,https://d.org/"})
    relctx.extract_pages("web", urls="urls.csv")
    urls = rows(relctx.query("select url from pages order by name"))
    assert urls == [("http://c.org/",), ("https://d.org/",)]


def test_a_stub_without_its_own_url_is_a_problem(here):
    nameless = stub("a.org/", "http://b.org/").replace("Mirrored from", "")
    assert "redirect to http://b.org/" in read(here, {"a.html": nameless})[1]["a.html"]
