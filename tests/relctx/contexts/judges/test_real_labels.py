"""Public labels, against values from scikit-learn, the krippendorff package and ir_measures."""

import pandas as pd
import pytest

import relctx
from panels import audit, stored
from support import shared


def assert_as_in_reference(rows, data, measures):
    expected = pd.read_csv(shared("reference/judge-agreement.csv"))
    expected = expected[expected["data"] == data].set_index("judge").sort_index()
    estimates = rows["estimate"].unstack()
    assert estimates.index.tolist() == expected.index.tolist()
    assert estimates[measures].to_numpy() == pytest.approx(expected[measures].to_numpy(), abs=1e-6)
    assert rows["items"].unstack()["kappa"].tolist() == expected["items"].tolist()


def test_trec_deep_learning_2021():
    folder = shared("data/dl21")
    relctx.import_judgements(folder / "qrels", name_pattern="{judge}.txt", relevant=">=2")
    rows = audit("judge=nist", runs=folder / "runs.tar.xz")
    assert_as_in_reference(rows, "dl21", ["kappa", "kappa_grades", "alpha", "tau"])

    expected = pd.read_csv(shared("reference/dl21-ndcg10.csv"), index_col="system")
    systems = stored("judge_systems")
    assert len(systems) == 4 * len(expected) == 4 * 63
    for row in systems.itertuples():
        scores = expected.loc[row.system, [row.judge, "nist", "nist"]].tolist()
        assert [row.judge_score, row.reference_score, row.estimate] == pytest.approx(
            scores, abs=1e-6
        )


def test_nine_models_under_three_prompts():
    folder = shared("data/llm-labels")
    relctx.import_judgements(
        folder / "judgements.csv.gz", page_features=folder / "page_features.csv", relevant=">=2"
    )
    rows = audit("judge=nist", by="judge,prompt", resamples=4999)
    assert_as_in_reference(rows, "llm-labels", ["kappa", "kappa_grades", "alpha"])

    bias = stored("judge_bias")
    assert (bias["significant"] & (bias["estimate"] > 0)).sum() > len(bias) / 2
    assert not (bias["pattern"] == "weights").any()
