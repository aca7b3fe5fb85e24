import math
import shutil

import numpy as np
import pytest

import relctx
from relctx.contexts.prior.reranking import add_priors, read_run
from support import mentions, rows, write

LATE = {"by": "phase", "group": "Late", "repeats": 2}


@pytest.fixture(scope="module")
def project(small_project, tmp_path_factory):
    """The small study, with three more pages that nobody judged."""
    folder = shutil.copytree(small_project, tmp_path_factory.mktemp("prior"), dirs_exist_ok=True)
    pages = {"pages/many.html": "<hr>" * 6, "pages/few.html": "<hr>"}
    pages["pages/copy.html"] = (folder / "pages/7.html").read_text()
    relctx.extract_pages(write(folder, pages) / "pages", db=folder / "relctx.duckdb")
    return folder


@pytest.fixture
def study(project, here):
    shutil.copy(project / "relctx.duckdb", here)
    return here


def test_a_training_page_gets_its_out_of_fold_probability_and_so_does_its_copy(study, caplog):
    scores = relctx.score_pages(**LATE).set_index("name")
    assert "not significant" in caplog.text
    relctx.context_gains("phase", repeats=2, jobs=1)
    sql = """select page, avg(probability) from predictions
             where "group" = 'late' and category = 'combined' group by page"""
    expected = dict(rows(relctx.query(sql)))
    expected["copy.html"] = expected["7.html"]
    assert dict(scores["probability"][scores["out_of_fold"]]) == pytest.approx(expected, abs=1e-8)


def test_new_pages_follow_the_groups_taste(study):
    scores = relctx.score_pages("phase", "early", category="layout", repeats=1).set_index("name")
    assert scores["probability"]["few.html"] < 0.2 < 0.8 < scores["probability"]["many.html"]
    assert not scores["out_of_fold"]["many.html"]


def test_reranking_adds_the_weighted_log_prior(study, cli):
    run = "9 Q0 few.html 1 2.0 bm25\n9 Q0 many 2 1.5 bm25\n9 Q0 unsaved 3 1 bm25\n"
    run += "\n10 Q0 3.html 1 -7 bm25\n"
    write(study, {"a.run": run})
    priors = relctx.score_pages("phase", "early", repeats=1).set_index("name")["probability"]
    logs = [math.log(priors[name]) for name in ("few.html", "many.html", "3.html")]
    result = cli(
        "score",
        "--by",
        "phase",
        "--group",
        "early",
        "--repeats",
        1,
        "--rerank",
        "a.run",
        "--weight",
        0.5,
    )
    lines = [line.split() for line in result.out.splitlines()]
    assert {line[2]: float(line[4]) for line in lines} == pytest.approx(
        {
            "few.html": 2 + logs[0] / 2,
            "many": 1.5 + logs[1] / 2,
            "unsaved": 1 + sum(logs) / 6,
            "3.html": -7 + logs[2] / 2,
        }
    )
    assert [(line[0], line[3]) for line in lines] == [
        ("9", "1"),
        ("9", "2"),
        ("9", "3"),
        ("10", "1"),
    ]
    assert lines[0][1:3] + lines[0][5:] == ["Q0", "many", "bm25-prior"]
    assert mentions(result.err, "1 of", "4 lines", "no stored page")


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ("1 Q0 a 1 2 t\n1 Q0 a 2 1 t", "line 2: topic 1 has a already"),
        ("1 Q0 a 1 nan t", "not a finite number"),
        ("1 Q0 a 1 2 t", "No document of the run is a stored page"),
        ("\n", "is empty"),
    ],
)
def test_bad_runs_are_refused(study, run, message):
    with pytest.raises(relctx.InputError, match=message):
        relctx.score_pages(rerank=write(study, {"a.run": run}) / "a.run", **LATE)


def test_a_prior_uses_own_features_of_pages_and_never_those_of_judgements(here):
    table = "page,grade,dwell\n" + "".join(f"d{n},{n % 2},{n % 2}\n" for n in range(40))
    described = "page,x\n" + "".join(f"d{n},{n % 2}\n" for n in range(42))
    write(here, {"s.csv": table, "own.csv": described})
    relctx.import_judgements("s.csv", features="dwell")
    with pytest.raises(relctx.InputError, match="no features of pages"):
        relctx.score_pages()
    relctx.import_judgements("s.csv", features="dwell", page_features="own.csv")
    scores = relctx.score_pages(repeats=1).set_index("name")["probability"]
    # Each class has 18 training pages, and one pseudo-count for each value.
    assert [scores["d40"], scores["d41"]] == pytest.approx([1 / 20, 19 / 20])


def test_each_tag_is_a_run_of_its_own(here):
    lines = ["1 Q0 a 1 2 bm25", "1 Q0 a 1 90 dense", "1 Q0 b 2 1.5 bm25", "1 Q0 c 2 80 dense"]
    runs = read_run(write(here, {"a.run": "\n".join(lines)}) / "a.run")
    reranked = add_priors(runs, np.exp([-2, -2, -1, np.nan]), 1)
    assert rows(reranked[["tag", "docno", "rank"]]) == [
        ("bm25-prior", "b", 1),
        ("bm25-prior", "a", 2),
        ("dense-prior", "a", 1),
        ("dense-prior", "c", 2),
    ]
    # The unknown page c gets the mean log prior of its own run, which is -2.
    assert reranked["score"].tolist() == pytest.approx([0.5, 0, 88, 78])
    with pytest.raises(relctx.InputError, match="tag is dense"):
        add_priors(runs, np.array([0.5, np.nan, 0.5, np.nan]), 1)
