"""A folder for an extraction's temporary files.

The folder lies beside the warehouse, because the system's temporary folder is often small.
"""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from relctx_warehouse import side_files
from relctx_warehouse.connection import WarehouseError


@contextmanager
def scratch_folder(warehouse: Path) -> Iterator[Path]:
    """Create the folder, and remove it afterwards.

    The caller must hold the warehouse's write lock, because this also removes what a killed run
    left.
    """
    folder = side_files.scratch(warehouse.absolute())
    shutil.rmtree(folder, ignore_errors=True)
    try:
        folder.mkdir()
        yield folder
    except (OSError, sqlite3.OperationalError) as error:
        raise WarehouseError(
            f"{folder}: {error}.\nExtraction keeps archives' images and stylesheets there while it "
            "runs. Check that the folder above it can be written and has free space."
        ) from None
    finally:
        shutil.rmtree(folder, ignore_errors=True)
