"""Safari's archives have the keys of WebKit's LegacyWebArchive. SingleFile's pages have the layout
that its compression processor writes.
"""

import gzip
import json
import plistlib
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reading import FILES, HTML, SITE, URL, loose_features, read
from relctx_files import limits
from saving import zipped
from support import png


def webarchive(site, form=plistlib.FMT_BINARY, charset="UTF-8"):
    main, *others = (
        {
            "WebResourceURL": url,
            "WebResourceMIMEType": media,
            "WebResourceData": body.encode() if isinstance(body, str) else body,
        }
        for url, (media, body) in site.items()
    )
    frame = {"WebMainResource": {**main, "WebResourceData": b"<p>frame"}}
    archive = {
        "WebMainResource": {**main, "WebResourceTextEncodingName": charset},
        "WebSubresources": others,
        "WebSubframeArchives": [frame],
    }
    return plistlib.dumps(archive, fmt=form)


INNER = {name.removeprefix("d/").replace("p.html", "index.html"): v for name, v in FILES.items()}
INNER |= {"frames/0/index.html": "<p>frame", "frames/0/manifest.json": "{}"}
MANIFEST = {"manifest.json": json.dumps({"originalUrl": URL, "indexFilename": "index.html"})}
COMMENT = f"<!--\n Page saved with SingleFile \n url: {URL} \n saved date: x\n-->"


def self_extracting(files, comment="", before=b"<!DOCTYPE html>", after=b""):
    wrapper = f"<html data-sfz>{comment}<body hidden><div id=sfz-wait-message>Please wait...</div>"
    return before + wrapper.encode() + b"<!--" + zipped(files) + b"-->" + after + b"</body></html>"


WAYS = {
    "binary.webarchive": webarchive(SITE),
    "xml.webarchive": webarchive(SITE, plistlib.FMT_XML),
    "renamed": webarchive(SITE),
    "comment.u.zip.html": self_extracting(INNER, COMMENT),
    "manifest.zip.html": self_extracting(INNER | MANIFEST, after=b" " * 70_000),
    "root.html": self_extracting({f"17_0/{name}": v for name, v in (INNER | MANIFEST).items()}),
    "image.png": self_extracting(INNER | MANIFEST, before=png(1, 1)[:33]),
}


@pytest.mark.parametrize("name", WAYS)
@pytest.mark.parametrize("packing", ["", ".gz", ".zip"])
def test_a_bundle_gives_its_page_its_url_and_its_assets(here, name, packing):
    packed = {"": WAYS[name], ".gz": gzip.compress(WAYS[name]), ".zip": zipped({name: WAYS[name]})}
    pages, problems = read(here, {name + packing: packed[packing]})
    assert (list(pages), problems) == ([name + packing.replace(".zip", "")], {})
    [page] = pages.values()
    assert (page.features, page.links.url) == (loose_features(here), URL)


def test_singlefiles_plain_zip_is_one_page(here):
    pages, problems = read(here, {"a.zip": zipped(INNER | MANIFEST)})
    assert (list(pages), problems) == (["index.html"], {})


def test_safaris_archive_of_a_local_file_in_another_charset(here):
    site = {url.replace("http://x.org", "file://"): part for url, part in SITE.items()}
    site["file:///d/p.html"] = ("text/html", f"{HTML}да".encode("koi8-r"))
    page = read(here, {"a.webarchive": webarchive(site, charset="KOI8-R")})[0]["a.webarchive"]
    assert (page.links.url, page.encoding, page.features["image_mean_width"]) == (
        None,
        "koi8-r",
        30,
    )


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.webarchive", webarchive(SITE)[:-40], "cut short"),
        ("a.webarchive", WAYS["xml.webarchive"][:-40], "cut short"),
        ("a.webarchive", b"", "not a Safari archive"),
        ("a.webarchive", b"bpl", "not a Safari archive"),
        ("a.webarchive", plistlib.dumps([1]), "without a page"),
        ("a.webarchive", webarchive({URL: ("application/pdf", "%PDF-")}), "of application/pdf"),
        ("a.webarchive", webarchive({URL: ("text/html", "w " * 5000)}), "larger than the limit"),
        ("a.html", self_extracting(INNER)[:-60], "cut short"),
        ("a.html", self_extracting(MANIFEST), "without an index.html"),
        ("a.html", self_extracting({"index.html": "w " * 5000}), "larger than the limit"),
        ("a.html", self_extracting(dict.fromkeys("abcde", "w " * 4000)), "unpacks to more than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bundle_without_a_whole_page_is_a_problem(here, monkeypatch, name, content, reason):
    monkeypatch.setattr(limits, "PAGE_BYTES", 9000)
    pages, problems = read(here, {name: content})
    assert (pages, reason in problems[name]) == ({}, True)


@pytest.mark.parametrize("name", ["binary.webarchive", "xml.webarchive", "comment.u.zip.html"])
@given(data=st.data())
def test_damage_never_crashes_extraction(name, data):
    whole = WAYS[name]
    start, noise = data.draw(st.integers(0, len(whole))), data.draw(st.binary(max_size=8))
    with tempfile.TemporaryDirectory() as folder:
        _, problems = read(
            Path(folder), {name: whole[:start] + noise + whole[start + len(noise) :]}
        )
    assert not [reason for reason in problems.values() if "extraction failed" in reason]
