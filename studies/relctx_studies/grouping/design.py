"""A study's design: the units that make its judgements depend on each other."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from relctx_extractors.urls import typed_url
from relctx_files.errors import InputError
from relctx_studies.grouping.groups import Splitter
from relctx_studies.grouping.participants import possible_participants
from relctx_studies.grouping.sessions import session_numbers, value_numbers
from relctx_studies.values import spelling_key

PARTICIPANT, SESSION = "participant", "session"
TOPIC, QUERY = "topic", "query"
PAGE, HOST = "page", "host"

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
    other_names: dict[str, str] = field(default_factory=dict)
    """The kind of unit in each further column that repeats one of `columns`."""
    possible_participants: tuple[str, ...] = ()
    """The columns of ids that might hold the participant, if the study names none."""
    study: str = ""

    @classmethod
    def of(cls, splitter: Splitter, pages: pd.DataFrame) -> "Design":
        """Find a study's units. They are found once, and shared by all who ask.

        `pages` has the `url` and the `content_hash` of the pages that are stored or described, and
        is indexed by the keys of `document_keys`.
        """
        if splitter not in _FOUND or _FOUND[splitter][0] is not pages:
            _FOUND[splitter] = pages, _find_design(splitter, pages)
        return _FOUND[splitter][1]

    def without(self, context: Iterable[str]) -> Self:
        """The units that are left when `context` is tested. A tested column is never a unit.

        No test is possible while another column might hold the participant: see `tested_among`.
        """
        tested = set(context)
        if doubtful := self.tested_among([tested]).possible_participants:
            raise InputError(
                f"Study {self.study} names no participant, but the ids in {' or '.join(doubtful)} "
                "might be people. A test that takes one person's judgements for many people's "
                "finds effects that are not there.\nImport the study again with --column "
                f"participant={doubtful[0]}, or with --column participant= if no column says who "
                "judged."
            )
        repeated = {self.other_names.get(name) for name in tested}
        kept = [
            unit
            for unit in self.units
            if self.columns.get(unit) not in tested and unit not in repeated
        ]
        return replace(
            self,
            units={unit: self.units[unit] for unit in kept},
            columns={unit: name for unit, name in self.columns.items() if unit in kept},
        )

    def tested_among(self, contexts: Iterable[Iterable[str]]) -> Self:
        """The design for a run that tests `contexts`. Their columns are no possible participant."""
        tested = {name for context in contexts for name in context}
        doubtful = tuple(name for name in self.possible_participants if name not in tested)
        return replace(self, possible_participants=doubtful)


_FOUND: WeakKeyDictionary[Splitter, tuple[pd.DataFrame, Design]] = WeakKeyDictionary()


def _find_design(splitter: Splitter, pages: pd.DataFrame) -> Design:
    study, known = splitter.study, splitter.columns
    judged = study.judged
    names = {PARTICIPANT: PARTICIPANT, SESSION: SESSION, **study.roles, HOST: HOST}
    columns = {unit: name for unit, name in names.items() if name in known}
    units = {
        unit: value_numbers(known[columns[unit]])
        for unit in (PARTICIPANT, TOPIC, QUERY)
        if unit in columns
    }
    units[SESSION] = session_numbers(known, columns.get(TOPIC, ""))
    if np.array_equal(units[SESSION], units.get(PARTICIPANT, ())):
        del units[SESSION]

    keys = splitter.documents
    positions = pages.index.get_indexer(keys)
    units[PAGE] = _page_numbers(keys, positions, pages["content_hash"])
    if HOST in columns:
        units[HOST] = value_numbers(known[HOST], lambda text: _host(text) or spelling_key(text))
    else:
        units[HOST] = host_numbers(judged, np.array([*pages["url"], None], object)[positions])
    for numbers in units.values():
        numbers.flags.writeable = False
    order = (PARTICIPANT, SESSION, TOPIC, QUERY, PAGE, HOST)
    return Design(
        {unit: units[unit] for unit in order if unit in units and (units[unit] >= 0).any()},
        columns,
        _other_names(known, columns),
        tuple(possible_participants(study)),
        study.name,
    )


def _other_names(known: pd.DataFrame, columns: dict[str, str]) -> dict[str, str]:
    """Find the columns that repeat a unit's, as `worker_id` does if it became the participant."""
    first_rows = known.head(100).astype(object).fillna("")
    return {
        other: unit
        for unit, name in columns.items()
        for other in known
        if other != name
        and first_rows[other].equals(first_rows[name])
        and known[other].astype(object).fillna("").equals(known[name].astype(object).fillna(""))
    }


def _page_numbers(keys: pd.Series, positions: NDArray[np.intp], hashes: pd.Series) -> Numbers:
    """Number the pages by their content. A page that is not stored is numbered by its key."""
    is_stored = positions >= 0
    contents = pd.factorize(hashes, sort=True)[0][positions[is_stored]]
    numbers = np.empty(len(keys), np.int64)
    numbers[is_stored] = np.unique(contents, return_inverse=True)[1]
    numbers[~is_stored] = len(keys) + pd.factorize(keys[~is_stored].astype(str), sort=True)[0]
    return numbers


def host_numbers(judged: pd.DataFrame, stored_urls: Iterable[object]) -> Numbers:
    """Number the hosts, from the stored page's URL, else from the one in the judgement's row."""
    named_by_url = judged["page"].where(judged["page"].str.contains("://", regex=False))
    urls = pd.Series(list(stored_urls), judged.index, object)
    for fallback in (judged["url"], named_by_url):
        urls = urls.where(urls.notna(), fallback)
    return value_numbers(urls, _host)


def _host(text: str) -> str | None:
    """The host of a URL or of a bare host name, in lower case and without `www.`."""
    return url.host if (url := typed_url(text)) else None
