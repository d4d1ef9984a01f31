"""`hitrate text`."""

from dataclasses import asdict
from typing import Annotated

import typer

from hitrate.decisions.text_rules import lift_text_rules, show_text_rules
from hitrate.doors.cli.options import AsJson, opened_existing
from hitrate.doors.cli.output import console, new_table, note, plain, print_json, say

app = typer.Typer(name="text", help="List and lift the ledger's rules on keeping text.", no_args_is_help=True)


@app.command("list")
def list_command(as_json: AsJson = False) -> None:
    """List the categories whose text is not stored, or is erased after a time."""
    with opened_existing(None) as ledger:
        rules = show_text_rules(ledger.store)
    if as_json:
        listed = [
            {"project": project or None, "category": category, **asdict(rule)}
            for (project, category), rule in rules.items()
        ]
        return print_json({"text_rules": listed})
    if not rules:
        return say("Every category keeps its text. Set store_text or retain_text_days in hitrate.toml to keep less.")
    rows = new_table("category", "project", "rule")
    for (project, category), rule in rules.items():
        rows.add_row(plain(category), plain(project or "(all)"), str(rule))
    console().print(rows)


@app.command()
def lift(
    category: str,
    project: Annotated[str | None, typer.Option(help="Lift the rule that a restore brought to this project.")] = None,
) -> None:
    """Drop a category's rule, so that its text is kept from now on."""
    with opened_existing(None) as ledger:
        lift_text_rules(ledger.store, category, project)
        stated = ledger.settings.categories.get(category)
    say(f"Lifted the text rule of the category {category!r}.")
    if project is None and stated is not None and (not stated.store_text or stated.retain_text_days is not None):
        note("hitrate.toml still states it, and the next command will bring it back. Remove it there first.")
