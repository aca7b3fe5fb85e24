"""From a study's own grades to relevant or not."""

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

Verdict = Callable[[str], bool | None]
"""Whether a grade is relevant; None if it is not on the scale."""


def judge(
    grades: pd.Series, rule: str | None, path: str
) -> tuple[pd.Series, list[BadRow], list[str]]:
    """Whether each row is relevant (NA if unjudged), the rows off the scale, and notes."""
    scale = sorted(
        (g for g in grades.unique() if spelling_key(g) not in NOT_GIVEN), key=natural_order
    )
    notes: list[str] = []
    verdict: Verdict
    if rule is None:
        verdict = _binary(grades, scale, path)
    elif found := _THRESHOLD.fullmatch(rule):
        verdict = _threshold(found[1], found[2])
    else:
        verdict, notes = _listed(rule, scale, path)

    verdicts = {grade: verdict(grade) for grade in scale}
    off_scale = grades[grades.isin([grade for grade in scale if verdicts[grade] is None])]
    bad_rows = [
        BadRow(line, f'grade "{grade}" is not a number, which --relevant "{rule}" needs')
        for line, grade in off_scale.items()
    ]
    relevant, others = (
        _some([grade for grade in scale if verdicts[grade] is side]) or "none"
        for side in (True, False)
    )
    notes.append(f"Relevant grades: {relevant}. Not relevant: {others}.")
    return grades.map(verdicts).astype("boolean"), bad_rows, notes


def _key(grade: str) -> object:
    """The same for `2` and `2.0`, for `Hot` and `hot`, and for `1`, `yes` and `true`."""
    number = as_number(FLAGS.get(spelling_key(grade), grade))
    return spelling_key(grade) if number is None else number


def _binary(grades: pd.Series, scale: list[str], path: str) -> Verdict:
    others = [grade for grade in scale if _key(grade) not in _BINARY]
    if others:
        line = grades.index[grades.isin(others)][0]
        numbers = sorted(n for grade in scale if (n := as_number(grade)) is not None)
        example = f"'>={numbers[len(numbers) // 2]}'" if len(numbers) == len(scale) else scale[-1]
        raise InputError(
            f'{path}, line {line}: grade "{grades[line]}" is not 0/1, yes/no or true/false. '
            f"The grades are: {_some(scale)}.\n"
            f"Say which of them are relevant, for example with --relevant {example}"
        )
    return lambda grade: _BINARY[_key(grade)]


def _threshold(sign: str, text: str) -> Verdict:
    bound = as_number(text.strip())
    if bound is None:
        raise InputError(f"--relevant: \"{text}\" is not a number.\nWrite it as in '>=2'.")
    compare = _COMPARISONS[sign]
    return lambda grade: None if (number := as_number(grade)) is None else compare(number, bound)


def _listed(rule: str, scale: list[str], path: str) -> tuple[Verdict, list[str]]:
    """A listed grade that no row has is refused if it looks like a slip, and noted otherwise."""
    if comma := next((grade for grade in scale if "," in grade and grade in rule), None):
        raise InputError(
            f'--relevant "{rule}" could be a list, or hold the grade "{comma}".\n'
            "Write decimals with a point, or put a space after each comma of the list."
        )
    listed = [grade.strip() for grade in rule.split(",")]
    relevant = set(map(_key, listed))
    present = set(map(_key, scale))
    absent = [grade for grade in listed if _key(grade) not in present]
    unlisted = [spelling_key(grade) for grade in scale if _key(grade) not in relevant]
    for grade in absent:
        if absent == listed or difflib.get_close_matches(
            spelling_key(grade), unlisted, cutoff=0.75
        ):
            raise InputError(
                f'{path}: no row has the grade "{grade}". The grades are: {_some(scale)}.\n'
                "Give --relevant some of these, separated by commas."
            )
    notes = [f'No row has the grade "{grade}" that --relevant lists.' for grade in absent]
    return (lambda grade: _key(grade) in relevant), notes


def _some(grades: list[str]) -> str:
    return ", ".join(grades if len(grades) <= 20 else [*grades[:10], "...", *grades[-10:]])
