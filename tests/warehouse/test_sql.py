from decimal import Decimal

import duckdb
import pytest

from relctx_files.errors import InputError
from relctx_warehouse.sql import run_query


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("select sum(x) from (values (9007199254740993)) t(x)", 9007199254740993),
        ("select sum(9223372036854775807) from range(3); -- A comment.", 3 * (2**63 - 1)),
        ("select 1234567890123456789.25 a, 'é;' a;", Decimal("1234567890123456789.25")),
        ("select 0.1 + 0.2", 0.3),
    ],
)
def test_sums_and_decimals_are_exact(sql, value):
    with duckdb.connect() as connection:
        [found] = run_query(connection, sql).iloc[:, 0].tolist()
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize("start", ["\ufeff", "/* a /* nested */ comment */"])
@pytest.mark.parametrize("sql", ["copy (select 1) to 'f.csv'", "attach 'n.db' (read_write)"])
def test_nothing_before_a_statement_lets_it_write(here, start, sql):
    with duckdb.connect() as connection, pytest.raises(InputError, match="only reads"):
        run_query(connection, start + sql)
    assert not list(here.iterdir())
