"""What an import prints: its progress and bad rows on stderr, and its summary."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import rich.progress

from hitrate.domain.phrases import counted
from hitrate.doors.cli.output import console, note
from hitrate.files.export_models import RestoreSummary
from hitrate.files.import_models import BadRow, ImportSummary

T = TypeVar("T")

_BAD_ROWS_ON_A_TERMINAL = 20
_ROWS_BETWEEN_UPDATES = 10_000
_SECONDS_BETWEEN_LOGGED_LINES = 5


class ImportProgress:
    """Shows progress as a bar on a terminal, and as a line now and then in a log."""

    def __init__(self, share_read: Callable[[], float] | None = None) -> None:
        self._share_read = share_read
        errors = console(stderr=True)
        self._terminal = errors.is_interactive
        self._bar = rich.progress.Progress(console=errors, transient=True, redirect_stdout=False)
        self._task = self._bar.add_task("Reading", total=1 if share_read else None)
        if self._terminal:
            self._bar.start()
        self._started = self._logged = time.monotonic()
        self._bad_rows = self._stored = 0

    def __call__(self, summary: ImportSummary, bad_rows: Sequence[BadRow]) -> None:
        for bad in bad_rows:
            self._bad_rows += 1
            if not self._terminal or self._bad_rows <= _BAD_ROWS_ON_A_TERMINAL:
                note(f"line {bad.line}: {bad.message}")
        self._stored = 0 if summary.dry_run else summary.stored + summary.held
        self._show(summary.rows)

    def track(self, rows: Iterable[T]) -> Iterator[T]:
        for count, row in enumerate(rows, 1):
            if count % _ROWS_BETWEEN_UPDATES == 0:
                self._show(count)
            yield row

    def stopped(self) -> None:
        if self._stored:
            note(f"Stopped with {counted(self._stored, 'row')} stored. Importing the same file again adds the rest.")

    def _show(self, rows: int) -> None:
        now = time.monotonic()
        text = f"{rows:,} rows in {now - self._started:.0f} s"
        # A Parquet file is read without moving through it.
        share = (self._share_read and self._share_read()) or None
        if self._terminal:
            self._bar.update(self._task, description=text, completed=share)
        elif now - self._logged >= _SECONDS_BETWEEN_LOGGED_LINES:
            self._logged = now
            note(text if share is None else f"{text}, {share:.0%} of the file")

    def close(self) -> None:
        if not self._terminal:
            return
        self._bar.stop()
        if (unseen := self._bad_rows - _BAD_ROWS_ON_A_TERMINAL) > 0:
            note(f"… and {counted(unseen, 'more bad row')}. Add 2> bad-rows.txt to get them all.")


def describe_restore(summary: RestoreSummary) -> str:
    if summary.duplicate:
        return f"The project {summary.project!r} already holds this export. Nothing was changed."
    verb = "Dry run: would restore" if summary.dry_run else "Restored"
    lines = [f"  {count:,} in {table}" for table, count in summary.restored.items()]
    return "\n".join(
        [f"{verb} the project {summary.project!r}: {counted(sum(summary.restored.values()), 'row')}.", *lines]
    )


def describe(summary: ImportSummary) -> str:
    new = f"{counted(summary.decisions, 'decision')} and {counted(summary.outcomes, 'outcome')}"
    verb = "Dry run: would store" if summary.dry_run else "Stored"
    others = {
        "stored as a miss because best is none of the options": summary.outside_options,
        "duplicate (already there)": summary.duplicate,
        "held (no decision has the ref yet)": summary.held,
        "skipped (the outcome is blank)": summary.blank,
        "skipped (the score is missing)": summary.unscored,
        "skipped (unmatched, or older than the outcome that stands)": summary.skipped
        - summary.blank
        - summary.unscored,
        "rejected": summary.rejected,
    }
    lines = [f"  {count:,} {what}" for what, count in others.items() if count]
    if summary.recognised:
        lines.append(
            f"Taken as already there: {counted(summary.recognised, 'row')} with no ref, for matching the rows of an "
            "earlier file. If they are other decisions, import again with --overlap none."
        )
    return "\n".join([f"{verb} {new} from {counted(summary.rows, 'row')}.", *lines])
