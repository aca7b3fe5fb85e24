import krippendorff
import numpy as np
import pandas as pd
import pytest

import relctx


def described(rows, rule):
    pd.DataFrame(rows).to_csv("study.csv", index=False)
    relctx.import_judgements("study.csv", relevant=rule)
    return relctx.context_groups().iloc[0]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("level", ["ordinal", "nominal"])
def test_agreement_equals_an_outside_implementation_with_missing_ratings(level, seed):
    rng = np.random.default_rng(seed)
    scale = np.array([0, 1, 2, 9, 10])
    grades = scale[np.clip(rng.integers(0, 5, 40) + rng.integers(-1, 2, (6, 40)), 0, 4)]
    grades = np.where(rng.random(grades.shape) < 0.6, np.nan, grades)
    prefix = "" if level == "ordinal" else "label "
    rows = [
        {"participant": rater, "page": page, "grade": f"{prefix}{grades[rater, page]:.0f}"}
        for rater, page in np.argwhere(~np.isnan(grades))
    ]
    expected = krippendorff.alpha(grades, level_of_measurement=level)
    assert described(rows, f"{prefix}9")["agreement"] == pytest.approx(expected, abs=1e-12)


def test_participants_rate_and_agreement_worked_by_hand():
    # One of three pages has a mismatch, so alpha = 1 - (6 - 1) * 2 / (2 * 3 * 3).
    rows = {"participant": list("ababab"), "page": list("xxyyzz"), "grade": [1, 1, 0, 0, 1, 0]}
    group = described(rows, "1")
    assert (group["participants"], group["rate"]) == (2, 50)
    assert group["agreement"] == pytest.approx(4 / 9)

    repeated = {name: [*cells, cells[-1], cells[-1]] for name, cells in rows.items()}
    assert described(repeated, "1")["agreement"] == pytest.approx(4 / 9)


def test_agreeing_with_oneself_is_no_agreement():
    rows = {"participant": list("aabb"), "page": list("xxyy"), "grade": [1, 1, 0, 0]}
    assert np.isnan(described(rows, "1")["agreement"])


def test_judgements_without_participants_count_as_different_raters():
    group = described({"page": list("xxyy"), "grade": [1, 1, 0, 0]}, "1")
    assert group["agreement"] == 1
    assert pd.isna(group["participants"])
