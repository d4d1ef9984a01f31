"""The command line."""

import io
import sys
from typing import Annotated

import typer

from hitrate.domain.errors import HitrateError
from hitrate.doors.cli.commands import LazyGroup
from hitrate.doors.tracebacks import private_tracebacks


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"hitrate {version('hitrate')}")
        raise typer.Exit


def _root(
    _version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    """Turn a model's confidence into a measured hit rate. Start with `hitrate demo`."""


def build_cli() -> typer.Typer:
    return typer.Typer(
        cls=LazyGroup, callback=_root, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )


def main(arguments: list[str] | None = None) -> None:
    # Windows redirects output in a code page that lacks most characters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with private_tracebacks():
        try:
            build_cli()(arguments, prog_name="hitrate")
        except HitrateError as error:
            from hitrate.doors.cli.output import complain

            complain(error.message)
            sys.exit(1)
