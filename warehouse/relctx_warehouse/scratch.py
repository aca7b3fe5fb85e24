"""Room for an extraction's temporary files.

It lies beside the warehouse, since the system's temporary folder is often small.
"""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from relctx_warehouse.connection import WarehouseError


@contextmanager
def scratch_folder(warehouse: Path) -> Iterator[Path]:
    """Only for the holder of the write lock, who may clear what a killed run left behind."""
    folder = warehouse.absolute().with_name(f".{warehouse.name}.scratch")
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
