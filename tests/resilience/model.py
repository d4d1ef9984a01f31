"""The ledger's contract, written plainly and with none of its code.

Every decision has three options. An outcome says `right`, `wrong`, `void`, an option's letter, or `other`.
"""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise


@dataclass(frozen=True)
class Report:
    says: str
    correction: bool
    settles_at: datetime | None


@dataclass
class Row:
    history: list[Report] = field(default_factory=list)
    place: int | None = None
    """In the order of decisions. None while there are only outcomes."""
    category: str = ""
    score: float = 0
    has_text: bool = False

    def result(self, says):
        """A is always what was chosen."""
        return {"right": "hit", "A": "hit", "void": "void"}.get(says, "miss")

    def outcome(self, now):
        if not self.history or (self.history[-1].settles_at or now) > now:
            return "pending"
        return self.result(self.history[-1].says)

    def repeats(self, new, old):
        if old.settles_at not in (None, new.settles_at):
            return False
        if self.place is None or new.says not in ("right", "A", "wrong"):
            return new.says == old.says
        return self.result(new.says) == self.result(old.says)

    def take(self, new):
        repeated = [old for old in self.history if self.repeats(new, old)]
        last = self.history[-1] if self.history else None
        if repeated and repeated[-1] is last:
            return "duplicate"
        if new.correction:
            # A correction may go back to a first answer, but one that was made before may be a late retry.
            if any(old.correction for old in repeated):
                return "conflict"
        elif repeated:
            return "duplicate" if last.settles_at is None else "conflict"
        elif last:
            says_more = self.place is not None and last.says == "wrong" and new.says in ("B", "C", "other")
            if last.settles_at is None and not says_more:
                return "conflict"
        self.history.append(new)
        return "held" if self.place is None else "stored"


class Model:
    def __init__(self):
        self.rows: dict[str, Row] = {}
        self.specs = {"deciles": ([i / 10 for i in range(11)], "left", 0)}

    @property
    def decided(self):
        return {ref: row for ref, row in self.rows.items() if row.place is not None}

    def record(self, ref, category, score):
        row = self.rows.setdefault(ref, Row())
        if row.place is not None:
            return "duplicate" if (row.category, row.score) == (category, score) else "conflict"
        row.place, row.category, row.score, row.has_text = len(self.decided) + 1, category, score, True
        return "stored"

    def report(self, ref, report):
        row = self.rows.setdefault(ref, Row())
        return row.take(report)

    def declare(self, name, edges, closed, now):
        settled = [row.place for row in self.decided.values() if row.outcome(now) != "pending"]
        self.specs.setdefault(name, (edges, closed, max(settled, default=0)))
        return self.specs[name][:2] == (edges, closed)

    def table(self, spec, now):
        """Counts by category, bin and outcome. The void and the excluded are not shown by bin."""
        edges, closed, last_excluded = self.specs[spec]
        counts = Counter()
        for row in self.decided.values():
            outcome = "excluded" if row.place <= last_excluded else row.outcome(now)
            fits = [lo for lo, hi in pairwise(edges) if lo <= row.score <= hi]
            lo = fits[-1] if closed == "left" else fits[0]
            counts[row.category, None if outcome in ("void", "excluded") else lo, outcome] += 1
        return counts
