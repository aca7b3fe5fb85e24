import re
import shlex
from pathlib import Path

import duckdb
import pytest

import relctx
from relctx.report.sections import SECTIONS
from relctx_warehouse.connection import reading, writing
from released.fixture import RELEASED_FORMATS, contents, unpack
from reports import text_of
from support import rows, write


@pytest.fixture(params=RELEASED_FORMATS)
def expected(request, here):
    return unpack(request.param, here / "relctx.duckdb")


def upgrade():
    """Otherwise each command that reads would upgrade a copy of its own."""
    with writing(Path("relctx.duckdb")):
        pass


def test_an_upgraded_warehouse_has_the_columns_of_a_new_one(expected, here):
    """This fails if a released step, or the catalogue, changes without a new step."""
    assert 1 in RELEASED_FORMATS
    write(here, {"study.csv": "page,relevant\na,1\n"})
    relctx.import_judgements("study.csv", db="new.duckdb")
    sql = """
        select table_name, column_name, data_type, is_nullable from duckdb_columns
        where not internal and table_name <> 'judgements' order by all
    """
    assert rows(relctx.query(sql)) == rows(relctx.query(sql, db="new.duckdb"))


def test_a_released_warehouse_opens_whole(expected):
    assert all(view["rows"] for view in expected.values())
    assert contents("relctx.duckdb", expected) == expected


def test_a_released_run_is_reported_only_once_it_is_repeated_by_todays_method(expected, cli):
    methods = {each.analysis.command: each.analysis.method for each in SECTIONS if each.analysis}
    typed = {
        "effects": "effects --by phase --resamples 99",
        "contexts": "contexts --by phase --repeats 1",
        "impact": "impact --by phase --permutations 3",
    }
    stored = rows(relctx.query("select command, coalesce(settings ->> 'method', '1') from runs"))
    outdated = {typed[name] for name, method in stored if int(method) != methods[name]}
    advised = re.findall(r"To repeat it: relctx (.*)", cli("report").err)
    assert set(advised) == outdated
    for command in advised:
        assert cli(*shlex.split(command), "--jobs", "1").code == 0
    assert (cli("report").code, "To repeat" in text_of("report.html", "findings")) == (0, False)
    assert "points" in text_of("report.html", "gains")
    assert len(relctx.query("from runs")) == len(stored) + len(advised)


def test_work_goes_on_in_a_released_warehouse(expected, here):
    relctx.extract_pages(write(here, {"new/gone.html": "<hr>"}) / "new")
    gains = relctx.context_gains(study="study", repeats=1, folds=3, jobs=1)
    assert list(gains["documents"].unique()) == [41]
    assert len(relctx.query("from runs")) == expected["runs"]["rows"] + 1


def test_the_export_holds_every_view_as_it_is(expected, cli, here):
    assert cli("export", "it's here").code == 0
    upgrade()
    views = set(relctx.query("select view_name from duckdb_views")["view_name"])
    views.remove("_page_values")  # It is private.
    assert {file.stem for file in (here / "it's here").iterdir()} == views >= set(expected)
    with duckdb.connect() as client, reading(here / "relctx.duckdb") as stored:
        for view in views:
            exported = client.execute(
                "from read_parquet(?) order by all", [f"it's here/{view}.parquet"]
            )
            assert rows(exported.df()) == rows(stored.sql(f"from {view} order by all").df())
    assert cli("export", "relctx.duckdb").code == 2


def test_an_export_replaces_only_an_export(expected, cli, here):
    upgrade()
    assert [cli("export", "a[1]").code for _ in range(2)] == [0, 0]
    duckdb.sql("select 1 as mine").write_parquet("a[1]/pages.parquet")
    before = {file: file.stat().st_mtime_ns for file in (here / "a[1]").iterdir()}
    for folder, cause in (("a[1]", "did not write it"), ("", "empty"), ("\udcff", "not UTF-8")):
        result = cli("export", folder)
        assert (result.code, cause in result.err) == (2, True)
    assert {file: file.stat().st_mtime_ns for file in (here / "a[1]").iterdir()} == before
