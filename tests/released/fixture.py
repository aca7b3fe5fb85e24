"""Saved warehouses of the released formats, which every later release must open.

Run this file once for each format, to save its warehouse. Its studies are synthetic.
"""

import contextlib
import gzip
import hashlib
import json
import tempfile
from itertools import product
from pathlib import Path

import duckdb
from PIL import Image

import relctx
from relctx_warehouse.connection import reading
from relctx_warehouse.migrations import FORMAT_VERSION

HERE = Path(__file__).absolute().parent


RELEASED_FORMATS = sorted(
    int(file.stem.removeprefix("format-")) for file in HERE.glob("format-*.json")
)


def unpack(version, path):
    """Write the saved warehouse of a format to `path`, and return what each of its views holds."""
    Path(path).write_bytes(gzip.decompress((HERE / f"format-{version}.duckdb.gz").read_bytes()))
    return json.loads((HERE / f"format-{version}.json").read_text())


def contents(db, views):
    """What `unpack` returns, for the warehouse `db` and the `columns` of each of `views`."""
    with reading(Path(db)) as connection:  # Once, as an older format is upgraded each time.
        return {view: _summary(connection, view, views[view]["columns"]) for view in views}


def _summary(connection, view, columns):
    """The number of rows in a view, and a hash of their values in these columns."""
    listed = ", ".join(f'"{name}"::varchar' for name in columns)
    found = connection.sql(f"select {listed} from {view} order by all").df().fillna("NULL")
    digest = hashlib.sha256(json.dumps(found.to_numpy().tolist()).encode()).hexdigest()
    return {"columns": list(columns), "rows": len(found), "sha256": digest}


def build():
    Path("pages").mkdir()
    Path("pages/scan.html").write_bytes(b"%PDF-1.4")
    for n in range(40):
        links = f"<link rel=canonical href=http://h{n % 3}.example/{n}><a href=/{n % 9}>more</a>"
        Path(f"pages/{n}.html").write_text(f"{links}<p>Page {n}" + "<hr>" * (3 * (n % 2) + n % 3))
    rows = (f"{n % 40}.html,{n % 2},p{n % 6},{'ab'[n // 40]},{n % 7}\n" for n in range(80))
    Path("study.csv").write_text(
        "page,relevant,user,phase,dwell\n" + "".join(rows) + "gone,1,p0,a,1"
    )
    Path("own.csv").write_text(
        "page,genre\n" + "".join(f"{n}.html,{'xyz'[n % 3]}\n" for n in range(40))
    )
    Path("people.csv").write_text("user,age\n" + "".join(f"p{n},{20 + n}\n" for n in range(6)))
    Path("pages/note.txt").write_text("Goats eat hay.")
    Path("shots").mkdir()
    for name in ("0", "alone"):
        Image.linear_gradient("L").resize((640, 400)).save(f"shots/{name}.png")
    options = {"include": "text", "with_categories": "reading,text", "screenshots": "shots"}
    relctx.extract_pages("pages", db="draft", **options)
    options = {"features": "dwell", "page_features": "own.csv", "join": "people.csv"}
    relctx.import_judgements("study.csv", db="draft", **options)
    relctx.context_effects("phase", resamples=99, db="draft")
    relctx.context_gains("phase", repeats=1, db="draft")
    relctx.context_impact("phase", permutations=3, db="draft")
    audit()
    with duckdb.connect("draft") as draft:  # A copy keeps no trace of the folder.
        for table, column in [
            *product(("_pages", "_problems"), ("source", "file")),
            ("_studies", "source"),
            ("_state", "own_path"),
        ]:
            draft.execute(
                f"update {table} set {column} = replace({column}, ?, '')", [str(Path.cwd())]
            )
        draft.execute("attach 'db' (storage_version 'v1.0.0'); copy from database draft to db")


def audit():
    """Add a study of two judges, with queries and runs. The model errs on every seventh page."""
    Path("queries.tsv").write_text("".join(f"t{topic}\tpage {topic}\n" for topic in range(8)))
    rows = (
        f"{n}.html,t{n % 8},{judge},{(n // 8 + (judge == 'model' and n % 7 == 0)) % 2}\n"
        for judge, n in product(("people", "model"), range(40))
    )
    Path("labels.csv").write_text("page,topic,judge,relevant\n" + "".join(rows))
    lines = (
        f"t{n % 8} Q0 {n}.html 0 {n * step % 41} system-{step}\n"
        for step, n in product((1, 7, 29), range(40))
    )
    Path("systems.run").write_text("".join(lines))
    relctx.import_judgements("labels.csv", queries="queries.tsv", db="draft")
    relctx.audit_judges("judge=people", runs="systems.run", resamples=99, db="draft")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        build()
        views = {
            view: {"columns": relctx.query(f"from {view} limit 0", db="db").columns}
            for view in relctx.export_parquet("parquet", db="db")["view"]
        }
        expected = contents("db", views)
        with open(HERE / f"format-{FORMAT_VERSION}.duckdb.gz", "xb") as file:
            file.write(gzip.compress(Path("db").read_bytes(), mtime=0))
    lines = (f"{json.dumps(view)}: {json.dumps(summary)}" for view, summary in expected.items())
    (HERE / f"format-{FORMAT_VERSION}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
