"""The document prior P(R|D) of the thesis's section 8.3.3, for one group."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection
from scipy.special import expit

from relctx.arguments import plain_arguments, require_at_least, require_one_of, require_seed
from relctx.contexts.data.corpus import FOLD_BY, Corpus
from relctx.contexts.data.coverage import check_coverage, check_pages
from relctx.contexts.data.documents import Documents
from relctx.contexts.data.loading import group_seed
from relctx.contexts.data.votes import Votes
from relctx.contexts.prior.reranking import add_priors, read_run
from relctx.contexts.protocol.folds import Settings, make_splits, why_not_modelled
from relctx.contexts.protocol.group_gains import compile_kernels, measure_gains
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


@plain_arguments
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
    """Give each page its probability of being relevant for one group.

    A page is scored only by models that were not trained on it. The models are trained on balanced
    classes, so 0.5 is neutral.

    Parameters
    ----------
    by : str or sequence of str, default ()
        The context. Several names are crossed. Without it, the whole study is the group.
    group : str, default None
        The name of one group of that context.
    db : str or path, default None
        The warehouse. The default is ``$RELCTX_DB``, or else ``relctx.duckdb``.
    study : str, default None
        The study. It is needed only if several studies have the group.
    category : str, default "combined"
        The feature category to use. "combined" uses all of them.
    rerank : str or path, default None
        A TREC run to rank again, with ``weight`` times the log prior added to each score.
    weight : float, default 1.0
        The weight of the log prior, for ``rerank``.
    repeats : int, default 10
        How often the 10-fold cross-validation is repeated. Each of its splits gives one model.
    fold_by : {"content", "host"}, default "content"
        Keep identical pages in one fold, or all the pages of a host.
    seed : int, default 1
        The seed of all random draws.

    Returns
    -------
    pandas.DataFrame
        A row for each page, the most probable first, with ``page_id``, ``name``, ``url``,
        ``probability`` and ``out_of_fold``. The last marks the pages that some models were trained
        on. With ``rerank``, a row for each line of the run, with ``topic``, ``docno``, ``rank``,
        ``score``, ``tag``, ``original_score`` and ``probability``.

    References
    ----------
    Masegosa, PhD thesis, University of Granada, 2009, section 8.3.3.

    Examples
    --------
    In this synthetic study, the pages with a video are relevant. Two pages were not judged.

    >>> import pandas as pd
    >>> import relctx
    >>> pages = pd.DataFrame({"page": [f"d{n}" for n in range(42)], "video": [0, 1] * 21})
    >>> pages.to_csv("pages.csv", index=False)
    >>> pages[:40].rename(columns={"video": "relevant"}).to_csv("study.csv", index=False)
    >>> _ = relctx.import_judgements("study.csv", page_features="pages.csv")
    >>> scores = relctx.score_pages(repeats=1).set_index("name")
    >>> scores.loc[["d40", "d41"], "probability"].round(2).tolist()
    [0.05, 0.95]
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
        if run is None:
            features = page_features(connection, judged_in=None)
        else:
            keys = _keys(connection, chosen_study, run["docno"])
            page_ids = [key for key in keys if isinstance(key, int)]
            features = page_features(connection, judged_in=chosen_study.name, also=page_ids)
    corpus = Corpus.of(chosen_study, features, fold_by)
    votes = Votes.of(chosen_study, corpus, with_measures=False)  # A new page has no dwell time yet.
    check_pages(chosen_study, votes)
    settings = Settings(repeats=repeats, fold_by=fold_by)
    probabilities, is_held_out = _score(votes, chosen, category, seed, settings)

    if run is not None:
        positions = corpus.pages.index.get_indexer(keys)
        return add_priors(run, np.where(positions < 0, np.nan, probabilities[positions]), weight)
    scores = corpus.pages[["page_id", "name", "url"]].astype({"page_id": "Int64"})
    scores = scores.assign(probability=probabilities, out_of_fold=is_held_out)
    return scores.sort_values(["probability", "name"], ascending=[False, True], ignore_index=True)


def _keys(connection: DuckDBPyConnection, study: Study, names: pd.Series) -> pd.Series:
    """The key in the corpus of each document that a TREC run names."""
    page_ids = {} if study.is_pageless else find_pages(connection, names.unique())
    return document_keys(
        pd.DataFrame({"page": names, "page_id": names.map(page_ids).astype("Int64")})
    )


def _score(
    votes: Votes, group: Group, category: str, seed: int, settings: Settings
) -> tuple[Floats, Flags]:
    """Each page's mean probability over the models that never saw it, and whether any model did.

    The probability is NaN if every model saw the page. That can happen to a copy of one training
    page on the host of another.
    """
    documents, pages = votes.of_group(group)
    in_category = _in_category(documents, category)
    name = ", ".join(group.label.values())
    compile_kernels()
    splits = make_splits(documents, group_seed(seed, group), settings)
    if splits is None:
        raise InputError(
            f"The group {name} cannot be modelled.\n{why_not_modelled(documents, settings)}"
        )
    selected = np.array([split.select(settings.inner_repeats) for split in splits])
    gains = measure_gains(documents, splits, selected, settings).gains
    [held_out] = (gain.held_out for gain in gains if gain.category == category)
    if held_out and held_out.significant:
        log.info("Model: %s, %s. Its held-out gain is %+.1f points.", name, category, held_out.gain)
    elif held_out:
        log.warning(
            f"The model of {name}, {category} has a held-out gain of {held_out.gain:+.1f} points, "
            "which is not significant. Its scores may be noise."
        )

    corpus = votes.corpus
    sums, counts = np.zeros((2, len(corpus.values)))
    models = zip(splits, selected & in_category, strict=True)
    for split, features in with_progress(models, "Scoring", len(splits)):
        unseen = np.flatnonzero(_is_unseen(corpus, np.delete(pages, split.test)))
        for rows in np.array_split(unseen, 1 + len(unseen) // _PAGES_AT_ONCE):
            sums[rows] += _probabilities(split, features, corpus.values[rows])
        counts[unseen] += 1
    means = np.divide(sums, counts, np.full(len(sums), np.nan), where=counts > 0)
    return means, counts < len(splits)


def _in_category(documents: Documents, category: str) -> Flags:
    """Whether each feature belongs to the category. All belong to `combined`."""
    if not documents.names:
        raise InputError(
            "The study has no features of pages, and a prior cannot use those of judgements.\n"
            "Add pages with `relctx extract`, or import it with --page-features."
        )
    if category != COMBINED and category not in documents.categories:
        known = ", ".join([*documents.categories, COMBINED])
        raise InputError(f'--category is "{category}".\nGive one of: {known}.')
    columns = np.arange(len(documents.names))
    return np.isin(columns, documents.categories.get(category, columns))


def _is_unseen(corpus: Corpus, training: Integers) -> Flags:
    """Which pages share neither their content nor, if that counts, a host with `training`."""
    is_seen = np.isin(corpus.contents, corpus.contents[training])
    if corpus.hosts is not None:
        is_seen |= np.isin(corpus.hosts, corpus.hosts[training])
    return ~is_seen


def _probabilities(split: Split, features: Flags, values: Floats) -> Floats:
    [log_joints] = split.log_joints(features[None], values)
    return np.asarray(expit(log_joints[:, 1] - log_joints[:, 0]))
