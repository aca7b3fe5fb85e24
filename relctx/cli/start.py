"""The entry point. It loads nothing else until Ctrl-C can end the program quietly."""

import gc
import os
import signal
import sys

_INTERRUPTED = 130


def main() -> None:
    """Run the program. After Ctrl-C, it exits with the status 130 and no traceback.

    A library that is interrupted while it loads may raise another error, such as `ImportError`.
    """
    was_interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal was_interrupted
        was_interrupted = True
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    # The idle threads of OpenBLAS spin, and the analyses use processes for their parallel work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(1_000_000)  # By default, collecting garbage slows imports and tables.
    try:
        from relctx.cli import app

        app.main(progress=True)
    except BaseException:
        if not was_interrupted:
            raise
        sys.exit(_INTERRUPTED)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's clean-up may then be cut short.
        gc.freeze()  # That clean-up need not search the libraries' objects for garbage.
