"""The analysis behind `relctx effects`: what a context changes, in which direction and how much."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from relctx.arguments import Assignments, Texts, as_choices, plain_arguments, require_one_of
from relctx.contexts.data.loading import ContextGroups, context_seed
from relctx.contexts.effects import notes
from relctx.contexts.effects.context_tables import Task, context_tables
from relctx.contexts.effects.correction import corrected
from relctx.contexts.effects.inference.feature_tests import ALPHA
from relctx.contexts.effects.inference.note import Note
from relctx.contexts.effects.sample import Sample
from relctx.contexts.effects.settings import effect_settings
from relctx.contexts.effects.size_rows import Row
from relctx.contexts.effects.term import Term, context_key, require_tested
from relctx.contexts.effects.verdicts import verdicts_of
from relctx.contexts.effects.wording.notebook import with_findings
from relctx.contexts.runs.analysis import Analysis
from relctx.contexts.runs.runner import Runner
from relctx.parallel import Workers
from relctx_files.paths import PathLike
from relctx_studies.choosing.choices import NO_CHOICES, Choices
from relctx_studies.grouping.requested_groups import column_names

TABLES = ("summary", "rates", "slopes", "contrasts")
_JUDGEMENTS_PER_PROCESS = 10_000
"""About so many judgements are analysed in the time that a process takes to start."""

EFFECTS = Analysis(
    command="effects",
    views=tuple(f"effect_{name}" for name in TABLES),
    digest=lambda context, settings: Sample.of(context, settings).digest(),
    method=3,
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
    fixed: Texts = (),
    order: Assignments = (),
    reference: Assignments = (),
    interaction: Texts = (),
) -> pd.DataFrame:
    """Test what a context changes, and estimate by how much.

    The analysis works on single judgements. It finds the study's participants, sessions, topics,
    queries, pages and hosts, generalises over each kind that has enough values, and holds the
    others fixed. For the undivided study it asks whether any features go with the outcome. For each
    context it asks whether the groups' outcomes differ, whether the groups favour different kinds
    of page, and, if they have an order, whether there is a trend. The run is stored, and its four
    tables are the views ``effect_summary``, ``effect_rates``, ``effect_slopes`` and
    ``effect_contrasts``.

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
        Further units to generalise over, such as a school or a batch.
    outcome : str, default "relevant"
        The binary judgement, "grade" for the ordered grade, or any column of numbers or of yes and
        no. Grades must be numbers.
    resamples : int, default 4999
        The number of random sign flips behind each p-value that concerns features. For k contexts
        it is raised to 20k - 1, with fewer than which none could be significant.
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
    fixed : str or sequence of str, default ()
        Units not to generalise over, such as "topic", "host" or "participant".
    order : mapping, default ()
        For a context, its groups in order, as in ``{"skill": ["low", "middle", "high"]}``. Numbers,
        ranges and search stages have an order already.
    reference : mapping, default ()
        For a context, the one group that each other group is compared with.
    interaction : str or sequence of str, default ()
        "a,b" tests whether the effect of a depends on b. The rows have the context "a*b".

    Returns
    -------
    pandas.DataFrame
        The table that `show` names. The summary has a row for each context and question. Its
        ``p_value`` allows for the number of features, and ``p_adjusted`` also for the run's
        contexts. If a question cannot be tested, both are missing and ``note`` gives the reason.
        A notebook shows the findings and a figure above the table.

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
    settings = effect_settings(
        adjust=adjust,
        cluster=cluster,
        fixed=fixed,
        order=order,
        reference=reference,
        interaction=interaction,
        outcome=outcome,
        resamples=resamples,
    )
    tables = effect_tables(
        by,
        db=db,
        all_contexts=all_contexts,
        study=study,
        settings=settings,
        seed=seed,
        workers=Workers(jobs, scheduler),
        choices=as_choices(where, derive, relevant, features),
    )
    return with_findings(
        tables[show], lambda: [("", each) for each in verdicts_of(tables, lambda row: settings)]
    )


def effect_tables(
    by: str | Sequence[str],
    *,
    db: PathLike | None,
    seed: int,
    workers: Workers,
    all_contexts: bool = False,
    study: str | None = None,
    settings: Mapping[str, Any] | None = None,
    choices: Choices = NO_CHOICES,
) -> dict[str, pd.DataFrame]:
    """Run and store the analysis, and return all four tables. See `effect_settings`."""
    settings = settings or effect_settings()
    asked = [by] if isinstance(by, str) else list(by)
    settings, loaded = {"by": asked, **settings}, [*asked, *settings["interaction"]]
    runner = Runner(EFFECTS, settings, loaded, all_contexts, study, db, seed, workers, choices)
    require_tested(settings, {context_key(context.context) for context in runner.contexts})

    terms = [list(_terms(context, all_contexts, settings)) for context in runner.contexts]
    tests = Counter(
        context.label["study"]
        for context, of_context in zip(runner.contexts, terms, strict=True)
        for term in of_context
        if context.context and not term.factors
    )
    resamples = runner.raised("resamples", round(max(tests.values(), default=1) / ALPHA) - 1)
    settings = {**settings, "resamples": resamples}
    tasks: list[tuple[object, Task]] = []
    labels, digests = [], []
    for context, of_context in zip(runner.contexts, terms, strict=True):
        sample, task_seed = Sample.of(context, settings), context_seed(seed, context.context)
        digests.append(sample.digest())
        for term in of_context:
            description = [digests[-1], asdict(term), task_seed, settings, EFFECTS.method]
            tasks.append((description, Task(sample, term, resamples, task_seed)))
            labels.append(context.label | {"context": term.name})
    smallest = min(len(task.sample.values) for _, task in tasks)
    results = runner.compute(
        context_tables, tasks, "Testing", 1 + _JUDGEMENTS_PER_PROCESS // max(1, smallest)
    )

    # These columns are filled for every row that has them, and `corrected` sets the verdicts.
    common = {"outcome": settings["outcome"], "adjusted_for": ", ".join(settings["adjust"]) or None}
    common |= {"significant": False, "differs": False}
    rows = {
        name: [
            label | common | row
            for label, result in zip(labels, results, strict=True)
            for row in result[name]
        ]
        for name in TABLES
    }
    tables = corrected(
        {name: runner.frame(f"effect_{name}", pd.DataFrame(rows[name])) for name in TABLES}
    )
    tables["summary"] = _with_notes(tables["summary"], rows["summary"])
    tables = {name: runner.frame(f"effect_{name}", table) for name, table in tables.items()}
    runner.finish({f"effect_{name}": table for name, table in tables.items()}, digests)
    return tables


def _terms(
    context: ContextGroups, all_contexts: bool, settings: Mapping[str, Any]
) -> Iterator[Term]:
    """The context itself, unless it was loaded for an interaction alone, and that interaction."""
    key = context_key(context.context)
    interactions = [text.split(",") for text in settings["interaction"]]
    interactions = [columns for columns in interactions if context_key(columns) == key]
    asked = [context_key(column_names("by", [text])) for text in settings["by"]]
    if all_contexts or key in asked or not interactions:
        yield Term.of(context, settings)
    for columns in interactions:
        yield Term.interaction(context, columns, settings)


def _with_notes(summary: pd.DataFrame, rows: Sequence[Row]) -> pd.DataFrame:
    """Word the notes, and add one where the correction put significance out of a design's reach."""
    families = Counter((row["study"], row["question"]) for row in rows if row.get("least_p_value"))
    all_notes = [notes.from_json(row["notes"]) for row in rows]
    for row, row_notes, is_significant in zip(rows, all_notes, summary["significant"], strict=True):
        tests = families[row["study"], row["question"]]
        if not is_significant and row.get("least_p_value", 0) * tests > ALPHA:
            row_notes.append(Note("out_of_reach", row["fewest_units"] | {"tests": tests}))
    return summary.assign(
        note=[notes.worded(row_notes) or None for row_notes in all_notes],
        notes=list(map(notes.as_json, all_notes)),
    )
