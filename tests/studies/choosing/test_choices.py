"""`--where`, `--derive`, `--relevant` and `--features`, on a synthetic study."""

import json
import shutil
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest

import relctx
from relctx import InputError


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    """The study's table, and a folder in which it has been imported."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"participant": np.repeat([f"p{n}" for n in range(8)], 30)})
    rows["page"] = [f"d{n}" for n in rng.integers(0, 150, len(rows))]
    rows["task"] = np.tile(["practice", "easy", "easy", "hard", "hard"], 48)
    rows["age"] = np.repeat([9, 10, 25, 30, 41, 52, 63, 100], 30)
    rows["dwell"] = rng.integers(1, 200, len(rows))
    rows["scrolls"] = rng.integers(0, 20, len(rows))
    rows["grade"] = np.clip(rows["dwell"] // 50 + rng.integers(0, 2, len(rows)), 0, 4)
    with chdir(folder := tmp_path_factory.mktemp("choices")):
        store(rows, db="relctx.duckdb")
    return rows, folder


@pytest.fixture
def study(imported, here):
    rows, folder = imported
    shutil.copytree(folder, here, dirs_exist_ok=True)
    return rows


def store(rows, rule=">=2", name="s", **options):
    rows.to_csv("table.csv", index=False)
    features = [column for column in ("dwell", "scrolls") if column in rows]
    relctx.import_judgements("table.csv", study=name, relevant=rule, features=features, **options)


def sizes(by=(), **choices):
    groups = relctx.context_groups(by, **choices)
    return dict(zip(groups["group"], groups["judgements"], strict=True))


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("task != 'practice'", 192),
        ("age < 25", 60),
        ("age < '25'", 60),
        ("age LIKE '1%'", 60),
        ("Age BETWEEN 10 AND 30 -- the young", 90),
        (["age < 25 OR age > 90 -- odd", "task = 'hard'"], 36),
        ("participant NOT IN (SELECT participant FROM judgements WHERE age = 100)", 210),
        ("row_number() OVER (PARTITION BY participant ORDER BY line) > 5", 200),
    ],
)
def test_where_keeps_the_judgements_that_satisfy_it(study, condition, kept):
    assert sizes(where=condition) == {"all": kept}


@pytest.mark.parametrize(
    ("analysis", "options"),
    [
        (relctx.context_groups, {}),
        (relctx.context_gains, {"repeats": 1, "folds": 3, "jobs": 1}),
        (relctx.context_effects, {"resamples": 199, "show": "slopes"}),
    ],
)
def test_choices_give_the_result_of_a_table_that_was_edited(study, analysis, options):
    edited = study[study["task"] != "practice"]
    edited = edited.assign(band=np.where(edited["age"] > 35, "old", "young"))
    store(edited, ">=3", db="edited.duckdb")
    chosen = analysis(
        "band",
        where="task != 'practice'",
        derive={"band": "CASE WHEN age > 35 THEN 'old' ELSE 'young' END"},
        relevant=">=3",
        **options,
    )
    assert len(chosen) > 2
    pd.testing.assert_frame_equal(chosen, analysis("band", db="edited.duckdb", **options))


def test_features_give_the_result_of_a_study_that_has_no_others(study):
    store(study.drop(columns="scrolls"), db="edited.duckdb")
    options = {"repeats": 1, "folds": 3, "jobs": 1}
    chosen = relctx.context_gains(features="dwell", **options)
    pd.testing.assert_frame_equal(chosen, relctx.context_gains(db="edited.duckdb", **options))


def test_features_name_categories_and_single_features(stored_study):
    relctx.context_gains(features="structure, Text Words", repeats=1, folds=3, jobs=1)
    used = relctx.query("select feature, category from selected_features")
    catalogue = relctx.feature_catalogue()
    expected = {"text_words", *catalogue["name"][catalogue["category"] == "structure"]}
    assert len(expected) > 2
    assert set(used["feature"]) == expected
    scores = relctx.score_pages(features="text_words", where="phase = 'early'", repeats=1)
    assert len(scores) == 60


def test_a_derived_context_may_use_an_earlier_one_and_the_condition_may_use_both(study):
    derive = ["decade = floor(age / 10)", "is_young=decade < 3"]
    assert sizes("decade", derive=derive, where="is_young") == {
        "all": 90,
        "0": 30,
        "1": 30,
        "2": 30,
    }


def test_a_run_stores_only_the_choices_that_were_made(study):
    relctx.context_effects("task", where="age > 9", features="dwell", resamples=99)
    settings = json.loads(relctx.query("select settings from runs")["settings"][0])
    assert (settings["where"], settings["features"]) == ("age > 9", ["dwell"])
    assert "relevant" not in settings


def test_the_command_accounts_for_what_it_left_out(study, cli):
    store(study.assign(task=study["task"].mask(study["participant"] == "p0", "")))
    result = cli("groups", "--where", "task != 'practice'")
    assert "72 of 240" in result.err
    assert "30 of them" in result.err
    assert "No judgement is left for 1 of the participants" in result.err
    assert "left out none" in cli("groups", "--where", "task is distinct from 'Practice'").err


def test_a_column_of_another_study_is_null(study):
    store(study.drop(columns="task"), name="other")
    both = relctx.context_groups(where="task IS DISTINCT FROM 'practice'")
    assert both[["study", "judgements"]].to_numpy().tolist() == [["other", 240], ["s", 192]]
    assert relctx.context_groups(where="task = 'hard'")["study"].tolist() == ["s"]


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"where": "page IN (FROM 'table.csv' SELECT page)"}, "can read no file"),
        ({"derive": "x=(SELECT content FROM read_text('table.csv'))"}, "can read no file"),
        ({"where": "true; COPY judgements TO 'out.csv'"}, "one SQL expression"),
        ({"where": 'task = "hard"'}, "single quotes"),
        ({"where": "tsak = 'hard'"}, "tsak"),
        ({"where": "task = 'Hard'"}, "No judgement satisfies"),
        ({"where": " "}, "is empty"),
        ({"where": "unnest([true, false])"}, "one value for each row"),
        ({"derive": "age > 30"}, "Write a name, an equals sign"),
        ({"derive": "task=upper(task)"}, "already uses that name"),
        ({"relevant": "high"}, 'no row has the grade "high"'),
        ({"features": "dwel"}, 'Did you mean "dwell"'),
    ],
)
def test_a_bad_choice_is_explained(study, here, choices, message):
    with pytest.raises(InputError, match=message):
        relctx.context_effects("task", resamples=9, **choices)
    assert not (here / "out.csv").exists()
