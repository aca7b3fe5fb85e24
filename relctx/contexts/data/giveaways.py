"""Finding the features that record the judgement, such as a time that only a saved page gets."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from relctx.contexts.data.votes import Votes
from relctx.learning.arrays import Floats, Integers

_LEAST_CASES = 200
_LEAST_OF_EACH = 30
"""In a smaller study, a strong honest predictor could be free of exceptions by chance."""
_FEW_VALUES = 20
_SCREENED = 200
"""Most features show an exception among so many cases, which saves reading all of them."""


def giveaways(votes: Votes) -> list[str]:
    """The features that give the judgement without an exception.

    A feature of pages is set against the majority of each item's votes, with copies counted once.
    """
    items, corpus = votes.vote(np.ones(len(votes.pages), np.bool_)), votes.corpus
    firsts = np.unique(2 * corpus.contents[items.pages] + items.labels, return_index=True)[1]
    pages, labels = items.pages[firsts], items.labels[firsts]
    every, relevant = np.arange(len(votes.pages)), votes.relevant.astype(np.int64)
    return [
        *compress(corpus.names, _columns_giving_away(corpus.values, pages, labels)),
        *compress(votes.measure_names, _columns_giving_away(votes.measures, every, relevant)),
    ]


def _columns_giving_away(table: Floats, rows: Integers, labels: Integers) -> Iterator[bool]:
    some = slice(None, None, 1 + len(rows) // _SCREENED)
    for column in table.T:
        yield _is_split(column[rows[some]], labels[some]) and gives_away(column[rows], labels)


def gives_away(values: Floats, labels: Integers) -> bool:
    """Whether the values, or their absence, give the labels of many cases without an exception."""
    cases = np.bincount(labels, minlength=2)
    known = np.bincount(labels[~np.isnan(values)], minlength=2)
    if not (_are_many(cases) and _is_split(values, labels)):
        return False
    only_one_class_lacks_values = (known == cases).any()
    only_one_class_has_values = (known == 0).any() and (2 * known >= cases).any()
    return bool(_are_many(known) or only_one_class_lacks_values or only_one_class_has_values)


def _are_many(counts: Integers) -> bool:
    return bool(counts.sum() >= _LEAST_CASES and counts.min() >= _LEAST_OF_EACH)


def _is_split(values: Floats, labels: Integers) -> bool:
    """Whether one threshold divides the known values by class, or each of a few has one class."""
    no, yes = (np.unique(values[(labels == label) & ~np.isnan(values)]) for label in (0, 1))
    if not (len(no) and len(yes)) or no[-1] < yes[0] or yes[-1] < no[0]:
        return True
    return len(no) + len(yes) <= _FEW_VALUES and not np.isin(no, yes).any()
