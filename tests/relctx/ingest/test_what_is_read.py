"""Which files and captures `extract` measures, on synthetic ones."""

import os
import subprocess
import sys

import duckdb
import pandas as pd
import pytest

import relctx
from reading import read
from relctx_extractors.extraction import Task, extract
from relctx_extractors.records import PageRecord, Unchanged
from relctx_extractors.sources.folders import find_files
from saving import json_lines, record
from support import png, rows, write

WALL, ARTICLE = "<p>Accept cookies", "<p>Goats eat hay in the winter"


def judge(*ids):
    relctx.import_judgements(pd.DataFrame({"page": ids, "relevant": 1}))


def judged_words():
    sql = "select text_words from judgements left join features using (page_id) order by line"
    return [count for (count,) in rows(relctx.query(sql))]


def test_a_judgement_gets_none_of_unlike_captures_until_one_is_chosen(cli):
    captures = {
        "http://x.org/walled": [WALL, ARTICLE],
        "http://x.org/blocked": [ARTICLE, WALL],
        "http://x.org/dated": ["<p>It is 10:01", "<p>It is 10:02"],
    }
    archive = b"".join(record(url, body) for url, bodies in captures.items() for body in bodies)
    repeated = json_lines({"id": "d", "html": html} for html in (WALL, ARTICLE, WALL))
    write("in", {"a.warc": archive, "b.jsonl": repeated})
    relctx.extract_pages("in", jobs=1)
    judge(*captures, "d", "http://x.org/walled (capture 2)", "http://x.org/blocked (capture 1)")
    walled, blocked, dated, *rest = judged_words()
    assert (walled, blocked, rest) == (None, None, [None, 6, 6])
    assert dated
    assert "--capture last" in " ".join(cli("status").out.split())
    assert cli("extract", "in", "--capture", "last", "--jobs", 1).code == 0
    assert judged_words()[:4] == [6, 2, dated, 2]
    relctx.extract_pages("in", capture="first", jobs=1)
    assert judged_words()[:4] == [2, 6, dated, 2]


def test_judged_only_needs_judgements_and_leaves_other_stored_pages_alone(here, cli):
    write(".", {"c.tsv": "p1\tone word\np2\ttwo more words\n", "other.tsv": "q1\ta b\n"})
    options = ["--include", "text", "--judged-only", "--jobs", 1]
    refusal = cli("extract", "c.tsv", *options)
    assert (refusal.code, "relctx import" in refusal.err) == (2, True)
    assert not (here / "relctx.duckdb").exists()
    judge("p2")
    refusal = cli("extract", "other.tsv", *options)
    assert (refusal.code, '"p2"' in refusal.err) == (2, True)
    assert cli("extract", "c.tsv", *options).code == 0
    assert (judged_words(), len(relctx.query("from pages"))) == ([3], 1)
    relctx.extract_pages("c.tsv", include="text", jobs=1)
    assert cli("extract", "c.tsv", *options).code == 0
    assert len(relctx.remove_data(missing_pages=True)) == 0


@pytest.mark.parametrize("edited", ["a.html", "a.css", "inner.css", "a.svg"])
def test_an_edit_is_seen_although_it_keeps_the_size_and_the_time(here, edited):
    files = {
        "a.html": "<link rel=stylesheet href=a.css><img src=a.svg>11",
        "a.css": "@import 'inner.css'; body { color: #111 }",
        "inner.css": "body { background: #111 }",
        "a.svg": "<svg xmlns='http://www.w3.org/2000/svg' width='11' height='11'/>",
    }
    stored = read(here, files)[0]["a.html"].fingerprint

    def again():
        [page] = find_files(here / "given")
        return extract(Task(page, stored=stored))

    assert isinstance(again(), Unchanged)
    file = here / "given" / edited
    before = file.stat()
    file.write_text(files[edited].replace("11", "99"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert isinstance(again(), PageRecord)


@pytest.mark.parametrize("path", ["shots", ".", "shots/sub/a.png"])
def test_the_screenshots_may_be_given_as_the_path_too(path):
    write("shots", {"sub/a.png": png(640, 400)})
    found = relctx.extract_pages(path, screenshots="shots", jobs=1)
    assert list(found["outcome"]) == ["extracted"]
    assert rows(relctx.query("select name, kind from pages")) == [("sub/a.png", "screenshot")]


@pytest.mark.parametrize("name", ["w.duckdb", "study.db", "study.html", "study.zip"])
def test_a_database_among_the_pages_keeps_its_lock(here, name):
    page = f"<link rel=stylesheet href={name}><img src=linked.png><img src={name}.wal>"
    folder = write(here / "given", {"a.html": page})
    with duckdb.connect(folder / name) as connection:
        connection.execute("CREATE TABLE t AS SELECT 1")
        os.link(folder / name, folder / "linked.png")
        pages, problems = read(here, {})
        assert (list(pages), pages["a.html"].features["image_bytes"]) == (["a.html"], None)
        assert problems == {} or sys.platform == "win32"  # It denies the file, and keeps the lock.
        script = "import duckdb, sys; duckdb.connect(sys.argv[1])"
        other = subprocess.run([sys.executable, "-c", script, folder / name], capture_output=True)
        assert b"IOException" in other.stderr
    pages, problems = read(here, {})
    assert (list(pages), problems) == (["a.html"], {})
