"""How a request makes the next version of a policy."""

from collections.abc import Mapping
from dataclasses import replace

from hitrate.domain.errors import Conflict, FieldPath, Invalid, UnknownSpec
from hitrate.domain.specs import Spec
from hitrate.policy.rules import Overrides, Policy, PolicyRequest, RuleChanges, Rules

MOST_CATEGORIES = 1_000


def apply_request(policy: Policy, request: PolicyRequest, specs: Mapping[str, Spec]) -> Policy:
    """Return `policy` with the request's rules applied. The version number is left as it was."""
    if request.expected_version not in (None, policy.version):
        raise Conflict(
            f"The policy is at version {policy.version}, and not {request.expected_version}. "
            "Read it again, and check that your change still fits."
        )
    category = request.category
    overrides = overridden(policy.category_rules.get(category, {}) if category else policy.project_rules, request)
    if category is None:
        policy = replace(policy, project_rules=overrides)
    else:
        categories = {name: rules for name, rules in (policy.category_rules | {category: overrides}).items() if rules}
        if len(categories) > MOST_CATEGORIES:
            raise Invalid(f"This is past the limit of {MOST_CATEGORIES:,} categories with rules of their own.")
        policy = replace(policy, category_rules=categories)

    _check(policy.rules(category), specs, request, "")
    if request.pins:
        upper_edges = dict(specs[policy.rules(category).spec].bins)
        overrides["pins"] = [pin | {"hi": upper_edges[pin["lo"]]} for pin in overrides["pins"]]
    for name in () if category else policy.category_rules:
        _check(policy.rules(name), specs, request, f" in the category {name!r}")
    return policy


def overridden(old: Overrides, request: PolicyRequest) -> Overrides:
    """Return one level's own rules after the request."""
    sent = request.model_dump(mode="json", include=set(RuleChanges.model_fields), exclude_unset=True)
    rules = {name: value for name, value in (old | sent).items() if value is not None or name not in sent}
    if request.thresholds is not None:
        cuts = old.get("thresholds", {}) | sent["thresholds"]
        rules["thresholds"] = {name: cut for name, cut in cuts.items() if cut is not None}
        if not rules["thresholds"]:
            del rules["thresholds"]
    # The two go together, so that a category's own max_error is never shown beside the project's costs.
    if request.costs is not None:
        rules["max_error"] = request.costs.max_error
    elif request.max_error is not None:
        rules["costs"] = None
    elif "max_error" in sent or ("costs" in sent and old.get("costs")):
        rules.pop("max_error", None)
        rules.pop("costs", None)
    elif "max_error" in rules:
        rules.setdefault("costs", None)
    return rules


def _check(rules: Rules, specs: Mapping[str, Spec], request: PolicyRequest, where: str) -> None:
    if rules.spec not in specs:
        raise UnknownSpec(rules.spec, list(specs))
    cuts = rules.thresholds
    if not cuts.review_elevated <= cuts.review <= cuts.auto:
        pair = ("review", "auto") if cuts.review > cuts.auto else ("review_elevated", "review")
        sent = request.thresholds.model_fields_set if request.thresholds else set()
        low, high = (getattr(cuts, name) for name in pair)
        name, bound = (pair[0], f"at most {high:g}") if pair[0] in sent else (pair[1], f"at least {low:g}")
        raise Invalid(
            f"thresholds must rise from review_elevated to review to auto, but{where} they would be "
            f"{cuts.review_elevated:g}, {cuts.review:g} and {cuts.auto:g}.",
            fields=["thresholds"],
            complaints={("thresholds", name): f"must be {bound}, to keep the thresholds in order{where}"},
        )
    upper_edges = dict(specs[rules.spec].bins)
    pinned = set()
    for place, pin in enumerate(rules.pins):
        path: FieldPath = ("pins", place, "lo")
        if pin.lo not in upper_edges or pin.hi not in (None, upper_edges[pin.lo]):
            words = f"must be the lower edge of a bin{where}: {', '.join(f'{lo:g}' for lo in upper_edges)}"
            if "spec" in request.model_fields_set and (where or not request.pins):
                path, words = ("spec",), f"has no bin for the pin at {pin.lo:g}{where}. Change or remove that pin"
            raise Invalid(
                f"The pin at {pin.lo:g}{where} is not a bin of the spec {rules.spec!r}, whose edges are "
                f"{', '.join(f'{edge:g}' for edge in specs[rules.spec].edges)}. Send pins that are, or an empty list.",
                fields=["pins"],
                complaints={path: words},
            )
        if (pin.lo, pin.judge) in pinned:
            complaints = {path: "is pinned already for this judge"}
            raise Invalid("pins names the same bin and judge twice.", fields=["pins"], complaints=complaints)
        pinned.add((pin.lo, pin.judge))
