"""Leave-one-out merits without refitting: each row is predicted from the counts minus that row.

Scores and factors are arrays of shape (n_classes, n_rows). They are proportional to probabilities,
and need not sum to 1.
"""

from collections.abc import Iterable

import numpy as np

from relctx.classifiers.bayes.attributes import Attribute
from relctx.learning.arrays import MISSING, Codes, Floats, Integers
from relctx.learning.compiled import allocating_kernel, kernel
from relctx.learning.decisions import TIE
from relctx.learning.frames import Sample
from relctx.learning.parameters import require_choice

MERITS = ("accuracy", "auc")


class LeaveOneOut:
    """Builds leave-one-out scores for a sample, starting from `prior`, and measures their merit."""

    def __init__(self, sample: Sample, merit: str = "accuracy") -> None:
        require_choice("merit", merit, MERITS)
        self.sample = sample
        self._merit = _auc if merit == "auc" else _accuracy
        self._classes = sample.class_counts
        is_true_class = sample.labels == np.arange(sample.n_classes)[:, None]
        self.prior: Floats = self._classes[:, None] + 1.0 - is_true_class

    def merit(self, scores: Floats) -> float:
        """Return the accuracy or the AUC of the scores."""
        return self._merit(scores, self.sample.labels)

    def times(self, scores: Floats, attribute: Attribute) -> Floats:
        """Multiply the scores by one more factor of naive Bayes, P(case | class)."""
        product = np.empty_like(scores)
        counts = attribute.counts(self.sample)
        totals = self._classes - counts[MISSING] + attribute.size
        _times(scores, attribute.cases, self.sample.labels, counts, totals, product)
        return product

    def product(self, start: Floats, attributes: Iterable[Attribute]) -> Floats:
        """Multiply by each attribute's factor, rescaling so that no row's best class underflows."""
        scores = start
        for attribute in attributes:
            scores = self.times(scores, attribute)
            scores /= scores.max(axis=0)
        return scores

    def table(self, attribute: Attribute) -> Floats:
        """Return a decision table's scores. A row that is alone in its case gets the prior."""
        scores = np.empty_like(self.prior)
        _look_up(
            attribute.cases, self.sample.labels, attribute.counts(self.sample), self.prior, scores
        )
        return scores

    def log_likelihood(self, scores: Floats) -> float:
        """Return the sum, over the rows, of the log probability of the true class."""
        of_true_class = scores[self.sample.labels, np.arange(scores.shape[1])]
        return float(np.log(of_true_class / scores.sum(axis=0)).sum())


@kernel
def _times(
    scores: Floats,
    cases: Codes,
    labels: Integers,
    counts: Integers,
    totals: Floats,
    product: Floats,
) -> None:
    for c in range(len(scores)):
        shares = 1 / totals[c], 1 / max(totals[c] - 1, 1)
        for row in range(len(cases)):
            is_true_class = labels[row] == c
            factor = (counts[cases[row], c] + 1 - is_true_class) * (
                shares[1] if is_true_class else shares[0]
            )
            product[c, row] = scores[c, row] * (1.0 if cases[row] == MISSING else factor)


@kernel
def _look_up(
    cases: Codes, labels: Integers, counts: Integers, prior: Floats, scores: Floats
) -> None:
    for row in range(len(cases)):
        size = 0
        for c in range(len(scores)):
            size += counts[cases[row], c]
        for c in range(len(scores)):
            smoothed = counts[cases[row], c] + 1 - (labels[row] == c)
            scores[c, row] = smoothed if size > 1 else prior[c, row]


@allocating_kernel
def _accuracy(scores: Floats, labels: Integers) -> float:
    highest, winners = scores[0].copy(), np.zeros(len(labels), np.int64)
    for c in range(1, len(scores)):
        for row in range(len(labels)):
            is_better = scores[c, row] > highest[row] * (1 + TIE)
            highest[row] = scores[c, row] if is_better else highest[row]
            winners[row] = c if is_better else winners[row]
    correct = 0
    for row in range(len(labels)):
        correct += winners[row] == labels[row]
    return correct / len(labels)


def _auc(scores: Floats, labels: Integers) -> float:
    """Return the mean AUC of each class against the rest, weighted by its share of the rows."""
    shares = scores / scores.sum(axis=0)
    total = 0.0
    for c, class_shares in enumerate(shares):
        is_positive = labels == c
        positives, negatives = class_shares[is_positive], class_shares[~is_positive]
        if len(positives) and len(negatives):
            positives.sort()
            negatives.sort()
            total += _pairs_won(positives, negatives) / len(negatives)
    return total / len(labels)


@kernel
def _pairs_won(positives: Floats, negatives: Floats) -> float:
    """Count the pairs that the positive wins, and a tie as half. Both arrays must be sorted."""
    below = up_to = halves = 0
    for score in positives:
        while below < len(negatives) and negatives[below] < score:
            below += 1
        up_to = max(up_to, below)
        while up_to < len(negatives) and negatives[up_to] == score:
            up_to += 1
        halves += below + up_to
    return halves / 2
