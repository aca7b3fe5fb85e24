"""Converting a study's own grades to relevant or not relevant."""

import difflib
import operator
import re
import shlex
from collections.abc import Callable, Sequence
from decimal import Decimal

import pandas as pd

from relctx_files.errors import InputError
from relctx_files.tables import BadRow
from relctx_studies.importing.notes import Caution
from relctx_studies.values import (
    FLAGS,
    NOT_GIVEN,
    as_number,
    natural_order,
    parse_numbers,
    spelling_key,
)

_BINARY: dict[object, bool] = {1: True, 0: False}
_THRESHOLD = re.compile(r"\s*(>=|<=|>|<)(.*)")
_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_NINES = re.compile(r"-?9+")
_NEGATIVE_LABEL = re.compile(r"no\b|not|non|irr|un|off|bad|poor|cold|low|junk|spam")
_MOST_CODES = 4

RelevanceTest = Callable[[str], bool | None]
"""A function that says whether a grade is relevant, or gives None for a grade off the scale."""


def read_relevance(
    grades: pd.Series, rule: str | None, path: str, unjudged: Sequence[str] = ()
) -> tuple[pd.Series, list[BadRow], list[str]]:
    """Apply the rule of `--relevant` to a column of grades.

    Return whether each row is relevant (NA if it is unjudged), the rows whose grade is off the
    scale, and notes for the user. `unjudged` lists the codes that stand for no grade.
    """
    given = [grade for grade in grades.unique() if spelling_key(grade) not in NOT_GIVEN]
    codes, present = set(map(_grade_key, unjudged)), set(map(_grade_key, given))
    scale = sorted((grade for grade in given if _grade_key(grade) not in codes), key=natural_order)
    reasons = {
        grade: f"the grade {grade} holds several labels"
        for grade in scale
        if grade.startswith(('["', "[{"))
    }
    scale = [grade for grade in scale if grade not in reasons]
    notes: list[str] = []
    is_relevant: RelevanceTest
    if rule is None:
        is_relevant = _binary(grades, scale, path)
    elif found := _THRESHOLD.fullmatch(rule):
        numbers, unread = parse_numbers(scale)
        is_relevant = _threshold(found[1], found[2], numbers)
        for grade, reason in unread.items():
            if as_number(grade) is None:
                reason = f'grade "{grade}" is not a number, which --relevant "{rule}" needs'
            reasons[grade] = reason
    else:
        is_relevant, notes = _listed(rule, scale, path)

    relevance = {grade: is_relevant(grade) for grade in scale}
    off_scale = grades[grades.isin(list(reasons))]
    bad_rows = [BadRow(line, reasons[grade]) for line, grade in off_scale.items()]
    relevant = _shortened_list([grade for grade in scale if relevance[grade] is True])
    others = _shortened_list([grade for grade in scale if relevance[grade] is False])
    notes.append(f"Relevant grades: {relevant or 'none'}. Not relevant: {others or 'none'}.")
    if absent := [code for code in unjudged if _grade_key(code) not in present]:
        notes.append(f"No row has these grades that --unjudged lists: {', '.join(absent)}.")
    if far := _far_off(scale):
        rows = grades.index[grades.isin(far)]
        notes.append(
            Caution(
                f"Grades far off the scale count as votes: {', '.join(far)}, in {len(rows)} of "
                f"{len(grades)} rows, first on line {rows[0]}. If they mean no answer, import with "
                f"--unjudged {shlex.quote(','.join([*unjudged, *far]))}"
            )
        )
    return grades.map(relevance).astype("boolean"), bad_rows, notes


def names_numbers(rule: str) -> bool:
    """Whether a rule of `--relevant` is a bound or a list of numbers, and not a list of labels."""
    is_listed = all(as_number(grade.strip()) is not None for grade in rule.split(","))
    return is_listed or _THRESHOLD.fullmatch(rule) is not None


def _far_off(scale: list[str]) -> list[str]:
    """The numeric grades that look like codes for no answer, such as -999 on a scale of 1 to 5.

    The scale grows from the two numbers nearest to zero, by steps of at most twice its length.
    Nines are the usual codes, so the step to 9 or 99 must be shorter than the scale.
    """
    numbers = parse_numbers(scale)[0]
    ascending = sorted(set(numbers.values()), key=abs)
    if len(ascending) < 3:
        return []
    low, high = sorted(ascending[:2])
    far: set[Decimal] = set()
    for number in ascending[2:]:
        step, length = max(low - number, number - high), max(high - low, Decimal(1))
        is_nines = _NINES.fullmatch(f"{number.normalize():f}") is not None
        if step > 2 * length or (is_nines and step >= max(length, Decimal(3))):
            far.add(number)
        else:
            low, high = min(low, number), max(high, number)
    far = {number for number in far if not low <= number <= high}
    return [grade for grade in numbers if numbers[grade] in far] if len(far) <= _MOST_CODES else []


def _grade_key(grade: str) -> object:
    """A key that is equal for `2` and `2.0`, for `Hot` and `hot`, and for `1`, `yes` and `true`."""
    number = as_number(FLAGS.get(spelling_key(grade), grade))
    return spelling_key(grade) if number is None else number


def _binary(grades: pd.Series, scale: list[str], path: str) -> RelevanceTest:
    """The test for a study without `--relevant`, whose grades must all mean yes or no."""
    others = [grade for grade in scale if _grade_key(grade) not in _BINARY]
    if others:
        line, grade = next(iter(grades[grades.isin(others)].items()))
        raise InputError(
            f'{path}, line {line}: grade "{grade}" is not 0/1, yes/no or true/false. '
            f"The grades are: {_shortened_list(scale)}.\n{_advice(scale)}"
        )
    return lambda grade: _BINARY[_grade_key(grade)]


def _advice(scale: list[str]) -> str:
    """Suggest options that work for these grades, and can be pasted into a shell."""
    far = _far_off(scale)
    rest = [grade for grade in scale if grade not in far]
    unjudged = f"--unjudged {shlex.quote(','.join(far))}"
    if all(_grade_key(grade) in _BINARY for grade in rest):
        return f"Say which are relevant with --relevant, or which mean no answer, as in {unjudged}"
    if all(as_number(grade) is not None for grade in rest):
        example = f">={rest[len(rest) // 2]}"
    else:
        positive = [grade for grade in rest if not _NEGATIVE_LABEL.match(spelling_key(grade))]
        example = (positive or rest)[-1]
    options = f"--relevant {shlex.quote(example)}" + (f" {unjudged}" if far else "")
    return f"Say which of them are relevant, for example with {options}"


def _threshold(sign: str, text: str, numbers: dict[str, Decimal]) -> RelevanceTest:
    """The test for a rule such as `>=2`. `numbers` holds the value of each numeric grade."""
    bound = as_number(text.strip())
    if bound is None:
        raise InputError(f"--relevant: \"{text}\" is not a number.\nWrite it as in '>=2'.")
    compare = _COMPARISONS[sign]
    return lambda grade: compare(numbers[grade], bound) if grade in numbers else None


def _split_list(rule: str, scale: list[str]) -> list[str]:
    """Split a list of grades at its commas, except those within a label such as `Yes, fully`."""
    whole, rest = [], rule
    with_commas = [grade for grade in scale if "," in grade and grade in rule]
    for grade in sorted(with_commas, key=len, reverse=True):
        if as_number(grade) is not None:
            raise InputError(
                f'--relevant "{rule}" could be a list, or hold the grade "{grade}".\n'
                "Write decimals with a point, or put a space after each comma of the list."
            )
        if grade in rest:
            whole.append(grade)
            rest = rest.replace(grade, "")
    return whole + [grade.strip() for grade in rest.split(",") if grade.strip() or not whole]


def _listed(rule: str, scale: list[str], path: str) -> tuple[RelevanceTest, list[str]]:
    """The test for a list such as `hot,medium`, and notes on listed grades that no row has.

    Such a grade is refused if it looks like a typing error, or if no listed grade occurs at all.
    """
    listed = _split_list(rule, scale)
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
