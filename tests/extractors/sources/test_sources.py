import base64
import bz2
import gzip
import lzma
import os
import sqlite3
import struct
import tempfile
import zlib
from contextlib import closing
from pathlib import Path, PureWindowsPath

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reading import FILES, HTML, SITE, URL, loose_features, read, words
from relctx_extractors.sources.asset_cache import read_only_uri
from relctx_extractors.sources.folders import Folder
from relctx_files import limits
from relctx_files.compression import zstd
from saving import arc, json_lines, mhtml, parquet, record, tarred, warc, warc_gz, zipped
from support import png, write

RECORDS = [record(url, body, media) for url, (media, body) in SITE.items()]


WAYS = {
    "gzipped page": ({**FILES, "d/p.html": gzip.compress(HTML.encode())}, "d/p.html"),
    "zip": (
        {"a.zip": zipped(FILES | {"__MACOSX/d/._p.html": "x", "d/p_files/f.html": "x"})},
        "d/p.html",
    ),
    "tar": ({"a.tar": tarred({f"./{name}": data for name, data in FILES.items()})}, "d/p.html"),
    "tgz": ({"a.tgz": gzip.compress(tarred(FILES))}, "d/p.html"),
    "tar.bz2": ({"a.tar.bz2": bz2.compress(tarred(FILES))}, "d/p.html"),
    "tar.xz": ({"a.tar.xz": lzma.compress(tarred(FILES))}, "d/p.html"),
    "tar.zst": ({"a.tar.zst": zstd.compress(tarred(FILES))}, "d/p.html"),
    "zip in tar": ({"a.tar": tarred({"b.zip": zipped(FILES)})}, "d/p.html"),
    "warc": ({"a.warc": warc(*RECORDS)}, URL),
    "assets first": ({"a.warc.gz": warc_gz(*reversed(RECORDS))}, URL),
    "one gzip member": ({"a.warc.gz": gzip.compress(warc(*RECORDS))}, URL),
    "no extension": ({"crawl-00": warc_gz(*RECORDS)}, URL),
    "two warcs": ({"1.warc": warc(*RECORDS[:2]), "2.warc": warc(*RECORDS[2:])}, URL),
    "arc": ({"a.arc": arc(SITE)}, URL),
    "wacz": (
        {
            "a.wacz": zipped(
                {
                    "datapackage.json": "",
                    "pages/pages.jsonl": "{}",
                    "archive/a.warc.gz": warc_gz(*RECORDS),
                }
            )
        },
        URL,
    ),
    "mhtml": ({"p.mhtml": mhtml(SITE)}, "p.mhtml"),
    "edited mhtml": ({"p.mhtml": ("\n" + mhtml(SITE).decode()).encode("utf-16")}, "p.mhtml"),
    "interim answer": (
        {
            "a.warc": warc(
                record(URL, RECORDS[0].split(b"\r\n\r\n", 1)[1][:-4], "", status=100), *RECORDS[1:]
            )
        },
        URL,
    ),
    "retried": ({"a.warc": warc(record(URL, HTML[:9], Content_Length=len(HTML)), *RECORDS)}, URL),
    "revisited": ({"1.warc": warc(*RECORDS), "2.warc": record(URL, kind="revisit")}, URL),
    "mhtml in zip": ({"a.zip": zipped({"p.mht": mhtml(SITE)})}, "p.mht"),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_page_and_its_assets_are_the_same_however_they_were_saved(here, way):
    files, name = WAYS[way]
    pages, problems = read(here, files)
    assert (list(pages), problems) == ([name], {})
    assert pages[name].features == loose_features(here)
    assert pages[name].links.url == (None if name == "d/p.html" else URL)


@pytest.mark.parametrize(
    "save", [json_lines, lambda rows: gzip.compress(json_lines(rows)), parquet]
)
def test_pages_as_rows(here, save):
    rows = [
        {"url": "http://x.org/a", "html": "<meta charset=big5>café au lait", "docno": None},
        {"url": "http://x.org/b", "html": "", "docno": "web-1"},
        {"url": "http://x.org/c", "html": None, "docno": None},
    ]
    pages, problems = read(here, {"[a].parquet" if save is parquet else "a.jsonl": save(rows)})
    assert words(pages) == {"http://x.org/a": 3, "web-1": 0}
    assert pages["web-1"].links.url == "http://x.org/b"
    assert list(problems) == ["http://x.org/c"]


def test_rows_keep_their_ids_and_may_begin_with_a_failure(here):
    lines = (
        '{"url": "http://x.org/", "error": 1}\n{"id": 1.10, "html": ""}\n{"id": 1.1, "html": ""}'
    )
    numbered = parquet([{"id": 7, "html": ""}, {"id": None, "html": ""}])
    pages, problems = read(
        here, {"a.json": lines, "b.parquet": numbered, "c.json": '[{"html": ""}]'}
    )
    assert sorted(pages) == ["1.1", "1.10", "7"]
    assert list(problems) == ["http://x.org/", "row 2", "c.json"]


def test_a_path_from_the_root_prefers_the_highest_folder(here):
    files = {"site/sub/p": "<img src=/i.png>", "site/i.png": png(3, 1), "site/sub/i.png": png(9, 1)}
    assert read(here, files)[0]["site/sub/p"].features["image_mean_width"] == 3


def chunked(data):
    parts = [data[:5], data[5:], b""]
    return b"".join(b"%x;note\r\n%s\r\n" % (len(part), part) for part in parts)


TEXT = "<p>да да нет".encode("koi8-r")


@pytest.mark.parametrize(
    ("body", "transfer", "coding"),
    [
        (chunked(TEXT), "Chunked", ""),
        (chunked(gzip.compress(TEXT)), "chunked", "gzip"),
        (zlib.compress(TEXT), "", "deflate"),
        (zlib.compress(TEXT, wbits=-15), "", "deflate"),
        (brotli.compress(TEXT), "", "br"),
        (zstd.compress(TEXT), "", "zstd"),
        (gzip.compress(TEXT), "", ""),
        *((TEXT, "chunked", coding) for coding in ("gzip", "br", "deflate")),
    ],
)
def test_a_body_is_decoded_whatever_its_headers_claim(here, body, transfer, coding):
    sent = {"Transfer_Encoding": transfer, "Content_Encoding": coding}
    pages, _ = read(here, {"a.warc": record(URL, body, "text/html; charset=KOI8-R", **sent)})
    assert (pages[URL].encoding, pages[URL].features["page_length"]) == ("koi8-r", 12)


def test_revisits_and_redirects(here):
    def digest(text):
        return {"WARC-Payload-Digest": text}

    page = "<base href=/img/><img src=moved.png><img src=https://x.org/img/again.png>"
    later = warc(
        record("http://x.org/", kind="revisit", warc=digest("page")),
        record("http://x.org/copy", kind="revisit", warc=digest("page")),
        record("http://x.org/lost", kind="revisit", warc=digest("unknown")),
        record("http://x.org/img/again.png", "", "image/png", kind="revisit", warc=digest("image")),
    )
    first = warc(
        record("http://x.org/", page, warc=digest("page")),
        record("http://x.org/", kind="revisit", warc=digest("page")),
        record("http://x.org/img/gone.png?v=1", "<p>Not found", status=404),
        record("http://x.org/img/moved.png", status=302, Location="//cdn.org/i"),
        record("http://cdn.org/i", png(9, 9), "application/octet-stream", warc=digest("image")),
    )
    pages, problems = read(here, {"a.warc": later, "b.warc": first})
    assert sorted(pages) == ["http://x.org/", "http://x.org/copy"]
    assert [page.features["image_bytes"] for page in pages.values()] == [2 * len(png(9, 9))] * 2
    assert "revisit" in problems.pop("http://x.org/lost")
    assert problems == {}


@pytest.mark.parametrize("has_headers", [True, False])
def test_a_revisit_that_was_not_modified_is_like_any_other(here, has_headers):
    def revisit(url, original):
        headers = {
            "WARC-Profile": "http://netpreserve.org/warc/1.1/revisit/server-not-modified",
            "WARC-Refers-To-Target-URI": original,
            "WARC-Payload-Digest": "of no bytes",
        }
        whole = record(url, "", "", status=304, kind="revisit", warc=headers)
        bare = whole.partition(b"Content-Length")[0] + b"Content-Length: 0\r\n\r\n\r\n\r\n"
        return whole if has_headers else bare

    copy, lost, image = (f"http://x.org/{name}" for name in ("copy", "lost", "lost.png"))
    first = record(URL, "a b", warc={"WARC-Payload-Digest": "page"})
    later = warc(revisit(URL, URL), revisit(copy, URL), revisit(lost, lost), revisit(image, image))
    pages, problems = read(here, {"1.warc": first, "2.warc": later})
    assert (words(pages), list(problems)) == ({URL: 2, copy: 2}, [lost])


def test_what_a_browser_fetched_for_a_page_is_not_a_page(here):
    def fetched(name, resource_type, *body, digest=None, **options):
        headers = {"WARC-Resource-Type": resource_type, "WARC-Payload-Digest": digest or name}
        return record(f"http://x.org/{name}", *body, warc=headers, **options)

    archive = warc(
        fetched("a", "document", "<img src=i>"),
        fetched("i", "fetch", png(4, 4), "image/png"),
        fetched("comments", "xhr", "<li>nice post</li>"),
        fetched("ping", "ping"),
        fetched("beacon", "ping", status=204),
        fetched("data", "fetch", "1,2", "text/csv"),
        fetched("a?again", "xhr", kind="revisit", digest="a"),
        fetched("next", "prefetch", "one two"),
        fetched("next", "document", kind="revisit"),
    )
    pages, problems = read(here, {"a.warc": archive})
    assert (words(pages), problems) == ({"http://x.org/a": 0, "http://x.org/next": 2}, {})
    assert pages["http://x.org/a"].features["image_mean_width"] == 4


def test_the_asset_cache_has_a_uri_that_sqlite_accepts(here):
    assert read_only_uri(PureWindowsPath(r"C:\a b\c")) == "file:///C:/a%20b/c?immutable=1"
    assert read_only_uri(PureWindowsPath(r"\\host\share\c")) == "file:////host/share/c?immutable=1"
    odd = here / "50% #é"
    with closing(sqlite3.connect(odd)) as db:
        db.execute("CREATE TABLE t AS SELECT 7")
    with closing(sqlite3.connect(read_only_uri(odd), uri=True)) as db:
        assert db.execute("SELECT * FROM t").fetchall() == [(7,)]


def test_a_path_outside_the_folder_never_reaches_the_file_system(here, monkeypatch):
    folder, asked = Folder(str(here)), []

    def stat(path):
        asked.append(path)
        raise FileNotFoundError

    with monkeypatch.context() as patched:
        patched.setattr(os, "stat", stat)
        found = [folder.get(key) for key in ("//server/share/i.png", "../i.png", "i.png")]
    assert (found, asked) == ([None] * 3, [str(here / "i.png")])


def test_an_archives_own_asset_comes_first_and_paths_stay_in_their_zip(here):
    def crawl(n):
        return record(f"http://x.org/{n}", "<img src=/i>") + record(
            "http://x.org/i", png(n, 1), "image/png"
        )

    files = {"1.warc": crawl(1), "2.warc": crawl(2), "a.zip": zipped({"p": "<img src=i.png>"})}
    pages, _ = read(here, files | {"b.zip": zipped({"i.png": png(3, 1)}), "i.png": png(4, 1)})
    widths = {name: page.features["image_mean_width"] for name, page in pages.items()}
    assert widths == {"http://x.org/1": 1, "http://x.org/2": 2, "p": None}


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (record(URL, "gone", status=404), "answered 404"),
        (record(URL, b"%PDF-1.4"), "not HTML but a PDF"),
        (record(URL, "plain words", "text/plain"), "--include text reads it"),
        (record(URL, "<p>hal", warc={"WARC-Truncated": "length"}), "only part"),
        (record(URL, "", Content_Length=500), "at 0 of 500 bytes"),
        (record(URL, "<p>hal", Content_Length=500), "at 6 of 500 bytes"),
        (record(URL, b"6\r\n<p>hal\r\n", Transfer_Encoding="chunked"), "cut short"),
        (record(URL, "%!PS", "application/postscript"), "not HTML but application/postscript"),
        (record(URL, status=302), "answered 302"),
        (record(URL, b"ff\r\n<p>hal", Transfer_Encoding="chunked"), "cut short"),
        (record(URL, gzip.compress(b"<p>hal")[:-9], Content_Encoding="gzip"), "cut short"),
        (record(URL, "<p>hal").replace(b"hal", b"half and more"), "longer than it says"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_capture_that_is_not_a_whole_page_is_a_problem(here, bad, reason):
    pages, problems = read(here, {"a.warc": bad + record("http://x.org/good", "a b")})
    assert words(pages) == {"http://x.org/good": 2}
    assert list(problems) == [URL]
    assert reason in problems[URL]


def test_a_page_captured_twice(here):
    archive = warc(record(URL, "x", status=503), *(record(URL, text) for text in ("a", "a b", "a")))
    pages, problems = read(here, {"a.warc": archive})
    assert (words(pages), problems) == ({URL: 1, f"{URL} (capture 2)": 2}, {})


THREE = {f"{n}.html": " ".join(f"w{n * i}" for i in range(200)) for n in (1, 2, 3)}
THREE_RECORDS = [record(f"http://x.org/{name}", text) for name, text in THREE.items()]
WHOLE = {
    "a.warc": warc(*THREE_RECORDS),
    "a.warc.gz": warc_gz(*THREE_RECORDS),
    "a.arc": arc({f"http://x.org/{name}": ("text/html", text) for name, text in THREE.items()}),
    "a.tar": tarred(THREE).rstrip(b"\0"),
    "a.tgz": gzip.compress(tarred(THREE), mtime=0),
    "a.zip": zipped(THREE),
    "a.jsonl": json_lines({"url": name, "html": text} for name, text in THREE.items()),
    "a.parquet": parquet([{"url": name, "html": text} for name, text in THREE.items()]),
    "a.mhtml": mhtml({URL: ("text/html", THREE["1.html"])}),
    "a.html.gz": gzip.compress(THREE["1.html"].encode(), mtime=0),
}


@pytest.mark.parametrize("name", WHOLE)
def test_a_truncated_archive_is_a_problem_and_its_whole_pages_are_kept(here, name):
    pages, problems = read(here, {name: WHOLE[name][:-100]})
    kept = 0 if name in ("a.zip", "a.parquet", "a.mhtml", "a.html.gz") else 2
    assert list(words(pages).values()) == [200] * kept
    assert problems


def test_a_record_that_fails_its_checksum_is_not_stored(here):
    good, bad = (gzip.compress(each, compresslevel=0) for each in THREE_RECORDS[:2])
    pages, problems = read(here, {"a.warc.gz": good + bad.replace(b"w2 w4", b"w2-w5") + good})
    assert list(pages) == ["http://x.org/1.html"]
    assert list(problems) == ["http://x.org/2.html", "a.warc.gz"]


@pytest.mark.parametrize("name", WHOLE)
@given(data=st.data())
def test_arbitrary_bytes_never_crash_extraction(name, data):
    whole = WHOLE[name]
    start = data.draw(st.integers(0, 400) | st.integers(0, len(whole)))
    skipped = data.draw(st.sampled_from([0, 1, 7, 300, len(whole)]))
    mangled = whole[:start] + data.draw(st.binary(max_size=40)) + whole[start + skipped :]
    with tempfile.TemporaryDirectory() as folder:
        pages, problems = read(Path(folder), {name: mangled})
    assert pages or problems
    assert not [reason for reason in problems.values() if "extraction failed" in reason]


def test_singlefile_gives_its_url_and_its_shared_images(here):
    image = f"data:image/png;base64,{base64.b64encode(png(12, 8)).decode()}"
    blank = """'data:image/svg+xml,<svg width="12" height="8"><rect fill-opacity="0"/></svg>'"""
    html = f"""<!--\n Page saved with SingleFile \n url: https://x.org/a \n saved date: x\n-->
        <style>:root{{--sf-img-0: url("{image}")}} p{{background-image:var(--sf-img-0)}}</style>
        <img src={blank} style="background-image:var(--sf-img-0)!important">"""
    page = read(here, {"a.html": html})[0]["a.html"]
    assert page.links.url == "https://x.org/a"
    measures = ("images", "image_bytes", "bg_images", "bg_image_mean_width")
    assert [page.features[name] for name in measures] == [1, len(png(12, 8)), 1, 12]


def test_mhtml_parts_by_content_id(here):
    parts = {**SITE, URL: ("text/html", "<link rel=stylesheet href=cid:s@blink>")}
    parts["cid:s@blink"] = ("text/css", "body { background: url(back.png) }")
    assert read(here, {"a.mht": mhtml(parts)})[0]["a.mht"].features["bg_image_mean_width"] == 7


def test_names_that_climb_out_of_a_zip_touch_no_file(here):
    write(here, {"outside.png": png(5, 5)})
    pages, _ = read(here, {"a.zip": zipped({"../../p.html": f"<img src={here}/outside.png>"})})
    assert pages["p.html"].features["image_bytes"] is None
    assert not [*here.rglob("p.html"), *here.parent.glob("p.html")]


BIG = "w " * 600


@pytest.mark.parametrize(
    "files",
    [
        {"big.html": BIG, "ok": "<p>x"},
        {"big.html.gz": gzip.compress(BIG.encode()), "ok": "<p>x"},
        {"a.zip": zipped({"big.html": BIG, "ok": "<p>x"})},
        {"a.tar": tarred({"big.html": BIG, "ok": "<p>x"})},
        {"a.warc": record("http://big/", BIG) + record("http://ok/", "x")},
        {
            "a.warc": record("http://big/", brotli.compress(BIG.encode()), Content_Encoding="br"),
            "ok": "<p>x",
        },
        {"a.jsonl": json_lines([{"url": "big", "html": BIG}, {"url": "ok", "html": "x"}])},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_page_past_the_limit_is_refused_by_name(here, monkeypatch, files):
    monkeypatch.setattr(limits, "PAGE_BYTES", 1000)
    pages, problems = read(here, files)
    [(name, reason)] = problems.items()
    assert ("big" in name, "larger than the limit" in reason, len(pages)) == (True, True, 1)


def test_unpacking_and_nesting_have_limits(here, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10**6)
    bomb = gzip.compress(tarred({"ok": "<p>x", **{f"{n}.png": bytes(10**6) for n in range(3)}}))
    nest = zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({"p": "x"})})})})
    pages, problems = read(here, {"a.tgz": bomb, "a.zip": nest})
    assert list(pages) == ["ok"]
    assert "unpacks to more than the limit" in problems["a.tgz"]
    assert "nested past the limit" in problems["d.zip"]


@pytest.mark.parametrize("sides", [(13_000, 13_000), (60_000, 60_000), (2_000_000, 1)])
def test_an_image_past_the_limit_is_named_and_its_page_kept(here, sides):
    header = b"IHDR" + struct.pack(">II", *sides) + png(1, 1)[24:29]
    huge = png(1, 1)[:12] + header + struct.pack(">I", zlib.crc32(header)) + png(1, 1)[33:]
    html = "<img src=huge.png><img width=40 height=2><img src=w.gif width=999999999>"
    page = read(here, {"p": html, "huge.png": huge})[0]["p"]
    assert (page.features["images"], page.features["image_mean_width"]) == (3, 40)
    assert ["huge.png" in page.shortfalls[0], "w.gif" in page.shortfalls[1]] == [True, True]
    assert all("limit" in shortfall for shortfall in page.shortfalls)
