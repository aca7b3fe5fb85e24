import subprocess
import sys

from relctx.learning.compiled import kernel
from support import write


def test_a_kernel_runs_where_no_cache_can_be_written():
    # numba finds no cache folder for a function without a file, as in a read-only install.
    namespace = {}
    exec(compile("def double(x): return 2 * x", "no-such-file.py", "exec"), namespace)
    double = kernel(namespace["double"])
    assert double(21) == 42
    assert double.signatures


def test_an_edit_to_a_callee_in_another_file_is_noticed(here):
    head = "from relctx.learning.compiled import kernel\n"
    write(
        here, {"caller.py": head + "from callee import f\n@kernel\ndef g(): return f()\nprint(g())"}
    )
    for value in (1, 22):
        write(here, {"callee.py": head + f"@kernel\ndef f(): return {value}"})
        assert int(subprocess.check_output([sys.executable, "caller.py"])) == value
