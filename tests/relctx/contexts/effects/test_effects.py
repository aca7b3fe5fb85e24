"""`relctx effects` as a user runs it, on synthetic studies."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import relctx
from support import mentions, rows, write
from warehouses import once


def synthetic():
    """Sixteen people judge 60 of 200 pages before and after reading. Afterwards they accept fewer,
    and favour high quality. Their hand, and the pages' noise and genre, change nothing."""
    rng = np.random.default_rng(0)
    pages = pd.DataFrame({"page": range(200), "quality": rng.normal(size=200)})
    pages = pages.assign(
        noise=rng.normal(size=200), genre=rng.choice(["blog", "news", "shop"], 200)
    )
    study = pd.DataFrame(
        {"participant": f"p{person}", "hand": person % 2, "phase": phase, "page": page}
        for person in range(16)
        for page in rng.permutation(200)[:60]
        for phase in ("before", "later")
    )
    is_later = study["phase"] == "later"
    latent = is_later * (2 * pages["quality"][study["page"]].to_numpy() - 1.5)
    study["grade"] = 1 + np.searchsorted([-1, 0, 1], latent + rng.logistic(size=len(study)))
    return study, pages


def store(study, pages=None, name="s", **options):
    study.to_csv("s.csv", index=False)
    if pages is not None:
        pages.to_csv("pages.csv", index=False)
        options["page_features"] = "pages.csv"
    relctx.import_judgements("s.csv", study=name, relevant=">=3", **options)


@once
def store_synthetic():
    store(*synthetic())


def view(name):
    return relctx.query(f"from effect_{name} where run_id = (select max(run_id) from runs)")


def answer(summary, question):
    [row] = summary[summary["question"] == question].itertuples()
    return row


@pytest.mark.parametrize("outcome", ["relevant", "grade"])
def test_the_planted_effects_are_found_named_and_sized(outcome):
    study, pages = synthetic()
    store_synthetic()
    summary = relctx.context_effects("phase", outcome=outcome)
    assert rows(summary[["context", "question", "significant", "features", "categories"]]) == [
        ("all", "association", True, "quality", "custom"),
        ("phase", "rate", True, None, None),
        ("phase", "preference", True, "quality", "custom"),
    ]
    assert set(summary["generalises_over"]) == {f"16 participants and {study.page.nunique()} pages"}
    pd.testing.assert_frame_equal(
        view("summary").drop(columns="run_id"), summary, check_dtype=False
    )

    observed = 100 * (study["grade"] >= 3).groupby(study["phase"]).mean()
    rates = view("rates").set_index("group")
    assert list(rates["rate"][["before", "later"]]) == pytest.approx(list(observed))
    assert ((rates["ci_low"] < rates["rate"]) & (rates["rate"] < rates["ci_high"])).all()

    slopes = view("slopes").query("context == 'phase'").set_index(["feature", "group"])
    assert {name for name, _ in slopes.index} == {
        "quality",
        "noise",
        "genre=blog",
        "genre=news",
        "genre=shop",
    }
    before, later = (slopes.loc["quality", group] for group in ("before", "later"))
    assert (abs(before["slope"]) < 0.3, later["slope"]) == (True, pytest.approx(2, abs=0.5))
    assert later["p_adjusted"] < 0.05
    quality = pages["quality"][study["page"]].to_numpy()
    high = study[(study["phase"] == "later") & (quality >= later["high_from"] - 1e-12)]
    assert later["rate_high"] == pytest.approx(100 * (high["grade"] >= 3).mean())
    assert len(high) == pytest.approx(960 / 3, rel=0.1)

    contrasts = view("contrasts").set_index("feature")
    assert set(rows(contrasts[["group", "versus"]])) == {("later", "before")}
    assert contrasts["difference"]["rate"] == pytest.approx(observed["later"] - observed["before"])
    assert contrasts["difference"]["quality"] == pytest.approx(later["slope"] - before["slope"])
    assert ("mean_grade" in contrasts.index) == (outcome == "grade")


def test_the_terminal_gives_verdicts_sizes_and_units_and_the_report_repeats_them(cli, here):
    study, _ = synthetic()
    store_synthetic()
    lines = cli("effects", "--by", "phase").out.splitlines()
    text = " ".join(" ".join(lines).split())
    later = view("slopes").query("feature == 'quality' and group == 'later'").iloc[0]
    sentences = [
        "p < 0.001; ",
        f"judgements across 16 participants and {study.page.nunique()} pages).",
        f"in the “later” group, {later['rate_high']:.0f}% and {later['rate_low']:.0f}%",
    ]
    assert [sentence in text for sentence in sentences] == [True] * 3
    # One feature alone cannot tell other weights from more strength.
    assert "which pages" not in text.lower()
    assert max(map(len, lines)) <= 100
    report = relctx.write_report(tables="paper").read_text("utf-8").replace("&lt;", "<")
    assert [sentence in report for sentence in sentences] == [True] * 3
    assert (here / "paper" / "slopes-s-phase-quality.pdf").exists()
    printed = cli("effects", "--by", "phase", "--show", "rates", "--format", "csv").out
    assert list(pd.read_csv(io.StringIO(printed))["group"]) == ["all", "before", "later"]


def test_results_do_not_depend_on_row_order_the_studys_name_processes_or_other_contexts():
    study, pages = synthetic()
    store_synthetic()
    first = relctx.context_effects("hand", show="slopes")
    alone = view("summary")["p_value"]
    store(study[::-1], pages[::-1], "other")
    second = relctx.context_effects("hand", study="other", show="slopes", jobs=2)
    pd.testing.assert_frame_equal(first.drop(columns="study"), second.drop(columns="study"))
    both = relctx.context_effects(["hand", "phase"], study="s")
    assert list(both["p_value"][:3]) == list(alone)
    phase = both[both["context"] == "phase"]
    assert list(phase["p_adjusted"]) == pytest.approx(list(2 * phase["p_value"]))


def store_changed(change):
    """Store the study with the grade 3 in its first row, and then with a change to that row."""
    study, pages = synthetic()
    for column, value in ({"grade": 3} | change).items():
        study.loc[0, column] = value
    store(study, pages)


@once
def store_run():
    store_changed({})
    relctx.context_effects("phase", adjust="hand", outcome="grade", resamples=99)


@pytest.mark.parametrize(
    "change", [{"grade": 4}, {"participant": "p1"}, {"hand": 1}, {"phase": "later"}], ids=str
)
def test_a_run_is_outdated_by_any_change_to_what_it_read(change, caplog):
    store_run()
    store_changed(change)
    relctx.context_effects(resamples=99)
    assert "relctx effects --by phase" in relctx.write_report().read_text("utf-8")
    assert "the data has changed" in caplog.text


def test_adjusting_removes_the_effects_of_a_confounded_context():
    study, pages = synthetic()
    is_flipped = np.random.default_rng(1).random(len(study)) < 0.1
    store(study.assign(tired=(study["phase"] == "later") ^ is_flipped), pages)
    assert (relctx.context_effects("tired")["p_value"] < 0.001).all()
    crude = view("contrasts").set_index("feature")["difference"]["rate"]
    adjusted = relctx.context_effects("tired", adjust="Phase").query("context == 'tired'")
    assert (adjusted["p_value"] > 0.005).all()
    assert set(adjusted["adjusted_for"]) == {"phase"}
    assert abs(view("contrasts").set_index("feature")["difference"]["rate"]) < abs(crude) / 2


def test_a_cluster_widens_the_interval_of_what_its_members_share():
    rng = np.random.default_rng(0)
    batches = np.arange(600) % 12
    study = pd.DataFrame({"page": range(600), "batch": batches, "kind": batches % 2})
    chance = expit(np.linspace(-2, 2, 12))[batches]
    store(study.assign(grade=1 + 3 * (rng.random(600) < chance)))
    widths = []
    for cluster in ([], ["batch"]):
        contrast = relctx.context_effects("kind", cluster=cluster, show="contrasts").iloc[0]
        widths.append(contrast["ci_high"] - contrast["ci_low"])
    assert widths[1] > 3 * widths[0]
    assert answer(view("summary"), "rate").generalises_over == "600 pages and 12 values of batch"
    assert "names no participants" in answer(view("summary"), "rate").note


@pytest.mark.parametrize(
    ("columns", "options", "question", "reason"),
    [
        (
            {"copy": lambda s: s["phase"]},
            {"adjust": "copy"},
            "rate",
            "no level has more than one group",
        ),
        ({}, {"adjust": "phase"}, "preference", "no level has more than one group"),
        ({"grade": 4}, {}, "association", "outcome is constant"),
        ({"grade": lambda s: 1 + 3 * (s["phase"] == "later")}, {}, "rate", "separates"),
        (
            {"grade": lambda s: s["grade"].where(s["phase"] == "later", 1)},
            {},
            "preference",
            "same outcome",
        ),
        ({"phase": "only"}, {}, "rate", "needs 2 groups"),
        ({}, {"cluster": "hand"}, "rate", "at least 6 values of hand"),
        ({"phase": lambda s: s.index % 201}, {}, "rate", "the limit is 200"),
    ],
)
def test_a_design_that_cannot_be_tested_gets_the_reason_and_no_number(
    cli, columns, options, question, reason
):
    study, pages = synthetic()
    store(study.assign(**columns), pages)
    flags = [part for name, value in options.items() for part in (f"--{name}", value)]
    printed = cli("effects", "--by", "phase", "--resamples", 99, *flags)
    row = answer(view("summary"), question)
    assert (pd.isna(row.p_value), pd.isna(row.p_adjusted), row.significant) == (True, True, False)
    assert reason in row.note
    assert reason in " ".join(printed.out.split())
    assert view("contrasts").query("question == @question").empty


def test_a_feature_that_gives_the_outcome_away_has_no_slope_and_no_test_of_preference():
    study, pages = synthetic()
    store(study.assign(leak=study["grade"]), pages, features="leak")
    summary = relctx.context_effects("phase", resamples=99, features="custom,leak")
    assert "separate the outcomes" in answer(summary, "preference").note
    [leak] = view("slopes").query("feature == 'leak'").itertuples()
    assert (np.isnan(leak.slope), leak.category, "separates" in leak.note) == (
        True,
        "interaction",
        True,
    )


def test_few_participants_are_not_generalised_over_and_small_groups_are_named():
    study, pages = synthetic()
    study = study[study["participant"].isin(["p0", "p1", "p2"])].copy()
    study.loc[:4, "phase"] = ["rare", "rare", "rare", None, None]
    store(study, pages)
    row = answer(relctx.context_effects("phase"), "rate")
    assert (row.judgements, row.participants, row.generalises_over) == (
        355,
        3,
        f"{row.pages} pages",
    )
    assert mentions(row.note, "2 judgements", "a value of the context")
    facts = ["fewer than 10 judgements: rare", "these 3 participants only"]
    assert ([fact in row.note for fact in facts], row.held_fixed) == ([True] * 2, "participant")


def test_rates_count_judgements_whose_pages_are_not_stored(small_study):
    with open("study.csv", "a") as file:
        file.write("".join(f"\ngone{n}.html,1,late,red" for n in range(40)))
    relctx.extract_pages("pages")
    relctx.import_judgements("study.csv")
    summary = relctx.context_effects("phase")
    assert list(summary["judgements"]) == [132, 172, 120]
    assert "40 judgements for lack of a stored page" in answer(summary, "preference").note
    assert "tag_hr" in answer(summary, "preference").features


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--adjust", "hnd"], 'Did you mean "hand"?'),
        (["--cluster", "host"], "no judged page has a URL"),
        (["--outcome", "stars"], "one of: relevant, grade, hand, phase"),
        (["--show", "all"], "Give one of: summary"),
        (["--resamples", "0"], "1 or more"),
        (["--resamples", "10000000000"], "at most 1,000,000"),
    ],
)
def test_bad_options_are_refused_by_name(cli, arguments, message):
    store_synthetic()
    result = cli("effects", "--by", "phase", *arguments)
    assert (result.code, message in result.err) == (2, True), result.err


def test_grades_that_are_words_have_no_order(here):
    relctx.import_judgements(
        write(here, {"j.csv": "page,grade\na,hot\nb,cold"}) / "j.csv", relevant="hot"
    )
    with pytest.raises(relctx.InputError, match=r'line 2: .* grade.*"hot".*not a number'):
        relctx.context_effects(outcome="grade")


def test_too_few_resamples_are_raised_to_what_the_correction_needs():
    store_synthetic()
    raised = relctx.context_effects(["phase", "hand"], resamples=3)
    assert relctx.query("select settings ->> 'resamples' as n from runs")["n"][0] == "39"
    assert raised.equals(relctx.context_effects(["phase", "hand"], resamples=39))
