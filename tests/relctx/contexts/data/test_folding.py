"""`--fold-by COLUMN`, on synthetic studies."""

import numpy as np
import pandas as pd
import pytest

import relctx
from relctx import InputError


def store(topics, column="topic"):
    """Each topic has its own rate, and `mark` tells the topic but nothing else."""
    rng = np.random.default_rng(1)
    rows = pd.DataFrame({"page": range(60 * topics), column: np.repeat(range(topics), 60)})
    rows["relevant"] = rng.random(len(rows)) < np.where(rows[column] % 2, 0.85, 0.15)
    rows["mark"] = rng.permutation(topics)[rows[column]]
    rows.to_csv("study.csv", index=False)
    relctx.import_judgements("study.csv", features="mark")
    return rows


@pytest.mark.parametrize("model", ["aode", "c45", "pooled"])
@pytest.mark.parametrize(("topics", "folds", "repeats"), [(4, 4, 1), (8, 5, 2)])
def test_a_topic_stays_in_one_fold_so_that_its_rate_cannot_be_learned(
    topics, folds, repeats, model
):
    store(topics, "topic_id")
    gains = relctx.context_gains(fold_by="topic", folds=5, repeats=2, model=model, jobs=1)
    assert gains["gain"].notna().all()
    assert not gains["significant"].any()
    found = relctx.query("""
        select count(distinct fold) as folds, count(distinct "repeat") as repeats,
               count(distinct (topic_id, "repeat", fold)) as placements
        from predictions join judgements using (page)
    """)
    assert found.iloc[0].tolist() == [folds, repeats, topics * repeats]


def test_with_folds_by_content_the_topics_rates_pass_for_a_gain():
    store(4)
    assert relctx.context_gains(fold_by="content", repeats=2, jobs=1)["significant"].all()


def test_a_group_with_one_topic_gets_the_reason():
    rows = store(4)
    rows.assign(relevant=rows["page"] % 2).to_csv("study.csv", index=False)
    relctx.import_judgements("study.csv", features="mark")
    gains = relctx.context_gains("topic", fold_by="topic", repeats=1, jobs=1)
    groups = gains[gains["context"] == "topic"]
    assert groups["note"].str.startswith("--fold-by topic needs 3 or more values").all()
    assert groups["gain"].isna().sum() == 8


def test_a_page_with_two_values_is_refused_and_the_advice_works():
    rows = store(4)
    pd.concat([rows, rows[:1].assign(topic=3)]).to_csv("study.csv", index=False)
    relctx.import_judgements("study.csv", features="mark")
    with pytest.raises(InputError, match='but 0 has "0" and "3"') as refusal:
        relctx.context_gains(fold_by="topic")
    condition = str(refusal.value).split('--where "')[1].split('"')[0]
    gains = relctx.context_gains(fold_by="topic", where=condition, repeats=1, jobs=1)
    assert gains["documents"][0] == 239


def test_an_unknown_column_is_refused():
    store(4)
    with pytest.raises(InputError, match='Did you mean "topic"'):
        relctx.context_gains(fold_by="topics")
