"""The analysis behind `relctx effects`: what a context changes, in which direction and how much."""

import logging
from collections.abc import Mapping, Sequence

import pandas as pd

from relctx.arguments import (
    Texts,
    as_choices,
    as_texts,
    plain_arguments,
    require_at_least,
    require_one_of,
)
from relctx.contexts.data.loading import context_seed
from relctx.contexts.effects.answers import Task, answer
from relctx.contexts.effects.correction import corrected
from relctx.contexts.effects.inference.questions import ALPHA
from relctx.contexts.effects.sample import Sample, requested_columns
from relctx.contexts.runs.analysis import Analysis
from relctx.contexts.runs.runner import Runner
from relctx.parallel import Workers
from relctx_files.paths import PathLike
from relctx_studies.choosing.choices import NO_CHOICES, Choices
from relctx_studies.grouping.requested_groups import column_names

log = logging.getLogger("relctx")

TABLES = ("summary", "rates", "slopes", "contrasts")
_JUDGEMENTS_PER_PROCESS = 10_000
"""About so many judgements are analysed in the time that a process takes to start."""

EFFECTS = Analysis(
    command="effects",
    views=tuple(f"effect_{name}" for name in TABLES),
    digest=lambda context, settings: Sample.of(context, settings).digest(),
    needs_pages=False,
)


@plain_arguments
def context_effects(
    by: str | Sequence[str] = (),
    *,
    db: PathLike | None = None,
    all_contexts: bool = False,
    study: str | None = None,
    adjust: Texts = (),
    cluster: Texts = (),
    outcome: str = "relevant",
    resamples: int = 4999,
    show: str = "summary",
    seed: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
    where: Texts | None = None,
    derive: Texts | Mapping[str, str] = (),
    relevant: Texts | None = None,
    features: Texts = (),
) -> pd.DataFrame:
    """Test what a context changes, and estimate by how much.

    The analysis works on single judgements, and allows for both participants and pages. For the
    undivided study it asks whether any features go with relevance. For each context it asks whether
    the groups' rates differ, and whether the groups favour different kinds of page. The run is
    stored, and its four tables are the views ``effect_summary``, ``effect_rates``,
    ``effect_slopes`` and ``effect_contrasts``.

    Parameters
    ----------
    by : str or sequence of str, default ()
        The contexts to test. "a,b" crosses two, and "a:3" cuts a numeric one into three ranges.
    db : str or path, default None
        The warehouse. The default is ``$RELCTX_DB``, or else ``relctx.duckdb``.
    all_contexts : bool, default False
        Also take every context of 2 to 12 values, and each pair of them with at least two groups
        that are large enough to model.
    study : str, default None
        Analyse only this study, and not every study that has the contexts.
    adjust : str or sequence of str, default ()
        Compare the groups only within the levels of these columns.
    cluster : str or sequence of str, default ()
        Further units to generalise over, such as "host" or "query".
    outcome : {"relevant", "grade"}, default "relevant"
        The binary judgement, or the ordered grade. Grades must be numbers.
    resamples : int, default 4999
        The number of random sign flips behind each p-value.
    show : {"summary", "rates", "slopes", "contrasts"}, default "summary"
        The table to return.
    seed : int, default 1
        The seed of the sign flips.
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
        The table that `show` names. The summary has a row for each context and question. Its
        ``p_value`` allows for the number of features, and ``p_adjusted`` also for the run's
        contexts. If a question cannot be tested, both are missing and ``note`` gives the reason.

    Examples
    --------
    In this synthetic study, eight people accept 3 pages in 10 on a phone, and 7 in 10 at a desk.

    >>> import pandas as pd
    >>> import relctx
    >>> study = pd.DataFrame({"page": range(160), "device": ["phone", "desk"] * 80})
    >>> study["participant"] = study["page"] // 20
    >>> accepted = study["device"].map({"phone": 3, "desk": 7})
    >>> study["relevant"] = study["page"] // 2 % 10 < accepted
    >>> study.to_csv("study.csv", index=False)
    >>> _ = relctx.import_judgements("study.csv")
    >>> summary = relctx.context_effects("device")
    >>> summary.loc[summary["significant"], ["context", "question", "generalises_over"]]
      context question              generalises_over
    1  device     rate  8 participants and 160 pages
    >>> relctx.query('select "group", versus, round(difference) as points from effect_contrasts')
       group versus  points
    0  phone   desk   -40.0
    """
    require_one_of("show", show, TABLES)
    tables = effect_tables(
        by,
        db=db,
        all_contexts=all_contexts,
        study=study,
        adjust=adjust,
        cluster=cluster,
        outcome=outcome,
        resamples=resamples,
        seed=seed,
        workers=Workers(jobs, scheduler),
        choices=as_choices(where, derive, relevant, features),
    )
    return tables[show]


def effect_tables(
    by: str | Sequence[str],
    *,
    db: PathLike | None,
    seed: int,
    workers: Workers,
    all_contexts: bool = False,
    study: str | None = None,
    adjust: Texts = (),
    cluster: Texts = (),
    outcome: str = "relevant",
    resamples: int = 4999,
    choices: Choices = NO_CHOICES,
) -> dict[str, pd.DataFrame]:
    """Run and store the analysis, and return all four tables. See `context_effects`."""
    require_one_of("outcome", outcome, ("relevant", "grade"))
    require_at_least(1, resamples=resamples)
    columns = {
        option: requested_columns(option, column_names(option, as_texts(option, names)))
        for option, names in (("adjust", adjust), ("cluster", cluster))
    }
    settings = {**columns, "outcome": outcome, "resamples": resamples}
    runner = Runner(EFFECTS, settings, by, all_contexts, study, db, seed, workers, choices)

    tasks: list[tuple[object, Task]] = []
    for context in runner.contexts:
        sample = Sample.of(context, settings)
        own_seed = context_seed(seed, context.context)
        task = Task(sample, bool(context.context), outcome == "grade", resamples, own_seed)
        tasks.append(([sample.digest(), own_seed, settings], task))
    smallest = min(len(task.sample.grades) for _, task in tasks)
    answers = runner.compute(answer, tasks, "Testing", 1 + _JUDGEMENTS_PER_PROCESS // smallest)

    # These columns are filled for every row that has them, and `corrected` sets the verdicts.
    common = {"outcome": outcome, "adjusted_for": ", ".join(columns["adjust"]) or None}
    common_verdicts = {"significant": False, "differs": False}
    tables = {}
    for name in TABLES:
        rows = [
            context.label | common | common_verdicts | row
            for context, own in zip(runner.contexts, answers, strict=True)
            for row in own[name]
        ]
        tables[name] = runner.frame(f"effect_{name}", pd.DataFrame(rows))
    tables = {name: runner.frame(f"effect_{name}", own) for name, own in corrected(tables).items()}
    _warn_of_few_resamples(tables["summary"], resamples)
    runner.finish({f"effect_{name}": own for name, own in tables.items()})
    return tables


def _warn_of_few_resamples(summary: pd.DataFrame, resamples: int) -> None:
    tests = int(summary.groupby("question")["p_value"].count().max())
    if resamples < (needed := round(tests / ALPHA) - 1):
        log.warning(
            f"With {resamples} resamples, no context can be significant after the correction for "
            f"{tests}. Give --resamples {needed} or more."
        )
