"""The rows that give the sizes of outcomes: rates and means, their differences, and trends."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from relctx.contexts.effects.inference.estimate import Estimate
from relctx.contexts.effects.inference.feature_tests import Evidence
from relctx.contexts.effects.inference.group_tests import trend_estimate
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.note import CannotTest
from relctx.contexts.effects.inference.screening import MOST_GROUPS
from relctx.contexts.effects.inference.sign_flips import Flips
from relctx.contexts.effects.inference.sizes import Sizes, mean_columns, rate_columns
from relctx.contexts.effects.inference.units import Units, choose_units
from relctx.contexts.effects.outcome import GRADE, RELEVANT
from relctx.contexts.effects.sample import Sample
from relctx.contexts.effects.term import Term
from relctx.evaluation.significance import holm
from relctx.learning.arrays import Flags, Integers
from relctx.learning.partition import Partition

Row = dict[str, Any]


@dataclass(frozen=True)
class Tested:
    """The judgements that answered a question, and what they showed."""

    sample: Sample
    term: Term
    rows: Flags
    """Which of the sample's judgements they are."""
    judgements: Judgements
    units: Units
    names: list[str]
    """The names of their groups."""
    evidence: Evidence
    flips: Flips

    @cached_property
    def pairs(self) -> list[Integers]:
        return self.term.pairs(self.names, self.judgements.links)

    @cached_property
    def pair_names(self) -> list[list[str]]:
        return [[self.names[group] for group in side] for side in self.pairs]


@dataclass(frozen=True)
class SizeRows:
    summary: Row
    """What the sizes add to the question's row of the summary."""
    contrasts: list[Row] = field(default_factory=list)
    slopes: list[Row] = field(default_factory=list)


def group_rows(sample: Sample, term: Term) -> list[Row]:
    """Each group's observed outcome. All its judgements count, with or without a stored page."""
    rows = (sample.groups >= 0) & ~np.isnan(sample.values)
    if not rows.any():
        return []
    places = Partition(term.places_of(sample.groups[rows]))
    names = term.names_among(sample.groups[rows])
    rates = 100 * places.sums(sample.relevant[rows].astype(np.float64)) / places.counts
    columns: dict[str, Any] = {"group": names, "judgements": places.counts, "rate": rates}

    counted = sample.counted(rows)
    judgements = sample.judgements(counted, term, with_features=False)
    judgements = replace(judgements, strata=Partition.whole(counted.sum()), steps=None)
    if sample.outcome != RELEVANT:
        columns[sample.outcome.size] = (
            judgements.groups.sums(judgements.values) / judgements.groups.counts
        )
    if len(names) > MOST_GROUPS:
        return as_rows(columns)
    try:
        units = choose_units(judgements)
    except CannotTest:  # The summary gives the reason.
        return as_rows(columns)
    if sample.outcome.is_column:
        return as_rows(mean_columns(judgements, units) | columns)
    shares = rate_columns(judgements, units, sample.relevant[counted].astype(np.float64))
    return as_rows(columns | {name: 100 * share for name, share in shares.items()})


def of_rate(tested: Tested) -> SizeRows:
    """The differences between the groups' means."""
    return _differences(tested, tested.pairs, [1, -1], *tested.pair_names)


def of_interaction(tested: Tested) -> SizeRows:
    """How much each difference in the first context changes with the second."""
    first, second = tested.term.factors
    cells = np.zeros((len(first.groups), len(second.groups)), np.int64)
    cells[first.places, second.places] = np.arange(len(tested.names))
    within, across = first.pairs(first.groups), second.pairs(second.groups)
    a, b = (np.tile(side, len(across[0])) for side in within)
    here, there = (np.repeat(side, len(within[0])) for side in across)
    terms = np.array([cells[a, here], cells[b, here], cells[a, there], cells[b, there]])
    links = tested.judgements.links[terms]
    is_linked = (np.sort(links[[0, 3]], axis=0) == np.sort(links[[1, 2]], axis=0)).all(axis=0)
    names = [
        [
            f"{first.groups[one]} minus {first.groups[other]}, in {second.groups[level]}"
            for one, other, level in np.column_stack([a, b, levels])[is_linked]
        ]
        for levels in (here, there)
    ]
    return _differences(tested, list(terms[:, is_linked]), [1, -1, -1, 1], *names)


def of_trend(tested: Tested) -> SizeRows:
    """The change for one step. Its row names the last group and the first."""
    outcome = tested.sample.outcome
    change = trend_estimate(tested.judgements, tested.units, in_log_odds=outcome == RELEVANT)
    columns: dict[str, Any] = {
        "group": tested.names[-1:],
        "versus": tested.names[:1],
        "feature": [outcome.step_size],
    }
    # The test is of this very change, so its p-value is the row's.
    columns |= change.columns("difference") | {"p_value": tested.evidence.p_values}
    return SizeRows({"bound": change.bound}, as_rows(columns))


def _differences(
    tested: Tested,
    terms: Sequence[Integers],
    signs: Sequence[int],
    groups: list[str],
    versus: list[str],
) -> SizeRows:
    outcome, judgements = tested.sample.outcome, tested.judgements
    measures = {outcome.size: judgements.values}
    if outcome in (RELEVANT, GRADE):
        measures[RELEVANT.size] = np.where(tested.sample.relevant[tested.rows], 100.0, 0.0)
    sizes = Sizes(judgements, tested.units)
    estimates = {
        name: sizes.means(values, for_differences=True).combined(terms, signs)
        for name, values in measures.items()
    }
    contrasts = [
        row
        for name in sorted(estimates, reverse=True)
        for row in contrast_rows(estimates[name], name, groups, versus)
    ]
    return SizeRows({"bound": estimates[outcome.size].bound}, contrasts)


def contrast_rows(
    differences: Estimate, feature: str, groups: list[str], versus: list[str]
) -> list[Row]:
    """A row for each difference, with Holm's correction over them."""
    p_values = differences.p_values
    is_tested = ~np.isnan(p_values)
    p_values[is_tested] = holm(p_values[is_tested])
    columns = {"feature": [feature] * len(groups), "group": groups, "versus": versus}
    return as_rows(columns | differences.columns("difference") | {"p_value": p_values})


def as_rows(columns: Mapping[str, Any]) -> list[Row]:
    """Turn columns into rows of Python's own values, which JSON can hold."""
    lists = [each.tolist() if isinstance(each, np.ndarray) else each for each in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]
