"""What is removed leaves the bytes of the warehouse, and of every file beside it."""

import shutil
import signal
import subprocess
import sys

import duckdb
import pandas as pd
import pytest

import forked
import relctx
from relctx_warehouse import erasure, runs, side_files
from relctx_warehouse.connection import writing
from released.fixture import unpack
from support import rows, write

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files and signals")

SECRET = "Zq7wdrn"
"""Short enough for the statistics of a column to hold it whole, however that is compressed."""


def table(**columns):
    """Synthetic."""
    plain = {"page": [f"p{n}" for n in range(40)], "relevant": [0, 1, 1, 0] * 10}
    return pd.DataFrame(plain | {"task": ["x", "y"] * 20, "dwell": range(40)} | columns)


def store(rows, study="s", db=None):
    relctx.import_judgements(rows, study=study, features="dwell", db=db)


def holders(folder):
    """The files whose bytes hold the secret."""
    files = (file for file in folder.rglob("*") if file.is_file())
    return [file.name for file in files if SECRET.encode() in file.read_bytes()]


def select(sql):
    return rows(relctx.query(sql))


@pytest.fixture(scope="module")
def two_studies(tmp_path_factory):
    path = tmp_path_factory.mktemp("erasure") / "relctx.duckdb"
    store(table(), "other", path)
    store(table(mood=[SECRET, "calm"] * 20), db=path)
    return path


@pytest.fixture
def warehouse(two_studies, here):
    shutil.copy(two_studies, here)
    assert holders(here) == ["relctx.duckdb"]
    return here / "relctx.duckdb"


@pytest.mark.parametrize(
    "withdraw",
    [
        lambda: relctx.remove_data(study="s"),
        lambda: store(table()),
        lambda: store(table(mood=[SECRET, "calm"] * 20)[1::2]),
    ],
    ids=["study", "column", "rows"],
)
def test_values_leave_the_file_its_runs_and_its_side_files(warehouse, here, monkeypatch, withdraw):
    relctx.context_effects("task", resamples=99)
    relctx.context_effects("mood", study="s", resamples=99)
    with monkeypatch.context() as busy:
        busy.setattr("relctx.contexts.runs.runner.writing", lambda path: writing(here))
        relctx.context_effects("feeling", study="s", derive="feeling=mood", resamples=99)
    write(side_files.checkpoints(warehouse), {"part": SECRET})
    write(here, {"relctx.duckdb.run-0123abcd.part": SECRET, ".relctx.duckdb.0123abcd": SECRET})
    assert len(holders(here)) == 5
    withdraw()
    assert holders(here) == []
    assert [file.name for file in here.iterdir()] == ["relctx.duckdb"]
    assert select("select run_id from runs anti join _inputs using (run_id)") == []
    groups = select("""select "group" from effect_rates where context in ('mood', 'feeling')""")
    assert set(groups) <= {("(removed)",)}
    assert len(select("from effect_rates where study = 'other' and context = 'task'")) == 2


def test_a_lost_page_leaves_the_predictions(here):
    store(table(page=[SECRET, *map(str, range(39))]))
    relctx.context_gains(repeats=1, folds=3, jobs=1)
    assert len(select(f"from predictions where page = '{SECRET}'")) > 0
    store(table(page=[SECRET, *map(str, range(39))])[1:])
    assert holders(here) == []
    assert select("select run_id from runs") == [(1,)]


def test_a_removed_page_is_erased(here):
    write(here, {"pages/a.html": f"<a href=http://{SECRET}.org>", "pages/b.html": "<p>"})
    relctx.extract_pages("pages", db="w.duckdb", jobs=1)
    (here / "pages/a.html").unlink()
    assert holders(here) == ["w.duckdb"]
    relctx.remove_data(missing_pages=True, db="w.duckdb")
    assert holders(here) == []


def test_a_run_that_outlasts_its_study_is_not_stored(warehouse, here):
    inputs = pd.DataFrame([{"study": "gone", "context": SECRET, "digest": ""}])
    relctx.remove_data(study="s")
    runs.set_aside(warehouse, runs.Run("effects", "2020-01-01", 0, {}, {}, "", {"inputs": inputs}))
    store(table(), "new")
    assert (holders(here), select("from runs")) == ([], [])


def test_the_upgrade_erases_what_an_older_relctx_deleted(here):
    unpack(6, "relctx.duckdb")
    with duckdb.connect("relctx.duckdb") as client:
        client.execute(f"insert into _rejected_rows values ('s', 1, '{SECRET}'), ('t', 1, 'a')")
        client.execute("checkpoint; delete from _rejected_rows where study = 's'")
    assert holders(here) == ["relctx.duckdb"]
    store(table())
    assert holders(here) == []


@posix_only
@pytest.mark.parametrize("can_replace_open_files", [True, False])
def test_all_else_is_kept(warehouse, here, monkeypatch, can_replace_open_files):
    monkeypatch.setattr(erasure, "_CAN_REPLACE_OPEN_FILES", can_replace_open_files)
    with duckdb.connect(warehouse) as client:
        client.execute("create schema my; create table my.t as select 7 as n")
        client.execute("create macro f(x) as -x")
        client.execute("create view mine as select f(n) from my.t")
    warehouse.chmod(0o640)
    (here / "link.duckdb").symlink_to(warehouse)
    relctx.remove_data(study="s", db="link.duckdb")
    assert holders(here) == []
    assert (here / "link.duckdb").is_symlink()
    assert warehouse.stat().st_mode & 0o777 == 0o640
    assert select("from mine") == [(-7,)]
    assert select("select page from judgements") == [(f"p{n}",) for n in range(40)]
    [(tags,)] = select("select tags from duckdb_databases where path is not null")
    assert tags["storage_version"] == "v1.0.0+"


@posix_only
def test_only_a_removal_rewrites_and_the_old_file_cannot_be_written_to(warehouse):
    with warehouse.open("rb", buffering=0) as late:  # As a program that is about to take the lock.
        reader = subprocess.Popen(
            [sys.executable, "-Sc", f"import os; input(); print(os.pread({late.fileno()}, 4, 8))"],
            pass_fds=[late.fileno()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
    first = warehouse.stat().st_ino
    store(table(), "new")
    assert warehouse.stat().st_ino == first
    relctx.remove_data(study="s")
    assert reader.communicate(b"\n")[0].strip() == rb"b'\x00\x00\x00\x00'"


@posix_only
@pytest.mark.parametrize(
    "before", ["erasure.copy_database", "erasure.Path.replace", "erasure.os.fsync"]
)
def test_the_repeat_of_a_killed_removal_finishes_it(warehouse, here, before):
    code = f"""if True:
        import os, relctx
        from relctx_warehouse import erasure
        {before} = lambda *_: os.kill(os.getpid(), 9)
        relctx.remove_data(study="s")
    """
    assert forked.run(code).returncode == -signal.SIGKILL
    assert select("select study, count(*) from judgements group by all") == [("other", 40)]
    with pytest.raises(relctx.InputError, match="no study"):
        relctx.remove_data(study="s")
    assert (holders(here), list(here.iterdir())) == ([], [warehouse])


def test_a_failed_erasure_says_so_and_is_made_up_for(warehouse, here, caplog):
    with duckdb.connect(warehouse) as client:  # DuckDB cannot copy such a table.
        client.execute("create table tree (id int primary key, up int references tree (id))")
        client.execute("insert into tree values (1, null); insert into tree values (2, 1)")
    with pytest.raises(relctx.InputError, match=r"removed values.*still in the file"):
        relctx.remove_data(study="s")
    store(table(), "new")
    assert "still in the file" in caplog.text
    with duckdb.connect(warehouse) as client:
        client.execute("drop table tree")
    store(table(), "newer")
    assert (holders(here), list(here.iterdir())) == ([], [warehouse])


def test_a_report_lists_blanked_results_as_outdated_and_shows_the_rest(warehouse, here, caplog):
    relctx.context_effects(["task", "mood"], study="s", resamples=99)
    store(table())
    relctx.write_report()
    assert "effects of s by mood (run 1)" in caplog.text
    assert holders(here) == []
