import json
import shutil

import numpy as np
import pytest
from scipy.stats import false_discovery_control

import relctx
from relctx.cli.tables.gains import gains_table
from relctx.contexts.gains import tasks as run
from support import blocks, rows, shared, write

QUICK = {"repeats": 2, "jobs": 1}


def of_group(gains, group):
    return rows(gains[gains["group"] == group].drop(columns=["q_value", "context", "group"]))


def test_the_run_is_stored_with_its_settings_seed_and_features(stored_study):
    gains = relctx.context_gains("phase", seed=5, **QUICK)
    assert list(gains.columns[:14]) == [
        *("study", "context", "group", "category", "documents", "gain", "ci_low", "ci_high"),
        *("p_value", "p_adjusted", "significant", "thesis_gain", "thesis_significant", "note"),
    ]
    assert rows(relctx.query("select * exclude run_id from context_gains")) == rows(gains)
    [stored] = relctx.query("from runs").to_dict("records")
    settings = json.loads(stored["settings"])
    assert (stored["seed"], settings["by"], settings["repeats"]) == (5, ["phase"], 2)
    assert "numba" in json.loads(stored["versions"])
    usual = "select feature from selected_features where \"group\" = 'early' and selection_rate = 1"
    assert ("tag_hr",) in rows(relctx.query(usual))
    tested = gains.dropna(subset="p_value")
    assert list(tested["q_value"]) == list(false_discovery_control(tested["p_value"]))


def test_every_empty_cell_has_a_reason(stored_study):
    gains = relctx.context_gains("phase", **QUICK)
    is_empty = gains[["gain", "thesis_gain"]].isna().any(axis="columns")
    assert 0 < is_empty.sum() < len(gains)
    assert list(gains["note"].notna()) == list(is_empty)


def test_results_depend_only_on_seed_study_and_group(stored_study):
    gains = relctx.context_gains(["phase", "phase,colour"], **QUICK)
    assert rows(relctx.context_gains(["phase", "phase,colour"], repeats=2, jobs=2)) == rows(gains)
    assert of_group(relctx.context_gains("phase", seed=2, **QUICK), "late") != of_group(
        gains, "late"
    )

    # Another warehouse: rows reversed, files in another order, other groups in the run.
    header, *lines = (stored_study / "study.csv").read_text().splitlines()
    write(stored_study, {"again/study.csv": "\n".join([header, *reversed(lines)])})
    shutil.copytree("pages", "again/pages")
    relctx.import_judgements("again/study.csv", db="again.duckdb")
    for half in ("*[5-9].html", "*[0-4].html"):
        relctx.extract_pages((stored_study / "again/pages").glob(half), db="again.duckdb")
    again = relctx.context_gains(["colour,phase", "colour", "phase"], db="again.duckdb", **QUICK)
    assert of_group(again, "late") == of_group(gains, "late")
    assert of_group(again, "blue, early") == of_group(gains, "early, blue")


def test_the_input_hash_follows_the_input(stored_study):
    for edit in ("", "", "<hr>"):
        write(stored_study, {"pages/1.html": f"one{edit}"})
        relctx.extract_pages("pages")
        relctx.context_gains(**QUICK)
    first, same, edited = relctx.query("from runs order by run_id")["input_hash"]
    assert first == same != edited


def test_what_is_left_out_is_counted(stored_study, caplog):
    with (stored_study / "study.csv").open("a") as table:
        table.write("\ngone.html,1,early,red\n1.html,1,,red")
    relctx.import_judgements("study.csv")
    gains = relctx.context_gains("phase", **QUICK)
    assert dict(rows(gains[["group", "documents"]]))["early"] == 60
    assert "1 of 61 judged pages are missing" in caplog.text
    assert "lack of a value of phase: 1" in caplog.text


def test_split_scores_and_predictions_give_back_the_gains(stored_study):
    gains = relctx.context_gains("phase", folds=5, **QUICK).dropna(subset="gain")
    from_splits = (
        'select "group", category, avg(gain) as gain, count(*) as n from split_scores group by all'
    )
    from_predictions = """
        select "group", category, 100 * avg(rate) - 50 as gain, count(*) / 2 as n
        from (select "group", category, repeat, fold, relevant,
                     sum(weight * ((probability > 0.5) = relevant)::int) / sum(weight) as rate
              from predictions group by all)
        group by all
    """
    for sql in (from_splits, from_predictions):
        again = gains.merge(relctx.query(sql), on=["group", "category"], suffixes=("", "_again"))
        assert list(again["n"]) == [10] * len(gains)
        assert list(again["gain_again"]) == pytest.approx(list(gains["gain"]))
    labels = """select distinct page, relevant from predictions join pages using (page_id)
                where name = page and "group" = 'early'"""
    assert dict(rows(relctx.query(labels))) == {f"{n}.html": n % 2 == 1 for n in range(60)}


def test_shuffled_labels_keep_the_balance_and_lose_the_signal(stored_study, cli):
    noise = relctx.context_gains("phase", shuffle_labels=True, **QUICK)
    assert (noise["shuffled_labels"].all(), noise["significant"].any()) == (True, False)
    sql = "select avg(relevant::int) from predictions where \"group\" = 'early'"
    assert rows(relctx.query(sql)) == [(0.5,)]
    assert cli("contexts", "--shuffle-labels", "--repeats", 1).out.startswith(
        "The labels are shuffled"
    )


def test_folding_by_host_takes_away_a_gain_that_only_recognised_the_site(here):
    """Each site has its own look and its own verdict, and the two are unrelated."""
    rng = np.random.default_rng(0)
    looks = rng.integers(0, 9, (30, 4))
    pages = {
        f"{site}-{n}": f"<link rel=canonical href=http://{'www.' * (n % 2)}s{site}.org/{n}>"
        + "".join(
            f"<{tag}>" * count for tag, count in zip(("hr", "br", "p", "li"), look, strict=True)
        )
        for site, look in enumerate(looks)
        for n in range(5)
    }
    table = "page,grade\n" + "".join(f"{name},{int(name.split('-')[0]) % 2}\n" for name in pages)
    relctx.extract_pages(write(here / "web", pages))
    relctx.import_judgements(write(here, {"s.csv": table}) / "s.csv")
    leaky, sound = (
        relctx.context_gains(fold_by=fold_by, **QUICK).set_index("category").loc["layout"]
        for fold_by in ("content", "host")
    )
    assert (leaky["significant"], sound["significant"]) == (True, False)
    sql = """select max(folds) from (select count(distinct fold) as folds from predictions
             where run_id = 2 group by repeat, split_part(page, '-', 1))"""
    assert rows(relctx.query(sql)) == [(1,)]
    assert "Too few different hosts" in relctx.context_gains(fold_by="host", folds=20)["note"][0]


def test_an_interrupted_run_resumes_with_the_same_result(stored_study, monkeypatch):
    whole = relctx.context_gains("phase", **QUICK)
    analyse, calls = run.analyse, []

    def counted(documents, *rest):
        calls.append(len(documents.labels))
        if len(calls) == 3:
            raise KeyboardInterrupt
        return analyse(documents, *rest)

    monkeypatch.setattr(run, "analyse", counted)
    with pytest.raises(KeyboardInterrupt):
        relctx.context_gains("phase", **QUICK)
    assert rows(relctx.context_gains("phase", **QUICK)) == rows(whole)
    assert len(calls) == 3 + 2  # Two of the four groups were kept.
    assert not list(stored_study.glob(".*"))


def test_syskill_and_webert_by_topic():
    relctx.extract_pages(shared("data/syskill-webert"))
    relctx.import_judgements(shared("data/syskill-webert.csv"), relevant="hot")
    gains = relctx.context_gains("topic")
    sizes = {"all": 327, "Bands": 61, "BioMedical": 131, "Goats": 70, "Sheep": 65}
    assert dict(rows(gains[["group", "documents"]])) == sizes
    assert gains["gain"].notna().all()
    [quoted] = [text for text in blocks("docs/examples.md", "text") if "syskill-webert" in text]
    assert "\n".join(line.plain for line in gains_table(gains)).startswith(quoted)
