"""Gaussian naive Bayes on some test samples, as genes are added one at a time."""

import numpy as np

from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.compiled import kernel
from relctx.learning.decisions import TIE
from relctx.learning.densities import fit_normals, left_out_log_densities, log_densities
from relctx.learning.frames import Frame
from relctx.learning.likelihoods import log_prior


class Additions:
    """Gaussian naive Bayes's scores on test samples, to which genes can be added cheaply."""

    def __init__(self, prior: Floats, densities: Floats, labels: Integers) -> None:
        """`prior` is by sample and class, and `densities` by gene, sample and class."""
        self.scores, self._densities, self.labels = prior, densities, labels

    @classmethod
    def leaving_one_out(cls, frame: Frame) -> "Additions":
        """Start with no genes, and score each sample with a model of all the other samples."""
        is_own = frame.labels[:, None] == np.arange(frame.n_classes)
        densities = left_out_log_densities(frame.values, frame.labels, frame.n_classes)
        return cls(np.log(is_own.sum(axis=0) + 1.0 - is_own), densities, frame.labels)

    @classmethod
    def holding_out(cls, training: Frame, test: Frame) -> "Additions":
        """Start with no genes, and score the `test` samples with a model of `training`."""
        prior = log_prior(np.bincount(training.labels, minlength=training.n_classes))
        normals = fit_normals(training.values, training.labels, training.n_classes)
        densities = log_densities(test.values, normals[0], normals[1])
        return cls(np.tile(prior, (len(test.labels), 1)), densities, test.labels)

    def hits(self, genes: Integers) -> Flags:
        """Return, by gene and sample, whether the prediction is right with that gene added."""
        hits = np.empty((len(genes), len(self.labels)), np.bool_)
        _mark_hits(self.scores, self._densities, genes, self.labels, hits)
        return hits

    def adding(self, genes: list[int]) -> "Additions":
        """Return the scores of the model that also has these genes."""
        scores = self.scores + self._densities[genes].sum(axis=0)
        return Additions(scores, self._densities, self.labels)


@kernel
def _mark_hits(
    scores: Floats, densities: Floats, genes: Integers, labels: Integers, hits: Flags
) -> None:
    for i, gene in enumerate(genes):
        for row in range(len(labels)):
            highest, winner = -np.inf, 0
            for c in range(scores.shape[1]):
                score = scores[row, c] + densities[gene, row, c]
                if score > highest + TIE:
                    highest, winner = score, c
            hits[i, row] = winner == labels[row]
