"""Features that record the judgement. All studies are synthetic."""

import numpy as np
import pandas as pd
import pytest

import relctx
from relctx.contexts.data.giveaways import gives_away
from reports import text_of
from support import mentions

LABELS = np.arange(240) % 2
NOISE = np.random.default_rng(0).normal(size=240)
ROWS = np.arange(240)
RECORDS = {
    "0 unless relevant": LABELS * np.exp(NOISE),
    "missing unless relevant": np.where(LABELS, NOISE, np.nan),
    "missing if relevant": np.where(LABELS, np.nan, NOISE),
    "missing unless relevant, and sometimes lost": np.where(LABELS & (ROWS > 40), NOISE, np.nan),
    "the grade, with blanks": np.where(ROWS < 20, np.nan, 2 * LABELS + (NOISE > 0)),
    "codes of the buttons": LABELS + 2.0 * (ROWS % 3),
}


@pytest.mark.parametrize("values", RECORDS.values(), ids=RECORDS)
def test_a_record_of_the_judgement_is_found_in_a_large_study_only(values):
    assert gives_away(values, LABELS)
    assert not gives_away(values[:199], LABELS[:199])


@pytest.mark.parametrize(
    "values",
    [
        np.where(ROWS == 0, 99, NOISE + 20 * LABELS),
        1.0 * (LABELS ^ (ROWS == 7)),
        np.where(LABELS & (ROWS < 20), NOISE, np.nan),
        np.full(240, np.nan),
        np.ones(240),
        1.0 * ROWS,
    ],
    ids=["one outlier", "one exception", "rare", "empty", "constant", "all different"],
)
def test_other_features_pass(values):
    assert not gives_away(values, LABELS)


@pytest.fixture
def study():
    table = pd.DataFrame({"page": ROWS, "participant": ROWS // 20, "relevant": LABELS})
    return table.assign(g=ROWS // 120, saved=RECORDS["0 unless relevant"], noise=NOISE)


def test_it_is_left_out_until_it_is_named(study, caplog):
    relctx.import_judgements(study, study="s", features="saved,noise")
    options = {"repeats": 1, "folds": 3, "jobs": 1}
    assert relctx.context_gains(**options)["gain"].max() < 20
    assert "--features interaction,saved" in caplog.text
    assert set(relctx.context_effects(resamples=19, show="slopes")["feature"]) == {"noise"}
    report = relctx.write_report()
    assert "To repeat" not in text_of(report, "findings")
    assert mentions(text_of(report, "methods"), "left out", "saved", "exception")
    assert relctx.context_gains(features="interaction", **options)["gain"].max() < 20
    assert relctx.context_gains(features="interaction,saved", **options)["gain"].max() > 40


def test_every_analysis_refuses_a_study_whose_only_feature_is_the_majority_vote(study):
    study[["page"]].assign(mean_rating=LABELS + NOISE / 100).to_csv("pages.csv", index=False)
    dissent = study.assign(participant=90, relevant=1 - LABELS)
    votes = pd.concat([study, study.assign(participant=91), dissent])
    relctx.import_judgements(votes, study="s", page_features="pages.csv")
    for analysis in (relctx.context_gains, relctx.context_effects, relctx.context_impact):
        with pytest.raises(relctx.InputError, match="--features mean_rating"):
            analysis("g")
    with pytest.raises(relctx.InputError, match="--features mean_rating"):
        relctx.plan_study(by="g")
    with pytest.raises(relctx.InputError, match="--features mean_rating"):
        relctx.score_pages()
    assert relctx.score_pages(repeats=1, features="mean_rating")["probability"].max() > 0.9
