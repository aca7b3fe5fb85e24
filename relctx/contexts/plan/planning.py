"""`plan_study`: the power of `effects` at several sizes of study, by simulation."""

import logging
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from relctx.arguments import (
    Assignments,
    Texts,
    as_choices,
    as_names,
    as_texts,
    plain_arguments,
    require_at_least,
    require_one_of,
    require_seed,
)
from relctx.contexts.effects.inference.screening import Screened
from relctx.contexts.effects.inference.units import LEAST_UNITS
from relctx.contexts.effects.notes import unit_columns
from relctx.contexts.effects.questions import INTERACTION, PREFERENCE, QUESTIONS, Question
from relctx.contexts.effects.settings import effect_settings
from relctx.contexts.plan.assumptions import explain
from relctx.contexts.plan.description import Description
from relctx.contexts.plan.loading import load_pilot
from relctx.contexts.plan.pilot import Pilot
from relctx.contexts.plan.planting import PLANTINGS
from relctx.contexts.plan.trials import Plan, Trial, run_trials
from relctx.output.text import counted
from relctx.parallel import Workers
from relctx.parallel.progress import with_progress
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_studies.grouping.design import PARTICIPANT
from relctx_studies.grouping.requested_groups import column_names

log = logging.getLogger("relctx")

_TRIALS_PER_TASK = 10
_MOST_JUDGEMENTS = 200_000
_LARGEST_DIFFERENCE = 10


@plain_arguments
def plan_study(
    participants: Texts = (12, 24, 48),
    *,
    difference: float = 1.0,
    question: str = "preference",
    by: str | Sequence[str] | None = None,
    db: PathLike | None = None,
    study: str | None = None,
    design: str | None = None,
    judgements: int | None = None,
    trials: int = 200,
    seed: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
    where: Texts | None = None,
    derive: Texts | Mapping[str, str] = (),
    relevant: Texts | None = None,
    features: Texts = (),
    groups: int | None = None,
    topics: int | None = None,
    topic_sd: float = 0.25,
    outcome: str = "relevant",
    fixed: Texts = (),
    order: Assignments = (),
    reference: Assignments = (),
    interaction: Texts = (),
    time_sd: float | None = None,
) -> pd.DataFrame:
    """Estimate the power of `context_effects` for several sizes of study, by simulation.

    With `by` or `interaction`, a stored study is the pilot, and gives the units, the pages, the
    outcome's distribution and the variances. Otherwise `design`, `judgements`, `groups` and
    `topics` describe the study. Each simulated study is tested as `context_effects` would test it,
    so the same units are generalised over or held fixed.

    Parameters
    ----------
    participants : int, str or sequence of int, default (12, 24, 48)
        The sizes to try. Each must be at least 6, unless the participants are `fixed`.
    difference : float, default 1.0
        The effect in log odds, for one participant and page. For "rate" and "trend" it is the last
        group's log odds minus the first group's, and for "preference" the same for one feature's
        slope. For "association" it is the slope itself. For "interaction" it is how much the first
        context's difference grows from the first group of the second context to its last.
    question : {"preference", "rate", "association", "trend", "interaction"}, default "preference"
        The question whose power is estimated. Giving `interaction` asks "interaction".
    by : str, default None
        The pilot's context. "a,b" crosses two.
    db : str or path, default None
        The pilot's warehouse. The default is ``$RELCTX_DB``, or else ``relctx.duckdb``.
    study : str, default None
        The pilot, if several studies have the context.
    design : {"between", "within"}, default None
        Without a pilot: whether each participant is in one group, which is the default, or has
        sessions in all groups.
    judgements : int, default None
        Without a pilot: the judgements of each participant. The default is 40.
    trials : int, default 200
        The number of simulated studies of each size.
    seed : int, default 1
        The seed of the simulation.
    jobs : int, default None
        The largest number of processes. The default uses every core. Results do not depend on it.
    scheduler : str, default None
        The address of a Dask scheduler, to compute on a cluster.
    where : str or sequence of str, default None
        Keep only the judgements that satisfy these SQL conditions on the view ``judgements``.
    derive : str, sequence of str or mapping, default ()
        New contexts, each as "NAME=SQL" on the same columns.
    relevant : str or sequence, default None
        The grades that count as relevant, as in ">=3", in place of those of the import.
    features : str or sequence of str, default ()
        Use only these features or categories.
    groups : int, default None
        Without a pilot: the number of groups. The default is 2, and 3 for a trend.
    topics : int, default None
        Without a pilot: the number of topics. The default is 4. Fewer than 6 are held fixed.
    topic_sd : float, default 0.25
        The standard deviation of `difference` among topics, where those are generalised over.
    outcome : str, default "relevant"
        The binary judgement, "grade", or a column of the pilot. Without a pilot, "grade" has five
        values, and "time" is a skewed measurement.
    fixed : str or sequence of str, default ()
        Units not to generalise over, such as "topic", "host" or "participant".
    order : mapping, default ()
        For the pilot's context, its groups in order.
    reference : mapping, default ()
        For the context, the group that the others are compared with. Only the last of those others
        then has the effect, and the power is that of its contrast with the reference. Without a
        pilot, give ``{"group": 1}``.
    interaction : str or sequence of str, default ()
        "a,b" plans the test of whether the effect of the pilot's context a depends on b.
    time_sd : float, default None
        Without a pilot: the standard deviation of the natural logarithm of the outcome "time".
        An interaction and a contrast of means need it.

    Returns
    -------
    pandas.DataFrame
        A row for each size, with ``participants``, the whole study's ``judgements``, ``power`` as a
        fraction, its 95% interval ``ci_low`` to ``ci_high``, and ``failed``. That is the number of
        trials that could not be tested, which count as misses and cause a warning.
        ``generalises_over`` and ``held_fixed`` name the units of one simulated study.

    Examples
    --------
    >>> import relctx
    >>> plan = relctx.plan_study(24, question="rate", difference=2, design="within", trials=10)
    >>> plan[["participants", "judgements", "power"]]
       participants  judgements  power
    0            24         960    1.0
    >>> plan["held_fixed"][0]
    'topic'
    """
    sizes = _sizes(participants)
    require_at_least(1, trials=trials)
    require_seed(seed)
    workers = Workers(jobs, scheduler)
    if not (math.isfinite(difference) and abs(difference) <= _LARGEST_DIFFERENCE):
        raise InputError(f"--difference is {difference}.\nGive log odds from -10 to 10, such as 1.")
    if not 0 <= topic_sd <= _LARGEST_DIFFERENCE:
        raise InputError(f"--topic-sd is {topic_sd}.\nGive log odds from 0 to 10, such as 0.25.")
    settings = effect_settings(
        fixed=fixed, order=order, reference=reference, interaction=interaction, outcome=outcome
    )
    context = ",".join(as_texts("by", by)) if by else ""
    asked = _question(question, context, settings)

    choices = as_choices(where, derive, relevant, features)
    described: dict[str, Any] = {"design": design, "judgements": judgements}
    described |= {"groups": groups, "topics": topics, "time_sd": time_sd}
    source: Pilot | Description
    if context := next(iter(settings["interaction"]), context):
        if given := [name for name, value in described.items() if value is not None]:
            raise InputError(
                f"--{given[0].replace('_', '-')} describes a study without a pilot.\n"
                "Leave it out, or leave out --by and --interaction."
            )
        source = load_pilot(context, asked, settings, db=db, study=study, choices=choices)
    else:
        of_pilot = {"study": study, "order": settings["order"]}
        if given := [*(name for name, value in of_pilot.items() if value), *choices.as_stored()]:
            raise InputError(f"--{given[0]} applies to a pilot.\nGive its context with --by.")
        source = Description.of(asked, settings, **described)
    if max(sizes) * source.judgements > _MOST_JUDGEMENTS:
        raise InputError(
            f"The largest study would have over {_MOST_JUDGEMENTS:,} judgements, which is the "
            "limit of a simulation.\nGive fewer --participants or --judgements."
        )
    plans = [Plan(source, asked.name, difference, topic_sd, size, seed) for size in sizes]
    scopes = [plan.foreseen() for plan in plans]
    for plan, scope in zip(plans, scopes, strict=True):
        if PARTICIPANT not in source.fixed:
            _require_sample(plan.participants, scope)
    explain(plans[0], [scope for scope in scopes if scope is not None], settings["outcome"])

    numbers = range(trials)
    tasks = [
        (plan, numbers[start : start + _TRIALS_PER_TASK])
        for plan in plans
        for start in numbers[::_TRIALS_PER_TASK]
    ]
    done = workers.run(run_trials, tasks, min_tasks_per_process=8)
    results: dict[int, list[Trial]] = {size: [] for size in sizes}
    for batch, (plan, _) in zip(with_progress(done, "Simulating", len(tasks)), tasks, strict=True):
        results[plan.participants] += batch
    no_units = {"generalises_over": None, "held_fixed": None}
    return pd.DataFrame(
        _power(size, results[size]) | (unit_columns(scope.units) if scope else no_units)
        for size, scope in zip(sizes, scopes, strict=True)
    )


def _sizes(participants: Texts) -> list[int]:
    texts = as_names("participants", participants)
    if not texts or not all(text.isdecimal() and len(text) < 10 and int(text) for text in texts):
        raise InputError(
            f'--participants is "{",".join(texts)}".\nGive whole numbers, as in 12,24,48.'
        )
    return list(dict.fromkeys(map(int, texts)))


def _question(name: str, by: str, settings: Mapping[str, Any]) -> Question:
    """The question to plan for. Options that it would not use are refused."""
    interactions = settings["interaction"]
    if interactions and name == PREFERENCE.name:
        name = INTERACTION.name
    require_one_of("question", name, PLANTINGS)
    if len(interactions) > 1:
        raise InputError("A plan is for one interaction.\nGive --interaction once.")
    if interactions and name != INTERACTION.name:
        raise InputError(f"--interaction does not go with --question {name}.\nLeave out either.")
    crossed = interactions[0].split(",") if interactions else []
    if name == INTERACTION.name and by and not set(column_names("by", [by])) <= set(crossed):
        raise InputError(
            "An interaction is between two of the pilot's contexts.\n"
            "Name them with --interaction A,B, in place of --by."
        )
    if settings["reference"] and not PLANTINGS[name].takes_reference:
        fitting = [each for each, planting in PLANTINGS.items() if planting.takes_reference]
        raise InputError(
            f"--reference does not change the test of {name}.\n"
            f"Leave it out, or give --question {' or '.join(fitting)}."
        )
    return QUESTIONS[name]


def _require_sample(participants: int, scope: Screened | None) -> None:
    """Refuse a size at which `effects` would hold the participants fixed without being asked to."""
    if participants >= LEAST_UNITS and (scope is None or PARTICIPANT in scope.units.sampled):
        return
    few = f"fewer than {LEAST_UNITS}" if participants < LEAST_UNITS else "so few in each group"
    raise InputError(
        f"--participants has {participants}, but no result generalises from {few}.\nGive larger "
        "numbers, or give --fixed participant to plan for a result about these people only."
    )


def _power(participants: int, trials: list[Trial]) -> dict[str, Any]:
    """The power at one size, with Clopper and Pearson's interval."""
    found = sum(trial.is_found for trial in trials)
    missed = len(trials) - found
    failures = Counter(trial.failure for trial in trials if trial.failure)
    if failures:
        log.warning(
            f"With {counted(participants, 'participant')}, {failures.total()} of {len(trials)} "
            f"trials could not be tested, and count as misses. {failures.most_common(1)[0][0]}"
        )
    return {
        "participants": participants,
        "judgements": round(np.mean([trial.judgements for trial in trials])),
        "power": found / len(trials),
        "ci_low": betaincinv(found, missed + 1, 0.025) if found else 0.0,
        "ci_high": betaincinv(found + 1, missed, 0.975) if missed else 1.0,
        "failed": failures.total(),
    }
