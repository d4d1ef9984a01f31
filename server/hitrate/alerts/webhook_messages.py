"""The JSON that an alert is posted as, in the form that the webhook's host reads. Users' names stay plain text."""

import html
import re

from hitrate.alerts.models import Alert
from hitrate.domain.access import DEFAULT_PROJECT

_DISCORD = ("discord.com", "discordapp.com")
_TEAMS_CONNECTORS = ("webhook.office.com",)
_WORKFLOWS = ("logic.azure.com", "logic.azure.us", "api.powerplatform.com", "powerautomate.com", "flow.microsoft.com")
_DISCORD_CHARACTERS = 2_000
_DISCORD_SUPPRESS_EMBEDS = 1 << 2


def webhook_message(alert: Alert, host: str, path: str) -> dict[str, object]:
    text = alert.text if alert.project == DEFAULT_PROJECT else f"[{alert.project}] {alert.text}"
    fields = alert.model_dump(mode="json", exclude={"open", "delivered_at"})
    if _is_under(host, _TEAMS_CONNECTORS):
        return _teams_card(text)
    if _is_under(host, _DISCORD):
        # With /slack at its end, a Discord webhook reads Slack's form, and has no switch for mentions.
        if path.rstrip("/").endswith("/slack"):
            return {"text": _code_block(html.escape(text, quote=False).replace("@", "@\N{ZERO WIDTH SPACE}"))}
        return {"content": _code_block(text), "allowed_mentions": {"parse": []}, "flags": _DISCORD_SUPPRESS_EMBEDS}
    # Slack reads <!channel> and <url|label> even with its formatting turned off.
    message = fields | {"text": html.escape(text, quote=False), "mrkdwn": False}
    # A workflow may post to Teams, or may be its owner's own and read the fields.
    return message | _teams_card(text) if _is_under(host, _WORKFLOWS) else message


def _is_under(host: str, domains: tuple[str, ...]) -> bool:
    return any(f".{host}".endswith(f".{domain}") for domain in domains)


def _code_block(text: str) -> str:
    """Wrap text in a code block, in which Discord reads no markup or links.

    Nothing escapes a backtick there, so those are replaced.
    """
    # An emoji may count as two characters.
    units = text.replace("`", "\N{MODIFIER LETTER GRAVE ACCENT}").encode("utf-16-le")
    room = 2 * (_DISCORD_CHARACTERS - len("```\n…\n```"))
    return f"```\n{units[:room].decode('utf-16-le', 'ignore')}{'…' if len(units) > room else ''}\n```"


def _teams_card(text: str) -> dict[str, object]:
    # Unlike a TextBlock, a TextRun reads no Markdown. It does read {{DATE(...)}}, unless that is split between runs.
    runs = [{"type": "TextRun", "text": part} for part in re.split(r"(?<=\{)(?=\{)", text)]
    card = {"type": "AdaptiveCard", "version": "1.2", "body": [{"type": "RichTextBlock", "inlines": runs}]}
    return {
        "type": "message",
        "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "content": card}],
    }
