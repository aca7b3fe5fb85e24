"""The features of `match` that compare the words of a query with those of a text.

Texts and queries are first written in code, with one character for each word. Each stem of a query
has its own character, and all other words share one. A collection then takes a byte or two for
each word, and finding a word or a phrase is a search in a string.
"""

import logging
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import bm25s
import numpy as np
import pandas as pd

from relctx_extractors.match.language import Language, is_word
from relctx_extractors.match_catalogue import COSINE, MATCH_FEATURES
from relctx_files.errors import InputError

logging.getLogger("bm25s").setLevel(logging.NOTSET)  # It would send its debugging to a user's log.

WORD_FEATURES = [feature.name for feature in MATCH_FEATURES if feature.name != COSINE]

_OTHER_WORD = "\0"
_K1, _B = 1.2, 0.75


class _CodedQuery(NamedTuple):
    phrase: str
    """All its words."""
    terms: list[str]
    """Its different words, less the stop words unless it has no others."""


class _Coder:
    """Writes texts in the code of some queries."""

    def __init__(self, language: Language, queries: Collection[str]) -> None:
        self._language = language
        stems = sorted({language.stem(word) for text in queries for word in language.words(text)})
        if len(stems) > sys.maxunicode:
            raise InputError(
                f"The queries have {len(stems):,} different words, past the limit of "
                f"{sys.maxunicode:,}.\nDivide the study into several."
            )
        self.codes = {stem: chr(number) for number, stem in enumerate(stems, 1)}
        self._code = cache(self._code_of_segment)

    def text(self, text: str) -> str:
        return "".join(map(self._code, self._language.segments(text)))

    def query(self, query: str) -> _CodedQuery:
        words = self._language.words(query)
        terms = [word for word in words if word not in self._language.stop_words] or words
        return _CodedQuery(self.text(query), sorted(set(map(self._code, terms))))

    def _code_of_segment(self, segment: str) -> str:
        return self.codes.get(self._language.stem(segment), _OTHER_WORD) if is_word(segment) else ""


@dataclass(frozen=True)
class _WordNumbers:
    """Coded texts as the lists of numbers that bm25s reads, made one at a time to save memory."""

    texts: list[str]

    def __len__(self) -> int:
        return len(self.texts)

    def __iter__(self) -> Iterator[list[int]]:
        return (list(map(ord, text)) for text in self.texts)


def measure_words(
    pairs: pd.DataFrame, documents: Iterable[tuple[int, str | None, str]], language: Language
) -> pd.DataFrame:
    """The `WORD_FEATURES` of each pair of a `query` and a `page_id`.

    `documents` gives the id, title and text of every document of the collection. A pair has no
    values if its page is not among them, or if its query has no words.
    """
    coder = _Coder(language, pairs["query"].unique())
    places: dict[int, int] = {}
    titles: list[str] = []
    texts: list[str] = []
    for page_id, title, text in documents:
        places[page_id] = len(texts)
        titles.append(coder.text(title) if title else "")
        texts.append(coder.text(text))
    index = _bm25_index(texts, len(coder.codes))

    values = np.full((len(pairs), len(WORD_FEATURES)), np.nan)
    page_ids = pairs["page_id"].tolist()
    for wording, rows in pairs.groupby("query", sort=False).indices.items():
        query = coder.query(wording)
        if not query.terms:
            continue
        scores = index.get_scores(list(map(ord, query.terms))) if index else np.zeros(len(texts))
        for row in rows:
            if (place := places.get(page_ids[row])) is not None:
                values[row] = *_overlap(query, titles[place], texts[place]), scores[place]
    # Rounding keeps equal values equal, in whatever order their terms were added.
    return pd.DataFrame(values.round(9), pairs.index, WORD_FEATURES)


def _overlap(query: _CodedQuery, title: str, text: str) -> tuple[float, ...]:
    """The `WORD_FEATURES` before BM25, given a coded title and text."""
    found = [term for term in query.terms if term in text]
    return (
        len(found) / len(query.terms),
        sum(term in title for term in query.terms) / len(query.terms) if title else np.nan,
        float(query.phrase in text),
        min(map(text.index, found)) / len(text) if found else 1.0,
        sum(map(text.count, found)) / len(text) if found else 0.0,
    )


def _bm25_index(texts: list[str], stems: int) -> bm25s.BM25 | None:
    """Index coded texts. Without a single word, they have no mean length and so no index."""
    if not any(texts):
        return None
    index = bm25s.BM25(k1=_K1, b=_B, method="lucene", dtype="float64")
    vocabulary = {chr(number): number for number in range(stems + 1)}
    corpus = bm25s.tokenization.Tokenized(_WordNumbers(texts), vocabulary)
    index.index(corpus, create_empty_token=False, show_progress=False)
    return index
