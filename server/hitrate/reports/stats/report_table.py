"""A report table: what the tallies tell, and what only the rows can."""

import numpy as np

from hitrate.reports.models.calibration import Confusion, ReportTable
from hitrate.reports.stats.ranking import (
    Scores,
    WeightedScores,
    by_weight,
    merged,
    owed,
    rank_scores,
    risk_coverage,
    total_weight,
)
from hitrate.reports.stats.score_distribution import shape_of
from hitrate.reports.stats.verdict import FEWEST_OUTCOMES, Assessment, ranking_clause

LOG_LOSS_CLIP = float(np.finfo(np.float64).eps)


def report_table(
    table: Assessment,
    *,
    hits: WeightedScores,
    misses: WeightedScores,
    others: Scores,
    hit_confidences: WeightedScores,
    miss_confidences: WeightedScores,
    confusion: Confusion | None,
) -> ReportTable:
    """Add the figures that need scores to an assessed table.

    Every array is sorted. `others` has the scores of pending, unchecked and void decisions.
    """
    fields = dict(table)
    if table.scale == "none":
        return ReportTable(**fields, confusion=confusion)
    if ranking := rank_scores(hits, misses):
        fields |= ranking._asdict()
        if (table.effective_n or table.n) >= FEWEST_OUTCOMES:
            clause = ranking_clause(ranking.auroc, ranking.auroc_ci_low, ranking.auroc_ci_high)
            fields["verdict"] = table.wording.verdict(clause)
    return ReportTable(
        **fields,
        log_loss=log_loss(hit_confidences, miss_confidences),
        risk_coverage=risk_coverage(hits, misses),
        shape=shape_of(merged(*by_weight(hits).values(), *by_weight(misses).values(), others)),
        confusion=confusion,
    )


def log_loss(hit_confidences: WeightedScores, miss_confidences: WeightedScores) -> float | None:
    """The weighted mean of −ln(the probability given to what happened); `None` with no confidences.

    As in scikit-learn, that probability is clipped to [ε, 1 − ε] with ε = 2⁻⁵², so a certain miss costs 36.04.
    """
    hits, misses = owed(hit_confidences), owed(miss_confidences)
    if not hits and not misses:
        return None
    loss = sum(weight * _summed_loss(given) for weight, given in hits.items())
    loss += sum(weight * _summed_loss(1 - given) for weight, given in misses.items())
    return loss / (total_weight(hits) + total_weight(misses))


def _summed_loss(given: Scores) -> float:
    clipped = given.clip(LOG_LOSS_CLIP, 1 - LOG_LOSS_CLIP)
    return -float(np.log(clipped, out=clipped).sum())
