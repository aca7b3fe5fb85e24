"""One context's answers: the rows of the four tables, before the correction over a whole run."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from relctx.contexts.effects import notes
from relctx.contexts.effects.estimates import Row, rate_contrasts, rate_rows, slope_rows
from relctx.contexts.effects.inference.judgements import PAGE, PARTICIPANT, Judgements
from relctx.contexts.effects.inference.null_model import CannotTest
from relctx.contexts.effects.inference.questions import ASSOCIATION, PREFERENCE, RATE, TESTS
from relctx.contexts.effects.inference.screening import screen
from relctx.contexts.effects.inference.units import choose_units
from relctx.contexts.effects.sample import Sample
from relctx.learning.arrays import Flags, Floats
from relctx.output.text import listed

Tables = dict[str, list[Row]]


@dataclass(frozen=True)
class Task:
    sample: Sample
    is_divided: bool
    """False for the context `all`."""
    is_graded: bool
    resamples: int
    seed: list[int]


@dataclass(frozen=True)
class _Tested:
    """The judgements that answered a question."""

    judgements: Judgements
    rows: Flags
    """Which of the sample's judgements they are."""
    group_names: list[str]
    p_values: Floats


def answer(task: Task) -> Tables:
    """Test each question that applies to a context, and estimate the sizes."""
    sample = task.sample
    tables: Tables = {"summary": [], "slopes": [], "contrasts": []}
    tables["rates"] = rate_rows(sample, task.is_graded)
    for number, question in enumerate([RATE, PREFERENCE] if task.is_divided else [ASSOCIATION]):
        rng = np.random.default_rng([*task.seed, number])
        summary, tested = _test(task, question, rng)
        tables["summary"].append(summary)
        if tested and question == RATE:
            outcomes = {"rate": np.where(sample.relevant[tested.rows], 100.0, 0.0)}
            if task.is_graded:
                outcomes["mean_grade"] = sample.grades[tested.rows]
            tables["contrasts"] += rate_contrasts(tested.judgements, tested.group_names, outcomes)
        elif tested:
            _add_slopes(tables, task, tested, rng)
    return tables


def _test(task: Task, question: str, rng: np.random.Generator) -> tuple[Row, _Tested | None]:
    """A question's row of the summary. If there is no test, its note gives the reason."""
    sample, needs_features = task.sample, question != RATE
    rows = (sample.groups >= 0) & (sample.strata >= 0)
    if needs_features and not sample.has_features.any():
        reason = (
            "The study has no features: no judged page is stored. Add pages with `relctx extract`, "
            "or import features with --feature or --page-features."
        )
        return _summary(sample, question, rows, [reason]), None
    if needs_features:
        rows &= sample.has_features
    sentences = list(notes.excluded_judgements(sample, needs_features))
    names = [sample.group_names[group] for group in np.unique(sample.groups[rows])]
    try:
        screened = screen(sample.judgements(rows, with_features=needs_features), question)
        judgements = screened.judgements
        units = choose_units(judgements)
        p_values = TESTS[question](judgements, task.resamples, rng)
    except CannotTest as reason:
        return _summary(sample, question, rows, [str(reason), *sentences]), None

    for cause, groups in screened.left_out.items():
        left_out = listed([names[group] for group in groups], most=5)
        sentences.append(f"Groups left out for having {cause}: {left_out}.")
    names = [names[group] for group in screened.groups]
    if sample.strata.max() > 0 and not screened.rows.all():
        sentences.append(f"In all, {(~screened.rows).sum():,} judgements could not be compared.")
    rows[rows] = screened.rows
    sentences += notes.assumptions(sample, rows, judgements, units, names)
    summary = _summary(sample, question, rows, sentences)
    summary["p_value"] = float(p_values.min())
    summary["generalises_over"] = notes.generalises_over(judgements, units)
    return summary, _Tested(judgements, rows, names, p_values)


def _summary(sample: Sample, question: str, rows: Flags, sentences: list[str]) -> Row:
    def count(unit: str) -> int:
        numbers = np.unique(sample.units[unit][rows]) if unit in sample.units else np.array([])
        return int((numbers >= 0).sum())

    return {
        "question": question,
        "judgements": int(rows.sum()),
        "participants": count(PARTICIPANT),
        "pages": count(PAGE),
        "note": " ".join(sentences) or None,
    }


def _add_slopes(tables: Tables, task: Task, tested: _Tested, rng: np.random.Generator) -> None:
    """Add each feature's slopes, and its contrasts if it may differ among the groups."""
    sample = task.sample
    if task.is_divided:
        in_groups = np.array(list(_p_values_in_groups(tested.judgements, task.resamples, rng)))
        p_zero = (len(in_groups) * in_groups).clip(max=1)
        p_differs: Any = tested.p_values.tolist()
    else:
        p_zero, p_differs = tested.p_values[None], [None] * len(tested.p_values)
    estimates = slope_rows(sample, tested.rows, tested.judgements, tested.group_names, p_differs)
    for column, (slopes, contrasts) in enumerate(estimates):
        for row, p_value in zip(slopes, p_zero[:, column].tolist(), strict=True):
            row.update(p_adjusted=p_value, p_differs=p_differs[column])
        tables["slopes"] += slopes
        tables["contrasts"] += contrasts


def _p_values_in_groups(
    judgements: Judgements, resamples: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """Test each feature's slope against 0 in each group, if that group alone has enough units."""
    units = choose_units(judgements).names
    for group in range(judgements.groups.size):
        own = judgements.take(judgements.groups.labels == group)
        try:
            if choose_units(own).names != units:
                raise CannotTest("The group has too few participants or sessions.")
            yield TESTS[ASSOCIATION](own, resamples, rng)
        except CannotTest:
            yield np.full(judgements.scores.shape[1], np.nan)
