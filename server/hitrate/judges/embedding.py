"""Turns texts into vectors with a small ONNX model, from the model hub or a folder."""

import json
import sys
import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hitrate.domain.errors import JudgeUnavailable
from hitrate.domain.judge_config import DEFAULT_EMBEDDING_MODEL
from hitrate.judges.model_source import cached_folder, digest_files, download, named_folder

if TYPE_CHECKING:
    from tokenizers import Encoding

Vectors = NDArray[np.float32]

WINDOW_TOKENS = 256
"""Small sentence models are trained on no more than this, and attention costs its square."""
_TOKENS_PER_PASS = 512
_GRAPHS = ("onnx/model.onnx", "model.onnx")
_POOLING = "1_Pooling/config.json"
_WANTED = [*_GRAPHS, _POOLING, "tokenizer.json"]
_BUNDLED = Path(sys.prefix, "share", "hitrate", "models")
"""A second hub cache, which is only read. The Docker image has the default model there."""

_embedders: dict[str, "Embedder"] = {}


def shared_embedder(source: str = DEFAULT_EMBEDDING_MODEL) -> "Embedder":
    """Return the process's one embedder for a model, so that its weights are in memory once."""
    return _embedders.setdefault(source, Embedder(source))


class Embedder:
    """Embeds texts, from any number of threads. It loads the model, and downloads it if need be, on first use.

    `source` is a name on the model hub, or a folder with `tokenizer.json` and `model.onnx` or `onnx/model.onnx`.
    """

    def __init__(self, source: str = DEFAULT_EMBEDDING_MODEL) -> None:
        self.source = source
        self._loaded: _Model | None = None
        self._lock = threading.Lock()

    def find(self) -> Path | None:
        """Return the model's folder if it is on this machine. Uses no network."""
        cached = partial(cached_folder, self.source, "tokenizer.json", _is_whole)
        return _own_folder(self.source) or cached() or cached(_BUNDLED)

    def locate(self) -> Path:
        """Return the model's folder, downloading it only if it is missing, so that the hub cannot change a judge."""
        return self.find() or _download(self.source)

    @property
    def is_loaded(self) -> bool:
        return self._loaded is not None

    @property
    def digest(self) -> str:
        """A digest of the model's files. Vectors can be compared only if their digests are equal."""
        return self._model().digest

    @property
    def dimensions(self) -> int:
        return self._model().dimensions

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a row of length 1 for each text. A long text is the mean of its windows, weighted by their tokens."""
        return self._model().embed(texts)

    def _model(self) -> "_Model":
        with self._lock:
            if self._loaded is None:
                folder = self.locate()
                try:
                    self._loaded = _Model(folder)
                except Exception as error:  # Neither library's errors have a narrower base.
                    raise JudgeUnavailable(
                        f"Could not load the embedding model {self.source} ({type(error).__name__}). Its files are "
                        f"damaged, or it is not a sentence embedding model such as {DEFAULT_EMBEDDING_MODEL}."
                    ) from error
            return self._loaded


class _Model:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        graph = next(folder / name for name in _GRAPHS if (folder / name).is_file())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(WINDOW_TOKENS)  # What is cut off comes back as further windows.
        self._tokenizer.encode_special_tokens = True  # A user's "[SEP]" is text.
        pooling = json.loads((folder / _POOLING).read_bytes()) if (folder / _POOLING).is_file() else {}
        self._first_token_only = bool(pooling.get("pooling_mode_cls_token"))

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Callers bring their own threads.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name
        self.dimensions = int(self._pooled([self._tokenizer.encode("a")]).shape[1])
        self.digest = digest_files((graph, folder / "tokenizer.json"), bytes([self._first_token_only]))

    def embed(self, texts: Sequence[str]) -> Vectors:
        # Windows of one length share a pass, which needs no padding.
        by_length: dict[int, list[tuple[int, Encoding]]] = defaultdict(list)
        for row, text in enumerate(texts):
            first = self._tokenizer.encode(text)
            for window in (first, *first.overflowing):
                by_length[len(window)].append((row, window))
        sums = np.zeros((len(texts), self.dimensions), np.float32)
        for length, windows in by_length.items():
            step = max(1, _TOKENS_PER_PASS // length)
            for start in range(0, len(windows), step):
                rows, encodings = zip(*windows[start : start + step], strict=True)
                np.add.at(sums, list(rows), length * self._pooled(encodings))
        return _unit_rows(sums)

    def _pooled(self, windows: Sequence["Encoding"]) -> Vectors:
        ids = np.array([window.ids for window in windows], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        [tokens] = self._session.run([self._output], {name: known[name] for name in self._inputs})
        return _unit_rows(tokens[:, 0, :] if self._first_token_only else tokens.mean(axis=1))


def _unit_rows(rows: Vectors) -> Vectors:
    unit: Vectors = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.float32(1e-12))
    return unit


def _own_folder(source: str) -> Path | None:
    return named_folder(
        source,
        _is_whole,
        if_partial="is not an embedding model. It needs tokenizer.json, and model.onnx or onnx/model.onnx",
        advice="Name an embedding model's folder, or its hub name",
    )


def _download(name: str) -> Path:
    folder = download(name, _WANTED, alternative="name a folder that holds it")
    if not _is_whole(folder):
        raise JudgeUnavailable(f"{name} has no tokenizer.json or no ONNX weights. Choose another embedding model.")
    return folder


def _is_whole(folder: Path) -> bool:
    return (folder / "tokenizer.json").is_file() and any((folder / name).is_file() for name in _GRAPHS)
