"""Divide a block of text into sentences, with sentencex."""

from typing import NamedTuple

import regex
from sentencex import segment

from relctx_extractors.markup.words import find_words

_MISLEADING = regex.compile(
    r"""
      [()] | \p{Quotation_Mark} (?: (?<!\w.) | (?!\w) )  # sentencex ends no sentence inside these.
    | \. (?<=\w\w.) (?=\w\w)  # It would end one inside ASP.NET.
    | \[\d+\]  # A note's number is no word of a sentence.
    """,
    regex.VERBOSE,
)
_ENDED = regex.compile(
    r"""(?r)  # Searched from the end.
    (?: (?<! (?<![\w'\u2019]) \p{L} | ^[\d.\s]+ ) \.  # Not after an initial or an item's number.
      | [\p{Sentence_Terminal}\u2026--.] )
    [\p{Pe}\s]* $
    """,
    regex.VERBOSE | regex.VERSION1,
)


class Block(NamedTuple):
    sentences: list[list[str]]
    """The words of each sentence. The last may lack its full stop."""
    is_prose: bool
    """Whether a sentence ends in it, as none does in most headings, captions and cells."""


def split_block(text: str, language: str) -> Block:
    plain = " ".join(_MISLEADING.sub(" ", text).split())
    sentences: list[list[str]] = [[]]
    for piece in segment(language, plain):
        sentences[-1] += find_words(piece)
        if sentences[-1] and _ENDED.match(piece):
            sentences.append([])
    return Block(list(filter(None, sentences)), is_prose=len(sentences) > 1)
