"""The entries follow HAR 1.2, with the extra fields that Playwright writes for Chromium."""

import base64
import gzip
import json

import pytest

from reading import HTML, SITE, URL, loose_features, read, words
from relctx_files import limits
from saving import zipped


def entry(url, body="", media="text/html", *, status=200, asked=None, content=None, **fields):
    if isinstance(body, bytes):
        text = {"text": base64.b64encode(body).decode(), "encoding": "base64"}
    else:
        text = {"text": body} if body else {}
    headers = [{"name": name, "value": value} for name, value in (asked or {}).items()]
    return {
        "pageref": "page_1",
        "request": {"method": "GET", "url": url, "headers": headers},
        "response": {
            "status": status,
            "headers": [],
            "redirectURL": fields.pop("moved_to", ""),
            "content": {"size": len(body), "mimeType": media, **text, **(content or {})},
        },
        **fields,
    }


def har(*entries):
    log = {"version": "1.2", "creator": {"name": "test", "version": "1"}, "entries": entries}
    return json.dumps({"log": log}).encode()


WHOLE = har(*(entry(url, body, media) for url, (media, body) in SITE.items()))
BODIES = {f"{n:040x}.dat": body for n, (_, body) in enumerate(SITE.values())}
ATTACHED = har(
    *(
        entry(url, "", media, content={"_file": file})
        for file, (url, (media, _)) in zip(BODIES, SITE.items(), strict=True)
    )
)
WAYS = {
    "a.har": WHOLE,
    "a.json": WHOLE,
    "a.txt": WHOLE,
    "marked.har": b"\xef\xbb\xbf" + WHOLE,
    "a.har.gz": gzip.compress(WHOLE),
    "a.zip": zipped({"day 1/a.har": WHOLE}),
    "playwright.zip": zipped({"har.har": ATTACHED, **BODIES}),
}


@pytest.mark.parametrize("name", WAYS)
def test_a_page_in_a_har_file_has_its_url_and_its_assets(here, name):
    pages, problems = read(here, {name: WAYS[name]})
    assert (list(pages), problems) == ([URL], {})
    assert (pages[URL].features, pages[URL].links.url) == (loose_features(here), URL)


@pytest.mark.parametrize(
    ("fields", "is_page"),
    [
        ({"_resourceType": "xhr"}, False),
        ({"_resourceType": "ping", "status": 204}, False),
        ({"_resourceType": "document"}, False),
        ({"_resourceType": "document", "_frameref": "inner"}, False),
        ({"asked": {"Sec-Fetch-Dest": "iframe"}}, False),
        ({"asked": {"X-Requested-With": "XMLHttpRequest"}}, False),
        ({"asked": {"Accept": "*/*"}}, False),
        ({"_resourceType": "document", "_frameref": "top"}, True),
        ({"_resourceType": "document", "pageref": "page_2"}, True),
        ({"asked": {"sec-fetch-dest": "document"}}, True),
        ({"asked": {"Accept": "*/*"}, "pageref": None}, True),
        ({}, True),
    ],
    ids=str,
)
def test_what_a_page_requested_is_not_a_page(here, fields, is_page):
    second = "http://x.org/second"
    saved = har(entry(URL, "a", _frameref="top"), entry(second, "<li>b", **fields))
    pages, problems = read(here, {"a.har": saved})
    assert (list(pages), problems) == ([URL, second] if is_page else [URL], {})


def test_text_is_already_decoded_and_base64_is_not(here):
    russian = "text/html; charset=koi8-r"
    saved = har(
        entry("http://a/", "да", russian), entry("http://b/", "да".encode("koi8-r"), russian)
    )
    pages, _ = read(here, {"a.har": saved})
    assert [page.features["page_length"] for page in pages.values()] == [2, 2]


def test_redirects_and_answers_from_the_cache(here):
    saved = har(
        entry(URL, "<img src=/old.png>", status=304),
        entry("http://x.org/old.png", status=301, moved_to="/d/back.png"),
        entry("http://x.org/d/back.png", *reversed(SITE["http://x.org/d/back.png"])),
        entry(URL, status=304),
    )
    pages, problems = read(here, {"a.har": saved})
    assert (list(pages), problems) == ([URL], {})
    assert pages[URL].features["image_mean_width"] == 7


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (entry(URL), "export it with content"),
        (entry(URL, "gone", status=404), "answered 404"),
        (entry(URL, status=0), "answered nothing"),
        (entry(URL, HTML, content={"size": 9000}), "cut short"),
        (entry(URL, "abcde", content={"encoding": "base64"}), "damaged"),
        (entry(URL, b"%PDF-1.4", "application/pdf"), "--include pdf reads it"),
        ({"request": {"url": URL}}, "not a request with a response"),
        (entry(URL, "x", 7), "not a request with a response"),
        (None, "not a request with a response"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_entry_that_is_not_a_whole_page_is_a_problem(here, bad, reason):
    pages, problems = read(here, {"a.har": har(bad, entry("http://x.org/good", "a b"))})
    assert words(pages) == {"http://x.org/good": 2}
    assert [reason in each for each in problems.values()] == [True]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (WHOLE[:-20], "cut short"),
        (b"[" * 5000, "damaged"),
        (b'{"log": 1}', "not a HAR file"),
        (har(), "holds no pages"),
        (WHOLE + b" " * 8000, "larger than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_har_file_that_cannot_be_read_is_a_problem(here, monkeypatch, content, reason):
    monkeypatch.setattr(limits, "PAGE_BYTES", 1000)
    pages, problems = read(here, {"a.har": content})
    assert (pages, reason in problems["a.har"]) == ({}, True)
