import numpy as np
import pandas as pd
import pytest

import relctx
from panels import FEATURES, audit, draw, graded, store
from relctx.contexts.judges.bias import with_verdicts
from warehouses import once

ITEMS = draw(topics=30, size=100)
PEOPLE = graded(ITEMS, "people")
NOISY = graded(ITEMS, "noisy", noise=3)
SWAYED = graded(ITEMS, "swayed", shift=ITEMS["words"])


@once
def store_three():
    store(PEOPLE, NOISY, SWAYED, items=ITEMS)


def test_the_estimate_is_the_difference_of_slopes_that_effects_gives():
    store(PEOPLE, SWAYED, items=ITEMS)
    row = audit(show="bias").loc["swayed", "words"]
    contrasts = relctx.context_effects("judge", reference={"judge": "people"}, show="contrasts")
    slopes = relctx.query("from effect_slopes where context = 'judge' and feature = 'words'")
    assert [row["reference_slope"], row["judge_slope"]] == pytest.approx(slopes["slope"].tolist())
    [contrast] = contrasts[contrasts["feature"] == "words"].itertuples()
    assert [row["estimate"], row["ci_low"]] == pytest.approx([contrast.difference, contrast.ci_low])


def test_only_the_feature_that_sways_a_judge_is_a_bias():
    both = graded(ITEMS, "both", noise=3, shift=2 * ITEMS["words"])
    store(PEOPLE, NOISY, SWAYED, both, graded(ITEMS, "strict", shift=-1), items=ITEMS)
    rows = audit(show="bias")
    assert set(rows.index[rows["pattern"] == "weights"]) == {("swayed", "words"), ("both", "words")}
    for judge in ("noisy", "both"):
        assert rows.loc[judge].loc[["meaning", "clarity"], "pattern"].tolist() == ["strength"] * 2
    # The correlations with true relevance are sqrt(2.64 / 3.13) and sqrt(2.64 / 11.64).
    assert rows.loc[("noisy", "meaning"), "factor"] == pytest.approx(0.52, abs=0.12)
    assert rows["pattern"].notna().equals(rows["significant"])


def test_one_feature_is_a_bias_only_beyond_what_noise_could_do():
    store_three()
    meaning = audit(show="bias", features="meaning").loc["noisy", "meaning"]
    assert (meaning["significant"], meaning["pattern"]) == (True, "undetermined")
    assert audit(show="bias", features="words").loc[("swayed", "words"), "pattern"] == "weights"


def test_the_prose_says_bias_only_of_other_weights(cli):
    store_three()
    for judge, is_biased in (("noisy", False), ("swayed", True)):
        where = f"judge in ('people', '{judge}')"
        for table in ("agreement", "bias"):
            out = cli(
                "judges", "--reference", "judge=people", "--where", where, "--show", table
            ).out
            assert ("bias" in out) is is_biased


def test_a_judge_that_one_feature_decides_is_reported(cli):
    store(PEOPLE, PEOPLE.assign(judge="rule", grade=3 * (ITEMS["words"] > 0)), items=ITEMS)
    row = audit(show="bias", features=FEATURES).loc["rule", "words"]
    assert (np.isnan(row["estimate"]), row["pattern"]) == (True, "weights")
    out = " ".join(
        cli("judges", "--reference", "judge=people", "--features", "words,meaning").out.split()
    )
    assert ("not finite" in out, "bias" in out) == (True, True)


def test_a_measure_of_the_judgement_is_no_feature_of_the_item():
    parts = [PEOPLE.assign(seconds=ITEMS["meaning"]), SWAYED.assign(seconds=SWAYED["grade"] / 2)]
    store(*(part.assign(words=ITEMS["words"]) for part in parts), features=["seconds", "words"])
    assert audit(show="bias").index.tolist() == [("swayed", "words")]


def test_a_slope_rests_on_the_items_that_have_the_value():
    gaps = ITEMS.assign(meaning=ITEMS["meaning"].where(ITEMS.index % 3 > 0))
    store(PEOPLE, NOISY, items=gaps)
    rows = audit(show="bias").loc["noisy"]
    assert rows.loc["meaning", "pattern"] == "strength"
    assert not (rows["pattern"] == "weights").any()


def test_a_study_without_features_says_so():
    store(PEOPLE, NOISY)
    [row] = audit(show="bias").itertuples()
    assert np.isnan(row.estimate)
    assert "no features" in row.note


def test_p_values_are_corrected_for_the_judges():
    def rows(*p_values):
        common = {
            "matters": False,
            "factor": 1,
            "reference_slope": 0,
            "estimate": 1,
            "finding": "f",
        }
        return [common | {"p_value": p_value, "p_weights": 2 * p_value} for p_value in p_values]

    table = pd.DataFrame(with_verdicts([rows(0.005, 0.01), rows(0.03), rows(0.5), [{}]]))
    assert table["p_adjusted"].tolist()[:4] == pytest.approx([0.015, 0.03, 0.06, 0.5])
    assert table["significant"].tolist() == [True, True, False, False, False]
    assert table["pattern"].fillna("").tolist() == ["weights", "undetermined", "", "", ""]
