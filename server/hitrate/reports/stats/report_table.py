"""A report table: what the tallies tell, and what only the rows can."""

import numpy as np

from hitrate.reports.models.calibration import Confusion, ReportTable
from hitrate.reports.stats.ranking import Scores, merged, rank_scores, risk_coverage
from hitrate.reports.stats.score_distribution import shape_of
from hitrate.reports.stats.verdict import FEWEST_OUTCOMES, Assessment, ranking_clause

LOG_LOSS_CLIP = float(np.finfo(np.float64).eps)


def report_table(
    table: Assessment,
    *,
    hits: Scores,
    misses: Scores,
    others: Scores,
    hit_confidences: Scores,
    miss_confidences: Scores,
    confusion: Confusion | None,
) -> ReportTable:
    """Add the figures that need scores to an assessed table.

    Every array is sorted. `others` has the scores of pending and void decisions.
    """
    fields = dict(table)
    if ranking := rank_scores(hits, misses):
        fields |= ranking._asdict()
        if table.n >= FEWEST_OUTCOMES:
            clause = ranking_clause(ranking.auroc, ranking.auroc_ci_low, ranking.auroc_ci_high)
            fields["verdict"] = table.wording.verdict(clause)
    return ReportTable(
        **fields,
        log_loss=log_loss(hit_confidences, miss_confidences),
        risk_coverage=risk_coverage(hits, misses),
        shape=shape_of(merged(hits, misses, others)),
        confusion=confusion,
    )


def log_loss(hit_confidences: Scores, miss_confidences: Scores) -> float | None:
    """The mean of −ln(the probability given to what happened); `None` with no confidences.

    As in scikit-learn, that probability is clipped to [ε, 1 − ε] with ε = 2⁻⁵², so a certain miss costs 36.04.
    """
    given = np.concatenate((hit_confidences, 1 - miss_confidences))
    if not len(given):
        return None
    given.clip(LOG_LOSS_CLIP, 1 - LOG_LOSS_CLIP, out=given)
    return -float(np.log(given, out=given).mean())
