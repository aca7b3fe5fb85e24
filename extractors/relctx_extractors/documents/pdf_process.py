"""Read PDFs in a process of their own, since nothing else can stop a call to PDFium.

The process is kept for the next PDF. It ends when its input closes, or when its time runs out.
"""

import atexit
import faulthandler
import pickle
import subprocess
import sys
import time
from functools import cache
from threading import Lock

from relctx_extractors.documents.document import Document
from relctx_files import limits
from relctx_files.errors import Unreadable

_ONE_AT_A_TIME = Lock()
"""A cluster's worker may have several threads."""


def read_pdf_in_time(data: bytes) -> Document:
    """Read a PDF. Raise `Unreadable` if that fails, crashes or takes too long."""
    seconds = limits.PDF_SECONDS
    with _ONE_AT_A_TIME:
        reader, started = _reader(), time.monotonic()
        assert reader.stdin
        assert reader.stdout
        try:
            pickle.dump((data, seconds), reader.stdin)
            reader.stdin.flush()
            result: Document | Exception = pickle.load(reader.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            _reader.cache_clear()
            reader.communicate()
            is_late = time.monotonic() - started >= seconds
            cause = f"took more than the limit of {seconds:g} seconds" if is_late else "crashed"
            raise Unreadable(
                f"reading the PDF {cause}; save its text as a .txt file, which --include text reads"
            ) from None
    if isinstance(result, Exception):
        raise result
    return result


@cache
def _reader() -> subprocess.Popen[bytes]:
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    reader = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
    atexit.register(lambda: reader.returncode is None and reader.communicate())
    return reader


def _serve() -> None:
    from relctx_extractors.documents.pdf import read_pdf

    while True:  # Until the end of the input raises EOFError.
        data, seconds = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(seconds, exit=True)
        result: Document | Exception
        try:
            result = read_pdf(data)
        except Exception as error:  # The caller raises it.
            result = error
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
