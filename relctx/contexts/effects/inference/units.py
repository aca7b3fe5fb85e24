"""Which units a result can generalise over."""

from dataclasses import dataclass

from relctx.contexts.effects.inference.judgements import PAGE, PARTICIPANT, SESSION, Judgements
from relctx.contexts.effects.inference.null_model import CannotTest
from relctx.learning.partition import Partition

LEAST_UNITS = 6
"""Five units have 32 patterns of signs, which cannot give a two-sided p-value under 0.05."""


@dataclass(frozen=True)
class Units:
    """The units that a test and its intervals treat as a sample."""

    names: list[str]
    partitions: list[Partition]
    """Without a kind that is nested in another, since flipping a host flips all of its pages."""
    fixed: list[str]
    """The kinds that are known but too few to be a sample. The result holds for those only."""


def choose_units(judgements: Judgements) -> Units:
    """Participants if there are enough, else sessions if there are; pages; and each cluster."""
    known, groups = judgements.units, judgements.groups
    people = [name for name in (PARTICIPANT, SESSION) if name in known]
    required = [name for name in known if name not in people]
    for name in required:
        if not _is_sample(known[name], groups):
            raise CannotTest(_too_few(name, known[name]))
    usable = [name for name in people if _is_sample(known[name], groups)]
    names = usable[:1] + required

    partitions: list[Partition] = []
    for unit in sorted((known[name] for name in names), key=lambda unit: unit.size):
        if not any(unit.is_nested_in(coarser) for coarser in partitions):
            partitions.append(unit)
    fixed = people[: people.index(usable[0])] if usable else people
    return Units(names, partitions, fixed)


def _is_sample(unit: Partition, groups: Partition) -> bool:
    """Whether there are enough units, and two groups (if there are two) have more than one."""
    groups_with_several = (unit.count_in(groups) > 1).sum()
    return unit.size >= LEAST_UNITS and groups_with_several >= min(2, groups.size)


def _too_few(name: str, unit: Partition) -> str:
    plural = "pages" if name == PAGE else f"values of {name}"
    if unit.size < LEAST_UNITS:
        return f"A test needs at least {LEAST_UNITS} {plural}, and this one has {unit.size}."
    return f"A test needs two groups that each have several {plural}."
