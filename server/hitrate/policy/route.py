"""Gives each new decision its action, and the evidence behind it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from hitrate.domain.marks import READ_WITHIN
from hitrate.domain.question import LETTERS
from hitrate.domain.rows import HISTORICAL_SOURCES, Details, Series
from hitrate.domain.specs import Spec
from hitrate.domain.tallies import Cell, Tally, WeightedTally, by_bin
from hitrate.ledger.batch import Batch
from hitrate.ledger.staged_decision import StagedDecision
from hitrate.policy.draw import draws_of, read_secret
from hitrate.policy.queries.series_state import read_policy_states
from hitrate.policy.queries.versions import find_policy
from hitrate.policy.rules import Policy, Rules
from hitrate.policy.state import SeriesPolicyState
from hitrate.policy.stats.conformal import conformal_set
from hitrate.policy.stats.router import Route, Router
from hitrate.policy.ties import is_tie
from hitrate.store.database import Transaction
from hitrate.store.specs import read_specs
from hitrate.store.tallies import read_tallies


class Routers(NamedTuple):
    policy: Policy
    by_series: dict[int, Router]
    tallies: dict[Cell, Tally]


def read_routers(
    tx: Transaction,
    project: str,
    series_by_id: Mapping[int, Series],
    specs: Mapping[str, Spec],
    now: datetime,
    *,
    counted: bool = True,
    only_hits: bool = False,
) -> Routers:
    """Loads each series' router.

    A proof gives no `auto` if it has lapsed by `now`, or is late in reading something that could count against it.
    `counted=False` skips the tallies, so the count of outcomes in `why` may be wrong.
    """
    stale_by = now - READ_WITHIN
    version, policy_states, unread_risks = read_policy_states(tx, project, series_by_id.keys(), stale_by)
    policy = find_policy(tx, project, version)
    assert policy is not None
    rules = {series.category: _rules_of(tx, project, policy, series.category) for series in series_by_id.values()}
    used = {category_rules.spec for category_rules in rules.values()}
    if not used <= specs.keys():
        specs = read_specs(tx, project)
    tallies: dict[Cell, Tally] = {}
    for name in used if counted else ():
        series_ids = [key for key, series in series_by_id.items() if rules[series.category].spec == name]
        tallies |= read_tallies(tx, series_ids, name, only_hits=only_hits)
    outcomes: Counter[int] = Counter()
    for cell, tally in tallies.items():
        outcomes[cell.series_id] += tally.n if cell.weight else 0

    routers = {}
    for key, series in series_by_id.items():
        policy_state, due_at = policy_states.get(key) or (SeriesPolicyState(), None)
        behind = due_at is not None and due_at <= stale_by
        unread_score = 1.0 if behind else unread_risks.get(key)
        category_rules = rules[series.category]
        routers[key] = Router(
            rules=category_rules,
            spec=specs[category_rules.spec],
            judge=series.judge,
            policy_state=policy_state,
            outcomes=outcomes[key],
            now=now,
            unread_score=unread_score,
        )
    return Routers(policy=policy, by_series=routers, tallies=tallies)


def _rules_of(tx: Transaction, project: str, policy: Policy, category: str) -> Rules:
    """Returns a category's rules. Each connection remembers them, since a thousand choices take a while to read."""
    known = tx.info.get(("rules", project))
    if known is None or known[0] is not policy:
        known = tx.info["rules", project] = policy, {}
    by_category: dict[str | None, Rules] = known[1]
    if (name := category if category in policy.category_rules else None) not in by_category:
        by_category[name] = policy.rules(name)
    return by_category[name]


def route(batch: Batch, staged_decisions: Sequence[StagedDecision], specs: Mapping[str, Spec]) -> None:
    """Gives an action to each live decision that has just become done, inside the batch's transaction."""
    live = [staged for staged in staged_decisions if staged.row.source not in HISTORICAL_SOURCES]
    if not live:
        return
    one_of_each = {staged.row.series_id or 0: staged.row for staged in live}
    series = {series_id: row.series for series_id, row in one_of_each.items()}
    policy, routers, tallies = read_routers(batch.tx, batch.project, series, specs, batch.now, only_hits=True)
    bins, version = by_bin(tallies), policy.version
    routes: dict[tuple[int, float | None, int, int, int | None, bool], Route] = {}
    explained: dict[tuple[int, int, str], dict[str, Any]] = {}
    draw_for = draws_of(read_secret(batch.tx), batch.project)

    @cache
    def evidence(series_id: int, index: int) -> dict[str, Any]:
        spec, fit = routers[series_id].spec, routers[series_id].fit
        found = _evidence(spec, index, bins.get(Cell(series_id, spec.name, index, False), WeightedTally()))
        return {"evidence": found, "calibrator_version": fit.version} if fit else {"evidence": found}

    for staged in live:
        row = staged.row
        details = staged.details = staged.details or Details()
        series_id, score, choice_key = row.series_id, row.score, row.choice_key
        tie = is_tie(
            confidence=row.confidence,
            separation=row.separation,
            option_count=row.option_count,
            probabilities=details.probabilities,
        )
        assert series_id is not None
        assert score is not None
        router = routers[series_id]
        index, row.calibrated = router.spec.bin_of(score), router.calibrate(score, choice_key)
        key = (series_id, row.calibrated, index, len(router.bands.holding(score, choice_key)), choice_key, tie)
        if (found := routes.get(key)) is None:
            found = routes[key] = router.route(score, choice_key, tie=tie)
        row.draw, row.policy_version = draw_for(row), version
        row.action, why, row.chance, row.owed, row.would_auto, row.spot_check = router.draw(found, choice_key, row.draw)
        if (routing := explained.get((series_id, index, why))) is None:
            routing = explained[series_id, index, why] = {"why": why, **evidence(series_id, index)}
        if details.probabilities and (fit := router.fit) and fit.conformal_floor is not None:
            ids = [option["id"] for option in details.options or ()] or LETTERS
            options = [ids[place] for place in conformal_set(details.probabilities, fit.conformal_floor)]
            routing = routing | {"conformal_set": {"coverage": router.rules.coverage, "options": options}}
        details.routing = routing


def _evidence(spec: Spec, index: int, tally: WeightedTally) -> dict[str, Any]:
    hit_rate, low, high, _ = tally.hit_rate
    return {
        "spec": spec.name,
        "lo": spec.edges[index],
        "hi": spec.edges[index + 1],
        "n": tally.counts.n,
        "sampled": any(weight != 1 for weight in tally.by_weight),
        "hit_rate": hit_rate,
        "ci_low": low,
        "ci_high": high,
    }
