"""Importing vendors, orders, receipts, deliveries and rates."""

from collections.abc import Sequence
from decimal import Decimal

from bot.domain.audit import Event
from bot.domain.base import Refusal
from bot.domain.bill import Bill
from bot.domain.document import DocumentKind
from bot.domain.keys import name_key, order_key
from bot.domain.sourcing import Delivery
from bot.domain.vendor import Order, Profile, Receipt, Vendor, account_key
from bot.ledger.records import DeliveryRecord, OrderRecord, RateRecord, ReceiptRecord, VendorRecord
from bot.review.matching import coin
from bot.review.tally import goods_value
from handlers.desk.deliveries import record_deliveries
from handlers.desk.loading import Loader, confirming, stable_id
from handlers.desk.orders import reconsider_order
from handlers.desk.vendors import require_within
from storage import ledger
from storage.transaction import Tx


class VendorLoader(Loader[VendorRecord]):
    """A blank cell leaves what is on file as it is."""

    async def take(self, tx: Tx, records: Sequence[tuple[int, VendorRecord]]) -> list[VendorRecord]:
        ids = await self.vendor_ids(tx, {record.vendor: record.tax_id for _, record in reversed(records)})
        vendors = await self.vendors(tx, ids.values())
        taken = []
        for row, record in records:
            old = vendors[ids[record.vendor]]
            if self.repeats(row, old.id):
                continue
            if record.tax_id and old.tax_id and account_key(record.tax_id) != account_key(old.tax_id):
                self.leave_out(row, f"{old.name} is on file with another tax id, {old.tax_id}.")
                continue
            try:
                taken.append((record, old, await self._profile(tx, old, record.profile)))
            except Refusal as refusal:
                self.leave_out(row, str(refusal))
        recoded = await self.merged_codes(tx, {old.id: one.codes for one, old, _ in taken if one.codes}, overwrite=True)
        changed = []
        for record, old, profile in taken:
            new = old.but(tax_id=old.tax_id or record.tax_id, profile=profile)
            if record.bank_account:
                self.accounts[old.id][record.bank_account] = None
            if self.differs(None if self.is_new(record.vendor) else (old, False), (new, old.id in recoded)):
                changed.append(new)
                if self.run.writes and not self.is_new(record.vendor):
                    text = f"Updated {old.name} from {self.run.file_name}"
                    tx.audit.add(Event.VENDOR, text, by=self.run.by, vendor_id=old.id, profile=profile)
        if self.run.writes:
            await tx.vendors.put(*changed)
        return [record for record, *_ in taken if self.is_new(record.vendor)]

    async def _profile(self, tx: Tx, vendor: Vendor, stated: Profile) -> Profile:
        old = vendor.profile
        profile = old.but(**{field: value for field, value in stated if value is not None})
        currency = old.currency or tx.policy.currency
        threshold_stays = old.approval_threshold is not None and stated.approval_threshold is None
        if stated.currency not in (None, currency) and (old.typical_total or old.typical_shipping or threshold_stays):
            # The same figures would be read as so much of the other currency.
            raise Refusal(f"The profile of {vendor.name} gives amounts in {currency}. Change its currency there first.")
        if profile != old and (limit := self.own_limit(tx)):
            await require_within(tx, vendor.name, profile, limit)
        return profile

    async def attest(self, tx: Tx, vendor_ids: Sequence[str]) -> None:
        """A list of vendors says nothing of what they bill, so it makes no precedent: it confirms accounts only."""
        vendors = await self.vendors(tx, vendor_ids)
        confirmed = await self.confirmable(tx, (vendors[id] for id in vendor_ids if id in vendors))
        self.counts["attestable"] += len(confirmed)
        if self.run.writes and self.run.attests:
            await tx.vendors.put(*(vendors[id].but(accounts=accounts) for id, accounts in confirmed.items()))
            for id, accounts in confirmed.items():
                text = f"Attested {confirming(accounts)} of {vendors[id].name}"
                tx.audit.add(Event.IMPORT, text, by=self.run.by, vendor_id=id)


class OrderLoader(Loader[OrderRecord]):
    async def take(self, tx: Tx, records: Sequence[tuple[int, OrderRecord]]) -> list[OrderRecord]:
        keys = {record.number: order_key(record.number) for _, record in records}
        known = {order_key(order.number): order for order in await tx.orders.many(set(keys.values()))}
        booked = await ledger.receipts_by_order(tx, set(keys.values()))
        billed = await ledger.booked_on_orders(tx, {keys[one.number] for _, one in records if one.billed != 0})
        taken = []
        for row, record in records:
            key = keys[record.number]
            if why := _billed_elsewhere(record, billed[key], on_file=key in known):
                self.leave_out(row, why)
            else:
                taken.append((row, record))
        ids = await self.vendor_ids(tx, {record.vendor: None for _, record in taken})
        added, orders, receipts = [], [], []
        for row, record in taken:
            key = keys[record.number]
            old = known.get(key)
            if old and old.vendor_id != ids[record.vendor]:
                self.leave_out(row, f"Order {old.number} is on file for another vendor.")
                continue
            order = Order(
                number=record.number,
                vendor_id=ids[record.vendor],
                date=record.date,
                currency=record.currency,
                lines=record.lines,
                shipping=record.shipping,
                entered_by=old.entered_by if old else None,
            )
            stated = self._stated_receipt(record, booked[key])
            if self.differs(old and (old, None), (order, stated)):
                orders.append(order.but(entered_by=self.run.by.id))
                receipts += [stated] if stated else []
                added += [] if old else [record]
                if old and self.run.writes:
                    text = f"Changed order {order.number} from {self.run.file_name}"
                    tx.audit.add(Event.ORDER, text, by=self.run.by, order=order, before=old, receipt=stated)
        if self.run.writes:
            await tx.orders.put(*orders)
            await tx.receipts.put(*receipts)
            await _reconsider(tx, [order.number for order in orders])
        return added

    def _stated_receipt(self, record: OrderRecord, booked: list[Receipt]) -> Receipt | None:
        """An order's "quantity received" stands in for its receipts, so long as it has no others to count twice."""
        id = _stated_receipt_id(record.number)
        if any(receipt.id != id for receipt in booked) or record.received == (booked[0].lines if booked else ()):
            return None
        return Receipt(
            id=id, po_number=record.number, date=record.date, lines=record.received, entered_by=self.run.by.id
        )


class ReceiptLoader(Loader[ReceiptRecord]):
    async def take(self, tx: Tx, records: Sequence[tuple[int, ReceiptRecord]]) -> list[ReceiptRecord]:
        keys = {order_key(record.po_number) for _, record in records}
        orders = {order_key(order.number): order for order in await tx.orders.many(keys)}
        booked = await ledger.receipts_by_order(tx, keys)
        added, receipts = [], []
        for row, record in records:
            key = order_key(record.po_number)
            if key not in orders:
                self.leave_out(row, f"There is no order {record.po_number}. Import the orders first.")
                continue
            id = "imported-" + stable_id(key, record.number.casefold(), record.date)
            if self.repeats(row, id):
                continue
            same_day = [one for one in booked[key] if one.date == record.date and one.id != _stated_receipt_id(key)]
            # The same goods on the same day may have been booked in Slack too.
            typed = (one for one in same_day if not one.id.startswith("imported-") and _goods(one) == _goods(record))
            old = next((one for one in same_day if one.id == id), None) or next(typed, None)
            if self.differs(old and _goods(old), _goods(record)):
                number, by = orders[key].number, self.run.by
                receipts.append(
                    Receipt(id=id, po_number=number, date=record.date, lines=record.lines, entered_by=by.id)
                )
                added += [] if old else [record]
                if old and self.run.writes:
                    text = f"Changed a receipt on {number} from {self.run.file_name}"
                    tx.audit.add(Event.RECEIPT, text, by=by, receipt=receipts[-1], before=old)
        if self.run.writes:
            numbers = {receipt.po_number for receipt in receipts}
            for number in numbers:
                if any(one.id == _stated_receipt_id(number) for one in booked[order_key(number)]):
                    await tx.receipts.delete(_stated_receipt_id(number))
            await tx.receipts.put(*receipts)
            tx.touch(*(orders[order_key(number)].vendor_id for number in numbers))
            await _reconsider(tx, list(numbers))
        return added


class DeliveryLoader(Loader[DeliveryRecord]):
    async def take(self, tx: Tx, records: Sequence[tuple[int, DeliveryRecord]]) -> list[DeliveryRecord]:
        fresh = {}
        for row, record in records:
            quantity = record.quantity and record.quantity.normalize()
            parts = name_key(record.vendor), record.number, record.item.casefold(), quantity, record.due
            id = stable_id(*parts, record.delivered)
            if record.delivered > tx.today:
                self.leave_out(row, f"It is said to have arrived on {record.delivered}, which is still to come.")
            elif not self.repeats(row, id):
                fresh[id] = record
        # A delivery's id is its memory's too.
        for memory in await tx.memories.many(fresh):
            self.counts["unchanged"] += 1
            del fresh[memory.id]
        self.counts["new"] += len(fresh)
        await self.vendor_ids(tx, {record.vendor: None for record in fresh.values()})
        if self.run.writes:
            fields = set(Delivery.model_fields)
            deliveries = [
                Delivery(id=id, **{name: value for name, value in vars(record).items() if name in fields})
                for id, record in fresh.items()
            ]
            await record_deliveries(tx, deliveries, self.run.by.name)
        return list(fresh.values())


class RateLoader(Loader[RateRecord]):
    async def take(self, tx: Tx, records: Sequence[tuple[int, RateRecord]]) -> list[RateRecord]:
        ids = {row: tx.rates.columns(record.rate)["id"] for row, record in records}
        known = {(rate.currency, rate.date): rate for rate in await tx.rates.many(set(ids.values()))}
        added, rates = [], []
        for row, record in records:
            old = known.get((record.rate.currency, record.rate.date))
            if not self.repeats(row, ids[row]) and self.differs(old, record.rate):
                rates.append(record.rate)
                added += [] if old else [record]
                if old and self.run.writes:
                    text = f"Changed a rate from {self.run.file_name}: {record}"
                    tx.audit.add(Event.RATE, text, by=self.run.by, rate=record.rate, before=old)
        if self.run.writes:
            await tx.rates.put(*rates)
        return added


def _billed_elsewhere(record: OrderRecord, bills: Sequence[Bill], *, on_file: bool) -> str | None:
    """On file without the bills that have used it up, an order would be open to be billed all over again."""
    if record.closed and not on_file:
        return f"Order {record.number} is closed, or already billed in full."
    invoices = [bill.document for bill in bills if bill.document.kind is DocumentKind.INVOICE]
    known = sum(map(goods_value, invoices), Decimal(0))
    covered = bool(invoices) if record.billed is None else record.billed - known <= coin(record.currency)
    if not covered:
        return f"Order {record.number} is billed in part. Import those bills first, each with its order number."
    return None


def _stated_receipt_id(number: str) -> str:
    return f"stated-{order_key(number)}"


def _goods(receipt: Receipt | ReceiptRecord) -> list[tuple[str, object]]:
    return sorted((line.item.casefold(), line.quantity) for line in receipt.lines)


async def _reconsider(tx: Tx, numbers: list[str]) -> None:
    for key in await ledger.open_orders(tx, [order_key(number) for number in numbers]):
        await reconsider_order(tx, key)
