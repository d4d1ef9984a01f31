"""Gathers decisions into arrays, whether they come in blocks or one at a time."""

import math
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hitrate.audit.kinds import Settler
from hitrate.audit.models import Arrays, Kind, class_counts
from hitrate.domain.errors import HitrateError, Spell
from hitrate.files.import_models import BadRow, FileRow
from hitrate.files.times import microseconds

_TYPE_CODES = "Iiddqd"
_REFS_HASHED_AT_ONCE = 50_000


class Gathered:
    def __init__(self, settler: Settler, spell: Spell) -> None:
        self.settler = settler
        self._spell = spell
        self.bad_rows: list[BadRow] = []
        self.unscored_lines: list[int] = []
        self._kinds: dict[Kind, int] = {}
        # An array grows in place, where joining pieces at the end would take twice the memory.
        self._columns: list[array[Any]] = [array(code) for code in _TYPE_CODES]
        self._refs = [array(code) for code in "IQQ"]
        """For each row with a ref: its line, and hashes of its ref and its content."""
        self._unhashed: dict[int, str] = {}

    @property
    def kinds(self) -> list[Kind]:
        return list(self._kinds)

    @property
    def arrays(self) -> Arrays:
        return Arrays._make(np.frombuffer(column, column.typecode) for column in self._columns)

    def code_of(self, kind: Kind) -> int:
        return self._kinds.setdefault(kind, len(self._kinds))

    def add_arrays(self, arrays: Arrays) -> None:
        for column, values in zip(self._columns, arrays, strict=True):
            column.frombytes(np.asarray(values, column.typecode).tobytes())

    def add_refs(self, lines: NDArray[np.uint32], refs: pl.Series, contents: pl.Series) -> None:
        """Note the refs of some rows. Rows may have the same number in `contents` only if they have the same cells."""
        for column, values in zip(self._refs, (lines, refs.hash().to_numpy(), contents.to_numpy()), strict=True):
            column.frombytes(np.asarray(values, column.typecode).tobytes())

    def add_row(self, row: FileRow) -> None:
        """Take a row as if no other had its ref."""
        if row.ref and not row.ref_is_made and (row.record or row.outcome or row.error_if_new):
            self._unhashed[row.line] = row.ref.encode(errors="replace").decode()
            if len(self._unhashed) >= _REFS_HASHED_AT_ONCE:
                self._hash_refs()
        self.add_together([row])

    def add_together(self, rows: Sequence[FileRow]) -> None:
        """Take all the rows of one ref."""
        settled, taken = self.settler.settle(rows)
        for row, result in zip(rows, taken.results, strict=True):
            if isinstance(result, HitrateError):
                self.bad_rows.append(BadRow(row.line, result.code, result.worded(self._spell)))
            elif row.unscored and result.status == "skipped":
                self.unscored_lines.append(row.line)
        if settled is not None:
            decision = settled.decision
            line, kind, confidence, separation, decided_at, probabilities = self._columns
            line.append(settled.row.line)
            kind.append(self.code_of(settled.kind))
            confidence.append(math.nan if decision.confidence is None else decision.confidence + 0.0)
            separation.append(math.nan if decision.separation is None else decision.separation + 0.0)
            decided_at.append(microseconds(decision.decided_at))
            probabilities.extend(settled.probabilities)

    def take_back_shared_refs(self) -> dict[int, int]:
        """Forget the rows whose ref another row may have too, and return the hash of that ref by their lines.

        Where all the rows of a ref are copies of the first, that one stays, and none is returned.
        """
        self._hash_refs()
        lines, hashes, contents = (np.frombuffer(column, column.typecode) for column in self._refs)
        self._refs = []
        ordered = np.sort(hashes)
        repeated = pl.Series(np.unique(ordered[1:][ordered[1:] == ordered[:-1]]))
        if repeated.is_empty():
            return {}
        rows = pl.DataFrame({"line": lines, "ref": hashes, "content": contents})
        rows = rows.filter(pl.col("ref").is_in(repeated.implode()))
        differ = pl.col("content").min().over("ref") != pl.col("content").max().over("ref")
        self._forget(rows.filter(differ | (pl.col("line") != pl.col("line").min().over("ref")))["line"])
        found: dict[int, int] = dict(rows.filter(differ).select("line", "ref").rows())
        self.bad_rows = [bad for bad in self.bad_rows if bad.line not in found]
        self.unscored_lines = [line for line in self.unscored_lines if line not in found]
        return found

    def _forget(self, lines: pl.Series) -> None:
        old, self._columns = self.arrays, [array(code) for code in _TYPE_CODES]
        kept = ~np.isin(old.line, lines.to_numpy(), kind="table")
        probabilities = old.probabilities[np.repeat(kept, class_counts(self.kinds, old.kind))]
        self.add_arrays(Arrays._make([*(np.asarray(column)[kept] for column in old[:-1]), probabilities]))

    def _hash_refs(self) -> None:
        lines = np.array(list(self._unhashed), np.uint32)
        self.add_refs(lines, pl.Series(list(self._unhashed.values()), dtype=pl.String), pl.Series(lines))
        self._unhashed.clear()
