"""The sizes past which input is refused. Below them, time and memory grow linearly."""

from relctx_files.errors import Unreadable

PAGE_BYTES = 64 * 2**20
"""Of a page, a stylesheet, or any one file in an archive, once decompressed."""

UNPACKED_BYTES = 2**30
UNPACKED_RATIO = 200
"""A compressed file may unpack to `UNPACKED_BYTES`, or to this many times its size if more."""

NESTING = 3
"""Archives within archives, the outermost included."""

IMAGE_SIDE = 1_000_000
IMAGE_PIXELS = 150_000_000

SHEET_CELLS = 100_000_000
"""Of a worksheet, from its first cell to its last column and row."""

RENDER_SECONDS = 30.0


class UnpackLimitExceeded(Exception):
    """Unlike `Unreadable`, this ends the reading of the whole file, however deep it arises."""


class UnpackLimit:
    """What one file may still unpack to, counted over every layer of compression inside it."""

    def __init__(self, file_size: int) -> None:
        self._limit = max(UNPACKED_BYTES, UNPACKED_RATIO * file_size)
        self._spent = 0

    def spend(self, size: int) -> None:
        self._spent += size
        if self._spent > self._limit:
            raise UnpackLimitExceeded(
                f"it unpacks to more than the limit of {self._limit / 2**20:,.0f} MiB for a file "
                "of its size; unpack it yourself"
            )


def check_size(size: int) -> None:
    if size > PAGE_BYTES:
        raise Unreadable(f"it is larger than the limit of {PAGE_BYTES / 2**20:g} MiB")
