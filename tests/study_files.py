"""A synthetic study with its study file."""

from pathlib import Path
from unittest.mock import patch

import relctx
from relctx.report.findings import study_findings
from support import write

FILE = """\
title = "Phones and desks"

[judgements]
files = ["study.csv"]
relevant = ">=3"
feature = ["dwell"]

[[exclude]]
when = "task = 'practice'"
reason = "the task was for practice"

[words]
participant = "searcher"

[labels]
dwell = "dwell time"

[contexts.device]
label = "kind of device"
groups = { phone = "on a phone", desk = "at a desk" }
reference = "phone"

[contexts.half]
derive = "case when rank <= 2 then 'top' else 'bottom' end"

[[hypothesis]]
name = "H1"
by = "device"

[[hypothesis]]
name = "H2"
by = "rank"
question = "trend"

[[check]]
name = "Lower threshold"
of = "H1"
relevant = ">=2"

[explore]
by = ["half"]
resamples = 99
"""
PAGES = '\n[pages]\npaths = ["pages"]\n'


def table():
    """Eight people judge 20 pages each, and two more for practice, for which the task is given.

    They give the grade 3 or 4 to 3 pages in 10 on a phone, and to 7 in 10 at a desk.
    """
    lines = ["page,participant,device,rank,dwell,task,grade"]
    for n in range(176):
        device, accepted = ("desk", 7) if n % 2 else ("phone", 3)
        grade = (3 if n // 2 % 10 < accepted else 1) + n // 20 % 2
        person, task = (n // 20, "") if n < 160 else (n % 8, "practice")
        lines.append(
            f"{n % 40}.html,p{person},{device},{n // 3 % 4 + 1},{n * 7 % 31},{task},{grade}"
        )
    return "\n".join(lines) + "\n"


def write_study(folder=".", text=FILE):
    pages = {
        f"pages/{n}.html": f"<p>{'word ' * (n * 7 % 11)}<a href='{n * 3 % 40}.html'>{n}</a>"
        for n in range(40 if "[pages]" in text else 0)
    }
    return write(folder, {"study.csv": table(), "study.toml": text, **pages})


def edit(name, old, new):
    text = Path(name).read_text("utf-8")
    assert old in text
    Path(name).write_text(text.replace(old, new, 1), "utf-8")


def outputs(folder="."):
    """The bytes of all that a run has written."""
    paths = [Path(folder, "report.html"), *Path(folder, "paper").iterdir()]
    return {path.name: path.read_bytes() for path in paths}


def stored_runs(db=None):
    return len(relctx.query("from runs", db=db))


def without_writing():
    """In this block or test, a run spends no time on a report, and only gives its findings."""

    def findings(description, folder, *, db, force):
        return study_findings(description, db=db)

    return patch("relctx.report.writing.write_study", findings)
