"""What a held bill waits for, who acts, and until when."""

import datetime as dt
from collections.abc import Sequence

from bot.domain.decision import Awaited, Hold
from bot.domain.dossier import Dossier
from bot.domain.finding import Finding, FindingKind
from bot.domain.money import Money
from bot.domain.words import day
from bot.review.tally import total

# Ends a finding on the card. It is our own business, and never goes to the vendor.
TAUGHT_SO_FAR = " Taught so far: up to "

_LONGEST = dt.timedelta(days=30)
_UNDATED = dt.timedelta(days=14)
_BEFORE_DUE = dt.timedelta(days=3)
_OVERCHARGES = frozenset({FindingKind.FREIGHT, FindingKind.PRICE, FindingKind.QUANTITY, FindingKind.NOT_ORDERED})


def hold_for(dossier: Dossier, findings: Sequence[Finding], until: dt.date | None = None) -> Hold:
    """A person may name the day. Otherwise the bill comes back in time to be paid."""
    until = until or _return_day(dossier)
    # What a rule allows is not part of the dispute, unless nothing else is.
    allowances = [rule.terms for rule in dossier.rules if rule.in_force(dossier.today) and rule.terms.limit]
    disputed = [f for f in findings if not f.is_stop and not any(terms.covers(f) for terms in allowances)] or findings
    overcharges = [finding for finding in disputed if finding.kind in _OVERCHARGES]
    if overcharges:
        vendor = dossier.vendor.name if dossier.vendor else "The vendor"
        return Hold(awaits=Awaited.CREDIT_NOTE, who_acts=vendor, until=until, draft=_request(dossier, overcharges))
    if any(finding.kind is FindingKind.NOT_RECEIVED for finding in disputed):
        return Hold(awaits=Awaited.RECEIPT, who_acts="Whoever receives the goods", until=until)
    return Hold(awaits=Awaited.DATE, who_acts="An approver", until=until)


def _return_day(dossier: Dossier) -> dt.date:
    today, due = dossier.today, dossier.bill.document.due
    wanted = min(due - _BEFORE_DUE, today + _LONGEST) if due else today + _UNDATED
    return max(wanted, today + dt.timedelta(days=1))


def _request(dossier: Dossier, overcharges: Sequence[Finding]) -> str:
    document = dossier.bill.document
    dated = f" of {day(document.date)}" if document.date else ""
    points = "\n".join(f"- {finding.text.partition(TAUGHT_SO_FAR)[0]}" for finding in overcharges)
    excess = total(finding.amount.amount for finding in overcharges if finding.amount)
    worth = f" for {Money(amount=excess, currency=document.currency)}" if excess and document.currency else ""
    tax = ", plus the tax on it" if document.tax else ""
    return (
        f"Dear {dossier.vendor.name if dossier.vendor else 'supplier'},\n\n"
        f"We are holding your invoice {document.number or ''}{dated}:\n{points}\n\n"
        f"Please send a credit note{worth}{tax}, quoting {document.po_number or 'the invoice number'}, "
        "and we will release the invoice."
    )
