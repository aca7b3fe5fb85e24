import gc
import logging
import os
from types import SimpleNamespace

import pytest
from hypothesis import settings

from relctx.cli.app import main
from support import write

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The tests use every core already.
gc.set_threshold(100_000)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of a test's name. Parallel workers must agree on the names, and a compressed
    file holds the time when it was made."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests of one folder share a worker, or two would compile the same kernels at once."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.parent.name))


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """Each test works in a folder of its own, where the default warehouse then lies."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RELCTX_DB", raising=False)
    return tmp_path.resolve()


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


@pytest.fixture
def small_study(here):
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
    return write(here, {**pages, "study.csv": "\n".join(lines)})
