"""The wrapper with an abduction phase (the thesis's section 6.3.2)."""

from collections import Counter
from itertools import compress, islice

import numpy as np
from scipy.special import log_softmax

from relctx.evaluation.weka_splits import WekaKFold
from relctx.learning.decisions import most_probable
from relctx.learning.frames import Frame
from relctx.learning.parameters import Seed, draw_seed, require_count
from relctx.selection.genes.additions import Additions
from relctx.selection.genes.anova import AnovaFilter
from relctx.selection.genes.base import choose
from relctx.selection.genes.k2 import learn_network, likeliest


class AbductionSelector(AnovaFilter):
    """Seeks the genes that a wrapper would most probably choose, whatever its split of the samples.

    After `AnovaFilter`, a forward search runs on each split of a cross-validation. A Bayesian
    network learns which genes it chooses together. Of that network's likeliest sets, the one with
    the best log score on all the training samples is kept.

    Parameters
    ----------
    folds, repeats, random_state
        Of the cross-validation.
    configurations
        How many of the likeliest sets are scored.
    threshold, combine
        As for `AnovaFilter`.
    """

    def __init__(
        self,
        *,
        folds: int = 10,
        repeats: int = 3,
        configurations: int = 20,
        threshold: float = 0.15,
        combine: str = "intersection",
        random_state: Seed = 1,
    ) -> None:
        super().__init__(threshold=threshold, combine=combine)
        self.folds = folds
        self.repeats = repeats
        self.configurations = configurations
        self.random_state = random_state

    def _choose(self, frame: Frame) -> tuple[list[int], int]:
        require_count("folds", self.folds, 2)
        require_count("repeats", self.repeats, 1)
        require_count("configurations", self.configurations, 1)
        seed = draw_seed(self.random_state)
        filtered = choose(AnovaFilter(threshold=self.threshold, combine=self.combine), frame)[0]
        if not filtered:
            return [], 0
        frame = frame.columns(filtered)
        splitter = WekaKFold(min(self.folds, len(frame.labels)), self.repeats, seed)
        searches = [
            _search(Additions.holding_out(frame.rows(train), frame.rows(test)), len(filtered))
            for train, test in splitter.split(None, frame.labels)
        ]
        times_chosen = Counter(gene for subset, _ in searches for gene in subset)
        genes = sorted(times_chosen, key=lambda gene: (-times_chosen[gene], gene))
        network = learn_network(np.array([np.isin(genes, subset) for subset, _ in searches]))
        sets = (list(compress(genes, values)) for values, _ in likeliest(network))
        candidates = list(islice(filter(None, sets), self.configurations))

        model = Additions.holding_out(frame, frame)
        scores = [log_softmax(model.adding(subset).scores, axis=1) for subset in candidates]
        best = np.sum(scores, where=np.eye(frame.n_classes, dtype=bool)[frame.labels], axis=(1, 2))
        evaluations = sum(count for _, count in searches) + len(candidates)
        return [filtered[gene] for gene in candidates[best.argmax()]], evaluations


def _search(model: Additions, n_genes: int) -> tuple[list[int], int]:
    """The genes stand in order of F. The more there are in the subset, the less of a loss the next
    may bring, and the lower is the accuracy that is enough."""
    subset: list[int] = []
    genes, evaluations = np.arange(n_genes), 0
    accuracy = float((most_probable(model.scores) == model.labels).mean())
    while len(genes) and (not subset or accuracy < 1 - 0.001 * len(subset)):
        offered = model.hits(genes).mean(axis=1)
        evaluations, winner = evaluations + len(genes), offered.argmax()
        if subset and round(offered[winner] - accuracy, 12) <= (len(subset) - 20) / 50:
            break
        subset.append(int(genes[winner]))
        model, genes, accuracy = (
            model.adding(subset[-1:]),
            np.delete(genes, winner),
            offered[winner],
        )
    return subset, evaluations
