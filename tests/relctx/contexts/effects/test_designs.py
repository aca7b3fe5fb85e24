"""`effects` finds a study's units itself, and says in what way the groups' slopes differ."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import norm, ttest_rel

import relctx


def crossed(**sizes):
    """A row for each combination, and for each row a page of its own."""
    study = pd.DataFrame(product(*map(range, sizes.values())), columns=list(sizes))
    return study.assign(page=study.index)


def answers(study, by, page_features=None, **options):
    """The summary, by question."""
    relctx.import_judgements(study, study="s", page_features=page_features)
    return relctx.context_effects(by, resamples=999, jobs=1, **options).set_index("question")


def view(name):
    return relctx.query(f"from effect_{name} where run_id = (select max(run_id) from runs)")


def topics_suit_systems():
    """The new system gains 8 of 100 pages on average, but far more or far less on most topics."""
    gains = np.array([-30, -20, -5, 0, 10, 24, 40, 45])
    study = crossed(topic=8, system=2, rank=100)
    hits = 45 + gains[study["topic"]] * study["system"]
    return study.assign(relevant=study.pop("rank") < hits), gains


def test_systems_are_compared_across_topics_as_by_the_paired_t_test():
    study, gains = topics_suit_systems()
    rate = answers(study, "system").loc["rate"]
    assert rate["p_value"] == pytest.approx(ttest_rel(gains, 0 * gains).pvalue, rel=0.01)
    assert ("8 topics" in rate["generalises_over"], pd.isna(rate["held_fixed"])) == (True, True)
    [contrast] = view("contrasts").itertuples()
    assert contrast.difference == pytest.approx(8)
    assert contrast.std_error == pytest.approx(gains.std(ddof=1) / np.sqrt(8))
    assert rate["bound"] == pytest.approx(contrast.ci_high)


def test_a_unit_that_is_fixed_on_purpose_is_named_and_no_longer_counts_as_noise():
    rate = answers(topics_suit_systems()[0], "system", fixed="topic").loc["rate"]
    assert (rate["held_fixed"], rate["significant"]) == ("topic", True)
    assert "topics" not in rate["generalises_over"]
    assert "these 8 topics only" in rate["note"]


def test_groups_with_unequal_shares_of_a_few_topics_are_compared_within_them():
    # Both systems get 20% on the hard topic and 80% on the easy one. Pooled, they get 32% and 68%.
    study = crossed(topic=2, batch=5, rank=100)
    study["system"] = (study.pop("batch") == 0) ^ (study["topic"] == 1)
    study["relevant"] = study.pop("rank") < 20 + 60 * study["topic"]
    rate = answers(study, "system").loc["rate"]
    assert (rate["held_fixed"], rate["p_value"]) == ("topic", pytest.approx(1))
    assert sorted(view("rates").query("context == 'system'")["rate"]) == pytest.approx([32, 68])
    assert list(view("contrasts")["difference"]) == pytest.approx([0])


def test_a_context_cannot_be_told_from_a_few_topics_that_are_nested_in_it():
    study = crossed(topic=4, rank=50)
    study = study.assign(task=study["topic"] // 2, relevant=study.pop("rank") < 10 * study["topic"])
    assert "cannot be told from these 4 topics" in answers(study, "task").loc["rate", "note"]


def test_three_lenient_raters_differ_from_three_strict_ones():
    study = crossed(participant=6, item=80)
    hits = np.array([66, 68, 70, 10, 12, 14])[study["participant"]]
    study = study.assign(page=study.pop("item"), kind=study["participant"] // 3)
    study["relevant"] = (study["page"] + 13 * study["participant"]) % 80 < hits
    rate = answers(study, "kind").loc["rate"]
    assert (rate["significant"], rate["generalises_over"]) == (True, "6 participants and 80 pages")


def test_a_group_of_one_person_gives_no_interval_for_a_difference_and_no_bound():
    study = crossed(participant=7, rank=50)
    hits = np.array([10, 14, 18, 30, 34, 38, 25])[study["participant"]]
    study = study.assign(kind=study["participant"] // 3, relevant=study.pop("rank") < hits)
    rate = answers(study, "kind").loc["rate"]
    assert pd.isna(rate["bound"])
    contrasts = view("contrasts").query("question == 'rate'")
    assert list(contrasts["group"]) == ["1", "2", "2"]
    assert list(contrasts["ci_low"].isna()) == [False, True, True]


def test_a_feature_that_only_tells_hosts_apart_is_tested_across_hosts():
    # Four of the six hosts with the feature are good, and two of the six without it.
    study = crossed(site=12, rank=50)
    sites, is_good = study.pop("site"), np.array([1, 1, 1, 1, 0, 0, 1, 1, 0, 0, 0, 0])
    study["page"] = [f"https://site{site}.example/{row}" for row, site in enumerate(sites)]
    study["relevant"] = study.pop("rank") < 5 + 40 * is_good[sites]
    features = pd.DataFrame({"page": study["page"], "banner": (sites < 6).astype(int)})
    association = answers(study, (), features).loc["association"]
    assert association["generalises_over"] == "600 pages and 12 hosts"
    assert association["p_value"] > 0.2
    within_hosts = answers(study, (), features, fixed="host").loc["association"]
    assert "No feature varies" in within_hosts["note"]


def on_a_grid(log_odds, shift=0.0):
    """Two groups whose outcomes follow `log_odds` as closely as counting allows.

    Each sees 20 pages at each point of a grid of two features. The second group's values of `a`
    are higher by `shift`.
    """
    study = crossed(side=2, a=41, b=7, rank=20)
    for name in ("a", "b"):
        study[name] = norm.ppf((study[name] + 0.5) / study[name].nunique())
    study["a"] += shift * (study["side"] - 0.5)
    chances = expit(log_odds(study["side"], study["a"], study["b"]))
    study["relevant"] = (study.pop("rank") + 0.5) / 20 < chances
    return study[["page", "side", "relevant"]], study[["page", "a", "b"]]


@pytest.mark.parametrize(
    ("log_odds", "pattern"),
    [
        (lambda side, a, b: (1 - 0.6 * side) * (1.2 * a - b), "strength"),
        (lambda side, a, b: (1.1 - 0.9 * side) * a + (0.2 + 0.9 * side) * b, "weights"),
        (lambda side, a, b: (1 - 2 * side) * a, "weights"),
        (lambda side, a, b: (1.5 - side) * a, "undetermined"),
    ],
    ids=["scaled", "swapped", "reversed", "one feature"],
)
def test_the_pattern_tells_other_weights_from_mere_strength(log_odds, pattern):
    study, features = on_a_grid(log_odds)
    preference = answers(study, "side", features).loc["preference"]
    assert (preference["significant"], preference["pattern"]) == (True, pattern)
    if pattern == "strength":
        assert preference["factor"] == pytest.approx(0.4, abs=0.03)
        assert (preference["weaker_group"], preference["stronger_group"]) == ("1", "0")


def test_groups_that_see_other_parts_of_one_curve_have_no_preference():
    study, features = on_a_grid(lambda side, a, b: 1 - a**2, shift=1)
    preference = answers(study, "side", features).loc["preference"]
    assert preference["p_value"] > 0.5
    assert pd.isna(preference["pattern"])
    low_side, high_side = view("slopes").query("context == 'side' and feature == 'a'")["slope"]
    assert low_side > 0.3 > -0.3 > high_side


def test_a_missing_value_is_a_feature_of_its_own_and_bends_no_slope():
    study, features = on_a_grid(lambda side, a, b: np.where(b < -0.4, -3, 1 + a / 2), shift=1)
    features = features.assign(a=features["a"].where(features["b"] >= -0.4)).drop(columns="b")
    summary = answers(study, "side", features)
    assert summary.loc["preference", "p_value"] > 0.5
    assert set(summary.loc["association", "findings"].split(", ")) == {"a", "a=missing"}


def test_near_copies_are_one_finding_and_an_unrelated_feature_is_another():
    study, features = on_a_grid(lambda side, a, b: side * (a + b / 2))
    wobble = 0.2 * np.sin(np.arange(len(features)))
    summary = answers(study, "side", features.assign(copy=features["a"] + wobble))
    preference = summary.loc["preference"]
    assert set(preference["features"].split(", ")) == {"a", "copy", "b"}
    slopes = view("slopes").query("context == 'side'")
    leaders = dict(zip(slopes["feature"], slopes["finding"], strict=True))
    assert leaders["a"] == leaders["copy"] != leaders["b"] == "b"
    assert preference["findings"] == f"{leaders['a']}, b"
