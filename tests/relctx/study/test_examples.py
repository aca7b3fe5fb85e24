"""The study files in examples/, on their real data."""

import shutil

import pytest

import relctx
from relctx.cli.tables.findings import findings_table
from support import PROJECT, shared

STUDIES = {
    "thuir-news": ("logs/thuir-news", {"H1": (True, 4809)}),
    "a66": ("studies/a66", {"H1": (True, 500), "H2": (False, 500)}),
    "chiir-2019": ("studies/chiir-2019", {"H1": (True, 320), "H2": (False, 320)}),
    "web-design": ("studies/web-design", {"H1": (False, 3276), "H2": (False, 3276)}),
    "ms-credibility": ("ms-credibility", {"H1": (True, 915), "H2": (False, 915)}),
}


def test_the_audit_finds_that_most_models_follow_the_querys_words(here, cli):
    for name in ("judgements.csv.gz", "passages.csv.gz"):
        shutil.copyfile(shared(f"data/llm-labels/{name}"), here / name)
    shutil.copy(PROJECT / "examples/llm-labels/study.toml", here)
    printed = cli("run", "--jobs", 1).out
    bias = relctx.query("from judge_bias")
    words = bias[bias["feature"] == "query_word_share"]
    assert (words["significant"] & (words["estimate"] > 0)).sum() > 27 / 2
    prose = printed + (here / "paper/results.tex").read_text()
    assert "GPT-4o" in prose
    assert ("bias" in prose) == (bias["pattern"] == "weights").any()


def test_the_examples_hold_no_data():
    assert {path.name for path in (PROJECT / "examples").glob("*/*")} == {"study.toml"}


@pytest.mark.parametrize("name", STUDIES)
def test_an_example_runs_on_its_data_as_it_is(name, here):
    folder, expected = STUDIES[name]
    for file in shared(f"data/{folder}").iterdir():
        shutil.copyfile(file, here / file.name)
    shutil.copy(PROJECT / "examples" / name / "study.toml", here)
    findings = relctx.run_study(jobs=1)
    found = findings.query("kind == 'hypothesis'")
    assert {row.name: (row.significant, row.judgements) for row in found.itertuples()} == expected
    assert (here / "paper/paper.tex").is_file()
    assert len(list(findings_table(findings))) <= 24
