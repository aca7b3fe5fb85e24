import gzip
import json

import duckdb
import pytest

import relctx
from relctx_warehouse.schema import FORMAT_VERSION
from released.fixture import HERE, contents
from released.surface import PINNED, surface
from support import rows, write


def test_the_public_surface_is_the_pinned_one():
    """A line may be added, and a table may gain columns at its end. Nothing else may change."""
    assert surface() == PINNED.read_text().splitlines()


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def expected(request, here):
    write(
        here,
        {
            "relctx.duckdb": gzip.decompress(
                (HERE / f"format-{request.param}.duckdb.gz").read_bytes()
            )
        },
    )
    return json.loads((HERE / f"format-{request.param}.json").read_text())


def test_a_released_warehouse_opens_whole(expected):
    assert all(own["rows"] for own in expected.values())
    assert {
        view: contents(None, view, own["columns"]) for view, own in expected.items()
    } == expected


def test_work_goes_on_in_a_released_warehouse(expected, here, caplog):
    assert "Relevance can be predicted" in relctx.write_report().read_text("utf-8")
    assert "changed" not in caplog.text
    relctx.extract_pages(write(here, {"new/gone.html": "<hr>"}) / "new")
    assert list(relctx.context_gains(repeats=1)["documents"].unique()) == [41]
    assert len(relctx.query("from runs")) == expected["runs"]["rows"] + 1


def test_the_export_holds_every_view_as_it_is(expected, cli, here):
    assert cli("export", "it's here").code == 0
    assert {file.stem for file in (here / "it's here").iterdir()} == set(expected)
    with duckdb.connect() as client:
        for view in expected:
            exported = client.execute(
                "from read_parquet(?) order by all", [f"it's here/{view}.parquet"]
            )
            assert rows(exported.df()) == rows(relctx.query(f"from {view} order by all"))
    assert cli("export", "relctx.duckdb").code == 2


def test_an_export_replaces_only_an_export(expected, cli, here):
    assert [cli("export", "a[1]").code for _ in range(2)] == [0, 0]
    duckdb.sql("select 1 as mine").write_parquet("a[1]/pages.parquet")
    before = {file: file.stat().st_mtime_ns for file in (here / "a[1]").iterdir()}
    for folder, cause in (("a[1]", "did not write it"), ("", "empty"), ("\udcff", "not UTF-8")):
        result = cli("export", folder)
        assert (result.code, cause in result.err) == (2, True)
    assert {file: file.stat().st_mtime_ns for file in (here / "a[1]").iterdir()} == before
