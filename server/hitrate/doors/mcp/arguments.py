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
        name: _parse(value, properties.get(name, {}).get("type"))
        for name, value in given.items()
        if value is not None or name not in optional
    }


def _parse(value: object, kind: str | None) -> object:
    if isinstance(value, str) and kind in _CONTAINERS:
        with suppress(ValueError, RecursionError):
            if isinstance(parsed := json.loads(value), _CONTAINERS[kind]):
                return parsed
    return value
