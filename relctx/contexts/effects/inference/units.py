"""Which units a result generalises over, and which it holds fixed."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.note import CannotTest
from relctx.learning.arrays import Flags
from relctx.learning.partition import Partition
from relctx_studies.grouping.design import PAGE, PARTICIPANT, QUERY, SESSION, TOPIC

LEAST_UNITS = 6
"""Five units have 32 patterns of signs, which cannot give a two-sided p-value under 0.05."""
LEAST_DEGREES = 4
"""Three raters against three leave so many degrees of freedom."""
MOST_BUNDLES = 20_000
"""More units than this are put in so many bundles, which bounds the time and the memory."""

_PARTS_OF = {SESSION: PARTICIPANT, QUERY: TOPIC}


@dataclass(frozen=True)
class Units:
    sampled: dict[str, Partition]
    """The units that a test and its intervals treat as a sample."""
    fixed: dict[str, Partition]
    """The units for whose values alone the result holds."""
    varying: dict[str, Partition]
    """The units whose differences are in the residuals, since the strata do not absorb them."""
    not_noise: frozenset[str]
    """The fixed units whose differences are part of what is compared."""
    groups: Partition

    @property
    def names(self) -> list[str]:
        """The sampled units that a verdict names. A participant's sessions go without saying."""
        implied = SESSION if PARTICIPANT in self.sampled else None
        return [name for name in self.sampled if name != implied]

    @cached_property
    def partitions(self) -> list[Partition]:
        """The sampled units, without a kind that is nested in another: a host takes its pages
        along. The coarsest comes first."""
        partitions: list[Partition] = []
        for unit in sorted(self.sampled.values(), key=lambda unit: unit.size):
            if not any(unit.is_nested_in(coarser) for coarser in partitions):
                partitions.append(unit)
        return partitions

    @cached_property
    def is_lone(self) -> Flags:
        """Whether each group has only one unit of some kind, and so shows no variance."""
        return np.asarray(np.min([unit.count_in(self.groups) for unit in self.partitions], 0) == 1)

    @cached_property
    def crossing(self) -> list[Partition]:
        """The varying units within which groups are compared, so that their levels can cancel."""
        return [unit for unit in self.varying.values() if not unit.is_nested_in(self.groups)]

    @cached_property
    def groups_spanned(self) -> list[float]:
        """For each of `partitions`, the number of groups in which a unit lies on average."""
        return [unit.crossed(self.groups).size / unit.size for unit in self.partitions]

    @cached_property
    def clusterings(self) -> dict[tuple[int, int], Partition]:
        """Each of `partitions`, under the key (k, k), and each crossing of two, in bundles."""
        kinds = self.partitions
        clusterings = {(kind, kind): unit for kind, unit in enumerate(kinds)}
        for first, second in combinations(range(len(kinds)), 2):
            clusterings[first, second] = kinds[first].crossed(kinds[second])
        return {
            key: unit if unit.size <= MOST_BUNDLES else Partition(unit.labels % MOST_BUNDLES)
            for key, unit in clusterings.items()
        }


def fixed_units(judgements: Judgements) -> dict[str, Partition]:
    """The units that have too few values to be a sample, and those of `--fixed`."""
    return {
        name: unit
        for name, unit in judgements.units.items()
        if name in judgements.fixed or not _is_sample(unit, judgements)
    }


def choose_units(judgements: Judgements) -> Units:
    """Generalise over each unit that has enough values, and hold the others fixed."""
    known, fixed = judgements.units, fixed_units(judgements)
    sampled = {
        name: unit
        for name, unit in known.items()
        if name not in fixed and not _repeats(name, unit, fixed)
    }
    for name in sorted(judgements.required & fixed.keys()):
        raise _too_few(name, known[name])
    if not sampled:
        finest = max(known, key=lambda name: (known[name].size, name == PAGE))
        raise _too_few(finest, known[finest])
    varying = {
        name: unit
        for name, unit in (fixed | sampled).items()
        if not judgements.strata.is_nested_in(unit)
    }
    not_noise = frozenset(
        name
        for name, unit in fixed.items()
        if name in judgements.fixed or unit.is_nested_in(judgements.groups)
    )
    named = {name: unit for name, unit in fixed.items() if not _is_implied(name, judgements)}
    return Units(sampled, named, varying, not_noise, judgements.groups)


def _is_sample(unit: Partition, judgements: Judgements) -> bool:
    """Whether a unit has enough values, and enough degrees of freedom in this comparison.

    A unit loses one degree for each set of groups that shares none of its values with the others.
    """
    groups = judgements.groups
    if unit.size < LEAST_UNITS:
        return False
    if judgements.steps is not None or groups.size == 1:
        return True
    if (unit.count_in(groups) > 1).sum() < 2:
        return False
    is_plenty = unit.size - groups.size >= LEAST_DEGREES
    return is_plenty or unit.size - len(set(groups.linked_by(unit))) >= LEAST_DEGREES


def _repeats(name: str, unit: Partition, fixed: dict[str, Partition]) -> bool:
    """Whether a unit is a fixed one under another name, as a topic's only query is."""
    return name != PAGE and any(unit.equals(other) for other in fixed.values())


def _is_implied(name: str, judgements: Judgements) -> bool:
    """Whether a verdict need not name a fixed unit, since another one or the context covers it."""
    if name not in _PARTS_OF or name in judgements.fixed:
        return False
    whole = judgements.units.get(_PARTS_OF[name])
    if name == SESSION:
        return whole is not None
    return judgements.units[name].equals(whole or judgements.groups)


def _too_few(name: str, unit: Partition) -> CannotTest:
    if unit.size < LEAST_UNITS:
        return CannotTest("too_few_units", unit=name, least=LEAST_UNITS, count=unit.size)
    return CannotTest("too_few_units_in_groups", unit=name)
