"""Finds a local model's files, and downloads them if need be."""

import json
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from hitrate.domain.errors import JudgeUnavailable
from hitrate.judges.model_source import cached_folder, digest_files, download, named_folder

# Repositories often hold the same weights again in other formats, at several times the size.
_WANTED = [
    "config.json",
    "generation_config.json",
    "model*.safetensors",
    "model.safetensors.index.json",
    "tokenizer*",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.*",
    "merges.txt",
    "chat_template.*",
]


def check_installed() -> None:
    if not all(find_spec(package) for package in ("torch", "transformers")):
        raise JudgeUnavailable(
            "The local judge needs PyTorch and Transformers. For options that recur, set HITRATE_JUDGE=learned, "
            'which needs nothing more. Otherwise run `pip install ".[local]"` in your clone of hitrate, or set '
            "HITRATE_JUDGE to openai:<model> or anthropic:<model>, with "
            "HITRATE_JUDGE_API_KEY for the provider's service or HITRATE_JUDGE_URL for a server of your own."
        )


def own_folder(source: str) -> Path | None:
    """The folder that `source` names, or `None` if it is a name on the model hub."""
    needs = "config.json, the tokenizer's files and weights as model*.safetensors"
    return named_folder(
        source,
        _is_whole,
        if_partial=f"is not a whole model. It needs {needs}",
        advice="Write local:<hub name or folder>",
    )


def find(source: str) -> Path | None:
    """The model's folder, if it is on this machine."""
    return own_folder(source) or cached_folder(source, "config.json", _is_whole)


def locate(source: str) -> Path:
    """Return the model's folder, downloading it only if it is missing, so that the hub cannot change a judge."""
    return find(source) or _download(source)


def weight_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("model*.safetensors"))


def digest_weights(folder: Path) -> str:
    return digest_files(weight_files(folder))


def _download(name: str) -> Path:
    folder = download(name, _WANTED, ignored=["*/*"], alternative="use local:<folder>")
    if not _is_whole(folder):
        raise JudgeUnavailable(f"{name} has no tokenizer or no safetensors weights. Choose another model.")
    return folder


def _is_whole(folder: Path) -> bool:
    """Tell whether a folder has all of a model's files, which an interrupted download does not."""
    weights = ["model.safetensors"]
    with suppress(OSError, ValueError, KeyError):
        weights = json.loads((folder / "model.safetensors.index.json").read_bytes())["weight_map"].values()
    has_vocabulary = any((folder / name).is_file() for name in ("tokenizer.json", "tokenizer.model", "vocab.json"))
    return has_vocabulary and all(
        (folder / name).is_file() for name in {"config.json", "tokenizer_config.json", *weights}
    )
