"""Estimates with their standard errors, which allow for several kinds of unit at once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import stdtr, stdtrit

from relctx.learning.arrays import Floats

MOST_DEGREES = 1e6


@dataclass(frozen=True)
class Estimate:
    """Some estimated values, with their standard errors and the degrees of freedom of those."""

    values: Floats
    errors: Floats
    """An infinite one is unknown. It gives no interval, no p-value and no bound."""
    degrees: Floats

    @classmethod
    def widest(cls, values: Floats, variances: Floats, degrees: Floats) -> Self:
        """Give each value the widest interval among the views of `multiway_views`."""
        view = (stdtrit(degrees, 0.975) ** 2 * variances).argmax(axis=0)
        return cls(values, np.sqrt(view.choose(variances)), view.choose(degrees))

    def rows(self) -> Iterator[Self]:
        """The estimates in each row of a table."""
        return map(type(self), self.values, self.errors, self.degrees)

    @cached_property
    def critical_t(self) -> Floats:
        return np.asarray(stdtrit(self.degrees, 0.975))

    @property
    def p_values(self) -> Floats:
        """Two-sided, for the hypothesis that the true value is 0."""
        return np.asarray(2 * stdtr(self.degrees, -np.abs(self.values) / self._usable_errors))

    @property
    def bound(self) -> float:
        """How far from 0 the 95% intervals reach. It is NaN if no value has an interval."""
        reaches = np.abs(self.values) + self.critical_t * np.where(
            self.errors > 0, self.errors, np.nan
        )
        return float(np.fmax.reduce(reaches, initial=np.nan))

    def columns(self, name: str) -> dict[str, Floats]:
        """The values under `name`, with their standard errors and 95% intervals."""
        errors = self._usable_errors
        reach = self.critical_t * errors
        return {
            name: self.values,
            "std_error": errors,
            "ci_low": self.values - reach,
            "ci_high": self.values + reach,
        }

    @property
    def _usable_errors(self) -> Floats:
        is_usable = (self.errors > 0) & np.isfinite(self.errors) & ~np.isnan(self.values)
        return np.where(is_usable, self.errors, np.nan)


def multiway_views(
    seen: Mapping[tuple[int, int], Floats], degrees: Sequence[Floats]
) -> tuple[Floats, Floats]:
    """The variances and their degrees of freedom, with a row for the view from each kind of unit.

    `seen` has the variances among each kind of unit (k, k), and in each crossing of two kinds. A
    kind's view adds what each other kind sees beyond their crossing. Its degrees of freedom follow
    from the kinds' `degrees` by Satterthwaite's rule.
    """
    kinds = range(len(degrees))
    totals, total_degrees = [], []
    for kind in kinds:
        unseen = [seen[other, other] - seen[min(kind, other), max(kind, other)] for other in kinds]
        unseen[kind] = seen[kind, kind]
        components = np.array(unseen).clip(min=0)
        total, noise = components.sum(axis=0), (components**2 / np.array(degrees)).sum(axis=0)
        totals.append(total)
        total_degrees.append(np.divide(total**2, noise, degrees[kind].copy(), where=noise > 0))
    return np.array(totals), np.array(total_degrees)


def degrees_of_freedom(total: Floats, squares: Floats, absorbed: Floats) -> Floats:
    """The degrees of freedom of a variance to which units contribute unequally.

    Their expected contributions have the sum `total` and the sum of `squares`, which give Kish's
    effective number of units. The fit has `absorbed` a part of that total.
    """
    most = np.full(np.shape(total), MOST_DEGREES)
    degrees = np.divide(total * (total - absorbed), squares, most, where=squares > 0)
    return np.asarray(degrees.clip(min=1))
