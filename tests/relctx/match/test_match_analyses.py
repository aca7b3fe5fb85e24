"""The analyses use the category `match`.

In the synthetic study, each text is about one of two animals, and is judged for a topic on each.
It is mostly relevant to its own. So no feature of the page alone can tell relevance.
"""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import relctx
from relctx.contexts.data.loading import load_contexts
from relctx_warehouse.connection import locate, reading
from support import write

PAIRS = 12


def judgements():
    rows = [
        {
            "topic": f"t{pair}{asked}",
            "page": f"p{pair}-{number}",
            "participant": f"u{(pair + number // 2) % 10}",
            "phase": "early" if pair % 2 else "late",
            "relevant": int((asked == "ab"[number % 2]) != (number < 2)),
        }
        for pair in range(PAIRS)
        for number in range(10 + 2 * (pair % 3))
        for asked in "ab"
    ]
    return pd.DataFrame(rows)


def queries():
    topics = [(pair, asked) for pair in range(PAIRS + 1) for asked in "ab"]
    return pd.DataFrame(
        [(f"t{p}{a}", f"animal{p}{a} food") for p, a in topics], columns=["topic", "query"]
    )


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("match")
    texts = (
        {
            "id": f"p{pair}-{n}",
            "text": f"animal{pair}{'ab'[n % 2]} food page{n}" + " and" * (n // 2),
        }
        for pair in range(PAIRS + 1)
        for n in range(14)
    )
    write(folder, {"texts.jsonl": "\n".join(map(json.dumps, texts))})
    db = folder / "relctx.duckdb"
    relctx.extract_pages(
        folder / "texts.jsonl", include="text", with_categories="text", db=db, jobs=1
    )
    relctx.import_judgements(judgements(), queries=queries(), db=db)
    return db


@pytest.fixture(autouse=True)
def warehouse(built, here):
    shutil.copy(built, here)


def votes():
    with reading(locate(None)) as connection:
        return load_contexts(connection, (), False, None, "auto")[0].votes


def slopes(**options):
    relctx.context_effects(jobs=1, **options)
    sql = "from effect_slopes where run_id = (select max(run_id) from runs) and context = 'all'"
    return relctx.query(sql).set_index("feature")


def test_effects_finds_what_only_the_query_can_tell():
    found = slopes()
    assert set(found["category"][found["p_adjusted"] < 0.05]) == {"match"}
    assert found.loc["query_word_share", "slope"] > 0


def test_contexts_gains_from_match_alone():
    gains = relctx.context_gains(repeats=1, jobs=1).set_index("category")["gain"]
    assert gains["match"] > 25  # Five in six labels follow the rule, which allows 33 points.
    assert gains["text"] < 10


def test_the_thesis_protocol_gets_each_pages_mean_over_its_topics():
    thesis = votes().as_in_thesis()
    shares = thesis.item_features.only(["query_word_share"]).at(thesis.pages, thesis.topics)
    assert set(shares[:, 0]) == {0.75}


def test_an_item_has_the_mean_over_the_queries_that_found_it():
    table = pd.DataFrame({"query": ["animal0a", "hay", "hay"], "relevant": [1, 0, 1]})
    relctx.import_judgements(table.assign(topic="t", page="p0-0"))
    loaded = votes()
    shares = loaded.item_features.only(["query_word_share"]).at(loaded.pages, loaded.topics)
    assert shares[:, 0].tolist() == [0.5] * 3


def test_a_studys_feature_of_the_same_name_is_used():
    table = judgements()
    pages = table[["page"]].drop_duplicates()
    supplied = pages.assign(query_word_share=np.arange(len(pages)) + 100)
    relctx.import_judgements(table, queries=queries(), page_features=supplied)
    chosen = votes().only(["match"])
    assert chosen.corpus.names == ["query_word_share"]
    assert np.nanmin(chosen.corpus.values) == 100
    assert "query_bm25" in chosen.item_features.names
    assert "query_word_share" not in chosen.item_features.names


def test_items_without_a_query_are_counted(caplog):
    relctx.import_judgements(judgements(), queries=queries()[1:])
    votes()
    assert "10 of 288 judged documents have no match features" in caplog.text


def test_results_go_out_of_date_with_the_queries():
    slopes(features="match")
    before = votes().digest()
    relctx.import_judgements(judgements()[::-1], queries=queries())
    assert votes().digest() == before
    relctx.write_report("report.html")
    page = Path("report.html").read_text("utf-8")
    assert "BM25 score" in page
    assert "English" in page
    assert re.search(r"animal\d+[ab] food page\d+[ and]* \(for “animal\d+[ab] food”\)", page)

    relctx.import_judgements(
        judgements(), queries=queries().assign(query=lambda t: t["query"] + " x")
    )
    assert votes().digest() != before
    with pytest.raises(relctx.InputError, match="data has changed"):
        relctx.write_report("report.html")


def test_a_study_file_tests_match_and_follows_its_file_of_queries(built, here):
    text = """
        [judgements]
        files = "judged.csv"
        queries = "queries.csv"
        [pages]
        paths = "texts.jsonl"
        include = "text"
        with = "text"
        [[hypothesis]]
        name = "H1"
        question = "association"
        features = "query_word_share"
    """
    folder = write(here / "study", {"study.toml": text})
    shutil.copy(built.parent / "texts.jsonl", folder)
    judgements().to_csv(folder / "judged.csv", index=False)
    queries().to_csv(folder / "queries.csv", index=False)
    found = relctx.run_study(folder / "study.toml", jobs=1)
    assert found["significant"].tolist() == [True]
    assert "share of the query's words" in found["sentence"][0]
    assert "English" in (folder / "paper/methods.tex").read_text("utf-8")

    queries().assign(query="food").to_csv(folder / "queries.csv", index=False)
    assert not relctx.run_study(folder / "study.toml", jobs=1)["significant"].any()


def test_impact_takes_the_features():
    impact = relctx.context_impact("phase", features="match", permutations=19, repeats=1, jobs=1)
    assert impact["p_value"].notna().all()
    assert len(impact) == 1


def test_plan_plants_its_effect_in_the_features():
    plan = relctx.plan_study(12, by="phase", features="match", trials=10, jobs=1)
    assert plan["power"].notna().tolist() == [True]


def test_a_prior_has_no_query_unless_match_is_named():
    assert relctx.score_pages(repeats=1)["name"].is_unique
    scores = relctx.score_pages(category="match", repeats=1).set_index(["topic", "name"])
    assert len(scores) == len(judgements())
    assert (
        scores.loc[("t0a", "p0-4"), "probability"]
        > 0.5
        > scores.loc[("t0b", "p0-4"), "probability"]
    )


def test_reranking_uses_the_query_of_a_topic_that_was_not_judged(here):
    lines = [f"t12{a} Q0 p12-{n} 1 0 run" for a in "ab" for n in (4, 5, 99)]
    write(here, {"run": "\n".join(lines), "other": "t99 Q0 p12-4 1 0 run"})
    ranked = relctx.score_pages(rerank="run", repeats=1)
    assert ranked["docno"].tolist() == ["p12-4", "p12-99", "p12-5", "p12-5", "p12-99", "p12-4"]
    with pytest.raises(relctx.InputError, match=r"no query.*t99"):
        relctx.score_pages(rerank="other", repeats=1)
