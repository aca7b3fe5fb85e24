"""The measures of a main content. The catalogue defines each one, and names its source."""

from dataclasses import dataclass

import regex

from relctx_extractors.markup.words import find_words
from relctx_extractors.reading.content import MainContent
from relctx_extractors.reading.language import identify_language
from relctx_extractors.reading.sentences import Block, split_block
from relctx_files.errors import Unreadable

_LONG_WORD = 7
_WINDOW = 25
_NOT_ALPHABETIC = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]+"
)


@dataclass(frozen=True)
class Prose:
    """How hard a text's sentences and words are. All are None where words cannot be measured."""

    sentence_length: float | None = None
    word_length: float | None = None
    lix: float | None = None
    variety: float | None = None


@dataclass(frozen=True)
class Reading:
    """The measures of one main content."""

    content: MainContent
    words: int
    share_pct: float | None
    link_pct: float | None
    language: str | None
    prose: Prose


def measure_content(content: MainContent) -> Reading:
    """Measure a main content. Raise `Unreadable` if it has no words."""
    words = find_words(" ".join(content.blocks))
    if not words:
        raise Unreadable("none was found")
    language = identify_language(words)
    blocks = (split_block(block, language or "en") for block in content.blocks if block.strip())
    linked = None if content.anchor_text is None else len(find_words(content.anchor_text))
    return Reading(
        content=content,
        words=len(words),
        share_pct=_percentage(len(words), content.page_words),
        link_pct=_percentage(linked, len(words)),
        language=language,
        prose=_prose(list(blocks)) if _is_alphabetic(words) else Prose(),
    )


def _prose(blocks: list[Block]) -> Prose:
    """Measure the blocks in which a sentence ends, or all of them if there are none.

    Headings, captions and cells would otherwise count as very short sentences.
    """
    measured = [block for block in blocks if block.is_prose] or blocks
    sentences = [sentence for block in measured for sentence in block.sentences]
    words = [word for sentence in sentences for word in sentence]
    lengths = list(map(len, words))
    sentence_length = len(words) / len(sentences)
    long_pct = 100 * sum(length >= _LONG_WORD for length in lengths) / len(words)
    return Prose(
        sentence_length=sentence_length,
        word_length=sum(lengths) / len(words),
        lix=sentence_length + long_pct,
        variety=_moving_type_token_ratio(list(map(str.casefold, words))),
    )


def _moving_type_token_ratio(words: list[str]) -> float | None:
    """Return the mean percentage of different words in all windows of `_WINDOW` words.

    A word adds one to each window that holds it but not its previous occurrence.
    """
    windows = len(words) - _WINDOW + 1
    if windows < 1:
        return None
    last_seen: dict[str, int] = {}
    different = 0
    for position, word in enumerate(words):
        first_window = max(last_seen.get(word, -1), position - _WINDOW) + 1
        different += max(0, min(position + 1, windows) - first_window)
        last_seen[word] = position
    return 100 * different / (windows * _WINDOW)


def _is_alphabetic(words: list[str]) -> bool:
    """Return whether more than two thirds of the characters are in alphabets or digits."""
    text = "".join(words)
    others = 0 if text.isascii() else sum(map(len, _NOT_ALPHABETIC.findall(text)))
    return others < len(text) / 3


def _percentage(part: int | None, whole: int | None) -> float | None:
    """Return a share, at most 100. Two parsers may divide a page's words a little differently."""
    return None if part is None or not whole else min(100.0, 100 * part / whole)
