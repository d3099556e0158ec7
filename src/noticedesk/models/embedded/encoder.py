"""The sentence encoder: fetching it, loading it, and embedding one line at a time."""

import hashlib
import logging
import os
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from noticedesk.core.proposers.answer import ModelUnavailableError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_NETWORK, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_SHA256 = {
    _NETWORK: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    _TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_REMEDY = (
    "Run `noticedesk model fetch` with access to huggingface.co, or set model_folder in the settings "
    f"to a folder that holds {_NETWORK} and {_TOKENIZER} from {REPOSITORY}."
)

Vector = NDArray[np.float32]


def locate(folder: Path | None) -> Path:
    """The folder with the encoder's files: the given one, or the Hugging Face cache, downloading on first use."""
    folder = folder or cached() or _downloaded()
    for name, digest in _SHA256.items():
        try:
            found = hashlib.sha256((folder / name).read_bytes()).hexdigest()
        except OSError as error:
            raise ModelUnavailableError(f"Cannot read {folder / name}: {error.strerror}. {_REMEDY}") from None
        if found != digest:
            raise ModelUnavailableError(f"{folder / name} is damaged or is another model; delete it. {_REMEDY}")
    return folder


def cached() -> Path | None:
    """By the cache's documented layout, as the hub's client takes a tenth of a second to import."""
    from huggingface_hub.constants import HF_HUB_CACHE

    folder = Path(HF_HUB_CACHE, f"models--{REPOSITORY.replace('/', '--')}", "snapshots", REVISION)
    return folder if all(os.path.isfile(folder / name) for name in _SHA256) else None  # noqa: PTH113 (never raises)


def _downloaded() -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache  # Slow to import, and only needed here.

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    for name in _SHA256:
        path = try_to_load_from_cache(REPOSITORY, name, revision=REVISION)
        try:
            path = path if isinstance(path, str) else hf_hub_download(REPOSITORY, name, revision=REVISION)
        except Exception as error:  # The hub's client raises its HTTP library's errors as well as its own.
            raise ModelUnavailableError(
                f"The model could not be downloaded ({type(error).__name__}). {_REMEDY}"
            ) from None
    return Path(str(path)).parent


class Encoder:
    def __init__(self, folder: Path) -> None:
        onnxruntime.disable_telemetry_events()  # For a program that had loaded the library before we could.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Lines are short; more threads only wait on each other.
        options.enable_mem_pattern = False  # It plans memory for each length of line, and few come twice.
        options.log_severity_level = 3
        try:
            self._network = onnxruntime.InferenceSession(folder / _NETWORK, options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        except Exception as error:  # Neither library has a base class for its errors.
            raise ModelUnavailableError(f"The model could not be loaded ({type(error).__name__}). {_REMEDY}") from None
        self._tokenizer.no_padding()
        self.embed = lru_cache(maxsize=8192)(self._embed)

    def _embed(self, line: str) -> Vector:
        # Never in batches: the network is quantised over its whole input, so a line's neighbours would change it.
        ids = np.array([self._tokenizer.encode(line).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: Vector = self._network.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.float32(np.linalg.norm(mean))
