"""What a simulation assumes, in words."""

import logging
from collections.abc import Sequence

from relctx.contexts.effects.inference.screening import Screened
from relctx.contexts.effects.inference.units import LEAST_UNITS
from relctx.contexts.plan.pilot import Pilot
from relctx.contexts.plan.planting import PLANTINGS, compared_groups
from relctx.contexts.plan.simulation import TASTE_SD, varies_among
from relctx.contexts.plan.trials import Plan
from relctx.output.text import listed

log = logging.getLogger("relctx")


def explain(plan: Plan, scopes: Sequence[Screened]) -> None:
    """Say what is planted, and how much varies. `scopes` has a study of each size."""
    source, planting = plan.source, PLANTINGS[plan.question]
    term = source.term
    groups = [group for each in term.factors or [term] for group in compared_groups(each)]
    sentences = [f"The difference of {plan.difference:g} is {planting.meaning.format(*groups)}."]
    if unit := next(filter(None, map(varies_among, scopes)), None):
        sentences.append(
            f"It is assumed to vary by {plan.topic_sd:g} from {unit} to {unit} (--topic-sd)."
        )
    if term.reference is not None:
        sentences.append("The power is that of this contrast.")
    log.info(" ".join(sentences))

    origin = "Assumed"
    if isinstance(source, Pilot):
        origin = "From the pilot"
        if len(source.rows) < LEAST_UNITS:
            log.warning(
                f"The pilot has only {len(source.rows)} participants, so its variances are rough."
            )
    sentences = []
    if sds := [f"{sd:.2f} for a {unit}" for unit, sd in source.population.sds.items()]:
        sentences.append(f"{origin}, the standard deviations in log odds are {listed(sds)}.")
    if len(source.usable_features):
        sentences.append(
            f"The slope of the feature that matters is assumed to vary by {TASTE_SD} among "
            "participants."
        )
    if sentences:
        log.info(" ".join(sentences))
