"""Exact tallies from arrays of scores. Importing this loads NumPy."""

import numpy as np
from numpy.typing import NDArray

from hitrate.domain.rows import Outcome
from hitrate.domain.specs import Spec
from hitrate.domain.tallies import HALF_BITS, UNIT, Tally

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
    bins, size = bins_of(spec, scores), len(spec.edges) - 1
    return tally_places(bins, size, outcome, confidences, historical=historical, outside_options=outside_options)


def bins_of(spec: Spec, scores: NDArray[np.float64]) -> NDArray[np.intp]:
    """Return `Spec.bin_of` for each score."""
    return np.searchsorted(spec.edges[1:-1], scores, "right" if spec.closed == "left" else "left")


def tally_places(
    places: NDArray[np.intp],
    size: int,
    outcome: Outcome,
    confidences: NDArray[np.float64] | None,
    *,
    historical: bool,
    outside_options: bool,
) -> NDArray[np.int64]:
    """Return `size` rows of a `Tally`'s fields, given the row that each decision counts in."""
    sums = np.zeros((len(_PLACES), size), np.int64)
    counts = np.bincount(places, minlength=size)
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
            high, low = halves_of(values)
            np.add.at(sums[_PLACES[f"{name}_high"]], places, high)
            np.add.at(sums[_PLACES[f"{name}_low"]], places, low)
    return sums.T


def halves_of(values: NDArray[np.float64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return values from 0 to 1 in a tally's units, as their high and low halves."""
    units = (values * float(UNIT)).astype(np.int64)
    return units >> HALF_BITS, units & ((1 << HALF_BITS) - 1)
