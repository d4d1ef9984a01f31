"""Reading what each cascade saved, and how far each shadow has got."""

from collections.abc import Iterable, Sequence
from typing import Any

from hitrate.cascades.models import Cascade, CascadeQuery, Cascades, CategoryJudges, MemberUse, ShadowUse, Usage
from hitrate.cascades.queries.usage import Use, count_uses, count_waiting
from hitrate.domain.access import Caller
from hitrate.judges.cascades import Member, members_of
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current


def read_cascades(ledger: Ledger, caller: Caller, query: CascadeQuery) -> Cascades:
    """Count the questions, calls and tokens of the cascades and shadows that hitrate.toml sets."""
    caller.require("read", "figures")
    judges, found = ledger.judges, []
    with read_current(ledger, caller.project, "rows") as tx:
        for category in sorted(judges.config.cascades | judges.config.shadows):
            if query.category not in (None, category):
                continue
            uses, waiting = count_uses(tx, caller.project, category, query), count_waiting(tx, caller.project, category)
            members = members_of(judges.config, judges.plan, category)
            shadows = [
                _shadow(reference, judges.plan(reference).name, uses, waiting.get(reference, 0))
                for reference in judges.config.shadows.get(category, ())
            ]
            cascade = _cascade(members, uses) if members else None
            found.append(CategoryJudges(category=category, cascade=cascade, shadows=shadows))
    return Cascades(categories=found)


def _cascade(members: Sequence[Member], uses: Sequence[Use]) -> Cascade:
    parts = []
    for member in members:
        own = _named(member.name, uses)
        answered = sum(use.rows for use in own if use.role is None and use.status == "done")
        parts.append(MemberUse(**_totals(member.reference, member.name, own), answered=answered))
    decisions, last = sum(part.answered for part in parts), parts[-1]
    spent = Usage(calls=sum(part.calls for part in parts), tokens=sum(part.tokens for part in parts))
    alone = saved = None
    if last.answered:
        scale = decisions / last.answered
        alone = Usage(calls=round(last.calls * scale), tokens=round(last.tokens * scale))
        saved = Usage(calls=alone.calls - spent.calls, tokens=alone.tokens - spent.tokens)
    return Cascade(decisions=decisions, members=parts, spent=spent, last_alone=alone, saved=saved)


def _shadow(reference: str, name: str, uses: Sequence[Use], waiting: int) -> ShadowUse:
    own = [use for use in uses if use.shadow == reference]
    return ShadowUse(**_totals(reference, name, own), agreed=sum(use.agreed for use in own), waiting=waiting)


def _named(name: str, uses: Iterable[Use]) -> list[Use]:
    # A row that failed has no fingerprint.
    return [use for use in uses if name in (use.judge, use.judge.rpartition("@")[0])]


def _totals(reference: str, name: str, uses: Sequence[Use]) -> dict[str, Any]:
    return {
        "reference": reference,
        "name": name,
        "judges": sorted({use.judge for use in uses if use.status == "done"}),
        "asked": sum(use.rows for use in uses),
        "failed": sum(use.rows for use in uses if use.status == "failed"),
        "need_best": sum(use.need_best for use in uses),
        "calls": sum(use.calls for use in uses),
        "tokens": sum(use.tokens for use in uses),
    }
