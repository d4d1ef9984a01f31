"""Fitting a direction and a probe to a model's activations."""

from collections.abc import Mapping

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold

from hitrate.domain.tunings import Adjustment
from hitrate.tuning.stats.auroc import Floats, Marks

_FOLDS = 5
_INVERSE_PENALTIES = (1e-4, 1e-3, 1e-2, 1e-1)
# Scaled up, the model's own odds are hardly penalised, so a probe that finds nothing ranks as the model does.
_ODDS_SCALE = 30.0


def difference_of_means(activations: Floats, marks: Marks) -> Floats:
    """Return the mean activation of the hits, less that of the more confident half of the misses."""
    misses = ~marks.hits
    confident = misses & (marks.scores >= np.median(marks.scores[misses]))
    right, wrong = (np.average(activations[kind], 0, marks.weights[kind]) for kind in (marks.hits, confident))
    return np.asarray(right - wrong, dtype=np.float64)


def fit_probe(activations: Mapping[int, Floats], odds: Floats, marks: Marks) -> Adjustment:
    """Fit a logistic probe for a hit, choosing its layer and penalty by cross-validation."""
    folds = list(StratifiedKFold(_FOLDS).split(odds, marks.hits))

    def loss(layer: int, inverse_penalty: float) -> float:
        logits = np.zeros(len(odds))
        for train, test in folds:
            part = Marks(*(values[train] for values in marks))
            probe = _fit(layer, activations[layer][train], odds[train], part, inverse_penalty)
            logits[test] = activations[layer][test] @ probe.vector + probe.odds_weight * odds[test] + probe.bias
        return float(log_loss(marks.hits, (1 + np.tanh(logits / 2)) / 2, sample_weight=marks.weights))

    settings = [(layer, inverse_penalty) for layer in activations for inverse_penalty in _INVERSE_PENALTIES]
    layer, inverse_penalty = min(settings, key=lambda setting: loss(*setting))
    return _fit(layer, activations[layer], odds, marks, inverse_penalty)


def _fit(layer: int, activations: Floats, odds: Floats, marks: Marks, inverse_penalty: float) -> Adjustment:
    features = np.column_stack([activations, odds])
    centre, scale = features.mean(0), np.maximum(features.std(0), 1e-9)
    scale[-1] /= _ODDS_SCALE
    model = LogisticRegression(C=inverse_penalty, max_iter=1_000)
    model.fit((features - centre) / scale, marks.hits, sample_weight=marks.weights / marks.weights.mean())
    weights = model.coef_[0] / scale
    return Adjustment(
        method="probe",
        layer=layer,
        vector=weights[:-1].tolist(),
        odds_weight=float(weights[-1]),
        bias=float(model.intercept_[0] - weights @ centre),
    )
