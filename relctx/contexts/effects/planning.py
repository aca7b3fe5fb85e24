"""`plan_study`: the power of `effects` at several sizes of study, by simulation."""

import logging
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from relctx.arguments import (
    Texts,
    as_choices,
    as_texts,
    plain_arguments,
    require_at_least,
    require_one_of,
    require_seed,
)
from relctx.contexts.data.loading import load_contexts
from relctx.contexts.effects.inference.note import CannotTest
from relctx.contexts.effects.inference.screening import screen
from relctx.contexts.effects.inference.units import LEAST_UNITS
from relctx.contexts.effects.notes import worded
from relctx.contexts.effects.pilot import Pilot
from relctx.contexts.effects.questions import QUESTIONS
from relctx.contexts.effects.sample import Sample
from relctx.contexts.effects.simulation import SESSIONS, Truth
from relctx.contexts.effects.term import Term
from relctx.contexts.effects.trials import Description, Trial, Trials, run_trials
from relctx.parallel import Workers
from relctx.parallel.progress import with_progress
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_studies.choosing.choices import Choices
from relctx_studies.grouping.design import PARTICIPANT
from relctx_warehouse.connection import locate, reading

log = logging.getLogger("relctx")

_DESIGNS = {"between": "participant", "within": "session"}
_PLANTED = {"association": "slope", "rate": "rate_difference", "preference": "slope_difference"}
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
) -> pd.DataFrame:
    """Estimate the power of `context_effects` for several sizes of study, by simulation.

    With `by`, a stored study is the pilot, and gives the design, the pages and the variances.
    Otherwise `design` and `judgements` describe a study of two groups. One feature has the effect,
    and all features are searched.

    Parameters
    ----------
    participants : int, str or sequence of int, default (12, 24, 48)
        The sizes to try. Each must be at least 6.
    difference : float, default 1.0
        The effect in log odds, for one participant and page. It is the difference between the first
        and last groups' slopes for "preference", that between their rates for "rate", and the slope
        itself for "association".
    question : {"preference", "rate", "association"}, default "preference"
        The question whose power is estimated.
    by : str, default None
        The pilot's context. "a,b" crosses two.
    db : str or path, default None
        The pilot's warehouse. The default is ``$RELCTX_DB``, or else ``relctx.duckdb``.
    study : str, default None
        The pilot, if several studies have the context.
    design : {"between", "within"}, default None
        Without a pilot: whether each participant is in one group, which is the default, or has
        sessions in both.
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

    Returns
    -------
    pandas.DataFrame
        A row for each size, with ``participants``, the whole study's ``judgements``, ``power`` as a
        fraction, its 95% interval ``ci_low`` to ``ci_high``, and ``failed``. That is the number of
        trials that could not be tested, which count as misses and cause a warning.

    Examples
    --------
    >>> import relctx
    >>> plan = relctx.plan_study(24, question="rate", difference=2, design="within", trials=10)
    >>> plan[["participants", "judgements", "power"]]
       participants  judgements  power
    0            24         960    1.0
    """
    sizes = _sizes(participants)
    require_one_of("question", question, _PLANTED)
    require_at_least(1, trials=trials)
    require_seed(seed)
    workers = Workers(jobs, scheduler)
    if not (math.isfinite(difference) and abs(difference) <= _LARGEST_DIFFERENCE):
        raise InputError(f"--difference is {difference}.\nGive log odds from -10 to 10, such as 1.")

    choices = as_choices(where, derive, relevant, features)
    source: Pilot | Description
    if by:
        if design is not None or judgements is not None:
            raise InputError(
                "--design and --judgements describe a study without a pilot.\n"
                "Leave them out, or leave out --by."
            )
        source = _load_pilot(",".join(as_texts("by", by)), db, study, question, choices)
        truth, each = source.truth(), len(source.judgements.values) / len(source.rows)
    else:
        if options := ["study"] if study is not None else list(choices.as_stored()):
            raise InputError(f"--{options[0]} applies to a pilot.\nGive its context with --by.")
        require_one_of("design", design or "between", _DESIGNS)
        require_at_least(SESSIONS, judgements=judgements)
        source = Description(_DESIGNS[design or "between"], judgements or 40)
        truth, each = Truth(), source.judgements
    if max(sizes) * each > _MOST_JUDGEMENTS:
        raise InputError(
            f"The largest study would have over {_MOST_JUDGEMENTS:,} judgements, which is the "
            "limit of a simulation.\nGive fewer --participants or --judgements."
        )
    truth = replace(truth, **{_PLANTED[question]: float(difference)})
    _explain(source, truth)

    numbers = range(trials)
    tasks = [
        Trials(source, truth, question, size, seed, numbers[start : start + _TRIALS_PER_TASK])
        for size in sizes
        for start in numbers[::_TRIALS_PER_TASK]
    ]
    done = workers.run(run_trials, tasks, min_tasks_per_process=8)
    results: dict[int, list[Trial]] = {size: [] for size in sizes}
    for batch, task in zip(with_progress(done, "Simulating", len(tasks)), tasks, strict=True):
        results[task.participants] += batch
    return pd.DataFrame([_row(size, own) for size, own in results.items()])


def _sizes(participants: Texts) -> list[int]:
    texts = [
        part.strip() for text in as_texts("participants", participants) for part in text.split(",")
    ]
    if not texts or not all(text.isdecimal() and len(text) < 10 for text in texts):
        raise InputError(
            f'--participants is "{",".join(texts)}".\nGive whole numbers, as in 12,24,48.'
        )
    sizes = list(dict.fromkeys(map(int, texts)))
    if min(sizes) < LEAST_UNITS:
        raise InputError(
            f"--participants has {min(sizes)}, but no result generalises from fewer than "
            f"{LEAST_UNITS}.\nGive larger numbers."
        )
    return sizes


def _load_pilot(
    by: str, db: PathLike | None, study: str | None, question: str, choices: Choices
) -> Pilot:
    with reading(locate(db)) as connection:
        contexts = load_contexts(
            connection, by, False, study, "content", needs_pages=False, choices=choices
        )
    studies = list(dict.fromkeys(context.label["study"] for context in contexts))
    if len(studies) > 1:
        raise InputError(
            f"Several studies have this context.\nGive --study one of: {', '.join(studies)}."
        )
    sample = Sample.of(contexts[-1], {"adjust": [], "cluster": [], "outcome": "relevant"})
    if PARTICIPANT not in sample.units:
        raise InputError(
            f"Study {studies[0]} names no participants, so it cannot show how they differ.\n"
            "Import it with --column participant=NAME, or plan without --by."
        )
    rows = sample.groups >= 0
    needs, term = QUESTIONS[question].needs, Term.of(contexts[-1], {})
    with_features = needs.features and bool(sample.has_features.any() and sample.features)
    if with_features:
        rows &= sample.has_features
    try:
        judgements = sample.judgements(rows, term, with_features=with_features)
        return Pilot.of(screen(judgements, needs, term.groups).judgements)
    except CannotTest as reason:
        raise InputError(
            f"Study {studies[0]} cannot be the pilot. {worded(reason.notes)}\n"
            "Give another --question, or plan without --by."
        ) from None


def _explain(source: Pilot | Description, truth: Truth) -> None:
    """Say what the simulation assumes."""
    origin = "Assumed"
    if isinstance(source, Pilot):
        origin = "From the pilot"
        if len(source.rows) < LEAST_UNITS:
            log.warning(
                f"The pilot has only {len(source.rows)} participants, so its variances are rough."
            )
    log.info(
        f"{origin}, the standard deviations in log odds are {truth.participant_sd:.2f} for "
        f"participants, {truth.session_sd:.2f} for sessions and {truth.page_sd:.2f} for pages. "
        f"The slope of the feature that matters is assumed to vary by {truth.taste_sd} among "
        "participants."
    )


def _row(participants: int, trials: list[Trial]) -> dict[str, float]:
    """The power at one size, with Clopper and Pearson's interval."""
    found = sum(trial.is_found for trial in trials)
    missed = len(trials) - found
    failures = Counter(trial.failure for trial in trials if trial.failure)
    if failures:
        log.warning(
            f"With {participants} participants, {failures.total()} of {len(trials)} trials "
            f"could not be tested, and count as misses. {failures.most_common(1)[0][0]}"
        )
    return {
        "participants": participants,
        "judgements": round(np.mean([trial.judgements for trial in trials])),
        "power": found / len(trials),
        "ci_low": betaincinv(found, missed + 1, 0.025) if found else 0.0,
        "ci_high": betaincinv(found + 1, missed, 0.975) if missed else 1.0,
        "failed": failures.total(),
    }
