"""The models of a group's splits, and their mean probability for each page."""

import logging
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from relctx.contexts.data.corpus import Corpus
from relctx.contexts.data.documents import Documents
from relctx.contexts.data.folding import HOST, family_numbers
from relctx.contexts.data.loading import context_seed, group_seed
from relctx.contexts.data.votes import GroupDocuments, Votes
from relctx.contexts.prior.with_queries import Candidates
from relctx.contexts.protocol.folds import Settings, make_splits, why_not_modelled
from relctx.contexts.protocol.group_gains import measure_gains
from relctx.contexts.protocol.modelling import POOLED_MODEL
from relctx.contexts.protocol.pooling import (
    PooledSplit,
    can_be_split,
    measure_pooled,
    pooled_splits,
)
from relctx.contexts.protocol.results import COMBINED, GroupResult
from relctx.contexts.protocol.split import Split
from relctx.contexts.protocol.start_up import compile_kernels
from relctx.learning.arrays import Flags, Floats, Integers
from relctx.output.units import units_sentence
from relctx.parallel.progress import with_progress
from relctx_files.errors import InputError
from relctx_studies.grouping.groups import Group, Splitter

log = logging.getLogger("relctx")

_PAGES_AT_ONCE = 20_000


class _Model(NamedTuple):
    seen: Integers
    """The pages of its training fold."""
    log_odds: Callable[[Floats], Floats]


def page_priors(
    splitter: Splitter,
    votes: Votes,
    group: Group,
    candidates: Candidates,
    category: str,
    seed: int,
    settings: Settings,
) -> tuple[Floats, Flags]:
    """Each candidate's mean probability over models that never saw its page, and if any did."""
    siblings = [group]
    if settings.model == POOLED_MODEL:
        siblings = [each for each in splitter.split(group.context) if each.values is not None]
    parts = votes.of_groups(siblings)
    number = [each.values for each in siblings].index(group.values)
    documents, _, folding = parts[number]
    _check_category(documents, category)
    name = ", ".join(group.label.values())
    settings = settings.fitted_to([documents])
    if settings.model == POOLED_MODEL:
        shared_seed = context_seed(seed, group.context)
        result, models = _pooled_models(parts, number, category, shared_seed, settings)
    else:
        result, models = _own_models(parts[number], category, group_seed(seed, group), settings)
    if result is None or result.splits is None:
        raise InputError(
            f"The group {name} cannot be modelled.\n{why_not_modelled(documents, settings)}"
        )
    [held_out] = (gain.held_out for gain in result.gains if gain.category == category)
    if held_out and held_out.significant:
        log.info("Model: %s, %s. Its held-out gain is %+.1f points.", name, category, held_out.gain)
        units = folding.described(settings.fold_by)
        log.info(units_sentence("It holds", units["generalises_over"], units["held_fixed"]))
    elif held_out:
        log.warning(
            f"The model of {name}, {category} has a held-out gain of {held_out.gain:+.1f} points, "
            "which is not significant. Its scores may be noise."
        )

    corpus, families = votes.corpus, votes.corpus.families
    if HOST in folding.folded:
        families = family_numbers(splitter.study, corpus.pages, HOST)
    return _mean_probabilities(corpus, families, models, candidates)


def _mean_probabilities(
    corpus: Corpus, families: Integers | None, models: list[_Model], candidates: Candidates
) -> tuple[Floats, Flags]:
    """Average each page's probability over the models that saw neither it nor its family.

    If there are none, as for a copy of one training page on the host of another, the models that
    never saw its content serve.
    """

    def is_unseen(numbers: Integers, model: _Model) -> Flags:
        return ~np.isin(numbers, numbers[model.seen])

    contents = corpus.contents
    families = contents if families is None else families
    has_stranger = np.zeros(len(contents), np.bool_)
    for model in models:
        has_stranger |= is_unseen(contents, model) & is_unseen(families, model)
    sums, counts = np.zeros((2, len(candidates.pages)))
    for model in with_progress(models, "Scoring", len(models)):
        is_scored = is_unseen(contents, model) & (is_unseen(families, model) | ~has_stranger)
        unseen = np.flatnonzero(is_scored[candidates.pages])
        for rows in np.array_split(unseen, 1 + len(unseen) // _PAGES_AT_ONCE):
            values = np.hstack([corpus.values[candidates.pages[rows]], candidates.match[rows]])
            sums[rows] += expit(model.log_odds(values))
        counts[unseen] += 1
    return sums / counts, counts < len(models)


def _own_models(
    group: GroupDocuments, category: str, seed: list[int], settings: Settings
) -> tuple[GroupResult | None, list[_Model]]:
    """Models that select their features and learn from this group alone."""
    documents, pages = group.documents, group.items.pages
    compile_kernels()
    splits = make_splits(documents, seed, settings)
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
    parts: list[GroupDocuments], number: int, category: str, seed: list[int], settings: Settings
) -> tuple[GroupResult | None, list[_Model]]:
    """Models that learn from all the groups of the context, and predict for one of them."""
    groups = [part.documents for part in parts]
    if not can_be_split(groups[number], settings):
        return None, []
    names = [*groups[0].categories, COMBINED]
    training = pooled_splits(groups, names, seed, settings)
    splits = list(with_progress(training, "Modelling", settings.repeats * settings.folds))
    pages = np.concatenate([part.items.pages for part in parts])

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
