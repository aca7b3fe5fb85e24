"""Which judgements can answer a question, within which strata, and why the others cannot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.note import CannotTest, Note
from relctx.contexts.effects.inference.units import LEAST_UNITS, Units, choose_units, fixed_units
from relctx.learning.arrays import Flags, Integers
from relctx.learning.partition import Partition
from relctx_studies.grouping.design import SESSION, TOPIC

LEAST_JUDGEMENTS = 10
LEAST_MINORITY = 5
"""A slope needs so many judgements with another outcome than their group's commonest."""

MOST_GROUPS = 200
"""The limit on a context's groups, and on the strata."""
_MOST_CELLS = 2000


@dataclass(frozen=True)
class Needs:
    """What a question needs of the judgements."""

    features: bool = False
    groups: int = 2
    """The least number of groups."""
    large_groups: bool = True
    """Whether it estimates something for each group, so that small ones are left out."""
    steps: bool = False
    """Whether it uses the groups' order."""


@dataclass(frozen=True)
class Screened:
    judgements: Judgements
    units: Units
    rows: Flags
    """Which of the given judgements remain."""
    names: list[str]
    """Those of the groups that remain."""
    notes: list[Note]
    """What was left out."""


def screen(judgements: Judgements, needs: Needs, names: Sequence[str]) -> Screened:
    """Keep what bears on a question, or raise `CannotTest`. `names` are those of the groups."""
    if not needs.steps:
        judgements = replace(judgements, steps=None)
    _check(judgements, needs)
    notes: list[Note] = []
    rows = _in_usable_groups(judgements, needs, names, notes)
    kept, within = _within_fixed_units(judgements.take(rows))
    levels = ["--adjust"] * (judgements.strata.size > 1) + within
    if needs.groups > 1:
        is_compared = _is_compared(kept.groups, kept.strata)
        if not is_compared.any():
            raise CannotTest("nested_in_adjust")
        if not is_compared.all():
            before = np.unique(judgements.groups.labels[rows])
            rows[rows], kept = is_compared, kept.take(is_compared)
            if len(lost := np.setdiff1d(before, judgements.groups.labels[rows])):
                unlinked = [names[group] for group in lost]
                notes.append(Note("groups_not_linked", {"groups": unlinked, "within": levels}))
            left_out = int((~is_compared).sum())
            notes.append(Note("not_compared", {"judgements": left_out, "within": levels}))
    if kept.groups.size < needs.groups:
        raise CannotTest("too_few_groups", least=needs.groups)
    if kept.values.min() == kept.values.max():
        raise CannotTest("constant_where_compared")
    groups = np.flatnonzero(np.bincount(judgements.groups.labels[rows])).tolist()
    return Screened(kept, choose_units(kept), rows, [names[group] for group in groups], notes)


def _check(judgements: Judgements, needs: Needs) -> None:
    groups, strata, values = judgements.groups, judgements.strata, judgements.values
    if not len(values):
        raise CannotTest("no_judgements")
    if needs.large_groups and groups.size > MOST_GROUPS:
        raise CannotTest("too_many_groups", count=groups.size, most=MOST_GROUPS)
    if strata.size > MOST_GROUPS or (needs.large_groups and judgements.cells.size > _MOST_CELLS):
        raise CannotTest("too_many_strata", count=strata.size, most=MOST_GROUPS, cells=_MOST_CELLS)
    if values.min() == values.max():
        raise CannotTest("constant")
    if needs.features and not len(judgements.scores):
        raise CannotTest("no_varying_feature")
    if groups.size < needs.groups:
        raise CannotTest("too_few_groups", least=needs.groups)
    is_uniform = groups.maxima(values) == -groups.maxima(-values)
    if groups.size > 1 and is_uniform.all() and (needs.large_groups or groups.counts.min() > 1):
        raise CannotTest("context_separates")


def _in_usable_groups(
    judgements: Judgements, needs: Needs, names: Sequence[str], notes: list[Note]
) -> Flags:
    """Whether each judgement's group is large and varied enough. The others get a note."""
    groups = judgements.groups
    sizes = np.bincount(groups.labels, judgements.counts)
    if needs.large_groups:
        is_small = sizes < LEAST_JUDGEMENTS
    else:
        is_small = np.full(groups.size, sizes.sum() < LEAST_JUDGEMENTS)
    is_uniform = np.zeros(groups.size, np.bool_)
    if needs.features:
        is_uniform = ~is_small & (_minorities(judgements) < LEAST_MINORITY)
    causes = {
        "small_groups": (is_small, LEAST_JUDGEMENTS),
        "uniform_groups": (is_uniform, LEAST_MINORITY - 1),
    }
    for code, (is_left_out, limit) in causes.items():
        if is_left_out.any():
            left_out = [names[group] for group in np.flatnonzero(is_left_out).tolist()]
            notes.append(Note(code, {"groups": left_out, "limit": limit}))
    is_usable = ~(is_small | is_uniform)
    if is_usable.sum() < needs.groups:
        if groups.size == 1:
            raise CannotTest(f"study_of_{notes[0].code}", limit=notes[0].values["limit"])
        raise CannotTest("too_few_usable_groups", least=needs.groups, also=notes)
    return np.asarray(is_usable[groups.labels])


def _minorities(judgements: Judgements) -> Integers:
    """How many judgements of each group have another outcome than its commonest."""
    groups = judgements.groups
    equal = groups.crossed(Partition(np.unique(judgements.values, return_inverse=True)[1]))
    commonest = Partition(equal.owners(groups)).maxima(equal.counts.astype(np.float64))
    return groups.counts - commonest.astype(np.int64)


def _within_fixed_units(judgements: Judgements) -> tuple[Judgements, list[str]]:
    """Add to the strata, and name, each fixed unit within which the groups can be compared.

    Topics go first, since they differ most. A unit of many values, which only `--fixed` or a lack
    of degrees of freedom can hold fixed, is added only if its cells are large enough for slopes.
    """
    fixed, groups = fixed_units(judgements), judgements.groups
    strata, added = judgements.strata, []
    for name in sorted(fixed.keys() - {SESSION}, key=lambda name: (name != TOPIC, name)):
        finer = strata.crossed(fixed[name])
        cells = groups.crossed(finer).size
        most_cells = _MOST_CELLS if judgements.steps is None else len(judgements.values)
        if fixed[name].size >= LEAST_UNITS:
            most_cells = min(most_cells, len(judgements.values) // LEAST_JUDGEMENTS)
        is_comparable = groups.size == 1 or not finer.is_nested_in(groups)
        if is_comparable and strata.size < finer.size <= MOST_GROUPS and cells <= most_cells:
            strata = finer
            added.append(name)
    return replace(judgements, strata=strata) if added else judgements, added


def _is_compared(groups: Partition, strata: Partition) -> Flags:
    """Whether each judgement's stratum holds more than one group."""
    return np.asarray((groups.count_in(strata) > 1)[strata.labels])
