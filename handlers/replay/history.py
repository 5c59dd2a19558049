"""Reading a history. Every line is checked before anything runs, and each bad one is named with its cause."""

import datetime as dt
import json
from collections.abc import Iterable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from bot.domain.base import Refusal
from bot.domain.keys import order_key
from handlers.replay.events import Event, InvoiceEvent, OrderEvent, PolicyEvent, ReceiptEvent

LONGEST_LINE = 1_000_000
PROBLEMS_SHOWN = 20


class Entry(NamedTuple):
    line: int
    event: Event


def read_history(path: Path, types: Mapping[str, type[Event]]) -> list[Entry]:
    try:
        with path.open(encoding="utf-8-sig") as lines:
            return parse_history(lines, types)
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not UTF-8 text. Save it as UTF-8, with one JSON event on each line.") from None
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from None


def parse_history(lines: Iterable[str], types: Mapping[str, type[Event]]) -> list[Entry]:
    entries, sequence = [], _Sequence()
    problems: list[str] = []
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            event = _event(line, types)
            entries.append(Entry(number, event))
            # What follows a bad line may be out of sequence for that reason alone.
            if not problems:
                sequence.admit(event, number)
        except Refusal as problem:
            problems.append(f"Line {number}: {problem}")
    if problems:
        more = [f"and {len(problems) - PROBLEMS_SHOWN} more."] if len(problems) > PROBLEMS_SHOWN else []
        raise Refusal("\n".join(["The history has bad lines, so nothing was run.", *problems[:PROBLEMS_SHOWN], *more]))
    if not entries:
        raise Refusal("The history is empty.")
    return entries


def _event(line: str, types: Mapping[str, type[Event]]) -> Event:
    if len(line) > LONGEST_LINE:
        raise Refusal(f"it is longer than {LONGEST_LINE:,} characters.")
    try:
        fields = json.loads(line, parse_float=Decimal)
    except json.JSONDecodeError as error:
        raise Refusal(
            f"it is not JSON ({error.msg}, column {error.colno}). Put one whole event on each line."
        ) from None
    except (RecursionError, ValueError):
        raise Refusal("it is nested too deeply, or holds too long a number.") from None
    if not isinstance(fields, dict):
        raise Refusal("it is not an event. Put one JSON object on each line.")
    name = next((value for key, value in fields.items() if key.strip().lower() == "type"), None)
    model = types.get(str(name).strip().lower())
    if model is None:
        what = "it has no “type”" if name is None else f"“{str(name)[:40]}” is not a type of event"
        raise Refusal(f"{what}. The types are {', '.join(types)}.")
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        causes = []
        for fault in error.errors():
            field = ".".join(str(step + 1 if isinstance(step, int) else step) for step in fault["loc"])
            message = fault["msg"].removeprefix("Value error, ").rstrip(".")
            causes.append(f"“{field}” is missing" if fault["type"] == "missing" else f"{field or name}: {message}")
        raise Refusal("; ".join(causes[:5]) + ".") from None


class _Sequence:
    """What a line must agree with in the lines above it."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}
        self._orders: set[str] = set()
        self._has_policy = False
        self._received = dt.date.min

    def admit(self, event: Event, line: int) -> None:
        if (id := getattr(event, "id", None)) is not None and self._ids.setdefault(id, line) != line:
            raise Refusal(f"the id “{id}” is already used on line {self._ids[id]}.")
        match event:
            case PolicyEvent():
                self._has_policy = True
            case OrderEvent():
                self._orders.add(order_key(event.number))
            case ReceiptEvent() if order_key(event.po_number) not in self._orders:
                raise Refusal(f"no purchase order {event.po_number} comes before this receipt.")
            case InvoiceEvent() if not self._has_policy:
                raise Refusal("no policy comes before this invoice. Begin with the home currency and automatic limit.")
            case InvoiceEvent() if event.received < self._received:
                raise Refusal(f"it was received on {event.received}, before the invoice above it. Sort by date.")
            case InvoiceEvent():
                self._received = event.received
