"""`--screenshots` and `--with appearance`, on synthetic images."""

import io
import shutil
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

import relctx
from saving import record
from support import needs_chromium, opened, rows, write


def grey(level):
    data = io.BytesIO()
    Image.new("L", (640, 400), level).save(data, "PNG")
    return data.getvalue()


def brightness():
    sql = """
        select name, kind, screen_brightness
        from pages left join appearance_features using (page_id, name) order by name
    """
    return rows(relctx.query(sql))


@pytest.mark.parametrize("steps", [["both"], ["pages", "shots"], ["shots", "pages"]])
def test_screenshots_find_their_pages_in_any_order(steps):
    archive = record("http://x.org/c", "<p>")
    write("pages", {"a.html": "<p>", "sub/b.html": "<p>", "c.warc": archive, "none.html": "<p>"})
    names = ["a.png", "b.html.png", "http%3A%2F%2Fx.org%2Fc.png", "own.png"]
    write("shots", {name: grey(10 * n) for n, name in enumerate(names, 1)} | {"broken.jpg": "x"})
    for step in steps:
        paths = [] if step == "shots" else ["pages"]
        relctx.extract_pages(paths, screenshots=None if step == "pages" else "shots", jobs=1)
    assert brightness() == [
        ("a.html", "html", 10),
        ("http://x.org/c", "html", 30),
        ("none.html", "html", None),
        ("own.png", "screenshot", 40),
        ("sub/b.html", "html", 20),
    ]
    assert len(relctx.query("from extraction_problems")) == 1
    relctx.import_judgements(pd.DataFrame({"page": ["a", "a.png", "own"], "relevant": 1}))
    sql = "select name from judgements join pages using (page_id) order by line"
    assert rows(relctx.query(sql)) == [("a.html",), ("a.html",), ("own.png",)]


def test_a_screenshot_in_doubt_is_given_to_no_page(caplog):
    write("pages", {"x/a.html": "<p>", "y/a.html": "<p>", "b.html": "<p>"})
    write("shots", {"a.png": grey(1), "b.png": grey(2), "b.html.png": grey(3)})
    relctx.extract_pages("pages", screenshots="shots", jobs=1)
    assert [value for _, kind, value in brightness() if kind == "html"] == [None] * 3
    assert "share their page with another: 3" in caplog.text


def test_a_changed_or_removed_screenshot_changes_its_page():
    write(".", {"pages/a.html": "<p>", "shots/a.png": grey(1)})
    relctx.extract_pages("pages", screenshots="shots", jobs=1)
    relctx.extract_pages(screenshots=write("shots", {"a.png": grey(2)}), jobs=1)
    assert brightness() == [("a.html", "html", 2)]
    shutil.rmtree("shots")
    relctx.remove_data(missing_pages=True)
    assert brightness() == [("a.html", "html", None)]


@needs_chromium
def test_the_renderer_takes_the_screenshot():
    write("pages", {"a.html": "<body style='background: rgb(50, 50, 50)'>"})
    relctx.extract_pages("pages", render=True, jobs=1)
    relctx.extract_pages("pages", render=True, with_categories="appearance", jobs=1)
    relctx.extract_pages("pages", with_categories="reading", jobs=1)
    assert brightness() == [("a.html", "html", 50)]
    assert rows(relctx.query("select layout from pages")) == [("rendered",)]


@needs_chromium
def test_a_study_of_screenshots_alone_reaches_a_report_with_thumbnails(cli):
    write("shots", {f"{n}.png": grey(3 * n) for n in range(60)})
    assert cli("extract", "--screenshots", "shots").code == 0
    relctx.import_judgements(
        pd.DataFrame({"page": range(60), "relevant": [0] * 29 + [1, 0] + [1] * 29})
    )
    assert "screen_brightness" in relctx.context_effects(resamples=199)["features"][0]
    assert set(relctx.context_gains(repeats=1, jobs=1)["category"]) == {"appearance", "combined"}
    assert relctx.score_pages(repeats=1)["probability"].notna().all()
    assert relctx.export_parquet("out").set_index("view")["rows"]["appearance_features"] == 60
    relctx.write_report("report.html", tables="paper")
    assert "{examples-" in Path("paper/results.tex").read_text("utf-8")
    with opened("report.html") as page:
        widths = page.eval_on_selector_all(".examples img", "all => all.map(i => i.naturalWidth)")
    assert widths == [320] * 6
