"""What the bot decided and why, and what people said to it."""

import datetime as dt
from enum import StrEnum

from bot.domain.base import Value
from bot.domain.finding import Check, Finding
from bot.domain.memory import Memory
from bot.domain.outcome import Outcome


class Confidence(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class AdviceState(StrEnum):
    NOT_ASKED = "not_asked"
    # Down, slow or rate-limited: the rules stand alone.
    UNAVAILABLE = "unavailable"
    # A reply that did not parse, or cited what it was not given: a person decides.
    UNUSABLE = "unusable"
    GIVEN = "given"


class Advice(Value):
    state: AdviceState = AdviceState.NOT_ASKED
    model: str = ""
    outcome: Outcome | None = None
    confidence: Confidence | None = None
    # The model's reason, or what went wrong with asking it.
    reason: str = ""
    recommendation: str = ""
    # Memory ids.
    citations: tuple[str, ...] = ()


class Awaited(StrEnum):
    RECEIPT = "receipt"
    CREDIT_NOTE = "credit_note"
    DATE = "date"


class Hold(Value):
    awaits: Awaited
    who_acts: str
    # It returns to review on this day, ahead of the due date.
    until: dt.date
    # A request to the vendor, ready to copy.
    draft: str = ""


class Decision(Value):
    outcome: Outcome
    confidence: Confidence
    reason: str
    recommendation: str
    # What the rules alone would have done, had a limit been set and the bot not been paused.
    would_have: Outcome | None = None
    findings: tuple[Finding, ...] = ()
    checks: tuple[Check, ...] = ()
    # The few memories shown on the card and to the model, cited ones first.
    memories: tuple[Memory, ...] = ()
    memory_reachable: bool = True
    cited_memories: tuple[str, ...] = ()
    cited_bills: tuple[str, ...] = ()
    rule_ids: tuple[str, ...] = ()
    hold: Hold | None = None
    advice: Advice = Advice()


class Verdict(Value):
    """A person's answer. Its id is also the id of its memory."""

    id: str
    outcome: Outcome
    by: str
    name: str
    at: dt.datetime
    note: str = ""
    taught: bool = False
    overturned: bool = False
    # They decided their own submission, as the books' only approver.
    sole_approver: bool = False
    on_behalf_of: str | None = None
