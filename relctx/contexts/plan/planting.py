"""How each question's effect is planted in a simulated study."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from relctx.contexts.effects.questions import ASSOCIATION, INTERACTION, PREFERENCE, RATE, TREND
from relctx.contexts.effects.term import Term
from relctx.learning.arrays import Floats
from relctx.output.text import column_in_words


@dataclass(frozen=True)
class Planting:
    pattern: Callable[[Term], Floats]
    """What a difference of 1 adds in each of a term's groups."""
    meaning: str
    """The effect in words. It is formatted with the `difference`, its `amount` as in "0.5 higher",
    and the `Comparison` of the `first` context and of the `second`."""
    in_slope: bool = False
    """Whether it is added to the slope of a feature, and not to the log odds themselves."""
    shared_slope: float = 0.3
    """The slope that this feature has without the effect."""
    takes_reference: bool = False


@dataclass(frozen=True)
class Comparison:
    """The two groups of a context that lie the whole difference apart."""

    context: str
    raised: str
    base: str

    @classmethod
    def of(cls, term: Term) -> Self:
        """The last group against the first, or against the reference."""
        base = term.groups[0] if term.reference is None else term.reference
        others = (group for group in reversed(term.groups) if group != base)
        return cls(column_in_words(term.name), next(others, base), base)

    def __str__(self) -> str:
        return f'where {self.context} is "{self.raised}" than where it is "{self.base}"'


def _across_groups(term: Term) -> Floats:
    """The groups lie evenly from the first to the last. With a reference, only one differs."""
    if term.reference is None:
        return np.linspace(-0.5, 0.5, len(term.groups))
    is_raised = np.array(term.groups) == Comparison.of(term).raised
    return np.asarray(is_raised - is_raised.mean())


def _along_steps(term: Term) -> Floats:
    steps = np.array(term.steps)
    return np.asarray((steps - steps.min()) / np.ptp(steps) - 0.5)


def _across_both_contexts(term: Term) -> Floats:
    first, second = (_across_groups(factor)[factor.places] for factor in term.factors)
    return first * second


PLANTINGS = {
    PREFERENCE.name: Planting(
        _across_groups,
        "one feature's slope is {amount} {first}",
        in_slope=True,
        takes_reference=True,
    ),
    RATE.name: Planting(_across_groups, "the log odds are {amount} {first}", takes_reference=True),
    ASSOCIATION.name: Planting(
        lambda term: np.ones(1),
        "one feature has a slope of {difference:g}",
        in_slope=True,
        shared_slope=0,
    ),
    TREND.name: Planting(_along_steps, "the log odds change steadily, and are {amount} {first}"),
    INTERACTION.name: Planting(
        _across_both_contexts,
        'the log odds of "{first.raised}" minus those of "{first.base}" are {amount} {second}',
    ),
}
