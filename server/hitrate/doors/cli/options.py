"""What commands share: their common flags, and the ledger that they open."""

import functools
import inspect
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from pydantic import BaseModel
from typer.core import TyperCommand

from hitrate.domain.access import SCOPES, Caller, NewToken
from hitrate.domain.fields import parse
from hitrate.ledger.context import Ledger
from hitrate.settings import load_settings
from hitrate.wiring import open_ledger

Project = Annotated[str, typer.Option("--project", help="The project to work in.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, as the HTTP route gives it.")]
Command = Callable[..., None]


class EachFlagOnce(TyperCommand):
    """For a command that chooses rows: of `--ref a --ref b`, only b would count."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for flag, count in Counter(given).items():
            if count > 1 and not flag.multiple:
                ctx.fail(f"{flag.opts[0]} is given {count} times, and takes one value.")
        return super().parse_args(ctx, args)


@contextmanager
def opened() -> Iterator[Ledger]:
    with open_ledger(load_settings()) as ledger:
        yield ledger


def operator(project: str, name: str = "cli") -> Caller:
    """Whoever can open the database can do anything to it, so a command has every scope."""
    checked = parse(NewToken, {"name": name, "project": project, "scopes": list(SCOPES)})
    return Caller(checked.project, checked.name, frozenset(SCOPES))


def with_query(model: type[BaseModel]) -> Callable[[Command], Command]:
    """Give a command a flag for each field of `model`, and pass them to it, validated, as `query`."""

    def decorate(command: Command) -> Command:
        flags = [_flag(name, model) for name in model.model_fields]
        own = [p for p in inspect.signature(command).parameters.values() if p.name != "query"]

        @functools.wraps(command)
        def run(**values: Any) -> None:
            given = {name: value for name in model.model_fields if (value := values.pop(name)) is not None}
            command(query=parse(model, given), **values)

        run.__signature__ = inspect.Signature(own + flags)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + flags}
        return run

    return decorate


def _flag(name: str, model: type[BaseModel]) -> inspect.Parameter:
    field = model.model_fields[name]
    kind: Any = bool if field.annotation is bool else str | None
    option = typer.Option(f"--{name.replace('_', '-')}", help=field.description)
    default = field.default if kind is bool or field.default is None else str(field.default)
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])
