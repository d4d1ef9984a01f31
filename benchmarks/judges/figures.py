"""The benchmark's statistics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

import numpy as np
from pydantic import BaseModel
from scipy.stats import rankdata

from hitrate.domain.intervals import wilson_interval

_EDGES = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
_RESAMPLES = 2_000


@dataclass(frozen=True, slots=True)
class Trial:
    group: str
    hit: bool
    score: float | None
    """`None` where the judge gave no answer. That counts as a miss, and stays out of AUROC and the bands."""
    calls: int
    seconds: float


class Estimate(BaseModel):
    """A value and its 95% interval."""

    value: float | None
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        if self.value is None:
            return "none"
        return f"{self.value:.3f}" + ("" if self.low is None else f" ({self.low:.2f} to {self.high:.2f})")


class Band(BaseModel):
    lo: float
    hi: float
    n: int
    hit_rate: Estimate


class Summary(BaseModel):
    n: int
    unanswered: int
    accuracy: Estimate
    auroc: Estimate
    bands: list[Band]
    calls: float
    seconds: float


def summarise(trials: Sequence[Trial]) -> Summary:
    return Summary(
        n=len(trials),
        unanswered=sum(trial.score is None for trial in trials),
        accuracy=rate([trial.hit for trial in trials]),
        auroc=_bootstrap(trials, lambda picks: auroc([trials[pick] for pick in picks])),
        bands=[_band(trials, lo, hi) for lo, hi in pairwise(_EDGES)],
        calls=fmean(trial.calls for trial in trials),
        seconds=fmean(trial.seconds for trial in trials),
    )


def auroc_gain(ours: Sequence[Trial], theirs: Sequence[Trial]) -> Estimate:
    """The difference in AUROC between two recipes on the same pairs."""

    def gain(picks: Sequence[int]) -> float | None:
        first, second = (auroc([trials[pick] for pick in picks]) for trials in (ours, theirs))
        return None if first is None or second is None else first - second

    return _bootstrap(ours, gain)


def rate(hits: Sequence[bool]) -> Estimate:
    low, high = wilson_interval(sum(hits), len(hits))
    return Estimate(value=fmean(hits) if hits else None, low=low, high=high)


def auroc(trials: Sequence[Trial]) -> float | None:
    """The chance that a hit outscores a miss, with a tie as half. `None` without both."""
    scored = [trial for trial in trials if trial.score is not None]
    is_hit = np.array([trial.hit for trial in scored], dtype=bool)
    hits, misses = int(is_hit.sum()), int((~is_hit).sum())
    if not hits or not misses:
        return None
    ranks = rankdata([trial.score for trial in scored])
    return float(ranks[is_hit].sum() - hits * (hits + 1) / 2) / (hits * misses)


def _band(trials: Sequence[Trial], lo: float, hi: float) -> Band:
    hits = [
        trial.hit for trial in trials if trial.score is not None and (lo <= trial.score < hi or trial.score == hi == 1)
    ]
    return Band(lo=lo, hi=hi, n=len(hits), hit_rate=rate(hits))


def _bootstrap(trials: Sequence[Trial], statistic: Callable[[Sequence[int]], float | None]) -> Estimate:
    """A percentile interval, from resampling whole groups of related pairs."""
    by_group: dict[str, list[int]] = {}
    for index, trial in enumerate(trials):
        by_group.setdefault(trial.group, []).append(index)
    groups = list(by_group.values())
    draws = np.random.default_rng(0).integers(len(groups), size=(_RESAMPLES, len(groups)))
    values = [statistic([index for group in draw for index in groups[group]]) for draw in draws]
    known = [value for value in values if value is not None]
    if not known:
        return Estimate(value=None)
    low, high = np.quantile(known, [0.025, 0.975])
    return Estimate(value=statistic(range(len(trials))), low=low, high=high)
