import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from relctx.contexts.judges.coefficients import COEFFICIENTS, graded_kappa, ordinal_alpha
from relctx.contexts.judges.labels import Labels, Pairs, Scale

SCALE = Scale(list("0123"), np.array([False, False, True, True]), np.arange(4.0))


def grades(judges, items=200):
    rng = np.random.default_rng(0)
    return (rng.integers(0, 3, items) + rng.integers(-1, 3, (judges, items))).clip(0, 3)


def test_the_measures_equal_those_of_other_packages():
    reference, judge = grades(2)
    items = np.arange(len(judge))
    table = Pairs.between(Labels.of(items, reference), Labels.of(items, judge)).table(4)
    assert {name: measure(table, SCALE).value for name, measure in COEFFICIENTS.items()} == (
        pytest.approx(
            {
                "kappa": cohen_kappa_score(reference >= 2, judge >= 2),
                "kappa_grades": cohen_kappa_score(reference, judge),
                "alpha": krippendorff.alpha([reference, judge], level_of_measurement="ordinal"),
                "rate_difference": 100 * ((judge >= 2).mean() - (reference >= 2).mean()),
            }
        )
    )


@pytest.mark.parametrize("measure", COEFFICIENTS)
def test_the_gradient_predicts_what_moving_an_item_does(measure):
    table = np.random.default_rng(0).integers(5, 60, (4, 4)).astype(float)
    before = COEFFICIENTS[measure](table, SCALE)
    for cell in np.ndindex(4, 4):
        moved = table.copy()
        moved[0, 1] -= 1e-4
        moved[cell] += 1e-4
        change = (COEFFICIENTS[measure](moved, SCALE).value - before.value) * table.sum() / 1e-4
        assert change == pytest.approx(before.gradient[cell] - before.gradient[0, 1], abs=1e-5)


def test_an_item_with_several_labels_counts_once():
    # The reference gave item 0 the grades 0, 0, 0 and 3, and item 1 the grade 3.
    reference = Labels.of(np.array([0, 0, 0, 0, 1]), np.array([0, 0, 0, 3, 3]))
    table = Pairs.between(reference, Labels.of(np.array([0, 1, 2]), np.array([0, 3, 1]))).table(4)
    assert (table[0, 0], table[3, 0], table[3, 3], table.sum()) == (0.75, 0.25, 1, 2)


def test_majorities_drop_ties_and_medians_take_the_lower_grade():
    labels = Labels.of(np.array([0, 0, 0, 4, 4, 7]), np.array([3, 0, 2, 1, 3, 0]))
    assert labels.majorities(SCALE).to_dict() == {0: True, 7: False}
    assert labels.medians().tolist() == [2, 1, 0]


@pytest.mark.parametrize("people", [2, 5])
def test_people_who_skip_items_agree_as_in_krippendorffs_alpha(people):
    ratings = grades(people).astype(float)
    ratings[np.random.default_rng(1).random(ratings.shape) < 0.3] = np.nan
    raters, items = np.nonzero(~np.isnan(ratings))
    table = Pairs.among(items, ratings[raters, items].astype(int), raters).table(4)
    expected = krippendorff.alpha(ratings, level_of_measurement="ordinal")
    assert ordinal_alpha(table, SCALE).value == pytest.approx(expected)


def test_two_people_agree_as_in_cohens_kappa():
    first, second = grades(2)
    second = (second + 1).clip(max=3)
    items, raters = np.tile(np.arange(200), 2), np.repeat([4, 9], 200)
    table = Pairs.among(items, np.concatenate([first, second]), raters).table(4)
    assert graded_kappa(table, SCALE).value == pytest.approx(cohen_kappa_score(first, second))
