"""The notes in words: why there is no test, what was left out, and for whom a result holds."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict
from string import Formatter
from typing import Any, NamedTuple

from relctx.contexts.effects.inference.note import Note
from relctx.contexts.effects.inference.units import Units
from relctx.output.text import counted, listed
from relctx.output.vocabulary import NOUNS, Vocabulary

_NAMES_LISTED = 5
_ADJUST = "--adjust"
_PLAIN = Vocabulary()
_UNITS = {_PLAIN.plural(unit): unit for unit in NOUNS} | {unit: unit for unit in NOUNS}
_COUNTED_UNITS = re.compile(r"([\d,]*\d) (?:values? of )?(\S+?)(?=,? |$)")


class _Words(NamedTuple):
    statement: str
    advice: str = ""
    """What the analyst can do about it. That does not belong in a paper."""


_WORDS = {
    # Why a question cannot be tested.
    "no_features": _Words(
        "The study has no features: no judged page is stored.",
        "Add pages with `relctx extract`, or import features with --feature or --page-features.",
    ),
    "no_judgements": _Words("There are no judgements to test."),
    "constant": _Words("The outcome is constant: all judgements agree."),
    "constant_where_compared": _Words(
        "The outcome is constant wherever the groups can be compared."
    ),
    "context_separates": _Words(
        "The context separates the outcomes completely: within each group, all judgements agree.",
        "Is it derived from the outcome?",
    ),
    "features_separate": _Words(
        "The features separate the outcomes completely, in the same way in all groups, so no slope "
        "is finite."
    ),
    "no_convergence": _Words("The logistic model did not converge."),
    "no_varying_feature": _Words("No feature varies on enough pages."),
    "no_feature_within_strata": _Words(
        "No feature varies among the judgements that can be compared."
    ),
    "no_feature_within_groups": _Words("No feature varies within more than one group."),
    "too_many_groups": _Words(
        "The context has {count} groups, and the limit is {most}.",
        "Merge some, or cut a numeric context into ranges, as in --by age:3.",
    ),
    "too_many_strata": _Words(
        "There are {count} levels of {adjust}. The limits are {most} levels, and {cells} "
        "combinations of a level and a group."
    ),
    "nested_in_adjust": _Words(
        "The context is nested in {adjust}: no level has more than one group, so there is nothing "
        "to compare within it."
    ),
    "too_few_groups": _Words("The question needs {least} groups, and the context has fewer."),
    "too_few_usable_groups": _Words("Fewer than {least} groups can be compared."),
    "study_of_small_groups": _Words("The study has fewer than {limit} judgements."),
    "study_of_uniform_groups": _Words(
        "The study has the same outcome in all but at most {limit} judgements."
    ),
    "too_few_units": _Words("A test needs at least {least} {units}, and this one has {count}."),
    "too_few_units_in_groups": _Words("A test needs two groups that each have several {units}."),
    "reference_left_out": _Words("The reference, {group}, cannot be compared with the others."),
    "empty_cells": _Words(
        "An interaction needs every combination of its two contexts. These are empty, or have too "
        "few judgements to compare: {cells}.",
        "Merge groups with --derive, or leave some out with --where.",
    ),
    # What was left out.
    "lacking": _Words("The test left out {judgements} for lack of {what}."),
    "small_groups": _Words(
        "The test left out groups with fewer than {limit} judgements: {groups}."
    ),
    "uniform_groups": _Words(
        "The test left out groups with the same outcome in all but at most {limit} judgements: "
        "{groups}."
    ),
    "groups_not_linked": _Words(
        "The test left out groups that share no level of {within} with another group: {groups}."
    ),
    "not_compared": _Words(
        "The test left out {judgements} whose level of {within} has only one group."
    ),
    # For whom a result holds.
    "held_fixed": _Words("The result holds for {these} only."),
    "compared_within": _Words("The result holds for {these} only, and compares within each."),
    "nested_in_context": _Words(
        "Each {unit} lies in one group, so the context cannot be told from {these}."
    ),
    "no_participants": _Words(
        "The study names no participants, so the result holds only for the people who judged.",
        "If a column names them, import it with --column participant=NAME.",
    ),
    "one_in_group": _Words(
        "A group with one {unit} cannot be told from that {unit}, and is not compared: {groups}.",
        "--fixed {unit} compares it, for the study's own {units} only.",
    ),
    "unknown_participants": _Words(
        "The judgements without a participant ({count}) are taken to be one person's."
    ),
    "low_is_best": _Words("On this study's scale, a lower grade is better."),
    "counted_once": _Words("The outcome is constant within each {unit}, and counts once for it."),
    "out_of_reach": _Words(
        "With {these}, no outcome could have reached the 5% level in a run of {contexts}.",
        "Test this context alone, or hold the unit fixed with --fixed.",
    ),
    # Why a feature has no slope.
    "no_slope": _Words(
        "No finite slope: the feature separates the outcomes, or hardly varies, in this group."
    ),
}


def worded(notes: Iterable[Note]) -> str:
    """The notes as sentences, with their advice."""
    return " ".join(text for note in notes for text in (statement(note), advice(note)) if text)


def statement(note: Note, adjusted_for: str = "", vocabulary: Vocabulary = _PLAIN) -> str:
    """What a note says. With `adjusted_for`, it names those columns in place of their option."""
    phrases = {"adjust": _ADJUST} | _phrases(note.values, vocabulary)
    for name in phrases.keys() & {"adjust", "what", "within"}:
        phrase = vocabulary.reworded(phrases[name])
        phrases[name] = phrase.replace(_ADJUST, adjusted_for or _ADJUST)
    # The study's words go only into our own text, and may hold braces.
    parts = Formatter().parse(_WORDS[note.code].statement)
    return "".join(
        vocabulary.reworded(text) + phrases.get(key or "", "") for text, key, *_ in parts
    )


def advice(note: Note) -> str:
    """What the analyst can do about a note, or ""."""
    return _WORDS[note.code].advice.format(**_phrases(note.values, _PLAIN))


def these_units(unit: str, count: int, vocabulary: Vocabulary = _PLAIN) -> str:
    """As in "these 5 topics"."""
    if count == 1:
        return f"this one {vocabulary.noun(unit)}"
    return f"these {vocabulary.counted(count, unit)}"


def counted_units(unit: str, count: int) -> str:
    """A number of units, as in "25 queries" or "8 values of school"."""
    return _PLAIN.counted(count, unit)


def unit_columns(units: Units) -> dict[str, str | None]:
    """The columns that say for whom a result holds."""
    sampled = [counted_units(name, units.sampled[name].size) for name in units.names]
    return {"generalises_over": listed(sampled), "held_fixed": ", ".join(units.fixed) or None}


def units_in(generalises_over: str) -> dict[str, int]:
    """Read a stored list of `counted_units`: the number of each kind of unit."""
    found = _COUNTED_UNITS.findall(generalises_over)
    return {_UNITS.get(name, name): int(count.replace(",", "")) for count, name in found}


def as_json(notes: Iterable[Note]) -> str:
    """The notes as the column `notes` stores them."""
    return json.dumps([asdict(note) for note in notes], ensure_ascii=False)


def from_json(text: str) -> list[Note]:
    """Read the column `notes`."""
    return [Note(**fields) for fields in json.loads(text)]


def _phrases(values: dict[str, Any], vocabulary: Vocabulary) -> dict[str, str]:
    """Each of a note's values as it stands in a sentence."""
    phrases = {}
    for name, value in values.items():
        if isinstance(value, list):
            phrases[name] = listed(value, most=_NAMES_LISTED)
        else:
            phrases[name] = f"{value:,}" if isinstance(value, int) else value
    if "judgements" in values:
        phrases["judgements"] = vocabulary.counted(values["judgements"], "judgement")
    if "tests" in values:
        phrases["contexts"] = counted(values["tests"], "context")
    if unit := values.get("unit"):
        phrases["unit"], phrases["units"] = vocabulary.noun(unit), vocabulary.plural(unit)
        phrases["these"] = these_units(unit, values.get("count", 0), vocabulary)
    return phrases
