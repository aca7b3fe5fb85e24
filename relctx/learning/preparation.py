"""Imputing and binning a `Frame`. Each step is learned from training rows alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from relctx.learning.arrays import MISSING, Codes, Floats, Integers
from relctx.learning.frames import NUMERIC, Frame
from relctx.learning.frequency_cuts import bin_codes, equal_frequency_cuts
from relctx.learning.mdl_cuts import mdl_cuts

STEP = re.compile(r"impute|mdl|mdl-e|bins(?:[2-9]|[1-9]\d{1,2})")


@dataclass(frozen=True)
class _Imputation:
    """Replaces each missing value by its column's entry in `fills`."""

    fills: Floats

    def __call__(self, values: Floats) -> Floats:
        is_missing = np.isnan(values)
        return np.where(is_missing, self.fills, values) if is_missing.any() else values


@dataclass(frozen=True)
class _Binning:
    """Replaces the values of `columns` by the numbers of their bins."""

    columns: Integers
    cuts: Floats

    def __call__(self, values: Floats) -> Floats:
        codes, values = bin_codes(values[:, self.columns], self.cuts), values.copy()
        values[:, self.columns] = np.where(codes == MISSING, np.nan, codes)
        return values


@dataclass(frozen=True)
class Preparation:
    """Steps of imputing and binning that were learned. Call it to apply them to new rows."""

    steps: list[_Imputation | _Binning]

    @classmethod
    def learn(cls, frame: Frame, names: Sequence[str]) -> tuple[Self, Frame]:
        """Learn the named steps, which match `STEP`. Return them with the prepared frame."""
        steps: list[_Imputation | _Binning] = []
        for name in names:
            sizes, numeric = frame.sizes.copy(), np.flatnonzero(frame.sizes == NUMERIC)
            if name == "impute":
                steps.append(_Imputation(typical_values(frame.values, frame.sizes)))
            elif len(numeric):
                cuts = _cuts(name, frame, numeric)
                sizes[numeric] = 1 + np.isfinite(cuts).sum(axis=1)
                steps.append(_Binning(numeric, cuts))
            else:
                continue
            frame = replace(frame, values=steps[-1](frame.values), sizes=sizes)
        return cls(steps), frame

    def __call__(self, values: Floats) -> Floats:
        for step in self.steps:
            values = step(values)
        return values

    def cuts(self, column: int) -> Floats | None:
        """Return the cut points of a column, or None if it was not binned."""
        for step in self.steps:
            if isinstance(step, _Binning) and column in step.columns:
                return np.asarray(step.cuts[step.columns.searchsorted(column)])
        return None


def typical_values(values: Floats, sizes: Integers) -> Floats:
    """Return each column's mean, or its earliest mode if it is nominal. An empty column gets 0."""
    fills = np.zeros(len(sizes))
    for j, column in enumerate(values.T):
        if len(known := column[~np.isnan(column)]):
            is_numeric = sizes[j] == NUMERIC
            fills[j] = known.mean() if is_numeric else np.bincount(known.astype(np.int64)).argmax()
    return fills


def as_codes(values: Floats) -> Codes:
    """Convert nominal values from floats to integer codes. NaN becomes `MISSING`."""
    return np.fmax(values, MISSING).astype(np.int32, order="C")


def _cuts(name: str, frame: Frame, numeric: Integers) -> Floats:
    values = frame.values[:, numeric]
    if name.startswith("bins"):
        return equal_frequency_cuts(values, int(name.removeprefix("bins")))
    return mdl_cuts(values, frame.labels, frame.n_classes, count_candidates=name == "mdl-e")
