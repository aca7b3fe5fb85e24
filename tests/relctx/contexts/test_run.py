import json
import shutil

import pytest
from scipy.stats import false_discovery_control

import relctx
from relctx.report.gains_table import gains_table
from support import PROJECT, rows, shared, write

QUICK = {"repeats": 2, "jobs": 1}


@pytest.fixture
def study(small_study):
    relctx.extract_pages("pages")
    relctx.import_judgements("study.csv")
    return small_study


def of_group(gains, group):
    return rows(gains[gains["group"] == group].drop(columns=["q_value", "context", "group"]))


def test_the_run_is_stored_with_its_settings_seed_and_features(study):
    gains = relctx.context_gains("phase", seed=5, **QUICK)
    assert list(gains.columns[:14]) == [
        *("study", "context", "group", "category", "documents", "gain", "ci_low", "ci_high"),
        *("p_value", "p_adjusted", "significant", "thesis_gain", "thesis_significant", "note"),
    ]
    assert rows(relctx.query("select * exclude run_id from context_gains")) == rows(gains)
    [run] = relctx.query("from runs").to_dict("records")
    settings = json.loads(run["settings"])
    assert (run["seed"], settings["by"], settings["repeats"]) == (5, ["phase"], 2)
    assert "numba" in json.loads(run["versions"])
    usual = "select feature from selected_features where \"group\" = 'early' and selection_rate = 1"
    assert ("tag_hr",) in rows(relctx.query(usual))
    tested = gains.dropna(subset="p_value")
    assert list(tested["q_value"]) == list(false_discovery_control(tested["p_value"]))


def test_every_empty_cell_has_a_reason(study):
    gains = relctx.context_gains("phase", **QUICK)
    is_empty = gains[["gain", "thesis_gain"]].isna().any(axis="columns")
    assert 0 < is_empty.sum() < len(gains)
    assert list(gains["note"].notna()) == list(is_empty)


def test_results_depend_only_on_seed_study_and_group(study):
    gains = relctx.context_gains(["phase", "phase,colour"], **QUICK)
    assert rows(relctx.context_gains(["phase", "phase,colour"], repeats=2, jobs=2)) == rows(gains)
    assert of_group(relctx.context_gains("phase", seed=2, **QUICK), "late") != of_group(
        gains, "late"
    )

    # Another warehouse: rows reversed, files in another order, other groups in the run.
    header, *lines = (study / "study.csv").read_text().splitlines()
    write(study, {"again/study.csv": "\n".join([header, *reversed(lines)])})
    shutil.copytree("pages", "again/pages")
    relctx.import_judgements("again/study.csv", db="again.duckdb")
    for half in ("*[5-9].html", "*[0-4].html"):
        relctx.extract_pages((study / "again/pages").glob(half), db="again.duckdb")
    again = relctx.context_gains(["colour,phase", "colour", "phase"], db="again.duckdb", **QUICK)
    assert of_group(again, "late") == of_group(gains, "late")
    assert of_group(again, "blue, early") == of_group(gains, "early, blue")


def test_the_input_hash_follows_the_input(study):
    for edit in ("", "", "<hr>"):
        write(study, {"pages/1.html": f"one{edit}"})
        relctx.extract_pages("pages")
        relctx.context_gains(**QUICK)
    first, same, edited = relctx.query("from runs order by run_id")["input_hash"]
    assert first == same != edited


def test_what_is_left_out_is_counted(study, caplog):
    with (study / "study.csv").open("a") as table:
        table.write("\ngone.html,1,early,red\n1.html,1,,red")
    relctx.import_judgements("study.csv")
    gains = relctx.context_gains("phase", **QUICK)
    assert dict(rows(gains[["group", "documents"]]))["early"] == 60
    assert "1 of 61 judged pages are missing" in caplog.text
    assert "lack of a value of phase: 1" in caplog.text


def test_syskill_and_webert_by_topic():
    relctx.extract_pages(shared("data/syskill-webert"))
    relctx.import_judgements(shared("data/syskill-webert.csv"), relevant="hot")
    gains = relctx.context_gains("topic")
    sizes = {"all": 327, "Bands": 61, "BioMedical": 131, "Goats": 70, "Sheep": 65}
    assert dict(rows(gains[["group", "documents"]])) == sizes
    assert gains["gain"].notna().all()
    quoted = (PROJECT / "docs/examples.md").read_text().split("```text\n")[1].split("```")[0]
    assert "\n".join(line.plain for line in gains_table(gains)).startswith(quoted)
