"""Fitting a curve from scores to the chance of being right, with NumPy alone since a server refits all day."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from hitrate.domain.rows import Scale
from hitrate.domain.specs import DECILES, Spec
from hitrate.policy.bands import bands_for
from hitrate.policy.calibrator import CLAIM_MARGIN, Curve, Sampled, logit
from hitrate.policy.models import Quality
from hitrate.policy.rules import Rules

Floats = NDArray[np.float64]

ISOTONIC_FROM = 200
"""On fewer outcomes isotonic regression chases noise, and Platt scaling stands in."""
HALF_LIFE_OUTCOMES = 1_000
HALF_LIFE_DAYS = 30
# Age alone must not reduce a slow series to its last handful of outcomes.
_LEAST_AGE_WEIGHT = 0.1
_FOLDS = 5
_NEIGHBOURS = 25
_RANGE_EDGES = (*DECILES.edges[1:-1], *bands_for(Rules(), DECILES).upper_edges)


class Sample(NamedTuple):
    scores: Floats
    hits: Floats
    weights: Floats

    def where(self, chosen: NDArray[np.bool_]) -> "Sample":
        return Sample(*(column[chosen] for column in self))


def weigh(rows: Sequence[Sampled]) -> Sample:
    """Weighs `rows`, which are newest first. A weight halves with later outcomes of like score, and with age.

    Imported rows do not age one another by their order, since a file may be sorted with its hits first.
    """
    scores, hits, live, seconds = (np.array(column, np.float64) for column in list(zip(*rows, strict=True))[:4])
    by_age = np.maximum(0.5 ** ((seconds.max() - seconds) / (HALF_LIFE_DAYS * 86_400)), _LEAST_AGE_WEIGHT)
    chances, weights = np.array([row.chance for row in rows]), by_age
    # Each range ages by its own outcomes. Else the many that are reviewed would age the few spot checks away.
    ranges = np.searchsorted(_RANGE_EDGES, scores, side="right")
    for places in (np.flatnonzero(ranges == index) for index in np.unique(ranges)):
        later = np.cumsum(live[places]) - live[places]
        weights[places] *= 0.5 ** (later / HALF_LIFE_OUTCOMES) * _by_chance(chances[places])
    return Sample(scores, hits, weights)


def _by_chance(chances: Floats) -> Floats:
    """Weighs each row by one over its chance, relative to its neighbours in time.

    That undoes the draw where some choices are checked more than others. A plain one over the chance would also let
    a single spot check outweigh ten rows from just before the proof, and one miss could then withhold `auto`.
    """
    weights, runs = 1 / chances, np.arange(len(chances)) // _NEIGHBOURS
    return np.asarray(weights / (np.bincount(runs, weights) / np.bincount(runs))[runs], np.float64)


class Curves(TypedDict):
    """The parts of a `Fit` that come from its sample's scores."""

    curve: Curve
    cleared_curve: Curve | None
    choice_curves: dict[str, Curve]
    typical_scores: list[float | None]
    typical_upper_scores: list[tuple[float, float]]
    upper_shares: list[tuple[float, float]]


def fit_curves(rows: Sequence[Sampled], scale: Scale, rules: Rules, spec: Spec, held: Collection[int]) -> Curves:
    """Fits a series' curves to `rows`, which are newest first. `held` has the choices that err too often."""

    def curve_of(some: Sequence[Sampled]) -> Curve | None:
        return fit_curve(weigh(some), scale, rules) if rules.min_outcomes <= len(some) else None

    sample, apart = weigh(rows), {*held, *rules.choice_names}
    cleared = [row for row in rows if row.choice_key not in apart]
    own = {key: curve_of([row for row in rows if row.choice_key == key]) for key in rules.own_max_errors}
    upper = {lo: np.sort(sample.scores[sample.scores >= lo]) for lo in bands_for(rules, spec).upper_edges}
    stands_for = np.array([1 / row.chance for row in rows])
    in_top_bin = max(float(stands_for[sample.scores >= spec.edges[-2]].sum()), 1.0)
    return Curves(
        upper_shares=[(lo, float(stands_for[sample.scores >= lo].sum()) / in_top_bin) for lo in upper],
        curve=fit_curve(sample, scale, rules),
        cleared_curve=curve_of(cleared) if len(cleared) < len(rows) else None,
        choice_curves={rules.choice_names[key]: curve for key, curve in own.items() if curve},
        typical_scores=typical_scores(sample, spec),
        typical_upper_scores=[(lo, float(some[(len(some) - 1) // 2])) for lo, some in upper.items() if len(some)],
    )


def fit_curve(sample: Sample, scale: Scale, rules: Rules) -> Curve:
    """Fits the curve that `rules` ask for. The sample must not be empty."""
    if rules.calibrator == "prior":
        observed = float((sample.hits @ sample.weights + 0.5) / (sample.weights.sum() + 1))
        return prior_correction(scale, rules.base_rate or observed, rules.training_rate)
    if rules.calibrator == "temperature":
        return temperature_scaling(sample, scale)
    if rules.calibrator == "platt" or len(sample.scores) < ISOTONIC_FROM:
        return platt_scaling(sample, scale)
    # Half a hit at the bottom and half a miss at the top. Else one row at either end would make a chance of 0 or 1.
    ends = ([sample.scores.min(), sample.scores.max()], [1, 0], [sample.weights.mean() / 2] * 2)
    return isotonic_regression(Sample(*map(np.append, sample, ends)), scale)


def isotonic_regression(sample: Sample, scale: Scale) -> Curve:
    """The rising curve of least weighted squared error, by pooling adjacent violators. Equal scores pool first.

    It equals scikit-learn's `IsotonicRegression(out_of_bounds="clip")`.
    """
    scores, groups = np.unique(sample.scores, return_inverse=True)
    sums = (np.bincount(groups, weights).tolist() for weights in (sample.hits * sample.weights, sample.weights))
    pools: list[tuple[float, float, float, float]] = []
    for score, hits, weight in zip(scores.tolist(), *sums, strict=True):
        first = score
        while pools and pools[-1][2] * weight >= hits * pools[-1][3]:
            first, _, earlier_hits, earlier_weight = pools.pop()
            hits, weight = hits + earlier_hits, weight + earlier_weight
        pools.append((first, score, hits, weight))
    points = {end: min(hits / weight, 1.0) for *ends, hits, weight in pools for end in ends}
    return Curve(kind="isotonic", scale=scale, scores=list(points), chances=list(points.values()))


def platt_scaling(sample: Sample, scale: Scale) -> Curve:
    """Logistic regression on the claim's logit. Where higher scores do no better, the curve is level."""
    logits = _logits(sample.scores, scale)
    ones = np.ones_like(logits)
    centre = float(np.average(logits, weights=sample.weights))
    slope, level = _logistic(np.column_stack([logits - centre, ones]), sample)
    if slope <= 0:
        slope, [level] = 0.0, _logistic(ones[:, None], sample)
    return Curve(kind="platt", scale=scale, slope=slope, intercept=level - slope * centre)


def temperature_scaling(sample: Sample, scale: Scale) -> Curve:
    """sigmoid(logit / T), with the T of least log loss."""
    [slope] = _logistic(_logits(sample.scores, scale)[:, None], sample)
    return Curve(kind="temperature", scale=scale, slope=max(slope, 0.0))


def prior_correction(scale: Scale, base_rate: float, training_rate: float) -> Curve:
    """Multiplies the claim's odds by the true odds of a hit over those in training, as Bayes' rule has it."""
    return Curve(kind="prior", scale=scale, intercept=logit(base_rate) - logit(training_rate))


def _logits(scores: Floats, scale: Scale) -> Floats:
    claims = np.clip((1 + scores) / 2 if scale == "separation" else scores, CLAIM_MARGIN, 1 - CLAIM_MARGIN)
    return np.log(claims / (1 - claims))


def _logistic(features: Floats, sample: Sample) -> list[float]:
    """Newton's method, halving any step that overshoots. Platt's softened targets keep a clean record finite."""
    weights = sample.weights / sample.weights.mean()
    hits = float(sample.hits @ weights)
    targets = np.where(sample.hits > 0, (hits + 1) / (hits + 2), 1 / (len(weights) - hits + 2))
    ridge = 1e-6

    def loss(at: Floats) -> float:
        values = features @ at
        return float(weights @ (np.logaddexp(0, values) - targets * values) + ridge * (at @ at) / 2)

    best = np.zeros(features.shape[1])
    for _ in range(50):
        chances = (1 + np.tanh(features @ best / 2)) / 2
        curvature = (features.T * (weights * chances * (1 - chances))) @ features + ridge * np.eye(len(best))
        step = np.linalg.solve(curvature, features.T @ (weights * (chances - targets)) + ridge * best)
        while np.abs(step).max() > 1e-7 and loss(best - step) > loss(best):
            step /= 2
        best = best - step
        if np.abs(step).max() <= 1e-7:
            break
    return [float(value) for value in best]


def typical_scores(sample: Sample, spec: Spec) -> list[float | None]:
    """Returns each bin's median, taken as a score that was really seen."""
    scores = np.sort(sample.scores)
    bins = np.split(scores, np.searchsorted(scores, spec.edges[1:-1], side=spec.closed))
    return [float(in_bin[(len(in_bin) - 1) // 2]) if len(in_bin) else None for in_bin in bins]


def cross_validate(rows: Sequence[Sampled], scale: Scale, rules: Rules, seed: int) -> Quality | None:
    """Scores each row by a curve fitted to the other four fifths. Returns `None` on fewer rows than folds."""
    if len(rows) < _FOLDS:
        return None
    sample = weigh(rows)
    folds = np.random.default_rng(seed).permutation(len(rows)) % _FOLDS
    chances = np.empty(len(rows))
    for fold in range(_FOLDS):
        curve = fit_curve(sample.where(folds != fold), scale, rules)
        chances[folds == fold] = [curve.at(score) for score in sample.scores[folds == fold].tolist()]
    claims = np.array([row.confidence for row in rows], np.float64)
    claimed = ~np.isnan(claims)
    before = errors_of(claims[claimed], sample.hits[claimed]) if claimed.any() else (None, None)
    after = errors_of(chances, sample.hits)
    return Quality(n=len(rows), ece_before=before[0], ece_after=after[0], brier_before=before[1], brier_after=after[1])


def errors_of(chances: Floats, hits: Floats) -> tuple[float, float]:
    """The ECE over deciles of `chances`, and the Brier score."""
    gaps = np.bincount(np.searchsorted(DECILES.edges[1:-1], chances, side="right"), hits - chances)
    return float(np.abs(gaps).sum() / len(hits)), float(np.mean((hits - chances) ** 2))
