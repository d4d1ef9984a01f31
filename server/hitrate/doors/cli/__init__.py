"""The command line."""

import io
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from hitrate.domain.errors import HitrateError
from hitrate.doors.cli import (
    alerts,
    bins,
    check,
    demo,
    exporting,
    hosts,
    importing,
    judges,
    policy,
    replay,
    report,
    reviews,
    serve,
    text_rules,
    tokens,
    upkeep,
)
from hitrate.doors.cli.output import complain

# In the order of the help. Each imports the web server, NumPy and the like only when a command needs them.
_MODULES = (
    *(demo, serve, hosts),
    *(bins, report, importing, exporting),
    *(policy, reviews, alerts, check, replay, judges),
    *(tokens, text_rules, upkeep),
)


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
    for module in _MODULES:
        cli.add_typer(module.app)
    return cli


def main(arguments: list[str] | None = None) -> None:
    # Windows redirects output in a code page that lacks most characters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_cli()(arguments, prog_name="hitrate")
    except HitrateError as error:
        complain(error.message)
        sys.exit(1)
