"""Ids that give the class away, and samples that occur twice. All tables are synthetic."""

import numpy as np
import pandas as pd
import pytest

import relctx
from relctx.experiments.datasets.matrix import read_matrix
from relctx.experiments.datasets.tables import load_frames
from relctx.experiments.genes.duplicates import without_duplicates
from support import shared

RNG = np.random.default_rng(0)
ROWS = np.arange(200)
GAPS = RNG.integers(1, 9, 200).cumsum()
START = pd.Timestamp("2024-03-01")


def sorted_table(name, values):
    """Noise, sorted by class, after one more column."""
    noise = RNG.normal(size=200)
    return pd.DataFrame({name: values, "noise": noise, "kind": np.where(ROWS < 60, "a", "b")})


def features(table, drop=(), keep=()):
    table.to_csv("d.csv", index=False)
    return load_frames(["d.csv"], None, drop, keep=keep, two_class=False)["d"].names


def test_a_column_that_counts_the_rows_gives_no_accuracy():
    sorted_table("n", ROWS + 1).to_csv("d.csv", index=False)
    assert relctx.compare_models("d.csv", "nb", scheme="cv:1x5")["accuracy"][0] < 80
    assert relctx.compare_models("d.csv", "nb", scheme="cv:1x5", keep="n")["accuracy"][0] > 95


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("case", [f"S{n:04}" for n in GAPS]),
        ("PatientID", GAPS),
        ("Unnamed: 0", GAPS),
        ("", GAPS),
        ("when", START + pd.to_timedelta(GAPS, "min")),
    ],
)
def test_ids_are_left_out_in_any_order_of_the_rows(name, values, caplog):
    assert features(sorted_table(name, values).sample(frac=1, random_state=0)) == ["noise"]
    assert "--keep" in caplog.text


@pytest.mark.parametrize(
    "values",
    [
        pytest.param(GAPS, id="gaps"),
        pytest.param(-ROWS, id="falling"),
        pytest.param(1.7e9 + GAPS + RNG.normal(0, 9, 200), id="times that jitter"),
        pytest.param(np.roll(GAPS, 60), id="one class recorded later"),
        pytest.param((START + pd.to_timedelta(ROWS // 5, "D")).date, id="days"),
        pytest.param(np.where(ROWS % 9, GAPS, np.nan), id="blanks"),
        pytest.param(np.r_[RNG.permutation(60), 60 + RNG.permutation(140)], id="sorted again"),
    ],
)
def test_a_doubtful_column_is_refused_until_it_is_dropped_or_kept(values):
    table = sorted_table("x", values)
    with pytest.raises(relctx.InputError, match=r"d.csv: the column x .*\n.*--drop x, or --keep x"):
        features(table)
    assert (features(table, drop=["x"]), features(table, keep=["1"])) == (["noise"], ["x", "noise"])


def test_the_id_of_a_subject_with_several_rows_is_refused():
    table = sorted_table("subject_id", RNG.permutation(50)[ROWS // 4])
    with pytest.raises(relctx.InputError, match="--drop subject_id"):
        features(table.sample(frac=1, random_state=0))


def test_measurements_stay_however_well_they_predict_and_however_they_are_sorted():
    table = sorted_table("patient_age", RNG.normal(size=200) + 9 * (ROWS < 60))
    table.insert(0, "shop_id", RNG.integers(20, size=200))
    for order in (["kind"], ["noise"], ["kind", "noise"]):
        assert features(table.sort_values(order)) == ["shop_id", "patient_age", "noise"]


def matrix(genes=100):
    table = pd.DataFrame(RNG.normal(size=(20, genes)) + RNG.normal(9, 3, genes)).add_prefix("g")
    return table.assign(kind=["a", "b"] * 10).rename("s{}".format).rename_axis("sample")


COPIES = {
    "the same": lambda copy: copy,
    "rounded": lambda copy: copy.round(1),
    "rescaled": lambda copy: 2 * copy + 1,
    "measured again": lambda copy: copy + RNG.normal(0, 0.1, copy.shape),
    "with gaps": lambda copy: copy.assign(g1=np.nan, g2=np.nan),
}


@pytest.mark.parametrize("change", COPIES.values(), ids=COPIES)
def test_a_copy_under_another_name_is_found(change):
    table = matrix()
    copies = change(table.drop(columns="kind")).assign(kind=table["kind"]).add_prefix("x", axis=0)
    pd.concat([table, copies]).to_csv("m.csv")
    data = read_matrix("m.csv", None, None, None)
    with pytest.raises(relctx.InputError, match=r'line 22: .*"xs0" .*values of "s0" .*line 2\)'):
        without_duplicates(data, "refuse")
    assert without_duplicates(data, "first").samples == list(table.index)


@pytest.mark.parametrize("genes", [3, 100])
def test_without_its_copies_a_matrix_gives_what_it_gave_before(cli, genes):
    table = matrix(genes)
    table.to_csv("once.csv")
    pd.concat([table, table.add_prefix("x", axis=0)]).to_csv("twice.csv")
    options = "--scheme", "cv:1x2", "--show", "samples", "--jobs", 1
    refused = cli("genes", "twice.csv", *options)
    assert (refused.code, "--duplicates first" in " ".join(refused.err.split())) == (2, True)
    once = cli("genes", "once.csv", *options).out
    assert cli("genes", "twice.csv", "--duplicates", "first", *options).out == once != ""
    assert "xs19" in cli("genes", "twice.csv", "--duplicates", "keep", *options).out


@pytest.mark.parametrize("in_columns", [False, True])
def test_a_repeated_name_is_refused(in_columns):
    table = matrix().rename({"s7": "s3"})
    (table.T if in_columns else table).to_csv("m.csv")
    with pytest.raises(relctx.InputError, match='"s3" repeats the name'):
        relctx.select_genes("m.csv")


def test_a_further_sample_may_have_a_training_samples_name_but_not_its_values():
    table = matrix()
    table[:16].to_csv("m.csv")
    table[15:].drop(columns="kind").set_axis(table.index[:5]).to_csv("more.csv")
    options = {"classify": "more.csv", "scheme": "cv:1x2", "show": "samples", "jobs": 1}
    with pytest.raises(relctx.InputError, match=r'more.csv, line 2: .*values of "s15" \(m.csv'):
        relctx.select_genes("m.csv", **options)
    assert len(relctx.select_genes("m.csv", duplicates="first", **options)) == 20


def test_samples_may_be_equal_by_chance_or_alike_within_a_class():
    genotypes, apart = matrix(3), matrix()
    genotypes[["g0", "g1", "g2"]] = RNG.integers(2, size=(20, 3))
    apart.iloc[::2, :50] += 30
    for table in (genotypes, apart):
        table.to_csv("m.csv")
        assert len(without_duplicates(read_matrix("m.csv", None, None, None), "first").values) == 20


@pytest.mark.parametrize("name", ["alizadeh42", "alon"])
def test_public_matrices_have_no_copies(name):
    data = read_matrix(shared(f"data/genes/{name}.csv.gz"), None, None, None)
    assert without_duplicates(data, "first") is data
