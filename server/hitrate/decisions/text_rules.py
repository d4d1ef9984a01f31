"""Moving the text rules of hitrate.toml into the ledger, where they bind every process, and lifting them."""

import logging
from collections.abc import Mapping
from dataclasses import replace

from hitrate.domain.errors import NotFound
from hitrate.domain.text_rules import EVERY_PROJECT, NO_RULE, TextRule
from hitrate.settings import CategorySettings
from hitrate.store.database import Store, Transaction
from hitrate.store.text_rules import list_text_rules, lock_text_rules, save_text_rule

log = logging.getLogger(__name__)
_FIELDS = {"store_text", "retain_text_days"}


def adopt_text_rules(store: Store, categories: Mapping[str, CategorySettings], *, may_loosen: bool = False) -> None:
    """Store the rules that the settings state. One that they leave out stays, since they may be another folder's.

    Any process can tighten a rule. With `may_loosen`, as when a server starts, a stated value replaces a stricter one.
    """

    def changes(stored: Mapping[tuple[str, str], TextRule]) -> dict[str, TextRule]:
        changed = {}
        for name, category in categories.items():
            old = stored.get((EVERY_PROJECT, name), NO_RULE)
            stated = replace(old, **category.model_dump(include=_FIELDS, exclude_unset=True))
            if (new := stated if may_loosen else old.stricter(stated)) != old:
                changed[name] = new
        return changed

    def save(tx: Transaction) -> None:
        for name, rule in changes(lock_text_rules(tx)).items():
            save_text_rule(tx, EVERY_PROJECT, name, rule)
            log.info("The ledger's text rule for the category %r is %s", name, rule)

    if categories and changes(show_text_rules(store)):
        store.write(save)


def show_text_rules(store: Store) -> dict[tuple[str, str], TextRule]:
    """Return the ledger's rules, by project and category."""
    with store.reading() as tx:
        return list_text_rules(tx)


def lift_text_rules(store: Store, category: str, project: str | None) -> None:
    """Drop a category's rule: the one for every project, or else the one that a restore brought to `project`."""
    with store.writing() as tx:
        if (project or EVERY_PROJECT, category) not in lock_text_rules(tx):
            whose = f"the project {project!r} alone" if project else "every project"
            raise NotFound(f"The category {category!r} has no text rule for {whose}. `hitrate text list` shows them.")
        save_text_rule(tx, project or EVERY_PROJECT, category, NO_RULE)
