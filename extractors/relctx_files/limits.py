"""The sizes past which input is refused. Below them, time and memory grow linearly."""

from relctx_files.errors import Unreadable

PAGE_BYTES = 64 * 2**20
"""The largest size of a page, a stylesheet, or one file in an archive, once decompressed."""

UNPACKED_BYTES = 2**30
UNPACKED_RATIO = 200
"""A compressed file may unpack to `UNPACKED_BYTES`, or to this many times its size if more."""

NESTING = 3
"""The greatest depth of archives within archives, counting the outermost."""

IMAGE_SIDE = 1_000_000
IMAGE_PIXELS = 150_000_000

TABLE_BYTES = 2 * 2**30
"""The largest table, log, ARFF file or matrix, once decompressed."""

TABLE_CELLS = 100_000_000
"""The most cells in a table: its rows times its columns, whether they are filled or not."""

TABLE_COLUMNS = 100_000
MATRIX_COLUMNS = 1_000_000

SPARSE_CELLS = 5_000_000
SPARSE_RATIO = 50
"""A table may span `SPARSE_CELLS`, or this many times the cells that it fills if more."""

CLASSES = 1_000

GROUPS = 100_000
"""The most groups in one context."""

CROSSED_CONTEXTS = 100
"""The most contexts whose pairs `--all` tries."""

DOCUMENTS = 25_000_000
"""The most documents in one table or TREC file."""

PDF_PAGES = 5_000
PDF_SECONDS = 120.0

RENDER_SECONDS = 30.0


class UnpackLimitExceeded(Exception):
    """A file unpacks to too much. Unlike `Unreadable`, this stops reading the outermost file."""


class UnpackLimit:
    """The number of bytes that one file may unpack to, over all layers of compression in it."""

    def __init__(self, file_size: int) -> None:
        self._limit = max(UNPACKED_BYTES, UNPACKED_RATIO * file_size)
        self._unpacked = 0

    def spend(self, size: int) -> None:
        """Count `size` more unpacked bytes, and raise `UnpackLimitExceeded` past the limit."""
        self._unpacked += size
        if self._unpacked > self._limit:
            raise UnpackLimitExceeded(
                f"it unpacks to more than the limit of {self._limit / 2**20:,.0f} MiB for a file "
                "of its size; unpack it yourself"
            )


def check_size(size: int) -> None:
    """Raise `Unreadable` if a page or asset is past the size limit."""
    if size > PAGE_BYTES:
        raise Unreadable(f"it is larger than the limit of {PAGE_BYTES / 2**20:g} MiB")
