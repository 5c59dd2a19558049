"""The Slack app's manifest: what it asks of a workspace, and no more."""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from bot.domain.base import Refusal

SCOPES = {
    "commands": "answer slash commands",
    "chat:write": "post and update cards",
    "files:read": "download invoices and quotes",
    "files:write": "upload charts and exports",
    "channels:history": "see files and notes in public channels that it was invited to",
    "groups:history": "the same in private channels",
    "channels:read": "learn who is in a public channel, and whether it is shared outside",
    "groups:read": "the same for private channels",
    "users:read": "tell admins, members and guests apart",
    "reactions:write": "mark an upload with its state",
    "im:write": "send an approver a direct message",
    "im:history": "find a direct message of its own that Slack took without answering",
}
EVENTS = ("message.channels", "message.groups", "member_joined_channel", "app_home_opened")
COMMANDS = {
    "/invoice": ("Submit an invoice, as a file or typed", ""),
    "/quote": ("Review a quote, or compare suppliers", "[compare]"),
    "/vendor-brief": ("See what is known about a vendor", "NAME [question]"),
    "/countersign": ("Set up, see your queue, find a bill", "[help]"),
}


def manifest(*, prefix: str = "", request_url: str | None = None) -> dict[str, Any]:
    """Socket Mode unless a request URL is given. With the prefix "cs-", /invoice becomes /cs-invoice."""
    if not re.fullmatch(r"[a-z0-9_-]{0,16}", prefix):
        raise Refusal(f"{prefix!r} cannot start a command's name: use up to 16 small letters, digits, - or _.")
    address = {"request_url": request_url} if request_url else {}
    commands = [
        {"command": f"/{prefix}{name[1:]}", "description": description, "should_escape": True}
        | ({"usage_hint": hint} if hint else {})
        | ({"url": request_url} if request_url else {})
        for name, (description, hint) in COMMANDS.items()
    ]
    return {
        "display_information": {
            "name": "Countersign",
            "description": "Reviews supplier invoices and quotes, asks once, and remembers the answer.",
            "background_color": "#14532d",
        },
        "features": {
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": True,
            },
            "bot_user": {"display_name": "Countersign", "always_online": False},
            "slash_commands": commands,
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "event_subscriptions": {"bot_events": list(EVENTS), **address},
            "interactivity": {"is_enabled": True, **address},
            "org_deploy_enabled": False,
            "socket_mode_enabled": not request_url,
            "token_rotation_enabled": False,
        },
    }


def create_link(app: Mapping[str, Any]) -> str:
    """Opens Slack's "create an app" page with the manifest filled in."""
    encoded = quote(json.dumps(app, separators=(",", ":")), safe="")
    return f"https://api.slack.com/apps?new_app=1&manifest_json={encoded}"
