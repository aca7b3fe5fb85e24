import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from scipy.stats import binomtest

import relctx
from relctx.contexts.effects.inference.screening import screen
from relctx.contexts.effects.questions import QUESTIONS
from relctx.contexts.effects.settings import effect_settings
from relctx.contexts.effects.term import Term
from relctx.contexts.plan.description import Description
from relctx.contexts.plan.loading import load_pilot
from relctx.contexts.plan.pilot import Pilot
from relctx.contexts.plan.planting import PLANTINGS
from relctx.contexts.plan.simulation import Population, Truth
from relctx.learning.partition import Partition
from relctx_studies.choosing.choices import NO_CHOICES
from support import mentions
from warehouses import once


def described(question="rate", outcome="relevant", **options):
    return Description.of(QUESTIONS[question], effect_settings(outcome=outcome), **options)


def simulated(description, participants, population=None, question="rate"):
    """The judgements of a study without an effect, in which no feature matters."""
    rng = np.random.default_rng(0)
    layout = description.draw(participants, rng)
    rows = np.arange(layout.size, dtype=float)
    foreseen = screen(layout.judged(rows), QUESTIONS[question].needs, layout.group_names)
    truth = Truth(population or description.population, PLANTINGS["rate"], 0, 0)
    return layout.judged(truth.draw(layout, foreseen, 0 * rows, rng))


def pilot_table():
    """Twelve people in three arms search on eight topics, whose pages lie on 40 hosts."""
    rng = np.random.default_rng(0)
    participant, topic, rank = np.indices((12, 8, 5)).reshape(3, -1)
    page = topic * 15 + (rank + 5 * rng.integers(3, size=12)[participant])
    table = pd.DataFrame({"participant": participant, "topic": topic, "position": rank + 1})
    table["query"] = [f"q{each}" for each in topic * 2 + participant % 2]
    table["page"] = [f"https://site{each % 40}.org/{each}" for each in page]
    table["arm"] = np.array(["control", "new", "newest"])[participant % 3]
    table["device"] = np.where((participant // 3 + topic) % 2, "phone", "desk")
    table["kind"] = np.where(topic < 2, "easy", "hard")
    table["relevant"] = rng.normal(0, 1.5, 8)[topic] + rng.logistic(size=len(page)) > 0
    table["dwell"] = np.where(rank == 0, np.nan, rng.normal(size=len(page)))
    table["clicks"] = rng.poisson(0.4, len(page))
    table["minutes"] = rng.exponential(5, 96)[participant * 8 + topic].round(2)
    return table


def store(table):
    relctx.import_judgements(table, study="pilot", features="dwell")


@once
def store_pilot():
    store(pilot_table())


def stored_pilot(by, question, **options):
    settings = effect_settings(**options)
    return load_pilot(by, QUESTIONS[question], settings, db=None, study=None, choices=NO_CHOICES)


def plan(participants, **options):
    return relctx.plan_study(participants, jobs=1, **{"trials": 5} | options).iloc[0]


def test_the_simulated_study_has_the_size_of_the_thesis_and_no_page_twice_in_a_session():
    layout = described(design="within", judgements=43).draw(24, np.random.default_rng(0))
    pages = layout.units["page"]
    assert layout.size == pages.crossed(layout.units["participant"]).size == 1032
    assert pages.size == pytest.approx(560, abs=40)
    assert len(set(zip(layout.units["session"].labels, layout.groups, strict=True))) == 96


@pytest.mark.parametrize("design", ["between", "within"])
@pytest.mark.parametrize(
    ("question", "groups", "topics"), [("rate", 2, 8), ("trend", 3, 6), ("interaction", 2, 8)]
)
def test_every_described_topic_is_searched_in_every_group(design, question, groups, topics):
    description = described(question, design=design, groups=groups, topics=topics)
    judgements = simulated(description, 24)
    cells, units = len(description.term.groups), judgements.units
    assert list(judgements.groups.count_in(units["topic"])) == [cells] * topics
    of_each = cells if design == "within" else cells // groups
    assert list(judgements.groups.count_in(units["participant"])) == [of_each] * 24


def test_each_question_plants_the_difference_that_it_defines():
    term = Term("age", ["20", "30", "60"], [0, 1, 2], [20.0, 30.0, 60.0])
    assert PLANTINGS.keys() == QUESTIONS.keys()
    assert PLANTINGS["rate"].pattern(term) == pytest.approx([-0.5, 0, 0.5])
    assert PLANTINGS["trend"].pattern(term) == pytest.approx([-0.5, -0.25, 0.5])
    against_last = PLANTINGS["preference"].pattern(replace(term, reference="60"))
    assert against_last - against_last[2] == pytest.approx([0, 1, 0])
    cells = PLANTINGS["interaction"].pattern(described("interaction", groups=3).term).reshape(3, 2)
    assert np.diff(cells[2] - cells[0]) == pytest.approx([1])


@pytest.mark.parametrize("shares", [[6, 4], [4, 3, 1, 1, 1]])
def test_a_pilot_gives_back_the_variances_and_the_outcomes_that_made_it(shares):
    sds = {"participant": 0.9, "session": 0.5, "topic": 0.7, "page": 1.2}
    population = Population.with_outcomes_like(np.repeat(np.arange(len(shares)), shares), sds)
    description = described(design="within", topics=200)
    judgements = simulated(description, 1500, population)
    assert np.bincount(judgements.values) / 6000 == pytest.approx(shares, abs=0.4)
    found = Pilot.of(replace(judgements, steps=None), description.term).population
    assert found.sds == pytest.approx(sds, rel=0.2)
    assert found.thresholds == pytest.approx(population.thresholds, abs=0.25)


def test_large_variances_of_a_lopsided_outcome_are_not_overstated():
    # Converting each unit's covariance on its own would give about 2.3, 2.2, 1.9 and 1.8.
    sds = {"participant": 1.6, "session": 1.3, "topic": 1.4, "page": 1.3}
    population = Population.with_outcomes_like(np.repeat([0, 1], [2, 8]), sds)
    description = described(design="within", topics=200)
    judgements = replace(simulated(description, 1500, population), steps=None)
    assert Pilot.of(judgements, description.term).population.sds == pytest.approx(sds, rel=0.2)


def test_the_effect_in_the_outcomes_units_is_what_a_large_study_shows():
    description, rng = described(outcome="grade", design="within"), np.random.default_rng(0)
    layout = replace(description, topics=400).draw(2000, rng)
    rows = np.arange(layout.size, dtype=float)
    foreseen = screen(layout.judged(rows), QUESTIONS["rate"].needs, layout.group_names)
    truth = Truth(description.population, PLANTINGS["rate"], 2, 0)
    grades = pd.Series(truth.draw(layout, foreseen, 0 * rows, rng)).groupby(layout.groups).mean()
    rates = (
        pd.Series(truth.draw(layout, foreseen, 0 * rows, rng) >= 2).groupby(layout.groups).mean()
    )
    assert description.population.marginal(2) == pytest.approx(np.ptp(logit(rates)), rel=0.1)
    assert list(map(description.population.mean_at, (-1, 1))) == pytest.approx(
        list(grades), abs=0.1
    )


def test_few_participants_have_enough_sessions_for_every_topic():
    layout = described(topics=24).draw(6, np.random.default_rng(0))
    assert list(Partition(layout.groups).count_in(layout.units["topic"])) == [2] * 24


def test_a_trend_among_participants_does_not_hide_how_they_differ():
    # Each participant is a group, whose mean would leave no variance among participants.
    description = described("trend", groups=200)
    pilot = Pilot.of(simulated(description, 200, question="trend"), description.term)
    assert pilot.population.sds["participant"] == pytest.approx(0.6, rel=0.3)


def test_a_planned_study_keeps_the_pilots_units_groups_and_missing_values():
    store_pilot()
    pilot = stored_pilot("arm", "preference")
    layout = pilot.draw(18, np.random.default_rng(0))
    assert list(np.bincount(layout.groups)) == [6 * 40] * 3
    sizes = {name: unit.size for name, unit in layout.units.items()}
    shared = {name: pilot.layout.units[name].size for name in ("page", "host")}
    assert sizes == {"participant": 18, "session": 18 * 8, "topic": 8, "query": 16} | shared
    assert np.isnan(layout.scores.column(0)).sum() == 18 * 8
    assert max(pilot.population.sds, key=pilot.population.sds.get) == "topic"


def test_queries_that_no_two_participants_share_are_new_in_a_larger_study():
    store(pilot_table().assign(query=[f"q{row // 5}" for row in range(480)]))
    layout = stored_pilot("arm", "rate").draw(24, np.random.default_rng(0))
    assert layout.units["query"].size == 24 * 8


@pytest.mark.parametrize("options", [{}, {"fixed": "topic"}, {"where": "topic::int < 4"}])
def test_a_plan_of_the_pilots_size_has_the_units_of_effects(options):
    store_pilot()
    tested = relctx.context_effects("device", jobs=1, resamples=99, **options)
    tested = tested[tested["question"] == "rate"].iloc[0]
    planned = plan(12, by="device", question="rate", **options)
    assert planned["generalises_over"] == tested["generalises_over"]
    assert (planned["held_fixed"] == "topic") == (str(tested["held_fixed"]) == "topic")
    assert (planned["held_fixed"] == "topic") == bool(options)


def test_chance_differences_among_fixed_topics_are_not_counted_as_power():
    # Two topics are easy and two hard, and topics differ by about 1.5 in log odds.
    store_pilot()
    row = plan(24, by="kind", question="rate", where="topic::int < 4", difference=0, trials=40)
    assert (row["held_fixed"], row["failed"]) == ("topic", 0)
    assert row["power"] <= 0.15


def test_an_effect_that_varies_among_sampled_topics_is_harder_to_find():
    options = {"question": "rate", "design": "within", "topics": 8, "topic_sd": 3, "trials": 30}
    sampled, fixed = plan(24, **options), plan(24, fixed="topic", **options)
    assert "8 topics" in sampled["generalises_over"]
    assert sampled["ci_high"] < fixed["ci_low"]


def test_power_grows_with_the_study_and_is_the_level_without_an_effect():
    rows = relctx.plan_study("8, 64", question="rate", difference=0.8, trials=40, jobs=1)
    assert list(rows["judgements"]) == [320, 2560]
    assert rows["ci_high"][0] < rows["ci_low"][1]
    interval = binomtest(round(40 * rows["power"][0]), 40).proportion_ci()
    assert (rows["ci_low"][0], rows["ci_high"][0]) == pytest.approx(tuple(interval))
    assert plan(12, question="rate", difference=0, trials=60)["power"] <= 0.15


@pytest.mark.parametrize(
    "options",
    [
        {"question": "association"},
        {"question": "trend", "groups": 4, "outcome": "grade"},
        {"question": "interaction", "outcome": "time", "time_sd": 0.9},
        {"question": "rate", "groups": 4, "reference": {"group": 1}},
        {"question": "preference", "groups": 3, "reference": "group=3"},
    ],
)
def test_a_large_effect_is_found_in_a_described_study(options):
    assert plan(24, design="within", difference=3, **options)["power"] == 1


@pytest.mark.parametrize(
    "options", [{"question": "rate", "reference": "group=1"}, {"question": "interaction"}]
)
def test_a_test_of_mean_times_needs_their_skew_and_loses_power_by_it(options):
    options = options | {"outcome": "time", "design": "within", "difference": 1.5}
    with pytest.raises(relctx.InputError, match="Give --time-sd"):
        plan(24, **options)
    mild, heavy = (plan(24, time_sd=sd, **options)["power"] for sd in (0.3, 3))
    assert mild > heavy + 0.3


def test_each_question_and_outcome_can_be_planned_from_a_pilot():
    store_pilot()
    for options in (
        {"by": "position", "question": "trend"},
        {"by": "arm", "question": "trend", "order": "arm=new,control,newest"},
        {"by": "arm", "question": "rate", "reference": "arm=control", "outcome": "clicks"},
        {"by": "arm", "question": "association"},
        {"interaction": "arm,device"},
        {"by": "device", "question": "rate", "outcome": "minutes"},
    ):
        row = plan(36, difference=4, **options)
        assert (row["judgements"], row["failed"]) == (1440, 0), options
        assert row["power"] > 0.5, options


def test_an_outcome_keeps_the_pilots_values_and_counts_once_if_it_does_there():
    store_pilot()
    clicks = stored_pilot("device", "rate", outcome="clicks")
    assert list(clicks.population.levels) == sorted(set(pilot_table()["clicks"]))
    minutes = stored_pilot("device", "rate", outcome="minutes").draw(24, np.random.default_rng(0))
    assert (len(minutes.groups), minutes.size) == (24 * 8, 24 * 40)


def test_three_raters_against_three_are_a_sample_and_fewer_must_be_fixed():
    row = plan(6, question="rate", judgements=80, difference=6)
    assert (row["power"], row["generalises_over"].split()[:2]) == (1, ["6", "participants"])
    assert "participant" in plan(4, question="rate", fixed="participant")["held_fixed"]


def test_a_stored_study_is_a_pilot(cli):
    store_pilot()
    options = ["--participants", 33, "--difference", 3, "--trials", 10, "--format", "csv"]
    result = cli("plan", "--by", "device", "--reference", "device=phone", *options)
    assert result.out.splitlines()[1].startswith("33,1320,1.0,")
    assert "pilot's 12 participants" in result.err
    assert mentions(result.err, "3 higher", "device", '"desk"', '"phone"')


def test_the_terminal_names_the_smallest_size_with_enough_power(cli):
    options = ["--question", "rate", "--design", "within", "--trials", 5, "--jobs", 1]
    found = cli("plan", "--participants", "24,12", "--difference", 4, *options)
    said = " ".join(found.out.split())
    assert re.match(r"\D*12 participants\D*100%", said)
    assert "any other topic" in said
    missed = cli("plan", "--participants", 12, "--difference", 0, *options)
    assert (missed.out.startswith("No size"), "50% against 50%" in missed.err) == (True, True)
    assert r"\begin{tabular}" in cli("plan", "--format", "latex", *options).out


def test_trials_that_cannot_be_tested_are_counted_and_explained(caplog):
    failed = plan(6, judgements=4, trials=20)["failed"]
    assert failed > 0
    assert mentions(caplog.text, f"{failed} of 20 trials", "not be tested", "misses")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--participants 4", "fewer than 6"),
        ("--participants 6 --groups 3", "--fixed participant"),
        ("--participants 1", "fewer than 6"),
        ("--topics 2400", "more --judgements"),
        ("--participants ten", "whole numbers"),
        ("--participants 0", "whole numbers"),
        ("--participants 1000000", "the limit"),
        ("--difference nan", "log odds"),
        ("--topic-sd -1", "log odds"),
        ("--design mixed", "between, within"),
        ("--by kind --design within", "without a pilot"),
        ("--interaction a,b --topics 8", "without a pilot"),
        ("--question trend --groups 2", "3 or more"),
        ("--question trend --reference group=1", "--question preference or rate"),
        ("--question rate --interaction a,b", "does not go with"),
        ("--question interaction --by a", "--interaction A,B"),
        ("--reference arm=control", "--reference group=1"),
        ("--order group=1,2", "applies to a pilot"),
        ("--outcome seconds", "relevant, grade, time"),
        ("--fixed host", "participant, session, topic, page"),
    ],
)
def test_bad_options_are_refused_by_name(cli, arguments, message):
    result = cli("plan", *arguments.split())
    assert (result.code, message in result.err) == (2, True), result.err


def test_a_pilot_that_cannot_answer_the_question_is_refused_with_the_reason():
    store_pilot()
    for options, message in (
        ({"by": "arm", "question": "trend"}, "--order arm="),
        ({"by": "arm", "reference": "arm=contrl"}, 'Did you mean "control"'),
        ({"by": "arm", "reference": "device=desk"}, "does not test"),
        ({"by": "participant"}, "names the participants"),
        ({"by": "arm", "outcome": "device"}, "not a number"),
        ({"by": "arm", "where": "participant::int < 3"}, "no two participants"),
        (
            {"interaction": "arm,device", "where": "arm <> 'new' or device = 'desk'"},
            "new with phone",
        ),
    ):
        with pytest.raises(relctx.InputError, match=message):
            plan(12, **options)
