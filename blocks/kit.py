"""Block Kit's pieces. Outside words go only into plain text and rich text, where they can ping and link nothing."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

Block = dict[str, Any]


class Message(NamedTuple):
    # Plain words for the notification. They are escaped on the way out.
    text: str
    blocks: Sequence[Block] = ()

    def payload(self) -> dict[str, Any]:
        text = clip(self.text, 500).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return {"text": text, "blocks": list(self.blocks) or [section(self.text)]}


class Ref(NamedTuple):
    """What a button or form is about: which books, which record, and the version that was on screen."""

    books: str
    id: str = ""
    version: int = 0
    extra: str = ""

    def __str__(self) -> str:
        return "|".join(map(str, self))

    @classmethod
    def parse(cls, value: str) -> "Ref":
        books, id, version, extra = value.split("|", 3)
        return cls(books, id, int(version), extra)


def clip(text: str, limit: int) -> str:
    """Slack rejects a whole message over one empty or overlong text."""
    text = text.strip() or "(blank)"
    return text if len(text) <= limit else text[: limit - 1] + "…"


def some(lines: Sequence[str], most: int) -> list[str]:
    return [*lines[:most], *([f"and {len(lines) - most} more"] if len(lines) > most else [])]


def plain(text: str, limit: int = 3000) -> Block:
    return {"type": "plain_text", "text": clip(text, limit), "emoji": False}


def header(text: str) -> Block:
    return {"type": "header", "text": plain(text, 150)}


def section(text: str, accessory: Block | None = None) -> Block:
    return {"type": "section", "text": plain(text), **({"accessory": accessory} if accessory else {})}


def fields(pairs: Iterable[tuple[str, object]]) -> list[Block]:
    cells = [plain(f"{label}\n{value}", 500) for label, value in pairs if value not in (None, "")]
    return [{"type": "section", "fields": cells[start : start + 10]} for start in range(0, len(cells), 10)]


def context(*texts: str) -> Block:
    return {"type": "context", "elements": [plain(text, 2000) for text in texts[:10]]}


def divider() -> Block:
    return {"type": "divider"}


def image(file_id: str, alt: str) -> Block:
    return {"type": "image", "slack_file": {"id": file_id}, "alt_text": clip(alt, 2000)}


def bold(text: str) -> Block:
    return {"type": "text", "text": text, "style": {"bold": True}}


def link(url: str | None, label: str) -> Block:
    """Just the label, when there is nowhere to go."""
    return {"type": "link", "url": url, "text": label} if url else {"type": "text", "text": label}


def rich(*parts: str | Block, quoted: bool = False) -> Block:
    """A paragraph of plain strings, `bold` and `link`."""
    elements = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts if part]
    return {
        "type": "rich_text",
        "elements": [{"type": f"rich_text_{'quote' if quoted else 'section'}", "elements": elements}],
    }


def button(label: str, action: str, ref: Ref, *, style: str | None = None, confirm: str | None = None) -> Block:
    """Whatever follows a # in `action` only tells apart buttons in one row that share a listener."""
    element: Block = {"type": "button", "text": plain(label, 75), "action_id": action, "value": str(ref)}
    if style:
        element["style"] = style
    if confirm:
        words = {"title": plain("Are you sure?"), "confirm": plain(label, 30), "deny": plain("Cancel")}
        element["confirm"] = {**words, "text": plain(confirm, 300)}
    return element


def overflow(ref: Ref, choices: Mapping[str, str]) -> Block:
    """A ⋯ menu of action ids by label. Choosing one runs the same listener as a button with that id."""
    listed = [option(f"{action} {ref}", label) for label, action in choices.items()]
    return {"type": "overflow", "action_id": "menu", "options": listed}


def actions(*elements: Block) -> Block:
    return {"type": "actions", "elements": list(elements)}


def option(value: str, label: str) -> Block:
    return {"text": plain(label, 75), "value": value}
