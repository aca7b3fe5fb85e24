"""`--relevant`: which grades of a scale count as relevant."""

import difflib
import operator
import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal

from relctx_files.errors import InputError
from relctx_studies.importing.grades.scale import split_grades
from relctx_studies.importing.grades.texts import bare, grade_key, keys_of, written_number
from relctx_studies.values import are_numbers, as_number, natural_order, parse_numbers

_THRESHOLD = re.compile(r"\s*(>=|<=|>|<)(.*)")
_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_NEGATIVE_LABEL = re.compile(
    r"no\b|not|non|irr|un|dis|off|bad|poor|cold|low|junk|spam|ne[eij]n?\b|nicht|nie|n[aã]o\b"
)


def named_grades(rule: str | None, values: Collection[str]) -> list[str]:
    """The grades that the rule lists. A bound lists none."""
    is_list = rule is not None and not _THRESHOLD.fullmatch(rule)
    return split_grades("--relevant", rule or "", values) if is_list else []


def names_numbers(rule: str) -> bool:
    """Whether the rule's bound, or each grade of its list, is a number."""
    found = _THRESHOLD.fullmatch(rule)
    return are_numbers(map(str.strip, [found[2]] if found else rule.split(",")))


def in_order(grades: Collection[str], order: Collection[str]) -> list[str]:
    """The grades in the scale's order, if it has one."""
    return list(order) or sorted(grades, key=natural_order)


def relevance_of(
    grades: Sequence[str], rule: str, codes: Mapping[str, str], place: str
) -> dict[str, bool]:
    """Say whether each grade is relevant.

    If the grades are labels whose order is known, `codes` has them in it, with any numeric codes.
    """
    if found := _THRESHOLD.fullmatch(rule):
        steps, bound = _steps(grades, found[2].strip(), codes, place)
        return {grade: _COMPARISONS[found[1]](steps[grade], bound) for grade in grades}

    listed = named_grades(rule, grades)
    wanted = {key for grade in listed for key in keys_of(grade, written_number(grade))}
    keys = {grade: keys_of(grade, codes.get(grade)) for grade in grades}
    relevance = {grade: not wanted.isdisjoint(keys[grade]) for grade in grades}
    present = set().union(*keys.values())
    others = [bare(grade) for grade in grades if not relevance[grade] and as_number(grade) is None]
    for grade in listed or [rule]:
        is_mistyped = difflib.get_close_matches(bare(grade), others, cutoff=0.75)
        is_absent = present.isdisjoint(keys_of(grade, written_number(grade)))
        if is_absent and (is_mistyped or not any(relevance.values())):
            raise InputError(
                f'{place}: no row has the grade "{grade}". The grades are: '
                f"{shortened(grades)}.\nGive --relevant some of these, separated by commas."
            )
    return relevance


def _steps(
    grades: Sequence[str], bound: str, codes: Mapping[str, str], place: str
) -> tuple[dict[str, Decimal], Decimal]:
    """The place of each grade on the scale, and that of the bound: a number, or a label."""
    if (number := as_number(bound)) is None:
        positions = {label: Decimal(position) for position, label in enumerate(codes)}
        for label, position in positions.items():
            if grade_key(label) == grade_key(bound):
                return positions, position
        raise InputError(
            f'--relevant: "{bound}" is not a number, nor a label whose place on the scale is '
            "known.\nWrite it as in '>=2', or give the labels in order with --scale."
        )
    numbers = parse_numbers(codes.get(grade) or grade for grade in grades)[0]
    steps = {}
    for grade in grades:
        if (code := codes.get(grade) or grade) not in numbers:
            raise InputError(
                f'{place}: the grade "{grade}" is not a number, which the bound {bound} needs.\n'
                f"List the relevant grades, as in {relevant_option(grades)}"
            )
        steps[grade] = numbers[code]
    return steps, number


def relevant_option(grades: Sequence[str]) -> str:
    """A `--relevant` that works for these grades, to paste into a shell."""
    if are_numbers(grades):
        example = f">={grades[len(grades) // 2]}"
    else:
        example = (positive_labels(grades) or grades)[-1]
    return f"--relevant {shlex.quote(example)}"


def positive_labels(grades: Sequence[str]) -> list[str]:
    """The labels that do not begin as "not relevant", "bad" or "cold" do."""
    return [grade for grade in grades if not _NEGATIVE_LABEL.match(bare(grade))]


def shortened(grades: Sequence[str]) -> str:
    return ", ".join(grades if len(grades) <= 20 else [*grades[:10], "...", *grades[-10:]])
