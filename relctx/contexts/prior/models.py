"""The models of a group's splits, and their mean probability for each page."""

import logging
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from relctx.contexts.data.corpus import Corpus
from relctx.contexts.data.documents import Documents
from relctx.contexts.data.loading import context_seed, group_seed
from relctx.contexts.data.votes import Votes
from relctx.contexts.protocol.folds import Settings, make_splits, why_not_modelled
from relctx.contexts.protocol.group_gains import compile_kernels, measure_gains
from relctx.contexts.protocol.modelling import POOLED_MODEL
from relctx.contexts.protocol.pooling import (
    PooledSplit,
    can_be_split,
    measure_pooled,
    pooled_splits,
    with_shared_clusters,
)
from relctx.contexts.protocol.results import COMBINED, GroupResult
from relctx.contexts.protocol.split import Split
from relctx.learning.arrays import Flags, Floats, Integers
from relctx.parallel.progress import with_progress
from relctx_files.errors import InputError
from relctx_studies.grouping.groups import Group, Splitter
from relctx_warehouse.judgements import Study

log = logging.getLogger("relctx")

_PAGES_AT_ONCE = 20_000


class _Model(NamedTuple):
    seen: Integers
    """The pages of its training fold."""
    log_odds: Callable[[Floats], Floats]


def page_priors(
    study: Study, votes: Votes, group: Group, category: str, seed: int, settings: Settings
) -> tuple[Floats, Flags]:
    """Each page's mean probability over the models that never saw it, and whether any model did.

    The probability is NaN if every model saw the page. That can happen to a copy of one training
    page on the host of another.
    """
    documents = votes.of_group(group)[0]
    _check_category(documents, category)
    name = ", ".join(group.label.values())
    settings = settings.fitted_to([documents])
    if settings.model == POOLED_MODEL:
        result, models = _pooled_models(study, votes, group, category, seed, settings)
    else:
        result, models = _own_models(votes, group, category, seed, settings)
    if result is None or result.splits is None:
        raise InputError(
            f"The group {name} cannot be modelled.\n{why_not_modelled(documents, settings)}"
        )
    [held_out] = (gain.held_out for gain in result.gains if gain.category == category)
    if held_out and held_out.significant:
        log.info("Model: %s, %s. Its held-out gain is %+.1f points.", name, category, held_out.gain)
    elif held_out:
        log.warning(
            f"The model of {name}, {category} has a held-out gain of {held_out.gain:+.1f} points, "
            "which is not significant. Its scores may be noise."
        )

    corpus = votes.corpus
    sums, counts = np.zeros((2, len(corpus.values)))
    for model in with_progress(models, "Scoring", len(models)):
        unseen = np.flatnonzero(_is_unseen(corpus, model.seen))
        for rows in np.array_split(unseen, 1 + len(unseen) // _PAGES_AT_ONCE):
            sums[rows] += expit(model.log_odds(corpus.values[rows]))
        counts[unseen] += 1
    means = np.divide(sums, counts, np.full(len(sums), np.nan), where=counts > 0)
    return means, counts < len(models)


def _own_models(
    votes: Votes, group: Group, category: str, seed: int, settings: Settings
) -> tuple[GroupResult | None, list[_Model]]:
    """Models that select their features and learn from this group alone."""
    documents, pages = votes.of_group(group)
    compile_kernels()
    splits = make_splits(documents, group_seed(seed, group), settings)
    if splits is None:
        return None, []
    selected = np.array([split.select(settings.inner_repeats) for split in splits])
    columns = np.arange(len(documents.names))
    in_category = np.isin(columns, documents.categories.get(category, columns))

    def log_odds(split: Split, features: Flags, values: Floats) -> Floats:
        [log_joints] = split.log_joints(features[None], values)
        return np.asarray(log_joints[:, 1] - log_joints[:, 0])

    models = [
        _Model(np.delete(pages, split.test), partial(log_odds, split, features))
        for split, features in zip(splits, selected & in_category, strict=True)
    ]
    return measure_gains(documents, splits, selected, settings), models


def _pooled_models(
    study: Study, votes: Votes, group: Group, category: str, seed: int, settings: Settings
) -> tuple[GroupResult | None, list[_Model]]:
    """Models that learn from all the groups of the context, and predict for this one."""
    siblings = [own for own in Splitter(study).split(group.context) if own.values is not None]
    number = [own.values for own in siblings].index(group.values)
    voted = [votes.of_group(own) for own in siblings]
    groups = with_shared_clusters(votes.corpus, voted)
    if not can_be_split(groups[number], settings):
        return None, []
    names = [*groups[0].categories, COMBINED]
    training = pooled_splits(groups, names, context_seed(seed, group.context), settings)
    splits = list(with_progress(training, "Modelling", settings.repeats * settings.folds))
    pages = np.concatenate([positions for _, positions in voted])

    def log_odds(split: PooledSplit, values: Floats) -> Floats:
        return np.asarray(
            split.log_odds(values, np.full(len(values), number))[names.index(category)]
        )

    models = [_Model(pages[~split.is_test], partial(log_odds, split)) for split in splits]
    return measure_pooled(groups, names, splits, settings)[number], models


def _check_category(documents: Documents, category: str) -> None:
    if not documents.names:
        raise InputError(
            "The study has no features of pages, and a prior cannot use those of judgements.\n"
            "Add pages with `relctx extract`, or import it with --page-features."
        )
    if category != COMBINED and category not in documents.categories:
        known = ", ".join([*documents.categories, COMBINED])
        raise InputError(f'--category is "{category}".\nGive one of: {known}.')


def _is_unseen(corpus: Corpus, training: Integers) -> Flags:
    """Which pages share neither their content nor, if that counts, a family with `training`."""
    is_seen = np.isin(corpus.contents, corpus.contents[training])
    if corpus.families is not None:
        is_seen |= np.isin(corpus.families, corpus.families[training])
    return ~is_seen
