"""What the text of one grade plainly means, however a person or a model has dressed it."""

import re
from decimal import Decimal

from relctx_studies.values import FLAGS, NOT_GIVEN, as_number, spelling_key

GradeKey = Decimal | str

_DRESS = " *_`\"'“”\u2018\u2019#.!()[]{}"
"""Markdown, quotes and brackets around a grade, and the end of its sentence."""
_INTRODUCTION = re.compile(
    r"(?:(?:final|overall|relevance)[ _])*"
    r"(?:score|rating|grade|relevance|label|answer|judge?ment|level|category)"
    r"[*_\"' ]*[:=][*_\"' ]*"
)
_NUMBERED_LABEL = re.compile(
    r"(?P<code>[-+\u2212]?\d+) ?(?:[-\u2013\u2014:=(]|[.)] ) ?(?P<label>[^\W\d_]\D*)"
    r"|(?P<first>\D+) \((?P<last>[-+\u2212]?\d+)"
)
"""As in "3 - highly relevant" or "highly relevant (3)", whose last bracket is gone already."""
_LEADING_NUMBER = re.compile(r"(-?\d+)(?: [^\W\d_]+){1,4}")
_NTCIR_LEVEL = re.compile(r"l(\d)")
_MOST_LABEL_WORDS = 5
_WORD_GAP = re.compile(r"(?<=[^\W\d_])[-_](?=[^\W\d_])")
_NO_ANSWER = re.compile(
    r"-+|\?+|nil|undefined|missing|blank|skip(?:ped)?|un(?:judged|rated|labell?ed|answered)"
    r"|not (?:judged|rated|labell?ed|answered|applicable|available)|no (?:answer|response|opinion)"
    r"|(?:i )?(?:(?:don'?t|do not) know|(?:can'?t|can ?not) (?:judge|say|tell))"
    r"|(?:i )?prefer not to (?:say|answer)|keine angabe|weiss nicht|(?:je )?ne sais pas|no s[ée]"
)


def bare(text: str) -> str:
    """The grade in one spelling, without its dress or an introduction such as "Score:"."""
    key = spelling_key(text).replace("\u2019", "'")
    if as_number(key) is not None:
        return key
    inner = _undressed(key)
    if found := _INTRODUCTION.match(inner):
        inner = _undressed(inner[found.end() :])
    return _WORD_GAP.sub(" ", inner) or key


def _undressed(text: str) -> str:
    return text.lstrip(_DRESS.replace(".", "")).rstrip(_DRESS)  # A first point is a decimal one.


def grade_key(text: str) -> GradeKey:
    """A key that is equal for `2` and `**2.0**`, for `Hot` and `hot.`, and for `1` and `yes`."""
    if (number := as_number(text)) is not None:
        return number
    label = bare(text)
    number = as_number(FLAGS.get(label, label))
    return label if number is None else number


def keys_of(text: str, code: str | None) -> list[GradeKey]:
    """An option may name a value by its label, or by its code."""
    return [grade_key(text), grade_key(code)] if code else [grade_key(text)]


def written_number(text: str) -> str | None:
    """The number that a text such as "Score: 2", "L2" or "2 - fairly" stands for."""
    label = bare(text)
    if as_number(label) is not None:
        return label
    if found := _NTCIR_LEVEL.fullmatch(label):
        return found[1]
    return _number_and_label(label)[0]


def leading_number(text: str) -> str | None:
    """The number before a few words, with no mark between, as in "5 very useful"."""
    found = _LEADING_NUMBER.fullmatch(bare(text))
    return found[1] if found else None


def says_no_answer(text: str) -> bool:
    """Whether the text is a known way to say that no grade was given, as is "9 - don't know"."""
    label = _number_and_label(bare(text))[1]
    if _LEADING_NUMBER.fullmatch(label):
        label = label.partition(" ")[2]
    return label in NOT_GIVEN or _NO_ANSWER.fullmatch(label) is not None


def _number_and_label(text: str) -> tuple[str | None, str]:
    """Split a short label from its number. A longer text may be the first item of a list."""
    if found := _NUMBERED_LABEL.fullmatch(text):
        label = found["label"] or found["first"]
        if len(label.split()) <= _MOST_LABEL_WORDS:
            return found["code"] or found["last"], label
    return None, text
