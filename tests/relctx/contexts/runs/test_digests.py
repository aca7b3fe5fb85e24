"""A digest changes with all that decides a result."""

from pathlib import Path
from types import SimpleNamespace

import pandas as pd

import relctx
from relctx.contexts.data.loading import load_contexts
from relctx.contexts.gains.analysis import GAINS
from relctx.contexts.impact.analysis import IMPACT
from relctx.contexts.runs.freshness import current_results
from relctx.parallel.checkpoints import Checkpoints
from relctx_warehouse import side_files
from relctx_warehouse.connection import reading

ANALYSES = [GAINS, IMPACT]


def import_study(form="numbers"):
    """The feature x has the values 0, 1 and 2, which are also the numbers of its labels."""
    rows = pd.DataFrame({"page": [f"p{n}" for n in range(48)], "x": [0, 1, 2] * 16})
    rows = rows.assign(grade=[0, 1] * 24, g=["a"] * 24 + ["b"] * 24)
    if form == "labels":
        rows["x"] = rows["x"].map(dict(enumerate("uvw")))
    rows[["page", "x"]].to_csv("x.csv", index=False)
    if form == "judgements":
        rows.to_csv("s.csv", index=False)
        relctx.import_judgements("s.csv", features="x")
    else:
        rows.drop(columns="x").to_csv("s.csv", index=False)
        relctx.import_judgements("s.csv", page_features="x.csv")


def analyse():
    relctx.context_gains("g", repeats=1, jobs=1)
    relctx.context_impact("g", permutations=1, jobs=1)


def outdated_runs():
    with reading(Path("relctx.duckdb")) as connection:
        return [run.run_id for run in current_results(connection, ANALYSES, None, []).outdated]


def test_another_kind_or_category_of_a_feature_outdates_a_run():
    import_study()
    analyse()
    for form, runs in (
        ("numbers", []),
        ("labels", [1, 2]),
        ("judgements", [1, 2]),
        ("numbers", []),
    ):
        import_study(form)
        assert outdated_runs() == runs, form


def test_a_checkpoint_serves_only_features_of_the_same_kind(monkeypatch, caplog):
    caplog.set_level("INFO", "relctx")
    monkeypatch.setattr(Checkpoints, "clear", lambda self: None)
    # A replacing import erases the checkpoints, after which no key could be mistaken for another.
    monkeypatch.setattr(side_files, "shutil", SimpleNamespace(rmtree=lambda *_, **__: None))
    for form, resumed in (("numbers", 0), ("labels", 0), ("judgements", 0), ("numbers", 2)):
        import_study(form)
        analyse()
        assert caplog.text.count("Resuming") == resumed


def digests(judgements, pages):
    Path("s.csv").write_text("page,grade,g,dwell\n" + judgements)
    Path("x.csv").write_text("page,x\n" + pages)
    relctx.import_judgements("s.csv", features="dwell", page_features="x.csv")
    with reading(Path("relctx.duckdb")) as connection:
        context = load_contexts(connection, "g", False, None, "content")[-1]
    return [analysis.digest(context, {}) for analysis in ANALYSES]


def test_gains_depend_on_the_single_values_behind_a_mean():
    same_mean = ("p,1,a,10\np,1,a,30\nq,0,b,5", "p,1,a,20\np,1,a,20\nq,0,b,5")
    first, second = (digests(judgements, "p,1\nq,2")[0] for judgements in same_mean)
    assert first != second


def test_only_impact_depends_on_a_page_whose_votes_tie():
    judgements = "p,1,a,10\np,0,a,30\nq,0,b,5\nr,1,a,6"
    first, second = (digests(judgements, f"p,{x}\nq,2\nr,3") for x in (1, 7))
    assert (first[0] == second[0], first[1] == second[1]) == (True, False)
