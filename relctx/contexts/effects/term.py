"""A term: a context with its groups, their order and their reference."""

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np

from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.effects.inference.note import CannotTest
from relctx.learning.arrays import Flags, Integers
from relctx.output.text import listed
from relctx_files.errors import InputError, did_you_mean
from relctx_studies.grouping.design import Design
from relctx_studies.values import NOT_GIVEN, natural_order, parse_numbers, spelling_key

_NUMBER = r"-?\d+(?:\.\d+)?"
_RANGE = re.compile(
    rf"(?P<below><=?|≤|under )?(?:>=?|≥|over )? ?(?P<start>{_NUMBER})"
    rf"(?: ?(?:-|\N{{EN DASH}}|to) ?{_NUMBER}| ?\+| or more)?"
)
_STAGE = re.compile(r"stage[-_ ]?(?P<start>\d+)")
_GROUPS_NAMED = 12


@dataclass(frozen=True)
class Term:
    name: str
    groups: list[str]
    """The names of the groups, in order."""
    places: list[int]
    """Where each of the loaded context's groups stands in `groups`."""
    steps: list[float] | None = None
    """If the groups have an order: each one's number or position, or NaN if it has neither."""
    reference: str | None = None
    factors: tuple["Term", ...] = ()
    """For an interaction, its two contexts. `groups` are then their combinations."""

    @classmethod
    def of(cls, context: ContextGroups, settings: Mapping[str, Any]) -> Self:
        """A context, with the `order` and the `reference` that a run's settings give it."""
        labels = [group.label["group"] for group in context.groups]
        return cls._ordered(context, context.context, labels, settings)

    @classmethod
    def interaction(
        cls, context: ContextGroups, columns: Sequence[str], settings: Mapping[str, Any]
    ) -> Self:
        """The interaction of the two `columns` that `context` crosses."""
        factors = []
        for column in columns:
            at = context.context.index(column)
            labels = [group.values[at] for group in context.groups if group.values]
            factors.append(cls._ordered(context, (column,), labels, settings))
        names = [group.label["group"] for group in context.groups]
        return cls("*".join(columns), names, list(range(len(names))), factors=tuple(factors))

    @classmethod
    def _ordered(
        cls,
        context: ContextGroups,
        columns: Sequence[str],
        labels: list[str],
        settings: Mapping[str, Any],
    ) -> Self:
        name, key = ",".join(columns) or "all", context_key(columns)
        groups = labels if len(columns) > 1 else sorted(set(labels), key=natural_order)
        steps: list[float] | None = None
        if (order := settings.get("order", {}).get(key)) is not None:
            groups = _in_given_order(name, groups, order)
            steps = [float(position) for position in range(len(groups))]
        elif len(columns) == 1 and not _names_units(context, name):
            groups, steps = _in_own_order(groups, is_cut=":" in name)
        places = {group: place for place, group in enumerate(groups)}
        term = cls(name, groups, [places[label] for label in labels], steps)
        if (reference := settings.get("reference", {}).get(key)) is None:
            return term
        return replace(term, reference=_group_named("reference", name, reference, groups))

    @property
    def is_divided(self) -> bool:
        """False for the context `all`."""
        return self.name != "all"

    @property
    def ordered_groups(self) -> int:
        """How many groups have a place in the order."""
        return int(np.isfinite(self.steps or []).sum())

    def lacks_step(self, groups: Integers) -> Flags:
        """Whether each of the loaded context's `groups` stands outside the order. -1 is none."""
        return np.append(np.isnan(self.steps or [])[self.places], False)[groups]

    def places_of(self, groups: Integers) -> Integers:
        """Where each of the loaded context's `groups` stands."""
        return np.array(self.places, np.int64)[groups]

    def names_among(self, groups: Integers) -> list[str]:
        """The different ones among the loaded context's `groups`, by name and in order."""
        return [self.groups[place] for place in np.unique(self.places_of(groups))]

    def pairs(self, names: Sequence[str], links: Integers | None = None) -> list[Integers]:
        """The positions in `names` of each group, and of the one that it is compared with.

        That is the reference, if there is one, and otherwise each earlier group. With
        `Judgements.links`, only linked groups are compared.
        """
        versus, groups = np.triu_indices(len(names), 1)
        if self.reference is not None:
            groups = np.delete(np.arange(len(names)), names.index(self.reference))
            versus = np.full(len(groups), names.index(self.reference))
        is_linked = slice(None) if links is None else links[groups] == links[versus]
        return [groups[is_linked], versus[is_linked]]

    def require_groups(self, names: Sequence[str], *, with_reference: bool = True) -> None:
        """Refuse the groups `names` if they lack a cell of an interaction, or the reference."""
        if self.factors and (cells := self._lacking_cells(names)):
            raise CannotTest("empty_cells", cells=cells)
        if any(len(factor.groups) < 2 for factor in self.factors):
            raise CannotTest("too_few_groups", least=2)
        if with_reference and self.reference is not None and self.reference not in names:
            raise CannotTest("reference_left_out", group=self.reference)

    def _lacking_cells(self, names: Sequence[str]) -> list[str]:
        """For an interaction, the combinations of its contexts that `names` has no group for."""
        levels = zip(self.groups, *(factor.places for factor in self.factors), strict=True)
        present = {tuple(places) for group, *places in levels if group in names}
        every = product(*(enumerate(factor.groups) for factor in self.factors))
        return [
            " with ".join(label for _, label in cell)
            for cell in every
            if tuple(place for place, _ in cell) not in present
        ]


def context_key(columns: Sequence[str]) -> str:
    """What `order` and `reference` call a context, in whatever order it is crossed."""
    return ",".join(sorted(columns))


def require_tested(settings: Mapping[str, Any], tested: set[str]) -> None:
    """Refuse an order or a reference for a context whose key is not among the `tested` ones."""
    tested = tested | {column for text in settings["interaction"] for column in text.split(",")}
    for option in ("order", "reference"):
        for name in sorted(settings[option].keys() - tested):
            raise InputError(
                f"--{option} names the context {name}, which this run does not test.\n"
                f"Give --by {name}, or correct the name."
            )


def split_groups(text: str) -> list[str]:
    """The groups in a list such as `low,high`. A group with a comma stands in double quotes."""
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), [])]


def has_own_order(column: str, groups: list[str]) -> bool:
    """Whether a column's groups are numbers, ranges or search stages."""
    return _in_own_order(groups, is_cut=":" in column)[1] is not None


def _names_units(context: ContextGroups, column: str) -> bool:
    """Whether a column names topics, participants or other units, whose numbers are only names."""
    design = Design.of(context.splitter, context.votes.corpus.pages)
    return column in design.columns.values() or column in design.other_names


def _in_own_order(groups: list[str], *, is_cut: bool) -> tuple[list[str], list[float] | None]:
    """The groups in the order that numbers, ranges and search stages have, and their steps.

    A group such as NA comes last, and has no step.
    """
    not_given = [group for group in groups if spelling_key(group) in NOT_GIVEN]
    given = [group for group in groups if group not in not_given]
    ordered, steps = _with_steps(given, is_cut=is_cut)
    if steps is None:
        return groups, None
    return ordered + not_given, steps + [np.nan] * len(not_given)


def _with_steps(groups: list[str], *, is_cut: bool) -> tuple[list[str], list[float] | None]:
    positions = [float(position) for position in range(len(groups))]
    if is_cut:
        return groups, positions
    numbers, reasons = parse_numbers(groups)
    if not reasons:
        groups = sorted(groups, key=numbers.__getitem__)
        steps = [float(numbers[group]) for group in groups]
        return groups, steps if len(set(steps)) > 1 else None
    for pattern in (_RANGE, _STAGE):
        found = {group: match for group in groups if (match := pattern.fullmatch(group.lower()))}
        starts = {
            group: (float(match["start"]), not match.groupdict().get("below"))
            for group, match in found.items()
        }
        if len(set(starts.values())) == len(groups):
            return sorted(groups, key=starts.__getitem__), positions
    return groups, None


def _in_given_order(context: str, groups: list[str], order: Sequence[str]) -> list[str]:
    ordered = [_group_named("order", context, name, groups) for name in order]
    if len(set(ordered)) < len(ordered):
        twice = next(group for group in ordered if ordered.count(group) > 1)
        raise InputError(f'--order names "{twice}" twice.\nName each group of {context} once.')
    if lacking := [f'"{group}"' for group in groups if group not in ordered]:
        raise InputError(
            f"--order does not place {listed(lacking, most=_GROUPS_NAMED)}.\nName each group of "
            f"{context}, or leave some out with --where."
        )
    return ordered


def _group_named(option: str, context: str, name: str, groups: Sequence[str]) -> str:
    """The group that an option names, whatever its case and spacing."""
    keys = {spelling_key(group).replace(", ", ","): group for group in groups}
    if (key := spelling_key(name).replace(", ", ",")) in keys:
        return keys[key]
    hint = did_you_mean(name, groups)
    known = listed([f'"{group}"' for group in groups], most=_GROUPS_NAMED)
    raise InputError(
        f'--{option} names "{name}", which is no group of {context}.{hint}\nIts groups are {known}.'
    )
