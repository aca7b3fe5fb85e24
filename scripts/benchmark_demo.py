"""`relctx demo` as a new user meets it and once compiled: wall time, and its largest process."""

import os
import resource
import subprocess
import sys
import tempfile
import time

from timing import machine, verdict


def main() -> bool:
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        for run in ("first", "compiled"):
            program = "from relctx.cli.app import main; main()"
            start = time.perf_counter()
            subprocess.run(
                [sys.executable, "-c", program, "demo", f"{scratch}/{run}"],
                env=os.environ | {"NUMBA_CACHE_DIR": scratch},
                check=True,
                capture_output=True,
            )
            print(f"{run.capitalize()} run: {time.perf_counter() - start:.0f} s")
    # The largest of all descendants, workers included. macOS counts bytes, Linux kilobytes.
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(f"Peak memory of the largest process: {megabytes:.0f} MB")
    return verdict(megabytes < 1000, "under 1 GB a process")


if __name__ == "__main__":
    sys.exit(not main())
