"""Merged cells in OpenDocument, Qualtrics's old form and footers, in synthetic files."""

import pytest

from relctx_files.tables import read_table
from saving import zipped
from support import rows, shared, write

URN = "urn:oasis:names:tc:opendocument:xmlns"
MEDIA_TYPE = "application/vnd.oasis.opendocument.spreadsheet"
COVERED = "<table:covered-table-cell/>"


def read(content, sheet=""):
    write(".", {"t": content})
    return read_table(f"t{sheet}", {"participant", "page"})


def cell(text, down=1, times=1):
    spans = f'table:number-rows-spanned="{down}" table:number-columns-repeated="{times}"'
    start = f'<table:table-cell office:value-type="string" {spans}>'
    return f"{start}<text:p>{text}</text:p></table:table-cell>"


def row(*cells, times=1):
    content = "".join(each if each.startswith("<") else cell(each) for each in cells)
    return f'<table:table-row table:number-rows-repeated="{times}">{content}</table:table-row>'


def open_document(**sheets):
    names = " ".join(f'xmlns:{name}="{URN}:{name}:1.0"' for name in ("office", "table", "text"))
    tables = "".join(
        f'<table:table table:name="{name}">{"".join(content)}</table:table>'
        for name, content in sheets.items()
    )
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    return zipped(
        {
            "mimetype": MEDIA_TYPE,
            "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{URN}:manifest:1.0"/>',
            "content.xml": f"<office:document-content {names}>{body}</office:document-content>",
        }
    )


def test_the_reported_merged_cells_hold_for_each_row():
    table = read_table(shared("cases/ods-merged/judgements.ods"), {"participant", "page"})
    assert list(table.cells["participant"]) == ["p0"] * 4 + ["p1"] * 4


def test_merged_cells_are_found_past_repeated_rows_and_cells_and_in_their_own_sheet():
    top = [row("<table:table-cell/>", times=2), row("page", "grade", "participant")]
    merged = [row(cell("1", times=2), cell("p", down=3)), row("2", "0", COVERED, times=2)]
    plain = [row("1", "1", "p"), row("2", "0")]
    book = open_document(merged=[*top, *merged, row("3", "1")], plain=[*top, *plain])
    assert list(read(book, "#merged").cells["participant"]) == ["p", "p", "p", ""]
    assert list(read(book, "#plain").cells["participant"]) == ["p", ""]


def test_a_merged_cell_in_the_last_column_fills_rows_that_end_before_it():
    book = open_document(s=[row("page", "participant"), row("a", cell("p", 2)), row("b", COVERED)])
    assert rows(read(book).cells) == [("a", "p"), ("b", "p")]


@pytest.mark.parametrize(
    "content",
    [
        "V1,V3,participant,Q1\nResponseID,Name,participant,How often?\nR_1,Test,p1,2\n",
        "V1,participant,Q1,\nResponseID,participant,Age,\nR_1,p1,2,\n",
        "V1,V8,participant,page\nResponseID,StartDate,participant,page\nR_1,2015-03-04,p1,a\n",
        "V1,V2,participant\nResponseID,ResponseSet,Your code\nR_1,Default Response Set,p1\n",
    ],
)
def test_qualtrics_old_form_has_two_header_rows_however_short_it_is(content):
    table = read(content)
    assert (table.cells["participant"].to_dict(), table.titles["v1"]) == ({3: "p1"}, ["ResponseID"])


@pytest.mark.parametrize(("last", "bad_lines"), [("END OF FILE", []), ("3", [4]), ("x", [4])])
def test_a_footer_is_no_row_but_a_row_that_was_cut_short_is_bad(last, bad_lines):
    table = read(f"n,participant,page\n1,p,a\n2,p,b\n{last}\n")
    assert (len(table.cells), [row.line for row in table.bad_rows]) == (2, bad_lines)
