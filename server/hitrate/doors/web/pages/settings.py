"""Bin specs and the policy. A change to the policy is tried before it can be applied."""

import json
import re
from typing import Any

from fastapi import APIRouter, Response

from hitrate.decisions.search import list_names
from hitrate.domain.errors import Conflict, Invalid, UnknownSpec
from hitrate.domain.fields import parse
from hitrate.domain.filters import CategoryFilter
from hitrate.domain.specs import SpecRequest
from hitrate.doors.errors import status_of
from hitrate.doors.web.policy_form import changes_in, fields_of, number, pin_rows
from hitrate.doors.web.responses import page, see_other
from hitrate.doors.web.templating import link
from hitrate.doors.web.visits import Form, Visit, Visitor
from hitrate.policy.change import put_policy
from hitrate.policy.models import PolicyView
from hitrate.policy.read import get_policy
from hitrate.policy.rules import PolicyQuery, PolicyRequest
from hitrate.reports.specs import declare_spec, list_specs

router = APIRouter(prefix="/settings")


class SettingsQuery(CategoryFilter):
    saved: bool = False


@router.get("")
def show_policy(visit: Visitor) -> Response:
    return _policy_page(visit, _policy(visit), {})


@router.post("")
def change_policy(visit: Visitor, form: Form) -> Response:
    """Try a change to the policy, or apply one that was tried.

    The page of a dry run holds the change in a form of its own, so exactly what was tried is applied.
    """
    visit.caller.require("admin")
    policy = _policy(visit)
    try:
        if "change" in form:
            put_policy(visit.ledger, visit.caller, _tried_change(form, policy))
            return see_other(link("/settings", category=policy.category, saved=True))
        changes = changes_in(form, policy) | {"category": policy.category}
        tried = put_policy(visit.ledger, visit.caller, parse(PolicyRequest, changes | {"dry_run": True}))
    except (Conflict, Invalid, UnknownSpec) as error:
        return _policy_page(visit, policy, form, status_of(error), problem=error.message)
    old, new = fields_of(policy), fields_of(tried)
    differences = [(name, old.get(name), new.get(name)) for name in old | new if old.get(name) != new.get(name)]
    return _policy_page(visit, policy, form, trial=tried.dry_run, differences=differences, change=json.dumps(changes))


@router.get("/specs")
def show_specs(visit: Visitor) -> Response:
    return _specs_page(visit, {})


@router.post("/specs")
def declare(visit: Visitor, form: Form) -> Response:
    edges = [number(edge) for edge in re.findall(r"[^\s,;]+", form.get("edges", ""))]
    try:
        wanted = parse(SpecRequest, form | {"name": form.get("name", "").strip(), "edges": edges})
        declare_spec(visit.ledger, visit.caller, wanted)
    except (Conflict, Invalid) as error:
        return _specs_page(visit, form, error.message, status_of(error))
    return see_other("/settings/specs")


def _policy(visit: Visit) -> PolicyView:
    return get_policy(visit.ledger, visit.caller, PolicyQuery(category=visit.query(SettingsQuery).category))


def _tried_change(form: dict[str, str], policy: PolicyView) -> PolicyRequest:
    if form.get("version") != str(policy.version):
        raise Conflict("The policy has changed since that dry run. Try the change again.")
    try:
        return parse(PolicyRequest, json.loads(form["change"]))
    except (ValueError, RecursionError):
        raise Invalid("change must be the one that a dry run gave.") from None


def _policy_page(visit: Visit, policy: PolicyView, form: dict[str, str], status: int = 200, **shown: Any) -> Response:
    fields = fields_of(policy) | form
    values = {
        "query": visit.query(SettingsQuery),
        "policy": policy,
        "fields": fields,
        "pins": pin_rows(fields),
        "specs": list_specs(visit.ledger, visit.caller).specs,
        "names": list_names(visit.ledger, visit.caller),
        "problem": None,
        "trial": None,
    }
    return page(visit, "policy", status, **values | shown)


def _specs_page(visit: Visit, form: dict[str, str], problem: str | None = None, status: int = 200) -> Response:
    return page(visit, "specs", status, specs=list_specs(visit.ledger, visit.caller).specs, form=form, problem=problem)
