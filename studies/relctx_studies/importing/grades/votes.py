"""Turning a column of grades into votes."""

import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from textwrap import shorten

import pandas as pd

from relctx_files.errors import InputError
from relctx_files.tables import BadRow
from relctx_studies.importing.grades.relevance import (
    in_order,
    named_grades,
    names_numbers,
    relevance_of,
    relevant_option,
    shortened,
)
from relctx_studies.importing.grades.scale import (
    Scale,
    Stated,
    find_scale,
    parse_scale,
    scale_option,
)
from relctx_studies.importing.grades.texts import grade_key
from relctx_studies.importing.options import Options
from relctx_studies.values import are_numbers

_VALUES_NAMED = 5
_LONGEST_VALUE_SHOWN = 60


@dataclass(frozen=True)
class Grades:
    """A column of grades as it is stored, row for row."""

    texts: pd.Series
    """A grade in the scale's spelling. Any other value stays as it was written."""
    relevant: pd.Series
    """Missing for a row that is no vote."""
    order: Mapping[str, str]
    """As `Scale.order`."""
    off_scale: list[BadRow]
    is_off_scale: pd.Series
    advice: str
    """The options that settle the values off the scale."""
    notes: list[str]


def read_grades(cells: pd.Series, codes: Mapping[str, str], options: Options, path: str) -> Grades:
    """Read the cells by the study's scale. `codes` has a statistics file's codes."""
    counts = cells.value_counts(sort=False).drop("", errors="ignore").to_dict()
    rule = options.relevant
    stated = Stated(
        None if options.scale is None else parse_scale(options.scale, counts),
        options.unjudged,
        named_grades(rule, counts),
        rule is not None and names_numbers(rule),
    )
    scale = find_scale(counts, codes, stated)
    grades = in_order(set(scale.grades.values()), scale.order)
    if not grades:
        relevance = {}
    elif rule is None:
        relevance = _yes_or_no(cells, scale, grades, path)
    else:
        relevance = relevance_of(grades, rule, scale.order, path)

    is_off_scale = cells.isin(list(scale.off_scale))
    off_scale = [
        BadRow(line, f'grade "{_shown(text)}" {scale.off_scale[text]}')
        for line, text in cells[is_off_scale].items()
    ]
    notes = _notes(counts, scale, relevance) + _absent(stated, [*counts, *grades, *codes.values()])
    votes = {text: relevance[grade] for text, grade in scale.grades.items()}
    return Grades(
        cells.mask(cells.isin(list(scale.respelt)), cells.map(scale.respelt).to_numpy()),
        cells.map(votes).astype("boolean"),
        scale.order,
        off_scale,
        is_off_scale,
        _advice(scale, relevance, has_rule=rule is not None) if off_scale else "",
        notes,
    )


def _yes_or_no(cells: pd.Series, scale: Scale, grades: list[str], path: str) -> dict[str, bool]:
    """The relevance of each grade in a study without `--relevant`."""
    if others := [text for text, grade in scale.grades.items() if grade_key(grade) not in (0, 1)]:
        line, text = next(iter(cells[cells.isin(others)].items()))
        example = relevant_option(grades)
        if scale.off_scale:
            example += f" {_unjudged_option(scale.off_scale)}"
        raise InputError(
            f'{path}, line {line}: grade "{_shown(text)}" is not 0/1, yes/no or true/false. '
            f"The grades are: {shortened(grades)}.\n"
            f"Say which of them are relevant, for example with {example}"
        )
    return {grade: grade_key(grade) == 1 for grade in grades}


def _advice(scale: Scale, relevance: Mapping[str, bool], *, has_rule: bool) -> str:
    """The options that settle the values off the scale, ready to paste into a shell."""
    lines = [f"If such values mean no answer, add {_unjudged_option(scale.off_scale)}"]
    relevant = [grade for grade in relevance if relevance[grade]]
    values = [grade for grade in relevance if not relevance[grade]] + [*scale.off_scale, *relevant]
    if len(values) > 1 and (are_numbers(values) or _are_few_and_short(scale.off_scale)):
        option = scale_option(values)
        if not has_rule:
            option += f" {relevant_option(relevant or values)}"
        lines.append(f"If they are grades, state the whole scale in its order, as in {option}")
    return "\n".join([*lines, "Otherwise correct them, or choose the rows to read with --rows."])


def _unjudged_option(values: Collection[str]) -> str:
    if _are_few_and_short(values) and not any("," in value for value in values):
        return f"--unjudged={shlex.quote(','.join(sorted(values)))}"
    return "--off-scale unjudged"


def _are_few_and_short(values: Collection[str]) -> bool:
    return len(values) <= _VALUES_NAMED and all(len(value.split()) < 4 for value in values)


def _notes(counts: Mapping[str, int], scale: Scale, relevance: Mapping[str, bool]) -> list[str]:
    """Say how each value was read."""
    relevant = shortened([grade for grade in relevance if relevance[grade]])
    others = shortened([grade for grade in relevance if not relevance[grade]])
    notes = [f"Relevant grades: {relevant or 'none'}. Not relevant: {others or 'none'}."]
    if respelt := [f'"{_shown(text)}" as {grade}' for text, grade in scale.respelt.items()]:
        notes.append(f"Grades read: {shortened(respelt)}.")
    if no_answers := sorted(counts.keys() - scale.grades.keys() - scale.off_scale.keys()):
        counted = [f'"{_shown(text)}" ({counts[text]:,})' for text in no_answers]
        notes.append(f"Read as no answer: {shortened(counted)}.")
    return notes


def _absent(stated: Stated, values: list[str]) -> list[str]:
    """Name the grades that an option lists, and that no row has."""
    notes = []
    for option, listed in (("--relevant", stated.relevant), ("--unjudged", stated.unjudged)):
        present = set(map(grade_key, values)) if listed else set()
        if absent := [grade for grade in listed if grade_key(grade) not in present]:
            notes.append(f"No row has these grades that {option} lists: {', '.join(absent)}.")
    return notes


def _shown(text: str) -> str:
    """A model's whole answer may stand in a cell."""
    return shorten(text, _LONGEST_VALUE_SHOWN, placeholder=" ...") if " " in text else text
