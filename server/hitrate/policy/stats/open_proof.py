"""Taking a series' proofs from one row to the next. The server and the dry run both do it here."""

from collections.abc import Mapping

from hitrate.policy.bands import Bands
from hitrate.policy.state import Alarm, Detector, Proof, ProofRow, Thinning
from hitrate.policy.stats.choice_guard import NO_RECORD, errs_too_often, is_cleared, pack, record_after, unpack
from hitrate.policy.stats.sequential_test import ALARM, SECOND_START, prover_for

WHOLE_BAND = 0
"""The key in `rising` of the band's own detector."""
_THINNING_ROWS = 200
_QUIET = Detector()


class OpenProof:
    """A `Proof` while it reads rows. `Proof` explains the fields."""

    def __init__(self, proofs: "OpenProofs", place: int, proof: Proof) -> None:
        self._proofs, self._place = proofs, place
        self._prover = prover_for(proofs.bands.all[place].max_error)
        self.hits, self.misses, self.pending, self.starts = proof.hits, proof.misses, proof.pending, proof.starts
        self.proven, self.alarm, self.waiting_on = proof.proven, proof.alarm, proof.waiting_on
        self.thinning, self.auto_from, self.unnamed = proof.thinning, proof.auto_from, proof.unnamed
        self.owed_detector, self.reported_detector = proof.owed_detector, proof.reported_detector
        self.rising, self.records = dict(proof.rising), dict(unpack(proof.records))
        self._cleared = sum(is_cleared(record, self._prover.max_error) for record in self.records.values())
        self.test_from_hits = 0
        """It cannot reach its threshold with fewer hits, so the e-value need not be worked out."""
        self.turned = False
        """Whether it was proven or lost in the rows read so far."""
        self.first_pending: str | None = None

    def closed(self) -> Proof:
        return Proof(
            hits=self.hits,
            misses=self.misses,
            proven=self.proven,
            auto_from=self.auto_from,
            unnamed=self.unnamed,
            waiting_on=self.waiting_on,
            pending=self.pending,
            starts=self.starts,
            thinning=self.thinning,
            owed_detector=self.owed_detector,
            reported_detector=self.reported_detector,
            rising=tuple(sorted(self.rising.items())),
            alarm=self.alarm,
            records=pack(self.records),
        )

    def take(self, row: ProofRow, hit: bool | None) -> None:
        """Reads the band's next row, in the order in which the server took them."""
        drawn, key, max_error = self._thin(row), row.choice_key, self._prover.max_error
        self.unnamed = key is None
        record = NO_RECORD if key is None else self.records.get(key, NO_RECORD)
        cleared = is_cleared(record, max_error)
        # The rows of a choice that is held back would take auto from the others, or hide their fall.
        held = key is not None and self._cleared > 0 and (errs_too_often(record, max_error) or not row.would_auto)
        held = held and not cleared
        if row.would_auto:
            self.auto_from = min(self.auto_from or row.score, row.score)
        # Not `would_auto` alone: rows that were routed before the proof was known, or by a pin, can show a fall too.
        watched = row.score >= self.auto_from
        if key is not None and (watched if cleared else row.owed):
            after = record_after(record, hit, self._prover, owed=row.owed)
            # In a band that is not proven, a choice has no auto to lose.
            self.records[key] = after._replace(lost=False) if after.lost and cleared and not self.proven else after
            self._cleared += is_cleared(after, max_error) - cleared
            if cleared and self._cleared and not is_cleared(after, max_error):
                # This choice's misses are accounted for, and would leave the others one miss from an alarm.
                self.owed_detector = _lowered(self.owed_detector, record.owed_level)
                self.reported_detector = _lowered(self.reported_detector, record.reported_level)
                held = True
            if cleared and self.proven and row.owed and hit is not None:
                self._rise(key, miss=not hit)
        if not self.proven:
            if drawn:
                # Nobody owes the outcome of a row whose chance was below the proof's, so it could be a miss.
                self.count(hit if row.owed else False, row.job_id)
        elif watched and not held:
            self._watch(hit, owed=row.owed)

    def count(self, hit: bool | None, job_id: str) -> None:
        """Adds a row to a proof that is not yet proven. A pending one is read as a miss."""
        if hit is None:
            self.pending += 1
            self.waiting_on, self.first_pending = self.waiting_on or job_id, self.first_pending or job_id
        elif hit:
            self.hits += 1
        else:
            self.misses += 1
        against = self.misses + self.pending
        if self.hits + against == SECOND_START << len(self.starts):
            self.starts += (against,)
        if hit and self.hits >= self.test_from_hits:
            short = self._prover.hits_short(self.hits, against, self.starts, self._proofs.threshold(self._place))
            self.test_from_hits = self.hits + short
            if not short:
                self.proven, self.turned, self.alarm, self.waiting_on = True, True, None, None
                self._proofs.pass_share_down()

    def _thin(self, row: ProofRow) -> bool:
        """Returns whether the row is drawn at the proof's chance, which earlier rows alone have set."""
        if row.draw is None:
            return True
        chance, rows, next_chance = self.thinning
        if row.chance <= chance:
            if rows or row.chance < chance:
                self.thinning = Thinning(row.chance)
        elif rows + 1 < _THINNING_ROWS:
            self.thinning = Thinning(chance, rows + 1, min(next_chance, row.chance))
        else:
            self.thinning = Thinning(min(next_chance, row.chance))
        return row.draw < chance

    def _rise(self, key: int, *, miss: bool) -> None:
        if level := self._prover.detect(self.rising.pop(key, 0.0), miss):
            self.rising[key] = min(level, ALARM)

    def _watch(self, hit: bool | None, *, owed: bool) -> None:
        miss = hit is False
        if owed:
            self.owed_detector = self._detect(self.owed_detector, miss)
            if hit is not None:
                self._rise(WHOLE_BAND, miss=miss)
        self.reported_detector = self._detect(self.reported_detector, miss)
        for detector in (self.owed_detector, self.reported_detector) if miss else ():
            if detector.level >= ALARM:
                self.alarm = Alarm(detector.misses, detector.rows, owed=detector is self.owed_detector)
                self.hits = self.misses = self.pending = self.test_from_hits = 0
                self.proven, self.turned, self.starts, self.rising, self.auto_from = False, True, (), {}, 0.0
                self.owed_detector = self.reported_detector = _QUIET
                return

    def _detect(self, detector: Detector, miss: bool) -> Detector:
        level = (miss or detector.level) and self._prover.detect(detector.level, miss)
        return Detector(level, detector.misses + miss, detector.rows + 1) if level else _QUIET


def _lowered(detector: Detector, by: float) -> Detector:
    return detector._replace(level=detector.level - by) if detector.level > by else _QUIET


class OpenProofs(dict[int, OpenProof]):
    """A series' proofs by the place of their band, each opened when it is first needed."""

    def __init__(self, bands: Bands, entering: Mapping[int, Proof]) -> None:
        self.bands, self._entering = bands, entering

    def __missing__(self, place: int) -> OpenProof:
        proof = self[place] = OpenProof(self, place, self._entering.get(place, Proof()))
        return proof

    def threshold(self, place: int) -> float:
        return self.bands.threshold(place, lambda above: self[above].proven)

    def pass_share_down(self) -> None:
        for proof in self.values():
            proof.test_from_hits = 0
