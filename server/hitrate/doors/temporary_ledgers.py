"""Ledgers that last for one command or call, and the reports on files that only a ledger can make."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from pydantic import SecretStr

from hitrate.domain.access import DEFAULT_PROJECT, SCOPES, Caller
from hitrate.domain.bins import BinQuery
from hitrate.domain.errors import Spell, as_flag
from hitrate.domain.specs import DECILES, Spec, SpecRequest
from hitrate.files.import_models import FileOptions, ImportRules, ImportSummary
from hitrate.ledger.context import Ledger
from hitrate.reports.calibration import report
from hitrate.reports.models.calibration import Report
from hitrate.reports.specs import declare_spec
from hitrate.settings import Settings
from hitrate.transfer.import_commits import ImportListener
from hitrate.transfer.import_dry_run import NoJudges
from hitrate.transfer.import_source import import_file
from hitrate.wiring import open_ledger


@contextmanager
def temporary_ledger() -> Iterator[Ledger]:
    with TemporaryDirectory(prefix="hitrate-") as folder:
        settings = Settings(database_url=SecretStr(f"sqlite:///{Path(folder, 'scratch.db')}"))
        with open_ledger(settings, judges=NoJudges(settings.judges)) as ledger:
            yield ledger


def report_through_ledger(
    file: BinaryIO, options: FileOptions, query: BinQuery, spec: Spec, watch: ImportListener, spell: Spell = as_flag
) -> tuple[Report, ImportSummary]:
    """Import the file into a temporary ledger. Return its report, and what became of the rows."""
    caller = Caller(DEFAULT_PROJECT, "report", frozenset(SCOPES))
    with temporary_ledger() as ledger:
        if spec.name != DECILES.name:
            declare_spec(ledger, caller, SpecRequest(name=spec.name, edges=list(spec.edges), closed=spec.closed))
        summary = import_file(ledger, caller, file, options, ImportRules(), watch, spell=spell)
        return report(ledger, caller, query.model_copy(update={"spec": spec.name})), summary
