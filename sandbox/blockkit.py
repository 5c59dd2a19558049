"""Slack's rules for Block Kit. Only blocks that the page can draw are known."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal

Json = dict[str, Any]
Surface = Literal["message", "modal", "home"]

# For each type: the keys that it needs, then those that it may have.
_INPUT = "action_id confirm focus_on_load placeholder"
_BLOCKS = {
    "header": ("text", ""),
    "section": ("", "text fields accessory expand"),
    "context": ("elements", ""),
    "actions": ("elements", ""),
    "divider": ("", ""),
    "image": ("alt_text", "image_url slack_file title"),
    "rich_text": ("elements", ""),
    "table": ("rows", "column_settings"),
    "input": ("label element", "hint optional dispatch_action"),
}
_ELEMENTS = {
    "button": ("text", "action_id value url style confirm accessibility_label"),
    "overflow": ("options", "action_id confirm"),
    "image": ("alt_text", "image_url slack_file"),
    "plain_text_input": ("", f"{_INPUT} initial_value multiline min_length max_length dispatch_action_config"),
    "number_input": ("is_decimal_allowed", f"{_INPUT} initial_value min_value max_value dispatch_action_config"),
    "datepicker": ("", f"{_INPUT} initial_date"),
    "static_select": ("", f"{_INPUT} options option_groups initial_option"),
    "multi_static_select": ("", f"{_INPUT} options option_groups initial_options max_selected_items"),
    "users_select": ("", f"{_INPUT} initial_user"),
    "multi_users_select": ("", f"{_INPUT} initial_users max_selected_items"),
    "conversations_select": ("", f"{_INPUT} initial_conversation default_to_current_conversation filter"),
    "multi_conversations_select": ("", f"{_INPUT} initial_conversations max_selected_items filter"),
    "radio_buttons": ("options", "action_id confirm focus_on_load initial_option"),
    "checkboxes": ("options", "action_id confirm focus_on_load initial_options"),
    "file_input": ("", "action_id filetypes max_files"),
}
_RICH = {
    "rich_text_section": ("elements", ""),
    "rich_text_quote": ("elements", "border"),
    "rich_text_preformatted": ("elements", "border"),
    "rich_text_list": ("elements style", "indent offset border"),
    "text": ("text", "style"),
    "link": ("url", "text style unsafe"),
    "user": ("user_id", "style"),
    "channel": ("channel_id", "style"),
    "emoji": ("name", "unicode"),
    "broadcast": ("range", "style"),
}
_TYPED = {"plain_text_input", "number_input", "file_input"}
_MODAL_ONLY = {"number_input", "file_input"}
_LONGEST = {"action_id": 255, "block_id": 255, "url": 3000, "image_url": 3000, "alt_text": 2000, "value": 2000}
_LONGEST |= {"initial_value": 3000, "private_metadata": 3000, "callback_id": 255, "accessibility_label": 75}
_VIEW_KEYS = "private_metadata callback_id external_id"


def size(payload: object) -> int:
    return len(json.dumps(payload, ensure_ascii=False, separators=(",", ":")))


def parts(node: object) -> Iterator[Json]:
    """Every object within a payload, outermost first."""
    if isinstance(node, dict):
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        if isinstance(child, dict | list):
            yield from parts(child)


def controls(block: Json) -> list[Json]:
    """What can be pressed or filled in."""
    found = block["elements"] if block["type"] == "actions" else [block.get("accessory") or block.get("element")]
    return [element for element in found if element and element["type"] != "image"]


def options(element: Json) -> list[Json]:
    return [option for group in element.get("option_groups", [element]) for option in group.get("options", ())]


def block_problems(blocks: object, surface: Surface) -> list[str]:
    check = _Check(surface)
    check.blocks(blocks)
    return check.problems


def view_problems(view: object, surface: Surface) -> list[str]:
    check = _Check(surface)
    modal = ("blocks title", f"{_VIEW_KEYS} submit close clear_on_close notify_on_close submit_disabled")
    if not isinstance(view, dict) or not check.shape(
        view, "/view", {"home": ("blocks", _VIEW_KEYS)} if surface == "home" else {"modal": modal}
    ):
        return check.problems or ["a view must be an object"]
    for key in ("title", "submit", "close"):
        check.text(view, key, "/view", 24)
    check.blocks(view["blocks"])
    has_input = not check.problems and any(block["type"] == "input" for block in view["blocks"])
    check.that(surface == "home" or "submit" in view or not has_input, "/view", "an input needs a submit button")
    check.that(size(view) <= 250_000, "/view", "a view must be under 250 kB")
    return check.problems


class _Check:
    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        self.problems: list[str] = []

    def that(self, holds: object, at: str, problem: str) -> bool:
        if not holds:
            self.problems.append(f"{problem} [json-pointer:{at}]")
        return bool(holds)

    def shape(self, node: Any, at: str, kinds: dict[str, tuple[str, str]], also: str = "") -> bool:
        kind = node.get("type") if isinstance(node, dict) else None
        if not self.that(isinstance(kind, str) and kind in kinds, at, f"unsupported type: {kind}"):
            return False
        needs, may = kinds[node["type"]]
        return self.keys(node, at, needs, f"type {may} {also}")

    def keys(self, node: Any, at: str, needs: str, may: str, **longest: int) -> bool:
        if not self.that(isinstance(node, dict), at, "must be an object"):
            return False
        before, known = len(self.problems), f"{needs} {may}".split()
        for key in needs.split():
            self.that(key in node, at, f"missing required field: {key}")
        for key, value in node.items():
            self.that(key in known, at, f"invalid additional property: {key}")
            self.that(value is not None, f"{at}/{key}", "must not be null")
            if most := longest.get(key) or _LONGEST.get(key):
                least = 0 if key in ("private_metadata", "callback_id", "initial_value") else 1
                fits = isinstance(value, str) and least <= len(value) <= most
                self.that(fits, f"{at}/{key}", f"must be a string of {least} to {most} characters")
        return len(self.problems) == before

    def each(self, items: Any, at: str, most: int, least: int = 1) -> list[tuple[Any, str]]:
        if not self.that(
            isinstance(items, list) and least <= len(items) <= most, at, f"must hold {least} to {most} items"
        ):
            return []
        return [(item, f"{at}/{index}") for index, item in enumerate(items)]

    def unique(self, nodes: list[Json], key: str, at: str) -> None:
        given = [node[key] for node in nodes if key in node]
        for twice in {value for value in given if given.count(value) > 1}:
            self.that(False, at, f"{key} {twice!r} already exists")

    def text(self, parent: Json, key: str, at: str, most: int, *, markup: bool = False) -> None:
        if key in parent:
            self.words(parent[key], f"{at}/{key}", most, markup=markup)

    def words(self, node: Any, at: str, most: int, *, markup: bool) -> None:
        kinds = {"plain_text": ("text", "emoji")} | ({"mrkdwn": ("text", "verbatim")} if markup else {})
        if self.shape(node, at, kinds):
            fits = isinstance(node["text"], str) and 1 <= len(node["text"]) <= most
            self.that(fits, f"{at}/text", f"must be 1 to {most} characters")

    def blocks(self, blocks: Any) -> None:
        for block, at in self.each(blocks, "/blocks", 50 if self.surface == "message" else 100, least=0):
            if self.shape(block, at, _BLOCKS, "block_id"):
                self.block(block, at)
        if not self.problems:
            self.unique(blocks, "block_id", "/blocks")
            tables = sum(block["type"] == "table" for block in blocks)
            self.that(tables <= (self.surface == "message"), "/blocks", "only a message may have a table, and only one")

    def block(self, block: Json, at: str) -> None:
        before = len(self.problems)
        match block["type"]:
            case "header":
                self.text(block, "text", at, 150)
            case "section":
                self.that("text" in block or "fields" in block, at, "a section needs text or fields")
                self.text(block, "text", at, 3000, markup=True)
                for field, here in self.each(block["fields"], f"{at}/fields", 10) if "fields" in block else ():
                    self.words(field, here, 2000, markup=True)
                if "accessory" in block:
                    self.element(block["accessory"], f"{at}/accessory", barred=_TYPED)
            case "context":
                for element, here in self.each(block["elements"], f"{at}/elements", 10):
                    if isinstance(element, dict) and element.get("type") == "image":
                        self.element(element, here, barred=set())
                    else:
                        self.words(element, here, 3000, markup=True)
            case "actions":
                barred = _TYPED | {"image"} | {kind for kind in _ELEMENTS if kind.startswith("multi_")}
                for element, here in self.each(block["elements"], f"{at}/elements", 25):
                    self.element(element, here, barred=barred)
                if len(self.problems) == before:
                    self.unique(block["elements"], "action_id", at)
            case "image":
                self.image(block, at)
            case "rich_text":
                self.rich(block, at)
            case "table":
                for row, here in self.each(block["rows"], f"{at}/rows", 100):
                    for cell, there in self.each(row, here, 20):
                        if self.shape(cell, there, {"raw_text": ("text", ""), "rich_text": ("elements", "block_id")}):
                            self.rich(cell, there)
            case "input":
                self.text(block, "label", at, 2000)
                self.text(block, "hint", at, 2000)
                barred = {"button", "overflow", "image"} | (set() if self.surface == "modal" else _MODAL_ONLY)
                self.element(block["element"], f"{at}/element", barred=barred)

    def image(self, node: Json, at: str) -> None:
        self.text(node, "title", at, 2000)
        self.that(("image_url" in node) != ("slack_file" in node), at, "give either image_url or slack_file")
        if "slack_file" in node and self.keys(node["slack_file"], f"{at}/slack_file", "", "id url"):
            self.that(len(node["slack_file"]) == 1, f"{at}/slack_file", "give either id or url")

    def rich(self, node: Json, at: str) -> None:
        self.that(node.get("text") != "", f"{at}/text", "must not be empty")
        for child, here in self.each(node["elements"], f"{at}/elements", 1000) if "elements" in node else ():
            if self.shape(child, here, _RICH):
                holds_sections = node["type"] in ("rich_text", "rich_text_list")
                self.that(("elements" in child) == holds_sections, here, f"not allowed in {node['type']}")
                self.rich(child, here)

    def element(self, element: Any, at: str, *, barred: set[str]) -> None:
        if not self.shape(element, at, _ELEMENTS):
            return
        kind = element["type"]
        self.that(kind not in barred, at, f"{kind} is not allowed here")
        self.text(element, "text", at, 75)
        self.text(element, "placeholder", at, 150)
        self.that(element.get("style", "primary") in ("primary", "danger"), at, "style is primary or danger")
        self.that(1 <= element.get("max_files", 1) <= 10, at, "max_files is 1 to 10")
        self.that(1 <= element.get("max_length", 1) <= 3000, at, "max_length is 1 to 3000")
        self.that(re.fullmatch(r"\d{4}-\d\d-\d\d", element.get("initial_date", "2000-01-01")), at, "invalid date")
        if kind == "image":
            self.image(element, at)
        if kind == "number_input":
            for key in ("initial_value", "min_value", "max_value"):
                number = element.get(key, "0")
                self.that(isinstance(number, str) and re.fullmatch(r"-?\d*\.?\d+", number), at, f"invalid {key}")
        confirm, here = element.get("confirm"), f"{at}/confirm"
        if confirm and self.keys(confirm, here, "title text confirm deny", "style"):
            for key, most in (("title", 100), ("text", 300), ("confirm", 30), ("deny", 30)):
                self.text(confirm, key, here, most, markup=key == "text")
        if "options" in " ".join(_ELEMENTS[kind]).split():
            self.choices(element, at)

    def choices(self, element: Json, at: str) -> None:
        most = {"overflow": 5, "checkboxes": 10, "radio_buttons": 10}.get(element["type"], 100)
        markup, before = most == 10, len(self.problems)
        for group in element.get("option_groups", [element]):
            for option, here in self.each(group.get("options"), f"{at}/options", most):
                if self.keys(option, here, "text value", "description url", value=150):
                    self.text(option, "text", here, 75, markup=markup)
                    self.text(option, "description", here, 75, markup=markup)
        if len(self.problems) > before:
            return
        offered = options(element)
        self.unique(offered, "value", at)
        initial = [element["initial_option"]] if "initial_option" in element else element.get("initial_options")
        if initial is not None:
            self.that(initial and all(one in offered for one in initial), at, "initial options must be among options")
