"""One series' hit rate for each choice, and whether that choice may get `auto`."""

from datetime import datetime

from hitrate.domain.bins import BinQuery
from hitrate.domain.choices import key_of_choice
from hitrate.domain.errors import TooManyTables
from hitrate.domain.rows import Series
from hitrate.policy.stats.choice_guard import NO_RECORD, is_cleared
from hitrate.policy.stats.router import Router
from hitrate.reports.bins import count_tables
from hitrate.reports.models.judge_page import ChoiceLine, Guard
from hitrate.reports.stats.bin_tables import table_key
from hitrate.store.database import Transaction


def read_choice_lines(
    tx: Transaction, project: str, series: Series, router: Router, query: BinQuery, now: datetime
) -> list[ChoiceLine]:
    """Return a line for each choice, or none where there are too many for them to be labels."""
    by_choice = query.model_copy(update={"by": f"{query.by},choice"})
    try:
        counted = count_tables(tx, project, by_choice, now)
    except TooManyTables:
        return []
    keys = {name: int(value) for value, name in counted.choice_names.items() if value and value.lstrip("-").isdigit()}
    lines = [
        ChoiceLine(table=table, guard=_guard(router, keys[name] if name in keys else key_of_choice(name)))
        for key, table in counted.tables.items()
        if (name := key.split[0]) is not None and key == table_key(series, key.split, by_choice)
    ]
    return sorted(lines, key=lambda line: (line.guard != "held_back", -line.table.decisions))


def _guard(router: Router, choice_key: int) -> Guard | None:
    if choice_key in router.rules.barred_choices:
        return "always_reviewed"
    if choice_key in router.policy_state.held_choices:
        return "held_back"
    bands = router.bands
    places = {place for band in bands.all for place in bands.holding((band.lo + band.hi) / 2, choice_key)}
    proven = [place for place in places if router.is_proven(place)]
    if not proven or not router.policy_state.guarded:
        return None
    records = ((router.records(place).get(choice_key, NO_RECORD), bands.all[place].max_error) for place in proven)
    return "cleared" if any(is_cleared(*record) for record in records) else "needs_record"
