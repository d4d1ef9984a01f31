"""Exact tallies from arrays of scores. Importing this loads NumPy."""

import numpy as np
from numpy.typing import NDArray

from hitrate.domain.rows import Outcome
from hitrate.domain.specs import Spec
from hitrate.domain.tallies import HALF_BITS, Tally

_PLACES = {name: place for place, name in enumerate(Tally._fields)}


def tally_array(
    spec: Spec,
    outcome: Outcome,
    scores: NDArray[np.float64],
    confidences: NDArray[np.float64] | None,
    *,
    historical: bool = False,
    outside_options: bool = False,
) -> NDArray[np.int64]:
    """Return a row of a `Tally`'s fields for each bin, with the sums of `tally_of`, for decisions that are alike.

    `confidences` is in the order of `scores`, or `None` if the decisions have none.
    """
    bins = np.searchsorted(spec.edges[1:-1], scores, "right" if spec.closed == "left" else "left")
    sums = np.zeros((len(_PLACES), len(spec.edges) - 1), np.int64)
    counts = np.bincount(bins, minlength=sums.shape[1])
    if outcome not in ("hit", "miss"):
        sums[_PLACES[outcome]] = counts
        return sums.T
    hit, claimed = outcome == "hit", confidences is not None
    applies = {"n": True, "hits": hit, "historical": historical, "outside_options": outside_options}
    for name, holds in (applies | {"claimed": claimed, "claimed_hits": claimed and hit}).items():
        if holds:
            sums[_PLACES[name]] = counts
    if confidences is not None:
        for name, values in (("confidence", confidences), ("squared_error", np.square(confidences - hit))):
            units = np.ldexp(values, 2 * HALF_BITS).astype(np.int64)
            np.add.at(sums[_PLACES[f"{name}_high"]], bins, units >> HALF_BITS)
            np.add.at(sums[_PLACES[f"{name}_low"]], bins, units & ((1 << HALF_BITS) - 1))
    return sums.T
