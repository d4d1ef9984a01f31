"""The confusion matrix and Cohen's kappa."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hitrate.domain.question import comparable
from hitrate.reports.models.calibration import Confusion

Integers = NDArray[np.int32]
LABELS_SHOWN = 20


def confusion_of(
    pairs: Integers, spellings: Sequence[str], weights: NDArray[np.float64] | None = None
) -> Confusion | None:
    """Build the matrix from rows of (choice, answer, count), whose labels index `spellings`. An unknown answer is −1.

    `None` if there are no rows, or if the labels hardly repeat and so are no classes.
    `weights` has one for each row, and bears on kappa alone.
    """
    if not len(pairs):
        return None
    choices, answers, counts = pairs.T
    known = answers >= 0
    classes, names = _classes(np.append(choices, answers[known]), np.append(counts, counts[known]), spellings)
    n = int(counts.sum())
    if len(names) > max(LABELS_SHOWN, n / 2):
        return None

    chosen, right = classes[: len(choices)], classes[len(choices) :]
    by_choice, by_answer = np.bincount(chosen, counts, len(names)), np.bincount(right, counts[known], len(names))
    # Only misses can lack an answer, so a kappa over the other rows would flatter.
    kappa, weighed = None, counts * (1.0 if weights is None else weights)
    if not weighed[~known].any():
        kappa = _kappa(chosen[known], right, weighed[known], len(names))

    shown = np.sort(np.argsort(-(by_choice + by_answer), kind="stable")[:LABELS_SHOWN])
    size = min(len(names), LABELS_SHOWN + 1)
    place = np.full(len(names), size - 1, np.int32)
    place[shown] = np.arange(len(shown))
    cells = np.bincount(place[chosen[known]] * size + place[right], counts[known], size * size)
    return Confusion(
        n=n,
        labels=[names[index] for index in shown],
        other_labels=len(names) - len(shown),
        counts=cells.astype(int).reshape(size, size).tolist(),
        unknown=np.bincount(place[chosen[~known]], counts[~known], size).astype(int).tolist(),
        kappa=kappa,
    )


def _classes(codes: Integers, counts: Integers, spellings: Sequence[str]) -> tuple[Integers, list[str]]:
    """The class of each code, and the classes in alphabetical order, each in its commonest spelling."""
    used, places = np.unique(codes, return_inverse=True)
    uses, texts = np.bincount(places, counts), [spellings[code] for code in used.tolist()]
    classes = np.zeros(len(used), np.int32)
    names: list[str] = []
    for place in sorted(range(len(used)), key=lambda place: (comparable(texts[place]), -uses[place], texts[place])):
        if not names or comparable(names[-1]) != comparable(texts[place]):
            names.append(texts[place])
        classes[place] = len(names) - 1
    return classes[places], names


def _kappa(chosen: Integers, right: Integers, weights: NDArray[np.floating], size: int) -> float | None:
    """(observed − chance) / (1 − chance), as scikit-learn's `cohen_kappa_score`, without its square of all labels."""
    by_choice, by_answer = np.bincount(chosen, weights, size), np.bincount(right, weights, size)
    n, agreed = float(by_choice.sum()), float(weights[chosen == right].sum())
    chance = float((by_choice * by_answer).sum())
    return (agreed * n - chance) / (n * n - chance) if chance < n * n else None
