"""Modals and their inputs. An input's name is its block id, which is also where a refusal's `field` points."""

import datetime as dt
from collections.abc import Mapping, Sequence

from blocks.kit import Block, option, plain, section

VALUE = "value"


def modal(title: str, blocks: Sequence[Block], *, form: str | None = None, submit: str = "Save") -> Block:
    """Without a `form` id to submit to, it is only for reading."""
    view = {"type": "modal", "title": plain(title, 24), "blocks": list(blocks)[:100]}
    if form is None:
        return {**view, "close": plain("Close")}
    return {**view, "callback_id": form, "submit": plain(submit, 24), "close": plain("Cancel")}


def notice(text: str) -> Block:
    return modal("Countersign", [section(text)])


def text_input(
    name: str,
    label: str,
    value: object = None,
    *,
    optional: bool = False,
    hint: str = "",
    lines: bool = False,
    longest: int = 200,
) -> Block:
    initial = "" if value is None else str(value)[:longest]
    element = {"type": "plain_text_input", "multiline": lines, "max_length": longest, "initial_value": initial}
    return _input(name, label, element, optional, hint)


def date_input(name: str, label: str, value: dt.date | None = None, *, optional: bool = False, hint: str = "") -> Block:
    return _input(name, label, {"type": "datepicker", "initial_date": value and value.isoformat()}, optional, hint)


def select(
    name: str,
    label: str,
    choices: Mapping[str, str],
    value: str | None = None,
    *,
    optional: bool = False,
    radio: bool = False,
) -> Block:
    """`choices` holds labels by value: at most 100, or 10 as radio buttons."""
    options = {key: option(key, text) for key, text in list(choices.items())[:100]}
    kind = "radio_buttons" if radio else "static_select"
    element = {"type": kind, "options": list(options.values()), "initial_option": options.get(value or "")}
    return _input(name, label, element, optional)


def checkboxes(name: str, label: str, choices: Mapping[str, str], values: Sequence[str] = ()) -> Block:
    options = {key: option(key, text) for key, text in choices.items()}
    element = {"type": "checkboxes", "options": list(options.values()), "initial_options": [options[v] for v in values]}
    return _input(name, label, element, optional=True)


def person_input(name: str, label: str, value: str | None = None, *, hint: str = "") -> Block:
    return _input(name, label, {"type": "users_select", "initial_user": value}, False, hint)


def people_input(name: str, label: str, values: Sequence[str] = (), *, optional: bool = False, hint: str = "") -> Block:
    return _input(name, label, {"type": "multi_users_select", "initial_users": list(values)}, optional, hint)


def file_input(name: str, label: str, *, most: int = 1, optional: bool = False, hint: str = "") -> Block:
    return _input(name, label, {"type": "file_input", "max_files": most}, optional, hint)


def _input(name: str, label: str, element: Block, optional: bool, hint: str = "") -> Block:
    # Slack refuses a null or empty initial value.
    element = {key: value for key, value in element.items() if value not in (None, "", [])}
    block = {"type": "input", "block_id": name, "label": plain(label, 2000), "optional": optional}
    return {**block, "element": {**element, "action_id": VALUE}, **({"hint": plain(hint, 2000)} if hint else {})}
