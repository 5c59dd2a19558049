"""One line of the audit log."""

import datetime as dt
from enum import StrEnum

from pydantic import JsonValue

from bot.domain.base import Value
from bot.domain.bill import Status


class Event(StrEnum):
    RECEIVED = "received"
    DECIDED = "decided"
    VERDICT = "verdict"
    REFUSED = "refused"
    CORRECTED = "corrected"
    CALL_BACK = "call_back"
    NOTE = "note"
    RULE = "rule"
    POLICY = "policy"
    VENDOR = "vendor"
    ORDER = "order"
    RECEIPT = "receipt"
    RATE = "rate"
    IMPORT = "import"
    EXPORT = "export"
    SOURCING = "sourcing"
    OPERATIONS = "operations"


class Entry(Value):
    seq: int
    at: dt.datetime
    event: Event
    # None when the bot acted.
    actor_id: str | None
    actor: str
    # What happened, in a sentence.
    text: str
    bill_id: str | None = None
    # The bill's state once this had happened.
    status: Status | None = None
    policy_version: int
    detail: dict[str, JsonValue]
