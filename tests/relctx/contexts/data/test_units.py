"""How the design decides the folds, the strata and the shuffles. The studies are synthetic."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import relctx
from relctx.contexts.data.loading import load_contexts
from relctx.contexts.data.strata import balanced_within, stratum_numbers, stratum_weights
from relctx.contexts.impact.shuffling import make_block_shuffler
from relctx.contexts.protocol.folds import with_every_class
from relctx_warehouse.connection import reading
from scripts.simulations import prediction
from support import rows

QUICK = {"repeats": 2, "jobs": 1}


def store(judgements, features, **options):
    judgements.to_csv("s.csv", index=False)
    features.to_csv("pages.csv", index_label="page")
    relctx.import_judgements("s.csv", page_features="pages.csv", **options)


def marked(owners, size=30):
    """Odd owners' pages are mostly relevant. The feature tells the owner and nothing else."""
    owner = np.repeat(range(owners), size)
    is_usual = np.arange(len(owner)) % size >= size // 5
    judgements = pd.DataFrame({"page": range(len(owner)), "relevant": is_usual == owner % 2})
    return judgements, pd.DataFrame({"mark": [f"m{each}" for each in owner]}), owner


def units(results):
    return rows(results[["generalises_over", "held_fixed"]].fillna("").drop_duplicates())


def test_weights_spread_both_classes_alike_over_the_strata():
    labels, strata = np.array([1, 1, 1, 0, 1, 0, 0, 0, 1, 0]), np.array([0] * 4 + [1] * 4 + [2, 3])
    weights = stratum_weights(labels, strata)
    assert weights.tolist() == [0.5, 0.5, 0.5, 1.5, 1.5, 0.5, 0.5, 0.5, 0, 0]
    kept = balanced_within(np.arange(10), labels, strata, np.random.default_rng(0))
    assert sorted(zip(strata[kept], labels[kept], strict=True)) == [(0, 0), (0, 1), (1, 0), (1, 1)]


def test_large_numbers_of_votes_and_single_values_share_a_stratum():
    assert stratum_numbers(np.array([1, 2, 7, 8, 100, 105]), []).tolist() == [0, 1, 2, 3, 4, 4]
    assert stratum_numbers(np.ones(5, int), [np.array([4, 4, 1, 2, -1])]).tolist() == [
        0,
        0,
        1,
        1,
        1,
    ]


def test_a_fold_without_a_class_gets_a_cluster_that_can_be_spared():
    classes, clusters = np.array([0, 1, 1, 0]), np.array([0, 0, 1, 2])
    assert with_every_class(np.array([0, 0, 0, 1]), classes, clusters, 2).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("model", ["aode", "pooled"])
@pytest.mark.parametrize("unit", ["host", "topic", "query"])
@pytest.mark.parametrize("owners", [4, 12])
def test_recognising_a_unit_gains_nothing(owners, unit, model):
    judgements, features, owner = marked(owners)
    if unit == "host":
        judgements["url"] = [f"http://s{each}.org/{page}" for page, each in enumerate(owner)]
    else:
        judgements[unit] = owner
    store(judgements, features)
    gains = relctx.context_gains(model=model, repeats=1, jobs=1)
    assert (gains["gain"].notna() & ~gains["significant"]).all()
    assert units(gains) == [("page", unit) if owners == 4 else (f"page, {unit}", "")]
    if owners == 12:
        folds = relctx.query("select page::int // 30 as owner, fold from predictions")
        assert folds.groupby("owner")["fold"].nunique().max() == 1


@pytest.mark.parametrize("owners", [4, 12])
def test_recognising_a_participant_by_a_feature_of_judgements_gains_nothing(owners):
    judgements, _, owner = marked(owners)
    judgements.assign(participant=owner, dwell=owner).to_csv("s.csv", index=False)
    relctx.import_judgements("s.csv", features="dwell")
    gains = relctx.context_gains(**QUICK)
    assert (gains["gain"].notna() & ~gains["significant"]).all()
    assert units(gains) == [("page", "participant") if owners == 4 else ("page, participant", "")]
    assert (relctx.context_gains(fold_by="content", **QUICK)["gain"] > 10).all()


def test_participants_who_share_their_pages_do_not_decide_the_folds():
    judgements, _, _ = marked(2)
    panel = pd.concat(judgements.assign(participant=name, dwell=1) for name in "abc")
    panel.to_csv("s.csv", index=False)
    relctx.import_judgements("s.csv", features="dwell")
    assert units(relctx.context_gains(**QUICK)) == [("page", "")]


def test_topics_that_hosts_connect_are_held_fixed_and_the_output_says_so(cli):
    judgements, features, owner = marked(12)
    shifted = (judgements["page"] + owner) % 30
    urls = [f"http://s{host}.org/{page}" for page, host in enumerate(shifted)]
    store(judgements.assign(topic=owner, url=urls), features)
    printed = " ".join(cli("contexts", "--repeats", 1, "--jobs", 1).out.split())
    assert re.search(r"new pages and hosts[^.]*only[^.]*study's topics", printed)
    assert "new pages and hosts" in relctx.write_report().read_text("utf-8")
    assert rows(relctx.context_groups()[["topics", "pages", "hosts"]]) == [(12, 360, 30)]


def test_the_number_of_votes_gains_nothing_but_a_real_feature_does():
    """Pages with nine votes are relevant by majority more often, although no single vote is."""
    rng = np.random.default_rng(0)
    pages = np.repeat(np.arange(400), [9, 1] * 200)
    judgements = pd.DataFrame({"page": pages, "relevant": rng.random(len(pages)) < 0.7})
    store(judgements, pd.DataFrame({"kind": [1, 0] * 200}))
    assert relctx.context_gains(**QUICK)["gain"].tolist() == pytest.approx([0, 0], abs=5)
    assert (relctx.context_gains(fold_by="content", thesis=True, **QUICK)["gain"] > 5).all()
    store(*prediction.votes(rng, 3.0))
    assert relctx.context_gains(**QUICK)["significant"].all()


def test_a_page_has_a_vote_for_each_topic_so_that_a_busy_topic_cannot_reverse_the_prior():
    """Pages with a video are relevant for two topics, and not for a third that has more raters."""
    votes = [(topic, page) for topic in "abccc" for page in range(40)]
    judgements = pd.DataFrame(votes, columns=["topic", "page"])
    judgements["relevant"] = (judgements["page"] % 2 == 1) == (judgements["topic"] != "c")
    store(judgements, pd.DataFrame({"video": [0, 1] * 20}))
    counts = relctx.context_groups()[["relevant_documents", "nonrelevant_documents", "agreement"]]
    assert rows(counts) == [(60, 60, 1)]
    scores = relctx.score_pages(repeats=2)
    assert ((scores["probability"] > 0.5) == (scores["name"].astype(int) % 2 == 1)).all()
    assert relctx.context_gains(**QUICK)["documents"][0] == 120
    placed = """select count(distinct topic), count(distinct fold) from predictions
                group by page, "repeat" """
    assert set(rows(relctx.query(placed))) == {(3, 1)}
    assert relctx.context_gains(fold_by="content", thesis=True, **QUICK)["documents"][0] == 40
    assert "Left out" not in relctx.write_report().read_text("utf-8")


@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.usefixtures("shuffles_as_asked")
def test_impact_also_shuffles_whole_topics(is_nested):
    judgements, features = prediction.systems(np.random.default_rng(0), 0)
    if is_nested:
        judgements["system"] = judgements["topic"] % 2
    store(judgements, features)
    with reading(Path("relctx.duckdb")) as connection:
        context = load_contexts(connection, "system", False, None, "auto")[1]
    shuffler = make_block_shuffler(context, context.groups)
    groups = shuffler.split(shuffler.assignment.shuffled(np.random.default_rng(0)))
    moved = judgements.loc[context.votes.rows].assign(group=groups)
    assert (moved.groupby(["topic", "system"])["group"].nunique() == 1).all()
    assert moved["group"].value_counts().tolist() == [240, 240]
    assert moved.groupby("system")["group"].nunique().tolist() == [2, 2]
    impact = relctx.context_impact("system", permutations=2, jobs=1)
    assert units(impact) == [("page, topic", "")]


@pytest.mark.usefixtures("shuffles_as_asked")
def test_a_context_with_a_few_topics_of_its_own_cannot_be_told_from_them():
    judgements, features, owner = marked(4, 60)
    store(judgements.assign(topic=owner, kind=owner // 2), features)
    impact = relctx.context_impact("kind", permutations=1, jobs=1)
    assert "cannot be told from these topics" in impact["note"][0]


def test_the_thesis_gain_is_shown_only_on_request(cli):
    store(*prediction.independent(np.random.default_rng(0), 2))
    for flags in ([], ["--thesis"]):
        printed = cli("contexts", "--repeats", 1, "--jobs", 1, *flags).out
        cli("report", *flags)
        page = Path("report.html").read_text("utf-8")
        assert ("optimistic" in printed, "optimistic" in page) == (bool(flags), bool(flags))
    assert "thesis_gain" in cli("contexts", "--repeats", 1, "--jobs", 1, "--format", "csv").out


def test_corrections_stay_within_a_study():
    for seed, name in enumerate("ab"):
        store(*prediction.systems(np.random.default_rng(seed), 2), study=name)
    gains = relctx.context_gains(repeats=1, jobs=1)
    assert gains["q_value"].tolist() == pytest.approx(gains["p_value"].tolist())
    impact = relctx.context_impact("system", permutations=3, repeats=1, jobs=1)
    assert impact["p_adjusted"].tolist() == impact["p_value"].tolist()
