"""How each question's effect is planted in a simulated study."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from relctx.contexts.effects.questions import ASSOCIATION, INTERACTION, PREFERENCE, RATE, TREND
from relctx.contexts.effects.term import Term
from relctx.learning.arrays import Floats


@dataclass(frozen=True)
class Planting:
    pattern: Callable[[Term], Floats]
    """What a difference of 1 adds in each of a term's groups."""
    meaning: str
    """What the difference is. It is formatted with the names that `compared_groups` gives."""
    in_slope: bool = False
    """Whether it is added to the slope of a feature, and not to the log odds themselves."""
    shared_slope: float = 0.3
    """The slope that this feature has without the effect."""
    takes_reference: bool = False


def compared_groups(term: Term) -> tuple[str, str]:
    """The two groups that lie the whole difference apart: the raised one, and the other one."""
    base = term.groups[0] if term.reference is None else term.reference
    return next((group for group in reversed(term.groups) if group != base), base), base


def _across_groups(term: Term) -> Floats:
    """The groups lie evenly from the first to the last. With a reference, only one differs."""
    if term.reference is None:
        return np.linspace(-0.5, 0.5, len(term.groups))
    is_raised = np.array(term.groups) == compared_groups(term)[0]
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
        'one feature\'s slope in "{0}" minus its slope in "{1}"',
        in_slope=True,
        takes_reference=True,
    ),
    RATE.name: Planting(
        _across_groups, 'the log odds in "{0}" minus those in "{1}"', takes_reference=True
    ),
    ASSOCIATION.name: Planting(
        lambda term: np.ones(1), "one feature's slope", in_slope=True, shared_slope=0
    ),
    TREND.name: Planting(_along_steps, 'the whole rise in log odds from "{1}" to "{0}"'),
    INTERACTION.name: Planting(
        _across_both_contexts,
        'the log odds in "{0}" minus those in "{1}", within "{2}", less the same within "{3}"',
    ),
}
