"""Whatever happened to a project, a final extraction gives what a fresh warehouse would hold."""

import random
import shutil
from pathlib import Path

import pandas as pd
import pytest

import relctx
from forked import run
from saving import zipped
from support import write

KILLED_EXTRACTION = """
import os, sys
import relctx
from relctx.ingest import page_writer, pages

def save_and_die(writer, batch, save=page_writer.PageWriter.save):
    save(writer, batch)
    os._exit(9)

pages._PAGES_PER_COMMIT = 2
page_writer.PageWriter.save = save_and_die
relctx.extract_pages(sys.argv[1], db=sys.argv[2], jobs=1)
"""
NAMES = [f"{folder}{number}.html" for folder in ("", "sub/") for number in "abc"]
STATE = [
    "select * exclude (page_id) from features order by name",
    "select * exclude (page_id) from pages order by name",
    "select page, name from judgements left join pages using (page_id) order by line",
]


class Project:
    """A folder with synthetic pages, an archive of more, a study and a warehouse."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.folder = Path("project")
        write(self.pages, {name: self.page(name) for name in NAMES})
        self.edit_archive()
        self.extract()

    @property
    def pages(self):
        return self.folder / "pages"

    @property
    def db(self):
        return self.folder / "w.duckdb"

    def page(self, name):
        links = (f"<a href=/{other}>x</a>" for other in self.random.sample(NAMES, 2))
        words = "word " * self.random.randrange(1000)
        return f"<link rel=canonical href=http://x.org/{name}><p>{words}{''.join(links)}"

    def extract(self):
        relctx.extract_pages(self.pages, db=self.db, jobs=1)

    def edit(self):
        name = self.random.choice(NAMES)
        write(self.pages, {name: self.page(name)})

    def edit_archive(self):
        names = self.random.sample(["y.html", "z.html", "w.html"], 2)
        write(self.pages, {"more.zip": zipped({name: self.page(name) for name in names})})

    def delete(self):
        (self.pages / self.random.choice(NAMES)).unlink(missing_ok=True)

    def copy(self):
        self.folder = Path(shutil.copytree(self.folder, self.new_folder()))

    def move(self):
        self.folder = Path(shutil.move(self.folder, self.new_folder()))

    def new_folder(self):
        return Path(f"place-{self.random.random()}", self.random.choice(["", "deeper/project"]))

    def import_study(self, db=None):
        study = pd.DataFrame(
            {"page": [*NAMES, "y.html", "z", "http://x.org/w.html"], "relevant": 1}
        )
        relctx.import_judgements(study, db=db or self.db)

    def remove(self):
        sources = relctx.query("select source from pages order by name", db=self.db)["source"]
        relctx.remove_data(pages=self.random.choice(list(sources)), db=self.db)

    def kill(self):
        assert run(KILLED_EXTRACTION, self.pages, self.db).returncode == 9


@pytest.mark.parametrize("seed", range(6))
def test_any_history_ends_as_a_fresh_warehouse(seed):
    project = Project(seed)
    steps = ["extract", "edit", "edit_archive", "delete", "copy", "move", "import_study", "remove"]
    history = ["kill", *steps, *project.random.choices(steps, k=4)]
    project.random.shuffle(history)
    for step in history:
        getattr(project, step)()
    project.extract()
    relctx.remove_data(missing_pages=True, db=project.db)

    relctx.extract_pages(project.pages, db="fresh.duckdb", jobs=1)
    project.import_study("fresh.duckdb")
    for sql in STATE:
        found, fresh = (relctx.query(sql, db=db) for db in (project.db, "fresh.duckdb"))
        pd.testing.assert_frame_equal(found, fresh, obj=" ".join(history))
