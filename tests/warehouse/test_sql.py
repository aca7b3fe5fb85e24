from decimal import Decimal

import pytest

import relctx
from relctx_files.databases import OFFLINE
from relctx_files.errors import InputError
from relctx_warehouse.connection import writing
from relctx_warehouse.engines import borrowed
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
    with borrowed() as connection:
        [found] = run_query(connection, sql).iloc[:, 0].tolist()
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize("start", ["\ufeff", "/* a /* nested */ comment */"])
@pytest.mark.parametrize("sql", ["copy (select 1) to 'f.csv'", "attach 'n.db' (read_write)"])
def test_nothing_before_a_statement_lets_it_write(here, start, sql):
    with borrowed() as connection, pytest.raises(InputError, match="only reads"):
        run_query(connection, start + sql)
    assert not list(here.iterdir())


@pytest.mark.parametrize(
    "sql",
    [
        "with c as (copy (select 1) to 'f.csv') select * from c",
        "with c as (copy (from 'f.csv' limit 0) to 'f.csv' (use_tmp_file false)) from c",
        "explain analyze with c as (copy (select 1) to 'new.csv') from c",
        "from query('with c as (copy (select 1) to ''f.csv'') from c')",
        "from json_execute_serialized_sql("
        "json_serialize_sql('with c as (copy (select 1) to ''f.csv'') from c'))",
        "from enable_profiling(save_location = 'f.csv', format = 'json')",
        "pragma profiling_output = 'f.csv'",
        "set enable_external_access = true",
        "install './f.csv'",
    ],
)
def test_duckdb_itself_refuses_to_write(here, sql):
    (here / "f.csv").write_text("a\n1\n")
    with borrowed() as connection, pytest.raises(InputError):
        run_query(connection, sql)
    assert {file.name: file.read_text() for file in here.iterdir()} == {"f.csv": "a\n1\n"}


@pytest.mark.parametrize(
    "sql",
    [
        "from 'f.csv' -- A comment.",
        "from read_csv('*' || '.csv')",
        "call read_csv('f.csv')",
        "with c as (from 'f.csv') from c order by a desc;",
        "from mine",
    ],
)
def test_a_query_reads_other_files(here, sql):
    (here / "f.csv").write_text("a\n2\n1\n")
    with borrowed() as connection:
        connection.execute("create temp view mine as from 'f.csv'")
        assert run_query(connection, sql)["a"].tolist() == [2, 1]


def test_a_query_can_neither_load_nor_install_an_extension(here):
    with writing(here / "relctx.duckdb"):
        pass
    names = [*OFFLINE, "lock_configuration"]
    settings = relctx.query("select " + ", ".join(f"current_setting('{name}')" for name in names))
    assert settings.iloc[0].tolist() == [False, False, True]
