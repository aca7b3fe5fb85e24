"""Fayyad and Irani's discretisation by minimum description length, with Weka's cut points."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from relctx.learning.coding import NO_CODES, read_columns, read_training
from relctx.learning.frames import NUMERIC
from relctx.learning.mdl_cuts import mdl_cuts


class MDLDiscretizer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Replace numbers by the number of their bin. Other columns, and missing values, stay.

    A DataFrame comes back as one, with its bins as categorical columns.

    Parameters
    ----------
    count_candidates
        Charge a cut for the places where it could stand, not for the rows, as Weka's `-E` does.
    """

    def __init__(self, *, count_candidates: bool = False) -> None:
        self.count_candidates = count_candidates

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._coder, frame = read_training(self, X, y, largest_code=NO_CODES)
        numeric = np.flatnonzero(frame.sizes == NUMERIC)
        found = mdl_cuts(
            frame.values[:, numeric],
            frame.labels,
            frame.n_classes,
            count_candidates=self.count_candidates,
        )
        cuts = {j: row[np.isfinite(row)] for j, row in zip(numeric, found, strict=True)}
        self.cut_points_ = [cuts.get(j) for j in np.arange(len(frame.sizes))]
        return self

    def transform(self, X: ArrayLike) -> Any:
        check_is_fitted(self)
        columns = read_columns(self, X, reset=False)
        values, is_frame = self._coder.values(columns), isinstance(X, pd.DataFrame)
        for j, cuts in enumerate(self.cut_points_):
            if cuts is not None:
                codes = np.where(np.isnan(values[:, j]), -1, cuts.searchsorted(values[:, j]))
                bins = pd.Categorical.from_codes(codes, range(len(cuts) + 1))
                columns[j] = bins if is_frame else np.where(codes < 0, np.nan, codes)
        if isinstance(X, pd.DataFrame):
            return pd.DataFrame(dict(enumerate(columns)), X.index).set_axis(X.columns, axis=1)
        return pd.DataFrame(dict(enumerate(columns))).to_numpy()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags
