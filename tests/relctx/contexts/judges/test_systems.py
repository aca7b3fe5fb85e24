import gzip
import shutil

import ir_measures
import numpy as np
import pandas as pd
import pytest
from scipy.stats import kendalltau, ttest_1samp

import relctx
from panels import audit, draw, graded, store, stored, write_runs
from relctx.contexts.judges.corrected_scores import corrected_scores, mean_scores
from relctx.contexts.judges.rankings import Taus
from support import write
from warehouses import once

ITEMS = draw(size=30)
PEOPLE, MODEL = graded(ITEMS, "people"), graded(ITEMS, "model", shift=0.5)


@once
def store_both():
    store(PEOPLE, MODEL)


def topic_scores(labels, run, measure="nDCG@10"):
    qrels = labels.rename(columns={"topic": "query_id", "page": "doc_id", "grade": "relevance"})
    metrics = ir_measures.iter_calc(
        [ir_measures.parse_measure(measure)], qrels, list(ir_measures.read_trec_run(str(run)))
    )
    return pd.Series({metric.query_id: metric.value for metric in metrics})


@pytest.mark.parametrize("measure", ["nDCG@5", "AP(rel=2)", "AP@5", "R@3"])
def test_a_reference_that_covers_all_topics_gives_its_own_score(here, measure):
    store_both()
    runs = write_runs(ITEMS, here / "runs")
    rows = audit(runs=runs, show="systems", measure=measure).loc["model"]
    for system, row in rows.iterrows():
        scores = topic_scores(PEOPLE, runs / f"{system}.txt", measure)
        assert [row["estimate"], row["reference_score"]] == pytest.approx([scores.mean()] * 2)
        interval = ttest_1samp(scores, 0).confidence_interval()
        assert (row["ci_low"], row["ci_high"]) == pytest.approx(interval)
        expected = topic_scores(MODEL, runs / f"{system}.txt", measure).mean()
        assert row["judge_score"] == pytest.approx(expected)
    [tau] = stored("judge_agreement").query("measure == 'tau'")["estimate"]
    assert tau == pytest.approx(kendalltau(rows["judge_score"], rows["reference_score"])[0])


def test_a_reference_on_some_topics_corrects_the_scores(here):
    store(PEOPLE[:240], PEOPLE.assign(judge="perfect"), MODEL[150:])
    runs = write_runs(ITEMS, here / "runs")
    rows = audit(runs=runs, show="systems")
    for system, row in rows.loc["perfect"].iterrows():
        scores = topic_scores(PEOPLE, runs / f"{system}.txt")
        assert row["estimate"] == pytest.approx(scores.mean())
        assert row["reference_score"] == pytest.approx(scores[[f"t{n}" for n in range(8)]].mean())
        assert (row["topics"], row["reference_topics"]) == (20, 8)
    few = rows.loc["model"]
    assert few["estimate"].tolist() == pytest.approx(few["reference_score"].tolist())
    assert few["note"].str.contains("there are 3").all()


def test_the_correction_cancels_leniency_and_ignores_a_useless_judge():
    rng = np.random.default_rng(0)
    truth = rng.random((30, 60))
    reference = np.where(np.arange(60) < 15, truth, np.nan)
    alone = mean_scores(reference)
    lenient = corrected_scores(reference, truth + rng.random((30, 1)))
    assert lenient.values == pytest.approx(truth.mean(axis=1))
    assert lenient.errors.mean() == pytest.approx(np.sqrt(1 / 12 / 60), rel=0.1)
    for useless in (-truth, np.ones_like(truth)):
        corrected = corrected_scores(reference, useless)
        assert corrected.values == pytest.approx(alone.values)
        assert corrected.errors == pytest.approx(alone.errors)


def test_tau_allows_for_ties():
    reference, judge = np.random.default_rng(0).integers(0, 2, (2, 12, 7)) / 10
    expected = kendalltau((10 * reference).sum(axis=1), (10 * judge).sum(axis=1))[0]
    assert Taus.of(reference, judge, 1).observed == pytest.approx(expected)


def test_unjudged_documents_missing_topics_and_ties_count_as_in_trec_eval(here):
    lines = [f"t{n},{page},{grade}" for n in range(4) for page, grade in ("a1", "b0", "c0")]
    labels = "".join(f"{line},{judge}\n" for line in lines for judge in ("people", "model"))
    run = [
        "t0 Q0 a 1 2 s\nt0 Q0 b 2 1 s",  # 1, and judged.
        "t1 Q0 a 1 1.00000001 s\nt1 Q0 z 2 1 s",  # A tie in single precision: z is first, unjudged.
        "t2 Q0 b 1 1 s\nt2 Q0 a 2 5 s",  # 1: the score counts, and not the rank.
        "t9 Q0 a 1 1 s",  # An unknown topic is ignored, and the missing t3 scores 0.
    ]
    write(here, {"labels.csv": f"topic,page,grade,judge\n{labels}", "run": "\n".join(run)})
    relctx.import_judgements("labels.csv")
    [row] = audit(runs="run", measure="P@1", show="systems").itertuples()
    assert (row.judge_score, row.judged_share, row.topics) == pytest.approx((2 / 4, 2 / 3, 4))


def test_runs_come_from_files_folders_and_archives(here):
    store_both()
    runs = write_runs(ITEMS, here / "runs")
    expected = audit(runs=sorted(runs.iterdir(), reverse=True), show="systems")
    (runs / "s0.txt.gz").write_bytes(gzip.compress((runs / "s0.txt").read_bytes()))
    (runs / "s0.txt").unlink()
    (runs / ".DS_Store").write_bytes(b"\0\1")
    archives = [shutil.make_archive("packed", kind, runs) for kind in ("zip", "xztar")]
    for given in (runs, *archives):
        pd.testing.assert_frame_equal(audit(runs=given, show="systems"), expected)


def test_files_that_share_a_tag_are_different_systems(here):
    store_both()
    write(here, {"runs/a.txt": "t0 Q0 d0 1 1 run", "runs/b.txt": "t0 Q0 d1 1 1 run"})
    assert audit(runs="runs", show="systems").loc["model"].index.tolist() == ["a.txt", "b.txt"]


def test_awkward_judges_have_no_tau_and_no_estimate(here):
    store(PEOPLE, MODEL.assign(grade=1), MODEL.assign(judge="apart", topic=MODEL["topic"] + "x"))
    rows = audit(runs=write_runs(ITEMS, here / "runs"))
    for table in (rows.xs("tau", level="measure"), stored("judge_systems")):
        assert table["estimate"].isna().all()
        assert table["note"].notna().all()


def test_bad_runs_and_measures_are_refused(here, cli):
    store_both()
    files = {
        "good": "t0 Q0 d0 1 1 s",
        "qrels": "t0 0 d0 1",
        "twice": "t0 Q0 d0 1 1 s\nt0 Q0 d0 2 0 s",
        "topics": "401 Q0 d0 1 1 s",
        "pages": "t0 Q0 clueweb-1 1 1 s",
    }
    write(here, files)
    (here / "empty").mkdir()
    for options, fact in [
        (["qrels"], "line 1"),
        (["twice"], "line 2"),
        (["topics"], "401"),
        (["pages"], "No run has a judged document"),
        (["empty"], "holds no file"),
        (["absent"], "No such file"),
        *(
            (["good", "--measure", name], name)
            for name in ("ndcg_cut.10", "nDCG@0", "NumRet", "P", "RBP(p=0.8)")
        ),
    ]:
        result = cli("judges", "--reference", "judge=people", "--runs", *options)
        assert (result.code, fact in result.err) == (2, True), result.err
    assert relctx.query("from runs").empty


def test_a_scale_on_which_low_is_best_is_refused(here):
    store(PEOPLE, MODEL, relevant="<=1")
    with pytest.raises(relctx.InputError, match="higher is better"):
        audit(runs=write_runs(ITEMS, here / "runs"))


def test_the_lowest_label_of_a_scale_has_no_gain(here):
    names = ["bad", "fair", "good", "perfect"]
    labels = pd.concat([PEOPLE, MODEL])
    store(labels.assign(grade=[names[n] for n in labels["grade"]]), scale=names, relevant=names[2:])
    runs = write_runs(ITEMS, here / "runs", systems=1)
    [score] = audit(runs=runs, show="systems")["estimate"]
    assert score == pytest.approx(topic_scores(PEOPLE, runs / "s0.txt").mean())
