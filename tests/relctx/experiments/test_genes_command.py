import json

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

import relctx
from relctx.classifiers import GaussianNaiveBayes
from relctx.evaluation import WekaKFold
from relctx.experiments.datasets.matrix import read_matrix
from relctx.selection import LFSS
from support import rows, shared, write

LAYOUTS = {
    "rows": "sample,TP53,A-b,class\n1,1.5,7,x\n2,NA,8,y\n3,2,9,",
    "numeric classes": "id,TP53,A-b,kind\n1,1.5,7,0\n2,,8,1\n3,2,9,1",
    "classes first": "Class\tTP53\tA-b\nx\t1.5\t7\ny\t?\t8\nNA\t2\t9",
    "no ids": "TP53;A-b;class\n1,5;7;x\n;8;y\n2;9;",
    "unnamed ids": "no,TP53,A-b,class\n1,1.5,7,x\n2,NA,8,y\n3,2,9,",
    "from R": 'TP53,A-b,class\n"1",1.5,7,"x"\n"2",NA,8,"y"\n"3",2,9,NA',
    "columns": "gene,1,2,3\nTP53,1.5,NA,2\nA-b,7,8,9\nclass,x,y,",
    "titled": "#1.2\nA title,,,\ngene,1,2,3\nTP53,1.5,NA,2\nA-b,7,8,9\nclass,x,y,NA",
    "described": "gene,about,1,2,3\nclass,,x,y,\nTP53,a gene,1.5,NA,2\nA-b,another,7,8,9",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_matrix(here, layout):
    write(here, {"m.txt": LAYOUTS[layout]})
    found = read_matrix("m.txt", "kind" if layout == "numeric classes" else None, None, None)
    assert (found.genes, found.samples) == (["TP53", "A-b"], ["1", "2", "3"])
    np.testing.assert_array_equal(found.values, [[1.5, 7], [np.nan, 8], [2, 9]])
    assert list(found.labels) == (list("011") if layout == "numeric classes" else ["x", "y", None])


@pytest.mark.parametrize("text", ["s,g,g\na,1,3\nb,2,4\nc,5,6", "gene,a,b,c\ng,1,2,5\ng,3,4,6"])
def test_labels_beside_the_matrix_and_repeated_gene_names(here, text, caplog):
    write(here, {"m.csv": text, "l.csv": "sample,class,age\nb,y,1\na,x,2\nz,x,3"})
    found = read_matrix("m.csv", None, "l.csv", None)
    assert (found.genes, list(found.labels)) == (["g", "g (2)"], ["x", "y", None])
    assert found.values.tolist() == [[1, 3], [2, 4], [5, 6]]
    assert "such as z" in caplog.text


@pytest.mark.parametrize(
    "header", [",sample", "name,sample_id", "name,mouse", "sample,label", "patient_no,Target"]
)
def test_other_ids_and_classes_are_no_genes(here, header):
    second = range(101, 105) if "mouse" in header else [0, 0, 7, 7]
    lines = "".join(f"{n},{cell},{n * n}.5,{'xy'[n // 2]}\n" for n, cell in enumerate(second))
    write(here, {"m.csv": f"{header},g,class\n{lines}"})
    assert read_matrix("m.csv", None, None, None).genes == ["g"]


def test_classes_keep_their_case_and_numbers_their_value(here):
    lines = (
        f"s{n},{n * n}.5,{label}\n"
        for n, label in enumerate(["AA", "Aa", "null", "1", "1.0", "NA"])
    )
    write(here, {"m.csv": "s,g,class\n" + "".join(lines)})
    assert list(read_matrix("m.csv", None, None, None).labels) == [
        "AA",
        "Aa",
        "null",
        "1",
        "1",
        None,
    ]


def test_annotations_and_row_numbers_beside_labelled_columns(here):
    labels = '"",sample,kind\n' + "".join(
        f"{n},{name},{n % 2}\n" for n, name in enumerate("abcd", 1)
    )
    write(here, {"m.csv": "gene,chr,a,b,c,d\ng,1,1,5,2,7\nh,X,3,4,6,9", "l.csv": labels})
    found = read_matrix("m.csv", None, "l.csv", None)
    assert (found.samples, list(found.labels)) == (list("abcd"), list("1010"))
    with pytest.raises(relctx.InputError, match=r"no header.*add"):
        read_matrix("m.csv", None, write(here, {"l.csv": "a,x\nb,y\nc,x\nd,y"}) / "l.csv", None)


def matrix(name="m.csv", effect=2.0, genes=50):
    """Synthetic: 30 samples of a and b, told apart by g0, and four of c."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(34, genes))).add_prefix("g")
    table["class"] = list("ab" * 15 + "cccc")
    table["g0"] += effect * (table["class"] != "a")
    table.to_csv(name, index_label="sample")
    return table


def test_the_tables_follow_from_a_pipelines_held_out_predictions():
    table = matrix()
    X, y = table[:30].drop(columns="class"), table["class"][:30]
    pipeline = make_pipeline(LFSS(eliminate=0.02), GaussianNaiveBayes())
    held_out = cross_val_predict(pipeline, X, y, cv=WekaKFold(5, 1), method="predict_proba")
    further = pipeline.fit(X, y).predict_proba(table[30:].drop(columns="class"))
    both = np.vstack([held_out, further])
    predicted = np.where(
        both.max(axis=1) < 0.9, "unclassified", np.array(["a", "b"])[both.argmax(1)]
    )

    def run(show):
        return relctx.select_genes(
            "m.csv", leave_out="C", scheme="cv:1x5", reject_below=0.9, show=show
        )

    summary = run("summary").iloc[0]
    assert summary["accuracy"] == pytest.approx(
        100 * (held_out.argmax(axis=1) == (y == "b")).mean()
    )
    assert summary["log_likelihood"] == pytest.approx(
        np.log(held_out[range(30), 1 * (y == "b")]).mean()
    )
    assert (
        0
        < summary["unclassified"]
        == pytest.approx(100 * (predicted[:30] == "unclassified").mean())
    )
    assert summary["selected"] == ", ".join(X.columns[pipeline[0].genes_])
    assert list(run("samples")["predicted"]) == list(predicted)
    confusion = run("confusion").pivot(index="actual", columns="predicted", values="samples")
    assert confusion.to_dict() == pd.crosstab(table["class"], predicted).to_dict()
    assert rows(run("genes")[["gene", "selection_rate", "selected"]])[0] == ("g0", 1, True)


def test_a_perfect_result_still_has_an_interval():
    matrix(effect=20)
    found = relctx.select_genes("m.csv", leave_out="c").iloc[0]
    # Wilson's lower limit for 30 of 30 is 30 / (30 + 1.96^2).
    assert (found["accuracy"], found["ci_low"]) == (100, pytest.approx(88.65, abs=0.01))


FURTHER = {"leave_out": "c", "classify": "more.csv", "duplicates": "keep", "show": "samples"}


def test_further_samples_are_matched_by_gene_name(caplog):
    table = matrix(effect=20)
    table[:2].drop(columns=["class", "g7"]).T[::-1].add_prefix("new").to_csv("more.csv")
    found = relctx.select_genes("m.csv", **FURTHER)
    assert rows(found[["sample", "actual", "predicted", "held_out"]])[-3:] == [
        ("33", "c", "b", False),
        ("new0", None, "a", False),
        ("new1", None, "b", False),
    ]
    assert "count as missing: 1" in caplog.text


def test_a_further_sample_without_the_selected_genes_is_unclassified(caplog):
    matrix(effect=20)[:2].drop(columns=["class", "g0"]).to_csv("more.csv")
    found = relctx.select_genes("m.csv", **FURTHER)
    assert list(found["predicted"][-2:]) == ["unclassified"] * 2
    assert "lack genes that lfss-ve selects: g0" in caplog.text


def test_the_command_prints_every_part(cli):
    matrix()
    printed = cli("genes", "m.csv", "--leave-out", "c", "--scheme", "cv:1x3").out
    for part in ("95% interval", "c (not learned)", "g0 "):
        assert part in printed
    options = "--method", "lfss:ranking=anova,limit=5,anova,abduction", "--scheme", "cv:1x2"
    records = json.loads(cli("genes", "m.csv", *options, "--format", "json").out)
    assert [record["method"] for record in records] == [
        "lfss:ranking=anova,limit=5",
        "anova",
        "abduction",
    ]
    assert list(records[0])[:7] == [
        *(
            "method",
            "accuracy",
            "log_likelihood",
            "genes",
            "evaluations",
            "unclassified",
            "selected",
        )
    ]


GOOD = "s,g,class\n" + "".join(f"s{n},{n * n}.5,{'xy'[n % 2]}\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (GOOD + "t,1,z", [], 'The class "z" has 1 of the 3 samples'),
        (GOOD + "t,1o,x", [], 'line 14: in the gene g, "1o" is not a number'),
        (GOOD + "t,inf,x", [], '"inf" is not a number'),
        (GOOD + "t,1", [], "line 14: it has 2 cells"),
        ("gene,a,b\ng,1,2\nh,3,4o\nclass,x,y", [], "line 3: in the gene h"),
        ("gene,a,b\ng,1.5,2.5\nh,3.5,4.5", [], "it seems to hold no classes"),
        ("a,b,c\n1.5,2,3\n2.5,3,4\n0.5,1,1\nx,x,y", [], "its first column holds values"),
        ("s,g,class\n" + "s,1,x\nt,1,y\n" * 3, [], "No gene varies"),
        (GOOD, ["--target", "kind"], 'no column or row is named "kind"'),
        (GOOD, ["--leave-out", "x"], "Fewer than two classes"),
        (GOOD, ["--leave-out", "q"], 'There is no class "q"'),
        (GOOD, ["--method", "lfs"], 'Did you mean "lfss"?'),
        (GOOD, ["--method", "lfss:limit=0"], "`limit` must be"),
        (GOOD, ["--reject-below", "90"], "from 0 to 1"),
    ],
)
def test_bad_input_is_explained(here, cli, text, options, message):
    result = cli("genes", write(here, {"m.csv": text}) / "m.csv", *options)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_golub_is_told_apart_by_few_genes_and_not_with_shuffled_labels():
    path = shared("data/genes/golub.csv.gz")
    real, noise = (relctx.select_genes(path, shuffle_labels=s).iloc[0] for s in (False, True))
    assert real["accuracy"] >= 85
    assert real["genes"] <= 15
    assert noise["ci_low"] < noise["majority"]
    assert noise["accuracy"] < noise["majority"] + 5


@pytest.mark.parametrize("label", ["x", ""])
def test_a_value_too_large_to_square_is_refused_by_its_gene(here, cli, label):
    lines = "".join(f"s{n},{n * n}.5,{'xy'[n % 2]}\n" for n in range(12))
    write(here, {"m.csv": f"sample,TP53,class\n{lines}s12,1e200,{label}"})
    done = cli("genes", "m.csv", "--scheme", "cv:1x3")
    assert done.code == 2
    assert "TP53 is 1e+200" in done.err


def test_excels_separator_line_is_no_header_even_of_a_narrow_matrix(here):
    write(here, {"m.csv": "sep=,\ng,class\n1.5,x\n2.5,y"})
    assert read_matrix("m.csv", None, None, None).values.tolist() == [[1.5], [2.5]]


def test_a_gene_that_vanishes_in_one_training_set_is_refused_by_name(here, cli):
    lines = "".join(f"s{n},{n % 2 * 20 + n}e-60,{'xy'[n % 2]}\n" for n in range(12))
    write(here, {"m.csv": f"sample,TP53,class\n{lines}s12,1,y"})
    done = cli("genes", "m.csv", "--method", "anova", "--scheme", "cv:1x3")
    assert done.code == 2
    assert "largest magnitude in TP53" in done.err
