"""Bin specs and the policy. A change to the policy is tried before it can be applied."""

import re
from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Response

from hitrate.decisions.search import list_names
from hitrate.domain.errors import Conflict, Invalid, UnknownSpec
from hitrate.domain.fields import Name, Request, parse
from hitrate.domain.filters import CategoryFilter
from hitrate.domain.specs import SpecRequest
from hitrate.doors.errors import status_of
from hitrate.doors.web.field_problems import field_problems
from hitrate.doors.web.policy_fields import FIELDS, LISTS, read_number, texts_of
from hitrate.doors.web.policy_form import Difference, PolicyForm, differences, own_fields, own_rules
from hitrate.doors.web.responses import page, see_other
from hitrate.doors.web.templating import link
from hitrate.doors.web.visits import Form, Visit, Visitor
from hitrate.policy.change import put_policy
from hitrate.policy.rule_changes import overridden
from hitrate.policy.rules import DEFAULT_POLICY, Policy
from hitrate.policy.stored_rules import get_stored_policy
from hitrate.reports.specs import declare_spec, list_specs

router = APIRouter(prefix="/settings")


class SettingsQuery(CategoryFilter):
    saved: int | None = None
    """The version that was just saved."""


class SpecsQuery(Request):
    declared: Name | None = None


class Origin(Request):
    """Which rules a posted form was showing, and which it is meant for."""

    version: int
    shown: Name | None = None
    category: Name | None = None


@router.get("")
def show_policy(visit: Visitor) -> Response:
    query, policy = visit.query(SettingsQuery), get_stored_policy(visit.ledger, visit.caller)
    form = PolicyForm.of(policy, query.category)
    return _policy_page(visit, policy, query.category, form, saved=query.saved == policy.version)


@router.post("")
def change_policy(visit: Visitor, form: Form) -> Response:
    """Try the form's edits on the scope that it names, or apply them if they are exactly those that were tried."""
    if "show" not in form:
        visit.caller.require("admin")
    origin = parse(Origin, {name: form[name] for name in Origin.model_fields if form.get(name)})
    category, seen = origin.category, get_stored_policy(visit.ledger, visit.caller, origin.version)
    shown, stored = PolicyForm.of(seen, origin.shown), PolicyForm.of(seen, category)
    edited = shown.filled_in(form).moved(shown, onto=stored)
    if "show" in form and edited == stored:
        return see_other(link("/settings", category=category))
    try:
        request = edited.request(stored, category=category, expected_version=seen.version)
        change = request.model_dump_json(exclude_unset=True)
        if "apply" in form and form["apply"] == change:
            saved = put_policy(visit.ledger, visit.caller, request)
            return see_other(link("/settings", category=category, saved=saved.version))
        tried = put_policy(visit.ledger, visit.caller, request.model_copy(update={"dry_run": True}))
    except Conflict as error:
        policy = get_stored_policy(visit.ledger, visit.caller)
        edited = edited.moved(stored, onto=PolicyForm.of(policy, category))
        return _policy_page(visit, policy, category, edited, status_of(error), missed=_missed(seen, policy, category))
    except UnknownSpec as error:
        return _policy_page(visit, seen, category, edited, status_of(error), problems={"spec": error.message})
    except Invalid as error:
        return _policy_page(visit, seen, category, edited, status_of(error), problems=edited.problems(error))
    own = own_rules(seen, category)
    listed = differences(seen.rules(category), own, tried, overridden(own, request))
    trial = {"trial": tried.dry_run, "differences": listed, "change": change, "tried_again": "apply" in form}
    return _policy_page(visit, seen, category, edited, 200, **trial)


@router.get("/specs")
def show_specs(visit: Visitor) -> Response:
    return _specs_page(visit, {}, {})


@router.post("/specs")
def declare(visit: Visitor, form: Form) -> Response:
    visit.caller.require("admin")
    edges = [read_number(edge) for edge in re.findall(r"[^\s,;]+", form.get("edges", ""))]
    wanted = {"name": form.get("name", "").strip(), "edges": edges, "closed": form.get("closed", "left")}
    try:
        spec = declare_spec(visit.ledger, visit.caller, parse(SpecRequest, wanted))
    except Conflict as error:
        return _specs_page(visit, form, {"name": error.message}, status_of(error))
    except Invalid as error:
        return _specs_page(visit, form, _spec_problems(error), status_of(error))
    return see_other(link("/settings/specs", declared=spec.name))


def _missed(seen: Policy, policy: Policy, category: str | None) -> list[Difference]:
    """Return what has changed in a scope's rules since the version that a form showed."""
    return differences(
        seen.rules(category), own_rules(seen, category), policy.rules(category), own_rules(policy, category)
    )


def _policy_page(
    visit: Visit, policy: Policy, category: str | None, form: PolicyForm, status: int = 200, **shown: Any
) -> Response:
    values = {
        "policy": policy,
        "category": category,
        "form": form,
        "rule_fields": FIELDS,
        "rule_lists": LISTS,
        "own": own_fields(own_rules(policy, category)),
        "project_own": own_fields(policy.project_rules) | policy.project_rules.keys() if category else (),
        "in_force": texts_of(policy.rules(category)),
        "inherited": texts_of((policy if category else DEFAULT_POLICY).rules(None)),
        "specs": [spec.name for spec in list_specs(visit.ledger, visit.caller).specs],
        "names": list_names(visit.ledger, visit.caller),
        "problems": {},
        "saved": False,
        "missed": None,
        "trial": None,
    }
    return page(visit, "policy", status, **values | shown)


def _spec_problems(error: Invalid) -> dict[str, str]:
    """Return an error's sentences by field. One about a single edge says which, since they share a field."""
    complaints = {
        path: f"edge {int(path[1]) + 1} {words}" if path[1:] else words for path, words in error.complaints.items()
    }
    return field_problems(Invalid(error.message, complaints=complaints), "edges" if complaints else "name")


def _specs_page(visit: Visit, form: Mapping[str, str], problems: Mapping[str, str], status: int = 200) -> Response:
    specs, declared = list_specs(visit.ledger, visit.caller).specs, visit.query(SpecsQuery).declared
    return page(visit, "specs", status, specs=specs, declared=declared, form=form, problems=problems)
