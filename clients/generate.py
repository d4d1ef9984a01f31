"""Writes both clients' types from the server's OpenAPI schema: `python -m clients.generate`."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from fastapi import FastAPI

from hitrate.doors.api import add_api

FOLDER = Path(__file__).resolve().parent
PYTHON_TYPES = FOLDER / "python/hitrate_client/types.py"
TYPESCRIPT_TYPES = FOLDER / "typescript/src/types.ts"

Schema = dict[str, Any]

_NOTICE = "Generated from the server's OpenAPI schema by `python -m clients.generate`. Do not edit."
_PYTHON_FLAGS = (
    "--input-file-type=openapi",
    "--output-model-type=typing.TypedDict",
    "--target-python-version=3.11",
    "--no-use-closed-typed-dict",
    "--enum-field-as-literal=all",
    "--collapse-root-models",
    "--use-schema-description",
    "--use-field-description",
    "--use-single-line-docstring",
    "--use-double-quotes",
    "--formatters=builtin",
    f"--custom-file-header=# {_NOTICE}\n# ruff: noqa\n# fmt: off",
)


def python_types(openapi: Schema) -> str:
    return _generate([sys.executable, "-m", "datamodel_code_generator", *_PYTHON_FLAGS], openapi)


def typescript_types(openapi: Schema) -> str:
    return f"// {_NOTICE}\n" + _generate(["node", str(FOLDER / "typescript/generate.js")], openapi)


def _generate(command: list[str], openapi: Schema) -> str:
    document = json.dumps(_only_types(openapi))
    return subprocess.run(command, input=document, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def _only_types(openapi: Schema) -> Schema:
    """The schema's types, and one more for each route's query: `BinsQuery`, or `PostOutcomesQuery` if not a GET."""
    schemas = dict(openapi["components"]["schemas"])
    for path, operations in openapi["paths"].items():
        for method, operation in operations.items():
            if query := [parameter for parameter in operation.get("parameters", ()) if parameter["in"] == "query"]:
                words = [method.removeprefix("get"), *re.findall("[a-z]+", path.removeprefix("/v1")), "query"]
                schemas["".join(word.title() for word in words)] = {
                    "type": "object",
                    "properties": {parameter["name"]: parameter["schema"] for parameter in query},
                    "required": [parameter["name"] for parameter in query if parameter.get("required")],
                }
    schemas = {
        name: _with_native_times(schema) if name.endswith(("Request", "Query")) else schema
        for name, schema in sorted(schemas.items())
    }
    info = {"title": "hitrate", "version": "1"}
    return {"openapi": openapi["openapi"], "info": info, "paths": {}, "components": {"schemas": schemas}}


def _with_native_times(schema: Schema) -> Schema:
    """A client also takes its language's own type wherever the server takes a time."""

    def widen(part: Schema) -> Schema:
        if part.get("format") != "date-time":
            return part
        return {"anyOf": [{"type": "string"}, {"type": "object", "customTypePath": "datetime.datetime"}]}

    widened: Schema = json.loads(json.dumps(schema), object_hook=widen)
    return widened


if __name__ == "__main__":
    app = FastAPI()
    add_api(app)
    PYTHON_TYPES.write_text(python_types(app.openapi()), encoding="utf-8")
    TYPESCRIPT_TYPES.write_text(typescript_types(app.openapi()), encoding="utf-8")
