"""Small pieces that findings and reasons are written with."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from bot.domain.bill import PastBill, Status
from bot.domain.finding import Check, Examination, Finding, FindingKind
from bot.domain.money import Money
from bot.domain.words import day

_STATES = {Status.RECEIVED: "still pending", Status.REVIEW: "still pending", Status.PAST: "imported"}


def found(
    kind: FindingKind,
    text: str,
    *,
    amount: Money | None = None,
    percent: Decimal | None = None,
    bills: Sequence[str] = (),
) -> Examination:
    return Examination(findings=(Finding(kind=kind, text=text, amount=amount, percent=percent, bills=tuple(bills)),))


def passed(text: str) -> Examination:
    return Examination(checks=(Check(text=text),))


def not_checked(what: str, why: str) -> Examination:
    return Examination(checks=(Check(text=f"{what} not checked: {why}", ran=False),))


def share(part: Decimal, whole: Decimal) -> Decimal | None:
    """As a percentage, to the two places that it is shown with, so that a rule's bound means what it says."""
    if whole <= 0:
        return None
    return (part * 10_000 / whole).to_integral_value(ROUND_HALF_UP).scaleb(-2)


def clipped(text: str, length: int = 60) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"


def listed(things: Sequence[str], most: int = 3) -> str:
    more = f" and {len(things) - most} more" if len(things) > most else ""
    return "; ".join(things[:most]) + more


def named(bill: PastBill) -> str:
    """For example: SL-04301 of 12 Jan 2026 (₹1,200.00, approved)."""
    exported = ", but already exported for payment" if bill.batch and bill.status is not Status.APPROVED else ""
    total = f"{bill.total}, " if bill.total else ""
    return f"{bill.number or 'a bill'} of {day(bill.date)} ({total}{_STATES.get(bill.status, bill.status)}{exported})"
