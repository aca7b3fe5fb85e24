"""What a user or the machine causes gets a message, and a bug keeps its traceback."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest

import relctx
from support import write

HUGE = "9" * 20
LONG = "n" * 300
START = "from relctx.cli.start import main; main()"
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's files and signals")


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("odd"), {"s.csv": "page,grade,g,x\na,1,u,1\nb,0,v,2"})
    relctx.import_judgements(folder / "s.csv", features="x", db=folder / "relctx.duckdb")
    return folder


@pytest.fixture
def study(imported, here):
    shutil.copytree(imported, here, dirs_exist_ok=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["contexts", "--folds", HUGE], "at most 1,000,000"),
        (["impact", "--by", "g", "--permutations", HUGE], "at most 1,000,000"),
        (["contexts", "--model", f"kdb:k={HUGE}"], "`k` must be at most"),
        (["compare", "s.csv", "--scheme", f"cv:{HUGE}x2"], "at most six digits"),
        (["groups", "--by", "x:" + "9" * 5000], "give 2 or more groups"),
        (["sql", "select '\udcff'"], "not UTF-8, at position 9"),
        (["report", "--title", "caf\udce9"], "--title holds a byte that is not UTF-8"),
        (["status", "--db", "\udcff.duckdb"], "this path is not UTF-8"),
        (["export", LONG], "too long"),
        (["import", LONG], "too long"),
        (["groups", "--study", "\x1b[2J"], r'no study "\x1b[2J"'),
        (["groups", "--\x1b[2J"], "No such option"),
        (["groups", "\x1b[2J"], "unexpected extra argument"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_odd_values_get_a_message(study, cli, arguments, message):
    result = cli(*arguments)
    assert result.code != 0
    assert message in result.err
    assert "\x1b" not in result.err


def test_a_study_whose_name_is_not_utf8_is_stored_with_an_escape(study, cli):
    assert r"Imported study caf\xe9" in cli("import", "s.csv", "--study", "caf\udce9").err


def test_escape_codes_reach_a_file_but_no_terminal(here, cli, monkeypatch):
    write(here, {"s.csv": "page,grade,g,x\na,1,\x1b[2J,1\n"})
    assert "\x1b" not in cli("import", "s.csv", "--study", "\x1b[2J").err
    assert "\x1b[2J" in cli("groups", "--by", "g", "--format", "csv").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert r"\x1b[2J,g,\x1b[2J" in cli("groups", "--by", "g", "--format", "csv").out


@posix
def test_a_working_folder_whose_name_is_not_utf8(here, cli, monkeypatch):
    monkeypatch.chdir(write(here / "caf\udce9", {"s.csv": "page,grade\na,1"}))
    assert "this path is not UTF-8" in cli("import", "s.csv").err
    assert cli("import", "s.csv", "--db", here / "a.duckdb").code == 0


@posix
@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
def test_standard_output_that_cannot_be_written(redirection):
    command = f"{shlex.join([sys.executable, '-c', START, '--version'])} {redirection}"
    result = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 2)
    assert result.stderr.startswith("Error: Standard output: ")


@posix
def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-c", START, "--version"]
    assert subprocess.run(command, stdout=writer, stderr=subprocess.PIPE).stderr == b""
    os.close(writer)


@posix
def test_ctrl_c_while_the_program_loads():
    interrupt = (
        "import signal, sys; signal.signal(2, signal.default_int_handler); sys.addaudithook(lambda "
        "event, names: event == 'import' and names[0] == 'typer' and signal.raise_signal(2));"
    )
    result = subprocess.run([sys.executable, "-c", interrupt + START], capture_output=True)
    assert (result.returncode, result.stderr) == (130, b"")


def test_a_bug_is_not_blamed_on_the_user(cli, monkeypatch):
    monkeypatch.setattr(relctx, "feature_catalogue", lambda **_: int("bug"))
    with pytest.raises(ValueError, match="bug"):
        cli("features")
