"""A group's documents as arrays."""

import hashlib
import json
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from relctx.arrays import Flags, Floats, Integers
from relctx_extractors.catalogue import CATALOGUE, Category


@dataclass(frozen=True)
class Documents:
    values: Floats
    """A row for each document and a column for each feature. Nominal values are numbered."""
    labels: Integers
    """1 for relevant."""
    contents: Integers
    """Equal for documents with identical content."""
    names: list[str]
    is_nominal: Flags
    categories: dict[str, Integers]
    """The columns of each feature category."""

    @classmethod
    def of(cls, features: pd.DataFrame, verdicts: pd.Series) -> Self:
        """Documents in an order of their own, so that the order of rows and files cannot matter."""
        names = [feature.name for feature in CATALOGUE]
        pages = features.loc[verdicts.index]
        is_nominal = np.array([feature.kind is str for feature in CATALOGUE])
        values = np.empty((len(pages), len(names)))
        values[:, ~is_nominal] = pages[names].loc[:, ~is_nominal].to_numpy(float, na_value=np.nan)
        for column in np.flatnonzero(is_nominal):
            numbers = pd.factorize(pages[names[column]], sort=True)[0]
            values[:, column] = np.where(numbers < 0, np.nan, numbers)
        labels = verdicts.to_numpy(np.int64)
        contents = pd.factorize(pages["content_hash"], sort=True)[0].astype(np.int64)
        order = np.lexsort((*values.T, labels, contents))
        categories = {
            category.value: np.flatnonzero([feature.category is category for feature in CATALOGUE])
            for category in Category
        }
        return cls(values[order], labels[order], contents[order], names, is_nominal, categories)

    def digest(self) -> str:
        """A hash of all that the analysis reads."""
        digest = hashlib.sha256(json.dumps(self.names).encode())
        for array in (self.values, self.labels, self.contents):
            digest.update(array.tobytes())
        return digest.hexdigest()
