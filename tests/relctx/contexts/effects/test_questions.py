"""Trends, control groups, interactions and other outcomes, on studies that can be counted."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import t

import relctx
from support import mentions, rows
from warehouses import once


def store(hits, *contexts):
    """A study in which each group accepts so many of its 200 pages."""
    records = [
        (*(group if isinstance(group, tuple) else [group]), rank < count)
        for (group, count), rank in product(hits.items(), range(200))
    ]
    study = pd.DataFrame(records, columns=[*contexts, "relevant"])
    relctx.import_judgements(study.assign(page=study.index), study="s")


def answers(*by, **options):
    return relctx.context_effects(by, **options).set_index("question")


def view(name):
    return relctx.query(f"from effect_{name} where run_id = (select max(run_id) from runs)")


def trend_row():
    [row] = view("contrasts").query("question == 'trend'").itertuples()
    return row


@pytest.mark.parametrize(
    ("groups", "options", "step"),
    [
        ([2, 6, 10], {}, 4),
        (["low", "middle", "high"], {"order": {"skill": ["low", "middle", "high"]}}, 1),
        (["low", "middle", "high"], {"order": "Skill=Low, middle,HIGH"}, 1),
        (["<5", "5-10", "11+"], {}, 1),
        (["stage 1", "stage 2", "stage 10"], {}, 1),
    ],
)
def test_a_trends_step_is_one_unit_of_a_number_or_one_place_in_an_order(groups, options, step):
    # The odds are 1/3, 1 and 3.
    store(dict(zip(groups, [50, 100, 150], strict=True)), "skill")
    assert answers("skill", **options).loc["trend", "significant"]
    row = trend_row()
    assert row.difference == pytest.approx(np.log(3) / step, rel=1e-3)
    assert (row.versus, row.group) == (str(groups[0]), str(groups[-1]))


@pytest.mark.parametrize(
    ("hits", "context"),
    [
        ({"a": 50, "b": 100, "c": 150}, "skill"),
        ({1: 50, 2: 150}, "skill"),
        ({1: 50, 2: 100, 3: 150}, "topic"),
    ],
    ids=["labels", "two groups", "numbered topics"],
)
def test_no_trend_is_asked_of_groups_that_have_no_order(hits, context):
    store(hits, context)
    assert list(answers(context).index) == ["association", "rate", "preference"]


@pytest.mark.parametrize("groups", [[1, 2, 3], ["18-29", "30-49", "50+"]])
def test_a_group_that_stands_for_a_missing_value_has_no_place_in_a_trend(groups):
    store({"x": 10} | dict(zip(groups, [50, 100, 150], strict=True)), "typed")
    summary = answers("skill", derive="skill=replace(typed::text, 'x', 'NA')")
    assert list(summary["judgements"][["rate", "trend"]]) == [800, 600]
    assert "200 judgements" in summary.loc["trend", "note"]
    assert trend_row().difference == pytest.approx(np.log(3), rel=1e-3)


def test_a_trend_uses_every_value_however_small_its_group():
    ages = np.arange(400) / 4
    chances = expit((ages - 50) / 20)
    is_relevant = np.diff(np.floor(chances.cumsum()), prepend=0) > 0
    study = pd.DataFrame({"page": range(400), "years": ages, "relevant": is_relevant})
    relctx.import_judgements(study, study="s")
    summary = answers("years")
    assert (summary.loc["trend", "judgements"], pd.isna(summary.loc["rate", "p_value"])) == (
        400,
        True,
    )
    assert trend_row().difference == pytest.approx(1 / 20, rel=0.05)


def test_each_group_is_compared_with_the_reference_only():
    store({"a": 140, "b": 100, "control": 100, "d": 60}, "interface")
    answers("interface", reference={"interface": "Control"})
    contrasts = view("contrasts")
    assert rows(contrasts[["group", "versus"]]) == [(group, "control") for group in "abd"]
    assert list(contrasts["difference"]) == pytest.approx([20, 0, -20])
    assert list(contrasts["p_adjusted"] <= 0.05) == [True, False, True]


CELLS = list(product(["new", "old"], ["desk", "phone"]))


def test_an_interaction_is_a_difference_of_differences():
    store(dict(zip(CELLS, [100, 160, 100, 60], strict=True)), "system", "device")
    row = answers(interaction="system,device").loc["interaction"]
    assert (row["context"], row["significant"]) == ("system*device", True)
    [contrast] = view("contrasts").itertuples()
    assert (contrast.group, contrast.versus) == (
        "old minus new, in phone",
        "old minus new, in desk",
    )
    variance = sum(share * (1 - share) / 199 for share in (0.5, 0.8, 0.5, 0.3))
    assert (contrast.difference, contrast.std_error) == pytest.approx((-50, 100 * variance**0.5))


@pytest.mark.parametrize(
    "hits", [[4, 40, 40, 151], [4, 84, 84, 164]], ids=["in log odds", "in points"]
)
def test_effects_that_add_up_on_either_scale_do_not_interact(hits):
    store(dict(zip(CELLS, hits, strict=True)), "system", "device")
    assert answers(interaction="system,device").loc["interaction", "p_value"] > 0.9


def test_an_interaction_with_an_empty_cell_gets_the_cell_and_no_number():
    store(dict(zip(CELLS[:3], [100, 160, 100], strict=True)), "system", "device")
    row = answers(interaction="system,device").loc["interaction"]
    assert (pd.isna(row["p_value"]), pd.isna(row["bound"])) == (True, True)
    assert "old with phone" in row["note"]
    assert view("contrasts").empty


@once
def store_skills():
    store({"low": 50, "middle": 100, "high": 150}, "skill")


@pytest.mark.parametrize(
    ("arguments", "facts"),
    [
        (["--order", "skill=low,midle,high"], ['"midle"', 'Did you mean "middle"?']),
        (["--order", "skill=low,high"], ['does not place "middle"']),
        (["--order", "skill=low,low,middle,high"], ['"low" twice']),
        (["--order", "low,middle,high"], ["CONTEXT=A,B,C"]),
        (["--reference", "skill=expert"], ['"expert"', '"high", "low" and "middle"']),
        (["--reference", "hand=left"], ["hand", "does not test"]),
        (["--interaction", "skill"], ["--interaction", "two"]),
        (["--interaction", "skill,skill"], ["--interaction", "two"]),
        (["--fixed", "host"], ['"host"', "no unit"]),
        (["--outcome", "skill"], ["line 1", '"low" is not a number']),
        (["--outcome", "skil"], ['Did you mean "skill"?']),
    ],
)
def test_a_wrong_group_unit_or_outcome_is_named_and_nothing_is_stored(cli, arguments, facts):
    store_skills()
    result = cli("effects", "--by", "skill", *arguments)
    assert (result.code, result.out) == (2, "")
    assert [fact for fact in facts if fact not in " ".join(result.err.split())] == []
    assert relctx.query("from runs").empty


TIMES = np.array([30, 45, 50, 60, 75, 100, 90, 120, 160, 200, 250, 380])


def store_times(judgements_each, **columns):
    """Twelve people do one task each, and the last six use a phone. Each row repeats the time."""
    people = np.repeat(np.arange(12), judgements_each)
    study = pd.DataFrame({"participant": people, "page": range(len(people))})
    study = study.assign(device=np.where(people < 6, "desk", "phone"), seconds=TIMES[people])
    study = study.assign(relevant=study["page"] % 2, **columns)
    relctx.import_judgements(study, study="s")


def test_an_outcome_that_is_constant_for_a_participant_counts_once():
    p_values = []
    for judgements_each in (10, np.arange(1, 13) * 5):
        store_times(judgements_each)
        rate = answers("device", outcome="seconds").loc["rate"]
        p_values.append(rate["p_value"])
        assert "counts once" in rate["note"]
        rates = view("rates").query("context == 'device'")
        assert list(rates["mean"]) == pytest.approx([60, 200])
        errors = [times.std(ddof=1) / np.sqrt(6) for times in TIMES.reshape(2, 6)]
        assert list(rates["std_error"]) == pytest.approx(errors)
        assert rates["ci_high"].iloc[0] == pytest.approx(
            60 * np.exp(t.ppf(0.975, 5) * errors[0] / 60)
        )
        assert list(view("contrasts")["difference"]) == pytest.approx([140])
    assert p_values[0] == pytest.approx(p_values[1])
    assert p_values[0] < 0.05


def test_the_test_of_an_outcome_depends_only_on_the_order_of_its_values():
    store_times(10, skewed=lambda study: study["seconds"] ** 4)
    plain, skewed = (answers("device", outcome=name) for name in ("seconds", "skewed"))
    assert plain.loc["rate", "p_value"] == skewed.loc["rate", "p_value"]


def test_an_outcome_of_yes_and_no_has_shares_as_its_means_and_may_be_missing():
    store_times(10, clicked=["yes", "no", "no", "no", "NA", ""] * 10 + ["Yes", "yes", "no"] * 20)
    rate = answers("device", outcome="clicked").loc["rate"]
    assert (rate["judgements"], mentions(rate["note"], "20 judgements", "outcome")) == (100, True)
    assert list(view("rates").query("context == 'device'")["mean"]) == pytest.approx([1 / 4, 2 / 3])


def test_a_feature_can_be_the_outcome_and_then_does_not_predict_itself():
    study = pd.DataFrame({"page": range(100), "relevant": [0, 1] * 50, "dwell": np.arange(100) % 7})
    relctx.import_judgements(study.assign(scrolls=study["page"]), features=["dwell", "scrolls"])
    assert answers(outcome="dwell").loc["association", "judgements"] == 100
    assert list(view("slopes")["feature"]) == ["scrolls"]


def test_a_constant_outcome_gets_the_reason_and_no_number():
    store_times(10, errors=0)
    rate = answers("device", outcome="errors").loc["rate"]
    assert (pd.isna(rate["p_value"]), "constant" in rate["note"]) == (True, True)
    assert view("contrasts").empty
