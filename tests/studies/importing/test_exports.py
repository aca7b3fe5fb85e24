"""Synthetic tables in the forms that survey, crowdsourcing and annotation tools export."""

from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

import relctx
from saving import json_lines, workbook, zipped
from support import rows, shared, write


def imported(content, select="page, relevant", others=None, **options):
    write(".", {"s.csv": content, **(others or {})})
    relctx.import_judgements("s.csv", **options)
    return selected(select)


def selected(select):
    return rows(relctx.query(f"select {select} from judgements order by line"))


@pytest.mark.parametrize("header", ["userid", "WorkerId", "Subject ID", "assessor", "PROLIFIC_PID"])
def test_the_participant_is_known_by_other_headers_and_keeps_its_own(header):
    imported(f"{header},page,relevant\nu1,a,1\nu1,b,0\nu2,a,1\n")
    table = relctx.query("from judgements order by line")
    assert list(table["participant"]) == list(table.iloc[:, -1]) == ["u1", "u1", "u2"]


def test_a_user_who_has_one_assessor_is_the_participant():
    found = imported("user,assessor,page,relevant\np,x,a,1\n", "participant, assessor")
    assert found == [("p", "x")]


def test_a_user_whose_pages_several_assessors_judge_may_not_be_the_participant():
    table = "user,assessor,page,relevant\np,x,a,1\np,y,b,0\n"
    with pytest.raises(relctx.InputError, match=r"user and assessor .*\n.*--column participant="):
        imported(table)
    assert imported(table, "participant", columns={"participant": "assessor"}) == [("x",), ("y",)]
    assert imported(table.replace("user", "participant"), "participant") == [("p",), ("p",)]


def test_a_school_subject_is_no_participant():
    table = "subject,page,relevant\nlaw,a,1\nlaw,b,0\nart,c,1\n"
    assert imported(table, "participant") == [(None,)] * 3


def test_markers_are_unjudged_and_codes_are_refused():
    table = "page,rating\na,5\nb,1\nc,-999\nd,4\ne,999\nf,#NULL!\ng,[]\n"
    with pytest.raises(relctx.InputError, match=r"(?s)line 4.*line 6.*--unjudged=-999,999"):
        imported(table, relevant=">=4")
    assert imported(table, relevant=">=4", unjudged="-999,999") == [
        ("a", True),
        ("b", False),
        ("d", True),
    ]


def test_minus_one_is_unjudged_only_in_trec_qrels():
    assert imported("1 0 a -1\n1 0 b -2\n1 0 c 1\n", relevant=">=1") == [("b", False), ("c", True)]
    assert imported("page,grade\na,-1\nc,1\n", relevant=">=1") == [("a", False), ("c", True)]


@pytest.mark.parametrize(
    "qrels",
    [
        "query-id\tcorpus-id\tscore\n7\ta\t1\n7\tb\t0\n",
        "# Made in March.\n7 0 a 1 # Sure.\n7 0 b 0\n",
        "7 0 a 1 x\n7 0 b 0 y\n",
        "7 a 1 1 0.5\n7 b 0 2 0.25\n",
    ],
    ids=["BEIR", "comments", "extra fields", "Million Query"],
)
def test_qrels_in_other_forms_are_a_study_and_grade_a_log(qrels):
    expected = [("7", "a", True), ("7", "b", False)]
    assert imported(qrels, "topic, page, relevant") == expected
    log = "topic,page\n7,a\n7,b\n"
    assert imported(log, "topic, page, relevant", {"q": qrels}, qrels="q") == expected


def test_a_run_is_not_taken_for_qrels():
    with pytest.raises(relctx.InputError, match="this is a TREC run"):
        imported("7 Q0 a 1 2.5 bm25\n7 Q0 b 2 1.5 bm25\n", relevant=">=1")


def test_prolifics_placeholders_are_no_values_and_an_error_names_the_joined_file():
    judgements = "participant,page,relevant\nP1,a,1\nP2,b,0\nP3,c,1\nP4,d,0\n"
    people = "Participant id,Age\nP1,22\nP2,DATA_EXPIRED\nP3,CONSENT_REVOKED\nP4,58\n"
    found = imported(judgements, "age", {"people.csv": people}, join="people.csv")
    assert found == [("22",), (None,), (None,), ("58",)]
    assert {"22", "58"} < set(relctx.context_groups("age:2")["group"])
    imported(judgements, "age", {"people.csv": people.replace("58", "old")}, join="people.csv")
    with pytest.raises(relctx.InputError, match=r'people.csv: in the column age, "old" is not'):
        relctx.context_groups("age:2")
    with pytest.raises(relctx.InputError, match=r"joined from people\.csv"):
        imported(judgements, join="people.csv", features="age")


QUALTRICS = """\
StartDate,IPAddress,Q1,Q2,Q3,url,relevant
Start Date,IP Address,What is your name?,Anything else?,Where?,url,Is this page relevant?
"{""ImportId"":""startDate""}",{},{},{},"{""ImportId"":""locationLatitude""}",{},{}
2025-03-04,192.0.2.1,secret,fine,1.5,http://s.example/0,Yes
2025-03-04,192.0.2.2,secret,write to secret@example.org,1.5,http://s.example/1,No
2025-03-04,192.0.2.3,secret,dull,1.5,http://s.example/2,Yes
"""


def test_a_qualtrics_export_gives_judgements_and_no_personal_data():
    assert imported(QUALTRICS, "relevant, q2") == [(True, "fine"), (False, None), (True, "dull")]
    assert list(relctx.query("from judgements").columns[-2:]) == ["start_date", "q2"]
    stored = Path("relctx.duckdb").read_bytes()
    assert b"192.0.2" not in stored
    assert b"secret" not in stored


def test_the_sites_of_an_experiment_stay_a_context():
    table = "page,relevant,location\na,1,lab\nb,0,lab\nc,1,home\nd,0,home\n"
    assert imported(table, "location") == [("lab",), ("lab",), ("home",), ("home",)]


def test_a_page_judged_differently_for_two_topics_is_counted(caplog):
    caplog.set_level("INFO", "relctx")
    imported("topic,page,relevant\ngoats,a,1\nsheep,a,0\n")
    assert "1 page is relevant for one topic and not for another" in caplog.text
    assert {record.levelname for record in caplog.records} == {"INFO"}


def test_a_table_without_a_header_needs_the_option():
    table = "".join(f"{n // 10},{n % 5},{100 + n},{n % 4},<NA>\n" for n in range(30))
    options = {"columns": {"page": "3", "relevance": "4"}, "relevant": ">=2"}
    with pytest.raises(relctx.InputError, match="--no-header"):
        imported(table, **options)
    assert len(imported(table, no_header=True, **options)) == 30


def test_rows_may_lack_their_last_empty_cells():
    table = "page,relevant,comment,Approve\na,yes,good\nb,no\nc,yes\nd,no,dull\n"
    assert imported(table, "page, comment") == [
        ("a", "good"),
        ("b", None),
        ("c", None),
        ("d", "dull"),
    ]


def test_a_row_that_lost_a_cell_in_its_middle_is_refused():
    with pytest.raises(relctx.InputError, match="line 3: it has 3 cells"):
        imported("page,relevant,task,rank\na,1,x,1\nb,0,2\nc,1,y,3\n")


def test_a_label_in_a_list_is_its_value_and_the_suggested_grade_works():
    labels = [["Relevant"], ["Not relevant"], []]
    export = json_lines({"page": n, "label": label} for n, label in enumerate(labels))
    with pytest.raises(relctx.InputError, match=r"--relevant Relevant$"):
        imported(export)
    assert imported(export, relevant="Relevant") == [("0", True), ("1", False)]
    ratings = 'page,rating\na,"[{""rating"": 4}]"\nb,"[{""rating"": 1}]"\n'
    assert imported(ratings, "grade", relevant=">=4") == [("4",), ("1",)]


def test_a_wide_table_is_stacked():
    table = "page,Before,After,task\na,1,5,x\nb,4,,y\n"
    imported(table, stack="phase=Before,After", relevant=">=4")
    assert sorted(selected("page, phase, relevant, task")) == [
        ("a", "After", True, "x"),
        ("a", "Before", False, "x"),
        ("b", "Before", True, "y"),
    ]


def test_data_frames_are_imported_and_joined():
    frame = pd.DataFrame({"user": [1, 2, 2], "page": list("abc"), "grade": [2.0, None, 0.0]})
    people = pd.DataFrame({"user": [2, 1], "age": [40, 30]})
    relctx.import_judgements(frame, join=people, relevant=">=1")
    assert selected("participant, grade, age") == [("1", "2", "30"), ("2", "0", "40")]


def test_a_log_in_many_files_is_one_study_however_it_is_given(here):
    files = {"p1.csv": "page,relevant\na,1\n", "p2.csv": "relevant;page\n0;b\n1;c\n"}
    write(here / "log", files)
    write(here, {"log.zip": zipped(files)})
    for given in ("log", "log.zip", ["log/p1.csv", "log/p2.csv"]):
        relctx.import_judgements(given, columns={"participant": "source_file"})
        assert selected("participant, page, relevant") == [
            ("p1", "a", True),
            ("p2", "b", False),
            ("p2", "c", True),
        ]
    write(here / "log", {"p2.csv": "page,relevant\nb,0\n,1\n"})
    with pytest.raises(relctx.InputError, match=r"p2\.csv, line 3: it names no page"):
        relctx.import_judgements("log")


@pytest.mark.parametrize(
    ("rule", "grades"), [(">=2", ["2", "1"]), ("useful", ["useful", "useless"])]
)
def test_spss_gives_labels_and_missing_values(rule, grades):
    frame = pd.DataFrame({"page": list("abc"), "rating": [2, 1, 9], "arm": [1, 2, 1]})
    labels = {"rating": {1: "useless", 2: "useful", 9: "none"}, "arm": {1: "old", 2: "new"}}
    pyreadstat.write_sav(
        frame, "s.sav", variable_value_labels=labels, missing_ranges={"rating": [9]}
    )
    relctx.import_judgements("s.sav", relevant=rule)
    assert selected("grade, relevant, arm") == [(grades[0], True, "old"), (grades[1], False, "new")]


def test_small_files_that_span_vast_tables_are_refused():
    sheet = workbook({"s": [["page", "relevant"], ["a", 1]]}, cells={"CV1000000": "x"})
    with pytest.raises(relctx.InputError, match="column CV and row 1000000, past the limit"):
        imported(sheet)
    records = json_lines({"page": n, "relevant": 1, f"key{n}": 1} for n in range(3000))
    with pytest.raises(relctx.InputError, match="different fields, past the limit"):
        imported(records)


def test_a_mapping_that_is_nested_deeply_is_refused():
    with pytest.raises(relctx.InputError, match="nested too deeply"):
        imported("a,b\n1,2", others={"m.toml": "a = " + "[" * 2000 + "]" * 2000}, mapping="m.toml")


@pytest.mark.parametrize(
    ("case", "options", "judgements"),
    [
        ("beir-qrels/test.tsv", {}, 3),
        ("doccano-labels/admin.jsonl", {"relevant": "Relevant"}, 3),
        ("doccano-labels/export.zip", {"relevant": "Relevant"}, 6),
        ("label-studio/export.csv", {"relevant": ">=4"}, 4),
        ("missing-codes-as-votes/null.csv", {"relevant": ">=4", "features": "dwell"}, 3),
        ("mq-prels/prels.txt", {"relevant": ">=1"}, 3),
        (
            "mturk-batch/batch.csv",
            {"columns": {"url": "Input.url", "relevance": "Answer.relevant"}},
            4,
        ),
        ("qualtrics-as-judgements/survey.csv", {}, 3),
        ("thousands-separators/judge.csv", {"features": "dwell_time"}, 18),
    ],
)
def test_the_reported_files(case, options, judgements):
    relctx.import_judgements(shared(f"cases/{case}"), **options)
    assert len(selected("page")) == judgements
