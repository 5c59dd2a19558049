"""The cut-off list: every bill as it stood at the end of a day, worked out from the audit log."""

import datetime as dt
from collections import defaultdict
from collections.abc import AsyncIterator

from bot.domain.base import Refusal
from bot.domain.bill import Bill, Status
from bot.domain.document import Document
from bot.domain.keys import order_key
from bot.domain.ledger import Count, CutOff, Mention, Standing, payable
from bot.domain.policy import Person
from bot.ledger.cutoff import differences, disagreement, mention, not_invoiced, placed
from handlers.desk.exports import overturned
from handlers.desk.imports import require_bookkeeper
from storage import ledger
from storage.database import Database
from storage.shelf import PAGE
from storage.transaction import Tx


async def cut_off(db: Database, books_id: str, date: dt.date, by: Person) -> CutOff:
    async with db.read(books_id) as tx:
        require_bookkeeper(tx.policy, by)
        require_past(date, tx.today)
        lists: dict[Standing, list[Mention]] = {standing: [] for standing in Standing}
        on_orders: defaultdict[str, list[Bill]] = defaultdict(list)
        received, sent, faults = Count(), Count(), []
        async for bills in _received(tx, date):
            ids = [bill.id for bill in bills]
            logged, moved_on = await ledger.logged_states(tx, ids, date), await ledger.logged_since(tx, ids, date)
            exports = {one.id: one for one in await ledger.Exports(tx).many(ids) if one.date <= date}
            received += Count.of(payable(bill.document) for bill in bills)
            sent += Count.of(export.sent.amount for export in exports.values())
            for bill in bills:
                entry = logged.get(bill.id)
                if entry is None:
                    faults.append(f"The audit log says nothing of {bill.title} by then.")
                    continue
                then = bill.but(status=entry.status)
                faults += filter(None, [disagreement(then if bill.id in moved_on else bill, entry)])
                standing, listed = placed(then, exports.get(bill.id))
                lists[standing].append(listed)
                if bill.document.po_number and then.status not in (Status.REJECTED, Status.SET_ASIDE):
                    on_orders[order_key(bill.document.po_number)].append(bill)
        batches = [batch.count for batch in await ledger.Batches(tx).where() if batch.at.date() <= date]
        result = CutOff(
            date=date,
            received=received,
            batched=sum(batches, Count()),
            bills={standing: tuple(bills) for standing, bills in lists.items()},
            overturned=await overturned(tx),
            not_invoiced=await _not_invoiced(tx, date, on_orders),
            arrived_later=tuple(_arrived_later(bill) for bill in await ledger.arrived_after(tx, date)),
        )
        return result.but(differences=(*differences(result, sent), *faults))


def require_past(date: dt.date, today: dt.date) -> None:
    if date > today:
        raise Refusal(f"{date} is still to come. Choose today or an earlier day.", field="date")


async def _received(tx: Tx, date: dt.date) -> AsyncIterator[list[Bill]]:
    """The bills received by then, with the corrections that were made afterwards undone."""
    earlier: dict[str | None, Document] = {}
    async for entry in ledger.corrections_after(tx, date):
        if entry.bill_id not in earlier and isinstance(before := entry.detail.get("before"), dict):
            earlier[entry.bill_id] = Document.model_validate({k: v for k, v in before.items() if k != "unsure"})
    ids = await ledger.received_by(tx, date)
    for start in range(0, len(ids), PAGE):
        bills = await tx.bills.many(ids[start : start + PAGE])
        yield [bill.but(document=earlier[bill.id]) if bill.id in earlier else bill for bill in bills]


async def _not_invoiced(tx: Tx, date: dt.date, on_orders: defaultdict[str, list[Bill]]) -> tuple[Mention, ...]:
    names, found = await tx.vendors.names(), []
    async for page in tx.orders.pages():
        orders = {order_key(order.number): order for order in page}
        receipts = await ledger.receipts_by_order(tx, orders)
        for bill in await ledger.imported_on_orders(tx, orders, date):
            on_orders[order_key(bill.document.po_number or "")].append(bill)
        for key, order in orders.items():
            booked = [receipt for receipt in receipts[key] if receipt.date <= date]
            billed = [
                bill.document
                for bill in on_orders.pop(key, [])
                if bill.vendor_id == order.vendor_id and bill.document.currency == order.currency
            ]
            if booked and (unbilled := not_invoiced(order, names[order.vendor_id], booked, billed)):
                found.append(unbilled)
    return tuple(found)


def _arrived_later(bill: Bill) -> Mention:
    order = f", on order {bill.document.po_number}" if bill.document.po_number else ""
    return mention(bill, f"Arrived on {bill.received}{order}")
