"""A table's verdict in plain words, from its tallies alone."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import Field

from hitrate.domain.bins import Table
from hitrate.domain.phrases import counted
from hitrate.domain.tallies import Tally, WeightedTally, weighted_total
from hitrate.domain.weights import Rate
from hitrate.reports.models.calibration import AssessedTable, TableVerdict, VerdictKind
from hitrate.reports.stats.calibration_error import (
    Claims,
    brier_parts,
    claims_of,
    corrected_ece,
    ece_bounds,
    ece_interval,
    gap_interval,
)

FEWEST_OUTCOMES = 20
# A smaller gap is not worth a warning, however many outcomes show it.
NOTABLE_GAP = 0.02
CALIBRATED_ECE = 0.05
_NOTABLE_UNKNOWN_SHARE = 0.1


class Wording(NamedTuple):
    """A verdict before it is written out."""

    kind: VerdictKind
    opening: str
    """The first sentence, without its full stop."""
    rest: str
    """The other sentences, each after a space."""
    outcomes_needed: int | None = None

    def verdict(self, clause: str = "") -> TableVerdict:
        """Writes the verdict out, with `clause` at the end of its first sentence."""
        text = f"{self.opening}{clause}.{self.rest}"
        return TableVerdict(kind=self.kind, text=text, outcomes_needed=self.outcomes_needed)


class Assessment(AssessedTable):
    """An assessed table that keeps its verdict's wording, for a report to add to."""

    wording: Wording = Field(exclude=True)


def assess(table: Table, tallies: Sequence[Tally | WeightedTally]) -> Assessment:
    """Add to a table its verdict, gap and intervals. `tallies` has one for each bin that holds a decision."""
    bins, summed = claims_of(tallies), weighted_total(tallies)
    if (whole := Claims.of(summed)) is None:
        wording = _without_claims(table)
        return Assessment(**dict(table), verdict=wording.verdict(), wording=wording)
    gap_low, gap_high = gap_interval(whole)
    ece_low, ece_high = ece_interval(bins)
    wording = _wording(table, bins, whole, summed.counts.claimed)
    return Assessment(
        **dict(table),
        verdict=wording.verdict(),
        wording=wording,
        gap=whole.gap,
        gap_ci_low=gap_low,
        gap_ci_high=gap_high,
        ece_ci_low=ece_low,
        ece_ci_high=ece_high,
        ece_corrected=corrected_ece(bins),
        brier_parts=brier_parts(bins, whole),
    )


def ranking_clause(auroc: float, low: float, high: float) -> str:
    """The clause of a verdict that says whether higher scores are right more often."""
    if high < 0.5:
        words = "ranks backwards"
    elif low <= 0.5 and high >= 0.7:
        words = "may or may not rank"
    elif low <= 0.5:
        words = "ranks no better than chance could"
    else:
        grades = ((0.6, "barely ranks"), (0.7, "ranks weakly"), (0.8, "ranks fairly well"), (math.inf, "ranks well"))
        words = next(words for below, words in grades if round(auroc, 2) < below)
    return f"; the score {words} (AUROC {auroc:.2f})"


def _without_claims(table: Table) -> Wording:
    if table.hit_rate is not None:
        rate = Rate(table.hit_rate, table.ci_low, table.ci_high)
        return Wording("no_claim", f"No confidence to check: {_is_right(rate, 2)}", _caveat(table))
    rest = f" It would take at least {FEWEST_OUTCOMES} to say."
    if table.excluded:
        rest += f" The spec excludes {table.excluded:,} from before it was declared; an exploratory table counts them."
    return Wording(
        "too_few",
        "No outcomes yet of the decisions that owe one" if table.n else "No outcomes yet",
        rest,
        FEWEST_OUTCOMES,
    )


def _wording(table: Table, bins: Sequence[Claims], whole: Claims, claimed: int) -> Wording:
    # Two places would show a claim of 0.996 as certainty.
    places = 3 if any(0.995 <= rate < 1 for rate in (whole.confidence, whole.hit_rate)) else 2
    facts = f"claims {whole.confidence:.{places}f}, {_is_right(whole.rate, places)}"
    kind, needed, rest = _verdict_kind(bins, whole), None, ""
    if kind == "too_few":
        needed = _outcomes_needed(bins, whole)
        opening, rest = f"Too early to say: {facts}", f" It would take about {counted(needed, 'more outcome')}."
    elif kind == "uneven":
        opening = f"Uneven: {facts}, but its bins are off by {table.ece:.2f} on average"
    else:
        opening = f"{kind.capitalize()}: {facts}"
    if claimed < table.n:
        rest += f" This covers the {claimed:,} of {table.n:,} outcomes that have a confidence."
    return Wording(kind, opening, rest + _caveat(table), needed)


def _verdict_kind(bins: Sequence[Claims], whole: Claims) -> VerdictKind:
    if whole.n < FEWEST_OUTCOMES:
        return "too_few"
    gap_low, gap_high = gap_interval(whole)
    if abs(whole.gap) >= NOTABLE_GAP and not gap_low <= 0 <= gap_high:
        return "overconfident" if whole.gap > 0 else "underconfident"
    ece_low, ece_high = ece_bounds(bins)
    if ece_high <= CALIBRATED_ECE:
        return "calibrated"
    return "uneven" if ece_low >= NOTABLE_GAP else "too_few"


def _outcomes_needed(bins: Sequence[Claims], whole: Claims) -> int:
    """Estimate how many more outcomes a verdict would take.

    Margins shrink as 1/√n, so each possible verdict has a size at which it would be reached. The least is used.
    """
    ece, (ece_low, ece_high), (gap_low, gap_high) = corrected_ece(bins), ece_bounds(bins), gap_interval(whole)
    margins_and_room = [(ece_high - ece, CALIBRATED_ECE - ece), (ece - ece_low, ece - NOTABLE_GAP)]
    if abs(whole.gap) >= NOTABLE_GAP:
        margins_and_room.append((whole.gap - gap_low if whole.gap > 0 else gap_high - whole.gap, abs(whole.gap)))
    size = min(whole.n * (margin / room) ** 2 for margin, room in margins_and_room if room > 0)
    more = max(1, math.ceil(max(size, FEWEST_OUTCOMES) - whole.n))
    return round(more, 2 - len(str(more)))


def _is_right(rate: Rate, places: int) -> str:
    return f"is right {rate.value:.{places}f} of the time ({rate.low:.{places}f} to {rate.high:.{places}f})"


def _caveat(table: Table) -> str:
    """Write the sentences on sampling, and on pending and void decisions if there are many.

    Misses often surface later than hits, or are voided, so a rate that leaves many out may flatter.
    """
    sampled = ""
    if table.effective_n is not None:
        sampled = f" This is from a weighted sample, as sure as {counted(round(table.effective_n), 'outcome')}."
    unknown = table.pending + table.void
    if unknown < _NOTABLE_UNKNOWN_SHARE * (table.n + unknown):
        return sampled
    counts = " and ".join(f"{n:,} {name}" for name, n in (("pending", table.pending), ("void", table.void)) if n)
    return f"{sampled} This leaves out {counts}, which may differ."
