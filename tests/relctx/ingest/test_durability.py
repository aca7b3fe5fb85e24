import os
import signal
import subprocess
import sys

import pandas as pd
import psutil
import pytest

import relctx
from forked import run, run_together
from relctx.ingest import pages as extraction
from relctx.parallel import Workers
from relctx.parallel.local import usable_cores
from saving import record
from support import png, rows, write

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

# Kills its own process just before the Nth statement that writes to the warehouse.
KILLED = """
import os, signal, sys
import relctx.ingest.pages
from relctx.cli.app import main
from relctx_warehouse import bulk

relctx.ingest.pages._PAGES_PER_COMMIT = 25
left, write = int(sys.argv[1]), bulk._with_incoming
def doomed(*arguments):
    global left
    if (left := left - 1) < 0:
        os.killpg(0, signal.SIGKILL)
    write(*arguments)
bulk._with_incoming = doomed
main(sys.argv[2:])
"""
FULL_DISK = """
import resource, sys
from relctx.cli.app import main
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
main(sys.argv[2:])
"""


@pytest.fixture
def copied_warehouses():
    """These tests create their warehouses as users do."""


def select(sql):
    return rows(relctx.query(sql))


@pytest.mark.parametrize(("statements", "kept"), [(1, 0), (5, 25), (12, 60)])
def test_a_killed_extraction_is_not_analysed_and_resumes(
    small_study, small_project, statements, kept
):
    relctx.import_judgements("study.csv")
    assert run(KILLED, statements, "extract", "pages", "--jobs", 1).returncode == -signal.SIGKILL
    if kept:
        with pytest.raises(relctx.InputError, match="did not finish"):
            relctx.context_groups()
    assert list(relctx.extract_pages("pages", jobs=1)["outcome"]).count("unchanged") == kept
    resumed, whole = (
        relctx.query("from features order by 1", db=folder / "relctx.duckdb")
        for folder in (small_study, small_project)
    )
    pd.testing.assert_frame_equal(resumed, whole)
    assert not list(small_study.glob(".*"))


@pytest.mark.parametrize("statements", [0, 1])
def test_a_killed_import_leaves_the_old_study_whole(small_study, statements):
    relctx.import_judgements("study.csv")
    write(small_study, {"study.csv": "page,relevant,other\na,1,x"})
    assert run(KILLED, statements, "import", "study.csv").returncode == -signal.SIGKILL
    assert select("select count(*), count(phase) from judgements") == [(132, 132)]


@pytest.mark.parametrize(
    "command", [("import", "study.csv"), ("extract", "many"), ("extract", "a.warc")]
)
def test_a_full_disk_gets_a_message_and_harms_nothing(small_study, command):
    relctx.import_judgements("study.csv")
    noise = [os.urandom(500).hex() for _ in range(200)]
    files = {
        "study.csv": "page,relevant\n" + "".join(f"{text},1\n" for text in noise),
        "a.warc": record("http://x.org/", png(1, 1) + os.urandom(10**5), "image/png"),
        **{f"many/{n}": f"<a href={text}>" for n, text in enumerate(noise)},
    }
    write(small_study, files)
    result = run(FULL_DISK, 50_000, *command)
    assert (result.returncode, "free space" in result.stderr) == (2, True), result.stderr
    assert select("select count(*), (select count(*) from pages) from judgements") == [(132, 0)]


def test_a_disk_that_fills_while_the_warehouse_is_created_leaves_no_broken_file(small_study):
    assert run(FULL_DISK, 5000, "import", "study.csv").returncode == 2
    assert not list(small_study.glob("*duckdb*"))


def test_processes_that_start_together_take_turns(small_study):
    commands = [["import", "study.csv", "--study", name] for name in "ab"]
    results = run_together("from relctx.cli.app import main; main()", *commands)
    assert [result.returncode for result in results] == [0, 0]
    assert select("select study, count(*) from judgements group by 1 order by 1") == [
        ("a", 132),
        ("b", 132),
    ]


def test_a_workers_crash_loses_only_one_page(small_study, monkeypatch):
    extract = extraction.extract

    def crashing(task):
        if task.page.location.name == "17.html":
            os.kill(os.getpid(), signal.SIGKILL)
        return extract(task)

    monkeypatch.setattr(extraction, "extract", crashing)
    relctx.extract_pages("pages")
    assert select("select count(*) from pages") == [(59,)]
    [(source, reason)] = select("select source, reason from extraction_problems")
    assert (source.endswith("/17.html"), "crashed" in reason) == (True, True)


def test_workers_exit_when_the_main_process_is_killed():
    """As on Windows, the workers' `getppid` never changes."""
    program = "import os, time; from relctx.parallel import *; main = os.getpid(); "
    program += "work = lambda wait: (setattr(os, 'getppid', lambda: main), time.sleep(wait)); "
    program += "results = Workers(2).run(work, [0, 0, 99, 99]); "
    program += "next(results); print(flush=True); input()"
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as main:
        main.stdout.readline()
        main.kill()
        main.communicate(timeout=60)  # The pipes close once no worker holds them.
    assert main.returncode == -signal.SIGKILL


def test_a_worker_killed_from_outside_loses_no_result(here):
    def work(number):
        if number == 5 and not (here / "killed").exists():
            (here / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return -number

    assert list(Workers(2).run(work, range(30))) == [-n for n in range(30)]


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_one_allowed_core_means_one_worker_and_one_thread(small_study, monkeypatch):
    relctx.import_judgements("study.csv")
    program = f"""
import os
os.sched_setaffinity(0, [{psutil.Process().cpu_affinity()[0]}])
import relctx, relctx.parallel.local, threadpoolctl
threads = relctx.query("select current_setting('threads')").iloc[0, 0]
pools = max(pool["num_threads"] for pool in threadpoolctl.threadpool_info())
print(relctx.parallel.local.usable_cores(), threads, pools)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["1"] * 3
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert usable_cores() == 1


def test_a_deleted_warehouse_does_not_come_back_from_its_log(here):
    write(here, {"old/a.html": "<p>", "new/b.html": "<p>"})
    killed = """if True:
        import os, relctx
        from relctx.ingest.page_writer import PageWriter
        PageWriter.finish = lambda *_: os._exit(9)
        relctx.extract_pages("old", jobs=1)
    """
    assert run(killed).returncode == 9
    assert (here / "relctx.duckdb.wal").exists()
    (here / "relctx.duckdb").unlink()
    relctx.extract_pages("new", jobs=1)
    assert list(relctx.query("from pages")["name"]) == ["b.html"]


@pytest.mark.parametrize("before", ["os.link", "Path.unlink"])
def test_the_next_run_removes_the_draft_of_a_new_warehouse(here, before):
    write(here, {"a.html": "<p>"})
    program = f"import os, relctx; from pathlib import Path; {before} = lambda *_: os._exit(9); "
    assert run(program + "relctx.extract_pages('a.html')").returncode == 9
    assert list(here.glob(".*"))
    relctx.extract_pages("a.html", jobs=1)
    assert not list(here.glob(".*"))
