import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import relctx
from relctx.contexts.effects.pilot import Pilot
from relctx.contexts.effects.simulation import Truth, draw_judgements, draw_log_odds, search_design


def simulated(participants, assigned_by, truth):
    rng = np.random.default_rng(0)
    design = search_design(participants, 40, assigned_by, rng)
    scores = rng.normal(size=(900, 1))[design.pages]
    return design, draw_judgements(
        design, scores, draw_log_odds(design, scores[:, 0], truth, rng), rng
    )


def store_pilot(truth):
    design, judgements = simulated(8, "participant", truth)
    columns = {"participant": design.participants, "page": design.pages, "kind": design.groups}
    columns |= {"relevant": judgements.grades.astype(int), "dwell": judgements.scores[:, 0]}
    pd.DataFrame(columns).to_csv("pilot.csv", index=False)
    relctx.import_judgements("pilot.csv", features="dwell")


def test_the_simulated_study_has_the_size_of_the_thesis_and_no_page_twice_in_a_session():
    design = search_design(24, 43, "session", np.random.default_rng(0))
    assert (
        len(design.pages) == len(set(zip(design.participants, design.pages, strict=True))) == 1032
    )
    assert len(set(design.pages)) == pytest.approx(560, abs=40)
    assert len(set(zip(design.sessions, design.groups, strict=True))) == 96


def test_a_pilot_gives_back_the_variances_that_made_it():
    truth = Truth(
        intercept=-0.5, slope=0, taste_sd=0, participant_sd=0.9, session_sd=0.5, page_sd=1.2
    )
    found = Pilot.of(simulated(1500, "session", truth)[1]).truth()
    assert (found.participant_sd, found.session_sd, found.page_sd) == pytest.approx(
        (0.9, 0.5, 1.2), rel=0.2
    )
    assert found.intercept == pytest.approx(-0.5, abs=0.25)


def test_a_planned_study_keeps_the_pilots_groups_in_proportion():
    design, scores = Pilot.of(simulated(8, "participant", Truth())[1]).draw(
        14, np.random.default_rng(0)
    )
    assert list(np.bincount(design.groups)) == [7 * 40, 7 * 40]
    assert (len(set(design.sessions)), scores.shape) == (14 * 4, (560, 1))


def test_power_grows_with_the_study_and_is_the_level_without_an_effect():
    plan = relctx.plan_study("8, 64", question="rate", difference=0.8, trials=40, jobs=1)
    assert list(plan["judgements"]) == [320, 2560]
    assert plan["ci_high"][0] < plan["ci_low"][1]
    interval = binomtest(round(40 * plan["power"][0]), 40).proportion_ci()
    assert (plan["ci_low"][0], plan["ci_high"][0]) == pytest.approx(tuple(interval))
    assert (
        relctx.plan_study(12, question="rate", difference=0, trials=60, jobs=1)["power"][0] <= 0.15
    )


def test_a_stored_study_is_a_pilot(cli):
    store_pilot(Truth())
    result = cli(
        "plan",
        "--by",
        "kind",
        "--participants",
        32,
        "--difference",
        2,
        "--trials",
        10,
        "--format",
        "csv",
    )
    assert result.out.splitlines()[1].startswith("32,1280,1.0,")
    assert "From the pilot, the standard deviations" in result.err


def test_trials_that_cannot_be_tested_are_counted_and_explained(caplog):
    plan = relctx.plan_study(6, judgements=4, trials=20, jobs=1)
    assert plan["failed"][0] > 0
    assert (
        f"{plan['failed'][0]} of 20 trials could not be tested, and count as misses" in caplog.text
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--participants", "4"], "fewer than 6"),
        (["--participants", "ten"], "whole numbers"),
        (["--participants", "1000000"], "the limit"),
        (["--difference", "nan"], "log odds"),
        (["--design", "mixed"], "between, within"),
        (["--by", "kind", "--design", "within"], "without a pilot"),
    ],
)
def test_bad_options_are_refused_by_name(cli, arguments, message):
    result = cli("plan", *arguments)
    assert (result.code, message in result.err) == (2, True), result.err
