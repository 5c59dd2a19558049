"""What a person reads when Slack draws a payload."""

import re
from collections.abc import Callable

from sandbox.blockkit import Json, controls, options

Names = Callable[[str], str]

_TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_EMPHASIS = re.compile(r"(?<![^\W_])([*_~`])(?=\S)(.+?)(?<=\S)\1(?![^\W_])")


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def as_sent(typed: str) -> str:
    """Slack escapes what people type, apart from the mentions that it put there itself."""
    return re.sub(r"&lt;([@#][A-Z0-9]+)&gt;", r"<\1>", escape(typed))


def targets(markup: str) -> list[str]:
    """What mrkdwn links to or pings: `https://...`, `@U1`, `!channel`."""
    return [unescape(target) for target, _ in _TOKEN.findall(markup)]


def of_markup(markup: str, name: Names) -> str:
    def shown(token: re.Match[str]) -> str:
        target, label = token.groups()
        if target[0] in "@#":
            return target[0] + name(target[1:])
        return label or (f"@{target[1:]}" if target[0] == "!" else target)

    return unescape(_EMPHASIS.sub(r"\2", _TOKEN.sub(shown, markup).replace("```", "")))


def of_blocks(blocks: list[Json], name: Names) -> str:
    """Buttons are left out, so that "Approve" on a button is never taken for news of an approval."""
    return "\n".join(filter(None, (_of(block, name) for block in blocks)))


def _of(node: Json, name: Names) -> str:
    def joined(separator: str, nodes: list[Json | None]) -> str:
        return separator.join(_of(child, name) for child in nodes if child)

    match node["type"]:
        case "mrkdwn":
            return of_markup(node["text"], name)
        case "plain_text" | "text" | "raw_text":
            return str(node["text"])
        case "link":
            return str(node.get("text") or node["url"])
        case "user":
            return f"@{name(node['user_id'])}"
        case "channel":
            return f"#{name(node['channel_id'])}"
        case "broadcast":
            return f"@{node['range']}"
        case "emoji":
            return f":{node['name']}:"
        case "header" | "section":
            return joined("\n", [node.get("text"), *node.get("fields", ())])
        case "input":
            listed = options(node["element"]) if node["element"]["type"] in ("radio_buttons", "checkboxes") else []
            choices = [option.get(key) for option in listed for key in ("text", "description")]
            return joined("\n", [node["label"], *choices, node.get("hint")])
        case "image":
            return joined("", [node.get("title")]) or str(node["alt_text"])
        case "context":
            return joined(" ", node["elements"])
        case "rich_text" | "rich_text_list":
            return joined("\n", node["elements"])
        case "rich_text_section" | "rich_text_quote" | "rich_text_preformatted":
            return joined("", node["elements"])
        case "table":
            return "\n".join(joined(" | ", row) for row in node["rows"])
    return ""


def pressable(blocks: list[Json]) -> list[tuple[str, Json, Json, Json | None]]:
    """Each button and overflow option, as (label, block, element, option)."""
    found: list[tuple[str, Json, Json, Json | None]] = []
    for block in blocks:
        for element in controls(block):
            if element["type"] == "button":
                found.append((element["text"]["text"], block, element, None))
            elif element["type"] == "overflow":
                found += [(option["text"]["text"], block, element, option) for option in element["options"]]
    return found
