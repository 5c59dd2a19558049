"""Where bills stood at the end of a day, what had been delivered but not billed, and whether it all adds up."""

import datetime as dt
from collections.abc import Iterator, Sequence
from decimal import Decimal

from bot.domain.audit import Entry
from bot.domain.bill import Bill, PastBill, Status
from bot.domain.document import Document, DocumentKind
from bot.domain.ledger import Booked, Count, CutOff, Exported, Mention, Standing, payable
from bot.domain.money import Money
from bot.domain.vendor import Order, Receipt
from bot.ledger.formats import spreadsheet
from bot.review.tally import Tally

_STANDINGS = {
    Status.RECEIVED: Standing.OPEN,
    Status.REVIEW: Standing.OPEN,
    Status.HELD: Standing.HELD,
    Status.APPROVED: Standing.APPROVED,
    Status.REJECTED: Standing.REJECTED,
    Status.SET_ASIDE: Standing.SET_ASIDE,
}


def mention(bill: Bill, remark: str = "") -> Mention:
    document = bill.document
    return Mention(
        id=bill.id,
        vendor=document.vendor or "Vendor not read",
        number=document.number or bill.file_name,
        date=document.date,
        due=document.due,
        amount=payable(document),
        remark=remark,
    )


def placed(bill: Bill, export: Exported | None) -> tuple[Standing, Mention]:
    """The list that a bill belongs on, given the bill as it then stood and its export if there had been one."""
    if export is None:
        return _STANDINGS[bill.status], mention(bill)
    if Booked.of(bill) == export.sent:
        return Standing.EXPORTED, mention(bill, export.batch)
    return Standing.OVERTURNED, mention(bill, export.change(bill))


def disagreement(bill: Bill, entry: Entry) -> str:
    """How a bill's record differs from the last thing that was logged of it, as only tampering should make it."""
    logged = PastBill.model_validate(entry.detail["bill"])
    if _STANDINGS.get(logged.status) is not _STANDINGS.get(bill.status):
        return f"The audit log leaves {bill.title} {logged.status}, but the record has it {bill.status}."
    if logged.total != bill.document.gross:
        return f"The audit log has {bill.title} at {logged.total}, but the record has {bill.document.gross}."
    return ""


def not_invoiced(order: Order, vendor: str, receipts: Sequence[Receipt], bills: Sequence[Document]) -> Mention | None:
    """Goods booked in beyond those billed, at the order's prices and before tax."""
    tally = Tally(order, receipts)
    left, lump = dict(tally.received), Decimal(0)
    for document in bills:
        credit = document.kind is DocumentKind.CREDIT_NOTE
        billing, sign = tally.billing(document, credit=credit), -1 if credit else 1
        for charge in billing.charges:
            left[charge.position] = left.get(charge.position, 0) - sign * charge.quantity
        # A credit that takes back no goods leaves nothing more to be billed.
        if not credit:
            lump += billing.goods - sum(charge.net for charge in billing.charges)
    unbilled = {position: quantity for position, quantity in left.items() if quantity > 0}
    value = sum((quantity * tally.items[position].price for position, quantity in unbilled.items()), -lump)
    amount = Money(amount=value, currency=order.currency).rounded()
    if amount.amount <= 0:
        return None
    items = (f"{quantity.normalize():f} × {tally.items[position].name}" for position, quantity in unbilled.items())
    remark = "; ".join(items) + (f"; less {amount.but(amount=lump)} billed without these items" if lump else "")
    latest = max(receipt.date for receipt in receipts)
    return Mention(id="", vendor=vendor, number=order.number, date=latest, amount=amount, remark=remark)


def differences(cut_off: CutOff, sent: Count) -> Iterator[str]:
    listed = sum((cut_off.count(standing) for standing in Standing), Count())
    if listed != cut_off.received:
        yield f"The lists hold {listed}, but {cut_off.received} had been received."
    if sent != cut_off.batched:
        yield f"The bills marked as exported are {sent}, but the batches hold {cut_off.batched}."


def file_name(date: dt.date) -> str:
    return f"cut-off-{date}.csv"


def written(cut_off: CutOff) -> bytes:
    lists = {standing.value: bills for standing, bills in cut_off.bills.items()} | cut_off.accruals
    rows: Iterator[dict[str, object]] = (
        {
            "List": name,
            "Vendor": one.vendor,
            "Number": one.number,
            "Date": one.date,
            "Due date": one.due,
            "Currency": one.amount and one.amount.currency,
            "Amount": one.amount and one.amount.amount,
            "Remark": one.remark,
            "Bill id": one.id,
        }
        for name, mentions in lists.items()
        for one in mentions
    )
    return spreadsheet(
        ["List", "Vendor", "Number", "Date", "Due date", "Currency", "Amount", "Remark", "Bill id"], rows
    )
