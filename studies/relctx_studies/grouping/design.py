"""A study's design: the units that make its judgements depend on each other."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from relctx_extractors.urls import typed_url
from relctx_studies.grouping.groups import Splitter, document_keys
from relctx_studies.grouping.sessions import session_numbers, value_numbers

PARTICIPANT, SESSION = "participant", "session"
TOPIC, QUERY = "topic", "query"
PAGE, HOST = "page", "host"

_HEADERS = {TOPIC: ("topic", "topic_id", "qid", "query_id"), QUERY: ("query",)}

Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class Design:
    """The participants, sessions, topics, queries, pages and hosts of a study, as far as known."""

    units: dict[str, Numbers]
    """For each kind of unit, the number of each judgement's unit, or -1 where it is unknown.

    The arrays follow the rows of `Study.judged`, and the numbers do not depend on their order.
    Every study has pages. Copies of a page share a number.
    """
    columns: dict[str, str]
    """The column of the study that holds a kind of unit, for those kinds that have one."""

    @classmethod
    def of(cls, splitter: Splitter, pages: pd.DataFrame) -> Self:
        """Find a study's units.

        `pages` has the `url` and the `content_hash` of the pages that are stored or described, and
        is indexed by the keys of `document_keys`.
        """
        judged, known = splitter.study.judged, splitter.columns
        headers = {PARTICIPANT: (PARTICIPANT,), SESSION: (SESSION,), **_HEADERS, HOST: (HOST,)}
        found = {unit: [name for name in names if name in known] for unit, names in headers.items()}
        columns = {unit: names[0] for unit, names in found.items() if names}
        units = {unit: value_numbers(known[name]) for unit, name in columns.items()}
        units[SESSION] = session_numbers(known)

        keys = document_keys(judged)
        positions = pages.index.get_indexer(keys)
        units[PAGE] = _page_numbers(keys, positions, pages["content_hash"])
        if HOST not in units:
            units[HOST] = _host_numbers(judged, pages["url"].reindex(keys).to_numpy(object))
        if np.array_equal(units[SESSION], units.get(PARTICIPANT, ())):
            del units[SESSION]
        order = (PARTICIPANT, SESSION, TOPIC, QUERY, PAGE, HOST)
        return cls(
            {unit: units[unit] for unit in order if unit in units and (units[unit] >= 0).any()},
            columns,
        )

    def without(self, context: Iterable[str]) -> Self:
        """The units that are left when `context` is tested. A tested column is never a unit."""
        tested = set(context)
        kept = [unit for unit in self.units if self.columns.get(unit) not in tested]
        return type(self)(
            {unit: self.units[unit] for unit in kept},
            {unit: name for unit, name in self.columns.items() if unit in kept},
        )


def _page_numbers(keys: pd.Series, positions: NDArray[np.intp], hashes: pd.Series) -> Numbers:
    """Number the pages by their content. A page that is not stored is numbered by its key."""
    is_stored = positions >= 0
    contents = pd.factorize(hashes, sort=True)[0][positions[is_stored]]
    numbers = np.empty(len(keys), np.int64)
    numbers[is_stored] = np.unique(contents, return_inverse=True)[1]
    numbers[~is_stored] = len(keys) + pd.factorize(keys[~is_stored].astype(str), sort=True)[0]
    return numbers


def _host_numbers(judged: pd.DataFrame, stored_urls: NDArray[np.object_]) -> Numbers:
    """Number the hosts, from the stored page's URL, else from the one in the judgement's row."""
    named_by_url = judged["page"].where(judged["page"].str.contains("://", regex=False))
    urls = pd.Series(stored_urls, judged.index, object)
    for fallback in (judged["url"], named_by_url):
        urls = urls.where(urls.notna(), fallback)
    hosts = {text: url.host for text in urls.dropna().unique() if (url := typed_url(text))}
    return value_numbers(urls.map(hosts))
