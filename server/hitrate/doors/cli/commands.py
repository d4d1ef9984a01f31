"""The list of commands. Each module is imported only when one of its commands is run or described."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

# By module, in the order of the help.
_COMMANDS = {
    "demo": ["demo"],
    "simulate": ["simulate"],
    "serve": ["serve"],
    "stdio": ["stdio"],
    "mcp_setup": ["config"],
    "bins": ["bins", "spec"],
    "report": ["report"],
    "importing": ["import"],
    "exporting": ["export"],
    "policy": ["policy"],
    "savings": ["savings"],
    "cascades": ["cascades"],
    "reviews": ["queue", "regrade"],
    "alerts": ["actions", "alert"],
    "check": ["check"],
    "replay": ["replay"],
    "judges": ["probe", "judge"],
    "tokens": ["token"],
    "webhook": ["webhook"],
    "audit": ["audit"],
    "text_rules": ["text"],
    "maintenance": ["migrate", "verify", "erase"],
}
_MODULES = {name: module for module, names in _COMMANDS.items() for name in names}


@cache
def commands_of(module: str) -> Mapping[str, Any]:
    parent = typer.Typer(add_completion=False)
    parent.add_typer(import_module(f"hitrate.doors.cli.{module}").app)
    return typer.main.get_group(parent).commands


class _LazyCommands(Mapping[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return commands_of(_MODULES[name])[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_MODULES)

    def __len__(self) -> int:
        return len(_MODULES)


class LazyGroup(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.commands = _LazyCommands()  # type: ignore[assignment]
