"""Which runs a report shows, and what it says of them. The study is synthetic."""

import shlex

import numpy as np
import pandas as pd
import pytest

import relctx
from relctx.evaluation.significance import holm
from reports import table, text_of, undrawn
from warehouses import once


def import_study(name="s", seed=1):
    """Twelve people grade 240 pages from 1 to 5. Those at a desk give higher grades."""
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"page": range(240), "participant": np.arange(240) % 12})
    rows["device"], rows["a"] = rng.choice(["desk", "phone"], 240), rng.choice([*"xy"], 240)
    rows["dwell"] = rng.normal(size=240).round(3)
    liking = 2 * (rows["device"] == "desk") + rng.normal(size=240)
    rows["grade"] = (2.5 + liking).round().clip(1, 5).astype(int)
    rows.to_csv(f"{name}.csv", index=False)
    relctx.import_judgements(f"{name}.csv", relevant=">=4", features="dwell")


store = once(import_study)


def effects(by="device", **options):
    return relctx.context_effects(by, resamples=199, jobs=1, **options)


@undrawn()
def test_the_first_run_keeps_the_report_and_its_headlines_say_what_they_rest_on():
    store()
    effects(where="participant < 9")
    effects()
    page = relctx.write_report(tables="paper")
    assert set(table("effects")["judgements"]) == {180}
    kept = "the 180 of 240 judgements that satisfy “participant < 9”"
    assert text_of(page, "findings").count(kept) == 3  # The study's line, and two verdicts.
    assert kept in text_of(page, "effects")
    assert "With all judgements" in text_of(page, "checks")
    assert "180 of 240" not in text_of(relctx.write_report(runs=2), "findings")
    effects(["a", "a,device", "dwell:2"])
    assert text_of(relctx.write_report(), "findings").startswith("s 180 judgements")


@undrawn()
def test_every_try_stays_visible():
    store()
    for limit in (5, 7):
        effects("late", derive=f"late=participant > {limit}")
    effects("late", derive="late=participant > 5", seed=9)
    page = relctx.write_report()
    assert "With late derived as “participant > 7”" in text_of(page, "checks")
    replaced = text_of(page, "methods").partition("Run 1, which")[2]
    assert "relctx effects --by late --derive 'late=participant > 5' --resamples 199" in replaced


@undrawn()
def test_another_model_is_a_check():
    store()
    for model in ("pooled", "nb"):
        relctx.context_gains(model=model, folds=3, repeats=1, jobs=1)
    page = relctx.write_report(tables="paper")
    assert set(table("held-out-gains")["run_id"]) == {1}
    assert "With the model nb" in text_of(page, "checks")


@undrawn()
def test_each_outcome_has_its_own_results_and_correction():
    store()
    alone = {
        outcome: effects(["device", "a"], outcome=outcome) for outcome in ("grade", "relevant")
    }
    effects(outcome="grade", where="participant < 9")
    page = relctx.write_report(tables="paper")
    for name, outcome in (("effects", "grade"), ("effects-relevant", "relevant")):
        assert set(table(name)["outcome"]) == {outcome}
        assert list(table(name)["p_adjusted"]) == pytest.approx(list(alone[outcome]["p_adjusted"]))
    assert "s (outcome: grade)" in text_of(page, "findings")
    assert set(table("checks")["main_size"]) == {240}
    assert table("checks")["subject"].str.endswith("(grade)").all()


@undrawn()
def test_no_correction_runs_across_studies(shuffles_as_asked):
    columns = {"effects": "p_adjusted", "held-out-gains": "q_value", "impact": "p_adjusted"}
    for study, seed in (("s", 1), ("t", 2)):
        import_study(study, seed)
        effects(study=study)
        relctx.context_gains("device", study=study, folds=3, repeats=1, jobs=1)
        relctx.context_impact("device", study=study, permutations=3, jobs=1)
    relctx.write_report(tables="paper")
    views = ("effect_summary", "context_gains", "context_impact")
    for (name, column), view in zip(columns.items(), views, strict=True):
        stored = relctx.query(f"from {view}")[column]
        assert stored.notna().any()
        assert sorted(table(name)[column].dropna()) == pytest.approx(sorted(stored.dropna()))
    rates = table("effects").query("question == 'rate'")
    assert (rates["p_adjusted"] < holm(rates["p_value"])).any()


@undrawn()
def test_the_advised_command_brings_an_outdated_run_back(cli, here):
    store()
    effects(where="device != 'tablet'")
    import_study(seed=2)
    (here / "relctx.duckdb").rename("my study.duckdb")
    with pytest.raises(relctx.InputError, match="data has changed") as refusal:
        relctx.write_report(db="my study.duckdb")
    command = str(refusal.value).partition("To repeat it: relctx ")[2].splitlines()[0]
    assert cli(*shlex.split(command)).code == 0
    assert "To repeat" not in text_of(relctx.write_report(db="my study.duckdb"), "findings")


@undrawn()
def test_an_order_is_a_check_and_an_interaction_or_another_outcome_is_a_question():
    store()
    third = {"derive": "third=['low', 'mid', 'high'][participant % 3 + 1]"}
    effects("third", **third)
    effects("third", order={"third": ["low", "mid", "high"]}, **third)
    effects("a,device", interaction="device,a")
    effects(outcome="dwell")
    page = relctx.write_report(tables="paper")
    assert set(table("effects")["context"]) == {"all", "third", "a,device", "device*a"}
    assert set(table("effects-dwell")["context"]) == {"all", "device"}
    assert not table("groups").duplicated(["context", "group"]).any()
    verdicts = table("checks").set_index("subject")["verdict"]
    assert (verdicts["third: trend"], verdicts["third: rate"]) == ("not tested", "same")
    assert "With third ordered as low, mid, high" in text_of(page, "checks")


@undrawn()
def test_names_in_other_alphabets_get_files_of_their_own(here):
    rows = pd.DataFrame({"page": range(80), "grade": np.arange(80) % 3 // 2})
    for divisor, name in enumerate("甲乙丙丁", 2):
        rows[name] = np.arange(80) // divisor % 2
    relctx.import_judgements(rows, study="s")
    effects(["甲", "乙"])
    for outcome in "丙丁":
        effects("甲", outcome=outcome)
    relctx.write_report(tables="paper", thesis=True)
    charts = {file.stem for file in here.glob("paper/rates-*.pdf")}
    assert charts == {"rates-s-x", "rates-s-x--2", "rates-s-x-x", "rates-s-x-x--2"}
    assert [table(name)["outcome"][0] for name in ("effects-x", "effects-x--2")] == [*"丙丁"]
