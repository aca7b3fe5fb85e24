"""A study's scale. Only a value that is on it is a vote."""

import math
import re
import shlex
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from relctx_files.errors import InputError
from relctx_studies.importing.grades.standing_out import (
    NO_ANSWER,
    are_amounts,
    coded_failures,
    far_numbers,
    odd_labels,
)
from relctx_studies.importing.grades.texts import (
    GradeKey,
    bare,
    grade_key,
    keys_of,
    leading_number,
    says_no_answer,
    written_number,
)
from relctx_studies.values import (
    FLAGS,
    are_numbers,
    as_number,
    is_whole,
    natural_order,
    ordered_numbers,
    parse_numbers,
)

_RANGE = re.compile(r"\s*(\S+?)\s*\.\.\s*(\S+)\s*")
_STEPS_OF_A_RATING = range(2, 11)
"""A range of this length, such as 1..5, has only whole numbers. 0..1 and 0..100 have fractions."""
_YES_AND_NO: dict[GradeKey, str] = {Decimal(1): "yes", Decimal(0): "no"}


@dataclass(frozen=True)
class Range:
    """A scale that is stated by its ends."""

    low: Decimal
    high: Decimal
    has_fractions: bool

    def __contains__(self, number: Decimal) -> bool:
        return self.low <= number <= self.high and (self.has_fractions or is_whole(number))


@dataclass(frozen=True)
class Stated:
    """What the user has said about the grades."""

    scale: Range | Sequence[str] | None = None
    unjudged: Collection[str] = ()
    relevant: Collection[str] = ()
    """The grades that `--relevant` names, which are on the scale if no `--scale` says otherwise."""
    means_numbers: bool = False
    """Whether `--relevant` speaks of numbers, and not of labels."""


@dataclass(frozen=True)
class Scale:
    """How each text of a column is read. A text that is in neither mapping means no answer."""

    grades: dict[str, str]
    """The grade that is stored for each text on the scale."""
    off_scale: dict[str, str]
    """Why each other text is not on it."""
    order: dict[str, str] = field(default_factory=dict)
    """Labels whose order is known, each with its numeric code or a blank."""

    @cached_property
    def respelt(self) -> dict[str, str]:
        """The texts that are stored in another spelling."""
        return {text: grade for text, grade in self.grades.items() if text != grade}


def parse_scale(text: str, values: Collection[str]) -> Range | list[str]:
    """Read `--scale`. `values` are the texts that occur, since a label may hold a comma."""
    if found := _RANGE.fullmatch(text):
        ends = [number for end in found.groups() if (number := as_number(end)) is not None]
        if len(set(ends)) == 2:
            low, high = sorted(ends)
            is_rating = high - low in _STEPS_OF_A_RATING and "." not in "".join(found.groups())
            return Range(low, high, has_fractions=not is_rating)
    labels = split_grades("--scale", text, values)
    if len(set(map(grade_key, labels))) < max(2, len(labels)):
        raise InputError(
            f'--scale is "{text}".\nGive two ends, as in --scale 1..5, or different grades in '
            "their order, as in --scale cold,medium,hot"
        )
    return labels


def split_grades(option: str, text: str, values: Collection[str]) -> list[str]:
    """Split a list of grades at its commas, except those within a value such as `Yes, fully`."""
    whole = sorted((value for value in values if "," in value and value in text), key=len)
    for value in whole:
        if as_number(value) is not None:
            raise InputError(
                f'{option} "{text}" could be a list, or hold the grade "{value}".\n'
                "Write decimals with a point, or put a space after each comma of the list."
            )
    item = "|".join([*map(re.escape, reversed(whole)), "[^,]*"])
    items = re.findall(rf"\s*({item})\s*(?:,|$)", text)
    return [grade.strip() for grade in items if grade.strip()]


def find_scale(counts: Mapping[str, int], codes: Mapping[str, str], stated: Stated) -> Scale:
    """Read the texts of a column, given the rows that have each, and a statistics file's codes."""
    texts = [text for text in counts if as_number(text) is None]
    codes = {text: code for text in texts if (code := written_number(text))} | dict(codes)
    codes |= _leading_codes(counts, texts, codes)
    unjudged = _unjudged(counts, texts, codes, stated)
    counts = {text: count for text, count in counts.items() if text not in unjudged}
    if isinstance(stated.scale, Sequence):
        return _listed_scale(counts, codes, stated.scale)
    written = (text for text in counts if as_number(text) is not None or _is_dressed(text, codes))
    has_numbers = 2 * sum(map(counts.__getitem__, written)) > sum(counts.values())
    names_yes_or_no = any(bare(grade) in FLAGS for grade in stated.relevant)
    if stated.scale or stated.means_numbers or (has_numbers and not names_yes_or_no):
        return _numeric_scale(counts, codes, stated)
    return _labelled_scale(counts, codes, stated)


def _leading_codes(
    counts: Mapping[str, int], texts: list[str], codes: Mapping[str, str]
) -> dict[str, str]:
    """The codes of labels such as "5 very useful" or "2 stars".

    A remark may begin with a number too. So a label must recur, and be alone in having its number.
    """
    found = {text: code for text in texts if text not in codes and (code := leading_number(text))}
    if not found:
        return {}
    uses = Counter(as_number(found.get(text) or codes.get(text, text)) for text in counts)
    return {
        text: code
        for text, code in found.items()
        if counts[text] > 1 and uses[as_number(code)] == 1
    }


def _is_dressed(text: str, codes: Mapping[str, str]) -> bool:
    """Whether the text is only a number in some dress, and no label with a code."""
    return codes.get(text) == bare(text)


def _unjudged(
    counts: Mapping[str, int], texts: list[str], codes: Mapping[str, str], stated: Stated
) -> set[str]:
    """The texts that mean no answer, because `--unjudged` lists them or because they say so."""
    named = {*stated.relevant, *(stated.scale if isinstance(stated.scale, Sequence) else ())}
    are_grades = set(map(grade_key, named))
    found = {text for text in texts if says_no_answer(text) and grade_key(text) not in are_grades}
    # Python writes None for no value. Beside labels such as low and high, it is the lowest grade.
    if "none" not in are_grades and (stated.scale or not are_amounts(list(map(bare, texts)))):
        found.add("None")
    if listed := set(map(grade_key, stated.unjudged)):
        found.update(text for text in counts if listed.intersection(keys_of(text, codes.get(text))))
    return found


def _listed_scale(
    counts: Mapping[str, int], codes: Mapping[str, str], labels: Sequence[str]
) -> Scale:
    by_key = {grade_key(label): label for label in labels}
    grades, off_scale, order = {}, {}, dict.fromkeys(labels, "")
    for text in counts:
        keys = keys_of(text, codes.get(text))
        if label := next((by_key[key] for key in keys if key in by_key), None):
            grades[text] = label
            order[label] = codes.get(text, order[label])
        else:
            off_scale[text] = "is not one of the grades of --scale"
    return Scale(grades, off_scale, {} if ordered_numbers(labels) else order)


def _numeric_scale(counts: Mapping[str, int], codes: Mapping[str, str], stated: Stated) -> Scale:
    grades = {text: codes.get(text, text) for text in counts}
    numbers, unread = parse_numbers(grades.values())
    named = set(map(grade_key, stated.relevant))
    if isinstance(stated.scale, Range):
        apart = {number for number in numbers.values() if number not in stated.scale}
        why = "is not one of the grades of --scale"
    else:
        rows: Counter[Decimal] = Counter()
        for text, grade in grades.items():
            if grade in numbers:
                rows[numbers[grade]] += counts[text]
        apart, why = far_numbers(rows) - named, "lies apart from the other grades"
    is_binary = set(numbers.values()) - apart <= _YES_AND_NO.keys()
    off_scale = {}
    for text, grade in grades.items():
        if numbers.get(grade) in apart:
            off_scale[text] = why
        elif grade not in numbers and is_binary and grade_key(text) in _YES_AND_NO:
            grades[text] = str(grade_key(text))
        elif grade not in numbers:
            is_unclear = as_number(grade) is not None
            off_scale[text] = f"is unclear, as {unread[grade]}" if is_unclear else "is not a number"
    if not stated.scale and codes:
        steps = {text: numbers[grades[text]] for text in grades if text not in off_scale}
        failures = (text for text in coded_failures(steps) if steps[text] not in named)
        off_scale |= dict.fromkeys(failures, NO_ANSWER)
    return Scale({text: grades[text] for text in grades if text not in off_scale}, off_scale)


def _labelled_scale(counts: Mapping[str, int], codes: Mapping[str, str], stated: Stated) -> Scale:
    """The labels that occur, each in its commonest spelling, less those that stand out."""
    labels = {text: _label(text) for text in sorted(counts, key=lambda t: (-counts[t], len(t), t))}
    rows: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for text, label in labels.items():
        rows[label] += counts[text]
        spellings.setdefault(label, text)
    named = set(map(_label, stated.relevant))
    reasons = odd_labels(rows, named)
    for label in rows.keys() - named:
        if as_number(label) is not None:
            reasons[label] = "is a number among labels"
    grades = {text: spellings[label] for text, label in labels.items() if label not in reasons}
    off_scale = {text: reasons[label] for text, label in labels.items() if label in reasons}
    order = {}
    if grades and are_numbers(codes.get(grade, "") for grade in grades.values()):
        ordered = sorted(set(grades.values()), key=lambda grade: natural_order(codes[grade]))
        order = {grade: codes[grade] for grade in ordered}
    return Scale(grades, off_scale, order)


def _label(text: str) -> str:
    """The bare label, in which 1 and true are yes."""
    return _YES_AND_NO.get(grade_key(text)) or bare(text)


def scale_option(values: Sequence[str]) -> str:
    """A `--scale` that holds all the values, to paste into a shell."""
    numbers = sorted(set(parse_numbers(values)[0].values()))
    if len(numbers) > 1 and are_numbers(values):
        point = "" if all(map(is_whole, numbers)) else ".0"
        low, high = math.floor(numbers[0]), math.ceil(numbers[-1])
        return f"--scale={low}{point}..{high}{point}"
    distinct = {grade_key(value): value for value in values}
    return f"--scale={shlex.quote(', '.join(distinct.values()))}"
