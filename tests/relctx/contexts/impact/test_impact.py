"""On synthetic studies without pages, whose one feature `x` belongs to the page."""

from collections import Counter
from pathlib import Path
from statistics import median, stdev

import numpy as np
import pandas as pd
import pytest

import relctx
from relctx.contexts.data.loading import load_contexts
from relctx.contexts.impact import analysis as impact
from relctx.contexts.impact import statistic
from relctx.contexts.impact.shuffling import make_shuffler
from relctx.contexts.protocol.group_gains import analyse, combined_gain
from relctx_warehouse.connection import reading
from support import mentions, rows
from warehouses import once


def judgements(seed=0):
    """Twelve participants, with four sessions of twelve judgements. Experts like a high x, and
    novices a low one. Each topic has its own 30 pages."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=120).round(3)
    table = pd.DataFrame(
        {
            "user": user,
            "session": topic,
            "topic": topic,
            "stage": click // 4,
            "page": 30 * topic + page,
        }
        for user in range(12)
        for topic in range(4)
        for click, page in enumerate(rng.choice(30, 12, replace=False))
    )
    is_expert = table["user"] % 2 == 0
    return table.assign(
        experience=np.where(is_expert, "expert", "novice"),
        interface=(table["user"] // 2 + table["topic"]) % 2,
        x=x[table["page"]],
        grade=((x[table["page"]] > 0) == is_expert) == (rng.random(len(table)) < 0.9),
    )


def store(table, **options):
    table.to_csv("s.csv", index=False)
    relctx.import_judgements("s.csv", features="x", **options)


@once
def store_usual():
    store(judgements())


def shuffler(by):
    with reading(Path("relctx.duckdb")) as connection:
        context = load_contexts(connection, by, False, None, "auto")[1]
    return make_shuffler(context, context.groups), context


def shuffled_table(table, by, seed):
    """The table, with each judgement's value before and after a shuffle."""
    shuffling, context = shuffler(by)
    after = shuffling.assignment.shuffled(np.random.default_rng(seed))[shuffling.units]
    return (
        table.reset_index(drop=True)
        .loc[context.votes.rows]
        .assign(before=shuffling.assignment.values[shuffling.units], after=after)
    )


@pytest.mark.parametrize(
    ("by", "dropped", "unit", "whole", "within"),
    [
        ("experience", [], "participant", ["user"], []),
        ("interface", [], "session", ["user", "session"], ["user"]),
        ("interface", ["session"], "session", ["user", "topic"], ["user"]),
        ("stage", [], "judgement", None, ["user", "session"]),
        ("interface", ["user", "session"], "judgement", None, []),
        ("experience,interface", [], "session", ["user", "session"], ["user"]),
        ("topic,interface", [], "session", ["user", "session"], ["topic"]),
        ("topic,experience", [], "participant", ["user"], ["topic"]),
        ("interface,stage", [], "judgement", None, ["user", "session"]),
    ],
)
def test_values_are_shuffled_as_they_were_assigned(by, dropped, unit, whole, within):
    table = judgements()
    if dropped:
        store(table.drop(columns=dropped))
    else:
        store_usual()
    assert shuffler(by)[0].unit == unit
    table = shuffled_table(table, by, seed=1).assign(everything=0)
    assert (table["before"] != table["after"]).mean() > 0.1
    assert not whole or (table.groupby(whole)["after"].nunique() == 1).all()
    for _, stratum in table.groupby(within or "everything"):
        assert Counter(stratum["after"]) == Counter(stratum["before"])


def test_a_context_tied_to_its_pages_shuffles_them_within_their_class():
    store(judgements().assign(grade=lambda table: table["x"] > 0.3).eval("x = x % 0.3"))
    shuffling, context = shuffler("topic")
    before = [context.votes.vote(context.votes.members(group)) for group in context.groups]
    after = shuffling.items(shuffling.assignment.shuffled(np.random.default_rng(0)))
    assert shuffling.unit == "page"
    assert sorted(sorted(a.labels) for a in after) == sorted(sorted(b.labels) for b in before)
    assert set(after[0].pages) not in [set(voted.pages) for voted in before]
    everywhere = [
        sorted(np.concatenate([voted.pages for voted in each])) for each in (before, after)
    ]
    assert everywhere[0] == everywhere[1]


def test_a_few_repeated_pages_do_not_make_a_context_tied_to_them():
    table = judgements()
    table["page"] = np.arange(len(table))
    table.loc[table.query("user == 2").index[:3], "page"] = [0, 1, 2]  # User 0's, also an expert.
    store(table)
    assert shuffler("experience")[0].unit == "participant"


def recorded_draws(monkeypatch):
    """A list that gets each draw and its statistic, as they are computed."""
    compute, draws = statistic.Statistic.of, []

    def recording(self, draw):
        draws.append((draw, compute(self, draw)))
        return draws[-1][1]

    monkeypatch.setattr(statistic.Statistic, "of", recording)
    return draws


def test_a_real_context_is_found_and_its_row_follows_from_the_stored_shuffles():
    store_usual()
    found = relctx.context_impact(["experience", "interface"], permutations=39, repeats=5, jobs=1)
    assert list(found.columns[:8]) == [
        *(
            "study",
            "context",
            "gain",
            "shuffled_gain",
            "p_value",
            "p_adjusted",
            "significant",
            "unit",
        )
    ]
    assert rows(found[["significant", "groups"]]) == [(True, 2), (False, 2)]
    assert list(found["p_adjusted"]) == pytest.approx(
        [2 * found["p_value"][0], found["p_value"][1]]
    )
    assert rows(relctx.query("select * exclude run_id from context_impact")) == rows(found)

    shuffles = relctx.query("from impact_shuffles")
    for row in found.itertuples():
        shuffled = shuffles[shuffles["context"] == row.context]["gain"]
        assert (len(shuffled), row.shuffled_gain) == (39, pytest.approx(shuffled.mean()))
        assert row.p_value == (1 + (shuffled >= row.gain).sum()) / 40


@pytest.mark.usefixtures("shuffles_as_asked")
def test_one_repeat_is_the_gain_of_contexts_weighted_by_documents(monkeypatch):
    store_usual()
    analysed = []

    def recording(documents, seed, settings):
        analysed.append((analyse(documents, seed, settings).gains[-1].held_out.gain, documents))
        return combined_gain(documents, seed, settings)

    monkeypatch.setattr(statistic, "combined_gain", recording)
    [row] = relctx.context_impact("stage", permutations=1, jobs=1).itertuples()
    gains, groups = zip(*analysed[:3], strict=True)
    context = shuffler("stage")[1]
    unshuffled = [context.votes.of_group(group)[0] for group in context.groups]
    assert {each.digest() for each in groups} == {each.digest() for each in unshuffled}
    assert row.gain == pytest.approx(np.average(gains, weights=[len(g.labels) for g in groups]))
    assert np.isnan(row.gain_sd)


@pytest.mark.parametrize(("given", "repeats"), [(None, 7), (4, 4)])
@pytest.mark.usefixtures("shuffles_as_asked")
def test_the_gain_is_the_median_of_its_repeats(monkeypatch, given, repeats):
    store_usual()
    draws = recorded_draws(monkeypatch)
    [row] = relctx.context_impact("stage", permutations=7, repeats=given, jobs=1).itertuples()
    real_gains = [gain for draw, gain in draws if not draw.is_shuffle]
    assert len(set(real_gains)) == repeats
    assert (row.gain, row.gain_sd) == pytest.approx((median(real_gains), stdev(real_gains)))
    assert rows(relctx.query("select (settings->>'repeats')::int from runs")) == [(repeats,)]


def test_one_lucky_repeat_does_not_make_a_context_significant():
    # The mean of these repeats is above every shuffle, although all come from one distribution.
    outcome = impact._outcome([0.0] * 18 + [2.0], [0.0] * 19)
    assert outcome["p_value"] == 1


@pytest.mark.usefixtures("shuffles_as_asked")
def test_repeats_steady_the_gain_from_seed_to_seed():
    store_usual()
    options = {"permutations": 1, "repeats": 25, "jobs": 1}
    found = pd.concat(relctx.context_impact("interface", seed=seed, **options) for seed in range(4))
    # The median of 25 repeats varies about a quarter as much as one repeat does.
    assert 0 < found["gain"].std() < 0.6 * found["gain_sd"].mean()


@pytest.mark.usefixtures("shuffles_as_asked")
def test_results_depend_on_no_name_and_no_other_context():
    def figures(by, study):
        found = relctx.context_impact(by, study=study, permutations=15, repeats=3, jobs=1)
        return rows(found[["gain", "gain_sd", "shuffled_gain", "p_value", "unit"]])

    table = judgements().drop(columns="session")  # The topics then name the sessions too.
    store(table, study="first")
    renamed = table.assign(
        user=20 - table["user"],
        topic=table["topic"].map(dict(enumerate("cadb"))),
        stage=table["stage"].map(dict(enumerate(["start", "middle", "end"]))),
        experience=table["experience"].replace("expert", "veteran"),
        interface=1 - table["interface"],
    )
    store(renamed.rename(columns={"stage": "phase"}).iloc[::-1], study="second")
    contexts = ["topic", "experience", "interface", "topic,interface"]
    first = figures([*contexts, "stage"], "first")
    assert figures(contexts[::-1], "second")[::-1] + figures("phase", "second") == first


@pytest.mark.usefixtures("shuffles_as_asked")
def test_the_table_says_that_rates_are_not_tested(cli):
    store_usual()
    printed = cli("impact", "--by", "stage", "--permutations", 1, "--repeats", 2, "--jobs", 1).out
    [(gain, spread)] = rows(relctx.query("select gain, gain_sd from context_impact"))
    text = " ".join(printed.split())
    assert f"{gain:+z.1f} {spread:.1f}" in text
    assert "`relctx effects` tests those rates" in text


def test_no_repeats_are_refused():
    with pytest.raises(relctx.InputError, match="--repeats is 0"):
        relctx.context_impact("stage", repeats=0)


@pytest.mark.usefixtures("shuffles_as_asked")
def test_results_do_not_depend_on_row_order_or_jobs():
    contexts, table = ["stage", "topic", "experience,interface"], judgements()
    store(table)
    first = relctx.context_impact(contexts, permutations=15, repeats=3, jobs=1)
    store(table.sample(frac=1, random_state=0))
    assert rows(relctx.context_impact(contexts, permutations=15, repeats=3, jobs=2)) == rows(first)


def test_a_context_that_cannot_be_tested_says_why():
    table = judgements()
    store(
        table.assign(
            copy=table["experience"],
            rare=table.index < 8,
            trio=np.where(table.index < 8, 9, table["stage"] % 2),
        )
    )
    found = relctx.context_impact(["rare", "experience,copy", "trio"], permutations=3, jobs=1)
    assert rows(found[["permutations", "significant"]]) == [(0, False), (0, False), (19, False)]
    rare, crossed, trio = found["note"]
    assert mentions(rare, "Fewer than two groups", "relctx contexts")
    assert mentions(crossed, "Nothing to shuffle", "copy", "not vary", "experience")
    assert mentions(trio, "1 group", "too small", "left out", ": 9.")
    assert relctx.query("select settings ->> 'permutations' as n from runs")["n"][0] == "19"


def test_a_shuffle_that_loses_a_group_is_drawn_again(monkeypatch):
    table = judgements().assign(page=lambda t: t.index, pair=lambda t: t["user"] == 0)
    table.loc[table["user"] > 5, "grade"] = False  # None of these six could make a group alone.
    store(table)
    gains = []
    monkeypatch.setattr(
        statistic, "combined_gain", lambda *a: gains.append(combined_gain(*a)) or gains[-1]
    )
    draws = recorded_draws(monkeypatch)
    found = relctx.context_impact("pair", permutations=19, repeats=1, jobs=1)
    assert "Only 12 different shuffles" in found["note"][0]
    assert len(draws) == 20
    assert len(gains) == 2 * sum(gain is not None for _, gain in draws) > 12
    assert None not in gains


def test_shuffles_that_only_rename_the_groups_are_no_test():
    store(judgements().query("user < 4").assign(session=0, name=lambda table: table["user"]))
    found = relctx.context_impact(["participant", "name", "experience"], permutations=19, jobs=1)
    participant, name, experience = found["note"]
    assert mentions(participant, "Nothing to shuffle", "sessions", "same groups")
    assert mentions(name, "Nothing to shuffle", "participants", "same groups")
    assert mentions(experience, " 3 different shuffles", "missed")
    shuffles = relctx.query("from impact_shuffles")["gain"]
    assert (shuffles == found["gain"][2]).sum() >= 3  # A third of them are the study's own.


@pytest.mark.parametrize(
    ("typo", "unit", "note"),
    [
        ("exprt", "participant", "was left out: exprt."),
        ("novice", "judgement", "Only 2% of the judg"),
    ],
)
@pytest.mark.usefixtures("shuffles_as_asked")
def test_a_mistyped_value_does_not_silently_spoil_the_test(typo, unit, note):
    table = judgements()
    table.loc[0, "experience"] = typo
    store(table)
    [(found_unit, found_note)] = rows(
        relctx.context_impact("experience", permutations=1, jobs=1)[["unit", "note"]]
    )
    assert found_unit == unit
    assert note in found_note
    report = relctx.write_report().read_text("utf-8").partition('id="findings"')[2]
    assert note in report.partition("</section>")[0]


def test_judgements_without_a_participant_move_together():
    table = judgements().drop(columns="session")
    store(table.assign(user=table["user"].where(table["user"] > 3)))
    found, _ = shuffler("experience")
    named = table["user"].nunique() - 4
    assert (found.unit, len(found.assignment.values)) == ("participant", named + 2)


@pytest.mark.usefixtures("shuffles_as_asked")
def test_a_result_is_outdated_once_the_participants_change():
    store(judgements().drop(columns=["user", "session"]))
    relctx.context_impact("experience", permutations=1, jobs=1)
    store(judgements())
    with pytest.raises(relctx.InputError, match="data has changed"):
        relctx.write_report()


def test_an_interrupted_test_resumes_with_the_same_result(monkeypatch):
    store_usual()
    whole = relctx.context_impact("stage", permutations=19, repeats=6, jobs=1)
    statistics, calls = impact._statistics, []

    def counted(task):
        calls.append(task[1][0])
        if len(calls) == 3:
            raise KeyboardInterrupt
        return statistics(task)

    monkeypatch.setattr(impact, "_statistics", counted)
    with pytest.raises(KeyboardInterrupt):
        relctx.context_impact("stage", permutations=19, repeats=6, jobs=1)
    assert rows(relctx.context_impact("stage", permutations=19, repeats=6, jobs=1)) == rows(whole)
    assert calls == [(False, 0), (False, 4), (True, 0), *((True, n) for n in range(0, 19, 4))]
