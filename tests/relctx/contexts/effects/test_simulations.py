"""Small versions of the simulations in scripts/, on synthetic features.

Each bound is a binomial quantile that a method with the stated rate passes 999 times in 1,000.
"""

import numpy as np
import pytest
from scipy.stats import binom

from relctx.contexts.effects.inference.questions import ASSOCIATION, PREFERENCE, RATE
from scripts.simulations.effects.coverage import coverage
from scripts.simulations.effects.false_alarms import trials
from scripts.simulations.effects.null_studies import NULL_STUDIES
from scripts.simulations.effects.power import PLANTED, power
from scripts.simulations.effects.studies import Pages

_rng = np.random.default_rng(0)
PAGES = Pages(
    np.hstack([_rng.lognormal(size=(950, 6)), _rng.poisson(0.3, (950, 4))]), labels=[None] * 10
)


@pytest.mark.parametrize(
    "case",
    [
        (ASSOCIATION, "binary", "all"),
        (RATE, "graded", "none"),
        (PREFERENCE, "binary", "one"),
    ],
    ids="-".join,
)
def test_false_alarms_are_no_more_than_five_percent(case):
    rows = [row for name in NULL_STUDIES for row in trials((PAGES, name, [case], 1, range(8)))]
    p_values = np.array([row[-1] for row in rows])
    assert np.isnan(p_values).mean() < 0.05
    assert (p_values <= 0.05).sum() <= binom.ppf(0.999, len(rows), 0.05)


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_effect_is_found_as_often_as_its_target(name):
    found, _ = power((PAGES, name, "binary", 1, 20))
    assert 20 * found >= binom.ppf(0.001, 20, PLANTED[name].target)


def test_intervals_cover_the_truth():
    covered = coverage((PAGES, "participant", "binary", 1, 40))
    assert len(covered) == 4
    assert min(covered.values()) >= 100 * binom.ppf(0.001, 40, 0.95) / 40
