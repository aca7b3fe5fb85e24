"""The page that an unmatched id probably means. It is only ever suggested, never matched."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from difflib import SequenceMatcher

from relctx_files.compression import plain_name
from relctx_studies.matching.indexes import EXTENSION
from relctx_studies.values import spelling_key

_URL_START = re.compile(r"^(?:https?://)?(?:www\.)?")
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")
_SPREADSHEET_FLOAT = re.compile(r"(?<=\d)\.0$")
_SHORTEST_PREFIX = 6
_LEAST_SIMILARITY = 0.85
_NEIGHBOURS = 2


class NearMisses:
    """Suggests the stored name that is most like an id.

    For speed, an id is compared only with its neighbours in two sorted lists: the names, and the
    names written backwards.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._names: dict[str, str] = {}
        for name in names:
            self._names.setdefault(_simplified(name), name)
            if "://" not in name:
                self._names.setdefault(_simplified(name.rpartition("/")[2]), name)
        self._forwards = sorted(self._names)
        self._backwards = sorted(key[::-1] for key in self._names)

    def likely(self, reference: str) -> str | None:
        """The name that the id probably means, or None if no name is close."""
        key = _simplified(reference)
        if key in self._names:
            return self._names[key]
        last = _simplified(reference.rpartition("/")[2])
        if "://" not in reference and last in self._names:
            return self._names[last]
        neighbours = _neighbours(self._forwards, key)
        neighbours += (other[::-1] for other in _neighbours(self._backwards, key[::-1]))
        scores = {other: _similarity(key, other) for other in neighbours}
        best = max(scores, key=scores.__getitem__, default=None)
        return self._names[best] if best and scores[best] else None


def _simplified(name: str) -> str:
    """Remove case, punctuation, leading zeros, an extension and the start of a URL."""
    name = _SPREADSHEET_FLOAT.sub("", EXTENSION.sub("", plain_name(spelling_key(name))))
    return " ".join(re.findall(r"[^\W_]+", _LEADING_ZEROS.sub("", _URL_START.sub("", name))))


def _neighbours(keys: list[str], key: str) -> list[str]:
    position = bisect_left(keys, key)
    return keys[max(0, position - _NEIGHBOURS) : position + _NEIGHBOURS]


def _similarity(one: str, other: str) -> float:
    """A score above 0 if one id looks like a shortened or mistyped form of the other.

    Ids that differ in a number are taken for different pages.
    """
    shorter, longer = sorted((one, other), key=len)
    if len(shorter) >= max(_SHORTEST_PREFIX, len(longer) / 5) and longer.startswith(shorter):
        return len(shorter) / len(longer)
    if re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return 0
    similarity = SequenceMatcher(None, one[-200:], other[-200:]).ratio()
    return similarity if similarity >= _LEAST_SIMILARITY else 0
