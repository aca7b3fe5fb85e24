"""The words of a text, with ICU's boundaries, Snowball's stems and the stop words of bm25s."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

import Stemmer
from icu4py.breakers import WordBreaker

from relctx_extractors.markup.normal_form import normalise
from relctx_extractors.match_catalogue import NO_LANGUAGE

_STOP_LANGUAGES = (
    "english chinese danish dutch french german italian korean norwegian portuguese russian "
    "spanish swedish turkish"
)
_STOP_LISTS = {name: name.upper() for name in _STOP_LANGUAGES.split()} | {"english": "EN_PLUS"}
"""What bm25s calls its list of stop words for each language."""
LANGUAGES = [*sorted({*Stemmer.algorithms(), *_STOP_LISTS}), NO_LANGUAGE]

_LEAST_STOP_SHARE = 0.1
_LEAST_STOP_WORDS = 3
"""One or two may be words of another language, as "hay" and "die" are."""
_JOINING_MARKS = re.compile(r"[_'\u2019]|[.:](?!\d)")
"""ICU would make one word of "l'eau", and of "ends.Then" where a space was lost."""


class Language:
    """How the words of one of `LANGUAGES` are found and compared."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.stop_words = _stop_words(name)
        self._stemmer = Stemmer.Stemmer(name) if name in Stemmer.algorithms() else None

    def segments(self, text: str) -> Iterator[str]:
        """A text's words in lower case, and the spaces and punctuation between them."""
        text = normalise(text).replace("\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}", "i")
        if self.name == "turkish":
            text = text.replace("I", "\N{LATIN SMALL LETTER DOTLESS I}")
        return iter(WordBreaker(_JOINING_MARKS.sub(" ", text.lower()), "en"))

    def words(self, text: str) -> list[str]:
        return list(filter(is_word, self.segments(text)))

    def stem(self, word: str) -> str:
        return str(self._stemmer.stemWord(word)) if self._stemmer else word


def is_word(segment: str) -> bool:
    return any(map(str.isalnum, segment))


def likely_language(texts: Iterable[str]) -> str:
    """The language whose stop words are commonest in the texts.

    If none is common, as in lists of keywords, texts that are mostly in ASCII count as English.
    """
    plain = Language(NO_LANGUAGE)
    counts = Counter(word for text in texts for word in plain.words(text))
    found = {
        name: [counts[word] for word in _stop_words(name) if word in counts] for name in _STOP_LISTS
    }
    commonest = max(found, key=lambda name: sum(found[name]))
    is_common = sum(found[commonest]) >= _LEAST_STOP_SHARE * counts.total()
    if is_common and len(found[commonest]) >= _LEAST_STOP_WORDS:
        return commonest
    ascii_words = sum(count for word, count in counts.items() if word.isascii())
    return "english" if 2 * ascii_words >= counts.total() else NO_LANGUAGE


@cache
def _stop_words(language: str) -> frozenset[str]:
    from bm25s import stopwords  # bm25s loads numba, which is slow.

    if language not in _STOP_LISTS:
        return frozenset()
    return frozenset(getattr(stopwords, f"STOPWORDS_{_STOP_LISTS[language]}"))
