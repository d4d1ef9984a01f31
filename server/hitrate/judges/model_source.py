"""Finds a model's files, in a folder, a hub cache or on the model hub, and digests them."""

import hashlib
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from hitrate.domain.errors import JudgeUnavailable

log = logging.getLogger(__name__)


def named_folder(source: str, is_whole: Callable[[Path], bool], *, if_partial: str, advice: str) -> Path | None:
    """Return the model's folder that `source` names, or `None` for a hub name.

    A folder that is not whole raises with `if_partial`, and a path to no folder with `advice`.
    """
    folder = Path(source).expanduser()
    if folder.is_dir():
        if not is_whole(folder):
            raise JudgeUnavailable(f"The folder {source} {if_partial}.")
        return folder
    if source.startswith((".", "~")) or folder.is_absolute() or source.count("/") > 1:
        raise JudgeUnavailable(f"There is no folder {source}. {advice}.")
    return None


def cached_folder(name: str, file: str, is_whole: Callable[[Path], bool], cache: Path | None = None) -> Path | None:
    """Return the folder of a model's `file` in a hub cache, by default the user's, if the model is whole there."""
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):
        found = try_to_load_from_cache(name, file, cache)
        if isinstance(found, str) and is_whole(Path(found).parent):
            return Path(found).parent
    return None


def download(name: str, wanted: list[str], *, ignored: list[str] | None = None, alternative: str) -> Path:
    """Download a model's `wanted` files, and return their folder. A failure's message ends with `alternative`."""
    from huggingface_hub import snapshot_download

    log.info("Downloading %s from the model hub.", name)
    try:
        return Path(snapshot_download(name, allow_patterns=wanted, ignore_patterns=ignored))
    except Exception as error:  # The hub client's errors have no common base.
        raise JudgeUnavailable(
            f"Could not download {name} from the model hub ({type(error).__name__}). Check the name, the "
            f"network and the free disk space, set HF_TOKEN if the model is gated, or {alternative}."
        ) from error


def digest_files(paths: Iterable[Path], prefix: bytes = b"") -> str:
    """Return a digest of `prefix` and the files, in order. Fingerprints hold it, so the recipe must never change."""
    digest = hashlib.sha256(prefix)
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
