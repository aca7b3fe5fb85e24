"""Real archives and saves, against counts made from their bytes without relctx's readers."""

import csv
import gzip
import re
import tarfile
import zipfile

import pytest

import relctx
from relctx_extractors.sources.inventory import Inventory
from support import rows, shared

PAGES = {
    "warc/clueweb-quirk.warc.gz": 29,
    "warc/example-iana.org-chunked.warc": 1,
    "warc/example-wget-1-14.warc.gz": 1,
    "warc/example.arc.gz": 1,
    "warc/example.warc.gz": 1,
    "warc/iana.warc.gz": 16,
    "warc/warcfile.warc.gz": 16,
    "wacz/example.wacz": 1,
    "wacz/valid_example_1.wacz": 1,
}
SAVES = {"mhtml": 3, "save-complete": 2, "singlefile": 1}


def html_responses(path):
    data = path.read_bytes()
    if path.suffix == ".wacz":
        with zipfile.ZipFile(path) as archive:
            [data] = (archive.read(name) for name in archive.namelist() if "archive/" in name)
    if data.startswith(b"\x1f\x8b"):
        data = gzip.decompress(data)
    records = [each for each in re.split(rb"(?m)^WARC/", data) if b"Type: revisit" not in each]
    answer = re.compile(rb"(?im)^HTTP/1.. 200.*\n(?:.{2,}\n)*?content-type: text/html")
    return sum(answer.search(each) is not None for each in records)


@pytest.fixture(scope="module")
def select(tmp_path_factory):
    db = tmp_path_factory.mktemp("containers") / "all.duckdb"
    relctx.extract_pages(shared("data/containers"), db=db)
    return lambda sql: rows(relctx.query(sql, db=db))


@pytest.mark.parametrize(("name", "count"), PAGES.items())
def test_an_archives_pages(select, name, count):
    assert html_responses(shared(f"data/containers/{name}")) == count
    assert select(f"select count(*) from pages where source like '%/{name}%'") == [(count,)]


def test_every_page_is_stored_with_a_url(select):
    total = sum(PAGES.values()) + sum(SAVES.values())
    assert select("select count(*), count(url) from pages") == [(total, total)]
    assert select("from extraction_problems") == []


def test_cluewebs_first_page_is_plain_though_it_claims_gzip(select):
    sql = "select encoding, url from pages where name = 'clueweb09-ja0016-50-00000'"
    [(encoding, url)] = select(sql)
    assert (encoding, url.split("/")[2]) == ("euc-jp", "www.uraharajuku.st")


def test_one_page_is_the_same_in_arc_and_in_plain_and_gzipped_bodies(select):
    sql = "select count(*), count(distinct content_hash) from pages where name = 'http://example.com/'"
    assert select(sql) == [(3, 1)]


def test_saved_images_are_found(select):
    files = shared("data/containers/save-complete/books").glob("*_files/*.jpg")
    sql = "select images, image_bytes from features where name like '{}%'"
    assert select(sql.format("save-complete/books")) == [(20, sum(f.stat().st_size for f in files))]
    # The sizes of its six images, as warcio's own reader gives them.
    sizes = [9341, 14799, 4690, 8775, 31076, 2860]
    assert select(sql.format("https://webrecorder.net")) == [(6, sum(sizes))]


def test_every_html_file_of_the_real_collections_is_a_page(here):
    """HTTrack's 14 stubs are redirects. Of Syskill and Webert's files, 10 have no tag at all."""
    loose = [*shared("data/pages").glob("*.html"), *shared("data/encoding/undeclared").iterdir()]
    loose += (file for file in shared("data/syskill-webert").glob("*/*") if file.name != "index")
    expected = {str(file.resolve()) for file in loose}
    tars = [shared(f"data/{name}/pages.tar.xz") for name in ("health-pages", "ms-credibility")]
    for path in tars:
        with tarfile.open(path) as tar:
            for file in filter(tarfile.TarInfo.isfile, tar):
                if b"<TITLE>Page has moved</TITLE>" not in tar.extractfile(file).read():
                    expected.add(f"{path.resolve()}/{file.name}")
    folders = [shared(f"data/{name}") for name in ("pages", "encoding", "syskill-webert")]
    inventory = Inventory([*folders, *tars])
    inventory.survey(inventory.containers, here)
    assert len(expected) == 95 + 15 + 341 + 360 + 919
    assert {location.source for location in inventory.locations} == expected
    assert len(inventory.redirects) == 14


def test_an_httrack_mirror_matches_its_ratings_by_url_alone():
    folder = shared("data/ms-credibility")
    relctx.extract_pages(folder / "pages.tar.xz")
    ratings = folder / "web_credibility_1000_url_ratings.xls"
    relctx.import_judgements(ratings, columns={"relevance": "Likert Rating"}, relevant="4,5")
    matched = rows(relctx.query("select page, name from judgements join pages using (page_id)"))
    with open(folder / "judgements.csv", encoding="utf-8") as table:
        known = {(row["url"], f"pages/{row['file']}") for row in csv.DictReader(table)}
    assert len(matched) >= 912
    assert known <= set(matched)
