"""A note of an import that also holds the counts which a paper's methods need."""

from collections.abc import Mapping
from typing import Self


class Tally(str):
    """A note on how the rows or events of a file became judgements."""

    read: int
    """How many rows or events there were."""
    rule: str
    """A sentence for a paper that says what counted as a judgement, or nothing."""
    dropped: Mapping[str, int]
    """How many gave no judgement, for each reason."""

    def __new__(cls, note: str, read: int, rule: str, dropped: Mapping[str, int]) -> Self:
        tally = super().__new__(cls, note)
        tally.read, tally.rule, tally.dropped = read, rule, dropped
        return tally
