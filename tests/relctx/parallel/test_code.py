import pytest

from relctx.parallel import Workers, checkpoints
from relctx.parallel.code import digest
from support import write

SOURCES = {"p/a.py": "x = 1\n", "p/b/measure.js": "1\n"}


@pytest.mark.parametrize(
    ("change", "is_same"),
    [
        ({"p/a.py": "x = 2\n"}, False),
        ({"p/b/measure.js": "2\n"}, False),
        ({"p/new.py": ""}, False),
        ({"p/a.py": "x = 1\r\n", "p/__pycache__/a.pyc": "", "p/._a.py": ""}, True),
    ],
)
def test_only_the_sources_decide_the_digest(here, change, is_same):
    first, second = write(here / "first", SOURCES), write(here / "second", SOURCES | change)
    assert (digest([first / "p"]) == digest([second / "p"])) == is_same


def test_other_code_does_not_resume_from_a_checkpoint(here, monkeypatch):
    def run(function):
        saved = checkpoints.Checkpoints(here / "relctx.duckdb")
        return saved.run(function, [(1, -1)], workers=Workers(1), label="", min_tasks_per_process=1)

    assert run(abs) == run(str) == [1]
    monkeypatch.setattr(checkpoints, "CODE", checkpoints.CODE + "edited")
    assert run(str) == ["-1"]
