import re
import shlex
import shutil

import ir_measures
import pytest

import relctx
from relctx.cli.tables.gains import gains_table
from relctx.demo import run_demo
from relctx_studies.example.folder import write_example
from support import PROJECT, blocks, needs_chromium, opened, rows, write


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return folder, *run_demo(folder)


def test_planted_effects_are_found_in_their_group_and_category_and_nowhere_else(demo):
    found = demo[1].query("significant and category != 'combined'")
    assert rows(found[["study", "group", "category"]]) == [
        ("study-1", "expert", "visual"),
        ("study-1", "novice", "visual"),
        ("study-2", "stage-1", "text"),
        ("study-2", "stage-3", "text"),
    ]
    leading = [features.split(", ")[0] for features in found["features"]]
    assert [name.startswith("image_") for name in leading[:2]] == [True, True]
    assert leading[2:] == ["text_digits"] * 2


def test_impact_finds_the_planted_contexts(demo):
    assert rows(demo[2][["context", "significant", "unit"]]) == [
        ("search_experience", True, "participant"),
        ("search_stage", True, "judgement"),
    ]


def test_the_manuals_prior_improves_ndcg_on_pages_that_it_was_not_trained_on(demo, cli):
    folder = shutil.copytree(demo[0], "relctx-demo", ignore=shutil.ignore_patterns("pages"))
    [command] = blocks("docs/prior.md", "sh")[1].replace("\\\n", "").splitlines()
    reranked = cli(*shlex.split(command.partition(">")[0])[1:]).out
    qrels = list(ir_measures.read_trec_qrels(f"{folder}/novice.qrels"))
    before, after = (
        ir_measures.calc_aggregate([ir_measures.nDCG @ 10], qrels, ir_measures.read_trec_run(run))[
            ir_measures.nDCG @ 10
        ]
        for run in (f"{folder}/novice.run", reranked)
    )
    assert after > before
    assert f"from {before:.2f} to {after:.2f}" in " ".join(
        (PROJECT / "docs/prior.md").read_text().split()
    )
    scores = relctx.score_pages(
        "search_experience", "novice", db=f"{folder}/relctx.duckdb", repeats=1
    )
    assert set(scores["name"][scores["out_of_fold"]]) == {qrel.doc_id for qrel in qrels}


@needs_chromium
@pytest.mark.parametrize("width", [1200, 375])
def test_the_report_opens_offline_and_fits_the_window(demo, width):
    with opened(demo[0] / "report.html", width) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert "synthetic" in page.inner_text("h1")
        findings = page.inner_text("#findings")
        assert "The context search_stage matters." in findings
        assert re.search(r"“expert”, the visual .* lower for relevant", findings)
        assert re.search(r"“stage-3”, the text .* text_digits, which tends to be higher", findings)
        for section in ("gains", "categories", "impact", "features"):
            boxes = [chart.bounding_box() for chart in page.locator(f"#{section} svg").all()]
            assert len(boxes) >= 2
            assert all(box["height"] > 150 and box["x"] + box["width"] <= width for box in boxes)


def test_the_studies_are_shaped_like_those_of_the_thesis(demo):
    db = demo[0] / "relctx.duckdb"
    shape = relctx.query(
        "select count(distinct participant), count(distinct page_id), count(*) "
        "from judgements group by study order by study",
        db=db,
    )
    assert rows(shape) == [(24, 569, 824), (24, 737, 1041)]
    assert set(demo[1]["context"]) == {
        *("all", "topic", "search_experience", "interface", "task_complexity", "search_stage")
    }
    assert (relctx.context_groups(db=db)["discarded_documents"] > 0).all()
    features = relctx.query("from features", db=db)
    assert (features["image_bytes"] > 0).all()
    assert features["pagerank"].max() > 10


def test_the_table_fits_in_100_columns_and_the_readme_quotes_it(demo):
    lines = [line.plain for line in gains_table(demo[1])]
    assert max(map(len, lines)) <= 100
    quoted = (PROJECT / "README.md").read_text().split("```text\n")[1].split("```")[0]
    assert [line for line in quoted.splitlines() if line not in lines] == []


def test_the_seed_decides_the_example(demo, here):
    def contents(folder):
        return [(folder / name).read_bytes() for name in ("study-2.csv", "pages/study-2/737.html")]

    write_example(here / "x", 2)
    assert contents(here / "x") != contents(demo[0])
    write_example(here / "x", 1)
    assert contents(here / "x") == contents(demo[0])


def test_a_folder_of_other_files_is_left_alone(here):
    write(here, {"mine/README.txt": "mine"})
    with pytest.raises(relctx.InputError, match="holds other files"):
        run_demo(here / "mine")
    assert [path.read_text() for path in (here / "mine").iterdir()] == ["mine"]
