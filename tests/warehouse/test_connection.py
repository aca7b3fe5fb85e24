import subprocess
import sys
from contextlib import contextmanager

import duckdb
import pytest

import relctx
from relctx_warehouse import connection
from support import rows, write


@pytest.fixture
def copied_warehouses():
    """These tests create their warehouses as users do."""


@pytest.fixture
def warehouse(stored_study, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 0)
    return stored_study / "relctx.duckdb"


@contextmanager
def notebook(path, read_only):
    """Another process, which holds the warehouse open."""
    code = (
        f"import duckdb; c = duckdb.connect({str(path)!r}, {read_only}); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as process:
        assert process.stdout.readline(), "it could not open the warehouse"
        try:
            yield
        finally:
            process.communicate(b"\n")


def test_a_plain_client_reads_every_view(warehouse):
    settings = {"autoload_known_extensions": False, "autoinstall_known_extensions": False}
    with duckdb.connect(config=settings) as client:
        client.execute(f"attach '{warehouse}' as w (read_only)")
        views = client.sql("select view_name from duckdb_views() where not internal").fetchall()
        shapes = {name: client.sql(f"from w.{name}").df().shape for (name,) in views}
        [(tags,)] = client.sql(
            "select tags from duckdb_databases where database_name = 'w'"
        ).fetchall()
    assert tags["storage_version"] == "v1.0.0+"
    assert shapes == {
        "features": (60, 3 + 116),
        "pages": (60, 10),
        "reading_features": (0, 2 + 12),
        "appearance_features": (0, 2 + 13),
        "page_texts": (0, 4),
        "match_features": (0, 4 + 7),
        "match_settings": (0, 4),
        "feature_catalogue": (116, 3),
        "judgements": (132, 9 + 2),
        "context_gains": (0, 27),
        "split_scores": (0, 13),
        "predictions": (0, 14),
        "context_impact": (0, 16),
        "effect_summary": (0, 25),
        "effect_rates": (0, 11),
        "effect_slopes": (0, 23),
        "effect_contrasts": (0, 13),
        "impact_shuffles": (0, 5),
        "judge_agreement": (0, 21),
        "judge_bias": (0, 27),
        "judge_systems": (0, 17),
        "judge_confusion": (0, 9),
        "custom_features": (0, 6),
        "_page_values": (0, 5),
        "runs": (0, 7),
        "selected_features": (0, 8),
        "extraction_problems": (0, 3),
    }


def test_a_newer_format_is_refused_and_left_alone(warehouse):
    with duckdb.connect(warehouse) as client:
        client.execute("update _format set version = version + 1")
    before = warehouse.read_bytes()
    for action in (relctx.study_status, lambda: relctx.import_judgements("study.csv")):
        with pytest.raises(
            relctx.InputError, match=r"format \d+, which is newer.*\nUpgrade relctx"
        ):
            action()
    assert warehouse.read_bytes() == before


def test_other_files_are_not_taken_for_a_warehouse(small_study):
    with duckdb.connect("other.duckdb") as client:
        client.execute("create table mine (x int)")
    for path in ("other.duckdb", "study.csv"):
        with pytest.raises(relctx.InputError, match="not a relctx warehouse"):
            relctx.import_judgements("study.csv", db=path)
    with pytest.raises(relctx.InputError, match="folder exists"):
        relctx.import_judgements("study.csv", db="no/such/folder.duckdb")


def test_an_empty_file_becomes_a_warehouse(small_study, monkeypatch):
    monkeypatch.setenv("RELCTX_DB", str(write(small_study, {"made.tmp": ""}) / "made.tmp"))
    relctx.import_judgements("study.csv")
    assert rows(relctx.query("select count(*) from judgements", db="made.tmp")) == [(132,)]


def test_a_warehouse_held_open_gets_a_plain_message(warehouse):
    for holder in (lambda: notebook(warehouse, False), lambda: duckdb.connect(warehouse)):
        with holder(), pytest.raises(relctx.InputError, match="has the warehouse open"):
            relctx.study_status()


def test_no_lock_is_held_while_models_are_computed(warehouse, monkeypatch):
    from relctx.contexts.gains import tasks as run

    analyse, opened = run.analyse, []

    def analyse_beside_a_writer(*task):
        with notebook(warehouse, False):
            opened.append(True)
            return analyse(*task)

    monkeypatch.setattr(run, "analyse", analyse_beside_a_writer)
    relctx.context_gains(repeats=1, jobs=1)
    assert opened == [True]


def test_a_finished_analysis_survives_a_busy_warehouse(warehouse, caplog):
    with notebook(warehouse, True):
        gains = relctx.context_gains("phase", repeats=1, seed=7)
    assert "The run waits in" in caplog.text
    relctx.context_gains(repeats=1, seed=8)
    assert rows(relctx.query("select run_id, seed from runs order by 1")) == [(1, 7), (2, 8)]
    stored = relctx.query("select * exclude run_id from context_gains where run_id = 1")
    assert rows(stored) == rows(gains)
    assert list(warehouse.parent.glob("*.json")) == []


@pytest.mark.parametrize(
    "sql",
    [
        "delete from _pages",
        "copy pages to 'study.csv'",
        "explain analyze copy pages to 'study.csv'",
        "explain (analyze) /* */ copy pages to 'study.csv'",
        "copy (pivot judgements on phase) to 'study.csv'",
        "select 1; drop view pages",
        "\ufeffcopy pages to 'study.csv'",
        "/* é /* nested */ */ copy pages to 'study.csv'",
        "\ufeff/* é */ EXPLAIN ANALYSE copy (pivot judgements on phase) to 'study.csv'",
        "attach 'new.duckdb' (read_write)",
        "explain analyze attach 'new.duckdb' (read_write)",
        "export database 'new'",
        "call enable_logging(storage = 'file', storage_path = 'new')",
        "from \"enable_logging\"(storage = 'file', storage_path = 'new')",
    ],
)
def test_sql_only_reads(warehouse, sql):
    table = (warehouse.parent / "study.csv").read_bytes()
    listing = set(warehouse.parent.iterdir())
    with pytest.raises(relctx.InputError, match=r"only reads|Give one SQL query|syntax error"):
        relctx.query(sql)
    assert set(warehouse.parent.iterdir()) == listing
    assert rows(relctx.query("select count(*) from pages")) == [(60,)]
    assert (warehouse.parent / "study.csv").read_bytes() == table


@pytest.mark.parametrize(
    "sql",
    [
        "describe pages",
        "explain from pages;",
        "pivot judgements on phase",
        "from 'study.csv'",
        "\ufeff/* é /* */ */ select 'copy' as copy",
        "explain (analyze, format json) (from 'study.csv')",
        "explain analyze pivot judgements on phase",
        "pragma table_info('pages')",
        "call pragma_version()",
        "summarize pages",
        "show tables",
    ],
)
def test_sql_takes_every_form_of_query(warehouse, sql):
    assert len(relctx.query(sql)) > 0
