from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score

from plain_wrapper import fit_and_predict
from relctx.classifiers import EqualFrequencyBinner
from relctx.contexts.data.documents import Documents
from relctx.contexts.protocol.folds import Settings, make_splits
from relctx.contexts.protocol.group_gains import analyse
from relctx.contexts.protocol.split import Split

SEED = [1]


def documents(n=90, share=0.35, signal=1.5, seed=0):
    """Synthetic. Feature a tells the class, b to d are noise, e is nominal noise, f is constant."""
    rng = np.random.default_rng(seed)
    labels = (np.arange(n) < share * n).astype(np.int64)
    values = rng.normal(size=(n, 6))
    values[:, 0] += signal * labels
    values[rng.random(n) < 0.2, 1] = np.nan
    values[:, 4], values[:, 5] = rng.geometric(0.3, n), 7
    categories = {"signal": np.array([0, 1]), "noise": np.array([2, 3, 4]), "flat": np.array([5])}
    return Documents(values, labels, np.arange(n), list("abcdef"), np.arange(6) == 4, categories)


def predictions(data, split, columns):
    """One split's test predictions, from the public estimators."""
    binner = EqualFrequencyBinner().fit(data.values[split.train])
    codes = np.nan_to_num(binner.transform(data.values), nan=-1)
    sizes = np.array([len(cuts) + 1 for cuts in binner.cut_points_])
    seen = sorted(set(data.values[split.train, 4]))
    codes[:, 4] = [seen.index(value) if value in seen else -1 for value in data.values[:, 4]]
    sizes[4] = len(seen)
    train, test = codes[split.train][:, columns], codes[split.test][:, columns]
    return fit_and_predict(train, sizes[columns], data.labels[split.train], test)


def p_value(gains, settings):
    error = np.sqrt((1 / len(gains) + 1 / (settings.folds - 1)) * np.var(gains, ddof=1))
    return 2 * stats.t.sf(abs(np.mean(gains)) / error, len(gains) - 1)


def test_both_gains_equal_a_plain_computation():
    data, settings = documents(), Settings(folds=5, repeats=4)
    result = analyse(data, SEED, settings)
    splits = make_splits(data, SEED, settings)
    selected = np.array([split.select(1) for split in splits])
    truths = [data.labels[split.test] for split in splits]
    assert list(result.selection_rates.values()) == list(selected.mean(axis=0))

    for position, columns in [(0, [0, 1]), (1, [2, 3, 4]), (3, range(6))]:
        gain, member = result.gains[position], np.isin(range(6), columns)
        held_out = [
            100 * balanced_accuracy_score(truth, predictions(data, split, flags & member)) - 50
            for split, flags, truth in zip(splits, selected, truths, strict=True)
        ]
        assert gain.held_out.gain == pytest.approx(np.mean(held_out))
        assert gain.held_out.p_value == pytest.approx(p_value(held_out, settings))

        sound = []
        for cutoff in (0.5, 0.8, 0.9):
            kept = member & (selected.mean(axis=0) >= cutoff)
            hits = [
                (predictions(data, s, kept) == t, t) for s, t in zip(splits, truths, strict=True)
            ]
            if all(np.mean([hit[t == c].mean() for hit, t in hits]) >= 0.5 for c in (0, 1)):
                sound.append([100 * hit.mean() - 50 for hit, _ in hits])
        if best := max(sound, key=np.mean, default=None):
            assert gain.thesis.thesis_gain == pytest.approx(np.mean(best))
            assert gain.thesis.thesis_significant == (p_value(best, settings) <= 0.05 / 3)
        else:
            assert gain.thesis is None
    assert result.gains[0].thesis is not None
    smallest = min((gain.held_out for gain in result.gains), key=lambda gain: gain.p_value)
    assert smallest.p_adjusted == pytest.approx(4 * smallest.p_value)


def test_a_signal_is_found_in_its_category_alone():
    gains = analyse(documents(n=200), SEED, Settings()).gains
    assert [gain.held_out.significant for gain in gains] == [True, False, False, True]
    assert gains[0].features[0] == "a"


def test_a_constant_feature_is_never_selected_and_its_category_says_so():
    data = documents()
    flat = analyse(data, SEED, Settings(repeats=2)).gains[2]
    assert (flat.held_out.gain, flat.held_out.p_value, flat.thesis) == (0, 1, None)
    assert "no feature of this category varies" in flat.note
    together = replace(data, categories={"all": np.arange(6)})
    assert analyse(together, SEED, Settings()).selection_rates["f"] == 0


def test_nothing_is_learned_from_the_test_fold():
    data, is_test = documents(), np.arange(90) % 5 == 0
    values, labels = data.values.copy(), data.labels.copy()
    values[is_test], labels[is_test] = 1000 + values[is_test], 1 - labels[is_test]
    one, other = (
        Split(each, is_test, np.random.default_rng(0))
        for each in (data, replace(data, values=values, labels=labels))
    )
    columns = np.arange(6)
    assert np.array_equal(one.codes(columns), other.codes(columns))
    assert np.array_equal(one.select(1), other.select(1))


def test_training_folds_are_balanced_and_test_folds_are_whole():
    data = replace(documents(), clusters=np.arange(90) // 2)
    splits = make_splits(data, SEED, Settings(repeats=1))
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(90))
    for split in splits:
        assert data.labels[split.train].mean() == 0.5
        assert not set(data.clusters[split.train]) & set(data.clusters[split.test])


@pytest.mark.parametrize(
    ("data", "note"),
    [
        (documents(n=36, share=0.25), "9 relevant and 27 non-relevant documents; a model needs 10"),
        (documents(share=0), "Check which grades"),
        (replace(documents(), clusters=np.arange(90) // 9), "Lower --folds"),
    ],
)
def test_a_group_that_cannot_be_modelled_gets_a_note(data, note):
    for gain in analyse(data, SEED, Settings()).gains:
        assert (gain.held_out, gain.thesis) == (None, None)
        assert note in gain.note
