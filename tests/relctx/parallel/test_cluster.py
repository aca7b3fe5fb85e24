"""On a real Dask scheduler and two workers, each a process of its own on the loopback address."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from distributed import Client

import relctx
from relctx.contexts.gains import analysis as run
from relctx.ingest import pages as extraction
from relctx.parallel import Workers, cluster
from relctx_extractors.extraction import extract
from support import rows, write


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    """Each worker has a nanny, which starts another if it dies."""
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"
    settings = {
        "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1",
        # A worker then starts with Dask, numpy and pandas loaded.
        "DASK_DISTRIBUTED__WORKER__MULTIPROCESSING_METHOD": "forkserver",
    }
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", file]
            process = subprocess.Popen(
                command, cwd=folder, env=os.environ | settings, stderr=subprocess.DEVNULL
            )
            stack.enter_context(process)
            stack.callback(process.terminate)

        start("scheduler", "--port", "0")
        start("worker", "--nworkers", "2", "--nthreads", "1", "--local-directory", folder)
        deadline = time.monotonic() + 60
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address


def dying_once(function, marker):
    def work(task):
        try:
            marker.touch(exist_ok=False)
        except FileExistsError:
            return function(task)
        return os.kill(os.getpid(), signal.SIGKILL)

    return work


def test_tasks_run_on_both_workers(scheduler):
    def where(_):
        time.sleep(0.05)
        return os.getpid()

    processes = set(Workers(scheduler=scheduler).run(where, range(12)))
    assert len(processes - {os.getpid()}) == 2


@pytest.mark.usefixtures("shuffles_as_asked")
def test_every_command_gives_the_results_of_one_process(scheduler, small_study):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 9))).add_prefix("g")
    table.assign(**{"class": np.arange(30) % 2}).to_csv("m.csv", index=False)
    write(small_study, {"more.jsonl": '{"url": "http://a.org/", "html": "<img src=a.png>"}'})

    def results(db, **where):
        relctx.extract_pages(["pages", "more.jsonl"], db=db, **where)
        relctx.import_judgements("study.csv", db=db)
        found = [
            relctx.query("from features order by page_id", db=db),
            relctx.context_gains("phase", repeats=2, db=db, **where),
            relctx.context_impact("phase", permutations=7, db=db, **where),
            relctx.compare_models("m.csv", scheme="cv:2x5", **where).drop(columns="seconds"),
            relctx.select_genes("m.csv", **where),
        ]
        return list(map(rows, found))

    assert results("cluster.duckdb", scheduler=scheduler) == results("one.duckdb", jobs=1)


def test_a_killed_worker_changes_no_result(scheduler, stored_study, monkeypatch):
    expected = rows(relctx.context_gains("phase", repeats=2, jobs=1))
    monkeypatch.setattr(extraction, "extract", dying_once(extraction.extract, stored_study / "a"))
    monkeypatch.setattr(run, "run_task", dying_once(run.run_task, stored_study / "b"))
    relctx.extract_pages("pages", db="cluster.duckdb", scheduler=scheduler)
    relctx.import_judgements("study.csv", db="cluster.duckdb")
    found = relctx.context_gains("phase", repeats=2, db="cluster.duckdb", scheduler=scheduler)
    assert rows(found) == expected
    assert [(stored_study / marker).exists() for marker in "ab"] == [True, True]


def test_a_task_that_kills_every_worker_is_named(scheduler):
    def work(number):
        return os.kill(os.getpid(), signal.SIGKILL) if number == 1 else number

    with Workers(scheduler=scheduler).pool(3, 1) as pool:
        assert list(extraction.stream(pool, work, [[0, 1], [2]], "crash {}".format)) == [
            0,
            "crash 1",
            2,
        ]


def test_a_worker_must_see_the_files_and_have_the_same_release(scheduler, here, monkeypatch):
    workers = Workers(scheduler=scheduler)
    with (
        pytest.raises(relctx.InputError, match=r"cannot see .*elsewhere"),
        workers.pool(1, 1, [str(here / "elsewhere")]) as pool,
    ):
        pool.collect(pool.submit(abs, [1]))
    monkeypatch.setattr(cluster, "CODE", "0.0")
    with pytest.raises(relctx.InputError, match=r"Give it 0\.0"):
        list(workers.run(abs, [1]))


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_worker_with_a_partial_copy_spoils_nothing(scheduler, here, monkeypatch, is_stored):
    def without(name):
        def work(task):
            (here / name).rename(here / "hidden")
            try:
                return extract(task)
            finally:
                (here / "hidden").rename(here / name)

        monkeypatch.setattr(extraction, "extract", work)

    write(here, {"p/a.html": "<link rel=stylesheet href=a.css><p>a"})
    if is_stored:  # The worker will find it unchanged.
        relctx.extract_pages("p")
    write(here, {"p/a.css": "body { color: red }"})
    without("p/a.css")
    with pytest.raises(relctx.InputError, match=r"a\.html: a worker sees other images"):
        relctx.extract_pages("p", scheduler=scheduler)
    without("p/a.html")
    assert list(relctx.extract_pages("p", scheduler=scheduler)["outcome"]) == ["extracted"]


def test_another_server_is_not_taken_for_a_scheduler(scheduler, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECTING_SECONDS", 1)
    with Client(scheduler, set_as_default=False) as client:
        worker = next(iter(client.nthreads()))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for address, cause in (
            (worker, "it is a worker"),
            (f"127.0.0.1:{silent.getsockname()[1]}", "no reply"),
        ):
            with pytest.raises(relctx.InputError, match=cause):
                list(Workers(scheduler=address).run(abs, [1]))


def test_misuse_is_explained(small_study, cli):
    for options, message in (
        (["--scheduler", "nonsense://x"], "no Dask scheduler answers"),
        (["--scheduler", "tcp://127.0.0.1:1", "--jobs", "2"], "Give one"),
    ):
        result = cli("extract", "pages", *options)
        assert (result.code, message in result.err) == (2, True)


def test_a_lost_scheduler_is_a_failure_of_the_machine(here, cli, monkeypatch):
    write(here, {"p/a.html": "<p>"})
    monkeypatch.setattr(cluster, "_CONNECTING_SECONDS", 3)
    command = [sys.executable, "-m", "dask", "scheduler", "--host", "127.0.0.1", "--port", "0"]
    command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        address = next(line.split()[-1] for line in process.stderr if "Scheduler at" in line)
        wait = Client.wait_for_workers

        def wait_in_vain(client, workers):
            process.kill()
            process.wait()
            wait(client, workers)

        monkeypatch.setattr(Client, "wait_for_workers", wait_in_vain)
        try:
            result = cli("extract", "p", "--scheduler", address)
        finally:
            process.kill()
    assert (result.code, "the scheduler stopped" in result.err) == (1, True), result.err
