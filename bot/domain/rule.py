"""A standing answer that a person taught: this vendor, this exception, this verdict, this far."""

import datetime as dt
from decimal import Decimal
from enum import StrEnum

from bot.domain.base import Value
from bot.domain.finding import Finding, FindingKind, percent_text
from bot.domain.money import Money
from bot.domain.outcome import Outcome

LIFE = dt.timedelta(days=365)
# Exceptions that are measured by a part of the invoice. The rest are measured by its total.
_MEASURED = {
    FindingKind.FREIGHT: "freight or fees of {} outside the order",
    FindingKind.PRICE: "prices {} above those agreed",
    FindingKind.QUANTITY: "quantities {} above those ordered",
    FindingKind.NOT_ORDERED: "items worth {} that are not on the order",
    FindingKind.NOT_RECEIVED: "goods worth {} not yet received",
    FindingKind.UNUSUAL_SHIPPING: "shipping of {}",
    FindingKind.UNUSUAL_TAX: "tax of {}",
}
# These labels already name the total.
_BY_TOTAL = (FindingKind.LARGE_WITH_ORDER, FindingKind.LARGE_WITHOUT_ORDER, FindingKind.UNUSUAL_AMOUNT)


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
    # A Hold or Reject rule has no upper bound. It starts above these, or else at nothing.
    above_percent: Decimal | None = None
    above_amount: Money | None = None
    # Conditions in the note that no check can verify, named to the teacher.
    unchecked: tuple[str, ...] = ()

    @property
    def limit(self) -> str:
        """How far an Approve rule goes: a percentage, an amount, both, or nothing."""
        return " and ".join(_sizes(self.max_percent, self.max_amount))

    @property
    def start(self) -> str:
        return " or ".join(_sizes(self.above_percent, self.above_amount))

    @property
    def words(self) -> str:
        if self.outcome is Outcome.APPROVE:
            reach = f"up to {self.limit or 'the automatic limit'}"
        else:
            reach = f"more than {self.start}" if self.start else ""
        if not reach:
            which = f"with {self.kind.label}"
        elif self.kind in _MEASURED:
            which = f"with {_MEASURED[self.kind].format(reach)}"
        else:
            which = (
                f"with {self.kind.label}, {reach}" if self.kind in _BY_TOTAL else f"of {reach} with {self.kind.label}"
            )
        return f"{self.outcome.capitalize()} invoices {which}."

    def covers(self, finding: Finding) -> bool:
        """A size that is unknown, or in another currency, is inside no bound."""
        if finding.kind is not self.kind or finding.is_stop:
            return False
        if self.outcome is Outcome.APPROVE:
            beyond = _beyond(finding, self.max_percent, self.max_amount)
            return finding.kind is not FindingKind.REISSUE and all(answer is False for answer in beyond)
        beyond = _beyond(finding, self.above_percent, self.above_amount)
        return not beyond or any(beyond)


def _sizes(percent: Decimal | None, amount: Money | None) -> list[str]:
    return ([percent_text(percent)] if percent is not None else []) + ([str(amount)] if amount else [])


def _beyond(finding: Finding, percent: Decimal | None, amount: Money | None) -> list[bool | None]:
    """For each bound that is set, whether the finding is above it; None if they cannot be compared."""
    answers = []
    if percent is not None:
        answers.append(None if finding.percent is None else finding.percent > percent)
    if amount is not None:
        size = finding.amount
        answers.append(size.amount > amount.amount if size and size.currency == amount.currency else None)
    return answers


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

    @property
    def lapses(self) -> dt.date:
        return self.confirmed + LIFE

    def in_force(self, today: dt.date) -> bool:
        return self.state is RuleState.ACTIVE and today < self.lapses

    def end(self, state: RuleState, today: dt.date, by: str, because: str) -> "Rule":
        return self.but(state=state, ended=today, ended_by=by, ended_because=because, questioned_by=None)
