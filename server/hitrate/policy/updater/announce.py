"""The alerts for bands that have begun or ceased to give `auto`."""

from collections.abc import Iterator
from typing import NamedTuple

from hitrate.alerts.models import AlertKind
from hitrate.domain.rows import Series
from hitrate.policy.bands import Band
from hitrate.policy.rules import LAPSE
from hitrate.policy.state import Announced
from hitrate.policy.stats.reasons import percent
from hitrate.policy.stats.router import Router


class Turn(NamedTuple):
    kind: AlertKind
    band: Announced
    text: str


def automating(router: Router) -> dict[Announced, int]:
    """Returns the places of the widest bands whose proofs give a typical decision `auto`."""
    found: dict[Announced, int] = {}
    for place, band in enumerate(router.bands.all):
        covered = any(covers(wider, _named(band)) for wider in found)
        if not covered and router.is_proven(place) and router.route_bin(place).earned_in == place:
            found[_named(band)] = place
    return found


def covers(outer: Announced, inner: Announced) -> bool:
    return outer[2:] == inner[2:] and outer[0] <= inner[0] and inner[1] <= outer[1]


def turns(series: Series, router: Router, now_automating: dict[Announced, int]) -> Iterator[Turn]:
    """Yields the alerts for what has changed since the state's `announced`."""
    before = router.policy_state.announced
    places = {_named(band): place for place, band in enumerate(router.bands.all)}
    for name in before:
        if not any(covers(band, name) for band in now_automating):
            kept = "".join(f" It keeps auto from {band[0]:g} up." for band in now_automating if covers(name, band))
            yield Turn("auto_lost", name, f"{_title(series, name)} {_loss(router, places.get(name))}{kept}")
    for name, place in now_automating.items():
        if not any(covers(band, name) for band in before):
            proof, rate = router.proof(place), percent(router.bands.all[place].max_error)
            evidence = f"{proof.hits + proof.misses:,} outcomes prove that it errs at most {rate}"
            yield Turn("auto_earned", name, f"{_title(series, name)} has earned auto: {evidence}.")


def lost_choices(series: Series, router: Router, now_automating: dict[Announced, int]) -> dict[int, str]:
    """Returns an alert's text for each choice whose own detector took its `auto`, in a band that keeps it."""
    held = set(router.policy_state.held_choices)
    return {
        key: f"{_title(series, name)} has lost auto for one choice: its own misses rose well past "
        f"{percent(router.bands.all[place].max_error)}. The others keep it. The bin table by choice shows which."
        for name, place in now_automating.items()
        for key, record in router.records(place).items()
        if record.lost and key in held
    }


def _named(band: Band) -> Announced:
    return (band.lo, band.hi) if band.choice_key is None else (band.lo, band.hi, band.choice_key)


def _title(series: Series, name: Announced) -> str:
    version = f" (version {series.version})" if series.version else ""
    choice = ", for a choice with its own max_error," if name[2:] else ""
    return f"{series.category} / {series.judge}{version}, {series.scale} {name[0]:g} to {name[1]:g}{choice}"


def _loss(router: Router, place: int | None) -> str:
    if place is None:
        return "has lost auto: the policy has another spec, or other rules for choices."
    state, proof = router.bin(place), router.proof(place)
    if router.rules.pinned(router.spec.edges[router.bands.all[place].bin], router.judge) == "auto":
        return "has auto by an admin's pin, and no longer by its proof."
    counts = f"{proof.misses:,} of its {proof.hits + proof.misses:,} outcomes count against it"
    if proof.proven:
        run = max(proof.owed_detector, proof.reported_detector)
        lately = f" Lately {run.misses:,} of {run.rows:,} counted against it." if run.rows else ""
        return f"has lost auto, though its proof stands.{lately} {router.route_bin(place).why}"
    if state.after_lapse and state.last_outcome_at is None:
        cause = f"its proof lapsed after {LAPSE.days} days with no outcome"
    elif router.policy_state.reworked == "upgrade":
        cause = f"this release works proofs out by new rules, which it does not pass yet: {counts}"
    elif router.policy_state.reworked == "rules":
        cause = f"the policy changed, and it is not proven under the new rules: {counts}"
    elif alarm := proof.alarm:
        rows = "decisions that owed an outcome" if alarm.owed else "automated decisions, by outcomes sent unasked"
        cause = f"its misses rose to {alarm.misses:,} of {alarm.rows:,} {rows}, so its proof starts again"
    elif state.after_seq > router.spec.after_seq and not proof.hits + proof.misses:
        cause = "an admin restarted its proof"
    else:
        cause = f"its proof no longer stands, after a correction or a restart: {counts}"
    checks = f", of which {state.overdue_spot_checks:,} are spot checks" if state.overdue_spot_checks else ""
    overdue = f" Overdue outcomes count as misses, and it has {state.overdue:,}{checks}." if state.overdue else ""
    return f"has lost auto: {cause}.{overdue}"
