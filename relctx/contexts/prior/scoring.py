"""The document prior P(R|D) of the thesis's section 8.3.3, for one group."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from relctx.arguments import Texts, as_choices, plain_arguments, require_at_least, require_seed
from relctx.contexts.data.chosen_features import with_features
from relctx.contexts.data.corpus import Corpus
from relctx.contexts.data.coverage import check_coverage, check_pages
from relctx.contexts.data.folding import AUTO
from relctx.contexts.data.item_features import (
    ItemFeatures,
    check_item_features,
    load_item_features,
)
from relctx.contexts.data.loading import folding_design
from relctx.contexts.data.votes import Votes
from relctx.contexts.prior.models import page_priors
from relctx.contexts.prior.reranking import add_priors, read_run
from relctx.contexts.prior.with_queries import every_candidate, line_candidates, uses_match
from relctx.contexts.protocol.folds import Settings
from relctx.contexts.protocol.modelling import DEFAULT_MODEL, choose_model
from relctx.contexts.protocol.results import COMBINED
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_studies.choosing.studies import load_studies
from relctx_studies.grouping.groups import Splitter, document_keys
from relctx_studies.grouping.requested_groups import choose_group
from relctx_studies.matching.relink import find_pages
from relctx_warehouse.connection import locate, reading
from relctx_warehouse.judgements import Study
from relctx_warehouse.pages import page_features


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
    fold_by: str = AUTO,
    seed: int = 1,
    model: str = DEFAULT_MODEL,
    where: Texts | None = None,
    derive: Texts | Mapping[str, str] = (),
    relevant: Texts | None = None,
    features: Texts = (),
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
        The feature category to use. "combined" uses all of them. "match" needs a query, so it is
        used only with ``rerank``, or if it is named here or in ``features``.
    rerank : str or path, default None
        A TREC run to rank again, with ``weight`` times the log prior added to each score.
    weight : float, default 1.0
        The weight of the log prior, for ``rerank``.
    repeats : int, default 10
        How often the 10-fold cross-validation is repeated. Each of its splits gives one model.
    fold_by : str, default "auto"
        Which documents share a fold, as for `context_gains`. With "auto", the study's hosts, topics
        and queries decide.
    seed : int, default 1
        The seed of all random draws.
    model : str, default "aode"
        The classifier, as for `context_gains`. "pooled" also learns from the other groups.
    where : str or sequence of str, default None
        Keep only the judgements that satisfy these SQL conditions on the view ``judgements``.
    derive : str, sequence of str or mapping, default ()
        New contexts, each as "NAME=SQL" on the same columns.
    relevant : str or sequence, default None
        The grades that count as relevant, as in ">=3", in place of those of the import.
    features : str or sequence of str, default ()
        Use only these features or categories.

    Returns
    -------
    pandas.DataFrame
        A row for each page, the most probable first, with ``page_id``, ``name``, ``url``,
        ``probability`` and ``out_of_fold``. The last marks the pages that some models were trained
        on. With ``rerank``, a row for each line of the run, with ``topic``, ``docno``, ``rank``,
        ``score``, ``tag``, ``original_score`` and ``probability``. If "match" is named without
        ``rerank``, a row for each judged page and ``topic``.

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
    choices = as_choices(where, derive, relevant, features)
    if not np.isfinite(weight) or (weight != 1 and not rerank):
        raise InputError(
            f"--weight is {weight}.\nGive a finite number, together with --rerank RUN."
        )
    settings = Settings(repeats=repeats, fold_by=fold_by, model=choose_model(model))
    run = read_run(rerank) if rerank else None

    with reading(locate(db)) as connection:
        splitter, chosen = choose_group(load_studies(connection, study, choices), by, group)
        chosen_study = splitter.study
        check_coverage(connection, [(chosen_study, [chosen])])
        if run is None:
            stored = page_features(connection, judged_in=None)
        else:
            keys = _keys(connection, chosen_study, run["docno"])
            page_ids = [key for key in keys if isinstance(key, int)]
            stored = page_features(connection, judged_in=chosen_study.name, also=page_ids)
        corpus = Corpus.of(chosen_study, stored, fold_by)
        match = load_item_features(connection, splitter, corpus)
        if not uses_match(match, category, choices.features, is_reranking=run is not None):
            match = ItemFeatures()
        votes = _votes(splitter, corpus, match, fold_by, choices.features)
        match, candidates = votes.item_features, every_candidate(votes)
        if run is not None:
            lines = run[["topic"]].assign(page=corpus.pages.index.get_indexer(keys))
            if match.names:
                candidates, places = line_candidates(connection, chosen_study.name, lines, votes)
            else:
                places = lines["page"].to_numpy()
    probabilities, is_held_out = page_priors(
        splitter, votes, chosen, candidates, category, seed, settings
    )

    if run is not None:
        return add_priors(run, np.where(places < 0, np.nan, probabilities[places]), weight)
    scores = corpus.pages[["page_id", "name", "url"]].astype({"page_id": "Int64"})
    if match.names:
        scores = scores.iloc[match.pages].assign(topic=splitter.topic_names[match.topics])
    scores = scores.assign(probability=probabilities, out_of_fold=is_held_out)
    return scores.sort_values(["probability", "name"], ascending=[False, True], ignore_index=True)


def _votes(
    splitter: Splitter, corpus: Corpus, match: ItemFeatures, fold_by: str, chosen: Sequence[str]
) -> Votes:
    """The judgements to learn from, with the chosen features."""
    study, design = splitter.study, folding_design(splitter, corpus, fold_by)
    votes = Votes.of(splitter, corpus, design, with_measures=False)  # A new page has no dwell time.
    [votes] = with_features({study.name: replace(votes, item_features=match)}, chosen).values()
    check_pages(study, votes, fold_by)
    check_item_features(study.name, votes.item_features, corpus)
    return votes


def _keys(connection: DuckDBPyConnection, study: Study, names: pd.Series) -> pd.Series:
    """The key in the corpus of each document that a TREC run names."""
    page_ids = {} if study.is_pageless else find_pages(connection, names.unique())
    return document_keys(
        pd.DataFrame({"page": names, "page_id": names.map(page_ids).astype("Int64")})
    )
