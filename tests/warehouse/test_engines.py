"""An engine is used again, and carries nothing from one use to the next."""

import os
from contextlib import suppress

import duckdb
import pytest

import relctx
from relctx_warehouse import engines
from relctx_warehouse.connection import reading, transaction, writing
from support import rows, write


@pytest.fixture
def warehouse(empty_warehouse, here):
    return write(here, {"relctx.duckdb": empty_warehouse.read_bytes()}) / "relctx.duckdb"


def test_a_block_that_fails_leaves_its_commits_in_a_closed_file(warehouse, here):
    def fail():
        with writing(warehouse) as connection:
            connection.execute("create table mine as select 7")
            with transaction(connection):
                connection.execute("insert into mine values (8)")
                connection.execute("from range(10000000)").fetchone()
                raise KeyError

    with pytest.raises(KeyError):
        fail()
    assert list(here.iterdir()) == [warehouse]
    with duckdb.connect(warehouse) as client:
        assert client.execute("from mine").fetchall() == [(7,)]


@pytest.mark.parametrize(
    "sql",
    [
        "set memory_limit = '50MB'",
        "create table memory.t (a int)",
        "create temp view t as select 1",
    ],
)
def test_a_statement_does_not_reach_the_next_query(warehouse, here, sql):
    write(here, {"f.csv": "a\n1\n"})
    state = """
        select a, current_setting('memory_limit'), (select count(*) from (show all tables))
        from 'f.csv'
    """
    before = rows(relctx.query(state))
    with suppress(relctx.InputError):
        relctx.query(sql)
    assert rows(relctx.query(state)) == before


@pytest.mark.parametrize(
    ("file", "name"), [("it's.a.db", "it's"), ("Memory", "Memory_db"), ("main.db", "main_db")]
)
def test_the_database_is_named_after_its_file(warehouse, file, name):
    assert rows(relctx.query("select current_database()", db=warehouse.rename(file))) == [(name,)]


def test_rows_are_spilled_beside_the_warehouse_and_do_not_stay(warehouse, here):
    with reading(warehouse) as connection:
        connection.execute("set memory_limit = '8MB'; create temp table t as from range(2000000)")
        assert list((here / "relctx.duckdb.tmp").iterdir())
    assert list(here.iterdir()) == [warehouse]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_process_inherits_no_engine(warehouse):
    relctx.query("select 1")
    assert engines._IDLE
    if (child := os.fork()) == 0:
        os._exit(len(engines._IDLE))
    assert os.waitpid(child, 0)[1] == 0
