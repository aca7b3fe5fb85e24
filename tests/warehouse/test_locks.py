"""A notebook in this process holds the warehouse, while relctx works here and in a terminal."""

import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import duckdb
import pytest

import relctx
from relctx.output.checksums import folder_files
from relctx.output.files import OutputFile, write_files
from support import rows, write

TERMINAL = """
import json, sys
from relctx.cli.app import main
from relctx_warehouse import connection
connection.PATIENCE_SECONDS = 0
for line in sys.stdin:
    try:
        main(json.loads(line))
    except SystemExit as stop:
        print("status", stop.code, flush=True)
"""
TAKE_LOCK = "import fcntl; fcntl.lockf(open('relctx.duckdb', 'r+b'), fcntl.LOCK_EX | fcntl.LOCK_NB)"


@pytest.fixture
def warehouse(here):
    write(here, {"a.csv": "page,grade\na,1\nb,0\n"})
    relctx.import_judgements("a.csv")
    return here / "relctx.duckdb"


def attached(path, options=""):
    notebook = duckdb.connect()
    return notebook.execute(f"attach '{path}' as held {options}; use held")


def is_locked():
    return subprocess.run([sys.executable, "-Sc", TAKE_LOCK], capture_output=True).returncode != 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX locks")
@pytest.mark.parametrize(
    "hold",
    [
        duckdb.connect,
        lambda path: duckdb.connect(path, read_only=True),
        attached,
        lambda path: attached(path, "(read_only)"),
    ],
)
def test_no_function_ends_a_notebooks_lock(warehouse, here, hold):
    write(here, {"page.html": "<img src=relctx.duckdb><link rel=stylesheet href=relctx.duckdb>"})
    (here / "link.html").hardlink_to(warehouse)
    output = OutputFile(here / "link.html", b"new", lambda path: not path.read_bytes())
    listing = write(here, {".list": "0  relctx.duckdb"}) / ".list"
    actions = {
        "query": lambda: relctx.query("select 1"),
        "another name": lambda: relctx.study_status(db="link.html"),
        "import": lambda: relctx.import_judgements("a.csv"),
        "remove": lambda: relctx.remove_data(study="a"),
        "as a table": lambda: relctx.import_judgements("relctx.duckdb", db="other.duckdb"),
        "among tables": lambda: relctx.import_judgements(".", db="other.duckdb"),
        "among pages": lambda: relctx.extract_pages(".", db="other.duckdb", jobs=1),
        "as an output": lambda: write_files([output], ""),
        "beside outputs": lambda: folder_files(listing, {}),
    }
    with hold(warehouse):
        for name, action in actions.items():
            with suppress(relctx.InputError):
                action()
            assert is_locked(), name
    assert not is_locked()
    assert len(relctx.query("from judgements")) == 2


def test_threads_take_turns(warehouse):
    def work(study):
        relctx.import_judgements("a.csv", study=study)
        return len(relctx.query(f"from judgements where study = '{study}'"))

    with ThreadPoolExecutor() as threads:
        assert list(threads.map(work, "abc")) == [2, 2, 2]
    assert len(relctx.query("from judgements")) == 6


@pytest.mark.parametrize("seed", [1, 2])
def test_every_command_that_succeeds_has_its_effect(warehouse, here, seed):
    """Each round opens a notebook or not, and shuffles the work of the two processes."""
    rng = random.Random(seed)
    studies, notes = {"a": 2}, []  # The size of each study, and the notebook's own rows.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}

    def in_terminal(*arguments):
        print(json.dumps(arguments), file=terminal.stdin, flush=True)
        return next(line for line in terminal.stdout if line.startswith("status")) == "status 0\n"

    def in_notebook(function, *arguments, **options):
        with suppress(relctx.InputError):
            function(*arguments, **options)
            return True
        return False

    def act(action, notebook):
        study, size = rng.choice("abc"), rng.randrange(2, 50)
        write(here, {"t.csv": "page,grade\n" + "".join(f"p{n},{n % 2}\n" for n in range(size))})
        changes = {
            "import": lambda: in_notebook(relctx.import_judgements, "t.csv", study=study),
            "import there": lambda: in_terminal("import", "t.csv", "--study", study),
            "remove": lambda: in_notebook(relctx.remove_data, study=study),
            "remove there": lambda: in_terminal("remove", "--study", study),
        }
        if action == "note" and notebook:
            notebook.execute("insert into notes values (?)", [len(notes)])
            notes.append((len(notes),))
        elif action == "query":
            assert in_notebook(relctx.query, "from judgements") == (notebook is None)
        elif action == "query there":
            in_terminal("sql", "select count(*) from judgements")
        elif action.startswith("import") and changes[action]():
            studies[study] = size
        elif action.startswith("remove") and changes[action]():
            del studies[study]

    with duckdb.connect(warehouse) as notebook:
        notebook.execute("create table notes (n int)")
    actions = ["query", "import", "remove"]
    actions += ["note", *(f"{action} there" for action in actions)]
    with subprocess.Popen([sys.executable, "-c", TERMINAL], text=True, **pipes) as terminal:
        for hold in (duckdb.connect, None, attached, duckdb.connect):
            notebook = hold and hold(warehouse)
            for action in [*rng.sample(actions, len(actions)), "note"]:
                act(action, notebook)
            if notebook:
                notebook.close()
            sizes = relctx.query("select study, count(*) from judgements group by all")
            assert dict(rows(sizes)) == studies
    assert rows(relctx.query("from notes order by n")) == notes
