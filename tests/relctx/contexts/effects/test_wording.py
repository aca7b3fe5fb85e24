"""The facts in each kind of verdict, as the terminal and the report give them.

The studies are synthetic. Those on outcomes have no chance in them, so their figures can be checked
on paper. Those on features have effects so large that any seed finds them.
"""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import relctx
from relctx.cli.tables.layout import wrap
from relctx.contexts.effects.analysis import effect_tables
from relctx.contexts.effects.inference.pattern import Pattern
from relctx.contexts.effects.verdicts import verdicts_of
from relctx.output.numbers import rounded_up
from relctx.parallel import Workers
from reports import compiled, needs_latex, text_of


def store(study, **options):
    study.to_csv("s.csv", index=False)
    relctx.import_judgements("s.csv", **options)


def accepting(tenths, people=8):
    """Each person judges 20 pages in each group, and accepts so many tenths of them on average.

    In each group, another quarter of the people accept one page more, and a quarter one fewer.
    """
    study = pd.DataFrame(
        {"participant": person, "arm": group, "relevant": int(turn < 2 * share + bias)}
        for person in range(people)
        for place, (group, share) in enumerate(tenths.items())
        for bias in [(1, -1, 0, 0)[(person + place) % 4]]
        for turn in range(20)
    )
    return study.assign(page=study.index)


def weighing(slopes, size=4000):
    """Twenty people judge in each group, by features with that group's slopes."""
    rng = np.random.default_rng(0)
    weights = pd.DataFrame.from_dict(slopes, orient="index")
    study = pd.DataFrame(rng.normal(size=(size, weights.shape[1])), columns=weights.columns)
    arms = rng.choice(weights.index, size)
    odds = (study.to_numpy() * weights.loc[arms].to_numpy()).sum(axis=1)
    relevant = (rng.random(size) < expit(odds)).astype(int)
    return study.assign(arm=arms, relevant=relevant, participant=study.index % 20, page=study.index)


@pytest.fixture
def printed(cli):
    """Run `effects`, and give what it prints as one line."""
    return lambda *options: " ".join(cli("effects", "--resamples", "999", *options).out.split())


@pytest.fixture
def said(printed):
    """Run `effects` and `report`, and give the text of the terminal and that of the page."""

    def run(*options):
        terminal = printed(*options)
        page = relctx.write_report()
        return terminal, f"{text_of(page, 'findings')} {text_of(page, 'effects')}"

    return run


def lacking(texts, *facts):
    """The facts, as regular expressions, that any of the texts lacks."""
    texts = [texts] if isinstance(texts, str) else texts
    return [fact for fact in facts if not all(re.search(fact, text) for text in texts)]


def stored(view, question):
    [row] = relctx.query(f"from effect_{view} where question = '{question}'").itertuples()
    return row


def test_a_difference_has_its_direction_size_and_units(said):
    study = accepting({"desk": 7, "phone": 3})
    store(study.assign(topic=study["page"] % 4))
    texts = said("--by", "arm")
    assert not lacking(
        texts,
        "judged relevant less often in the “phone” group than in the “desk” group",
        "320 judgements across 8 participants and 320 pages, for these 4 topics only",
        r"70\.0% of the time in the “desk” group and 30\.0% in the “phone”",
        r"−40\.0 percentage points, 95% CI",
    )
    error = relctx.query("select std_error from effect_rates where \"group\" = 'desk'").iloc[0, 0]
    assert not lacking(texts, rf"desk ?160 ?70\.0 \(.*?\) ?{error:.1f}")


def test_a_fixed_unit_that_is_nested_in_the_context_cannot_be_told_from_it(said):
    study = accepting({"desk": 7, "phone": 3})
    store(study.assign(topic=study["arm"] + (study["page"] % 2).astype(str)))
    assert not lacking(said("--by", "arm"), "cannot be told from these 4 topics")


def test_a_difference_within_topics_is_told_from_the_observed_one(printed):
    # The desk is 20 points higher in both topics, but mostly got the hard one.
    easy, hard = accepting({"desk": 9, "phone": 7}), accepting({"desk": 3, "phone": 1})
    parts = [easy.assign(topic="easy"), hard.assign(topic="hard")]
    parts += 2 * [parts[0].query("arm == 'phone'"), parts[1].query("arm == 'desk'")]
    study = pd.concat(parts, ignore_index=True)
    store(study.assign(page=study.index))
    assert not lacking(
        printed("--by", "arm"),
        r"Within topics, .* less often in the “phone” .*?\(difference −20\.0 ",
        r"45\.0% of the time in the “desk” group and 55\.0% in the “phone”",
    )


def test_two_groups_have_their_size_even_if_it_has_no_interval(printed):
    # Everyone accepts the same share, so the difference has no standard error.
    study = accepting({"desk": 7, "phone": 3})
    is_accepted = study["page"] % 10 < study["arm"].map({"desk": 7, "phone": 3})
    store(study.assign(relevant=is_accepted, page=study["page"] % 20))
    text = printed("--by", "arm")
    assert ("difference −40.0 percentage points" in text, "nan" in text) == (True, False)


def test_a_group_of_one_person_does_not_lead_the_finding():
    study = accepting({"desk": 6, "phone": 4, "watch": 1})
    store(study.query("arm != 'watch' or participant == 0"))
    tables = effect_tables("arm", db=None, seed=1, workers=Workers(1))
    [verdict] = (each for each in verdicts_of(tables, lambda row: {}) if each.is_found)
    assert not lacking(
        verdict.sentence, r"“phone” group than in the “desk” group \(.*difference was −20\.0"
    )
    caveats = " ".join(verdict.caveats(with_advice=True))
    assert not lacking(caveats, "not compared: “watch”", "--fixed participant")


def test_only_the_comparisons_that_were_tested_are_counted(printed):
    study = accepting({"desk": 8, "tablet": 8, "phone": 2, "watch": 5})
    store(study.query("arm != 'watch' or participant == 0"))
    assert not lacking(printed("--by", "arm"), "2 of the 3 comparisons")


def test_a_null_result_gives_its_bound(said):
    store(accepting({"desk": 5, "phone": 5}))
    texts = said("--by", "arm")
    for text in texts:
        most = float(re.search(r"rates differ by at most ([\d.]+) percentage points", text)[1])
        assert 0 <= most - stored("summary", "rate").bound < 1
    assert "did not show that the share of pages" in texts[0]


def test_a_bound_is_never_rounded_down():
    assert list(map(rounded_up, [6.01, 6.1, 0.0991, 123.2])) == ["6.1", "6.1", "0.100", "124"]


@pytest.mark.parametrize(
    ("names", "options", "facts"),
    [
        ([10, 20, 30], [], ["fell with arm", r"log odds per unit of arm: −0\.14"]),
        (
            ["new", "usual", "old"],
            ["--order", "arm=old,usual,new"],
            ["rose with arm, from “old” to “new”", r"log odds per step: 1\.39"],
        ),
        (
            [10, 20, 30],
            ["--order", "arm=30,20,10"],
            ["rose with arm, from “30” to “10”", r"log odds per step: 1\.39"],
        ),
    ],
)
def test_a_trend_has_its_direction_and_step(said, names, options, facts):
    # The odds are 4, 1 and 1/4, and log(4) = 1.386.
    store(accepting(dict(zip(names, [8, 5, 2], strict=True))))
    assert not lacking(said("--by", "arm", *options), *facts)


def test_each_group_is_compared_with_the_reference(said):
    store(accepting({"control": 5, "same": 5, "worse": 2, "better": 9}, people=12))
    texts = said("--by", "arm", "--reference", "arm=control")
    assert not lacking(
        texts,
        "more often in the “better” group than in the “control” group",
        r"(?<!−)40\.0 percentage points in the “better” group \(95% CI",
        "less often in the “worse” group than in the “control” group",
        r"−30\.0 percentage points in the “worse” group \(95% CI",
        "No such difference was shown in the “same” group",
    )
    assert not any("70.0 percentage" in text for text in texts)


def test_an_interaction_says_where_the_difference_is_larger(said):
    parts = {"a, in b": accepting({"new": 8, "old": 2}), "c": accepting({"old": 5, "new": 5})}
    study = pd.concat([part.assign(place=name) for name, part in parts.items()], ignore_index=True)
    store(study.assign(page=study.index))
    assert not lacking(
        said("--interaction", "arm,place"),
        "effect of arm on relevance depended on place",
        r"“old” minus “new”, was higher in the “c” group than in the “a, in b” group \(by 60\.0 ",
    )


def test_an_interaction_with_an_empty_cell_has_a_reason_and_no_number(printed):
    study = accepting({"new": 8, "old": 2})
    store(study.assign(place=np.where(study["arm"] == "new", study["page"] % 2, 0)))
    text = printed("--interaction", "arm,place")
    assert not lacking(text, "depended on place could not be tested", "old with 1")
    assert not re.search(r"p [=<]", text)


def test_a_column_is_given_in_its_own_units_beside_relevance(printed):
    study = accepting({"desk": 7, "phone": 3})
    store(study.assign(seconds=100 + 50 * study["relevant"]))
    printed("--by", "arm")
    terminal = printed("--by", "arm", "--outcome", "seconds")
    page = relctx.write_report()
    texts = terminal, text_of(page, "effects-seconds")
    assert not lacking(
        texts, "mean seconds was lower", r"was 135\.0 in the “desk” group and 115\.0", r"−20\.0,"
    )
    assert not any(re.search("relevan|points", text) for text in texts)
    assert not lacking(text_of(page, "findings"), r"70\.0% of the time", r"was 135\.0 in")


def test_the_verdicts_say_which_judgements_were_kept(printed, here):
    study = accepting({"desk": 7, "phone": 3}, people=10)
    store(study.assign(seconds=100 + 50 * study["relevant"]))
    for outcome in ("relevant", "seconds"):
        terminal = printed("--by", "arm", "--where", "participant < 8", "--outcome", outcome)
    page = relctx.write_report(tables="paper")
    assert "that satisfy “participant < 8”" in terminal
    assert text_of(page, "findings").count("These are the 320 of 400 judgements") == 2
    paper = " ".join((here / "paper/effects.tex").read_text("utf-8").split())
    assert not lacking([text_of(page, "effects"), paper], "320 of 400 judgements that satisfy")


def test_a_design_that_cannot_reach_5_percent_says_so(printed):
    # Six people's signs give at best p = 1/32, and two contexts double that.
    study = weighing({"a": {"x": 3}, "b": {"x": -3}}, size=600)
    store(study.assign(participant=study["page"] % 6, half=study["page"] // 300), features="x")
    fact = "these 6 participants, no outcome could have reached the 5% level"
    assert fact in printed("--by", "arm", "--by", "half")
    assert fact not in printed("--by", "arm")


def test_only_other_weights_change_which_pages_are_relevant(said):
    store(weighing({"a": {"x": 2}, "b": {"x": -2}}), features="x")
    texts = said("--by", "arm")
    size = -stored("contrasts", "preference").difference
    assert not lacking(
        texts,
        "Which pages were judged relevant depended on arm",
        rf"slope of x was lower in the “b” group than in the “a” group \(\D*−{size:.2f}",
        r"“a” group, pages were judged relevant [89]\d% of the time when x was at least 0\.\d",
    )


@pytest.mark.parametrize("pattern", ["strength", "undetermined"])
def test_slopes_that_are_only_flatter_do_not(printed, monkeypatch, pattern):
    # Either pattern is taken for other weights at a few seeds, and this is a test of the words.
    monkeypatch.setattr(
        "relctx.contexts.effects.slope_rows.find_pattern",
        lambda *_: Pattern(pattern, np.array([0.4, 1]) if pattern == "strength" else None),
    )
    store(weighing({"noisy": {"x": 0.8}, "sharp": {"x": 2}}), features="x")
    terminal = printed("--by", "arm", "--jobs", "1")
    page = relctx.write_report()
    texts = terminal, text_of(page, "findings"), text_of(page, "effects")
    assert not any("which pages" in text.lower() for text in texts)
    factor = r"counted less in the “noisy” group: 0\.40 times as much as in the “sharp”"
    assert not lacking(
        texts, factor if pattern == "strength" else "rose with x more steeply in the “sharp”"
    )
    assert any("counted less" in text for text in texts) == (pattern == "strength")


def test_features_that_go_together_are_one_finding(said):
    study = weighing({"a": {"x": 2}})
    store(study.assign(twin=2 * study["x"]), features=["x", "twin"])
    for text in said():
        [leader] = set(re.findall(r"Relevance rose with (\w+)", text))
        [follower] = re.findall(rf"{leader} cannot be told from that of (\w+)", text)
        assert {leader, follower} == {"x", "twin"}


@needs_latex
def test_the_paper_has_the_verdicts_and_the_method_but_no_advice(printed, here):
    study = accepting({"5%_a": 8, "b&c": 5, "{d}": 2}).drop(columns="participant")
    store(study)
    terminal = printed("--by", "arm", "--order", "arm=5%_a,b&c,{d}", "--reference", "arm=b&c")
    relctx.write_report(tables="paper")
    files = [here / "paper" / f"{name}.tex" for name in ("results", "effects", "methods")]
    paper = " ".join(" ".join(file.read_text("utf-8") for file in files).split())
    assert not lacking([terminal, paper], "fell with arm", "names no participants")
    assert ("--column" in terminal, "participant=NAME" in paper) == (True, False)
    assert ("step of a trend" in paper, "sign flips" in paper) == (True, False)
    assert "Overfull" not in compiled(here / "paper", "all")


def test_a_line_never_breaks_inside_a_p_value():
    assert wrap("lower (p = 0.002)", 12) == ["lower", "(p = 0.002)"]
