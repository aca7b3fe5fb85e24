"""The demo at its default seed. RELCTX_DEMO_SEEDS=1,2,3,4,5 runs these tests at other seeds too."""

import os
import re
import shlex
import shutil
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import ir_measures
import pytest
from scipy.stats import binom

import relctx
from relctx.cli.tables.gains import gains_table
from relctx.demo import describe_demo, run_demo
from relctx_studies.example import design
from relctx_studies.example.folder import example_files
from support import PROJECT, blocks, needs_chromium, opened, rows, write

SEEDS = [int(seed) for seed in os.environ.get("RELCTX_DEMO_SEEDS", "1").split(",")]
PLANTED = {
    ("study-1", "search_experience", "expert"): ("visual", "image_"),
    ("study-1", "search_experience", "novice"): ("visual", "image_"),
    ("study-2", "search_stage", "stage-1"): ("text", "text_digits"),
    ("study-2", "search_stage", "stage-3"): ("text", "text_digits"),
}
"""Each group with an effect: its category, and how the name of its leading feature begins."""

drawn_files = cache(example_files)


@pytest.fixture(scope="module", params=SEEDS)
def demo(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    results = run_demo(folder, seed=request.param)
    return SimpleNamespace(seed=request.param, folder=folder, **results._asdict())


def test_the_planted_effects_are_found_in_their_group_and_category(demo):
    gains = demo.gains.set_index(["study", "context", "group", "category"])
    for group, (category, feature) in PLANTED.items():
        assert gains.loc[(*group, category), "significant"], group
        assert gains.loc[(*group, "combined"), "significant"], group
        assert gains.loc[(*group, category), "features"].startswith(feature), group


def test_other_findings_are_no_more_than_the_5_percent_level_allows(demo):
    """Holm's correction gives each group at most a 5% chance of any false finding. So among 23
    independent groups, more than 4 would have one at under 1% of seeds. These groups share pages,
    which makes that figure approximate."""
    groups = demo.gains.groupby(["study", "context", "group"])
    with_false_findings = []
    for group, gains in groups:
        expected = {PLANTED[group][0], "combined"} if group in PLANTED else set()
        if group[:2] == ("study-2", "task_complexity"):  # Its smaller effect may be found too.
            expected = {"visual", "combined"}
        if set(gains["category"][gains["significant"]]) - expected:
            with_false_findings.append(group)
    bound = binom.ppf(0.99, len(groups), 0.05)
    assert (len(groups), bound) == (23, 4)
    assert len(with_false_findings) <= bound, with_false_findings


def test_effects_finds_the_realistic_effect_too_and_gives_its_direction(demo):
    """Holm's correction allows the exploratory tests a 5% chance of any false finding."""
    found = demo.effects["summary"].query("significant").set_index(["context", "question"])
    contrasts = demo.effects["contrasts"].set_index(["context", "feature", "group", "versus"])
    for context, feature, later, earlier, sign in [
        ("search_experience", "image_", "expert", "novice", -1),
        ("search_stage", "text_", "stage-3", "stage-1", 1),
        ("task_complexity", "image_", "high", "low", -1),
    ]:
        names = found.loc[(context, "preference"), "features"].split(", ")
        leading = next(name for name in names if name.startswith(feature))
        interval = contrasts.loc[(context, leading, later, earlier), ["ci_low", "ci_high"]]
        assert (sign * interval > 0).all()
    assert len(found) <= 3 + 1


def test_the_output_fits_a_screen_and_names_each_planted_effect_once(demo):
    text = describe_demo(demo.effects, Path("relctx-demo"))
    lines = text.splitlines()
    assert len(lines) <= 20
    assert max(map(len, lines)) <= 80
    for effect in design.PLANTED:
        assert text.count(effect.sentence) == 1
    assert text.count("Found") == 3
    if demo.seed == 1:  # The manual quotes the default seed.
        assert text in (PROJECT / "docs" / "examples.md").read_text("utf-8")


def test_an_effect_that_is_not_significant_or_is_reversed_is_not_called_found(demo):
    summary, contrasts = demo.effects["summary"], demo.effects["contrasts"]
    missed = summary.assign(significant=summary["context"] != "search_stage")
    text = describe_demo(demo.effects | {"summary": missed}, demo.folder)
    assert (text.count("Found"), text.count("Not found")) == (2, 1)
    assert "False alarms: 0" not in text
    flipped = contrasts.assign(ci_low=-contrasts["ci_high"], ci_high=-contrasts["ci_low"])
    assert describe_demo(demo.effects | {"contrasts": flipped}, demo.folder).count("Not found") == 3


def test_impact_finds_the_planted_contexts(demo):
    sql = "select context, significant, unit from context_impact order by study"
    assert rows(relctx.query(sql, db=demo.folder / "relctx.duckdb")) == [
        ("search_experience", True, "participant"),
        ("search_stage", True, "judgement"),
    ]


def test_the_manuals_prior_improves_ndcg_on_pages_that_it_was_not_trained_on(demo, cli):
    folder = shutil.copytree(demo.folder, "relctx-demo", ignore=shutil.ignore_patterns("pages"))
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
    if demo.seed == 1:  # The manual quotes the default seed.
        manual = " ".join((PROJECT / "docs/prior.md").read_text().split())
        assert f"from {before:.2f} to {after:.2f}" in manual
    scores = relctx.score_pages(
        "search_experience", "novice", db=f"{folder}/relctx.duckdb", repeats=1
    )
    # A host's pages share a fold, so every page on a judged page's host is scored out of fold.
    hosts = scores["url"].map(lambda url: urlsplit(url).hostname)
    is_judged = scores["name"].isin([qrel.doc_id for qrel in qrels])
    assert list(scores["out_of_fold"]) == list(hosts.isin(hosts[is_judged]))
    assert is_judged.sum() == len(qrels) < scores["out_of_fold"].sum() < len(scores)


@needs_chromium
@pytest.mark.parametrize("width", [1200, 375])
def test_the_report_opens_offline_and_fits_the_window(demo, width):
    with opened(demo.folder / "report.html", width) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert "synthetic" in page.inner_text("h1")
        first = page.locator(".summary").first
        assert re.search("H1.*depended on search experience", first.inner_text(), re.DOTALL)
        if width > 1000:
            box = first.bounding_box()
            assert box["y"] + box["height"] < 800
        assert re.search("of the search matters", page.inner_text("#impact"))
        gains = page.inner_text("#gains")
        assert re.search(r"For experts, the “visual” .* lower for relevant", gains)
        assert re.search(r"At the end, the “text” .* number of digits.*tends to be higher", gains)
        targets = [link.get_attribute("href") for link in page.locator("nav a").all()]
        assert [page.locator(target).count() for target in targets] == [1] * 9
        assert page.locator("#hypotheses svg").count() == 3
        for section in ("gains", "impact"):
            boxes = [chart.bounding_box() for chart in page.locator(f"#{section} svg").all()]
            assert len(boxes) >= 2
            assert all(box["height"] > 150 and box["x"] + box["width"] <= width for box in boxes)


@needs_chromium
def test_a_report_of_the_same_runs_made_by_hand_opens_with_a_chart(demo):
    report = relctx.write_report(db=demo.folder / "relctx.duckdb")
    with opened(report) as page:
        first = page.locator(".summary").first
        box = first.bounding_box()
        assert (first.locator("svg").count(), box["y"] + box["height"] < 800) == (1, True)
        for section in ("gains", "categories", "impact", "features"):
            heights = [
                each.bounding_box()["height"] for each in page.locator(f"#{section} svg").all()
            ]
            assert (len(heights) >= 2, min(heights) > 150) == (True, True)


def test_the_studies_are_shaped_like_those_of_the_thesis(demo):
    db = demo.folder / "relctx.duckdb"
    shape = relctx.query(
        "select count(distinct participant), count(distinct page_id), count(*) "
        "from judgements group by study order by study",
        db=db,
    )
    assert rows(shape) == [(24, 569, 824), (24, 737, 1041)]
    assert set(demo.gains["context"]) == {
        *("all", "topic", "search_experience", "interface", "task_complexity", "search_stage")
    }
    assert (relctx.context_groups(db=db)["discarded_documents"] > 0).all()
    features = relctx.query("from features", db=db)
    assert (features["image_bytes"] > 0).all()
    assert features["pagerank"].max() > 10


def test_the_table_fits_in_100_columns_and_the_manual_quotes_it(demo):
    lines = [line.plain for line in gains_table(demo.gains)]
    assert max(map(len, lines)) <= 100
    if demo.seed == 1:  # The manual quotes the default seed.
        quoted = blocks("docs/examples.md", "text")[1]
        assert [line for line in quoted.splitlines() if line not in lines] == []


def test_running_the_demos_file_repeats_nothing(demo, cli):
    result = cli("run", demo.folder)
    assert ("0 to run" in result.err, "up to date" in result.err) == (True, True)
    assert len(result.out.splitlines()) <= 24


def test_the_seed_decides_the_example(demo):
    names = "study-2.csv", "pages/study-2/737.html"
    written = [(demo.folder / name).read_bytes() for name in names]
    assert list(map(example_files(demo.seed + 1).get, names)) != written
    assert list(map(drawn_files(demo.seed).get, names)) == written


def test_a_folder_of_other_files_is_left_alone(here):
    write(here, {"mine/README.txt": "mine"})
    with pytest.raises(relctx.InputError, match="holds other files"):
        run_demo(here / "mine")
    assert [path.read_text() for path in (here / "mine").iterdir()] == ["mine"]


@pytest.mark.parametrize(
    "name", ["study.toml", "study-1.csv", "pages/study-2/737.html", "report.html"]
)
def test_an_edited_file_stops_a_second_demo(demo, here, monkeypatch, name):
    monkeypatch.setattr("relctx.demo.example_files", drawn_files)
    folder = shutil.copytree(demo.folder, here / "again", copy_function=os.link)
    edited = (folder / name).read_bytes() + b"mine"
    (folder / name).unlink()  # It is a link to the first demo's file.
    (folder / name).write_bytes(edited)
    with pytest.raises(relctx.InputError, match="was edited since"):
        run_demo(folder, seed=demo.seed)
    assert (folder / name).read_bytes() == edited
