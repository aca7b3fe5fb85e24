"""The scales on which the sizes of an outcome are given."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from relctx.contexts.effects.outcome import GRADE, LOW_IS_BEST, RELEVANT, Outcome
from relctx.output.numbers import decimals_for, rounded_up


@dataclass(frozen=True)
class Scale:
    column: str
    """The column of `rates`, and the feature of `contrasts`, that holds the sizes."""
    name: str
    """As in "the rate is higher"."""
    plural: str
    header: str
    """The header of a table's column."""
    observation: str
    """A clause that states one observed value."""
    decimals: int | None = None
    """None where the size of the values decides."""
    sign: str = ""
    """What follows a value."""
    unit: str = ""
    """What follows a difference."""
    higher: str = "higher"
    """What a larger value is, compared with a smaller one. Likewise `lower`."""
    lower: str = "lower"

    @property
    def unit_in_words(self) -> str:
        """The unit of a difference, as it follows a heading."""
        return f", in{self.unit}" if self.unit else ""

    def form(self, values: Iterable[float]) -> str:
        """One format for some values that stand together."""
        return f"z,.{decimals_for(values) if self.decimals is None else self.decimals}f"

    def values(self, *values: float) -> list[str]:
        """Some values that stand together, as in "81.4%"."""
        return [f"{value:{self.form(values)}}{self.sign}" for value in values]

    def at_most(self, bound: float) -> str:
        """A bound with its unit, as in "6.1 points"."""
        return f"{rounded_up(bound)}{self.unit}"

    def difference(self, contrast: Any) -> tuple[str, str]:
        """The size of a row of `contrasts` without its sign, and its interval."""
        size, low, high = contrast.difference, contrast.ci_low, contrast.ci_high
        if size < 0:
            size, low, high = -size, -high, -low
        form = self.form([size, low, high])
        interval = f"95% interval {low:{form}} to {high:{form}}"
        return f"{size:{form}}{self.unit}", "no interval" if math.isnan(low) else interval


RATE = Scale(
    RELEVANT.size,
    "rate",
    "rates",
    header="% relevant",
    observation="pages were judged relevant {} of the time",
    decimals=1,
    sign="%",
    unit=" points",
)
MEAN_GRADE = Scale(
    GRADE.size, "mean grade", "mean grades", "mean grade", "the mean grade was {}", decimals=2
)
SLOPE = Scale("slope", "slope", "slopes", "slope", "the slope was {}", decimals=2)


def tested_scale(outcome: Outcome) -> Scale:
    """The scale of the groups' differences."""
    if outcome.is_column:
        noun = outcome.noun.replace("{", "{{").replace("}", "}}")
        return Scale(outcome.size, "mean", "means", "mean", f"the mean of {noun} was {{}}")
    if outcome == LOW_IS_BEST:
        return replace(MEAN_GRADE, higher="worse", lower="better")
    return MEAN_GRADE if outcome == GRADE else RATE


def observed_scale(outcome: Outcome) -> Scale:
    """The scale of the groups' intervals and of a feature's ends. For a grade that is the rate."""
    return tested_scale(outcome) if outcome.is_column else RATE
