"""A digest changes with all that decides a result."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import relctx
from relctx.contexts.data.loading import load_contexts
from relctx.contexts.gains.analysis import GAINS
from relctx.contexts.impact.analysis import IMPACT
from relctx.contexts.runs import runner
from relctx.contexts.runs.freshness import current_results
from relctx.parallel.checkpoints import Checkpoints
from relctx_warehouse.connection import reading, writing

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


def analyse_as_first_release(monkeypatch):
    for analysis, module in ((GAINS, "gains"), (IMPACT, "impact")):
        old = replace(analysis, digest=lambda context, _, own=analysis: own.first_digest(context))
        monkeypatch.setattr(f"relctx.contexts.{module}.analysis.{module.upper()}", old)
    monkeypatch.setattr(runner.runs, "DIGEST_VERSION", "unused")
    analyse()
    monkeypatch.setattr(runner.runs, "DIGEST_VERSION", "digest_version")


def outdated():
    with reading(Path("relctx.duckdb")) as connection:
        return current_results(connection, ANALYSES, None, []).outdated


@pytest.mark.parametrize("is_old", [False, True])
def test_another_kind_or_category_of_a_feature_outdates_a_run(is_old, monkeypatch):
    import_study()
    analyse_as_first_release(monkeypatch) if is_old else analyse()
    for form, count in (("numbers", 0), ("labels", 3), ("judgements", 3), ("numbers", 0)):
        import_study(form)
        assert len(outdated()) == count, form


def test_old_gains_show_a_category_that_the_first_release_changed(monkeypatch):
    import_study()
    analyse_as_first_release(monkeypatch)
    import_study("judgements")
    with writing(Path("relctx.duckdb")) as connection:
        connection.execute("update _inputs set digest = split_part(digest, '|', 1)")
    assert outdated() == ["contexts of s by all", "contexts of s by g", "impact of s by g"]


def test_a_checkpoint_serves_only_features_of_the_same_kind(monkeypatch, caplog):
    caplog.set_level("INFO", "relctx")
    monkeypatch.setattr(Checkpoints, "clear", lambda self: None)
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
