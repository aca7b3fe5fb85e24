"""Fayyad and Irani's discretisation by minimum description length, with Weka's cut points."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from relctx.learning.coding import read_columns, read_training
from relctx.learning.frames import NUMERIC
from relctx.learning.mdl_cuts import mdl_cuts


class MDLDiscretizer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Replace each number by the number of its bin, with cut points that separate the classes.

    A range is cut for as long as the information gained pays for describing the cut, by the
    principle of minimum description length (MDL). Columns that are not numeric, and missing values,
    stay as they are.

    Parameters
    ----------
    count_candidates : bool, default=False
        Whether the cost of a cut depends on the number of possible cut points, as with Weka's
        `-E`, instead of the number of rows.

    Attributes
    ----------
    cut_points_ : list of (ndarray or None)
        The cut points of each numeric feature, and None for each other feature.

    Notes
    -----
    Every column of numbers is binned. The bins of an array are numbers, so give a classifier that
    follows `categories="all"`, or it bins them again.

    References
    ----------
    Fayyad and Irani, "Multi-interval discretization of continuous-valued attributes for
    classification learning", IJCAI, 1993.

    Examples
    --------
    >>> from relctx.classifiers import MDLDiscretizer
    >>> X = [[0.5], [1.5], [2.5], [3.5]] * 10
    >>> y = ["low", "low", "high", "high"] * 10
    >>> discretizer = MDLDiscretizer().fit(X, y)
    >>> discretizer.cut_points_[0].tolist()
    [2.0]
    >>> discretizer.transform([[1.0], [3.0]]).tolist()
    [[0.0], [1.0]]
    """

    def __init__(self, *, count_candidates: bool = False) -> None:
        self.count_candidates = count_candidates

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the cut points of each numeric feature.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The training rows.
        y : array-like of shape (n_rows,)
            The class of each row.

        Returns
        -------
        Self
            The fitted discretizer.
        """
        self._coder, frame = read_training(self, X, y, takes_numbers=True)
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
        """Replace each number by the number of its bin, counted from 0.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The rows to bin.

        Returns
        -------
        ndarray or DataFrame of shape (n_rows, n_features)
            The binned rows. If `X` is a DataFrame, so is the result, and its bins are categorical.
        """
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
