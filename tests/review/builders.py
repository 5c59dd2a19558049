"""Dossiers written in a line or two. Unless a test says otherwise, the vendor is known and nothing is wrong."""

import datetime as dt
from decimal import Decimal

from bot.domain.base import new_id
from bot.domain.bill import Bill, PastBill, Status
from bot.domain.decision import Advice, Verdict
from bot.domain.document import Document, Line
from bot.domain.dossier import Dossier
from bot.domain.memory import Memory, Recall
from bot.domain.money import Money
from bot.domain.policy import Member, Policy
from bot.domain.rule import Rule, Terms
from bot.domain.vendor import Order, Receipt, Vendor
from bot.review.checks import examine
from bot.review.decide import decide

TODAY = dt.date(2026, 6, 1)
MEERA = Member(id="meera", name="Meera", approver=True)
POLICY = Policy(currency="USD", auto_limit=100_000, members=(MEERA,))
VENDOR = Vendor(id="alder", name="Alder Office", approved_by_person=True)


def ago(days):
    return TODAY - dt.timedelta(days=days)


def usd(amount):
    return Money(amount=Decimal(amount), currency="USD")


def lines(*rows):
    return tuple(Line(**dict(zip(("item", "quantity", "unit_price"), row, strict=False))) for row in rows)


def bill(*rows, status=Status.RECEIVED, **fields):
    billed = lines(*rows)
    total = sum(line.net for line in billed) + Decimal(fields.get("shipping") or 0)
    usual = {"vendor": VENDOR.name, "number": "AO-9000", "date": TODAY, "currency": "USD", "total": total}
    document = Document(lines=billed, **usual | fields)
    return Bill(id=new_id(), vendor_id=VENDOR.id, document=document, received=TODAY, status=status)


def past(total, days=40, *, status=Status.APPROVED, automatic=False, findings=(), taught=False, **fields):
    earlier = bill(total=total, date=ago(days), status=status, **{"number": f"AO-{8000 - days}"} | fields)
    return PastBill.of(earlier).but(automatic=automatic, findings=findings, taught=taught)


def order(*rows, **fields):
    return Order(number="PO-1", vendor_id=VENDOR.id, date=ago(9), currency="USD", lines=lines(*rows), **fields)


def receipt(*rows, **fields):
    return Receipt(id=new_id(), po_number="PO-1", date=ago(2), lines=lines(*rows), **fields)


def dossier(this, *history, **fields):
    """`history` runs from oldest to newest."""
    usual = {"today": TODAY, "policy": POLICY, "vendor": VENDOR, "history": history[::-1], "related": history}
    return Dossier(bill=this, **usual | fields)


def on_order(this, ordered, *receipts, others=(), **fields):
    this = this.but(document=this.document.but(po_number="PO-1"))
    earlier = [PastBill.of(other).but(po_number="PO-1") for other in others]
    return dossier(this, *earlier, order=ordered, receipts=receipts, on_order=others, orders_on_file=True, **fields)


def with_freight(freight, price=10, **fields):
    this = bill(("Paper", 100, price), shipping=freight)
    return on_order(this, order(("Paper", 100, 10)), receipt(("Paper", 100)), **fields)


def rule(kind="freight", outcome="approve", days=30, **bounds):
    fields = {name: bounds.pop(name) for name in ("teacher_limit", "questioned_by", "state") if name in bounds}
    return Rule(
        id=new_id(),
        vendor_id=VENDOR.id,
        terms=Terms(kind=kind, outcome=outcome, **bounds),
        teacher_id=MEERA.id,
        teacher=MEERA.name,
        taught=ago(days),
        confirmed=ago(days),
        sources=("lesson",),
        **fields,
    )


def memory(**fields):
    usual = {"id": "lesson", "vendor_id": VENDOR.id, "kind": "verdict", "voice": "approver", "author": MEERA.name}
    return Memory(**usual | {"date": ago(30), "summary": "", "outcome": "approve", "bill_id": "earlier"} | fields)


def verdict(outcome, note=""):
    return Verdict(id=new_id(), outcome=outcome, by=MEERA.id, name=MEERA.name, at=dt.datetime(2026, 6, 1), note=note)


def kinds(case):
    return [finding.kind for finding in examine(case).findings]


def decided(case, *memories, advice=None):
    lessons = [memory(id=r.id, outcome=r.terms.outcome, rule_ids=[r.id]) for r in case.rules if not r.terms.limit]
    return decide(case, examine(case), Recall(memories=memories or (memory(), *lessons)), advice or Advice())
