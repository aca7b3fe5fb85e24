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
    fills: Floats

    def __call__(self, values: Floats) -> Floats:
        is_missing = np.isnan(values)
        return np.where(is_missing, self.fills, values) if is_missing.any() else values


@dataclass(frozen=True)
class _Binning:
    columns: Integers
    cuts: Floats

    def __call__(self, values: Floats) -> Floats:
        codes, values = bin_codes(values[:, self.columns], self.cuts), values.copy()
        values[:, self.columns] = np.where(codes == MISSING, np.nan, codes)
        return values


@dataclass(frozen=True)
class Preparation:
    steps: list[_Imputation | _Binning]

    @classmethod
    def learn(cls, frame: Frame, names: Sequence[str]) -> tuple[Self, Frame]:
        """From steps that fit `STEP`. Also returns the frame after them."""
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
        """Those of a column that was binned."""
        for step in self.steps:
            if isinstance(step, _Binning) and column in step.columns:
                return np.asarray(step.cuts[step.columns.searchsorted(column)])
        return None


def typical_values(values: Floats, sizes: Integers) -> Floats:
    """Each column's mean, or its earliest mode if it is nominal. 0 if it has no values."""
    fills = np.zeros(len(sizes))
    for j, column in enumerate(values.T):
        if len(known := column[column == column]):
            is_numeric = sizes[j] == NUMERIC
            fills[j] = known.mean() if is_numeric else np.bincount(known.astype(np.int64)).argmax()
    return fills


def as_codes(values: Floats) -> Codes:
    return np.fmax(values, MISSING).astype(np.int32, order="C")


def _cuts(name: str, frame: Frame, numeric: Integers) -> Floats:
    values = frame.values[:, numeric]
    if name.startswith("bins"):
        return equal_frequency_cuts(values, int(name.removeprefix("bins")))
    return mdl_cuts(values, frame.labels, frame.n_classes, count_candidates=name == "mdl-e")
