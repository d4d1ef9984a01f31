"""Importing a file of decisions and outcomes, in any format that can be read."""

from typing import BinaryIO

from hitrate.domain.access import Caller
from hitrate.domain.errors import Invalid, Spell, as_flag
from hitrate.files.archives import is_archive
from hitrate.files.garbage import few_collections
from hitrate.files.import_models import FileOptions, ImportRules, ImportSummary
from hitrate.files.sources import open_source
from hitrate.ledger.context import Ledger
from hitrate.transfer.import_commits import ImportListener
from hitrate.transfer.import_dry_run import copy_text_rules
from hitrate.transfer.import_file import import_rows


def is_restore(file: BinaryIO, options: FileOptions, rules: ImportRules) -> bool:
    """Tell whether the file is the export of a whole project. Raises `Invalid` if it is, and any option is set."""
    if not is_archive(file):
        return False
    if options != FileOptions() or rules != ImportRules():
        raise Invalid(
            "The export of a whole project is restored as it was, so it takes only --project, --dry-run and --json."
        )
    return True


def import_file(
    ledger: Ledger,
    caller: Caller,
    file: BinaryIO,
    options: FileOptions,
    rules: ImportRules,
    watch: ImportListener,
    scratch: Ledger | None = None,
    spell: Spell = as_flag,
) -> ImportSummary:
    """Store the file's rows. With `scratch`, they go there instead, and the summary says what would have happened."""
    if scratch is not None:
        copy_text_rules(ledger, scratch, caller.project)
    with open_source(file, options) as source, few_collections():
        summary = import_rows(
            ledger, caller, source, watch, rules, as_written=options.as_written, scratch=scratch, spell=spell
        )
    summary.ignored_columns = list(source.ignored)
    return summary
