"""The protocol with the pooled model, which learns from all the groups of a context at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from relctx.contexts.data.documents import Documents
from relctx.contexts.protocol.folds import (
    UNTESTED,
    Settings,
    draw_folds,
    why_not_modelled,
    with_every_class,
)
from relctx.contexts.protocol.gain_tests import held_out_gains, split_results
from relctx.contexts.protocol.results import COMBINED, Gain, GroupResult
from relctx.evaluation.measures import HeldOutRows
from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.normal_scores import NormalScorer
from relctx.learning.pooled_fit import PooledFit, balancing_weights, fit_pooled
from relctx_studies.grouping.groups import MIN_CLASS_SIZE

POOLED_NOTE = "No thesis gain: the pooled model uses every feature, and selects none."


@dataclass(frozen=True)
class PooledSplit:
    """The models of one training fold, with one for each of the categories that were asked for."""

    is_test: Flags
    """Which documents, of all the groups one after another, it was not trained on."""
    scorer: NormalScorer
    fits: list[tuple[Flags, PooledFit]]
    """Each category's columns among the scores, and its model."""

    def log_odds(self, values: Floats, groups: Integers) -> Floats:
        """The log odds of being relevant, with a row for each category."""
        scores = self.scorer(values)
        return np.array([fit.log_odds(scores[:, columns], groups) for columns, fit in self.fits])


def pooled_splits(
    groups: Sequence[Documents], categories: Sequence[str], seed: Sequence[int], settings: Settings
) -> Iterator[PooledSplit]:
    """Train on each fold of each repeat. The folds spread every group's classes evenly."""
    values, labels, owners = _stacked(groups)
    clusters = np.concatenate([group.clusters for group in groups])
    everything = np.arange(values.shape[1])
    features = [groups[0].categories.get(name, everything) for name in categories]
    has_weight = np.hstack([group.weights for group in groups]) > 0
    classes = np.where(has_weight, 2 * owners + labels, UNTESTED)
    is_tested = np.array([can_be_split(group, settings) for group in groups])[owners]
    tested_classes = np.where(is_tested, classes, UNTESTED)
    strata = owners + len(groups) * np.hstack([group.strata_or_one for group in groups])
    for rng in np.random.default_rng(seed).spawn(settings.repeats):
        folds = draw_folds(classes, clusters, settings.folds, rng)
        if groups[0].strata is not None:  # The thesis's protocol moves no cluster.
            folds = with_every_class(folds, tested_classes, clusters, settings.folds)
        for fold in range(settings.folds):
            train = folds != fold
            scorer = NormalScorer.learn(values[train], groups[0].is_nominal)
            scores = scorer(values[train])
            weights = balancing_weights(labels[train], strata[train])
            fits: list[tuple[Flags, PooledFit]] = []
            for feature_set in features:
                columns = np.isin(scorer.features, feature_set)
                if fits and np.array_equal(columns, fits[-1][0]):  # `combined` of one category.
                    fits.append(fits[-1])
                    continue
                fit = fit_pooled(
                    scores[:, columns], labels[train], owners[train], len(groups), weights
                )
                fits.append((columns, fit))
            yield PooledSplit(~train, scorer, fits)


def analyse_pooled(
    groups: Sequence[Documents], seed: Sequence[int], settings: Settings
) -> list[GroupResult]:
    """Each category's held-out gain in each group. Groups too small to test still train."""
    names = [*groups[0].categories, COMBINED]
    splits: list[PooledSplit] = []
    if any(can_be_split(group, settings) for group in groups):
        splits = list(pooled_splits(groups, names, seed, settings))
    return measure_pooled(groups, names, splits, settings)


def measure_pooled(
    groups: Sequence[Documents], names: list[str], splits: list[PooledSplit], settings: Settings
) -> list[GroupResult]:
    """Test each split's models, of the categories `names`, on each group's held-out documents."""
    values, _, owners = _stacked(groups)
    log_odds = [split.log_odds(values[split.is_test], owners[split.is_test]) for split in splits]
    results = []
    for number, documents in enumerate(groups):
        tests = [np.flatnonzero(split.is_test[owners == number]) for split in splits]
        weights = documents.weights
        has_both_classes = all(
            np.bincount(documents.labels[test], weights[test], minlength=2).all() for test in tests
        )
        if not (can_be_split(documents, settings) and has_both_classes):
            results.append(GroupResult.unmodelled(names, why_not_modelled(documents, settings)))
            continue
        pairs = zip(log_odds, splits, strict=True)
        group_odds = np.hstack([odds[:, owners[split.is_test] == number] for odds, split in pairs])
        tested = HeldOutRows.of(documents.labels, tests, weights)
        details = split_results(
            tested, tests, np.stack([np.zeros_like(group_odds), group_odds], -1), settings
        )
        held_out, detectable = held_out_gains(documents, details.scores, settings)
        gains = [
            Gain(name, gain, None, [], POOLED_NOTE)
            for name, gain in zip(names, held_out, strict=True)
        ]
        results.append(GroupResult(gains, {}, detectable, details))
    return results


def can_be_split(documents: Documents, settings: Settings) -> bool:
    """Whether a group has enough documents of each class, and a cluster for each fold."""
    is_large = documents.balanced_size >= MIN_CLASS_SIZE
    return is_large and len(np.unique(documents.clusters)) >= settings.folds


def _stacked(groups: Sequence[Documents]) -> tuple[Floats, Integers, Integers]:
    """The values, labels and group numbers of all the documents."""
    owners = np.repeat(np.arange(len(groups)), [len(group.labels) for group in groups])
    return (
        np.vstack([group.values for group in groups]),
        np.hstack([group.labels for group in groups]),
        owners,
    )
