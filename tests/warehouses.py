"""Sharing a warehouse among the tests that start from the same one."""

import tempfile
from contextlib import chdir
from functools import cache, wraps
from pathlib import Path

WAREHOUSE = Path("relctx.duckdb")


def once(set_up):
    """Run a function that fills a new warehouse only once. Each call gets a copy of its own."""

    @cache
    def contents():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            set_up()
            return WAREHOUSE.read_bytes()

    @wraps(set_up)
    def copy():
        with WAREHOUSE.open("xb") as file:
            file.write(contents())

    return copy
