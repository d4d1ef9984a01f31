"""Tells a model's folder from its name on the model hub, and downloads one by name."""

import logging
from pathlib import Path

from hitrate.domain.errors import JudgeUnavailable

log = logging.getLogger(__name__)


def named_folder(source: str, *, advice: str) -> Path | None:
    """Return the folder that `source` names, or `None` for a hub name. A path to no folder raises, with `advice`."""
    folder = Path(source).expanduser()
    if folder.is_dir():
        return folder
    if source.startswith((".", "~")) or folder.is_absolute() or source.count("/") > 1:
        raise JudgeUnavailable(f"There is no folder {source}. {advice}.")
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
