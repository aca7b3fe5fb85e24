"""`score_pages`: the document prior P(R|D) of the thesis's section 8.3.3, for one group."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection
from scipy.special import expit

from relctx.arguments import require_at_least, require_one_of, require_seed
from relctx.contexts.data.corpus import FOLD_BY, Corpus
from relctx.contexts.data.coverage import check_coverage, check_pages
from relctx.contexts.data.documents import Documents
from relctx.contexts.data.loading import group_seed
from relctx.contexts.data.votes import Votes
from relctx.contexts.prior.reranking import add_priors, read_run
from relctx.contexts.protocol.folds import Settings, make_splits, obstacle
from relctx.contexts.protocol.group_gains import compile_kernels, judge
from relctx.contexts.protocol.results import COMBINED
from relctx.contexts.protocol.split import Split
from relctx.learning.arrays import Flags, Floats, Integers
from relctx.parallel.progress import with_progress
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_studies.grouping.groups import Group, document_keys
from relctx_studies.grouping.requested_groups import choose_group
from relctx_studies.matching.relink import find_pages
from relctx_warehouse.connection import locate, reading
from relctx_warehouse.judgements import Study
from relctx_warehouse.pages import page_features

log = logging.getLogger("relctx")

_PAGES_AT_ONCE = 20_000


def score_pages(
    by: str | Sequence[str] = (),
    group: str | None = None,
    *,
    db: PathLike | None = None,
    study: str | None = None,
    category: str = COMBINED,
    rerank: PathLike | None = None,
    weight: float = 1.0,
    repeats: int = 10,
    fold_by: str = "content",
    seed: int = 1,
) -> pd.DataFrame:
    """Each page's probability of being relevant for one `group` of the context `by`.

    Without them, the whole study is the group. A page is only ever scored by models that were not
    trained on it. With `rerank`, returns that TREC run with `weight` times each log prior added.
    """
    require_at_least(1, repeats=repeats)
    require_seed(seed)
    require_one_of("fold-by", fold_by, FOLD_BY)
    if not np.isfinite(weight) or (weight != 1 and not rerank):
        raise InputError(
            f"--weight is {weight}.\nGive a finite number, together with --rerank RUN."
        )
    run = read_run(rerank) if rerank else None

    with reading(locate(db)) as connection:
        chosen_study, chosen = choose_group(connection, by, group, study)
        check_coverage(connection, [(chosen_study, [chosen])])
        keys = None if run is None else _keys(connection, chosen_study, run["docno"])
        wanted = None if keys is None else [key for key in keys if isinstance(key, int)]
        features = page_features(
            connection, judged_in=None if keys is None else chosen_study.name, also=wanted or ()
        )
    corpus = Corpus.of(chosen_study, features, fold_by)
    votes = Votes.of(chosen_study, corpus, with_measures=False)  # A new page has no dwell time yet.
    check_pages(chosen_study, votes)
    probabilities, is_held_out = _score(
        votes, chosen, category, seed, Settings(repeats=repeats, fold_by=fold_by)
    )

    if run is not None and keys is not None:
        positions = corpus.pages.index.get_indexer(keys)
        return add_priors(run, np.where(positions < 0, np.nan, probabilities[positions]), weight)
    scores = corpus.pages[["page_id", "name", "url"]].astype({"page_id": "Int64"})
    scores = scores.assign(probability=probabilities, out_of_fold=is_held_out)
    return scores.sort_values(["probability", "name"], ascending=[False, True], ignore_index=True)


def _keys(connection: DuckDBPyConnection, study: Study, names: pd.Series) -> pd.Series:
    page_ids = {} if study.is_pageless else find_pages(connection, names.unique())
    return document_keys(
        pd.DataFrame({"page": names, "page_id": names.map(page_ids).astype("Int64")})
    )


def _score(
    votes: Votes, group: Group, category: str, seed: int, settings: Settings
) -> tuple[Floats, Flags]:
    """The mean over the splits' models, and which pages some of those models had to sit out."""
    documents, pages = votes.of_group(group)
    member = _member(documents, category)
    name = ", ".join(group.label.values())
    compile_kernels()
    splits = make_splits(documents, group_seed(seed, group), settings)
    if splits is None:
        raise InputError(f"The group {name} cannot be modelled.\n{obstacle(documents, settings)}")
    selected = np.array([split.select(settings.inner_repeats) for split in splits])
    [held_out] = (
        gain.held_out
        for gain in judge(documents, splits, selected, settings).gains
        if gain.category == category
    )
    if held_out and held_out.significant:
        log.info("Model: %s, %s. Its held-out gain is %+.1f points.", name, category, held_out.gain)
    elif held_out:
        log.warning(
            "The model of %s, %s has a held-out gain of %+.1f points, which is not significant. "
            "Its scores may be noise.",
            *(name, category, held_out.gain),
        )

    corpus = votes.corpus
    sums, counts = np.zeros((2, len(corpus.values)))
    for split, own in with_progress(
        zip(splits, selected & member, strict=True), "Scoring", len(splits)
    ):
        unseen = np.flatnonzero(_is_unseen(corpus, np.delete(pages, split.test)))
        for rows in np.array_split(unseen, 1 + len(unseen) // _PAGES_AT_ONCE):
            sums[rows] += _probabilities(split, own, corpus.values[rows])
        counts[unseen] += 1
    # A copy of one training page on the host of another can leave no model that saw neither.
    means = np.divide(sums, counts, np.full(len(sums), np.nan), where=counts > 0)
    return means, counts < len(splits)


def _member(documents: Documents, category: str) -> Flags:
    if not documents.names:
        raise InputError(
            "The study has no features of pages, and a prior cannot rest on those of judgements.\n"
            "Add pages with `relctx extract`, or import it with --page-features."
        )
    if category != COMBINED and category not in documents.categories:
        known = ", ".join([*documents.categories, COMBINED])
        raise InputError(f'--category is "{category}".\nGive one of: {known}.')
    columns = np.arange(len(documents.names))
    return np.isin(columns, documents.categories.get(category, columns))


def _is_unseen(corpus: Corpus, training: Integers) -> Flags:
    is_seen = np.isin(corpus.contents, corpus.contents[training])
    if corpus.hosts is not None:
        is_seen |= np.isin(corpus.hosts, corpus.hosts[training])
    return ~is_seen


def _probabilities(split: Split, features: Flags, values: Floats) -> Floats:
    [log_joints] = split.log_joints(features[None], values)
    return np.asarray(expit(log_joints[:, 1] - log_joints[:, 0]))
