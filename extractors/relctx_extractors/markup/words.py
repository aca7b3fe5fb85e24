"""Words in a text that has passed through `normalise`, and their statistics."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain, filterfalse

import regex

_HAN_OR_KANA = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_WORD_CHAR = rf"[[\p{{L}}\p{{M}}\p{{Nd}}]--{_HAN_OR_KANA}]"
_WORD = regex.compile(rf"{_WORD_CHAR}+|{_HAN_OR_KANA}\p{{M}}*", regex.VERSION1)
_HYPHENATED_EMAIL = regex.compile(
    rf"[-\u2010\u2011](?i:mail)(?<=(?<!{_WORD_CHAR})[eE].....)(?!{_WORD_CHAR})",
    regex.VERSION1,
)
_BEYOND_ALPHABETS = re.compile("[^\0-\u2e7f]")  # Han and kana are all above U+2E7F.
_DIGIT = re.compile(r"\d")
_ASCII_SEPARATORS_TO_SPACES = bytes(
    byte if byte > 127 or chr(byte).isalnum() else ord(" ") for byte in range(256)
)


@dataclass(frozen=True)
class Words:
    """Statistics of the words in a text. `counts` holds the frequency of each case-folded word."""

    counts: Counter[str]
    total: int
    digits: int
    upper: int
    entropy: float
    hyphenated_emails: int

    @property
    def distinct(self) -> int:
        return len(self.counts)

    @property
    def entropy_pct(self) -> float:
        if self.distinct < 2:
            return 0.0
        return round(100 * self.entropy / math.log2(self.distinct), 9)

    def occurrences(self, word: str) -> int:
        return self.counts.get(word, 0) + (self.hyphenated_emails if word == "email" else 0)


def count_words(text: str) -> Words:
    plain, other = _split(text)
    plain_text, other_text = " ".join(plain), " ".join(other)
    counts = Counter(plain_text.lower().split() + other_text.casefold().split())
    digits = len(plain_text) - len(plain_text.encode().translate(None, b"0123456789"))
    digits += len(_DIGIT.findall(other_text))
    upper = sum(map(_all_capitals, filter(str.isupper, chain(plain, other))))
    emails = len(_HYPHENATED_EMAIL.findall(text)) if "mail" in counts else 0
    return Words(counts, len(plain) + len(other), digits, upper, _entropy(counts), emails)


def find_words(text: str) -> list[str]:
    """Return a text's words in their order."""
    if text.isascii():
        return text.encode().translate(_ASCII_SEPARATORS_TO_SPACES).decode().split()
    return _WORD.findall(text)


def _split(text: str) -> tuple[list[str], list[str]]:
    """Split a text into words, and return those found by plain ASCII rules and the others.

    `_WORD` alone would find all of them, but is several times slower.
    """
    pieces = text.encode().translate(_ASCII_SEPARATORS_TO_SPACES).decode().split()
    if text.isascii():
        return pieces, []
    other = " ".join(filterfalse(str.isascii, pieces))
    if not _BEYOND_ALPHABETS.search(other):  # Then a piece with only letters is one word.
        rest = other.split()
        words = list(filter(str.isalpha, rest))
        words += _WORD.findall(" ".join(filterfalse(str.isalpha, rest)))
    else:
        words = _WORD.findall(other)
    return list(filter(str.isascii, pieces)), words


def _all_capitals(word: str) -> bool:
    """Return whether a word has two or more letters, all capitals.

    `str.isupper` alone would accept "A4", and letters of scripts without case.
    """
    if word.isascii() and word.isalpha():
        return len(word) >= 2
    letters = list(filter(str.isalpha, word))
    return len(letters) >= 2 and all(map(str.isupper, letters))


def _entropy(counts: dict[str, int]) -> float:
    """Return the entropy in bits, rounded so that equal entropies fall into the same bin."""
    total = sum(counts.values())
    terms = (
        words * count / total * math.log2(total / count)
        for count, words in Counter(counts.values()).items()
    )
    return round(math.fsum(terms), 12)
