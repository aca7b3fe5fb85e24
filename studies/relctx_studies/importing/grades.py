"""Converting a study's own grades to relevant or not relevant."""

import difflib
import operator
import re
from collections.abc import Callable

import pandas as pd

from relctx_files.errors import InputError
from relctx_files.tables import BadRow
from relctx_studies.values import FLAGS, NOT_GIVEN, as_number, natural_order, spelling_key

_BINARY: dict[object, bool] = {1: True, 0: False}
_THRESHOLD = re.compile(r"\s*(>=|<=|>|<)(.*)")
_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}

RelevanceTest = Callable[[str], bool | None]
"""A function that says whether a grade is relevant, or gives None for a grade off the scale."""


def read_relevance(
    grades: pd.Series, rule: str | None, path: str
) -> tuple[pd.Series, list[BadRow], list[str]]:
    """Apply the rule of `--relevant` to a column of grades.

    Return whether each row is relevant (NA if it is unjudged), the rows whose grade is off the
    scale, and notes for the user.
    """
    given = [grade for grade in grades.unique() if spelling_key(grade) not in NOT_GIVEN]
    scale = sorted(given, key=natural_order)
    notes: list[str] = []
    is_relevant: RelevanceTest
    if rule is None:
        is_relevant = _binary(grades, scale, path)
    elif found := _THRESHOLD.fullmatch(rule):
        is_relevant = _threshold(found[1], found[2])
    else:
        is_relevant, notes = _listed(rule, scale, path)

    relevance = {grade: is_relevant(grade) for grade in scale}
    off_scale = grades[grades.isin([grade for grade in scale if relevance[grade] is None])]
    bad_rows = [
        BadRow(line, f'grade "{grade}" is not a number, which --relevant "{rule}" needs')
        for line, grade in off_scale.items()
    ]
    relevant = _shortened_list([grade for grade in scale if relevance[grade] is True])
    others = _shortened_list([grade for grade in scale if relevance[grade] is False])
    notes.append(f"Relevant grades: {relevant or 'none'}. Not relevant: {others or 'none'}.")
    return grades.map(relevance).astype("boolean"), bad_rows, notes


def _grade_key(grade: str) -> object:
    """A key that is equal for `2` and `2.0`, for `Hot` and `hot`, and for `1`, `yes` and `true`."""
    number = as_number(FLAGS.get(spelling_key(grade), grade))
    return spelling_key(grade) if number is None else number


def _binary(grades: pd.Series, scale: list[str], path: str) -> RelevanceTest:
    """The test for a study without `--relevant`, whose grades must all mean yes or no."""
    others = [grade for grade in scale if _grade_key(grade) not in _BINARY]
    if others:
        line = grades.index[grades.isin(others)][0]
        numbers = sorted(n for grade in scale if (n := as_number(grade)) is not None)
        example = f"'>={numbers[len(numbers) // 2]}'" if len(numbers) == len(scale) else scale[-1]
        raise InputError(
            f'{path}, line {line}: grade "{grades[line]}" is not 0/1, yes/no or true/false. '
            f"The grades are: {_shortened_list(scale)}.\n"
            f"Say which of them are relevant, for example with --relevant {example}"
        )
    return lambda grade: _BINARY[_grade_key(grade)]


def _threshold(sign: str, text: str) -> RelevanceTest:
    """The test for a rule such as `>=2`."""
    bound = as_number(text.strip())
    if bound is None:
        raise InputError(f"--relevant: \"{text}\" is not a number.\nWrite it as in '>=2'.")
    compare = _COMPARISONS[sign]
    return lambda grade: None if (number := as_number(grade)) is None else compare(number, bound)


def _listed(rule: str, scale: list[str], path: str) -> tuple[RelevanceTest, list[str]]:
    """The test for a list such as `hot,medium`, and notes on listed grades that no row has.

    Such a grade is refused if it looks like a typing error, or if no listed grade occurs at all.
    """
    if comma := next((grade for grade in scale if "," in grade and grade in rule), None):
        raise InputError(
            f'--relevant "{rule}" could be a list, or hold the grade "{comma}".\n'
            "Write decimals with a point, or put a space after each comma of the list."
        )
    listed = [grade.strip() for grade in rule.split(",")]
    relevant = set(map(_grade_key, listed))
    present = set(map(_grade_key, scale))
    absent = [grade for grade in listed if _grade_key(grade) not in present]
    unlisted = [spelling_key(grade) for grade in scale if _grade_key(grade) not in relevant]
    for grade in absent:
        similar = difflib.get_close_matches(spelling_key(grade), unlisted, cutoff=0.75)
        if similar or absent == listed:
            raise InputError(
                f'{path}: no row has the grade "{grade}". The grades are: '
                f"{_shortened_list(scale)}.\nGive --relevant some of these, separated by commas."
            )
    notes = [f'No row has the grade "{grade}" that --relevant lists.' for grade in absent]
    return (lambda grade: _grade_key(grade) in relevant), notes


def _shortened_list(grades: list[str]) -> str:
    return ", ".join(grades if len(grades) <= 20 else [*grades[:10], "...", *grades[-10:]])
