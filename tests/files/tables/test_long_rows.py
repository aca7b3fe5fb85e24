"""Rows with surplus cells: a last comment is read whole, and shifted cells are refused."""

import pytest

import relctx
from relctx_files.tables import load, parse_table
from support import shared

HEADER = "user,page,grade,comment"
PLAIN = [f"u{n % 3},d{n},{n % 4},{'' if n % 10 else f'seen {n} times'}" for n in range(240)]


def read(here, odd, position, header=HEADER, plain=PLAIN):
    """Read a table with one odd row. Return that row's cells, or None if it is refused."""
    lines = [*([header] if header else []), *plain[:position], odd, *plain[position:]]
    (here / "t.csv").write_text("\n".join(lines))
    table = parse_table(load(here / "t.csv"), {"user", "page"}, has_header=bool(header))
    line = lines.index(odd) + 1
    assert table.cells.drop(line, errors="ignore").agg(",".join, axis=1).tolist() == plain
    if [row.line for row in table.bad_rows] == [line]:
        return None
    assert table.cells.index[position] == line
    return table.cells.loc[line].tolist()


@pytest.mark.parametrize("header", [HEADER, None])
@pytest.mark.parametrize("position", [5, 230])
class TestAnywhereInTheFile:
    @pytest.mark.parametrize("comment", ["funny, but false", 'a 2, but "so, so" costs 1,000 a,b'])
    def test_a_last_comment_keeps_its_commas(self, here, header, position, comment):
        assert read(here, f"u1,x,2,{comment}", position, header) == ["u1", "x", "2", comment]

    @pytest.mark.parametrize(
        "row",
        [
            "u1,7,2,3,too long",
            "u1,x,2,5,too long",
            "Doe, Jo,x,2,too long",
            "u1,x,2,5,",
            "u1,x,2,5,<NA>",
            "u1,x,2,too long u2,y,3,fine by me",
            'u1,x,2,"quoted text", and more',
        ],
    )
    def test_a_row_that_may_be_shifted_is_refused(self, here, header, position, row):
        assert read(here, row, position, header) is None

    def test_a_stray_number_in_a_table_of_numbers_is_refused(self, here, header, position):
        plain = [f"{n % 3},{n},{n % 4},{n % 5}" for n in range(240)]
        assert read(here, "1,999,2,3,4", position, header, plain) is None


def test_a_comma_between_two_columns_of_free_text_is_refused(here):
    plain = [f"u1,d{n},title of {n},remark {n}" for n in range(20)]
    assert read(here, "u1,x,war, peace,too long", 5, "user,page,title,comment", plain) is None


def test_a_last_column_of_labels_takes_no_surplus(here):
    plain = [f"u1,d{n},{n % 4},group {n % 2}" for n in range(20)]
    assert read(here, "u1,x,2,group 1, late", 5, "user,page,grade,arm", plain) is None


def test_all_of_a66_is_read(here):
    columns = {"participant": "1", "topic": "2", "page": "4", "relevance": "5"}
    options = {"no_header": True, "columns": columns, "relevant": ">=3", "db": here / "db"}
    relctx.import_judgements(shared("data/studies/a66/data"), **options)
    rows = relctx.query('select "3", "7" from judgements', db=here / "db")
    assert rows["3"].value_counts().to_dict() == dict.fromkeys("12345", 100)
    assert "This is comedy, so deliberately not credible!" in set(rows["7"])
    assert rows["7"].notna().sum() == 13
