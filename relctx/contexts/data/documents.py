"""A group's documents as arrays."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from relctx.contexts.data.strata import balanced_size, stratum_weights
from relctx.learning.arrays import Flags, Floats, Integers


@dataclass(frozen=True)
class Documents:
    """The items of a group, each with the label that its judgements' majority gives it."""

    values: Floats
    """A row for each document and a column for each feature. Nominal values are numbered."""
    labels: Integers
    """1 for a relevant document, and 0 for the others."""
    clusters: Integers
    """A number for each document. Documents with the same number must share a fold."""
    names: list[str]
    is_nominal: Flags
    categories: dict[str, Integers]
    """The columns of each feature category."""
    strata: Integers | None = None
    """A number for each document. A model is trained and tested only on what tells relevant
    documents from others with the same number. It is None in the thesis's protocol."""

    @property
    def strata_or_one(self) -> Integers:
        return np.zeros_like(self.labels) if self.strata is None else self.strata

    @property
    def weights(self) -> Floats:
        """Each document's weight among those of its class, in a test."""
        return stratum_weights(self.labels, self.strata_or_one)

    @property
    def balanced_size(self) -> int:
        """How many documents of each class are left if every stratum is balanced."""
        return balanced_size(self.labels, self.strata_or_one)

    def only(self, category: str) -> Self:
        """The same documents, with the features of one category alone."""
        columns = self.categories[category]
        return replace(
            self,
            values=np.ascontiguousarray(self.values[:, columns]),
            names=[self.names[column] for column in columns],
            is_nominal=self.is_nominal[columns],
            categories={category: np.arange(len(columns))},
        )

    def digest(self) -> str:
        """A hash of all that the analysis reads."""
        categories = {name: columns.tolist() for name, columns in self.categories.items()}
        arrays = self.values, self.labels, self.clusters, self.is_nominal
        strata = [] if self.strata is None else [self.strata]
        return hash_of([self.names, categories], *arrays, *strata)


def hash_of(description: object, *arrays: NDArray[Any]) -> str:
    """A hash of a value that JSON can hold, and of some arrays."""
    shapes = [array.shape for array in arrays]
    digest = hashlib.sha256(json.dumps([description, shapes]).encode())
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()
