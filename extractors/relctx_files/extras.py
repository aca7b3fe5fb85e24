"""The optional dependencies, which are installed as relctx's extras."""

from importlib.util import find_spec

from relctx_files.errors import InputError

_MODULES = {
    "cluster": {"distributed": "Dask"},
    "pdf": {"pypdfium2": "pypdfium2"},
    "reading": {"py3langid": "py3langid", "sentencex": "sentencex"},
    "render": {"playwright": "Playwright"},
    "semantic": {
        "onnxruntime": "onnxruntime",
        "tokenizers": "tokenizers",
        "huggingface_hub": "huggingface_hub",
    },
    "spss": {"pyreadstat": "pyreadstat"},
}
"""The modules of each extra, with the names by which people know them."""


def has_extra(extra: str) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def require_extra(extra: str, purpose: str) -> None:
    """Raise `InputError`, with the command that installs the extra, if it is missing."""
    if not has_extra(extra):
        raise InputError(
            f"{purpose} needs {' and '.join(_MODULES[extra].values())}.\nIn relctx's folder, run "
            f"`uv tool install --reinstall '.[{extra}]'` or `pip install '.[{extra}]'`."
        )
