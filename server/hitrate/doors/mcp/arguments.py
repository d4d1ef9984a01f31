"""A tool's arguments as hosts really send them."""

import json
from contextlib import suppress
from typing import Any

_CONTAINERS = {"array": list, "object": dict}


def read_arguments(given: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    """Drop the optional arguments that are null, and parse the arrays and objects that came as JSON text.

    The schema decides, so a string argument stays text whatever it holds. What is malformed is left
    as it came, for the tool to refuse by name.
    """
    properties = schema["properties"]
    optional = properties.keys() - set(schema.get("required", ()))
    return {
        name: _parse(value, _containers(properties.get(name, {})))
        for name, value in given.items()
        if value is not None or name not in optional
    }


def _containers(schema: dict[str, Any]) -> tuple[type, ...]:
    """Return the kinds of array and object that an argument's schema allows."""
    kinds = [choice.get("type") for choice in schema.get("anyOf", [schema])]
    return tuple(_CONTAINERS[kind] for kind in kinds if kind in _CONTAINERS)


def _parse(value: object, containers: tuple[type, ...]) -> object:
    if isinstance(value, str) and containers:
        with suppress(ValueError, RecursionError):
            if isinstance(parsed := json.loads(value), containers):
                return parsed
    return value
