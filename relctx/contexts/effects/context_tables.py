"""One context's rows of the four tables, before the correction over a whole run."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from relctx.contexts.effects import notes
from relctx.contexts.effects.inference.note import CannotTest, Note
from relctx.contexts.effects.inference.screening import Needs, screen
from relctx.contexts.effects.inference.sign_flips import Flips
from relctx.contexts.effects.outcome import GRADE, is_low_best
from relctx.contexts.effects.questions import QUESTIONS, Question
from relctx.contexts.effects.sample import Sample
from relctx.contexts.effects.size_rows import Row, Tested, group_rows
from relctx.contexts.effects.term import Term
from relctx.learning.arrays import Flags
from relctx_studies.grouping.design import PAGE, PARTICIPANT

Tables = dict[str, list[Row]]


@dataclass(frozen=True)
class Task:
    sample: Sample
    term: Term
    resamples: int
    seed: list[int]


def context_tables(task: Task) -> Tables:
    """Test each question that applies to a term, and estimate the sizes."""
    sample, term = task.sample, task.term
    tables: Tables = {"summary": [], "slopes": [], "contrasts": []}
    tables["rates"] = group_rows(sample, term)
    asked = [question for question in QUESTIONS.values() if question.is_asked(term)]
    for number, question in enumerate(asked):
        flips = Flips(task.resamples, np.random.default_rng([*task.seed, number]))
        left_out = list(_lacking(sample, term, question))
        try:
            tested, screening_notes = _test(sample, term, question, flips)
            sizes = question.sizes(tested)
        except CannotTest as refusal:
            summary = _summary(sample, question, sample.is_complete, refusal.notes + left_out)
            tables["summary"].append(summary)
            continue
        all_notes = [*left_out, *screening_notes, *_limits(tested)]
        summary = _summary(sample, question, sample.represented(tested.rows), all_notes)
        summary |= _verdict(tested) | sizes.summary
        if np.isinf(summary["bound"]):
            del summary["bound"]
        tables["summary"].append(summary)
        tables["contrasts"] += (row | {"question": question.name} for row in sizes.contrasts)
        tables["slopes"] += sizes.slopes
    return tables


def usable_rows(sample: Sample, term: Term, needs: Needs) -> Flags:
    """The counted judgements that have all that a question needs."""
    rows = sample.is_complete
    if needs.features:
        if not sample.has_features.any():
            raise CannotTest("no_features")
        rows &= sample.has_features
    if needs.steps:
        rows &= ~term.lacks_step(sample.groups)
    return sample.counted(rows)


def _test(
    sample: Sample, term: Term, question: Question, flips: Flips
) -> tuple[Tested, list[Note]]:
    needs = question.needs
    rows = usable_rows(sample, term, needs)
    names = term.names_among(sample.groups[rows])
    term.require_groups(names, with_reference=not needs.steps)
    screened = screen(sample.judgements(rows, term, with_features=needs.features), needs, names)
    judgements, units, names = screened.judgements, screened.units, screened.names
    term.require_groups(names, with_reference=not needs.steps)
    rows[rows] = screened.rows
    evidence = question.test(judgements, units, flips)
    return Tested(sample, term, rows, judgements, units, names, evidence, flips), screened.notes


def _summary(sample: Sample, question: Question, rows: Flags, all_notes: list[Note]) -> Row:
    if question.needs.features and sample.has_features.any():
        rows = rows & sample.has_features

    def count(unit: str) -> int:
        numbers = sample.units[unit][rows] if unit in sample.units else np.zeros(0, np.int64)
        return int(np.count_nonzero(np.bincount(numbers[numbers >= 0])))

    return {
        "question": question.name,
        "judgements": int(rows.sum()),
        "participants": count(PARTICIPANT),
        "pages": count(PAGE),
        "notes": notes.as_json(all_notes),
    }


def _verdict(tested: Tested) -> Row:
    units = tested.units
    sizes = {name: units.sampled[name].size for name in units.names}
    fewest = min(sizes, key=sizes.__getitem__)
    return {
        "p_value": float(tested.evidence.p_values.min()),
        **notes.unit_columns(units),
        "reference": tested.term.reference,
        "least_p_value": tested.evidence.least_p_value,
        "fewest_units": {"unit": fewest, "count": sizes[fewest]},
    }


def _lacking(sample: Sample, term: Term, question: Question) -> Iterator[Note]:
    """How many judgements lack something that the question needs."""
    lacking = {
        "a value of the context": sample.groups < 0,
        "a value of --adjust": sample.strata < 0,
        "a value of the outcome": np.isnan(sample.values),
    }
    if question.needs.steps:
        lacking["a value of the context"] |= term.lacks_step(sample.groups)
    if question.needs.features and sample.has_features.any():
        lacking["a stored page"] = ~sample.has_features
    for what, rows in lacking.items():
        if rows.any():
            yield Note("lacking", {"what": what, "judgements": int(rows.sum())})


def _limits(tested: Tested) -> Iterator[Note]:
    """For whom the result holds, and what it cannot be told from."""
    sample, judgements, units = tested.sample, tested.judgements, tested.units
    compared = [each for each in (judgements.groups, *judgements.factors) if each.size > 1]
    for name, unit in units.fixed.items():
        about = {"unit": name, "count": unit.size}
        is_nested = any(map(unit.is_nested_in, compared))
        is_within = unit.size > 1 and name not in units.varying and not is_nested
        yield Note("compared_within" if is_within else "held_fixed", about)
        if is_nested:
            yield Note("nested_in_context", about)
    for name in units.names:
        is_alone = units.sampled[name].count_in(judgements.groups) == 1
        if judgements.steps is None and is_alone.any():
            alone = [tested.names[group] for group in np.flatnonzero(is_alone)]
            yield Note("one_in_group", {"unit": name, "groups": alone})
    if sample.outcome == GRADE and is_low_best(sample.values, sample.relevant):
        yield Note("low_is_best")
    if sample.counted_once_for:
        yield Note("counted_once", {"unit": sample.counted_once_for})
    if not sample.names_participants:
        yield Note("no_participants")
    elif PARTICIPANT in sample.units:
        is_unknown = sample.units[PARTICIPANT][sample.represented(tested.rows)] < 0
        if is_unknown.any():
            yield Note("unknown_participants", {"count": int(is_unknown.sum())})
