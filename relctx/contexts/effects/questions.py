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
from relctx.contexts.effects.wording.of_features import AssociationVerdict, PreferenceVerdict
from relctx.contexts.effects.wording.of_groups import InteractionVerdict, RateVerdict, TrendVerdict
from relctx.contexts.effects.wording.verdict import Verdict

_LEAST_ORDERED_GROUPS = 3


@dataclass(frozen=True)
class Question:
    name: str
    is_asked: Callable[[Term], bool]
    needs: Needs
    test: Callable[[Judgements, Units, Flips], Evidence]
    """Fits the null model, and tests the scores of what it lacks."""
    sizes: Callable[[Tested], SizeRows]
    verdict: type[Verdict]
    """Puts the answer into words."""


def _is_context(term: Term) -> bool:
    return term.is_divided and not term.factors


ASSOCIATION = Question(
    "association",
    is_asked=lambda term: not term.is_divided,
    needs=Needs(features=True, groups=1),
    test=feature_tests.association_test,
    sizes=slope_rows.of_association,
    verdict=AssociationVerdict,
)
RATE = Question(
    "rate",
    is_asked=_is_context,
    needs=Needs(),
    test=group_tests.rate_test,
    sizes=size_rows.of_rate,
    verdict=RateVerdict,
)
PREFERENCE = Question(
    "preference",
    is_asked=_is_context,
    needs=Needs(features=True),
    test=feature_tests.preference_test,
    sizes=slope_rows.of_preference,
    verdict=PreferenceVerdict,
)
TREND = Question(
    "trend",
    is_asked=lambda term: term.ordered_groups >= _LEAST_ORDERED_GROUPS,
    needs=Needs(groups=_LEAST_ORDERED_GROUPS, large_groups=False, steps=True),
    test=group_tests.trend_test,
    sizes=size_rows.of_trend,
    verdict=TrendVerdict,
)
INTERACTION = Question(
    "interaction",
    is_asked=lambda term: bool(term.factors),
    needs=Needs(groups=4),
    test=group_tests.interaction_test,
    sizes=size_rows.of_interaction,
    verdict=InteractionVerdict,
)

QUESTIONS = {each.name: each for each in (ASSOCIATION, RATE, PREFERENCE, TREND, INTERACTION)}
