"""The parts of `effects`, against values worked by hand and plain versions."""

from dataclasses import astuple, replace
from itertools import product

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import f_oneway, norm, t, ttest_rel
from sklearn.linear_model import LogisticRegression

from relctx.contexts.effects.inference.dependence import Dependence
from relctx.contexts.effects.inference.feature_tests import association_test
from relctx.contexts.effects.inference.group_tests import rate_test, trend_estimate
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.null_model import SLOPE_PENALTY, fit_intercepts, fit_slopes
from relctx.contexts.effects.inference.scores import Scores
from relctx.contexts.effects.inference.shared_effects import SharedEffects
from relctx.contexts.effects.inference.sign_flips import Flips
from relctx.contexts.effects.inference.sizes import Sizes, rate_columns
from relctx.contexts.effects.inference.units import choose_units
from relctx.learning.normal_scores import normal_scores, varies_enough
from relctx.learning.partition import Partition


def judgements(grades, scores=None, groups=None, strata=None, **units):
    size = len(grades)
    zeros = np.zeros(size, int)
    return Judgements(
        np.asarray(grades, float),
        Scores.of_table(np.empty((size, 0)) if scores is None else np.reshape(scores, (size, -1))),
        Partition(zeros if groups is None else np.asarray(groups)),
        Partition(zeros if strata is None else np.asarray(strata)),
        {
            name: Partition(labels)
            for name, labels in (units | {"page": units.get("page", np.arange(size))}).items()
        },
    )


def sizes(study):
    return Sizes(study, choose_units(study))


def p_value(test, study, resamples=999):
    [p] = test(study, choose_units(study), Flips(resamples, np.random.default_rng(0))).p_values
    return p


def accepting(hits, out_of):
    """The outcomes of units that each accept so many of their pages."""
    return (np.arange(out_of) < np.array(hits)[:, None]).ravel().astype(float)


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
    slope = sizes(judgements(grades)).slopes(np.repeat([1.0, -1.0], 40)).each()
    woolf = np.sqrt(2 / 30 + 2 / 10) / 2
    assert slope.values == pytest.approx([np.log(9) / 2])
    assert slope.errors == pytest.approx([woolf * np.sqrt(80 / 79)])
    reach = slope.columns("slope")["ci_high"] - slope.values
    assert reach == pytest.approx(t.ppf(0.975, 79) * slope.errors)


def test_graded_slopes_are_those_of_a_logistic_regression_on_the_stacked_thresholds():
    rng = np.random.default_rng(0)
    scores, groups = rng.normal(size=300), np.arange(300) % 2
    grades = np.searchsorted([-1, 0, 1], (groups - 0.2) * scores + rng.logistic(size=300))
    slopes = sizes(judgements(grades, groups=groups)).slopes(scores).values
    for group, slope in enumerate(slopes):
        in_group = groups == group
        X = np.column_stack([np.tile(scores[in_group], 3), np.repeat(np.eye(3), 150, axis=0)])
        y = np.concatenate([grades[in_group] > threshold for threshold in range(3)])
        assert slope == pytest.approx(logistic(X, y).coef_[0, 0], abs=1e-5)


def test_adjusted_slopes_differ_as_in_a_regression_with_a_slope_for_each_stratum():
    rng = np.random.default_rng(0)
    scores, strata = rng.normal(size=4000), np.arange(4000) % 2
    groups = strata ^ (rng.random(4000) < 0.2)
    grades = rng.random(4000) < expit(strata * scores)
    slopes = sizes(judgements(grades, groups=groups, strata=strata)).slopes(scores).values
    X = np.column_stack([groups * scores, strata * scores, scores, np.eye(4)[2 * groups + strata]])
    assert slopes[1] - slopes[0] == pytest.approx(logistic(X, grades).coef_[0, 0], abs=1e-3)


def test_a_separating_or_constant_feature_has_no_slope():
    scores = np.tile(np.arange(20.0), 3) * np.repeat([1, 1, 0], 20)
    grades = np.concatenate([np.arange(20) > 9, np.arange(40) % 2])
    slopes = sizes(judgements(grades, groups=np.repeat([0, 1, 2], 20))).slopes(scores / 10).values
    assert list(np.isnan(slopes)) == [True, False, True]


def test_features_that_are_fitted_together_get_the_estimates_that_they_get_alone():
    # The features need different numbers of steps: one is strong, one is rare, one separates the
    # grades, and one has gaps.
    rng, rows = np.random.default_rng(0), np.arange(600)
    plain, strong = rng.normal(size=(2, 600))
    grades = np.searchsorted([-1, 1], 4 * strong + rng.logistic(size=600))
    gaps = np.where(rows % 7, plain, np.nan)
    scores = np.column_stack([plain, strong, 7.0 * (rows < 15), grades, gaps])
    study = judgements(grades, scores, rows % 2, rows // 20, participant=rows % 11)
    pairs = [np.array([1]), np.array([0])]
    together = list(sizes(study).of_features(pairs))
    assert len(together) == 5
    for feature, estimates in enumerate(together):
        alone = sizes(study).slopes(study.scores.column(feature))
        expected = alone.each(), alone.combined(pairs, [1, -1])
        np.testing.assert_allclose(
            np.hstack(list(map(astuple, estimates))), np.hstack(list(map(astuple, expected))), 1e-9
        )


def test_with_equal_participants_the_interval_of_a_mean_is_students_over_their_means():
    hits = np.array([1, 9, 2, 8, 5, 10, 0, 3])
    grades = accepting(hits, 10)
    mean = sizes(judgements(grades, participant=np.repeat(np.arange(8), 10))).means(grades).each()
    expected = t.interval(0.95, 7, hits.mean() / 10, hits.std(ddof=1) / 10 / np.sqrt(8))
    columns = mean.columns("mean")
    assert (columns["ci_low"][0], columns["ci_high"][0]) == pytest.approx(expected)
    assert mean.bound == pytest.approx(expected[1])


def test_a_rate_of_zero_keeps_an_interval_that_counts_participants():
    study = judgements(np.zeros(80), participant=np.repeat(np.arange(8), 10))
    columns = rate_columns(study, choose_units(study), np.zeros(80))
    assert (columns["ci_low"][0], columns["ci_high"][0]) == pytest.approx(
        (0, 1 / (1 + 8 / t.ppf(0.975, 7) ** 2))
    )


def test_a_slope_rests_on_the_judgements_that_have_the_value():
    grades = np.repeat([1, 0, 1, 0, 0], [30, 10, 10, 30, 50])
    scores = np.repeat([3.0, 1.0, np.nan], [40, 40, 50])
    assert sizes(judgements(grades)).slopes(scores).values == pytest.approx([np.log(9) / 2])


def test_groups_are_linked_only_by_a_chain_of_shared_strata():
    groups, strata = Partition(np.array([0, 1, 1, 2, 3])), Partition(np.array([0, 0, 1, 1, 2]))
    assert list(groups.linked_by(strata)) == [0, 0, 0, 1]


def test_the_null_model_takes_the_feature_that_matters_and_solves_its_score_equations():
    rng = np.random.default_rng(0)
    scores, groups = rng.normal(size=(2000, 3)), np.arange(2000) % 2
    grades = rng.random(2000) < expit(groups + scores[:, 1])
    model = SharedEffects.fit(judgements(grades, scores, groups)).model
    assert np.corrcoef(model.covariates[:, 0], scores[:, 1])[0, 1] > 0.99
    X = np.column_stack([model.covariates, np.eye(2)[groups]])
    assert grades - model.residuals == pytest.approx(
        logistic(X, grades).predict_proba(X)[:, 1], abs=1e-3
    )


@pytest.mark.parametrize("hits", [3, 6, 9])
def test_the_fit_converges_for_a_rare_feature_and_a_rare_outcome(hits):
    # The normal score of a feature that 18 of 1,018 pages have is about 7.
    scores = np.repeat([7.4, -0.13], [18, 1000])
    grades = np.concatenate([np.arange(18) < hits, np.arange(1000) < 50]).astype(float)
    model = fit_slopes(grades[:, None], Partition.whole(1018), scores[:, None])
    assert model.residuals @ scores == pytest.approx(SLOPE_PENALTY * model.slopes[0], abs=0.05)
    assert model.slopes[0] == pytest.approx(np.log(19 * hits / (18 - hits)) / 7.53, abs=0.01)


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
    model = fit_intercepts(study.outcomes, study.cells)
    variances = Dependence.estimate(model.residuals, model.weights, study.units).variances
    assert variances["page"] == pytest.approx(expit(quality).var() / 0.25**2, rel=0.1)
    assert variances["participant"] < 0.01


def test_if_eight_participants_all_agree_on_a_feature_the_p_value_is_that_of_the_sign_test():
    people, is_high, rank = np.array(list(product(range(8), range(2), range(20)))).T
    study = judgements(rank < 2 + 16 * is_high, 2.0 * is_high - 1, participant=people)
    assert p_value(association_test, study, 99_999) == pytest.approx(2 / 2**8, rel=0.15)


def test_with_equal_clusters_the_test_of_rates_is_the_analysis_of_variance_of_their_means():
    hits = np.array([[10, 50, 30], [90, 45, 70]])
    people = np.repeat(np.arange(6), 100)
    study = judgements(accepting(hits.ravel(), 100), None, people // 3, participant=people)
    assert p_value(rate_test, study) == pytest.approx(f_oneway(*hits).pvalue)


def test_a_group_of_one_person_neither_hides_a_difference_nor_makes_one():
    hits = [[10, 50, 30], [90, 45, 70]]
    people = np.repeat(np.arange(7), 100)
    study = judgements(
        accepting([*hits[0], *hits[1], 2], 100), None, people // 3, participant=people
    )
    assert p_value(rate_test, study) == pytest.approx(f_oneway(*hits).pvalue)


def test_within_participants_the_test_of_rates_is_the_paired_t_test():
    hits = np.array([[10, 50], [40, 30], [20, 80], [60, 65], [30, 70], [50, 45], [15, 60]])
    people, groups = np.divmod(np.repeat(np.arange(14), 100), 2)
    study = judgements(accepting(hits.ravel(), 100), None, groups, participant=people)
    assert p_value(rate_test, study) == pytest.approx(ttest_rel(*hits.T).pvalue, rel=0.01)


def test_the_participants_levels_cost_a_latin_square_no_precision():
    rng = np.random.default_rng(0)
    people, tasks = np.divmod(np.arange(2000), 20)
    groups, noise = (people + tasks) % 2, rng.normal(size=2000)
    errors = []
    for spread in (0, 10):
        times = noise + spread * rng.normal(size=100)[people]
        study = judgements(times, None, groups, participant=people, page=tasks)
        errors += list(
            sizes(study).means(times, for_differences=True).combined([[1], [0]], [1, -1]).errors
        )
    # Were the levels taken for noise, the second error would be several times the first.
    assert errors[1] == pytest.approx(errors[0], rel=0.3)


def test_a_trend_in_log_odds_is_the_slope_of_a_logistic_regression_on_the_steps():
    steps = np.repeat([1.0, 2.0, 5.0], 100)
    grades = accepting([80, 60, 30], 100)
    study = replace(judgements(grades, groups=steps.astype(int)), steps=steps)
    trend = trend_estimate(study, choose_units(study), in_log_odds=True)
    expected = logistic(np.column_stack([steps, np.ones(300)]), grades).coef_[0, 0]
    assert trend.values == pytest.approx([expected], abs=1e-4)


def test_one_raters_topics_can_differ_although_each_is_one_session():
    topics, rank = np.divmod(np.arange(400), 100)
    study = judgements(
        rank < 20 + 20 * topics, None, topics, participant=0 * topics, session=topics
    )
    assert p_value(rate_test, study) < 0.001


@pytest.mark.parametrize(
    ("participants", "sessions", "units", "fixed"),
    [
        (6, 12, ["participant", "page"], []),
        (5, 10, ["session", "page"], ["participant"]),
        (2, 4, ["page"], ["participant"]),
    ],
)
def test_a_result_generalises_over_participants_else_sessions_else_only_pages(
    participants, sessions, units, fixed
):
    rows = np.arange(120)
    study = judgements(
        rows % 2, None, rows // 60, participant=rows % participants, session=rows % sessions
    )
    assert (choose_units(study).names, list(choose_units(study).fixed)) == (units, fixed)


@pytest.mark.parametrize(("groups", "is_sampled"), [(2, True), (3, False)])
def test_six_raters_are_a_sample_if_their_groups_leave_four_degrees_of_freedom(groups, is_sampled):
    rows = np.arange(120)
    study = judgements(rows // 60, None, rows % groups, participant=rows % 6)
    assert ("participant" in choose_units(study).sampled) == is_sampled


@pytest.mark.parametrize("size", [2, 4])
def test_an_intercept_for_each_small_stratum_does_not_exaggerate_a_slope(size):
    # Uncorrected, the slope of 1 would be over 2.
    rng, strata = np.random.default_rng(0), np.arange(1000 * size) // size
    scores = rng.normal(size=len(strata))
    is_relevant = rng.random(len(strata)) < expit(scores + rng.normal(size=1000)[strata])
    slopes = [
        sizes(judgements(is_relevant[part], scores[part], strata=strata[part])).slopes(scores[part])
        for part in np.split(np.arange(len(strata)), 10)
    ]
    assert np.mean([slope.values for slope in slopes]) == pytest.approx(1, abs=0.35)
