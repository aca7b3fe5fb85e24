"""Projects that are built once for a file of tests, and copied for each test."""

import shutil

from relctx_warehouse.connection import writing


def copy_project(folder, here):
    """Copy a folder of pages with its relctx.duckdb, and give the pages their new paths."""
    shutil.copytree(folder, here, dirs_exist_ok=True)
    with writing(here / "relctx.duckdb"):
        pass
