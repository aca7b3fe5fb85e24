from relctx.compiled import kernel


def test_a_kernel_runs_where_no_cache_can_be_written():
    # numba finds no cache folder for a function without a file, as in a read-only install.
    namespace = {}
    exec(compile("def double(x): return 2 * x", "no-such-file.py", "exec"), namespace)
    double = kernel(namespace["double"])
    assert double(21) == 42
    assert double.signatures
