import os
import shutil

import duckdb
import pytest

import relctx
from projects import copy_project
from released.fixture import unpack
from saving import record, zipped
from support import mentions, rows, write


def select(sql):
    return rows(relctx.query(sql))


def names():
    return [name for (name,) in select("select name from pages order by 1")]


@pytest.fixture(scope="module")
def linked_project(tmp_path_factory):
    """Page a links to b, and c stands alone."""
    pages = {f"p/{n}": f"<link rel=canonical href=http://x.org/{n}><p>{n}" for n in "abc"}
    pages["p/a"] += "<a href=/b>"
    study = "page,relevant,task\na,1,x\nb,0,x\nb,1,y\nc,1,y"
    folder = write(tmp_path_factory.mktemp("linked"), pages | {"s.csv": study})
    relctx.extract_pages(folder / "p", db=folder / "relctx.duckdb", jobs=1)
    relctx.import_judgements(folder / "s.csv", db=folder / "relctx.duckdb")
    return folder


@pytest.fixture
def linked(linked_project, here):
    copy_project(linked_project, here)


def test_removing_a_page_updates_matches_and_ranks_and_says_so(linked, here, cli):
    result = cli("remove", "--pages", "p/b", "--format", "csv")
    assert result.out.splitlines()[1].startswith(f"page,{here / 'p/b'},")
    assert "Removed 1 page." in result.err
    assert mentions(result.err, "judgements", "no longer match", ": 2")
    assert select("select name, pagerank from features order by 1") == [("a", 1), ("c", 1)]
    assert select("select page from judgements where page_id is null") == [("b",), ("b",)]
    assert (here / "p/b").exists()


def test_the_id_of_a_removed_page_is_not_used_again(linked):
    relctx.remove_data(pages="p/c")
    relctx.extract_pages("p", jobs=1)
    assert select("select page_id from judgements where page = 'c'") == [(4,)]


@pytest.fixture(scope="module")
def nested_project(tmp_path_factory):
    files = {
        "p/sub/a.html": "x",
        "p/sub2/a.html": "x",
        "p/a.zip": zipped({"in/b.html": "x"}),
        "p/a.warc": record("http://x/", "x") + record("http://x/a", "x"),
        "p2/z.html": "x",
    }
    folder = write(tmp_path_factory.mktemp("nested"), files)
    relctx.extract_pages([folder / "p", folder / "p2"], db=folder / "relctx.duckdb", jobs=1)
    return folder


@pytest.mark.parametrize(
    ("path", "kept"),
    [
        ("p", ["z.html"]),
        ("p/sub/", ["http://x/", "http://x/a", "in/b.html", "sub2/a.html", "z.html"]),
        ("p/a.zip/in", ["http://x/", "http://x/a", "sub/a.html", "sub2/a.html", "z.html"]),
        ("p/a.warc", ["in/b.html", "sub/a.html", "sub2/a.html", "z.html"]),
        ("p/a.warc#http://x/", ["http://x/a", "in/b.html", "sub/a.html", "sub2/a.html", "z.html"]),
    ],
)
def test_a_path_names_a_folder_an_archive_or_a_part_of_one(nested_project, here, path, kept):
    copy_project(nested_project, here)
    shutil.rmtree("p")
    relctx.remove_data(pages=path)
    assert names() == kept


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_removing_a_link_keeps_its_target(linked, here):
    (here / "p/d").symlink_to("a")
    relctx.extract_pages("p", jobs=1)
    relctx.remove_data(pages="p/d")
    assert names() == ["a", "b", "c"]


def test_missing_pages_are_those_gone_from_the_disk_or_from_their_archive(here):
    files = {"p/a.html": "x", "p/gone.html": "y", "p/scan.html": b"%PDF-1.4"}
    members = {"kept.html": "x", "back.html": "y"}
    write(here, files | {"p/a.zip": zipped(members | {"dropped.html": "z"})})
    relctx.extract_pages("p", jobs=1)
    for content in ({"kept.html": "x"}, members):
        relctx.extract_pages(write(here, {"p/a.zip": zipped(content)}) / "p", jobs=1)
    for name in ("gone", "scan"):
        (here / f"p/{name}.html").unlink()
    removed = relctx.remove_data(missing_pages=True)
    assert [(kind, os.path.basename(name)) for kind, name, _ in rows(removed)] == [
        ("page", "dropped.html"),
        ("page", "gone.html"),
        ("problem", "scan.html"),
    ]
    assert names() == ["a.html", "back.html", "kept.html"]


def test_a_name_that_is_not_utf8_is_not_taken_for_missing(here):
    try:
        write(here / "p", {os.fsdecode(b"caf\xe9.html"): "x"})
    except OSError:
        pytest.skip("this file system allows only UTF-8 names")
    relctx.extract_pages("p", jobs=1)
    assert len(relctx.remove_data(missing_pages=True)) == 0
    assert len(relctx.remove_data(pages=os.fsdecode(b"p/caf\xe9.html"))) == 1


def test_a_study_takes_its_contexts_and_the_urls_that_it_gave(here):
    tables = {"s.csv": "page,url,relevant,task\na,http://x.org/,1,x", "t.csv": "page,relevant\na,0"}
    relctx.extract_pages(write(here, {"p/a": "<p>x", **tables}) / "p", jobs=1)
    for table in tables:
        relctx.import_judgements(table)
    assert rows(relctx.remove_data(study="s")) == [("study", "s", "1 judgement")]
    assert "task" not in relctx.query("from judgements")
    assert select("select study, url from judgements join pages using (page_id)") == [("t", None)]


def test_a_run_goes_from_every_table_and_its_id_is_not_used_again(here):
    unpack(1, "relctx.duckdb")
    with duckdb.connect("relctx.duckdb") as client:
        for table in ("_of_a_later_analysis", "mine"):
            client.execute(f"create table {table} as select unnest([1, 2]) as run_id")
    assert rows(relctx.remove_data(run=[1, 2])) == [
        ("run", "1", "contexts"),
        ("run", "2", "impact"),
    ]
    tables = select("select table_name from duckdb_columns where column_name = 'run_id'")
    assert [name for (name,) in tables if select(f"from {name} limit 1")] == ["mine"]
    relctx.context_gains(repeats=1, jobs=1)
    assert select("select run_id from runs") == [(3,)]


def test_the_runs_of_a_removed_study_go_with_it(here, cli):
    unpack(1, "relctx.duckdb")
    assert "runs: 1 and 2" in cli("remove", "--study", "study").err
    assert select("from runs") == select("from context_gains") == select("from predictions") == []
    assert select("from judgements") == select("from custom_features") == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give --study, --run"),
        (["--pages", "p/a", "--study", "t"], "Give --study one of: s."),
        (["--study", "s", "--run", "9" * 30], "holds no run"),
        (["--pages", "p/a", "--pages", "q"], 'No stored page lies at "q"'),
        (["--pages", ""], 'No stored page lies at ""'),
        (["--pages", "#"], 'No stored page lies at "#"'),
        (["--pages", "n" * 300], "No stored page lies at"),
        (["--missing-pages", "--db", "typo.duckdb"], "no warehouse here"),
    ],
)
def test_a_mistake_removes_nothing(linked, here, cli, arguments, message):
    result = cli("remove", *arguments)
    assert (result.code, message in result.err) == (2, True)
    assert select("select count(page_id) from judgements") == [(4,)]
    assert not (here / "typo.duckdb").exists()


def test_removal_does_not_pass_an_unfinished_extraction_as_finished(linked):
    with duckdb.connect("relctx.duckdb") as client:
        client.execute("update _state set settled = false")
    relctx.remove_data(pages="p/a")
    with pytest.raises(relctx.InputError, match="did not finish"):
        relctx.context_groups()
