import gc
import logging
import os
import shutil
from itertools import count
from types import SimpleNamespace

import pytest
from hypothesis import settings

import relctx
from relctx.cli.app import main
from relctx_warehouse import connection, migrations
from support import PROJECT, write

for library in ("OMP", "OPENBLAS"):  # The tests use every core already.
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")
# Otherwise each of the many processes that the tests start would compile relctx's source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
gc.set_threshold(100_000)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

MODEL_FOLDERS = {"classifiers", "selection", "protocol"}
FOLDERS_WITHOUT_MODELS = [PROJECT / "tests" / name for name in ("extractors", "files", "studies")]
_TEST_NUMBERS = count()


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of a test's name. Parallel workers must agree on the names, and a compressed
    file holds the time when it was made."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Hand out whole files, in an order that keeps every worker busy to the end.

    One worker takes all the tests of the models, and so compiles each kernel once. Meanwhile the
    others run tests that need no kernel. The short files of `ingest` come last.
    """

    def turn(item):
        folder = item.path.parent
        if folder.name in MODEL_FOLDERS:
            return 0
        if any(map(folder.is_relative_to, FOLDERS_WITHOUT_MODELS)):
            return 1
        return 3 if folder.name == "ingest" else 2

    items.sort(key=turn)
    for item in items:
        group = "models" if turn(item) == 0 else f"{item.path.parent.name}-{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(autouse=True)
def here(tmp_path_factory, monkeypatch):
    """Each test works in a folder of its own, where the default warehouse then lies.

    To number its folder, pytest's `tmp_path` would list those of all earlier tests.
    """
    folder = tmp_path_factory.mktemp(f"test-{next(_TEST_NUMBERS)}", numbered=False)
    monkeypatch.chdir(folder)
    monkeypatch.delenv("RELCTX_DB", raising=False)
    return folder


@pytest.fixture(scope="session")
def empty_warehouse(tmp_path_factory):
    """A warehouse that has run every migration, and has never been used."""
    path = tmp_path_factory.mktemp("template") / "empty.duckdb"
    with connection._connect(path, read_only=False) as opened, connection.transaction(opened):
        migrations.migrate(opened, 0)
    return path


@pytest.fixture(autouse=True)
def copied_warehouses(empty_warehouse, monkeypatch):
    """A new warehouse starts as a copy, which takes a quarter of the time of the migrations.

    Tests of the file itself override this fixture, and other processes never see it.
    """
    create = connection._create

    def copy(path):
        try:
            with path.open("xb") as file:
                file.write(empty_warehouse.read_bytes())
        except OSError:  # What happens to a bad path is the product's business.
            create(path)

    monkeypatch.setattr(connection, "_create", copy)


@pytest.fixture(autouse=True)
def default_logging():
    """A command sets the level of relctx's logger, which must not reach the next test."""
    yield
    logging.getLogger("relctx").setLevel(logging.NOTSET)


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stopped.value.code, out=out, err=err)

    return run


def write_small_study(folder):
    """Synthetic. For `early` searchers a page is relevant if it has many `<hr>`; `late` ones
    judge at random, and `few` ones find nothing relevant."""
    pages = {
        f"pages/{n}.html": f"<p>page {n} " + "word " * (n * 7 % 11) + "<hr>" * (5 * (n % 2) + n % 3)
        for n in range(60)
    }
    lines = ["page,relevant,phase,colour"]
    lines += [f"{n}.html,{n % 2},early,{'red' if n < 30 else 'blue'}" for n in range(60)]
    lines += [
        f"{n}.html,{int(n * 37 % 61 < 30)},late,{'red' if n < 30 else 'blue'}" for n in range(60)
    ]
    lines += [f"{n}.html,0,few,red" for n in range(12)]
    return write(folder, {**pages, "study.csv": "\n".join(lines)})


@pytest.fixture
def small_study(here):
    """The files of the small study."""
    return write_small_study(here)


@pytest.fixture(scope="session")
def small_project(tmp_path_factory):
    folder = write_small_study(tmp_path_factory.mktemp("project"))
    relctx.extract_pages(folder / "pages", db=folder / "relctx.duckdb")
    relctx.import_judgements(folder / "study.csv", db=folder / "relctx.duckdb")
    return folder


@pytest.fixture
def stored_study(small_project, here):
    """The files of the small study, and a warehouse that holds its pages and judgements."""
    shutil.copytree(small_project, here, dirs_exist_ok=True)
    with connection.writing(here / "relctx.duckdb"):  # This gives the pages their new paths.
        return here
