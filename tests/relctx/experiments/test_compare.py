import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import friedmanchisquare
from sklearn.model_selection import cross_validate

import relctx
from relctx.classifiers import KDB
from relctx.evaluation import WekaKFold, bias_variance, friedman
from support import dependent_table, rows, shared, write


def save(name, X, y):
    pd.DataFrame(X).map("v{}".format).add_prefix("x").assign(kind=y).to_csv(name, index=False)
    return name


def test_the_figures_are_scikit_learns_on_the_same_folds():
    X, y = dependent_table(0, rows=120)
    scoring = ["accuracy", "neg_log_loss", "roc_auc_ovr_weighted"]
    scores = cross_validate(
        KDB(k=1, categories="all"), X, y, cv=WekaKFold(4, 2, 7), scoring=scoring
    )
    found = relctx.compare_models(save("d.csv", X, y), "kdb:k=1", scheme="cv:2x4", seed=7)
    expected = [scores[f"test_{name}"].mean() for name in scoring] * np.array([100, 1, 1])
    assert rows(found[["accuracy", "log_likelihood", "auc"]]) == [pytest.approx(expected, abs=1e-9)]


def test_preparation_and_selection_learn_nothing_from_the_test_rows():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(40, 1000))).add_prefix("x")
    noise.assign(kind=np.arange(40) % 2).to_csv("noise.csv", index=False)
    found = relctx.compare_models("noise.csv", "nb,selective-nb", preprocess="mdl", scheme="cv:2x5")
    assert (found["accuracy"] < 65).all()  # Cuts from all rows would give nearly 100.


def test_the_command_prints_verdicts_ranks_and_a_diagram(cli, here):
    X = np.random.default_rng(0).integers(0, 2, (3, 200, 2))
    files = [save(f"xor{n}.csv", bits, bits[:, 0] ^ bits[:, 1]) for n, bits in enumerate(X)]
    arguments = (
        "compare",
        *files,
        "--models",
        "nb,snbg:joining=bde,grouping=none",
        "--scheme",
        "cv:2x5",
    )
    printed = cli(*arguments, "--diagram", "ranks.svg", "--jobs", 1).out
    assert "snbg:joining=bde,grouping=none: 3/0/0" in printed
    assert "  nb: 2.00" in printed
    assert "critical difference" in (here / "ranks.svg").read_text()
    once, again = (
        pd.DataFrame(json.loads(cli(*arguments, "--format", "json", "--jobs", jobs).out))
        for jobs in (1, 2)
    )
    assert list(once)[:8] == [
        *(
            "dataset",
            "model",
            "accuracy",
            "log_likelihood",
            "auc",
            "parameters",
            "seconds",
            "verdict",
        )
    ]
    assert rows(once.drop(columns="seconds")) == rows(again.drop(columns="seconds"))


def test_a_table_that_would_not_fit_is_refused_by_name(here):
    lines = "".join(f"id{n},{'ab'[n % 2]},{n % 2}\n" for n in range(15_000))
    write(here, {"d.csv": "serial,x,kind\n" + lines})
    found = relctx.compare_models("d.csv", keep="serial", scheme="cv:1x2")
    assert rows(found[["accuracy", "verdict"]]) == [(100, "reference"), (None, None)]
    assert "with the most values is serial" in found["note"][1]
    assert list(relctx.compare_models("d.csv", drop="1", scheme="cv:1x2")["accuracy"]) == [100] * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--models", "aod"], 'Did you mean "aode"?'),
        (["--models", "kdb:n=3"], "one of: k."),
        (["--models", "kdb:k=-1"], "`k` must be a whole number"),
        (["--scheme", "cv:10"], "cv:REPEATSxFOLDS"),
        (["--scheme", "cv:1x99"], "60 rows cannot make 99 folds"),
        (["--preprocess", "bins1"], "binsN"),
        (["--target", "nope"], "Give --target one of: x0"),
        (["--drop", "nope"], 'No file has the column "nope"'),
        (["--scheme", "holdout:9x0.9", "--bias-variance"], "every row tested several times"),
        (["--drop", "kind"], "is the class"),
        (["--diagram", "d.pdf"], "two or more"),
        (["d.csv"], "another data set is named d"),
    ],
)
def test_misuse_is_explained(cli, options, message):
    result = cli("compare", save("d.csv", *dependent_table(0)), *options)
    assert (result.code, result.out) == (2, "")
    assert message in " ".join(result.err.split())


def test_friedman_is_scipys_and_the_critical_difference_is_demsars():
    scores = np.random.default_rng(0).integers(0, 5, (14, 4))
    found, expected = friedman(scores), friedmanchisquare(*scores.T)
    assert (found.statistic, found.p_value) == pytest.approx(tuple(expected))
    assert found.critical_difference == pytest.approx(2.394 * (20 / 84) ** 0.5, abs=1e-3)
    assert list(friedman([[3, 1, 1], [2, 1, 0]]).mean_ranks) == [1, 2.25, 2.75]


def test_bias_and_variance_by_hand():
    # Two of the first row's three pairs of predictions differ, and none of the second's.
    found = bias_variance(["a", "a"], [["a", "b"], ["a", "b"], ["c", "b"]])
    assert (found.error, found.variance, found.bias) == pytest.approx((2 / 3, 1 / 6, 1 / 2))


def test_compare_splits_the_error_into_bias_and_variance(cli):
    X, y = dependent_table(0, rows=120)
    found = relctx.compare_models(
        save("d.csv", X, y), "nb,id3", scheme="halves:10", bias_variance=True
    )
    assert list(found["bias"] + found["variance"]) == pytest.approx(1 - found["accuracy"] / 100)
    assert found["variance"][1] > found["variance"][0] > 0
    assert "variance" in cli("compare", "d.csv", "--scheme", "cv:2x2", "--bias-variance").out
    assert cli("compare", "d.csv", "--scheme", "cv:1x2", "--bias-variance").code == 2


def test_a_probability_of_zero_gives_no_verdict_on_the_log_likelihood():
    found = relctx.compare_models(
        save("d.csv", *dependent_table(0)), "nb,c45:laplace=false", measure="log_likelihood"
    )
    assert rows(found[["log_likelihood", "verdict"]])[1] == (-np.inf, None)
    assert 0.5 < found["auc"][1] < 1


@pytest.mark.parametrize("model", ["c45", "bayes-tree", "gaussian-nb"])
def test_a_tree_or_density_finds_the_planted_feature(small_study, model):
    lines = [f"{n},{n % 2},{n % 2 * 5 + n % 3},{n * 7 % 11}" for n in range(40)]
    write(small_study, {"s.csv": "\n".join(["page,grade,real,noise", *lines])})
    relctx.import_judgements("s.csv", features="real,noise")
    gains = relctx.context_gains(model=model, repeats=1, folds=3)
    assert rows(gains[["gain", "features"]])[0] == (50, "real")


def test_a_value_too_large_for_a_density_is_refused_by_name(cli, here):
    lines = [f"{n},{n % 2},{n % 2 * 5 + n % 3 if n else '1e60'}" for n in range(40)]
    write(here, {"s.csv": "\n".join(["page,grade,dwell", *lines])})
    found = relctx.compare_models("s.csv", models="gaussian-nb", target="grade", scheme="cv:1x3")
    assert "dwell is 1e+60" in found["note"][0]
    relctx.import_judgements("s.csv", features="dwell")
    done = cli("contexts", "--model", "gaussian-nb", "--repeats", 1, "--folds", 3)
    assert done.code == 2
    assert "dwell is 1e+60" in done.err


def test_other_models_run_the_protocol(small_study, caplog):
    relctx.extract_pages("pages")
    relctx.import_judgements("study.csv")
    settings = {"repeats": 1, "folds": 3, "jobs": 1}
    fast = relctx.context_gains("phase", model="nb", **settings)
    assert "no fast path" not in caplog.text
    slow = relctx.context_gains("phase", model="nb:", **settings)
    assert "no fast path" in caplog.text
    assert rows(slow) == rows(fast)
    assert fast.query("group == 'early' and category == 'layout'")["gain"].item() == 50
    assert "nb" in relctx.query("select settings ->> 'model' as m from runs")["m"][0]


@pytest.mark.parametrize(
    ("table", "measure", "scale", "dataset", "tolerances"),
    [
        ("thesis_A3_accuracy", "accuracy", 1, "glass", {"NB": 0.05, "AODE": 0.05, "TAN": 0.05}),
        ("thesis_A3_accuracy", "accuracy", 1, "labor", {"WAODE": 0.05, "HNB": 0.05, "SNB-G": 0.5}),
        ("thesis_A4_loglik_bits", "log_likelihood", np.log(2), "diabetes", {"SNB-G": 0.03}),
        ("slides_auc", "auc", 1, "diabetes", {"DT": 0.002, "DTNB": 0.002}),
        ("slides_auc_as", "auc", 1, "glass", {"DTNB_AS": 0.002, "NB_AS": 0.01}),
        ("slides_auc_as", "auc", 1, "labor", {"NB_AS": 0.01}),
        ("thesis_A3_accuracy", "accuracy", 1, "autos", {"J48": 1}),
        ("thesis_A5_tree_accuracy", "accuracy", 1, "anneal", {"smooth_nup_S2": 1.5}),
        (
            "thesis_A6_tree_loglik_bits",
            "log_likelihood",
            np.log(2),
            "lymph",
            {"smooth_nup_S2": 0.08},
        ),
    ],
)
def test_printed_figures_come_out(table, measure, scale, dataset, tolerances):
    printed = pd.read_csv(shared(f"reference/published/{table}.csv"), index_col="dataset")
    names = {"SNB-G": "snbg", "TAN": "tan-bayes", "J48": "c45", "smooth_nup_S2": "bayes-tree"}
    found = relctx.compare_models(
        shared(f"data/uci/{dataset}.arff"),
        [names.get(name, name.lower().replace("_", "-")) for name in tolerances],
        **({"scheme": "holdout:50x0.9", "two_class": True} if measure == "auc" else {}),
        jobs=1,
    )
    for ours, (name, tolerance) in zip(found[measure], tolerances.items(), strict=True):
        assert ours == pytest.approx(printed.loc[dataset, name] * scale, abs=tolerance), name
