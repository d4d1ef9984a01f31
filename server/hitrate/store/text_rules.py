"""Reading and writing the text rules, which every process on a ledger obeys."""

from sqlalchemy import bindparam, delete, insert, or_, select

from hitrate.domain.text_rules import EVERY_PROJECT, NO_RULE, TextRule
from hitrate.store.database import Transaction, lock
from hitrate.store.tables.text_rules import text_rules

_ALL = select(text_rules).order_by(text_rules.c.category, text_rules.c.project)
_IN_PROJECT = _ALL.where(or_(text_rules.c.project == EVERY_PROJECT, text_rules.c.project == bindparam("project")))


def list_text_rules(tx: Transaction) -> dict[tuple[str, str], TextRule]:
    """Return every rule as it is stored, by project and category."""
    return {(project, category): TextRule(*rule) for project, category, *rule in tx.execute(_ALL)}


def read_text_rules(tx: Transaction, project: str) -> dict[str, TextRule]:
    """Return the rules in force in a project, by category."""
    rules: dict[str, TextRule] = {}
    for _, category, *rule in tx.execute(_IN_PROJECT, {"project": project}):
        rules[category] = rules.get(category, NO_RULE).stricter(TextRule(*rule))
    return rules


def lock_text_rules(tx: Transaction) -> dict[tuple[str, str], TextRule]:
    """Return every rule, and keep others from changing any until the transaction ends."""
    lock(tx, "text rules")
    return list_text_rules(tx)


def save_text_rule(tx: Transaction, project: str, category: str, rule: TextRule) -> None:
    """Replace a rule. Call `lock_text_rules` first."""
    tx.execute(delete(text_rules).where(text_rules.c.project == project, text_rules.c.category == category))
    if rule != NO_RULE:
        values = {"store_text": rule.store_text, "retain_text_days": rule.retain_text_days}
        tx.execute(insert(text_rules).values(project=project, category=category, **values))


def tighten_text_rule(tx: Transaction, project: str, category: str, rule: TextRule) -> None:
    """Add a promise to whatever the project has promised already."""
    save_text_rule(tx, project, category, lock_text_rules(tx).get((project, category), NO_RULE).stricter(rule))
