"""What commands share: their common flags, and the ledger that they open."""

import functools
import inspect
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, TypeVar

import typer
from pydantic import BaseModel, SecretStr
from typer.core import TyperCommand

from hitrate.access.projects import list_projects, missing_ledger
from hitrate.decisions.erase import erase_expired
from hitrate.domain.access import DEFAULT_PROJECT, SCOPES, Caller, NewToken
from hitrate.domain.errors import BadSettings, Invalid, NotFound
from hitrate.domain.fields import parse
from hitrate.doors.cli.output import note
from hitrate.doors.cli.remote import Route, ask_server
from hitrate.ledger.context import Ledger
from hitrate.settings import Settings, ledger_variables, load_settings
from hitrate.transfer.restore import require_restored, undo_abandoned_restores
from hitrate.wiring import open_ledger

Project = Annotated[str, typer.Option("--project", help="The project to work in.")]
AskedProject = Annotated[
    str | None, typer.Option("--project", help="The project to work in: default or, on a server, the token's.")
]
AnyProject = Annotated[str | None, typer.Option("--project", help="Only this project. By default, all.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Command = Callable[..., None]
T = TypeVar("T")

_PROJECTS_NAMED = 10
_HOW_TO_MAKE = "Set HITRATE_DATABASE_URL to yours, or make one with `hitrate serve` or `hitrate import`."
_NO_ROUTE = (
    "This command can't use the server at HITRATE_URL. "
    "Run it on the server's machine, or set HITRATE_DATABASE_URL to the database."
)


class EachFlagOnce(TyperCommand):
    """Refuses a repeated flag, since of `--ref a --ref b` only b would count."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for flag, count in Counter(given).items():
            if count > 1 and not flag.multiple:
                ctx.fail(f"{flag.opts[0]} is given {count} times, and takes one value.")
        return super().parse_args(ctx, args)


@contextmanager
def opened() -> Iterator[Ledger]:
    """Open the database, and make it if need be. This is for serving and migrating, whatever HITRATE_URL says."""
    with open_ledger(load_settings()) as ledger:
        yield ledger


@contextmanager
def opened_existing(project: str | None) -> Iterator[Ledger]:
    """Open a ledger that exists and has this project, for a command that no route answers. `None` is every project."""
    with _local(load_settings(), makes=False) as ledger:
        if project is not None:
            _require_project(ledger, project)
        yield ledger


@contextmanager
def opened_to_store(*, dry_run: bool = False) -> Iterator[Ledger]:
    """Open or make the ledger, for a command that no route answers. A dry run makes only a temporary one."""
    settings = load_settings()
    with ExitStack() as stack:
        if dry_run and _may_make(settings) and missing_ledger(settings):
            folder = stack.enter_context(TemporaryDirectory(prefix="hitrate-"))
            url = SecretStr(f"sqlite:///{Path(folder, 'empty.db')}")
            yield stack.enter_context(open_ledger(settings.model_copy(update={"database_url": url})))
        else:
            yield stack.enter_context(_local(settings, makes=True))


def ask(route: Route[T], use_case: Callable[..., T], project: str | None, *, makes: bool = False) -> T:
    """Answer from the local ledger or, where there is none, from the server at HITRATE_URL.

    `use_case` is given the ledger, the caller and the route's request, if it has one. With `makes`, it may be
    the first write of a ledger or a project.
    """
    return ask_with_place(route, use_case, project, makes=makes)[0]


def ask_with_place(
    route: Route[T], use_case: Callable[..., T], project: str | None, *, makes: bool = False
) -> tuple[T, str]:
    """As `ask`, with a phrase that says where the answer came from."""
    settings = load_settings()
    if settings.url is not None and _leaves_it_to_server(settings, makes):
        return ask_server_for(project, settings, route), "the token's project on the server at HITRATE_URL"
    caller = operator(DEFAULT_PROJECT if project is None else project)
    with _local(settings, makes) as ledger:
        if makes:
            require_restored(ledger, caller.project)
            note_new_project(ledger, caller.project)
        else:
            _require_project(ledger, caller.project)
        reply = use_case(ledger, caller) if route.request is None else use_case(ledger, caller, route.request)
        return reply, f"the project {caller.project!r} of {ledger.store.name}"


def ask_server_for(project: str | None, settings: Settings, route: Route[T]) -> T:
    """Ask the server, which takes the project from the token and so could not obey --project."""
    if project is not None:
        raise Invalid("With HITRATE_URL the project is that of HITRATE_TOKEN. Leave --project out.")
    return ask_server(settings, route)


def note_new_project(ledger: Ledger, project: str) -> None:
    """Say so if a write is about to make a project. Scripts make names such as run-1 and run-2, so none is refused."""
    if (others := _other_projects(ledger, project)) is not None:
        note(f"The project {project!r} is new. {others}")


def _require_project(ledger: Ledger, project: str) -> None:
    require_restored(ledger, project)
    if (others := _other_projects(ledger, project)) is not None:
        raise NotFound(f"No project {project!r} in {ledger.store.name}. {others}")


def _other_projects(ledger: Ledger, project: str) -> str | None:
    """A sentence that names the nearest projects, or `None` if this one exists."""
    if operator(project).project == DEFAULT_PROJECT:
        return None
    known = sorted({DEFAULT_PROJECT, *list_projects(ledger)})
    if project in known:
        return None
    folded = {name.casefold(): name for name in known}
    if near := get_close_matches(project.casefold(), folded):
        return f"Did you mean {' or '.join(repr(folded[name]) for name in near)}?"
    more = f" and {len(known) - _PROJECTS_NAMED:,} more" if len(known) > _PROJECTS_NAMED else ""
    return f"The ledger has {', '.join(map(repr, known[:_PROJECTS_NAMED]))}{more}."


@contextmanager
def _local(settings: Settings, makes: bool) -> Iterator[Ledger]:
    if not (makes and _may_make(settings)) and (name := missing_ledger(settings)):
        raise BadSettings(f"There is no ledger at {name}. {_HOW_TO_MAKE if settings.url is None else _NO_ROUTE}")
    with open_ledger(settings) as ledger:
        if settings.url is not None:
            note(f"Using the ledger {ledger.store.name}, and not the server at HITRATE_URL.")
        # Where no server runs, nothing else would.
        undo_abandoned_restores(ledger)
        erase_expired(ledger)
        yield ledger


def _may_make(settings: Settings) -> bool:
    """Tell whether a ledger may be created, which it may not when a server is named and no database is."""
    return settings.url is None or _database_is_named()


def _leaves_it_to_server(settings: Settings, makes: bool) -> bool:
    if missing_ledger(settings):
        return not (makes and _may_make(settings))
    if _database_is_named() or settings.token is None:
        return False
    # An empty file in the data folder is nobody's choice, and would hide the server for good.
    with open_ledger(settings) as ledger:
        return not list_projects(ledger)


def _database_is_named() -> bool:
    return "HITRATE_DATABASE_URL" in ledger_variables()


def operator(project: str, name: str = "cli") -> Caller:
    """Return a caller with every scope, since whoever can open the database can do anything to it."""
    checked = parse(NewToken, {"name": name, "project": project, "scopes": list(SCOPES)})
    return Caller(checked.project, checked.name, frozenset(SCOPES))


def with_query(model: type[BaseModel]) -> Callable[[Command], Command]:
    """Give a command a flag for each field of `model`, and pass them to it, validated, as `query`."""

    def decorate(command: Command) -> Command:
        def read(**values: Any) -> BaseModel:
            return parse(model, {name: value for name, value in values.items() if value is not None})

        return with_flags(command, "query", [_flag(name, model) for name in model.model_fields], read)

    return decorate


def with_flags(command: Command, name: str, flags: Sequence[inspect.Parameter], read: Callable[..., object]) -> Command:
    """Replace the command's parameter `name` with `flags`, and pass it what `read` makes of their values."""
    parameters = [*(p for p in inspect.signature(command).parameters.values() if p.name != name), *flags]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        value = read(**{flag.name: values.pop(flag.name) for flag in flags})
        command(**{name: value}, **values)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _flag(name: str, model: type[BaseModel]) -> inspect.Parameter:
    field = model.model_fields[name]
    kind: Any = bool if field.annotation is bool else str | None
    option = typer.Option(f"--{name.replace('_', '-')}", help=field.description)
    default = field.default if kind is bool or field.default is None else str(field.default)
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])
