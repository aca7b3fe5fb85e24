"""Only a value on the study's scale is a vote. All the tables are synthetic."""

import logging
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import relctx
from relctx_studies.importing.options import Options
from relctx_studies.importing.reading import read_study
from support import rows, shared

FIVE = ["1", "2", "3", "4", "5"] * 2
LABELS = ["relevant", "not relevant"] * 3


def table(grades):
    return pd.DataFrame({"page": [f"d{n}" for n in range(len(grades))], "grade": grades})


def read(grades, **options):
    """The stored grade of each row and whether it is relevant."""
    study, _ = read_study(table(grades), "s", Options(**options))
    return rows(study.rows[["grade", "relevant"]])


@pytest.mark.parametrize(
    ("usual", "rule", "text", "stored"),
    [
        (LABELS, "relevant", "Relevant.", ("relevant", True)),
        (LABELS, "relevant", "**Relevant**", ("relevant", True)),
        (LABELS, "relevant", "Label: not_relevant", ("not relevant", False)),
        (FIVE, ">=3", "**3**", ("3", True)),
        (FIVE, ">=3", "Score: 2", ("2", False)),
        (FIVE, "4,5", "##final score: 4.", ("4", True)),
        (FIVE, ">=3", '{"relevance": 5}', ("5", True)),
        (FIVE, ">=3", "5 - Very useful", ("5", True)),
        (FIVE, "4,5 - Very useful", "5 - Very useful", ("5", True)),
        (FIVE, ">=3", "Not at all (1)", ("1", False)),
        (["L0", "L1"], ">=2", "L2", ("2", True)),
        (["1", "0", "1"], None, "yes", ("1", True)),
        (["y", "n"], None, "Y", ("Y", True)),
    ],
)
def test_a_value_whose_meaning_is_plain_is_read(usual, rule, text, stored):
    assert read([*usual, text], relevant=rule)[-1] == stored


@pytest.mark.parametrize("text", ["None", "Don’t know", "9 - cannot judge", "skipped", "-", "."])
@pytest.mark.parametrize(("usual", "rule"), [(FIVE, ">=3"), (LABELS, "relevant"), ("yyn", "y")])
def test_a_known_way_to_give_no_answer_is_unjudged(usual, rule, text):
    assert read([*usual, text], relevant=rule)[-1] == (text, None)


OFF_SCALE = [
    (FIVE, ">=4", "99"),
    (FIVE, ">=4", "9"),
    (FIVE, ">=4", "44"),
    (FIVE, "4,5", "-1"),
    (FIVE, "4,5", "high"),
    (FIVE, ">=4", "I cannot judge this passage."),
    (FIVE, ">=4", "Error: 4"),
    (FIVE, ">=4", "2-3"),
    (FIVE, ">=4", "1. The passage says nothing on the question that was asked"),
    (["0", "1"] * 3, None, "-99"),
    (list(map(str, range(101))), ">=50", "999"),
    (list(map(str, range(101))), ">=50", "850"),
    (list(map(str, range(101))), ">=50", "-1"),
    (LABELS, "relevant", "relevent"),
    (LABELS, "relevant", "not relevnat"),
    (LABELS, "relevant", "Relevant, since it names the year"),
    (LABELS, "relevant", "Sorry, I am unable to rate this."),
    (LABELS, "relevant", "The passage is about another matter altogether"),
    (LABELS, "relevant", "99"),
    (["hot", "cold"] * 3, "hot", "hto"),
    (["yes", "no"], "yes", "space"),
    (["yes", "no"] + ["TIMEOUT"] * 3, None, "TIMEOUT"),
    (["left", "right"], "left", "none"),
    *[(LABELS, "relevant", text) for text in ("It is relevant.", "<b>relevant</b>", "TBD")],
    *[(LABELS * 2, "relevant", text) for text in ("rel", "yes", "rate limit exceeded", "elevant")],
    (FIVE, ">=4", "6 - Refused"),
    (FIVE, ">=4", "2 reasons against"),
]


@pytest.mark.parametrize(("usual", "rule", "text"), OFF_SCALE)
def test_any_other_value_is_refused_with_its_line(usual, rule, text):
    table([text, *usual]).to_csv("s.csv", index=False)
    with pytest.raises(relctx.InputError, match=rf's\.csv, line 2: grade "{re.escape(text[:20])}'):
        read_study("s.csv", "s", Options(relevant=rule))
    found = read([text, *usual], relevant=rule, off_scale="unjudged")
    assert found[0] == (text, None)
    assert all(vote is not None for grade, vote in found if grade != text)


@pytest.mark.parametrize("case", [0, 4, 5, 9, 13, 15, 21])
def test_each_piece_of_advice_works(cli, case):
    usual, rule, text = OFF_SCALE[case]
    table([text, *usual]).to_csv("s.csv", index=False)
    command = ["import", "s.csv", *(["--relevant", rule] if rule else [])]
    refused = cli(*command)
    assert refused.code == 2
    assert not Path("relctx.duckdb").exists()

    unjudged, *scale = re.findall(r"(?:add|as in) (--.*)", refused.err)
    assert cli(*command, *shlex.split(unjudged)).code == 0
    assert text not in set(relctx.query("select grade from judgements")["grade"])
    for option in scale:
        assert cli(*command, *shlex.split(option)).code == 0
        assert len(relctx.query("from judgements")) == len(usual) + 1


@pytest.mark.parametrize(
    ("grades", "rule"),
    [
        (["0", "0", "1", "50", "77", "99", "100", "100"], ">=50"),
        (["3", "88", "41", "99", "12"], ">=50"),
        (["0.5", "1", "2", "3", "5", "10", "20", "100", "5000"], ">=5"),
        (["0"] * 200 + ["1"] * 50 + ["3"], ">=1"),
        (["0", "1", "3", "7"] * 9 + ["15"], ">=3"),
        (["0", "1", "2"] * 9 + ["-2"], ">=1"),
        (["1", "2", "3"] * 9 + ["-2"], ">=2"),
        (["-1", "0", "1", "2"], ">=1"),
        (["hot", "cold"] * 50 + ["medium"], "hot"),
        (["relevant"] * 9 + ["irrelevant", "non-relevant", "highly relevant"], "relevant"),
        (["agree"] * 5 + ["disagree", "strongly agree", "neither agree nor disagree"], "agree"),
        (["none", "None", "partial", "full", "full"], "full"),
        (["good", "good", "poor", "fair", "fair", "fail", "high", "high", "higher"], "good"),
        (["level 1"] * 9 + ["level 2", "grade b", "grade a", "grade a"], "level 2"),
        (["yes", "yes", "no", "maybe", "Yes, in part"], "yes,Yes, in part"),
        (["included"] * 9 + ["excluded"], "included"),
        (["istotny", "nieistotny", "istotny"], "istotny"),
        (["typical", "atypical"], "typical"),
        (["valid", "invalid"], "valid"),
        (["true", "mostly true", "false"], "true"),
        (["good", "fair"] * 50 + ["very poor", "not at all good", "borderline"], "good"),
        (["1 Not useful", "2", "3 Very useful"] * 2, ">=3"),
        (["1 - no", "2 - unsure", "3 - yes"], ">=3"),
    ],
)
def test_ordinary_scales_need_no_option(grades, rule):
    assert all(vote is not None for _, vote in read(grades, relevant=rule))


def test_many_slips_of_the_finger_do_not_hide_each_other():
    found = read([*FIVE * 4, "22", "34", "44"], relevant=">=4", off_scale="unjudged")
    assert [grade for grade, vote in found if vote is None] == ["22", "34", "44"]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("size", [30, 300, 3000])
def test_sliders_and_magnitude_estimates_need_no_option(seed, size):
    rng = np.random.default_rng(seed)
    slider, magnitudes = 100 * rng.beta(0.5, 0.5, size), rng.lognormal(3, 1.5, size)
    for numbers in (slider.round(), magnitudes.round(), magnitudes.round(1)):
        assert all(vote is not None for _, vote in read(list(numbers), relevant=">=20"))


@pytest.mark.parametrize(
    ("scale", "rule", "votes"),
    [
        ("1..5", ">=4", {"1": False, "5": True, "6": None, "0": None, "2.5": None}),
        ("1.0..5.0", ">=4", {"1": False, "4.5": True, "5.5": None}),
        ("0..1", ">0.5", {"0.37": False, "1": True, "99": None}),
        ("1..99", ">=4", {"1": False, "2": False, "3": False, "99": True}),
        ("cold,medium,hot", ">=medium", {"Cold": False, "medium": True, "hot.": True, "x": None}),
        ("no,unsure,Yes, fully", "Yes, fully", {"Yes, fully": True, "unsure": False, "y": None}),
        ("None,skip,take", "take", {"None": False, "skip": False, "take": True}),
    ],
)
def test_a_stated_scale_decides(scale, rule, votes):
    found = read(list(votes), scale=scale, relevant=rule, off_scale="unjudged")
    assert [vote for _, vote in found] == list(votes.values())


@pytest.mark.parametrize("scale", ["3", "1..1", "a,A", "low..high"])
def test_a_scale_needs_different_grades(scale):
    with pytest.raises(relctx.InputError, match=r"--scale 1\.\.5"):
        read(FIVE, scale=scale, relevant=">=3")


def test_values_off_the_scale_are_counted_for_each_participant(caplog):
    caplog.set_level(logging.INFO)
    judgements = table([*FIVE, "no idea", "no idea", "99"]).assign(user=[*"ab" * 5, *"aab"])
    status = relctx.import_judgements(judgements, relevant=">=4", off_scale="unjudged")
    counts = status[status["item"] == "unjudged_participant"]
    assert rows(counts[["name", "count"]]) == [("a", 2), ("b", 1)]
    assert "a 2, b 1" in caplog.text


def test_stacked_grades_off_the_scale_leave_their_line_whole():
    wide = pd.DataFrame({"page": list("abc"), "before": ["1", "x", "3"], "after": ["2", "3", "1"]})
    options = {"stack": "phase=before,after", "relevant": ">=2", "off_scale": "unjudged"}
    status = relctx.import_judgements(wide, **options).set_index("item")["count"]
    assert (status["judgements"], status["unjudged"]) == (5, 1)


CODES = {1: "not at all", 2: "a little", 3: "fairly", 4: "very", 7: "not shown"}


def spss(**columns):
    frame = pd.DataFrame({"page": list("aabbccdd"), "user": list("xy" * 4), **columns})
    pyreadstat.write_sav(frame, "s.sav", variable_value_labels=dict.fromkeys(columns, CODES))
    return "s.sav"


@pytest.mark.parametrize("rule", [">=3", "fairly,very", ">=fairly", "3,4"])
@pytest.mark.parametrize("unjudged", ["7", "not shown"])
def test_options_name_labelled_values_by_label_or_by_code(rule, unjudged):
    file = spss(grade=[1, 2, 2, 3, 4, 4, 7, 1])
    study, _ = read_study(file, "s", Options(relevant=rule, unjudged=[unjudged]))
    assert rows(study.rows[["relevant"]]) == [(vote,) for vote in (0, 0, 0, 1, 1, 1, None, 0)]


def alpha(source, **options):
    relctx.import_judgements(source, study="s", **options)
    return relctx.context_groups()["agreement"].item()


def test_a_scale_keeps_its_order():
    codes = [1, 2, 2, 3, 4, 4, 3, 4]
    labels = table([CODES[code] for code in codes]).assign(page=[*"aabbccdd"], user=[*"xy" * 4])
    numbered = labels.assign(grade=[f"{code} - {CODES[code]}" for code in codes])
    ordinal = alpha(labels.assign(grade=codes), relevant=">=3")
    assert alpha(labels, relevant="fairly,very") < ordinal - 0.3
    assert alpha(labels, relevant="fairly,very", scale=list(CODES.values())[:4]) == ordinal
    assert alpha(numbered, relevant="3 - fairly,4 - very") == ordinal
    assert alpha(spss(grade=codes), relevant="fairly,very") == ordinal
    assert relctx.context_groups(relevant=">=4")["relevant_documents"].item() == 1
    stacked = spss(before=codes, after=codes)
    relctx.import_judgements(stacked, study="s", relevant="very", stack="phase=before,after")
    assert list(relctx.context_groups("phase")["agreement"][1:]) == [ordinal] * 2


def test_stacked_columns_whose_codes_disagree_keep_their_labels():
    frame = pd.DataFrame({"page": ["a"], "before": [1], "after": [2]})
    labels = {"before": {1: "good"}, "after": {2: "good"}}
    pyreadstat.write_sav(frame, "s.sav", variable_value_labels=labels)
    with pytest.raises(relctx.InputError, match='"good" is not a number'):
        relctx.import_judgements("s.sav", relevant=">=2", stack="phase=before,after")
    relctx.import_judgements("s.sav", relevant="good", stack="phase=before,after")
    assert rows(relctx.query("select grade, relevant from judgements")) == [("good", True)] * 2


@pytest.mark.parametrize(
    ("cells", "groups"),
    [
        (["New", "New", "New.", "Old", "NA"], ["New", "New", "New", "Old", None]),
        (["law", "law", "ｌａｗ", "la\u200bw", "N/A", "NULL"], ["law"] * 4 + [None] * 2),
        (["a", "a", "a\0", "\x1b[32ma\x1b[0m"], ["a"] * 4),
        (["A", "B", "NA"], ["A", "B", None]),
        (["DE", "NA", "ZA", "N/A"], ["DE", "NA", "ZA", None]),
        (["EU", "NA", "APAC"], ["EU", "NA", "APAC"]),
        (["21", "None", "."], ["21", None, None]),
        (["None", "stoplight"], ["None", "stoplight"]),
    ],
)
def test_spellings_and_missing_values_make_no_groups(cells, groups):
    study, _ = read_study(table(["1"] * len(cells)).assign(g=cells, user=cells), "s", Options())
    assert rows(study.contexts) == rows(study.rows[["participant"]]) == [(g,) for g in groups]


@pytest.mark.parametrize(
    ("case", "options", "votes"),
    [
        ("grade-off-scale/judgements.csv", {"relevant": ">=4"}, (4, 6, 2)),
        ("grade-typos/judgements.csv", {"relevant": "relevant"}, (6, 5, 1)),
        ("llm-grades/judgements.csv", {"relevant": "2,3"}, (8, 6, 1)),
        ("gorilla-events/task.csv", {"columns": {"relevance": "response"}}, (6, 2, 8)),
    ],
)
def test_the_reported_files_are_refused_and_then_read(case, options, votes):
    with pytest.raises(relctx.InputError, match="line"):
        read_study(shared(f"cases/{case}"), "s", Options(**options))
    study, _ = read_study(shared(f"cases/{case}"), "s", Options(**options, off_scale="unjudged"))
    relevant = study.rows["relevant"]
    assert (relevant.sum(), (~relevant).sum(), relevant.isna().sum()) == votes
    assert study.rows["participant"].notna().all() == case.startswith("gorilla")


def test_the_reported_files_that_need_no_option():
    options = Options({"relevance": "key_resp.keys"}, "y")
    relevant = read_study(shared("cases/psychopy-none/judgements.csv"), "s", options)[0].rows
    assert (relevant["relevant"].mean(), relevant["relevant"].isna().sum()) == (0.8, 3)
    study, _ = read_study(shared("cases/group-spellings/judgements.csv"), "s", Options())
    assert study.contexts["interface"].value_counts().to_dict() == {"New": 6, "Old": 5}
    file = shared("cases/spss-ordinal-labels/judgements.sav")
    assert alpha(file, relevant="fairly,very") == pytest.approx(0.81, abs=0.005)


@pytest.mark.parametrize(
    ("names", "options"),
    [
        ("12345", {"relevant": "<=2"}),
        ("12345", {"relevant": "1"}),
        ("ABCDE", {"relevant": "A,B", "scale": "A,B,C,D,E"}),
    ],
)
def test_the_wording_follows_a_scale_on_which_low_is_best(cli, names, options):
    rng = np.random.default_rng(0)
    rank = np.tile([1, 2, 3], 100)
    steps = np.clip(rank - 1 + rng.integers(0, 3, 300), 0, 4)
    judgements = table([names[step] for step in steps]).assign(rank=rank, user=np.arange(300) // 15)
    relctx.import_judgements(judgements, **options)
    text = " ".join(cli("effects", "--by", "rank", "--outcome", "grade").out.split())
    assert "The grade worsened with rank" in text
    assert "a lower grade is better" in text
    assert mean_grades("rank") == pytest.approx([1 + steps[rank == r].mean() for r in (1, 2, 3)])


def mean_grades(context):
    rates = relctx.query("from effect_rates").sort_values("group")
    return list(rates["mean_grade"][rates["context"] == context])


def test_labels_without_an_order_are_no_outcome_until_they_get_one():
    judgements = table(["cold", "medium", "hot"] * 20).assign(g=[*"ab"] * 30)
    relctx.import_judgements(judgements, relevant="hot")
    with pytest.raises(relctx.InputError, match="--scale cold,medium,hot"):
        relctx.context_effects("g", outcome="grade")
    relctx.import_judgements(judgements, relevant="hot", scale="cold,medium,hot")
    relctx.context_effects("g", outcome="grade")
    assert mean_grades("g") == [2, 2]
