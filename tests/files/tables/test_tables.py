import gzip
import tempfile
from datetime import datetime, time

import numpy as np
import pytest

from relctx import InputError
from relctx_files.tables import read_table, snake_case
from saving import parquet, workbook, zipped
from support import mentions, rows, write

CLEAN = "url,grade,group\n001,1,F\n1.1,0,café\n1.10,,NA\n"


def read(here, content):
    return read_table(write(here, {"t.csv": content}) / "t.csv", {"url", "grade"})


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("url", " URL "),
        CLEAN.replace("001", '"001"'),
        "Grades, spring 2025\nurl\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        *(CLEAN.encode(codec) for codec in ("utf-8-sig", "utf-16", "cp1252")),
    ],
)
def test_a_table_is_the_same_however_it_was_saved(here, content):
    table = read(here, content)
    assert list(table.cells.columns) == ["url", "grade", "group"]
    assert rows(table.cells) == [("001", "1", "F"), ("1.1", "0", "café"), ("1.10", "", "NA")]
    assert table.bad_rows == []


@pytest.mark.parametrize(
    ("cell", "codec"),
    [("эксперт", "cp1251"), ("专家", "gbk"), ("東京の天気", "cp932"), ("전문가", "cp949")],
)
def test_a_table_in_another_script_and_encoding_is_refused(here, cell, codec):
    text = f"url,grade,group\na,1,F\nb,0,{cell}\n"
    assert read(here, text).cells["group"].iloc[-1] == cell
    with pytest.raises(InputError) as refused:
        read(here, text.encode(codec))
    assert mentions(str(refused.value), "t.csv", "line 3", "UTF-8")


@pytest.mark.parametrize("cell", ["þýðing", "AÇÃO", "«\xa0évalué\xa0»…", "————"])
def test_western_accents_and_punctuation_are_not_taken_for_another_script(here, cell):
    table = read(here, f"url,grade,group\na,1,{cell}\n".encode("cp1252"))
    assert table.cells["group"].iloc[0] == cell


def test_rows_keep_their_line_numbers(here):
    table = read(
        here, 'Title\nurl,grade,note\na,1,"two\nlines"\n\nb,1\nc,1,x,y\nurl,grade,note\nd,0,\n'
    )
    assert list(table.cells.index) == [3, 9]
    assert table.bad_rows == [
        (6, "it has 2 cells, but the header has 3"),
        (7, "it has 4 cells, but the header has 3"),
        (8, "it repeats the header"),
    ]


def test_quotation_marks_in_unquoted_tsv_are_text(here):
    table = read(here, 'url\tgrade\tquery\na\t1\t"hi fi" shop\nb\t0\t"open\n')
    assert list(table.cells["query"]) == ['"hi fi" shop', '"open']
    unbalanced = 'url\tgrade\tquery\na\t1\t"new york\nb\t0\tx\nc\t0\t12 inch"\n'
    assert list(read(here, unbalanced).cells["url"]) == ["a", "b", "c"]
    with pytest.raises(InputError, match=r"(?s)line 2: a quoted cell continues.*remove the quot"):
        read(here, unbalanced.replace("\t", ","))
    assert len(read(here, unbalanced.replace("\t", ",").replace('"', "")).cells) == 3
    prose = read(here, 'url,grade,comment\na,1,"Good.\nShort, clear, and new."\nb,0,x\n')
    assert (len(prose.cells), prose.notes) == (2, [])


def test_a_32_bit_float_keeps_its_digits(here):
    assert rows(read(here, parquet({"grade": np.float32([0.7, 2])})).cells) == [("0.7",), ("2",)]


def test_the_name_of_the_temporary_folder_adds_no_column_to_parquet(here, monkeypatch):
    """DuckDB takes a folder such as `job=7` for a partition of the table."""
    content = parquet({"grade": [1]})
    (here / "job=7").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(here / "job=7"))
    assert list(read(here, content).cells) == ["grade"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (b"%PDF-1.7", "a PDF, not a table"),
        (b"PK\x03\x04", "damaged or cut short"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "holds 2 files"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "not a workbook"),
        (b"PAR1\x15\0\0\0", "damaged or cut short"),
        ('[{"url": "a"},\n{"url": ', "line 2: this is not valid JSON"),
        ('[{"url": "a"},', "cut short"),
        ('{"URL": "a", "url": "b"}', 'two fields are named "url"'),
        ("url,grade,URL\na,1,b", '2 columns are named "url"'),
        ('url,grade\na,1\n"b,1\nc,0\n', "line 3: a quoted cell does not end"),
    ],
)
def test_bad_tables_are_refused(here, content, message):
    with pytest.raises(InputError, match=message):
        read(here, content)


def test_headers_become_snake_case():
    headers = ["Search Experience", "taskComplexity", " Größe (cm) ", "docID", "x'; DROP"]
    assert list(map(snake_case, headers)) == [
        "search_experience",
        "task_complexity",
        "größe_cm",
        "doc_id",
        "x_drop",
    ]


def test_typed_cells_read_as_they_were_typed(here):
    sheet = [
        ["My study"],
        [],
        ["url", "grade", "at"],
        ["001", 1, datetime(2025, 4, 3, 9, 30)],
        ["1.10", 2.5, time(9, 30, 5)],
        [1.1, True, None],
    ]
    table = read(here, workbook({"data": sheet, "notes": [["nothing"]]}))
    assert list(table.cells.index) == [4, 5, 6]
    assert rows(table.cells) == [
        ("001", "1", "2025-04-03T09:30:00"),
        ("1.10", "2.5", "09:30:05"),
        ("1.1", "true", ""),
    ]


def test_cells_merged_down_a_column_hold_for_each_row(here):
    sheet = [["user", "url", "grade"], ["p1", "a", 1], [None, "b", 0], [None, "c", 0]]
    assert list(read(here, workbook({"s": sheet}, merged="A2:A3")).cells["user"]) == [
        "p1",
        "p1",
        "",
    ]


def test_the_user_must_name_a_sheet_if_several_fit(here):
    sheets = {name: [["url", "grade"], [name, 1]] for name in ("one", "two")}
    with pytest.raises(InputError, match=r"sheets one, two .*\n.*t.csv#one"):
        read(here, workbook(sheets))
    assert rows(read_table("t.csv#two", []).cells) == [("two", "1")]
    with pytest.raises(InputError, match='no sheet "three"'):
        read_table("t.csv#three", [])


def test_a_stray_far_cell_is_refused_and_not_allocated(here):
    with pytest.raises(InputError, match="column XFD and row 1000000, past the limit"):
        read(here, workbook({"s": [["url", "grade"]]}, cells={"XFD1000000": "x"}))


def test_json_keeps_numbers_as_written_and_flattens_fields(here):
    lines = '{"url": 1.10, "m": {"aB": true, "at": {"$date": "x"}}}\n\n'
    lines += '{"url": 1.1, "n": null}\n{oops}\n[1]'
    table = read(here, lines)
    assert table.cells.to_dict("index") == {
        1: {"url": "1.10", "m_a_b": "true", "m_at": "x", "n": ""},
        3: {"url": "1.1", "m_a_b": "", "m_at": "", "n": ""},
    }
    assert table.bad_rows == [(4, "it is not valid JSON"), (5, "it is not a JSON object")]


@pytest.mark.parametrize(
    "odd",
    ["a,1,x", ",,", "url,grade,note", " é ,#N/A,\t", "a,1", "a,1\nb,1,x,y", "", "\ufeffa,1,#"],
)
def test_the_quick_reader_of_long_tables_gives_the_same_cells(here, monkeypatch, odd):
    lines = [f"00{n},{n % 3},NA" for n in range(400)]
    text = "\n".join(["Title", "", "url,grade,note", *lines[:300], odd, *lines[300:], ""])
    quick = read(here, text)
    monkeypatch.setattr("relctx_files.tables.delimited.regular_grid", lambda *_: None)
    plain = read(here, text)
    assert quick.cells.equals(plain.cells)
    assert (quick.bad_rows, quick.notes) == (plain.bad_rows, plain.notes)
