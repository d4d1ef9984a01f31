"""The policy's form for the project or one category, and the request that its edits make.

A field holds only what is set at that level, so a blank one inherits.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any, NamedTuple, Self

from hitrate.domain.errors import FieldPath, Invalid
from hitrate.domain.fields import parse
from hitrate.doors.web.field_problems import field_problems
from hitrate.doors.web.policy_fields import (
    FIELDS,
    LISTS,
    Row,
    one_line,
    read_labels,
    read_number,
    row_words,
    rows_of,
    texts_of,
)
from hitrate.policy.rules import Overrides, Policy, PolicyRequest, Rules

_ERROR_LIMIT = ("max_error", "gain", "loss")
_FLAGS = {"yes": True, "no": False}


class Entries(NamedTuple):
    """What the form holds for a list."""

    rows: list[Row]
    use: str = ""
    """Blank for the rows, `inherit` for the project's list, or `none` for an empty one in place of the project's."""


class Difference(NamedTuple):
    label: str
    old: str
    new: str


@dataclass(frozen=True, slots=True)
class PolicyForm:
    values: dict[str, str]
    lists: dict[str, Entries]

    @classmethod
    def of(cls, policy: Policy, category: str | None) -> Self:
        """Return the form as it is first shown. A list starts with its inherited rows, so that adding keeps them."""
        own, rules = own_rules(policy, category), policy.rules(category)
        names = own_fields(own)
        return cls(
            {name: text if name in names else "" for name, text in texts_of(rules).items()},
            {
                name: Entries(rows, "none" if category and own.get(name) in ([], {}) else "")
                for name, rows in rows_of(rules).items()
            },
        )

    def filled_in(self, sent: Mapping[str, str]) -> "PolicyForm":
        """Return this form with what was posted. A field that was not posted stays as it is."""
        return PolicyForm(
            {name: one_line(sent.get(name, value)) for name, value in self.values.items()},
            {name: _sent_entries(sent, name, entries) for name, entries in self.lists.items()},
        )

    def moved(self, shown: "PolicyForm", onto: "PolicyForm") -> "PolicyForm":
        """Return `onto` with the edits that were made to `shown`, and no others."""
        edited = {name for name in FIELDS if self.values[name] != shown.values[name]}
        edited.update(_ERROR_LIMIT if edited.intersection(_ERROR_LIMIT) else ())
        return PolicyForm(
            onto.values | {name: self.values[name] for name in edited},
            onto.lists | {name: entries for name, entries in self.lists.items() if entries != shown.lists[name]},
        )

    def request(self, stored: "PolicyForm", **more: object) -> PolicyRequest:
        """Return the request that turns the rules of `stored` into these, or raise `Invalid` with every fault."""
        complaints = dict(self._contradictions(stored))
        try:
            request = parse(PolicyRequest, self._changes(stored) | more)
        except Invalid as error:
            if not complaints:
                raise
            complaints = {path: words for path, words in error.complaints.items() if path} | complaints
        if complaints:
            raise Invalid("The form's fields contradict each other.", complaints=complaints)
        return request

    def problems(self, error: Invalid) -> dict[str, str]:
        """Return an error's sentences by field, in the order of the page."""
        problems = field_problems(error, "loss" if self.values["loss"] else "category", self._field_at)
        order = ["category", *FIELDS]
        for name, shape in LISTS.items():
            places = range(len(self.lists[name].rows) + 1)
            order += [f"{name}_use", *(f"{shape.row}_{place}_{part}" for place in places for part in shape.parts)]
        return {name: problems[name] for name in order if name in problems}

    def _changes(self, stored: "PolicyForm") -> dict[str, Any]:
        values = {
            name: read_number(text) if FIELDS[name].is_number else text or None for name, text in self.values.items()
        }
        changes: dict[str, Any] = {}
        for name, field in FIELDS.items():
            if self.values[name] == stored.values[name]:
                continue
            if field.group == "costs":
                changes["costs"] = {part: values[part] for part in ("gain", "loss") if self.values[part]} or None
            elif field.group:
                changes.setdefault(field.group, {})[name] = values[name]
            else:
                changes[name] = _FLAGS.get(self.values[name], values[name]) if name == "allow_auto" else values[name]
        for name, entries in self.lists.items():
            if entries != stored.lists[name]:
                changes[name] = _list_value(name, entries)
        return changes

    def _contradictions(self, stored: "PolicyForm") -> Iterator[tuple[FieldPath, str]]:
        if self.values["max_error"] and (self.values["gain"] or self.values["loss"]):
            yield ("max_error",), "give either this, or a gain and a loss. Blank the one that you don’t want"
        for name, (rows, use) in self.lists.items():
            if use and rows and rows != stored.lists[name].rows:
                yield (name, "use"), "this would ignore the rows that you changed. Choose “The rows below” to keep them"
        seen = set()
        for place, row in enumerate(self.lists["choices"].rows):
            if row["name"] in seen:
                yield ("choices", place, "name"), "this choice has a row already"
            seen.add(row["name"])

    def _field_at(self, path: FieldPath) -> str:
        rule, place, part = (*path, None, None)[:3]
        if rule in LISTS:
            name = str(rule)
            if place == "use" and part is None:
                return f"{name}_use"
            if isinstance(place, str):
                place = [row["name"] for row in self.lists[name].rows].index(place)
            shape = LISTS[name]
            return f"{shape.row}_{place or 0}_{part if part in shape.parts else next(iter(shape.parts))}"
        return next((str(name) for name in (place, rule) if name in FIELDS), "category")


def own_rules(policy: Policy, category: str | None) -> Overrides:
    """Return the rules that are set for the category itself, or else for the project."""
    return policy.category_rules.get(category, {}) if category else policy.project_rules


def own_fields(own: Overrides) -> set[str]:
    """Return the names of the fields and lists that a level's own rules fill."""
    names = {*own, *own.get("thresholds", ()), *(own.get("costs") or ())}
    return names - {"max_error"} if own.get("costs") else names


def differences(old: Rules, old_own: Overrides, new: Rules, new_own: Overrides) -> list[Difference]:
    """Return each rule whose value differs, or that is inherited on only one side."""
    before, after = _described(old, old_own), _described(new, new_own)
    return [Difference(label, before[label], after[label]) for label in before if before[label] != after[label]]


def _described(rules: Rules, own: Overrides) -> dict[str, str]:
    names = own_fields(own) | own.keys()
    texts = texts_of(rules) | {
        name: "; ".join(row_words(name, row) for row in rows) for name, rows in rows_of(rules).items()
    }
    return {
        (FIELDS.get(name) or LISTS[name]).label: (text or "none") + ("" if name in names else " (inherited)")
        for name, text in texts.items()
    }


def _sent_entries(sent: Mapping[str, str], name: str, shown: Entries) -> Entries:
    shape = LISTS[name]
    prefixes = (f"{shape.row}_{place}_" for place in count())
    posted = list(takewhile(lambda prefix: prefix + next(iter(shape.parts)) in sent, prefixes))
    rows = [
        {part: one_line(sent.get(prefix + part, "")) for part in shape.parts}
        for prefix in posted
        if f"{prefix}remove" not in sent
    ]
    filled = [row for row in rows if any(row.values())]
    return Entries(filled if posted else shown.rows, sent.get(f"{name}_use", shown.use))


def _list_value(name: str, entries: Entries) -> object:
    if entries.use != "none" and (entries.use or not entries.rows):
        return None
    rows = [] if entries.use else entries.rows
    if name == "choices":
        return {row["name"]: _entry(row | {"name": ""}) for row in rows}
    return [_entry(row) for row in rows]


def _entry(row: Row) -> dict[str, object]:
    return {part: _part_value(part, text) for part, text in row.items() if text}


def _part_value(part: str, text: str) -> object:
    if part in ("lo", "max_error", "hit_from", "hit_to"):
        return read_number(text)
    if part in ("hit_labels", "miss_labels"):
        return read_labels(text)
    return _FLAGS.get(text, text) if part in ("allow_auto", "earns") else text
