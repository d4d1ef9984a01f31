"""The command line. Each module that has an `app` adds its commands."""

import importlib
import pkgutil
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from hitrate.domain.errors import HitrateError
from hitrate.doors.cli.output import complain


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"hitrate {version('hitrate')}")
        raise typer.Exit


def _root(
    _version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    """Turn a model's confidence into a measured hit rate. Start with `hitrate demo`."""


def build_cli() -> typer.Typer:
    cli = typer.Typer(callback=_root, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    for module in pkgutil.iter_modules(__path__):
        if app := getattr(importlib.import_module(f"{__name__}.{module.name}"), "app", None):
            cli.add_typer(app)
    return cli


def main(arguments: list[str] | None = None) -> None:
    try:
        build_cli()(arguments, prog_name="hitrate")
    except HitrateError as error:
        complain(error.message)
        sys.exit(1)
