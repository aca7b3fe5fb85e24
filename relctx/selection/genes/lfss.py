"""Limited forward sequential selection, with or without elimination (Algorithms 10 and 11)."""

import numpy as np

from relctx.learning.frames import Frame
from relctx.learning.parameters import (
    Seed,
    draw_seed,
    require_between,
    require_choice,
    require_count,
)
from relctx.selection.genes.additions import Additions
from relctx.selection.genes.base import GeneSelector, anova_ranking


class LFSS(GeneSelector):
    """Select genes by limited forward sequential selection with Gaussian naive Bayes.

    Each step adds the gene that gives the best leave-one-out accuracy, and the better-ranked gene
    wins a tie. The result is the smallest subset that reached the best accuracy. A constant gene
    is never selected.

    Every column is treated as numeric, even one of small whole numbers. NaN is a missing value.

    Parameters
    ----------
    ranking : {"accuracy", "anova", "random"}, default="accuracy"
        The order in which genes are tried. "anova" ranks by the F statistic. "accuracy" ranks by
        each gene's leave-one-out accuracy alone, and then by F.
    limit : int or None, default=10
        The number of best-ranked remaining genes that each step tries. None tries them all.
    patience : int, default=2
        The number of steps in a row without an improvement after which the search stops.
    eliminate : float or None, default=None
        A share of all the samples, such as 0.02, which turns on variable elimination (LFSS-VE).
        After each step, a gene is dropped if the misclassified samples that it classifies
        correctly on its own are fewer than this share.
    random_state : int, RandomState or None, default=1
        The seed of the random ranking.

    Attributes
    ----------
    genes_ : list of int
        The columns of the selected genes, in the order in which they were added.
    n_evaluations_ : int
        The number of subsets that were scored.
    support_ : ndarray of bool of shape (n_features_in_,)
        Whether each gene is selected.
    n_features_in_ : int
        The number of genes seen in `fit`.

    References
    ----------
    Masegosa, "Models of Supervised Classification", PhD thesis, 2009, Algorithms 10 and 11.

    Examples
    --------
    In this synthetic matrix, only gene 3 differs between the classes.

    >>> import numpy as np
    >>> from relctx.selection import LFSS
    >>> X, y = np.random.default_rng(1).normal(size=(20, 5)), np.arange(20) % 2
    >>> X[:, 3] += 10 * y
    >>> LFSS().fit(X, y).genes_
    [3]
    """

    def __init__(
        self,
        *,
        ranking: str = "accuracy",
        limit: int | None = 10,
        patience: int = 2,
        eliminate: float | None = None,
        random_state: Seed = 1,
    ) -> None:
        self.ranking = ranking
        self.limit = limit
        self.patience = patience
        self.eliminate = eliminate
        self.random_state = random_state

    def _choose(self, frame: Frame) -> tuple[list[int], int]:
        require_choice("ranking", self.ranking, ("accuracy", "anova", "random"))
        if self.limit is not None:
            require_count("limit", self.limit, 1)
        require_count("patience", self.patience, 1)
        if self.eliminate is not None:
            require_between("eliminate", self.eliminate, 0, 1)
        seed = draw_seed(self.random_state)
        model, genes = Additions.leaving_one_out(frame), anova_ranking(frame)
        alone = model.hits(np.arange(len(frame.sizes)))
        if self.ranking == "accuracy":
            genes = genes[np.argsort(-alone.sum(axis=1)[genes], kind="stable")]
        elif self.ranking == "random":
            genes = np.random.default_rng(seed).permutation(np.sort(genes))

        path: list[int] = []
        best_length, most_hits, evaluations = 0, -1, 0
        while len(genes) and len(path) - best_length < self.patience:
            hits = model.hits(genes[: self.limit])
            winner = hits.sum(axis=1).argmax()
            path.append(int(genes[winner]))
            model, genes = model.adding(path[-1:]), np.delete(genes, winner)
            evaluations += len(hits)
            if hits[winner].sum() > most_hits:
                best_length, most_hits = len(path), hits[winner].sum()
            if self.eliminate is not None:
                corrected = alone[:, ~hits[winner]].sum(axis=1) / len(frame.labels)
                genes = genes[corrected[genes] >= self.eliminate]
        return path[:best_length], evaluations
