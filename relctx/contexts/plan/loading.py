"""Reading a pilot from the warehouse, as `effects` would read it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from relctx.contexts.data.loading import ContextGroups, load_contexts
from relctx.contexts.effects.context_tables import usable_rows
from relctx.contexts.effects.inference.note import CannotTest
from relctx.contexts.effects.inference.screening import screen
from relctx.contexts.effects.notes import worded
from relctx.contexts.effects.questions import Question
from relctx.contexts.effects.sample import Sample
from relctx.contexts.effects.term import Term, context_key, require_tested
from relctx.contexts.plan.pilot import Pilot
from relctx.contexts.plan.variances import free_values
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_studies.choosing.choices import Choices
from relctx_studies.grouping.design import PARTICIPANT
from relctx_warehouse.connection import locate, reading


def load_pilot(
    by: str,
    question: Question,
    settings: Mapping[str, Any],
    *,
    db: PathLike | None,
    study: str | None,
    choices: Choices,
) -> Pilot:
    """The pilot for a question about the context `by`. `settings` are those of `effects`."""
    with reading(locate(db)) as connection:
        contexts = load_contexts(
            connection, by, False, study, "content", needs_pages=False, choices=choices
        )
    studies = list(dict.fromkeys(context.label["study"] for context in contexts))
    if len(studies) > 1:
        raise InputError(
            f"Several studies have this context.\nGive --study one of: {', '.join(studies)}."
        )
    context, term = _asked_term(contexts, question, settings)
    sample = Sample.of(context, {**settings, "by": [by]})
    if not sample.names_participants:
        raise InputError(
            f"Study {studies[0]} names no participants, so it cannot show how they differ.\n"
            "Import it with --column participant=NAME, or plan without a pilot."
        )
    if PARTICIPANT not in sample.units:
        raise InputError(
            f"The context {term.name} names the participants, whose number is to be planned.\n"
            "Give --by another context."
        )
    try:
        return _pilot(sample, term, question, studies[0])
    except CannotTest as reason:
        raise InputError(
            f"Study {studies[0]} cannot be the pilot. {worded(reason.notes)}\n"
            "Give another --question, or plan without a pilot."
        ) from None


def _asked_term(
    contexts: Sequence[ContextGroups], question: Question, settings: Mapping[str, Any]
) -> tuple[ContextGroups, Term]:
    """What `effects` asks the question of: the undivided study, the context or its interaction."""
    whole, divided = contexts[0], contexts[-1]
    factors = [text.split(",") for text in settings["interaction"]]
    require_tested(settings, set() if factors else {context_key(divided.context)})
    terms = [(context, Term.of(context, settings)) for context in (whole, divided)]
    terms += ((divided, Term.interaction(divided, columns, settings)) for columns in factors)
    for context, term in terms:
        if question.is_asked(term):
            return context, term
    name = terms[1][1].name
    raise InputError(
        f"The question {question.name} needs {question.needs.groups} or more groups that have an "
        f"order, and {name} does not have them.\nGive their order with --order {name}=A,B,C, or "
        "give --question rate."
    )


def _pilot(sample: Sample, term: Term, question: Question, study: str) -> Pilot:
    """Keep the groups that `effects` could compare in the pilot, with all their judgements."""
    needs = question.needs
    rows = usable_rows(sample, term, needs)
    names = term.names_among(sample.groups[rows])
    judgements = sample.judgements(rows, term, with_features=needs.features)
    usable = screen(judgements, needs, names).names
    judgements = judgements.take(np.isin(names, usable)[judgements.groups.labels])

    term.require_groups(usable)
    steps = None
    if term.steps and needs.steps:
        steps = [term.steps[term.groups.index(name)] for name in usable]
    else:
        judgements = replace(judgements, steps=None)
    if free_values(judgements.units[PARTICIPANT], judgements) < 1:
        raise InputError(
            f"Study {study} has no two participants who can be compared, so it cannot show how "
            "they differ.\nPlan without a pilot."
        )
    term = replace(term, groups=usable, places=list(range(len(usable))), steps=steps)
    return Pilot.of(judgements, term)
