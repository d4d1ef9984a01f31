"""The settings of a scratch ledger that asks the user's judges."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import SecretStr

from hitrate.settings import Settings

_NO_LIMIT = 10**9


def scratch_settings(settings: Settings, path: Path, judge: str, categories: Iterable[str]) -> Settings:
    """Return settings for a ledger at `path`, where `judge` decides the categories. It posts no alerts."""
    # The default judge stays as it is, since its key must go to no other provider.
    judges = settings.judges.model_copy(update={"by_category": dict.fromkeys(categories, judge)})
    return Settings(
        database_url=SecretStr(f"sqlite:///{path}"),
        decide_per_minute=_NO_LIMIT,
        job_workers=settings.job_workers,
        judges=judges,
        categories=settings.categories,
    )
