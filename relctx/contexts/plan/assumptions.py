"""What a simulation assumes, in words."""

import logging
from collections.abc import Iterator, Sequence

from relctx.contexts.effects.inference.screening import Screened
from relctx.contexts.plan.pilot import Pilot
from relctx.contexts.plan.planting import PLANTINGS, Comparison
from relctx.contexts.plan.simulation import TASTE_SD, varies_among
from relctx.contexts.plan.trials import Plan
from relctx.output.text import column_in_words, listed

log = logging.getLogger("relctx")


def explain(plan: Plan, scopes: Sequence[Screened], outcome: str) -> None:
    """Say what is planted, and how much varies. `scopes` has a study of each size."""
    for sentences in (_effect(plan, scopes, outcome), _variation(plan)):
        if paragraph := " ".join(sentences):
            log.info(paragraph)


def _effect(plan: Plan, scopes: Sequence[Screened], outcome: str) -> Iterator[str]:
    term, planting, difference = plan.source.term, PLANTINGS[plan.question], plan.difference
    comparisons = [Comparison.of(each) for each in term.factors or [term]]
    meaning = planting.meaning.format(
        difference=difference,
        amount=f"{abs(difference):g} {'lower' if difference < 0 else 'higher'}",
        first=comparisons[0],
        second=comparisons[-1],
    )
    yield f"The effect to find is that {meaning}."
    if planting.in_slope or term.factors:
        marginal = abs(plan.source.population.marginal(difference))
        yield f"Over all participants and pages together, that is about {marginal:.2f} in log odds."
    else:
        yield _in_the_outcomes_units(plan, comparisons[0], outcome)
    if term.reference is not None and len(term.groups) > 2:
        yield "The other groups equal the reference, and only this contrast counts as found."
    if plan.topic_sd and (unit := next(filter(None, map(varies_among, scopes)), None)):
        yield (
            f"The effect is assumed to vary from {unit} to {unit}, with a standard deviation of "
            f"{plan.topic_sd:g} (--topic-sd)."
        )


def _in_the_outcomes_units(plan: Plan, comparison: Comparison, outcome: str) -> str:
    term, population = plan.source.term, plan.source.population
    added = plan.difference * PLANTINGS[plan.question].pattern(term)
    raised, base = (
        population.mean_at(added[term.groups.index(group)])
        for group in (comparison.raised, comparison.base)
    )
    if population.levels.tolist() == [0, 1]:
        return f"That is about {raised:.0%} against {base:.0%}."
    decimals = 0 if min(abs(raised), abs(base)) >= 100 else 2
    means = f"{raised:,.{decimals}f} against {base:,.{decimals}f}"
    return f"For {column_in_words(outcome)}, that is a mean of about {means}."


def _variation(plan: Plan) -> Iterator[str]:
    source = plan.source
    if sds := [f"{sd:.2f} for a {unit}" for unit, sd in source.population.sds.items()]:
        if isinstance(source, Pilot):
            yield (
                f"From the pilot's {len(source.rows):,} participants, the standard deviations in "
                f"log odds are {listed(sds)}."
            )
        else:
            yield f"The standard deviations in log odds are assumed to be {listed(sds)}."
    if PLANTINGS[plan.question].in_slope:
        yield (
            "The feature's slope is assumed to vary among participants, with a standard deviation "
            f"of {TASTE_SD}."
        )
