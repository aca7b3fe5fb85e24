import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp
from sklearn.metrics import cohen_kappa_score

import relctx
from panels import audit, draw, graded, store, stored
from warehouses import once

ITEMS = draw()
PEOPLE = graded(ITEMS, "people")
NUMBERS = ["estimate", "std_error", "ci_low", "ci_high"]


@once
def store_both():
    store(PEOPLE, graded(ITEMS, "model"))


def kappa(reference, judge):
    both = reference.merge(judge, on="page")
    return cohen_kappa_score(both["grade_x"] >= 2, both["grade_y"] >= 2)


def test_intervals_are_over_topics():
    leniency = np.repeat(np.linspace(-2, 2, 20), 60)
    model = graded(ITEMS, "model", shift=leniency)
    store(PEOPLE, model)
    rows = audit().loc["model"]

    points = 100.0 * (model["grade"] >= 2) - 100.0 * (PEOPLE["grade"] >= 2)
    by_topic = ttest_1samp(points.groupby(ITEMS["topic"]).mean(), 0).confidence_interval()
    rate = rows.loc["rate_difference"]
    assert rate["estimate"] == pytest.approx(points.mean())
    # The jackknife's correction makes the interval sqrt(20 / 19) times as wide as a t-test's.
    width = (by_topic.high - by_topic.low) * np.sqrt(20 / 19)
    assert rate["ci_high"] - rate["ci_low"] == pytest.approx(width)
    assert rate["std_error"] > 2 * points.sem()

    without = [kappa(PEOPLE[PEOPLE["topic"] != each], model) for each in ITEMS["topic"].unique()]
    assert rows.loc["kappa", "std_error"] == pytest.approx(np.std(without) * 20**0.5, rel=0.05)
    assert "20 topics" in rate["generalises_over"]


def test_pages_that_every_topic_shares_are_a_unit_too():
    model = graded(ITEMS, "model", shift=np.tile(np.linspace(-4, 4, 60), 20))
    store(PEOPLE, model, study="apart")
    store(*(each.assign(page=ITEMS.index % 60) for each in (PEOPLE, model)), study="shared")
    errors = audit().loc[[("model", "rate_difference")]].set_index("study")["std_error"]
    assert errors["shared"] > 2 * errors["apart"]


def test_the_best_judge_is_tested_against_the_others():
    good = graded(ITEMS, "good", noise=0.2)
    store(PEOPLE, good, good.assign(judge="twin"), graded(ITEMS, "poor", noise=4))
    kappas = audit().xs("kappa", level="measure")
    assert set(kappas["best"]) == {"good"}
    assert np.isnan(kappas.loc["good", "versus_best_p"])
    assert kappas.loc["twin", "versus_best_p"] == 1
    assert kappas.loc["poor", "versus_best_p"] < 0.001
    difference = kappas.loc["poor", "estimate"] - kappas.loc["good", "estimate"]
    assert kappas.loc["poor", "versus_best"] == pytest.approx(difference)


def test_a_judge_cannot_be_best_by_skipping_hard_items():
    is_clear = (ITEMS["truth"] - 0.3).abs() > 1.8
    picky, thorough = graded(ITEMS, "picky", noise=1.3)[is_clear], graded(ITEMS, "thorough", 0.6)
    store(PEOPLE, picky, thorough)
    kappas = audit().xs("kappa", level="measure")
    assert kappas.loc["picky", "estimate"] == pytest.approx(kappa(PEOPLE, picky))
    assert kappas.loc["picky", "estimate"] > kappas.loc["thorough", "estimate"]
    assert kappas.loc["picky", ["items", "skipped"]].tolist() == [is_clear.sum(), (~is_clear).sum()]
    assert set(kappas["best"]) == {"thorough"}
    on_shared = kappa(PEOPLE, picky) - kappa(PEOPLE[is_clear], thorough)
    assert kappas.loc["picky", "versus_best"] == pytest.approx(on_shared)


def test_answers_off_the_scale_are_counted_as_skipped():
    model = graded(ITEMS, "model")
    answers = model.assign(grade=model["grade"].astype(str).where(model.index % 10 > 0, "Sorry"))
    mute = model.assign(judge="mute", grade="Sorry")
    store(PEOPLE.astype(str), answers, mute, scale="0..3", off_scale="unjudged")
    rows = audit()
    assert rows.loc[("model", "kappa"), ["items", "skipped"]].tolist() == [1080, 120]
    expected = kappa(PEOPLE, model[model.index % 10 > 0])
    assert rows.loc[("model", "kappa"), "estimate"] == pytest.approx(expected)
    assert rows.loc["mute", "note"].str.contains("no label").all()


def test_several_people_give_the_ceiling(cli):
    first, second = (graded(ITEMS, name).assign(kind="human") for name in ("first", "second"))
    model = graded(ITEMS, "model").assign(kind="model")
    store(first, second, model)
    kappas = audit("kind=human").xs("kappa", level="measure")
    assert kappas["ceiling"].to_dict() == {"human (ceiling)": True, "model": False}
    assert kappas.loc["human (ceiling)", "estimate"] == pytest.approx(kappa(first, second))
    with_each = kappa(pd.concat([first, second]), model)
    assert kappas.loc["model", "estimate"] == pytest.approx(with_each)
    assert "ceiling" in cli("judges", "--reference", "kind=human").out


def test_people_who_divide_the_topics_are_a_unit():
    assessors = PEOPLE.assign(judge=[f"p{number // 120}" for number in ITEMS.index], kind="human")
    store(assessors, graded(ITEMS, "model").assign(kind="model"))
    rows = audit("kind=human")
    assert not rows["ceiling"].any()
    assert rows["generalises_over"].str.contains("10 participants").all()


def test_awkward_judges_get_a_reason_and_no_number(cli):
    model = graded(ITEMS, "model")
    awkward = {
        "no item in common": model.assign(judge="apart", page=model["page"] + "x"),
        "one topic": model[model["topic"] == "t3"].assign(judge="narrow"),
        "constant": model.assign(judge="flat", grade=2),
    }
    store(PEOPLE, model, *awkward.values(), items=ITEMS)
    rows, bias = audit(), stored("judge_bias").set_index("judge")
    shown = " ".join(cli("judges", "--reference", "judge=people").out.split())
    for reason, labels in awkward.items():
        for table in (rows.loc[labels["judge"].iloc[0]], bias.loc[[labels["judge"].iloc[0]]]):
            assert table[NUMBERS].isna().all(axis=None)
            assert table["note"].str.contains(reason).all()
        assert reason in shown
    assert rows.loc["model", NUMBERS].notna().all(axis=None)


def test_a_judge_who_accepts_nothing_has_no_binary_kappa():
    model = graded(ITEMS, "model")
    store(PEOPLE, model.assign(grade=model["grade"].clip(upper=1)))
    assert audit().loc["model", "estimate"].isna().to_dict() == {
        "kappa": True,
        "kappa_grades": False,
        "alpha": False,
        "rate_difference": False,
    }


def test_perfect_agreement_has_no_interval():
    store(PEOPLE, PEOPLE.assign(judge="copy"))
    rows = audit().loc["copy"]
    assert rows["estimate"].to_dict() == pytest.approx(
        {"kappa": 1, "kappa_grades": 1, "alpha": 1, "rate_difference": 0}
    )
    assert rows["ci_low"].isna().all()


def test_few_topics_are_held_fixed():
    store(PEOPLE[:180], graded(ITEMS, "model")[:180])
    rows = audit()
    assert set(rows["held_fixed"]) == {"topic"}
    assert rows["std_error"].notna().all()


def test_crossed_judges_and_choices_and_the_order_of_rows():
    parts = [PEOPLE.assign(prompt="none")]
    parts += (graded(ITEMS, "model", seed=len(each)).assign(prompt=each) for each in ("a", "bb"))
    store(*parts, items=ITEMS)
    options = {"by": "judge,prompt", "relevant": ">=3", "where": "topic != 't0'"}
    rows, bias = audit(**options), stored("judge_bias").drop(columns="run_id")
    expected = cohen_kappa_score(PEOPLE["grade"][60:] >= 3, parts[2]["grade"][60:] >= 3)
    assert rows.loc[("model, bb", "kappa"), "estimate"] == pytest.approx(expected)
    store(pd.concat(parts).sample(frac=1, random_state=0), items=ITEMS[::-1])
    pd.testing.assert_frame_equal(audit(**options), rows)
    pd.testing.assert_frame_equal(stored("judge_bias").drop(columns="run_id"), bias)
    assert relctx.query("select distinct input_hash from runs").size == 1


def test_without_participants_the_judge_is_the_context_of_the_reference():
    labels = pd.concat([PEOPLE, graded(ITEMS, "model")]).rename(columns={"judge": "source"})
    store(labels)
    assert set(audit("source=People")["context"]) == {"source"}


def test_the_confusion_table_counts_the_items():
    model = graded(ITEMS, "model")
    store_both()
    cells = relctx.audit_judges({"judge": "people"}, show="confusion")
    expected = pd.crosstab(PEOPLE["grade"], model["grade"]).stack()
    assert cells["items"].tolist() == expected[expected > 0].tolist()


def test_mistakes_are_named(cli):
    store_both()
    for options, facts in [
        (["judge=peple"], ["peple", 'Did you mean "people"']),
        (["jugde=people"], ["jugde", 'Did you mean "judge"']),
        (["people"], ["CONTEXT=VALUE"]),
        (["judge=people", "--show", "systems"], ["--runs"]),
        (["judge=people", "--where", "judge = 'people'"], ["no judge besides"]),
    ]:
        result = cli("judges", "--reference", *options)
        assert result.code == 2
        assert all(fact in result.err for fact in facts), result.err
