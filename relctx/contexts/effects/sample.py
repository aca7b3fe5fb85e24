"""From a study in the warehouse to the single judgements that `effects` works on."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from relctx.contexts.data.corpus import Corpus
from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.data.votes import INTERACTION
from relctx.contexts.effects.features import Feature, judgement_features, page_features, score_table
from relctx.contexts.effects.inference.judgements import PAGE, PARTICIPANT, SESSION, Judgements
from relctx.learning.arrays import Flags, Floats, Integers
from relctx.learning.partition import Partition
from relctx_files.errors import InputError
from relctx_studies.grouping.columns import column_numbers
from relctx_studies.grouping.groups import Splitter, document_keys
from relctx_studies.grouping.sessions import session_numbers, value_numbers
from relctx_studies.importing.own_features import measures


@dataclass(frozen=True)
class Sample:
    """All judgements of a study, sorted by their values so that the order of rows cannot matter.

    Each array has a row for each judgement. Among its numbers, -1 stands for none.
    """

    group_names: list[str]
    groups: Integers
    strata: Integers
    units: dict[str, Integers]
    relevant: Flags
    grades: Floats
    """The outcome that is tested: the grades, or else 1 for relevant and 0 for not."""
    corpus: Corpus
    pages: Integers
    """The position of each judgement's page in the corpus."""
    measures: dict[str, Floats]
    """The features that belong to a judgement, such as dwell time."""

    @classmethod
    def of(cls, context: ContextGroups, settings: Mapping[str, Any]) -> Self:
        """Read a context's judgements for the `outcome`, `adjust` and `cluster` of a run."""
        splitter, votes = context.splitter, context.votes
        judged, corpus = splitter.study.judged, votes.corpus
        pages = _spread(votes.pages, votes.rows, judged.index, -1)
        values = {
            name: _spread(column, votes.rows, judged.index, np.nan)
            for name, column in zip(votes.measure_names, votes.measures.T, strict=True)
        }
        groups = np.full(len(judged), -1)
        for number, group in enumerate(context.groups):
            groups[judged.index.get_indexer(group.rows)] = number

        urls = _spread(corpus.pages["url"].to_numpy()[votes.pages], votes.rows, judged.index, None)
        levels = [column_numbers(splitter, name, urls, "adjust") for name in settings["adjust"]]
        strata = _crossed(np.zeros_like(groups), *levels)
        units = _people(splitter) | {PAGE: _page_numbers(judged, pages, corpus)}
        for name in settings["cluster"]:
            units[name] = column_numbers(splitter, name, urls, "cluster")
        relevant = judged["relevant"].to_numpy(np.bool_)
        grades = _grades(splitter) if settings["outcome"] == "grade" else relevant.astype(float)

        order = np.lexsort((*values.values(), groups, strata, grades, pages, *units.values()))
        return cls(
            [group.label["group"] for group in context.groups],
            groups[order],
            strata[order],
            {name: numbers[order] for name, numbers in units.items()},
            relevant[order],
            grades[order],
            corpus,
            pages[order],
            {name: column[order] for name, column in values.items()},
        )

    def digest(self) -> str:
        """A hash of all the data that the analysis reads."""
        corpus, judged = self.corpus, np.unique(self.pages[self.pages >= 0], return_inverse=True)
        names = [self.group_names, list(self.units), list(self.measures)]
        described = [*names, corpus.names, corpus.categories, corpus.labels]
        digest = hashlib.sha256(json.dumps(described).encode())
        arrays = [self.groups, self.strata, self.relevant, self.grades, self.has_features]
        arrays += [
            *self.units.values(),
            *self.measures.values(),
            corpus.values[judged[0]],
            judged[1],
        ]
        for array in arrays:
            digest.update(np.nan_to_num(array.astype(np.float64), nan=np.inf).tobytes())
        return digest.hexdigest()

    @property
    def has_features(self) -> Flags:
        """Whether each judgement's page is in the corpus."""
        return self.pages >= 0

    @cached_property
    def features(self) -> list[Feature]:
        """The features that vary enough, for the judgements that have features.

        They are ranked over the whole study, so a slope has the same unit in every context.
        """
        corpus, rows = self.corpus, self.has_features
        judged, positions = np.unique(self.pages[rows], return_inverse=True)
        found: list[Feature] = []
        columns = zip(corpus.names, corpus.categories, corpus.values[judged].T, strict=True)
        for name, category, values in columns:
            found += page_features(name, category, values, corpus.labels.get(name), positions)
        for name, values in self.measures.items():
            found += judgement_features(name, INTERACTION, values[rows], positions)
        return found

    def judgements(self, rows: Flags, *, with_features: bool) -> Judgements:
        """Some judgements as the tests take them. They must all have a group and a stratum."""
        scores = np.empty((rows.sum(), 0))
        if with_features:
            scores = score_table(self.features, self.has_features.sum())[rows[self.has_features]]
        units = {name: self._unit(name, rows) for name in self.units}
        groups, strata = Partition(self.groups[rows]), Partition(self.strata[rows])
        return Judgements(self.grades[rows], scores, groups, strata, units)

    def _unit(self, name: str, rows: Flags) -> Partition:
        """The judgements of each unit. Those that lack one are kept together as far as is known.

        The judgements without a participant count as one more participant's, which is the cautious
        choice. A judgement without a session shares its participant's, and one without a cluster
        its page's.
        """
        numbers = self.units[name]
        fallback = self.units[PAGE]
        if name in (PARTICIPANT, SESSION):
            fallback = self.units.get(PARTICIPANT, numbers)
        return Partition(np.where(numbers < 0, -2 - fallback, numbers)[rows])


def _spread(values: Any, rows: pd.Index, index: pd.Index, missing: object) -> Any:
    """Give each of `index` its value among those of `rows`, or `missing`."""
    spread = np.full(len(index), missing, values.dtype)
    spread[index.get_indexer(rows)] = values
    return spread


def _crossed(*columns: Integers) -> Integers:
    """Number the combinations of the columns' values, with -1 where any of them is -1."""
    table = np.column_stack(columns)
    numbers = np.unique(table, axis=0, return_inverse=True)[1].ravel()
    return np.where((table < 0).any(axis=1), -1, numbers)


def _people(splitter: Splitter) -> dict[str, Integers]:
    """The participants and the sessions, as far as the study knows them."""
    people = {}
    if PARTICIPANT in splitter.columns:
        people[PARTICIPANT] = value_numbers(splitter.columns[PARTICIPANT])
    sessions = session_numbers(splitter.columns)
    if sessions.max() >= 0 and not np.array_equal(sessions, people.get(PARTICIPANT, ())):
        people[SESSION] = sessions
    return people


def _page_numbers(judged: pd.DataFrame, pages: Integers, corpus: Corpus) -> Integers:
    """Number the pages. Copies of a page share a number, and a page that is not stored has one."""
    is_stored = pages >= 0
    numbers = np.empty_like(pages)
    numbers[is_stored] = np.unique(corpus.contents[pages[is_stored]], return_inverse=True)[1]
    keys = document_keys(judged)[~is_stored].astype(str)
    numbers[~is_stored] = len(pages) + pd.factorize(keys, sort=True)[0]
    return numbers


def _grades(splitter: Splitter) -> Floats:
    judged = splitter.study.judged
    grades = measures(judged["grade"])[0]
    if grades.isna().any():
        line, text = judged.loc[grades.isna(), ["line", "grade"]].iloc[0]
        raise InputError(
            f'Study {splitter.study.name}, line {line}: grade "{text}" is not a number, so the '
            "order of the grades is unknown.\nWrite the grades as numbers and import the study "
            "again, or leave out --outcome grade."
        )
    return np.asarray(grades, np.float64)


def requested_columns(option: str, names: Sequence[str]) -> list[str]:
    """The columns of `--adjust` or `--cluster` that are not always allowed for anyway."""
    always = (PARTICIPANT, PAGE) if option == "cluster" else ()
    return [name for name in dict.fromkeys(names) if name not in always]
