"""The simulations in scripts/: their studies are what they claim, and their scores are right."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from scripts.benchmarks.effects import draw_study
from scripts.simulations.effects.coverage import CASES, coverage
from scripts.simulations.effects.designs import Truth, many_topics_design, thesis_design
from scripts.simulations.effects.false_alarms import false_alarms
from scripts.simulations.effects.null_studies import NULL_STUDIES
from scripts.simulations.effects.planted_studies import (
    FOUND,
    PLANTED_STUDIES,
    is_one_finding,
    significant,
)
from scripts.simulations.effects.studies import CONTEXT
from scripts.simulations.effects.trials import Batch, Trial

STUDIES = {
    **{f"null {name}": null.study for name, null in NULL_STUDIES.items() if name != "real_hosts"},
    **{f"planted {name}": planted.study for name, planted in PLANTED_STUDIES.items()},
    **{f"coverage {name}": case.study for name, case in CASES.items()},
}


def tables(name, count):
    study, rng = STUDIES[name], np.random.default_rng(0)
    return pd.concat(study.judgements(study.draw(None, rng), rng) for _ in range(count))


def answered(name, summary, **others):
    """A trial of a study, with tables that are written by hand."""
    study, rng = STUDIES[name], np.random.default_rng(0)
    draw = study.draw(None, rng)
    rows = pd.DataFrame(summary).assign(context=CONTEXT, p_adjusted=lambda rows: rows["p_value"])
    rows = rows.assign(significant=rows["p_value"] <= 0.05, note="A reason.")
    frames = {key: pd.DataFrame(table) for key, table in others.items()}
    return Trial(study, draw, study.judgements(draw, rng), {"summary": rows, **frames})


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_has_an_outcome_that_varies_and_no_option_that_describes_its_design(name):
    study, table = STUDIES[name], tables(name, 1)
    assert set(study.options) <= {"by", "order", "reference", "interaction"}
    assert table[study.outcome].nunique() > 1
    assert table.notna().all(axis=None)


def test_a_study_of_the_thesis_has_its_size():
    design = thesis_design("session", np.random.default_rng(0))
    assert design.groupby("participant").size().tolist() == [43] * 24
    assert design["page"].nunique() == pytest.approx(560, abs=50)


@pytest.mark.parametrize("topics", [4, 8, 12, 24, 50])
def test_every_topic_and_participant_meets_both_systems(topics):
    design = many_topics_design(topics, "session", np.random.default_rng(0))
    assert len(design) == 1800
    assert design.groupby("topic")["group"].nunique().tolist() == [2] * topics
    assert design.groupby("participant")["group"].nunique().tolist() == [2] * 30


def test_the_contexts_of_the_null_interaction_are_additive_in_marginal_log_odds():
    cells = logit(tables("null interaction", 400).groupby([CONTEXT, "device"])["relevant"].mean())
    assert cells.tolist() == pytest.approx([-1.5, -0.7, -0.7, 0.1], abs=0.05)


def test_the_lenient_raters_accept_85_percent_and_the_strict_ones_15():
    rates = tables("planted three_against_three", 400).groupby(CONTEXT)["relevant"].mean()
    assert rates.tolist() == pytest.approx([0.15, 0.85], abs=0.015)


def test_counts_are_mostly_zero_and_a_tasks_time_is_constant_in_its_session():
    assert (tables("null clicks_by_session", 5)["clicks"] == 0).mean() > 0.65
    times = tables("null task_seconds_by_session", 1).groupby("session")["task_seconds"]
    assert times.nunique().tolist() == [1] * 120


@pytest.mark.parametrize("name", CASES)
def test_the_integrated_truth_is_the_mean_of_many_draws(name):
    case = CASES[name]
    means = tables(f"coverage {name}", 200).groupby(CONTEXT)[case.outcome].mean()
    assert means.tolist() == pytest.approx(case.marginal["mean"].tolist(), rel=0.04)


def test_without_random_effects_the_marginal_truth_is_the_planted_one():
    certain = Truth(participant_sd=0, session_sd=0, page_sd=0, taste_sd=0)
    slopes = replace(CASES["by_session"], truth=replace(certain, slope_difference=1))
    assert slopes.marginal["slope"].tolist() == pytest.approx([-0.2, 0.8], abs=1e-6)
    stages = replace(CASES["stages"], truth=replace(certain, slope=0, rate_difference=0.6))
    assert stages.trend == pytest.approx(0.2)


@pytest.mark.parametrize(("features", "is_false"), [("x0", False), ("x0, x3", True), (None, False)])
def test_an_association_is_false_if_it_names_a_feature_that_does_not_matter(features, is_false):
    summary = {"question": ["association", "rate"], "p_value": [0.01, 0.05], "features": features}
    trial = answered("null topics_12", summary)
    assert false_alarms(("rate",), trial) == {"association": is_false, "rate": True}
    assert not trial.problems


@pytest.mark.parametrize(
    ("name", "held_fixed", "agrees"),
    [("topics_4", "topic", True), ("topics_4", None, False), ("topics_8", "topic", False)],
)
def test_a_verdict_must_hold_fixed_what_the_study_centres(name, held_fixed, agrees):
    summary = {"question": ["association", "rate"], "p_value": 0.5, "features": None}
    trial = answered(f"null {name}", summary | {"held_fixed": held_fixed})
    false_alarms(("rate",), trial)
    assert (not trial.problems) == agrees


@pytest.mark.parametrize(("findings", "is_found"), [("x1", True), ("x1, x7", False), ("x7", False)])
def test_one_finding_must_hold_the_planted_feature(findings, is_found):
    summary = {"question": ["preference"], "p_value": 0.01, "findings": findings}
    slopes = {"context": CONTEXT, "feature": ["x0", "x7"], "finding": ["x1", "x7"]}
    trial = answered("planted one_finding", summary, slopes=slopes)
    assert is_one_finding(trial)[FOUND] == is_found


def test_intervals_and_bounds_are_held_against_the_true_means():
    case = CASES["clicks"]
    first, second = case.marginal["mean"]
    gap = second - first
    trial = answered(
        "coverage clicks",
        {"question": ["rate"], "p_value": 0.5, "bound": 2 * gap},
        rates={"context": CONTEXT, "group": ["a", "b"], "ci_low": 0, "ci_high": first + gap / 2},
        contrasts=[
            {"question": "rate", "feature": "mean", "group": "b", "versus": "a"}
            | {"ci_low": 0, "ci_high": 1.5 * gap}
        ],
    )
    assert coverage(case, trial) == {
        "mean": 0.5,
        "mean difference": 1,
        "bound of rate": True,
        "bound within the interval": False,
    }


def test_a_large_effect_is_found_through_import_and_the_defaults():
    study = STUDIES["planted twelve_topics"]
    results = Batch("large", study, range(2)).scored(partial(significant, "preference"))
    assert results.scores[FOUND].tolist() == [1, 1]


def test_a_refused_trial_is_counted_and_does_not_end_the_run():
    study = replace(STUDIES["planted three_against_three"], options={"by": "absent"})
    results = Batch("refused", study, range(2)).scored(partial(significant, "rate"))
    assert (len(results.scores), results.troubled, results.is_complete) == (2, 2, False)
    assert all(problem.startswith("Refused") for problem in results.problems)


def test_the_benchmarks_study_has_every_unit_and_100_features():
    design, features = draw_study(1000)
    assert design[["participant", "session", "topic"]].nunique().tolist() == [25, 100, 12]
    assert 50 < design["host"].nunique() < design["page"].nunique()
    assert features.shape == (design["page"].nunique(), 100)
