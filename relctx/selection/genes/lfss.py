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
    """Adds the gene that gives the best leave-one-out accuracy, the better ranked among equals.

    The result is the smallest of the best subsets on its way.

    Parameters
    ----------
    ranking
        "accuracy" (a gene's own, by leave-one-out, and then its F), "anova" or "random".
    limit
        Each step tries so many of the best ranked genes that remain. None tries all.
    patience
        The search stops after so many steps without a gain.
    eliminate
        With a share such as 0.02, this is LFSS-VE: after each step, it drops every gene that alone
        would put right less than that share of the samples.
    random_state
        Of the random ranking.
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
        require_count("limit", 1 if self.limit is None else self.limit, 1)
        require_count("patience", self.patience, 1)
        require_between("eliminate", 1 if self.eliminate is None else self.eliminate, 0, 1)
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
                mended = alone[:, ~hits[winner]].sum(axis=1) / len(frame.labels)
                genes = genes[mended[genes] >= self.eliminate]
        return path[:best_length], evaluations
