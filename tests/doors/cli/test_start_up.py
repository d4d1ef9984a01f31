"""Commands are listed by name, and loaded when they are needed."""

import pkgutil
import subprocess
import sys
from importlib import import_module

import pytest
import typer

from hitrate.doors import cli as package
from hitrate.doors.cli.commands import commands_of

LIST_IMPORTS = """
import sys
from hitrate.doors.cli import main
try:
    main(sys.argv[1:])
finally:
    print(*sys.modules)
"""


def test_the_list_holds_every_command_that_a_module_defines():
    modules = [module.name for module in pkgutil.iter_modules(package.__path__)]
    with_commands = [name for name in modules if hasattr(import_module(f"{package.__name__}.{name}"), "app")]
    defined = {name: command for module in with_commands for name, command in commands_of(module).items()}
    assert dict(typer.main.get_command(package.build_cli()).commands) == defined


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--version"], {"hitrate.settings", "sqlalchemy", "rich"}),
        (["config", "cursor"], {"sqlalchemy", "numpy", "fastapi", "mcp"}),
        (["token", "--help"], {"numpy", "fastapi", "mcp", "openpyxl"}),
    ],
)
def test_a_command_leaves_other_commands_libraries_alone(arguments, unwanted):
    loaded = subprocess.check_output([sys.executable, "-c", LIST_IMPORTS, *arguments], text=True).split()
    assert "typer" in loaded
    assert unwanted & set(loaded) == set()
