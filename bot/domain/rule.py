"""A standing answer that a person taught: this vendor, this exception, this verdict, this far."""

import datetime as dt
from decimal import Decimal
from enum import StrEnum

from bot.domain.base import Value
from bot.domain.finding import FindingKind
from bot.domain.money import Money
from bot.domain.outcome import Outcome


class RuleState(StrEnum):
    ACTIVE = "active"
    SUSPENDED = "suspended"
    REVOKED = "revoked"
    REPLACED = "replaced"


class Terms(Value):
    """What a rule says. This is what is proposed to a person, who accepts or edits it."""

    kind: FindingKind
    outcome: Outcome
    max_percent: Decimal | None = None
    max_amount: Money | None = None
    # Conditions in the note that no check can verify, named to the teacher.
    unchecked: tuple[str, ...] = ()


class Rule(Value):
    id: str
    vendor_id: str
    terms: Terms
    teacher_id: str
    teacher: str
    # The teacher's approval limit in the home currency when they taught it: the rule reaches no higher.
    teacher_limit: Decimal | None = None
    taught: dt.date
    confirmed: dt.date
    # Memories of the verdicts or notes that it came from.
    sources: tuple[str, ...]
    # A note that arrived after the rule was last confirmed: its next use goes to a person.
    questioned_by: str | None = None
    state: RuleState = RuleState.ACTIVE
    ended: dt.date | None = None
    ended_by: str | None = None
    ended_because: str = ""
