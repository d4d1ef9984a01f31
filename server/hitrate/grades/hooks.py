"""The steps that the wiring gives the write engine: the policy's own, each with grades applied first."""

from collections.abc import Mapping, Sequence

from hitrate.domain.specs import Spec
from hitrate.grades.outcomes import apply_grades
from hitrate.grades.rule_changes import follow_before_read
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.policy.route import route
from hitrate.policy.updater.worker import update_before_read


def grade_and_route(batch: Batch, decided: Sequence[StagedDecision], specs: Mapping[str, Spec]) -> None:
    """Give new decisions the outcomes that their held grades earn, and then their actions."""
    apply_grades(batch, decided)
    route(batch, decided, specs)


def grade_and_update(ledger: Ledger, project: str, patient: bool) -> None:
    """Apply a changed rule `grades`, and then bring the project's proofs up to date."""
    follow_before_read(ledger, project, patient)
    update_before_read(ledger, project, patient)
