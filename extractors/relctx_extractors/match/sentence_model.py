"""A sentence model in the ONNX format, from the Hugging Face Hub or from a folder."""

import hashlib
import logging
import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from relctx_files.errors import InputError
from relctx_files.extras import require_extra
from relctx_files.paths import printable

log = logging.getLogger("relctx")

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_MEGABYTES = 24
_TOKENIZER = "tokenizer.json"
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
"""Where a folder may hold the model, in order of preference. The first is the one downloaded."""
_MOST_TOKENS = 256
_MOST_CHARACTERS = 20 * _MOST_TOKENS
"""Cutting a long text first saves tokenising all of it."""
_FOLDER_ADVICE = (
    f"Give --sentence-model a folder that holds {_TOKENIZER} and {_GRAPHS[0]}, as "
    f"https://huggingface.co/{REPOSITORY} does."
)


class SentenceModel:
    """Turns a text into a vector of length 1: the mean of its tokens' vectors.

    Without a `folder` it is the pinned model, which is downloaded once. If the model cannot be
    had or run, `InputError` says what to do.
    """

    def __init__(self, folder: str | None) -> None:
        require_extra("semantic", "The sentence model")
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Otherwise onnxruntime reports to its makers.
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self.folder = folder
        self.name = f"{REPOSITORY}@{REVISION[:7]}" if folder is None else Path(folder).name
        tokenizer, graph = _downloaded_files() if folder is None else _local_files(Path(folder))
        try:
            self.checksum = hashlib.sha256(tokenizer.read_bytes() + graph.read_bytes()).hexdigest()
            rules = Tokenizer.from_file(tokenizer)
            rules.padding, rules.truncation = None, Truncation(_MOST_TOKENS)
            self._tokenizer = rules.compile()
            self._session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
            self._inputs = [given.name for given in self._session.get_inputs()]
            self.vector("a trial")
        except Exception as error:  # Neither library has a narrower class for its errors.
            raise InputError(
                f"{printable(graph)}: this is no sentence model that can be run: {error}\n"
                + _FOLDER_ADVICE
            ) from None

    def vector(self, text: str) -> NDArray[np.float32]:
        """Texts go one at a time: in an 8-bit model, those of a batch change each other."""
        tokens = np.array([self._tokenizer.encode(text[:_MOST_CHARACTERS]).ids], np.int64)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        output = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        total = output.reshape(-1, output.shape[-1]).sum(axis=0, dtype=np.float64)
        return np.asarray(total / (np.linalg.norm(total) or 1), np.float32)


def _local_files(folder: Path) -> tuple[Path, Path]:
    graph = next((folder / name for name in _GRAPHS if (folder / name).is_file()), None)
    if graph is None or not (folder / _TOKENIZER).is_file():
        raise InputError(f"{printable(folder)}: there is no sentence model here.\n{_FOLDER_ADVICE}")
    return folder / _TOKENIZER, graph


def _downloaded_files() -> tuple[Path, Path]:
    """The pinned model's files in the Hub's cache. Once they are there, no request is made."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    names = _TOKENIZER, _GRAPHS[0]
    paths = [try_to_load_from_cache(REPOSITORY, name, revision=REVISION) for name in names]
    if not all(isinstance(path, str) for path in paths):
        log.warning("Downloading the sentence model %s, once: %d MB.", REPOSITORY, _MEGABYTES)
        try:
            paths = [hf_hub_download(REPOSITORY, name, revision=REVISION) for name in names]
        except Exception as error:  # Its classes differ with the version of its HTTP library.
            raise InputError(
                f"The sentence model could not be downloaded ({type(error).__name__}).\n"
                f"Try again with a network, or copy it from another machine. {_FOLDER_ADVICE}"
            ) from None
    return Path(str(paths[0])), Path(str(paths[1]))
