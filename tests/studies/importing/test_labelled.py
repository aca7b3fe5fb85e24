"""Synthetic files whose values have labels and codes: Stata, SPSS, NTCIR and Categoricals."""

import pandas as pd
import pyreadstat
import pytest

from relctx_files.tables import from_data_frame, read_table
from relctx_studies.importing.formats import read_judgement_table
from relctx_studies.importing.log_files import LogFiles
from relctx_studies.importing.options import Options
from relctx_studies.importing.reading import read_study
from relctx_studies.importing.reshaping.stacking import STACKED_GRADES, Stack
from support import rows, shared, write

LABELS = {1: "none", 2: "some", 10: "all"}


def votes(source, **options):
    return rows(read_study(source, "s", Options(**options))[0].rows[["relevant"]])


def spss(path, labels=LABELS, **columns):
    frame = pd.DataFrame({"page": "a", **columns})
    pyreadstat.write_sav(frame, path, variable_value_labels=dict.fromkeys(columns, labels))
    return path


@pytest.mark.parametrize("version", [114, 117, 118, 119])
def test_stata_gives_labels_in_the_order_of_their_codes(version):
    frame = pd.DataFrame({"page": list("abcd"), "grade": [10, 1, None, 2]})
    frame.to_stata("s.dta", version=version, write_index=False, value_labels={"grade": LABELS})
    table = read_table("s.dta", [])
    assert list(table.cells["grade"]) == ["all", "none", "", "some"]
    assert list(table.codes["grade"].items()) == [("none", "1"), ("some", "2"), ("all", "10")]
    assert votes("s.dta", relevant="some,all", rows="grade < 10") == [(False,), (True,)]


def test_statas_missing_codes_are_no_votes():
    frame = pd.DataFrame({"page": list("abc"), "grade": [2, "a", 1]})
    labels = {"grade": {1: "none", 2: "some", "a": "refused"}}
    pyreadstat.write_dta(
        frame, "s.dta", missing_user_values={"grade": ["a"]}, variable_value_labels=labels
    )
    assert votes("s.dta", relevant=">=2") == [(True,), (None,), (False,)]


def test_the_reported_stata_file():
    path = shared("cases/stata/judgements.dta")
    expected = pd.read_stata(path).astype(str)
    assert rows(read_table(path, []).cells) == rows(expected)


def test_an_ordered_categorical_has_codes_unless_it_holds_numbers_or_flags():
    scales = {"grade": ["low", "mid", "high"], "n": [1, 5, 7], "flag": ["yes", "no"]}
    frame = pd.DataFrame({k: pd.Categorical(v[1::-1], v, ordered=True) for k, v in scales.items()})
    codes = from_data_frame(frame.assign(arm=pd.Categorical(["x", "y"]))).codes
    assert {column: list(each.items()) for column, each in codes.items()} == {
        "grade": [("low", "0"), ("mid", "1"), ("high", "2")]
    }


def test_files_and_stacked_columns_share_their_codes():
    files = LogFiles([spss("1.sav", grade=[10, 1]), spss("2.sav", grade=[2])])
    assert list(read_judgement_table(files, Options()).codes["grade"]) == ["none", "some", "all"]
    wide = LogFiles([spss("wide.sav", x=[10, 1], y=[2, 2])])
    table = read_judgement_table(wide, Options(stack=Stack.parse("phase=x,y")))
    assert table.codes[STACKED_GRADES] == {"none": "1", "some": "2", "all": "10"}


def test_a_scale_labelled_at_its_ends_is_numbers_even_where_only_the_ends_occur():
    ends = {1: "none", 3: "all"}
    files = LogFiles([spss("1.sav", ends, grade=[1, 3]), spss("2.sav", ends, grade=[2, 3])])
    assert list(read_judgement_table(files, Options()).cells["grade"]) == list("1323")
    wide = LogFiles([spss("wide.sav", ends, x=[1, 3], y=[2, 3])])
    table = read_judgement_table(wide, Options(stack=Stack.parse("phase=x,y")))
    assert list(table.cells[STACKED_GRADES]) == list("1233")


@pytest.mark.parametrize("rule", [">=2", "L2,L3"])
@pytest.mark.parametrize("line", ["7 {} L{}\n", "7\t{}\tL{}\r\n", "7 0 {} L{}\n"])
def test_ntcirs_levels_are_grades_and_grade_a_log(rule, line):
    qrels = "".join(map(line.format, "abcd", range(4)))
    write(".", {"q.txt": qrels, "log.csv": "topic,page\n7,c\n7,b\n7,z\n"})
    assert votes("q.txt", relevant=rule) == [(False,), (False,), (True,), (True,)]
    assert votes("log.csv", qrels="q.txt", relevant=rule) == [(True,), (False,), (None,)]


def test_the_reported_ntcir_qrels():
    found = votes(shared("cases/ntcir-qrels/qrels.txt"), relevant=">=1")
    assert found == [(False,), (True,), (True,), (True,)] * 2
