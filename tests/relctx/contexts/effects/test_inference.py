"""The parts of `effects`, against values worked by hand and plain versions."""

from itertools import product

import numpy as np
import pytest
from relctx.contexts.effects.inference.questions import rate_p_values
from scipy.special import expit
from scipy.stats import norm, t
from sklearn.linear_model import LogisticRegression

from relctx.contexts.effects.inference.dependence import Dependence
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.null_model import fit_intercepts, fit_shared_slopes
from relctx.contexts.effects.inference.sizes import Sizes, rate_intervals
from relctx.contexts.effects.inference.units import choose_units
from relctx.learning.normal_scores import normal_scores, varies_enough
from relctx.learning.partition import Partition


def judgements(grades, scores=None, groups=None, strata=None, **units):
    size = len(grades)
    zeros = np.zeros(size, int)
    return Judgements(
        np.asarray(grades, float),
        np.empty((size, 0)) if scores is None else np.reshape(scores, (size, -1)),
        Partition(zeros if groups is None else np.asarray(groups)),
        Partition(zeros if strata is None else np.asarray(strata)),
        {name: Partition(own) for name, own in ({"page": np.arange(size)} | units).items()},
    )


def logistic(X, y):
    return LogisticRegression(C=1e12, tol=1e-10, max_iter=10_000, fit_intercept=False).fit(X, y)


def test_normal_scores_share_ties_and_give_a_missing_value_zero():
    # The midranks of 5, 7, 7 and 100 are 1, 2.5, 2.5 and 4, so the quantiles are 1/8, 1/2 and 7/8.
    scores = normal_scores(np.array([7, 5, np.nan, 100, 7]))
    assert scores == pytest.approx([0, -np.sqrt(2), 0, np.sqrt(2), 0])


def test_a_feature_must_vary_on_ten_pages_however_often_they_are_judged():
    values, pages = np.repeat([0.0, 1.0], [100, 50]), np.arange(150)
    assert varies_enough(values, pages)
    assert varies_enough(values, pages % 10)
    assert not varies_enough(values, pages % 9)


def test_the_slope_of_a_binary_feature_is_its_log_odds_ratio_with_woolfs_error():
    # 30 of 40 against 10 of 40: the odds ratio is 9. The scores -1 and 1 halve its logarithm.
    grades = np.repeat([1, 0, 1, 0], [30, 10, 10, 30])
    slope = Sizes(judgements(grades)).slopes(np.repeat([1.0, -1.0], 40)).each()
    woolf = np.sqrt(2 / 30 + 2 / 10) / 2
    assert slope.values == pytest.approx([np.log(9) / 2])
    assert slope.errors == pytest.approx([woolf * np.sqrt(80 / 79)])
    assert slope.high - slope.values == pytest.approx(t.ppf(0.975, 79) * slope.errors)


def test_graded_slopes_are_those_of_a_logistic_regression_on_the_stacked_thresholds():
    rng = np.random.default_rng(0)
    scores, groups = rng.normal(size=300), np.arange(300) % 2
    grades = np.searchsorted([-1, 0, 1], (groups - 0.2) * scores + rng.logistic(size=300))
    slopes = Sizes(judgements(grades, groups=groups)).slopes(scores).values
    for group, slope in enumerate(slopes):
        own = groups == group
        X = np.column_stack([np.tile(scores[own], 3), np.repeat(np.eye(3), 150, axis=0)])
        y = np.concatenate([grades[own] > threshold for threshold in range(3)])
        assert slope == pytest.approx(logistic(X, y).coef_[0, 0], abs=1e-5)


def test_adjusted_slopes_differ_as_in_a_regression_with_a_slope_for_each_stratum():
    rng = np.random.default_rng(0)
    scores, strata = rng.normal(size=4000), np.arange(4000) % 2
    groups = strata ^ (rng.random(4000) < 0.2)
    grades = rng.random(4000) < expit(strata * scores)
    slopes = Sizes(judgements(grades, groups=groups, strata=strata)).slopes(scores).values
    X = np.column_stack([groups * scores, strata * scores, scores, np.eye(4)[2 * groups + strata]])
    assert slopes[1] - slopes[0] == pytest.approx(logistic(X, grades).coef_[0, 0], abs=1e-3)


def test_a_separating_or_constant_feature_has_no_slope():
    scores = np.tile(np.arange(20.0), 3) * np.repeat([1, 1, 0], 20)
    grades = np.concatenate([np.arange(20) > 9, np.arange(40) % 2])
    slopes = Sizes(judgements(grades, groups=np.repeat([0, 1, 2], 20))).slopes(scores / 10).values
    assert list(np.isnan(slopes)) == [True, False, True]


def test_with_equal_participants_the_interval_of_a_mean_is_students_over_their_means():
    hits = np.array([1, 9, 2, 8, 5, 10, 0, 3])
    grades = (np.arange(10) < hits[:, None]).ravel().astype(float)
    mean = Sizes(judgements(grades, participant=np.repeat(np.arange(8), 10))).means(grades).each()
    expected = t.interval(0.95, 7, hits.mean() / 10, hits.std(ddof=1) / 10 / np.sqrt(8))
    assert (mean.low[0], mean.high[0]) == pytest.approx(expected)


def test_a_rate_of_zero_keeps_an_interval_that_counts_participants():
    study = judgements(np.zeros(80), participant=np.repeat(np.arange(8), 10))
    low, high = rate_intervals(study, np.zeros(80))
    assert (low[0], high[0]) == pytest.approx((0, 1 / (1 + 8 / t.ppf(0.975, 7) ** 2)))


def test_groups_that_no_stratum_links_are_not_compared():
    groups = np.repeat(np.arange(4), 10)
    later, earlier = Sizes(judgements(groups % 2, None, groups, groups // 2)).comparable_pairs()
    assert list(zip(later, earlier, strict=True)) == [(1, 0), (3, 2)]


def test_the_null_model_takes_the_feature_that_matters_and_solves_its_score_equations():
    rng = np.random.default_rng(0)
    scores, groups = rng.normal(size=(2000, 3)), np.arange(2000) % 2
    grades = rng.random(2000) < expit(groups + scores[:, 1])
    model = fit_shared_slopes(judgements(grades, scores, groups))
    assert np.corrcoef(model.covariates[:, 0], scores[:, 1])[0, 1] > 0.99
    X = np.column_stack([model.covariates, np.eye(2)[groups]])
    assert grades - model.residuals == pytest.approx(
        logistic(X, grades).predict_proba(X)[:, 1], abs=1e-3
    )


def test_reweighting_is_generalised_least_squares():
    rng = np.random.default_rng(0)
    pages, weights, column = (
        Partition(np.arange(30) % 7),
        rng.random(30) / 4,
        rng.normal(size=(30, 1)),
    )
    dependence = Dependence({"page": pages}, {"page": 2.0}, 0.8, weights)
    same_page = pages.labels[:, None] == pages.labels
    covariance = 0.8 * np.diag(weights) + 2.0 * same_page * np.outer(weights, weights)
    expected = 0.8 * np.linalg.solve(covariance, weights[:, None] * column)
    assert dependence.reweight(column) == pytest.approx(expected)
    assert dependence.variance_of_scores(column) == pytest.approx(
        (column.T @ covariance @ column)[0]
    )


def test_the_variances_are_found_where_they_are():
    rng = np.random.default_rng(0)
    people, pages = np.divmod(np.arange(90_000), 300)
    quality = 0.5 * norm.ppf((np.arange(300) + 0.5) / 300)
    study = judgements(rng.random(90_000) < expit(quality[pages]), participant=people, page=pages)
    variances = Dependence.estimate(
        fit_intercepts(study.outcomes, study.cells), study.units
    ).variances
    assert variances["page"] == pytest.approx(expit(quality).var() / 0.25**2, rel=0.1)
    assert variances["participant"] < 0.01


def test_if_eight_participants_all_agree_the_p_value_is_that_of_the_sign_test():
    people, groups, rank = np.array(list(product(range(8), range(2), range(20)))).T
    study = judgements(rank < 2 + 16 * groups, None, groups, participant=people)
    [p_value] = rate_p_values(study, 99_999, np.random.default_rng(0))
    assert p_value == pytest.approx(2 / 2**8, rel=0.15)


def test_one_raters_topics_can_differ_although_each_is_one_session():
    topics, rank = np.divmod(np.arange(400), 100)
    study = judgements(
        rank < 20 + 20 * topics, None, topics, participant=0 * topics, session=topics
    )
    assert rate_p_values(study, 999, np.random.default_rng(0)) == [0.001]


@pytest.mark.parametrize(
    ("participants", "sessions", "units"),
    [(6, 12, ["participant", "page"]), (5, 10, ["session", "page"]), (2, 4, ["page"])],
)
def test_a_result_generalises_over_participants_else_sessions_else_only_pages(
    participants, sessions, units
):
    rows = np.arange(120)
    study = judgements(
        rows % 2, None, rows // 60, participant=rows % participants, session=rows % sessions
    )
    assert choose_units(study).names == units
