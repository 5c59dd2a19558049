"""Orders, goods receipts and exchange rates: what invoices are checked against."""

from bot.authority import is_admin, require_approver, require_insider
from bot.domain.audit import Event
from bot.domain.base import Refusal
from bot.domain.bill import Bill, Status
from bot.domain.decision import Awaited
from bot.domain.finding import FindingKind
from bot.domain.money import Rate
from bot.domain.policy import Person
from bot.domain.vendor import Order, Receipt
from handlers.desk.bills import reconsider
from handlers.desk.parts import Desk, acting
from handlers.desk.vendors import identify
from storage.transaction import Tx


async def record_order(tx: Tx, order: Order, by: Person) -> None:
    await tx.orders.put(order)
    tx.audit.add(Event.ORDER, f"Entered order {order.number}", by=by, order=order)
    await reconsider_order(tx, order.number)


async def record_receipt(tx: Tx, receipt: Receipt, by: Person) -> None:
    order = await tx.orders.numbered(receipt.po_number)
    if order is None:
        raise Refusal(f"There is no order {receipt.po_number}. Enter the order first.", field="po_number")
    await tx.receipts.put(receipt)
    tx.touch(order.vendor_id)
    tx.audit.add(Event.RECEIPT, f"Booked a receipt on {order.number}", by=by, receipt=receipt)
    await reconsider_order(tx, order.number)


async def reconsider_order(tx: Tx, number: str) -> None:
    """Open bills on an order are decided again when the order or its receipts change."""
    reconsider(tx, [bill for bill in await tx.bills.on_order(number) if _waits_on_goods(bill)])


async def enter_order(desk: Desk, books_id: str, vendor_name: str, order: Order, by: Person) -> None:
    """Anyone on the team may enter one. Only its author or an approver may replace it."""
    async with acting(desk.db, books_id, by, f"enter order {order.number}") as tx:
        require_insider(by)
        earlier = await tx.orders.numbered(order.number)
        if earlier and earlier.entered_by != by.id and not tx.policy.is_approver(by.id):
            raise Refusal(f"Order {earlier.number} is already on file. An approver can replace it.", field="number")
        tx.touch(earlier.vendor_id if earlier else None)
        vendor = await identify(tx, vendor_name)
        await record_order(tx, order.but(vendor_id=vendor.id, entered_by=by.id), by)


async def enter_receipt(desk: Desk, books_id: str, receipt: Receipt, by: Person) -> None:
    async with acting(desk.db, books_id, by, f"book a receipt on {receipt.po_number}") as tx:
        require_insider(by)
        if await tx.receipts.get(receipt.id) is None:
            await record_receipt(tx, receipt.but(entered_by=by.id), by)


async def enter_rate(desk: Desk, books_id: str, rate: Rate, by: Person) -> None:
    """A rate moves bills between tiers, so only an approver with no limit of their own, or an admin, sets one."""
    async with acting(desk.db, books_id, by, f"set a rate for {rate.currency}") as tx:
        if not is_admin(tx.policy, by) and require_approver(tx.policy, by, tx.today).limit is not None:
            raise Refusal("Only an admin, or an approver with no limit, can set a rate.")
        if tx.policy.currency in (None, rate.currency):
            raise Refusal("A rate is for a currency other than the home currency, once that is set.", field="currency")
        await tx.rates.put(rate)
        text = f"Set 1 {rate.currency} = {rate.in_home} {tx.policy.currency} from {rate.date}"
        tx.audit.add(Event.RATE, text, by=by, rate=rate)
        waiting = [bill for bill in await tx.bills.open() if bill.status is Status.REVIEW]
        reconsider(tx, [b for b in waiting if b.document.currency == rate.currency and b.has(FindingKind.NO_RATE)])


def _waits_on_goods(bill: Bill) -> bool:
    return bill.status is Status.REVIEW or (bill.hold is not None and bill.hold.awaits is Awaited.RECEIPT)
