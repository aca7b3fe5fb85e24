"""A page stays the same page wherever its project lies."""

import logging
import os
import shutil
from functools import cache
from pathlib import Path

import duckdb
import pytest

import relctx
from released.fixture import unpack
from saving import json_lines, record, zipped
from support import mentions, rows, write

NAMES = ["1.html", "2.html", "3.html", "4.html"]
STUDY = "page,relevant\n" + "".join(f"{name},1\n" for name in NAMES)
SAVED = {
    "pages": lambda texts: {f"pages/{name}": text for name, text in texts.items()},
    "pages.zip": lambda texts: {"pages.zip": zipped(texts)},
    "pages.jsonl": lambda texts: {
        "pages.jsonl": json_lines({"id": name, "html": text} for name, text in texts.items())
    },
    "pages.warc": lambda texts: {
        "pages.warc": b"".join(
            record(f"http://x.org/{name}", text, warc={"WARC-TREC-ID": name})
            for name, text in texts.items()
        )
    },
}
TEXTS = {name: f"<p>page{name[0]}" for name in NAMES}
EDITED = TEXTS | {"2.html": "<p>three new words"}
MATCHED = [(name, page_id, 1) for page_id, name in enumerate(NAMES, 1)]
MATCHED_AFTER_EDIT = [(name, i, 3 if name == "2.html" else 1) for name, i, _ in MATCHED]
travels = pytest.mark.parametrize("travel", [shutil.copytree, shutil.move])


@pytest.fixture(autouse=True)
def here(here, monkeypatch):
    """Every test works at the same path, so that tests which start alike can share that start."""
    folder = here.with_name("moves")
    folder.mkdir()
    monkeypatch.chdir(folder)
    yield folder
    os.chdir(folder.parent)
    shutil.rmtree(folder)


def extract(*paths, db, **options):
    return list(relctx.extract_pages(paths, db=db, jobs=1, **options)["outcome"])


def start(folder, saved="pages", db="w.duckdb", study=STUDY):
    write(folder, {**SAVED[saved](TEXTS), "study.csv": study})
    is_link = Path(folder, saved).is_symlink()
    write(folder, {db: first_warehouse(folder, saved, db, study, is_link)})


@cache
def first_warehouse(folder, saved, db, study, is_link):
    """The bytes of the warehouse once it is filled. The last two arguments tell starts apart."""
    Path(folder, db).parent.mkdir(exist_ok=True)
    extract(f"{folder}/{saved}", db=f"{folder}/{db}")
    relctx.import_judgements(f"{folder}/study.csv", db=f"{folder}/{db}")
    return Path(folder, db).read_bytes()


def matches(db):
    sql = "select name, page_id, text_words from judgements join features using (page_id)"
    return sorted(rows(relctx.query(sql, db=db)))


def sources(db):
    return list(relctx.query("select source from pages order by page_id", db=db)["source"])


def assert_all_in(folder, db):
    assert [source.startswith(str(folder)) for source in sources(db)] == [True] * 4


@travels
@pytest.mark.parametrize("saved", SAVED)
def test_a_project_is_copied_or_moved_and_a_page_edited(here, travel, saved, caplog):
    start("old", saved)
    travel("old", "deep/er/new")
    write("deep/er/new", SAVED[saved](EDITED))
    db = "deep/er/new/w.duckdb"
    outcomes = extract(f"deep/er/new/{saved}", db=db)
    assert outcomes == ["unchanged", "extracted", "unchanged", "unchanged"]
    assert matches(db) == MATCHED_AFTER_EDIT
    assert_all_in(here / "deep/er/new" / saved, db)
    assert caplog.text == ""


@travels
@pytest.mark.parametrize("db", ["w.duckdb", "results/w.duckdb"])
def test_every_page_may_be_edited_wherever_the_warehouse_lies_in_the_project(here, travel, db):
    start("old", db=db)
    travel("old", "new")
    write("new", SAVED["pages"](dict.fromkeys(NAMES, "two words")))
    extract("new/pages", db=f"new/{db}")
    assert matches(f"new/{db}") == [(name, page_id, 2) for name, page_id, _ in MATCHED]
    assert_all_in(here / "new", f"new/{db}")


@pytest.mark.parametrize("travel", [shutil.copy, shutil.move])
def test_a_warehouse_that_travels_alone_keeps_its_pages_where_they_are(here, travel):
    start("old")
    travel("old/w.duckdb", "w.duckdb")
    assert len(relctx.remove_data(missing_pages=True, db="w.duckdb")) == 0
    assert extract("old/pages", db="w.duckdb") == ["unchanged"] * 4
    assert_all_in(here / "old", "w.duckdb")


def test_a_warehouse_moved_among_other_pages_of_the_same_names_keeps_its_own(here):
    start("old")
    write("other", SAVED["pages"](dict.fromkeys(NAMES, "another study")))
    shutil.move("old/w.duckdb", "other")
    extract("other/pages", db="other/w.duckdb")
    folders = [Path(source).parent.parent.name for source in sources("other/w.duckdb")]
    assert folders == ["old"] * 4 + ["other"] * 4


@travels
def test_pages_outside_the_project_stay_and_those_inside_go_along(here, travel):
    start("old")
    extract(write("data", {"far.html": "far"}), db="old/w.duckdb")
    travel("old", "a/new")
    assert extract("data", "a/new/pages", db="a/new/w.duckdb") == ["unchanged"] * 5
    assert sources("a/new/w.duckdb")[3:] == [
        str(here / "a/new/pages/4.html"),
        str(here / "data/far.html"),
    ]


@pytest.mark.parametrize(("old", "new"), [("pages", "saved"), ("pages.warc", "crawl.warc")])
def test_pages_that_move_alone_are_recognised_although_one_is_edited(here, old, new):
    start(".", old)
    write(here, SAVED[old](EDITED))
    os.rename(old, new)
    assert extract(new, db="w.duckdb").count("unchanged") == 3
    assert matches("w.duckdb") == MATCHED_AFTER_EDIT
    assert_all_in(here / new, "w.duckdb")


def test_another_study_does_not_replace_deleted_pages_of_the_same_names(here, caplog):
    start(".")
    shutil.rmtree("pages")
    extract(write("other", {name: f"other {name}" for name in NAMES}), db="w.duckdb")
    assert len(sources("w.duckdb")) == 8
    assert mentions(caplog.text, "judgements", "no longer match", ": 4")


def test_a_copy_may_go_on_with_the_pages_of_the_original(here):
    """As a script with an absolute path does."""
    start("old")
    shutil.copytree("old", "new")
    for folder in ("old", "new", "old"):
        assert extract(f"{folder}/pages", db="new/w.duckdb") == ["unchanged"] * 4
        assert_all_in(here / folder, "new/w.duckdb")


def test_other_pages_in_the_old_place_are_new_pages(here):
    start("old")
    shutil.move("old", "new")
    write("old", SAVED["pages"](dict.fromkeys(NAMES, "next year")))
    extract("old/pages", db="new/w.duckdb")
    words = relctx.query("select text_words from features order by page_id", db="new/w.duckdb")
    assert list(words["text_words"]) == [1] * 4 + [2] * 4


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
@pytest.mark.parametrize("keeps_links", [True, False])
def test_a_project_whose_pages_are_a_link(here, keeps_links):
    write("data", SAVED["pages"](TEXTS))
    (write("old", {"study.csv": STUDY}) / "pages").symlink_to(here / "data/pages")
    start("old")
    shutil.copytree("old", "new", symlinks=keeps_links)
    write("new", SAVED["pages"](EDITED))
    extract("new/pages", db="new/w.duckdb")
    assert matches("new/w.duckdb") == MATCHED_AFTER_EDIT
    assert_all_in(here / ("data" if keeps_links else "new"), "new/w.duckdb")


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_project_reached_through_a_link_has_not_moved(here, caplog):
    start("old")
    Path("link").symlink_to("old")
    with caplog.at_level(logging.INFO):
        assert extract("link/pages", db="link/w.duckdb") == ["unchanged"] * 4
    [summary] = caplog.messages
    assert mentions(summary, " 0 extracted", " 4 unchanged", " 0 not read")


def test_listed_urls_and_problems_go_along(here):
    start("old")
    write("old", {"pages/scan.html": b"%PDF-1.4", "urls.csv": "file,url\n2.html,http://x.org/2"})
    extract("old/pages", db="old/w.duckdb", urls="old/urls.csv")
    shutil.copytree("old", "new")
    extract(write("new", SAVED["pages"](EDITED)) / "pages", db="new/w.duckdb")
    sql = """
        select source, url from pages where url is not null
        union all select source, null from extraction_problems order by 1
    """
    assert rows(relctx.query(sql, db="new/w.duckdb")) == [
        (str(here / "new/pages/2.html"), "http://x.org/2"),
        (str(here / "new/pages/scan.html"), None),
    ]


def test_ids_that_hold_the_old_folder_still_match(here):
    ids = [here / "old/pages/1.html", "old/pages/2.html", "old\\pages\\3", "pages/4.html"]
    start("old", study="page,relevant\n" + "".join(f"{each},1\n" for each in ids))
    for old, new in (("old", "new"), ("new", "newer")):
        shutil.move(old, new)
        extract(f"{new}/pages", db=f"{new}/w.duckdb")
        assert matches(f"{new}/w.duckdb") == MATCHED


def test_a_project_from_windows_leaves_the_pages_of_another_drive_where_they_are(here):
    start(".")
    with duckdb.connect("w.duckdb") as client:
        client.execute(r"""
            update _state set own_path = 'C:\study\w.duckdb';
            update _pages set source = if(page_id < 4, 'c:', 'D:') || '\study\pages\' || name;
            update _pages set file = source;
        """)
    relctx.import_judgements("study.csv", db="w.duckdb")
    expected = [*(str(here / "pages" / name) for name in NAMES[:3]), r"D:\study\pages\4.html"]
    assert sources("w.duckdb") == expected


def test_a_page_that_gets_a_namesake_is_reported(here, caplog):
    start(".", study="page,relevant\n1.html,1\n1.html,0\n2,1\n3.html,1")
    extract(write("more", {"1.html": "a namesake", "2": "<p>a closer name"}), db="w.duckdb")
    assert mentions(caplog.text, "no longer match", ": 2,", '"1.html"', "2 files")
    assert mentions(caplog.text, "match another page", ": 1,", '"2"')


def released_project(folder):
    """The saved warehouse of format 1, with its pages beside it, as if it had been made there."""
    texts = {
        f"pages/{n}.html": f"<link rel=canonical href=http://h{n % 3}.example/{n}>"
        f"<a href=/{n % 9}>more</a><p>Page {n}" + "<hr>" * (3 * (n % 2) + n % 3)
        for n in range(40)
    }
    write(folder, texts | {"pages/scan.html": b"%PDF-1.4", "other.csv": "page,relevant\nx,1"})
    unpack(1, folder / "w.duckdb")
    with duckdb.connect(folder / "w.duckdb") as client:
        for table in ("_pages", "_problems"):
            sql = f"update {table} set source = $folder || source, file = $folder || file"
            client.execute(sql, {"folder": str(folder)})


@pytest.fixture(scope="module")
def released_matches(tmp_path_factory):
    """The name and the id of each judgement's page in that warehouse."""
    db = tmp_path_factory.mktemp("released") / "w.duckdb"
    unpack(1, db)
    return [match[:2] for match in matches(db)]


@travels
@pytest.mark.parametrize("upgraded_in", ["old", "new", None])
def test_a_warehouse_of_the_first_format_follows_its_project(
    here, released_matches, travel, upgraded_in
):
    released_project(here / "old")
    if upgraded_in == "old":
        relctx.import_judgements("old/other.csv", db="old/w.duckdb")
    travel("old", "new")
    if upgraded_in == "new":
        relctx.import_judgements("new/other.csv", db="new/w.duckdb")
    write("new", {"pages/7.html": "edited"})
    Path("new/pages/8.html").unlink()
    extract("new/pages", db="new/w.duckdb")
    assert [match[:2] for match in matches("new/w.duckdb")] == released_matches
    sql = "select source from pages union all select source from extraction_problems"
    found = relctx.query(sql, db="new/w.duckdb")["source"]
    assert [Path(source).parent for source in found] == [here / "new/pages"] * 41
    removed = relctx.remove_data(missing_pages=True, db="new/w.duckdb")
    assert list(removed["name"]) == [str(here / "new/pages/8.html")]


def test_the_pages_of_a_moved_first_format_are_not_removed_as_missing(here):
    released_project(here / "old")
    shutil.move("old", "new")
    with pytest.raises(relctx.InputError, match="seems to have moved"):
        relctx.remove_data(missing_pages=True, db="new/w.duckdb")


def test_a_second_copy_of_the_pages_is_not_a_move_in_the_first_format_either(here):
    released_project(here / "old")
    shutil.copytree("old/pages", "old/second/pages")
    extract("old/second/pages", db="old/w.duckdb")
    assert len(sources("old/w.duckdb")) == 80
