"""The rows of the table `systems`, and those of `agreement` that compare rankings of systems."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from relctx.contexts.effects.inference.estimate import Estimate
from relctx.contexts.effects.inference.note import CannotTest, Note
from relctx.contexts.effects.inference.units import LEAST_UNITS
from relctx.contexts.effects.notes import counted_units
from relctx.contexts.effects.size_rows import Row, as_rows
from relctx.contexts.judges import notes
from relctx.contexts.judges.agreement import estimate_columns
from relctx.contexts.judges.best import versus_best
from relctx.contexts.judges.comparison import Comparison
from relctx.contexts.judges.corrected_scores import (
    LEAST_SHARED_TOPICS,
    corrected_scores,
    mean_scores,
)
from relctx.contexts.judges.rankings import Taus
from relctx.contexts.judges.scoring import Scored
from relctx.learning.arrays import Floats
from relctx_studies.grouping.design import TOPIC


def system_rows(scored: Scored, comparison: Comparison) -> list[Row]:
    """Each system's scores under one judge and under the reference, and its estimate from both."""
    reference, judge = scored.reference, scored.judges[comparison.name]
    about: Row = {
        "judge": comparison.name,
        "measure": scored.measure,
        "topics": int((reference.has_topic | judge.has_topic).sum()),
        "reference_topics": int(reference.has_topic.sum()),
    }
    columns = {
        "system": scored.systems,
        "judge_score": _means(judge.scores),
        "reference_score": _means(reference.scores),
        "judged_share": _means(judge.judged_shares),
        "reference_judged_share": _means(reference.judged_shares),
    }
    shared = int((reference.has_topic & judge.has_topic).sum())
    try:
        _check(comparison, shared)
    except CannotTest as refusal:
        return [about | row | {"note": notes.worded(refusal.notes)} for row in as_rows(columns)]
    if shared < LEAST_SHARED_TOPICS and about["topics"] > about["reference_topics"]:
        estimate = mean_scores(reference.scores)
        note = Note("not_corrected", {"least": LEAST_SHARED_TOPICS, "count": shared})
        about |= {"note": notes.worded([note]), "topics": about["reference_topics"]}
    else:
        estimate = corrected_scores(reference.scores, judge.scores)
    return [about | row for row in as_rows(columns | estimate.columns("estimate"))]


def tau_rows(scored: Scored, comparisons: Sequence[Comparison], seed: int) -> dict[str, Row]:
    """Each judge's tau, on the topics that it shares with the reference."""

    @cache
    def taus(judge: str, topics: tuple[int, ...]) -> Taus:
        reference, of_judge = scored.reference.scores, scored.judges[judge].scores
        return Taus.of(reference[:, topics], of_judge[:, topics], seed)

    def shared(*judges: str) -> tuple[int, ...]:
        sides = [scored.reference, *(scored.judges[judge] for judge in judges)]
        return tuple(np.flatnonzero(np.all([side.has_topic for side in sides], axis=0)).tolist())

    def lead(judge: str, other: str) -> Estimate | None:
        if len(topics := shared(judge, other)) < LEAST_UNITS:
            return None
        try:
            return taus(judge, topics).minus(taus(other, topics)).estimate()
        except CannotTest:
            return None

    rows: dict[str, Row] = {}
    for comparison in comparisons:
        topics = shared(comparison.name)
        row = rows[comparison.name] = comparison.counts | {"topics": len(topics)}
        try:
            _check(comparison, len(topics))
            row |= _tau_columns(taus(comparison.name, topics))
        except CannotTest as refusal:
            row["note"] = notes.worded(refusal.notes)
    merits = {judge: row["estimate"] for judge, row in rows.items() if "estimate" in row}
    for judge, columns in versus_best(merits, lead).items():
        rows[judge] |= columns
    return rows


def _check(comparison: Comparison, shared_topics: int) -> None:
    comparison.check()
    if not shared_topics:  # The shared items have no topic.
        raise CannotTest("no_shared_items")


def _tau_columns(taus: Taus) -> Row:
    if taus.topics < LEAST_UNITS:
        note = Note("few_topics", {"least": LEAST_UNITS, "count": taus.topics})
        return {"estimate": taus.observed, "held_fixed": TOPIC, "note": notes.worded([note])}
    sampled = {"generalises_over": counted_units(TOPIC, taus.topics)}
    return estimate_columns(taus.estimate(), -1, 1) | sampled


def _means(table: Floats) -> Floats:
    """The mean of each row's known values, or NaN if it has none."""
    counts = (~np.isnan(table)).sum(axis=1)
    return np.asarray(np.nansum(table, axis=1) / np.where(counts > 0, counts, np.nan))
