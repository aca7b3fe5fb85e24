import numpy as np
import pandas as pd
import pytest

from relctx.contexts.gains.averaging import held_to_control
from relctx.contexts.protocol.folds import Settings
from scripts.simulations.averaging import trial


def gains(**by_category):
    """Each gain has a standard error of 1 over 100 splits, and averaging alone gains 10."""
    rows = pd.DataFrame({"category": list(by_category), "gain": list(by_category.values())})
    is_large = rows["gain"] > 3
    return rows.assign(
        ci_high=rows["gain"] + 1.984217,
        p_value=np.where(is_large, 1e-6, 0.5),
        significant=is_large,
        thesis_significant=is_large,
        note=None,
        averaging_gain=np.where(rows["category"] == "interaction", 10, np.nan),
    )


def test_a_gain_is_tested_against_its_control():
    # t = 2 / sqrt(1.1) = 1.907, with 99 degrees of freedom.
    held = held_to_control(gains(interaction=12, combined=12), 100)
    assert held["p_adjusted"].tolist() == pytest.approx([0.0594] * 2, abs=1e-4)
    assert not held[["significant", "thesis_significant"]].any(axis=None)
    assert "averaging alone, which gives +10.0" in held["note"][0]
    assert held_to_control(gains(interaction=14, combined=14), 100)["significant"].all()


@pytest.mark.parametrize(("text", "stars"), [(8, [True, False, True]), (1, [False] * 3)])
def test_combined_needs_no_control_if_the_pages_own_features_are_significant(text, stars):
    held = held_to_control(gains(text=text, interaction=9, combined=10), 100)
    assert held["significant"].tolist() == stars


def test_noise_does_not_beat_the_control_and_a_real_feature_does():
    noise, real = (
        np.mean([trial(shift, seed, Settings(repeats=2)) for seed in range(12)], axis=0)
        for shift in (0, 1)
    )
    assert noise[0] > 0.5
    assert noise[1] < 0.2
    assert real[1] > 0.8
