import sys
import threading
import time

import pytest

from relctx.learning.compiled import kernel
from relctx.parallel import progress
from relctx.parallel.compiling import announcing_compilation
from relctx.parallel.progress import COMPILING, PROGRESS, ProgressLine, Step, with_progress


def test_a_step_estimates_the_time_left():
    text = Step("Modelling", total=20, done=5, started=100).describe(now=103)
    assert all(fact in text for fact in ("Modelling", "5 of 20", "3 s", "9 s left"))


def test_a_log_gets_plain_lines_and_only_after_a_wait(capsys):
    line = ProgressLine()
    with line.step("Working"), line.step("Reading"):
        with line.hidden():
            before = time.monotonic()
        line.tick(before + 1)
        assert capsys.readouterr() == ("", "")
        after = time.monotonic()
        for seconds in (2, 4, 6, 40):
            line.tick(after + seconds)
    out, err = capsys.readouterr()
    assert (out, "\r" in err) == ("", False)
    assert [text.split()[0] for text in err.splitlines()] == ["Reading", "Reading"]


def test_a_terminal_gets_one_line_that_is_erased_before_other_output(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    line = ProgressLine()
    with line.step("Working"):
        with line.step("Reading many files"):
            line.tick(time.monotonic() + 2)
        line.tick(time.monotonic() + 3)
        with line.hidden():
            print("Done", file=sys.stderr)
    err, screen = capsys.readouterr().err, ""
    for text in err.removesuffix("\n").split("\r"):
        screen = text + screen[len(text) :]
    assert "Reading" in err
    assert "Working" in err
    assert screen.rstrip() == "Done"


def test_a_command_that_waits_shows_the_line_beside_untouched_results(capsys, monkeypatch):
    import relctx
    from relctx.cli.app import main

    catalogue, was_written, write = relctx.feature_catalogue, threading.Event(), progress._write

    def slow_catalogue(**arguments):
        assert was_written.wait(60)
        return catalogue(**arguments)

    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.setattr(progress, "_write", lambda text: (write(text), was_written.set()))
    monkeypatch.setattr(relctx, "feature_catalogue", slow_catalogue)
    printed = []
    for has_progress in (True, False):
        with pytest.raises(SystemExit):
            main(["features", "--format", "csv"], progress=has_progress)
        printed.append(capsys.readouterr())
    assert "Working" in printed[0].err
    assert printed[0].out == printed[1].out != ""


def test_items_are_counted():
    assert [PROGRESS.steps[-1].done for _ in with_progress("abc", "Reading", 3)] == [0, 1, 2]


def test_compilation_is_named_only_if_it_happens():
    namespace = {}
    exec(compile("def double(x): return 2 * x", "no-such-file.py", "exec"), namespace)
    double, was_named = kernel(namespace["double"]), []
    for _ in range(2):
        with announcing_compilation():
            double(1)
            was_named.append(COMPILING in [step.label for step in PROGRESS.steps])
    assert was_named == [True, False]
