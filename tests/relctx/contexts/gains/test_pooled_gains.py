"""`--model pooled`, for `contexts` and `score`."""

import numpy as np
import pandas as pd
import pytest

import relctx
from warehouses import once


@pytest.fixture
@once
def study():
    """Synthetic. Three groups judge some of the same pages, and all favour those high in x0."""
    rng = np.random.default_rng(0)
    pages = pd.DataFrame(rng.normal(size=(400, 8))).add_prefix("x").assign(page=range(400))
    judged = pd.concat(
        pages[:size].assign(
            kind=kind, relevant=3 * pages["x0"][:size] + rng.logistic(size=size) > bar
        )
        for kind, size, bar in (("large", 380, 1), ("small", 80, 0), ("tiny", 12, 0))
    )
    pages.to_csv("pages.csv", index=False)
    judged[["page", "kind", "relevant"]].to_csv("study.csv", index=False)
    relctx.import_judgements("study.csv", page_features="pages.csv")


def test_a_page_is_in_one_fold_in_all_groups_and_a_small_group_gains(study, cli):
    printed = cli("contexts", "--by", "kind", "--model", "pooled", "--repeats", 2, "--jobs", 1).out
    gains = relctx.query("from context_gains where category = 'combined'").set_index("group")
    assert list(gains["significant"]) == [True, True, True, False]
    assert gains["gain"]["small"] == pytest.approx(33, abs=12)
    assert "a model needs 10 of each" in gains["note"]["tiny"]
    folds = relctx.query(
        'select count(distinct "group") as groups, count(distinct fold) as folds from predictions '
        "where context = 'kind' group by page, repeat"
    )
    assert (folds["groups"].max(), folds["folds"].max()) == (2, 1)
    assert ("pooled model" in printed, "optimistic" in printed) == (True, False)
    report = relctx.write_report().read_text("utf-8")
    assert ("The pooled model is" in report, "optimistic" in report) == (True, False)


def test_shuffled_labels_gain_nothing(study):
    runs = (
        relctx.context_gains(
            "kind", model="pooled", repeats=1, shuffle_labels=True, seed=seed, jobs=1
        )
        for seed in range(5)
    )
    gains = pd.concat(runs).query("category == 'combined'").dropna(subset="gain")
    assert gains["gain"].mean() == pytest.approx(0, abs=4)
    assert gains["significant"].sum() <= 3  # The 99.9th percentile of 15 one-sided tests at 2.5%.


def test_a_pooled_prior_is_the_mean_of_the_held_out_predictions(study):
    relctx.context_gains("kind", model="pooled", repeats=2, jobs=1)
    predicted = relctx.query(
        "select page, avg(probability) as mean from predictions "
        "where \"group\" = 'small' and category = 'combined' group by page"
    ).set_index("page")["mean"]
    scores = relctx.score_pages("kind", "small", model="pooled", repeats=2).set_index("name")
    assert list(scores["probability"][predicted.index]) == pytest.approx(list(predicted), abs=1e-8)
    assert scores["out_of_fold"].sum() == 380
    with pytest.raises(relctx.InputError, match="cannot be modelled"):
        relctx.score_pages("kind", "tiny", model="pooled")
