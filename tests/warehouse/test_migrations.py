"""Upgrades of the saved format-1 warehouse, through the real steps and some that a test adds."""

import subprocess
import sys
import tempfile

import duckdb
import pytest

import relctx
from relctx_warehouse import migrations
from relctx_warehouse.connection import reading, writing
from released.fixture import contents, unpack
from support import rows

NEW_COLUMN = "ALTER TABLE _runs ADD COLUMN remark VARCHAR; UPDATE _runs SET remark = 'old';"
NEW_TABLE = "CREATE TABLE _extra AS SELECT {'n': range} AS n FROM range(300000);"


@pytest.fixture
def copied_warehouses():
    """These tests create their warehouses as users do."""


@pytest.fixture
def old(here):
    (here / "data").mkdir()
    return here / "data" / "old.duckdb"


@pytest.fixture
def expected(old):
    return unpack(1, old)


@pytest.fixture
def add_steps(here, monkeypatch):
    def add(*scripts):
        steps = list(migrations.STEPS)
        for script in scripts:
            steps.append(here / f"{len(steps) + 1:03}_test.sql")
            steps[-1].write_text(script)
        monkeypatch.setattr(migrations, "STEPS", steps)
        monkeypatch.setattr(migrations, "FORMAT_VERSION", len(steps))

    return add


def stored(path):
    """The format and every column in the file, as a plain client sees them."""
    with duckdb.connect(path, read_only=True) as client:
        columns = "select table_name, column_name from duckdb_columns order by all"
        return client.sql("from _format").fetchall(), client.sql(columns).fetchall()


def assert_whole(path, expected):
    assert contents(path, expected) == expected


def test_the_steps_are_numbered_from_one_without_gaps_or_repeats():
    files = sorted(migrations.STEPS[0].parent.glob("*.sql"))
    assert [int(file.name[:3]) for file in files] == list(range(1, migrations.FORMAT_VERSION + 1))


def test_a_writer_upgrades_and_keeps_what_the_user_added(old, expected, add_steps):
    with duckdb.connect(old) as client:
        client.execute("create table mine as select 7 as x")
        client.execute(
            "create view my_view as select x, count(phase) from mine, judgements group by x"
        )
    add_steps(NEW_COLUMN, NEW_TABLE)
    with writing(old):
        pass
    assert stored(old)[0] == [(migrations.FORMAT_VERSION,)]
    assert rows(relctx.query("select distinct remark from runs", db=old)) == [("old",)]
    assert rows(relctx.query("from my_view", db=old)) == [(7, 81)]
    assert_whole(old, expected)


def test_a_new_warehouse_runs_every_step(here, add_steps):
    add_steps(NEW_COLUMN)
    with writing(here / "new.duckdb") as connection:
        assert connection.sql("from runs").columns[-1] == "remark"


@pytest.mark.parametrize("opened", [reading, writing])
def test_a_failed_step_undoes_the_steps_before_it(old, expected, add_steps, opened):
    with duckdb.connect(old) as client:
        client.execute("create view mine as select 7")
    before = stored(old)
    add_steps(NEW_COLUMN, NEW_TABLE + "CREATE VIEW mine AS SELECT 1")
    message = r"old.duckdb: .* cannot be upgraded from format 1.*mine"
    with pytest.raises(relctx.InputError, match=message), opened(old):
        pass
    assert stored(old) == before


def test_a_kill_between_steps_leaves_the_old_format_whole(old, expected, here):
    (here / "step.sql").write_text(NEW_COLUMN + NEW_TABLE)
    code = """if True:
        from pathlib import Path
        from relctx_warehouse import connection, migrations

        class Pause:
            def read_text(self, encoding):
                print("paused", flush=True)
                return input()

        migrations.STEPS += [Path("step.sql"), Pause()]
        migrations.FORMAT_VERSION += 2
        with connection.writing(Path("data/old.duckdb")):
            pass
    """
    before = stored(old)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], text=True, **pipes) as process:
        assert process.stdout.readline() == "paused\n"
        process.kill()
        process.wait()
    assert stored(old) == before
    with writing(old):
        pass
    assert_whole(old, expected)


def test_a_reader_leaves_an_older_warehouse_and_its_log_alone(
    old, expected, add_steps, here, monkeypatch
):
    with duckdb.connect(old) as client:  # Leaves the table in the log, as a killed writer would.
        client.execute("pragma disable_checkpoint_on_shutdown; create table mine as select 7")
    before = {file.name: file.read_bytes() for file in old.parent.iterdir()}
    assert set(before) == {"old.duckdb", "old.duckdb.wal"}
    (here / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(here / "temporary"))
    add_steps(NEW_COLUMN)
    old.chmod(0o444)
    old.parent.chmod(0o555)
    try:
        assert rows(
            relctx.query("select distinct * from mine, (select remark from runs)", db=old)
        ) == [(7, "old")]
        with reading(old) as connection, pytest.raises(duckdb.Error, match="read-only"):
            connection.execute("delete from _runs")
    finally:
        old.parent.chmod(0o755)
    assert {file.name: file.read_bytes() for file in old.parent.iterdir()} == before
    assert list((here / "temporary").iterdir()) == []
