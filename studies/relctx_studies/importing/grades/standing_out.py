"""The values that stand out from a study's grades, and so are not taken to be on its scale."""

import re
from collections.abc import Collection, Mapping
from decimal import Decimal
from difflib import SequenceMatcher

from relctx_studies.importing.grades.texts import bare
from relctx_studies.values import is_whole

NO_ANSWER = "may mean that there is no answer"

_CODE_FOR_NO_ANSWER = re.compile(r"-?(?:9+[678]?|([678])\1+)|-[678]|8")
_LARGEST_DIGIT = 9
_MOST_STRAYS = 2
_MOST_STEPS = 11
_JUNK_IN_QRELS = -2

_FAILURE = re.compile(
    r"\b(?:time ?out|timed out|error|exception|invalid|refus(?:ed|al)|declined?|unknown|unsure"
    r"|not sure|undecided|unable|sorry|apologi[sz]e|i can ?not|i can't|as an ai|none"
    r"|can ?not (?:be|determine)|tbd|to ?do|pending|dk|idk|blocked|not found"
    r"|no (?:idea|clue|comment))\b"
)
"""Words that usually say that there is no answer, but that some studies use as a grade."""
_AMOUNT = re.compile(
    r"\b(?:low|little|few|slight|weak|minor|mild|marginal|some|part|fair|medium|moderate|high|much"
    r"|most|many|major|strong|full|complete|perfect|all)"
)
_QUALIFIER = re.compile(
    r"\w+ly|\W*|\w|no[nrt]?|neither|very|quite|rather|too|more|less|bit|half|at|to|on|off|but|and|or"
)
"""Words that, like amounts, make one grade of another."""
_VERB = re.compile(r"\b(?:is|are|was|seems|appears)\b")
_MARKUP = re.compile(r"<\w+>|^(?:ref|value|num|name\?|div/0)$")
"""A model's tags, or what is left of a spreadsheet's error such as #REF!."""
_BETWEEN_YES_AND_NO = re.compile(r"maybe|perhaps|possibly|neutral|part(?:ly|ial|ially)|some\w+")
_OTHER_MEANING = re.compile(r"(?:un|i[nmlr]|non?|not|n|dis|mis|semi)?\|(?:e?r|e?st)?")
"""What turns a word, shown as |, into another grade: relevant and irrelevant, high and higher."""
_LEAST_LIKENESS = 0.75
_SHORT_WORD = 5
_LEAST_WORDS_OF_A_SENTENCE = 6
_LABELS_COMPARED = 30


def far_numbers(counts: Mapping[Decimal, int]) -> set[Decimal]:
    """The numbers that lie apart from the others. `counts` gives the rows that have each number.

    Sliders and magnitude estimates have large gaps too. So a number must be a usual code for no
    answer, or a lone negative one, or lie far beyond a scale whose top is well used.
    """
    far = _codes_apart(counts)
    rest = {number: count for number, count in counts.items() if number not in far}
    return far | _lone_negative(rest) | _beyond_the_top(rest)


def _codes_apart(counts: Mapping[Decimal, int]) -> set[Decimal]:
    """Codes such as -999 or 99 beyond much smaller grades, and 8 or 9 after a gap."""
    whole = filter(is_whole, counts)
    codes = {number for number in whole if _CODE_FOR_NO_ANSWER.fullmatch(str(int(number)))}
    if not (rest := counts.keys() - codes):
        return set()
    low, high = min(rest), max(rest)
    has_every_step = len(rest) == high - low + 1 > 1
    far = set()
    for code in codes:
        if 0 < code <= _LARGEST_DIGIT:
            # With five rows of 9, a scale that ran to 9 would also have an 8.
            has_gap = code - high > 2 or (code - high == 2 and 8 not in counts and counts[code] > 4)
            is_apart = has_every_step and has_gap and 3 * counts[code] <= sum(counts.values())
        else:
            is_far_below_zero = low >= 0 and code <= -_LARGEST_DIGIT
            is_apart = is_far_below_zero or abs(code) >= 5 * max(high, -low, Decimal(1))
        if is_apart:
            far.add(code)
    return far


def _lone_negative(numbers: Collection[Decimal]) -> set[Decimal]:
    """A code such as -1 beside a scale from 1 up, or beside a slider. -1, 0, 1, 2 is a scale."""
    negatives = {number for number in numbers if number < 0}
    if len(negatives) != 1 or not is_whole(negative := min(negatives)):
        return set()
    others = len(numbers) - 1
    is_apart = others > 10 or (others > 2 and (0 not in numbers or negative < _JUNK_IN_QRELS))
    return negatives if is_apart and negative != _JUNK_IN_QRELS else set()


def _beyond_the_top(counts: Mapping[Decimal, int]) -> set[Decimal]:
    """Rare numbers, such as 44, further from a scale than the scale is long.

    There may be more than two only beyond a short scale, which must then have nearly all the rows.
    """
    ascending = sorted(counts)
    for size in range(2, len(ascending)):
        are_few = len(ascending) - size <= _MOST_STRAYS
        if size > _MOST_STEPS and not are_few:
            continue
        scale, strays = ascending[:size], ascending[size:]
        rarity = 4 if are_few else 10
        length = scale[-1] - scale[0]
        upper_half = {int(number) for number in scale if 2 * (number - scale[0]) >= length}
        if (
            strays[0] - scale[-1] > max(length + 1, Decimal(3))
            and all(map(is_whole, scale))
            and 3 * len(upper_half) >= 2 * (length // 2 + 1)
            and rarity * sum(counts[number] for number in strays) <= sum(counts.values())
        ):
            return set(strays)
    return set()


def coded_failures(numbers: Mapping[str, Decimal]) -> set[str]:
    """Labels such as "6 - refused", given their numbers. "3 - unsure" among 1 to 5 is a grade."""
    ends = (min(numbers.values(), default=None), max(numbers.values(), default=None))
    labels = {text: bare(text) for text, number in numbers.items() if number in ends}
    return {text for text, label in labels.items() if _FAILURE.search(label.replace("none", ""))}


def odd_labels(counts: Mapping[str, int], named: Collection[str]) -> dict[str, str]:
    """Say why each label stands out that does. Labels are in their bare form.

    `counts` gives the rows that have each label. Those that the user has `named` never stand out.
    """

    def standing(label: str) -> tuple[bool, int]:
        return label in named, counts[label]

    usual = sorted(counts, key=standing, reverse=True)[:_LABELS_COMPARED]
    is_yes_or_no = {"yes", "no"} <= counts.keys() and not set(named) - {"yes", "no"}
    reasons, rows, commonest = {}, sum(counts.values()), max(counts.values(), default=0)
    for label in counts.keys() - set(named):
        better = [other for other in usual if standing(other) > standing(label)]
        is_rare = [other for other in better if 3 * counts[label] <= counts[other]]
        meant = [other for other in better if _is_misspelling(label, other, other in is_rare)]
        is_stray = 50 * counts[label] <= rows or (counts[label] == 1 and commonest >= 5)
        if _is_failure(label, usual):
            reasons[label] = NO_ANSWER
        elif meant:
            reasons[label] = f'may be a misspelling of "{meant[0]}"'
        elif counts[label] == 1 and _is_remark(label, [each for each in usual if counts[each] > 1]):
            reasons[label] = "is a remark, and not one of the labels"
        elif is_yes_or_no and not _belongs_with_yes_and_no(label):
            reasons[label] = "is neither yes nor no"
        elif _MARKUP.search(label) or _is_sentence_on(label, better):
            reasons[label] = "is a remark, and not one of the labels"
        elif is_stray and _is_of_another_kind(label, better):
            reasons[label] = "is rare, and unlike the other labels"
    return reasons


def _is_failure(label: str, labels: Collection[str]) -> bool:
    """Beside `valid`, `invalid` is a grade, as `none` is beside amounts."""
    is_opposite = label.startswith(("un", "in")) and label[2:] in labels
    is_grade = is_opposite or (label == "none" and are_amounts(labels))
    return bool(_FAILURE.search(label)) and not is_grade


def _is_sentence_on(text: str, labels: Collection[str]) -> bool:
    """Whether the text says that one of the labels applies, as "it is relevant" does."""
    return bool(_VERB.search(text)) and any(
        f" {label} " in f" {text} " and not _VERB.search(label) for label in labels
    )


def _is_of_another_kind(label: str, others: Collection[str]) -> bool:
    """Whether it shortens another label, is a lone yes or no, or has several words of its own."""
    if any(other.startswith(label) and other.isalpha() for other in others):
        return True
    if label in ("yes", "no"):
        return not any(map(_belongs_with_yes_and_no, others))
    known = {word for other in others for word in other.split()}
    new = [word for word in label.split() if word not in known]
    return sum(not (_QUALIFIER.fullmatch(word) or _AMOUNT.match(word)) for word in new) > 1


def are_amounts(labels: Collection[str]) -> bool:
    """Whether some labels are amounts, such as low or partial, among which `none` is a grade."""
    return any(map(_AMOUNT.search, labels))


def _belongs_with_yes_and_no(label: str) -> bool:
    return bool(re.search(r"\b(?:yes|no|true|false)\b", label) or _BETWEEN_YES_AND_NO.match(label))


def _is_misspelling(label: str, other: str, is_rare: bool) -> bool:
    """Compare the words that the two do not share. Short words are often alike."""
    letters = "".join(word for word in label.split() if word not in other.split())
    other_letters = "".join(word for word in other.split() if word not in label.split())
    shorter, longer = sorted((letters, other_letters), key=len)
    if len(longer) < 3 or not (letters + other_letters).isalpha():
        return False
    if shorter != longer and _OTHER_MEANING.fullmatch(longer.replace(shorter, "|", 1)):
        return False
    is_alike = SequenceMatcher(None, letters, other_letters).ratio() >= _LEAST_LIKENESS
    is_anagram = sorted(letters) == sorted(other_letters)
    if letters[:1] != other_letters[:1] and not is_anagram:
        # In many languages another beginning makes the opposite: included and excluded.
        return is_alike and is_rare and longer[1:] in (shorter, shorter[1:])
    return (is_alike or is_anagram) and (is_rare or len(longer) > _SHORT_WORD)


def _is_remark(text: str, labels: Collection[str]) -> bool:
    """Whether the text adds something to one of the labels, or is a sentence among short ones."""
    if any(re.match(rf"{re.escape(label)} ?[^\w ]", text) for label in labels):
        return True
    longest = max((len(label.split()) for label in labels), default=len(text))
    return len(text.split()) >= max(_LEAST_WORDS_OF_A_SENTENCE, 2 * longest + 1)
