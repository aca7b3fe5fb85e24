"""The analysis behind `relctx judges`: agreement, bias and the scores of systems."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from relctx.arguments import (
    Assignments,
    Paths,
    Texts,
    as_assignments,
    as_choices,
    as_paths,
    as_texts,
    plain_arguments,
    require_at_least,
    require_one_of,
)
from relctx.contexts.data.loading import ContextGroups, hash_number
from relctx.contexts.effects.inference.feature_tests import ALPHA
from relctx.contexts.effects.inference.note import CannotTest
from relctx.contexts.effects.size_rows import Row
from relctx.contexts.judges import bias, notes
from relctx.contexts.judges.agreement import agreement_rows, ceiling_rows, confusion_rows
from relctx.contexts.judges.comparison import Comparison
from relctx.contexts.judges.labels import Labels
from relctx.contexts.judges.panel import Panel, reference_rows, unknown_reference
from relctx.contexts.judges.rankings import TAU
from relctx.contexts.judges.run_files import checksum
from relctx.contexts.judges.scoring import parse_measure, score_runs
from relctx.contexts.judges.systems import system_rows, tau_rows
from relctx.contexts.runs.analysis import Analysis
from relctx.contexts.runs.runner import Runner
from relctx.parallel import Workers
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import snake_case
from relctx_studies.choosing.choices import NO_CHOICES, Choices
from relctx_studies.grouping.design import PARTICIPANT
from relctx_studies.grouping.groups import group_name
from relctx_warehouse.connection import locate, reading

log = logging.getLogger("relctx")

TABLES = ("agreement", "bias", "systems", "confusion")
_CELLS_PER_PROCESS = 2_000_000
"""About so many values of features are analysed in the time that a process takes to start."""

JUDGES = Analysis(
    command="judges",
    views=tuple(f"judge_{name}" for name in TABLES),
    digest=lambda context, settings: Panel.of(context, settings).digest(),
    includes_whole_study=False,
    needs_pages=False,
)


@plain_arguments
def audit_judges(
    reference: Assignments,
    *,
    by: Texts | None = None,
    runs: Paths | None = None,
    measure: str = "nDCG@10",
    show: str = "agreement",
    db: PathLike | None = None,
    study: str | None = None,
    where: Texts | None = None,
    derive: Texts | Mapping[str, str] = (),
    relevant: Texts | None = None,
    features: Texts = (),
    resamples: int = 4999,
    seed: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Compare judges with a reference: their agreement, what sways them, and their rankings.

    Each judge is compared with the reference on the items that both labelled, and the intervals
    and tests generalise over topics. The run is stored, and its tables are the views
    ``judge_agreement``, ``judge_bias``, ``judge_systems`` and ``judge_confusion``.

    Parameters
    ----------
    reference : mapping or str
        The judgements to compare with, as in ``{"judge": "nist"}`` or ``"judge=nist"``.
    by : str or sequence of str, default None
        The context that makes a judge. "a,b" crosses two. The default is the participant, or the
        context of `reference` if no participant is named.
    runs : str, path or sequence of those, default None
        TREC runs: files, folders or archives.
    measure : str, default "nDCG@10"
        The runs' measure, as ir_measures spells it.
    show : {"agreement", "bias", "systems", "confusion"}, default "agreement"
        The table to return.
    db : str or path, default None
        The warehouse. The default is ``$RELCTX_DB``, or else ``relctx.duckdb``.
    study : str, default None
        Audit only this study, and not every study that has the reference.
    where : str or sequence of str, default None
        Keep only the judgements that satisfy these SQL conditions on the view ``judgements``.
    derive : str, sequence of str or mapping, default ()
        New contexts, each as "NAME=SQL" on the same columns.
    relevant : str or sequence, default None
        The grades that count as relevant, as in ">=2", in place of those of the import.
    features : str or sequence of str, default ()
        Use only these features or categories.
    resamples : int, default 4999
        The number of random sign flips behind each p-value of ``bias``. For k judges it is raised
        to 20k - 1, with fewer than which none could be significant.
    seed : int, default 1
        The seed of the sign flips, and of the bootstrap of tau.
    jobs : int, default None
        The largest number of processes. The default uses every core. Results do not depend on it.
    scheduler : str, default None
        The address of a Dask scheduler, to compute on a cluster.

    Returns
    -------
    pandas.DataFrame
        The table that `show` names. Where there is no estimate, ``note`` gives the reason.

    Examples
    --------
    In this synthetic study, a model accepts all that a person accepts, and half of the rest.

    >>> import pandas as pd
    >>> import relctx
    >>> items = pd.DataFrame({"page": range(120), "topic": [*range(10)] * 12})
    >>> person = items.assign(judge="person", relevant=items["page"] < 60)
    >>> model = items.assign(judge="model", relevant=items["page"] < 90)
    >>> _ = relctx.import_judgements(pd.concat([person, model]), study="labels")
    >>> agreement = relctx.audit_judges({"judge": "person"})
    >>> agreement[["judge", "measure", "estimate", "items", "topics"]].round(2)
       judge          measure  estimate  items  topics
    0  model            kappa      0.50    120      10
    1  model     kappa_grades      0.50    120      10
    2  model            alpha      0.47    120      10
    3  model  rate_difference     25.00    120      10
    """
    settings = judge_settings(reference, runs=runs, measure=measure, resamples=resamples)
    require_table(show, settings)
    tables = judge_tables(
        by,
        settings,
        db=db,
        study=study,
        seed=seed,
        workers=Workers(jobs, scheduler),
        choices=as_choices(where, derive, relevant, features),
    )
    return tables[show]


def judge_settings(
    reference: Assignments,
    *,
    runs: Paths | None = None,
    measure: str = "nDCG@10",
    resamples: int = 4999,
) -> dict[str, Any]:
    """The options of `audit_judges`, checked and spelled as a run stores them."""
    require_at_least(1, resamples=resamples)
    form = "CONTEXT=VALUE, as in judge=nist"
    given = as_assignments("reference", reference, form, snake_case)
    if len(given) != 1:
        raise InputError(f"--reference names {len(given)} contexts.\nWrite one {form}.")
    paths = [] if runs is None else as_paths("runs", runs)
    return {
        "reference": {context: str(value).strip() for context, value in given.items()},
        "runs": [os.fspath(path) for path in paths],
        "runs_checksum": checksum(paths) if paths else None,
        "measure": str(parse_measure(measure)),
        "resamples": resamples,
    }


def require_table(show: str, settings: Mapping[str, Any]) -> None:
    require_one_of("show", show, TABLES)
    if show == "systems" and not settings["runs"]:
        raise InputError("--show systems needs the systems' runs.\nGive them with --runs PATH.")


def judge_tables(
    by: Texts | None,
    settings: Mapping[str, Any],
    *,
    db: PathLike | None,
    seed: int,
    workers: Workers,
    study: str | None = None,
    choices: Choices = NO_CHOICES,
) -> dict[str, pd.DataFrame]:
    """Run and store the analysis, and return all of its tables. See `judge_settings`."""
    [(column, value)] = settings["reference"].items()
    contexts = [",".join(as_texts("by", by or ())) or _default_context(db, study, column)]
    runner = Runner(JUDGES, settings, contexts, False, study, db, seed, workers, choices)
    runner.contexts = _with_reference(runner.contexts, column, value)
    audits = [_Audit.of(each, {**settings, "by": contexts}, choices) for each in runner.contexts]
    most_judges = max(len(audit.comparisons) for audit in audits)
    resamples = runner.raised("resamples", round(most_judges / ALPHA) - 1)

    rows: dict[str, list[Row]] = {name: [] for name in TABLES}
    for audit in audits:
        for name, found in _agreement_and_systems(audit, settings, seed).items():
            rows[name] += (audit.label | row for row in found)
    for audit, found in zip(audits, _bias(runner, audits, resamples, seed), strict=True):
        rows["bias"] += (audit.label | row for row in found)
    tables = {name: runner.frame(f"judge_{name}", pd.DataFrame(rows[name])) for name in TABLES}
    digests = [audit.digest for audit in audits]
    runner.finish({f"judge_{name}": table for name, table in tables.items()}, digests)
    return tables


@dataclass(frozen=True)
class _Audit:
    """One study's judges, each beside the reference."""

    label: dict[str, str]
    panel: Panel
    digest: str
    comparisons: list[Comparison]

    @classmethod
    def of(cls, context: ContextGroups, settings: Mapping[str, Any], choices: Choices) -> "_Audit":
        panel = Panel.of(context, settings)
        judges = dict(panel.judges)
        if choices.where is None:  # A condition says nothing about rows without a judgement.
            nothing = Labels.of(np.zeros(0, np.int64), np.zeros(0, np.int64))
            judges |= dict.fromkeys(_silent_judges(context), nothing)
        study, name = context.label.values()
        if not judges:
            raise InputError(
                f"Study {study} has no judge besides the reference, {panel.reference_name}.\n"
                f"Import the judges' labels in the same study, or give --by another context than "
                f"{name}."
            )
        if lacking := int(((panel.sample.groups < 0) & ~panel.is_reference).sum()):
            log.warning(f"{study}: judgements left out for lack of a value of {name}: {lacking:,}.")
        comparisons = [Comparison.of(panel, *judge) for judge in judges.items()]
        return cls(context.label, panel, panel.digest(), comparisons)


def _default_context(db: PathLike | None, study: str | None, of_reference: str) -> str:
    """The participant, or the reference's own context if no participant is named."""
    sql = "SELECT count(participant) FROM judgements WHERE study = coalesce(?, study)"
    with reading(locate(db)) as connection:
        [(named,)] = connection.execute(sql, [study]).fetchall()
    return PARTICIPANT if named else of_reference


def _with_reference(
    contexts: Sequence[ContextGroups], column: str, value: str
) -> list[ContextGroups]:
    """The studies that have the reference. There must be one."""
    kept = [each for each in contexts if reference_rows(each.splitter, column, value).any()]
    if not kept:
        nearest = max(contexts, key=lambda each: column in each.splitter.columns)
        raise unknown_reference(nearest.splitter, column, value)
    return kept


def _silent_judges(context: ContextGroups) -> Iterator[str]:
    """The judges who have rows in the study, but no judgement in any of them."""
    study, names = context.splitter.study, list(context.context)
    unjudged = study.contexts.assign(participant=study.rows[PARTICIPANT]).drop(study.judged.index)
    if set(names) <= set(unjudged):
        known = {group.values for group in context.groups}
        found = set(unjudged[names].dropna().drop_duplicates().itertuples(index=False, name=None))
        yield from map(group_name, sorted(found - known))


def _agreement_and_systems(
    audit: _Audit, settings: Mapping[str, Any], seed: int
) -> dict[str, list[Row]]:
    panel, comparisons = audit.panel, audit.comparisons
    measured, systems = agreement_rows(comparisons), []
    if settings["runs"]:
        labels = {each.name: each.labels for each in comparisons}
        scored = score_runs(settings["runs"], settings["measure"], panel, labels)
        systems = [row for each in comparisons for row in system_rows(scored, each)]
        for judge, row in tau_rows(scored, comparisons, seed).items():
            measured[judge][TAU] = row
    agreement: list[Row] = []
    for each in comparisons:
        skipped = len(panel.reference.judged) - each.counts["items"]
        about = {"judge": each.name, "skipped": skipped, "ceiling": False}
        agreement += (about | {"measure": name} | row for name, row in measured[each.name].items())
    agreement += ceiling_rows(panel)
    reference = {
        "reference": panel.reference_name,
        "reference_rate": panel.reference.rate(panel.scale),
    }
    return {
        "agreement": [row | reference for row in agreement],
        "systems": systems,
        "confusion": [row for each in comparisons for row in confusion_rows(each)],
    }


def _bias(runner: Runner, audits: Sequence[_Audit], resamples: int, seed: int) -> list[list[Row]]:
    """The rows of `bias` for each study."""
    results: dict[tuple[int, str], list[Row]] = {}
    tasks: dict[tuple[int, str], tuple[object, bias.Task]] = {}
    for number, audit in enumerate(audits):
        for each in audit.comparisons:
            try:
                task = bias.Task.of(audit.panel, each, resamples, [seed, hash_number(each.name)])
            except CannotTest as refusal:
                reason = {"judge": each.name, "note": notes.worded(refusal.notes)}
                results[number, each.name] = [reason | each.counts]
            else:
                description = [audit.digest, each.name, resamples, seed, JUDGES.method]
                tasks[number, each.name] = description, task
    cells = max([1, *(len(task.judge) * len(task.features) for _, task in tasks.values())])
    computed = runner.compute(
        bias.bias_rows, list(tasks.values()), "Testing", 1 + _CELLS_PER_PROCESS // cells
    )
    results |= zip(tasks, computed, strict=True)
    return [
        bias.with_verdicts([results[number, each.name] for each in audit.comparisons])
        for number, audit in enumerate(audits)
    ]
