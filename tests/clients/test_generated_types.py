"""The clients' types are the server's, and the clients are one another's equals."""

import ast
import re

from clients import generate
from hitrate_client import AsyncClient, Client
from tests.support.common import ROOT
from tests.support.node import node_folder

ADVICE = "The OpenAPI schema has changed. Run `python -m clients.generate`."


def test_the_python_types_are_the_servers(http):
    fresh = generate.python_types(http.get("/openapi.json").json())
    # Trees are compared, so that a generator that only wraps lines differently fails nothing.
    same = ast.dump(ast.parse(fresh)) == ast.dump(ast.parse(generate.PYTHON_TYPES.read_text(encoding="utf-8")))
    assert same, ADVICE


def test_the_typescript_types_are_the_servers(http):
    node_folder("clients/typescript")
    fresh = generate.typescript_types(http.get("/openapi.json").json())
    same = fresh == generate.TYPESCRIPT_TYPES.read_text(encoding="utf-8")
    assert same, ADVICE


def test_all_three_clients_have_the_same_methods():
    source = (ROOT / "clients/typescript/src/client.ts").read_text(encoding="utf-8")
    names = re.findall(r"^  (?:async )?(\w+)\(.*Promise", source, re.MULTILINE)
    typescript = {re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", name) for name in names}
    for client, closing in [(Client, "close"), (AsyncClient, "aclose")]:
        assert {name for name in vars(client) if not name.startswith("_")} - {closing} == typescript
