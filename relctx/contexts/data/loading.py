"""Loading the studies and contexts that an analysis works on."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx.contexts.data.chosen_features import with_features
from relctx.contexts.data.corpus import Corpus
from relctx.contexts.data.coverage import check_coverage, check_pages
from relctx.contexts.data.folding import AUTO
from relctx.contexts.data.item_features import check_item_features, load_item_features
from relctx.contexts.data.votes import Votes
from relctx_studies.choosing.choices import NO_CHOICES, Choices
from relctx_studies.choosing.studies import load_studies
from relctx_studies.grouping.design import Design
from relctx_studies.grouping.groups import Context, Group, Splitter
from relctx_studies.grouping.requested_groups import choose_contexts
from relctx_studies.values import spelling_key
from relctx_warehouse.pages import page_features


@dataclass(frozen=True)
class ContextGroups:
    """One study, split by one context."""

    splitter: Splitter
    votes: Votes
    context: Context
    all_groups: list[Group]
    """The groups, and last the judgements that lack a value of the context, if there are any."""
    tested: tuple[Context, ...] | None = None
    """All the study's contexts in a new run. It is None for the data of a stored one."""

    @property
    def groups(self) -> list[Group]:
        """The groups that can be analysed."""
        return [group for group in self.all_groups if group.values is not None]

    @property
    def label(self) -> dict[str, str]:
        """The two columns that name a context in every output."""
        return {"study": self.splitter.study.name, "context": ",".join(self.context) or "all"}

    @cached_property
    def design(self) -> Design:
        """The study's units, without any that this context tests.

        A new run is refused here if a column that it does not test might hold the participant.
        """
        design = Design.of(self.splitter, self.votes.corpus.pages)
        design = (
            _without_doubts(design) if self.tested is None else design.tested_among(self.tested)
        )
        return design.without(self.context)

    @cached_property
    def digest(self) -> str:
        """A hash of the groups' documents: features with their kinds and categories, labels,
        strata, and which pages share a fold."""
        parts = [(group.label, self.votes.of_group(group)[0].digest()) for group in self.groups]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def load_contexts(
    connection: DuckDBPyConnection,
    by: str | Sequence[str],
    all_contexts: bool,
    study: str | None,
    fold_by: str,
    *,
    ordered: bool = False,
    needs_pages: bool = True,
    choices: Choices = NO_CHOICES,
) -> list[ContextGroups]:
    """Load the requested contexts of each study, and warn about data that is left out.

    Each study's first context is the undivided one. If `ordered`, "a,b" and "b,a" are different.
    """
    stored = load_studies(connection, study, choices)
    chosen = choose_contexts(stored, by, all_contexts, ordered=ordered)
    studies = [
        (splitter, {context: list(splitter.split(context)) for context in contexts})
        for splitter, contexts in chosen
    ]
    groups = [(splitter.study, list(chain(*split.values()))) for splitter, split in studies]
    if needs_pages:
        check_coverage(connection, groups)
    every_feature = {
        splitter.study.name: load_votes(connection, splitter, fold_by) for splitter, _ in studies
    }
    chosen_votes = with_features(every_feature, choices.features)
    loaded: list[ContextGroups] = []
    for splitter, split in studies:
        votes = chosen_votes[splitter.study.name]
        check_pages(splitter.study, votes, fold_by)
        check_item_features(splitter.study.name, votes.item_features, votes.corpus)
        loaded += (ContextGroups(splitter, votes, *each, tuple(split)) for each in split.items())
    return loaded


def load_votes(connection: DuckDBPyConnection, splitter: Splitter, fold_by: str) -> Votes:
    """A study's judgements, with the features of their pages and items."""
    study = splitter.study
    # Even without a row, the query of all features takes a tenth of a small study's analysis.
    features = (
        pd.DataFrame() if study.is_pageless else page_features(connection, judged_in=study.name)
    )
    corpus = Corpus.of(study, features, fold_by, splitter.documents)
    votes = Votes.of(splitter, corpus, folding_design(splitter, corpus, fold_by))
    return replace(votes, item_features=load_item_features(connection, splitter, corpus))


def folding_design(splitter: Splitter, corpus: Corpus, fold_by: str) -> Design | None:
    """The study's units, if `--fold-by` leaves the folds to them."""
    return _without_doubts(Design.of(splitter, corpus.pages)) if fold_by == AUTO else None


def _without_doubts(design: Design) -> Design:
    return replace(design, possible_participants=())


def group_seed(seed: int, group: Group) -> list[int]:
    """A group's own seed, whatever the spelling of its values and the order of its contexts."""
    values = sorted(zip(group.context, map(spelling_key, group.values or ()), strict=True))
    return [seed, hash_number([group.study, values])]


def context_seed(seed: int, context: Context) -> list[int]:
    """A context's own seed, whatever the study is called and in whatever order it is crossed."""
    return [seed, hash_number(sorted(context))]


def hash_number(description: object) -> int:
    """A 128-bit hash of a value that JSON can hold, for use in a seed."""
    return int.from_bytes(hashlib.sha256(json.dumps(description).encode()).digest()[:16])
