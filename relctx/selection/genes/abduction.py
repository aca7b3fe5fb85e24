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
from relctx.selection.genes.k2 import learn_network, likeliest


class AbductionSelector(AnovaFilter):
    """Select the genes that a wrapper would most probably choose on any split of the samples.

    After `AnovaFilter`, a forward search with Gaussian naive Bayes runs on each split of a
    cross-validation. A Bayesian network learns which genes the searches choose together. The
    network's most probable sets of genes are then scored by their log-likelihood on all the
    training samples, and the best set is kept.

    Every column is treated as numeric, even one of small whole numbers. NaN is a missing value.

    Parameters
    ----------
    folds : int, default=10
        The number of folds. With fewer samples than this, each sample is a fold.
    repeats : int, default=3
        The number of cross-validations.
    configurations : int, default=20
        The number of most probable sets that are scored.
    threshold : float, default=0.15
        The correlation above which `AnovaFilter` drops a gene.
    combine : {"intersection", "union"}, default="intersection"
        Whether `AnovaFilter` keeps the genes that every class kept, or that any class kept.
    random_state : int, RandomState or None, default=1
        The seed of the folds.

    Attributes
    ----------
    genes_ : list of int
        The columns of the selected genes. Those that more searches chose come first.
    n_evaluations_ : int
        The number of subsets that were scored.
    support_ : ndarray of bool of shape (n_features_in_,)
        Whether each gene is selected.
    n_features_in_ : int
        The number of genes seen in `fit`.

    References
    ----------
    Masegosa, "Models of Supervised Classification", PhD thesis, 2009, section 6.3.2.

    Examples
    --------
    In this synthetic matrix, only gene 3 differs between the classes.

    >>> import numpy as np
    >>> from relctx.selection import AbductionSelector
    >>> X, y = np.random.default_rng(1).normal(size=(20, 5)), np.arange(20) % 2
    >>> X[:, 3] += 10 * y
    >>> AbductionSelector(folds=5, repeats=1).fit(X, y).genes_
    [3]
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
        filtered, _ = super()._choose(frame)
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
        is_true_class = np.eye(frame.n_classes, dtype=bool)[frame.labels]
        best = np.sum(scores, where=is_true_class, axis=(1, 2)).argmax()
        evaluations = sum(count for _, count in searches) + len(candidates)
        return [filtered[gene] for gene in candidates[best]], evaluations


def _search(model: Additions, n_genes: int) -> tuple[list[int], int]:
    """Select genes forwards on one split. Return them with the number of subsets scored.

    The genes are ordered by F, so the higher F wins a tie. With k genes chosen, the search stops
    once the accuracy reaches 1 - k / 1000, or if the best next gene changes it by no more than (k -
    20) / 50. So a small subset may accept a gene that lowers the accuracy.
    """
    subset: list[int] = []
    genes, evaluations = np.arange(n_genes), 0
    accuracy = float((most_probable(model.scores) == model.labels).mean())
    while len(genes) and (not subset or accuracy < 1 - 0.001 * len(subset)):
        accuracies = model.hits(genes).mean(axis=1)
        evaluations, winner = evaluations + len(genes), accuracies.argmax()
        if subset and round(accuracies[winner] - accuracy, 12) <= (len(subset) - 20) / 50:
            break
        subset.append(int(genes[winner]))
        model, genes = model.adding(subset[-1:]), np.delete(genes, winner)
        accuracy = accuracies[winner]
    return subset, evaluations
