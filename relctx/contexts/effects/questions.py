"""The questions that `effects` asks. Each is declared here, and nowhere else."""

from collections.abc import Callable
from dataclasses import dataclass

from relctx.contexts.effects import size_rows, slope_rows
from relctx.contexts.effects.inference import feature_tests, group_tests
from relctx.contexts.effects.inference.feature_tests import Evidence
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.screening import Needs
from relctx.contexts.effects.inference.sign_flips import Flips
from relctx.contexts.effects.inference.units import Units
from relctx.contexts.effects.size_rows import SizeRows, Tested
from relctx.contexts.effects.term import Term

_LEAST_ORDERED_GROUPS = 3


@dataclass(frozen=True)
class Question:
    name: str
    is_asked: Callable[[Term], bool]
    needs: Needs
    test: Callable[[Judgements, Units, Flips], Evidence]
    """Fits the null model, and tests the scores of what it lacks."""
    sizes: Callable[[Tested], SizeRows]
    claim: str
    """What a significant answer says. It is formatted with `context`, `outcome` (an `Outcome`) and,
    for an interaction, `first` and `second`."""
    not_shown: str
    """What another answer says."""
    subject: str
    """What could not be tested, if there is no answer."""


def _is_context(term: Term) -> bool:
    return term.is_divided and not term.factors


ASSOCIATION = Question(
    "association",
    is_asked=lambda term: not term.is_divided,
    needs=Needs(features=True, groups=1),
    test=feature_tests.association_test,
    sizes=slope_rows.of_association,
    claim="Some features go with {outcome.noun}",
    not_shown="No feature is shown to go with {outcome.noun}",
    subject="Whether features go with {outcome.noun}",
)
RATE = Question(
    "rate",
    is_asked=_is_context,
    needs=Needs(),
    test=group_tests.rate_test,
    sizes=size_rows.of_rate,
    claim="The context {context} changes {outcome.level}",
    not_shown="The context {context} is not shown to change {outcome.level}",
    subject="Whether {context} changes {outcome.level}",
)
PREFERENCE = Question(
    "preference",
    is_asked=_is_context,
    needs=Needs(features=True),
    test=feature_tests.preference_test,
    sizes=slope_rows.of_preference,
    claim="The context {context} changes how features go with {outcome.noun}",
    not_shown="The context {context} is not shown to change {outcome.favoured}",
    subject="Whether {context} changes {outcome.favoured}",
)
TREND = Question(
    "trend",
    is_asked=lambda term: len(term.steps or ()) >= _LEAST_ORDERED_GROUPS,
    needs=Needs(groups=_LEAST_ORDERED_GROUPS, large_groups=False, steps=True),
    test=group_tests.trend_test,
    sizes=size_rows.of_trend,
    claim="There is a trend in {outcome.noun} along {context}",
    not_shown="No trend in {outcome.noun} is shown along {context}",
    subject="Whether {outcome.noun} rises or falls with {context}",
)
INTERACTION = Question(
    "interaction",
    is_asked=lambda term: bool(term.factors),
    needs=Needs(groups=4),
    test=group_tests.interaction_test,
    sizes=size_rows.of_interaction,
    claim="The effect of {first} on {outcome.noun} depends on {second}",
    not_shown="The effect of {first} on {outcome.noun} is not shown to depend on {second}",
    subject="Whether the effect of {first} on {outcome.noun} depends on {second}",
)

QUESTIONS = {each.name: each for each in (ASSOCIATION, RATE, PREFERENCE, TREND, INTERACTION)}
