"""Running a program in a process of its own, which is forked from one that has imported relctx.

A new interpreter would spend a second on its imports. Windows cannot fork, and starts one.
"""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

_IMPORTED = ["relctx.cli.app", "relctx.ingest.judgements", "relctx.ingest.pages", "pytest"]


def run(program, *arguments):
    """Run Python source in the current folder. Return its `returncode` and its `stderr`."""
    [result] = run_together(program, arguments)
    return result


def run_together(program, *argument_lists):
    """Start the program once for each list of arguments, and then wait for them all."""
    context = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
    context.set_forkserver_preload(_IMPORTED)
    with tempfile.TemporaryDirectory() as folder:
        processes = {}
        for number, arguments in enumerate(argument_lists):
            errors = Path(folder, str(number))
            processes[errors] = context.Process(target=_main, args=(program, arguments, errors))
            processes[errors].start()
        for process in processes.values():
            process.join()
        return [
            SimpleNamespace(returncode=process.exitcode, stderr=errors.read_text())
            for errors, process in processes.items()
        ]


def _main(program, arguments, errors):
    if os.name != "nt":
        os.setsid()  # The program may kill its whole group.
    with errors.open("w") as file:
        os.dup2(file.fileno(), sys.stderr.fileno())
    sys.argv = ["-c", *map(str, arguments)]
    try:
        exec(program, {"__name__": "__main__"})
    finally:
        for worker in multiprocessing.active_children():  # Or this process would wait for them.
            worker.terminate()
