import logging
from pathlib import Path

import pytest

import relctx
from support import rows, shared


def imported(table, select="relevant", **options):
    Path("study.csv").write_text(table)
    relctx.import_judgements("study.csv", **options)
    return rows(relctx.query(f"select {select} from judgements order by study, line"))


def graded(*grades):
    return "page;grade\n" + "".join(f"p;{grade}\n" for grade in grades)


@pytest.mark.parametrize(
    ("grades", "rule", "relevant"),
    [
        (["Yes", "yes ", "TRUE", "1.0", "no", "False", "0"], None, [1, 1, 1, 1, 0, 0, 0]),
        (["1", "", "NA", "n/a", "null", "0"], None, [1, 0]),
        (["Hot", "medium", "cold"], "hot, Medium", [1, 1, 0]),
        (["-2", "1,5", "2", "10"], ">=2", [0, 0, 1, 1]),
        (["1", "2.0", "3"], "2,4", [0, 1, 0]),
        (["Yes", "TRUE", "1", "maybe", "#N/A", "NaN"], "yes", [1, 1, 1, 0]),
        (["1", "2", "3"], "<2", [1, 0, 0]),
    ],
)
def test_grades(grades, rule, relevant):
    assert imported(graded(*grades), relevant=rule) == [(bool(value),) for value in relevant]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (graded(0, -2, 4, 1, 2), {}, r"line 3: .* -2, 0, 1, 2, 4\.\n.*--relevant '>=1'"),
        (graded(1, "high"), {"relevant": ">=1"}, r'line 3: grade "high" is not a number'),
        (graded(0, "0,5", 1), {"relevant": "0,5"}, "could be a list, or hold the grade"),
        (graded("hot", "cold"), {"relevant": "good"}, 'no row has the grade "good"'),
        (graded("hot", "medium"), {"relevant": "hot,meduim"}, 'no row has the grade "meduim"'),
        (graded(1), {"relevant": ">=x"}, '"x" is not a number'),
        (graded("NA"), {}, "no row holds a judgement"),
        ("page,grade\n", {}, "no row holds a judgement"),
        ("page,grade\n,1\na,1", {}, r"line 2: it names no page\.\n.*--skip-bad-rows"),
        ("page,score\na,1", {}, r"no column holds the relevance.* page, score\.\n.*relevance=NAME"),
        ("item,grade\na,1", {}, r"no column holds the page.*\n.*page=NAME"),
        ("page,doc_id,grade\n1,a,1", {}, "page and doc_id could each hold the page"),
        (graded(1), {"columns": {"page": "doc"}}, 'no column "doc"'),
        (graded(1), {"columns": {"doc": "page"}}, '"doc" is not a role'),
    ],
)
def test_bad_input_is_refused_with_its_cause(table, options, message):
    with pytest.raises(relctx.InputError, match=message):
        imported(table, **options)
    assert not Path("relctx.duckdb").exists()


def test_chosen_columns_free_the_others_to_be_contexts():
    table = "Page,Doc,Grade,Useful,Study,User ID\n2,a,B,yes,pilot,007\n"
    options = {"columns": {"page": "Doc", "relevance": "useful"}, "study": "mine"}
    columns = "study, page, participant, grade, page_column, grade_column, study_column"
    assert imported(table, columns, **options) == [("mine", "a", "007", "yes", "2", "B", "pilot")]


def test_spellings_are_merged_and_the_merge_reported(caplog):
    caplog.set_level(logging.INFO)
    table = "page,grade,load\na,1,high \nb,1,High\nc,1,High\nd,1,\ne,1,NA\n"
    assert imported(table, "load") == [("High",), ("High",), ("High",), (None,), (None,)]
    assert 'Column load: read "high" as "High"' in caplog.text


def test_a_no_break_space_makes_no_new_group():
    assert imported("page,grade,g\na,1,x y\nb,1,x\u00a0y\n", "g") == [("x y",)] * 2


def test_every_row_is_accounted_for():
    imported("page,grade\na,1\nb,\n,1\nc,1,x\nd,0\n", skip_bad_rows=True)
    status = relctx.study_status().set_index("item")
    totals = status.loc[["rows", "judgements", "unjudged", "rejected", "unmatched"], "count"]
    assert list(totals) == [5, 2, 1, 2, 2]
    assert status.loc["unjudged", "detail"] == "line 3"
    assert list(status.loc["rejected_row", "name"]) == ["line 4", "line 5"]


def test_importing_again_replaces_only_that_study():
    imported("page,grade,topic\na,1,x'; DROP\n", study="a")
    imported("page,grade,old\nb,1,y\n", study="b")
    result = imported("page,grade,select\nc,0,z\n", 'study, page, topic, "select"', study="b")
    assert result == [("a", "a", "x'; DROP", None), ("b", "c", None, "z")]
    assert "old" not in relctx.query("from judgements")


def test_a_failed_import_leaves_the_old_study_whole(monkeypatch):
    imported(graded(1, 0))
    monkeypatch.setattr("relctx.ingest.judgements.relink", lambda connection: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        imported(graded(1))
    assert rows(relctx.query("select count(*) from judgements")) == [(2,)]


def test_a_real_study_without_pages():
    relctx.import_judgements(shared("data/logs/pathak/document_annotation.csv"))
    groups = relctx.context_groups("interface_type")
    assert groups.groupby("context")["judgements"].agg(["size", "sum"]).to_dict("index") == {
        "all": {"size": 1, "sum": 5713},
        "interface_type": {"size": 5, "sum": 5713},
    }
