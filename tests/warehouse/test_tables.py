import pytest

from relctx import InputError
from relctx_warehouse.tables import read_table, snake_case
from support import rows, write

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


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (b"PK\x03\x04", "a zip archive, not text"),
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
