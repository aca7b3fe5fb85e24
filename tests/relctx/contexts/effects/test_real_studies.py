"""`effects` on public studies, with no option that describes their design."""

import pandas as pd
import pytest

import relctx
from support import shared


def answers(by, **options):
    return relctx.context_effects(by, **options).set_index("question")


def view(name):
    return relctx.query(f"from effect_{name} where run_id = (select max(run_id) from runs)")


def mixed_model(study, model):
    """lme4's estimates, by term."""
    table = pd.read_csv(shared("reference/mixed-models.csv"))
    table = table[(table["study"] == study) & table["model"].str.contains(model, regex=False)]
    return table.set_index("term")["estimate"]


def test_in_a66_relevance_falls_with_rank_and_credibility_is_not_shown_to(cli):
    columns = ["participant=1", "topic=2", "page=4", "relevance=5"]
    flags = [part for column in columns for part in ("--column", column)]
    cli("import", shared("data/studies/a66/data"), "--no-header", *flags, "--relevant", ">=3")
    trend = answers("3").loc["trend"]
    assert (trend["significant"], trend["judgements"]) == (True, 500)
    assert "topics" in trend["generalises_over"]
    [step] = view("contrasts").query("question == 'trend'")["difference"]
    # A marginal estimate lies between 0 and the conditional one.
    assert mixed_model("a66", "binomial")["rank"] < step < 0
    assert not answers("3", outcome="6").loc["trend", "significant"]


def test_in_chiir_the_filter_and_the_ranking_lower_the_trackers_met():
    relctx.import_judgements(
        shared("data/studies/chiir-2019/CHIIR_2019_data_anonymized.xlsx"),
        columns={"page": "task_id", "relevance": "correct_bool"},
    )
    outcome = "total_trackers_encountered"
    answers("interface", reference={"interface": "SERP_control"}, outcome=outcome)
    contrasts = view("contrasts").set_index("group")
    expected = mixed_model("chiir-2019", outcome)["interface" + contrasts.index]
    assert list(contrasts["difference"]) == pytest.approx(list(expected), abs=1e-3)
    nudges = [f"SERP_nudge_{name}" for name in ("filter", "rank", "stoplight")]
    assert list(contrasts["p_adjusted"][nudges] <= 0.05) == [True, True, False]


def test_in_thuir_news_quality_counts_for_more_after_reading():
    folder = shared("data/logs/thuir-news")
    relctx.import_judgements(
        folder / "judgements.csv", relevant=">=4", page_features=folder / "page_features.csv"
    )
    assert answers("phase").loc["preference", "p_value"] <= 0.01
    slopes = view("slopes").set_index("group")
    assert slopes["ci_low"]["post_pref"] > slopes["slope"]["pre_pref"] > 0


def test_the_credibility_studys_topics_differ_across_its_queries_and_hosts():
    relctx.import_judgements(shared("data/ms-credibility/judgements.csv"), relevant=">=4")
    rate = answers("topic").loc["rate"]
    assert rate["significant"]
    assert ("25 queries" in rate["generalises_over"], "hosts" in rate["generalises_over"]) == (
        True,
        True,
    )
