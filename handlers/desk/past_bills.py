"""Importing past bills, and attesting them as approved."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence

from bot.domain.audit import Event
from bot.domain.bill import Bill, Origin, Status
from bot.domain.document import Document
from bot.domain.keys import number_key, number_stem, same_number
from bot.domain.ledger import Codes
from bot.domain.memory import Memory, MemoryKind, Voice
from bot.domain.money import Money
from bot.domain.outcome import Outcome
from bot.domain.vendor import Vendor
from bot.domain.words import counted
from bot.ledger.records import BillRecord
from bot.parsing.dates import spelt
from handlers.desk.loading import Loader, Run, confirming, stable_id
from storage import ledger
from storage.transaction import Tx


class BillLoader(Loader[BillRecord]):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        # Each vendor's codes as on its latest bill.
        self._codes: dict[str, tuple[dt.date, Codes]] = {}

    async def take(self, tx: Tx, records: Sequence[tuple[int, BillRecord]]) -> list[BillRecord]:
        dated, limit = [], self.own_limit(tx)
        for row, record in records:
            if record.date > tx.today:
                self.leave_out(row, f"It is dated {record.date}, which is not in the past.")
            elif limit and await _may_exceed(tx, record, limit):
                self.leave_out(row, f"It may be above your own limit of {limit}. An admin can import it.")
            else:
                dated.append((row, record))
        ids = await self.vendor_ids(tx, {record.vendor: record.document.tax_id for _, record in dated})
        bills = {}
        for row, record in dated:
            bill = _past_bill(record, ids[record.vendor])
            if not self.repeats(row, bill.id):
                bills[bill.id] = bill, record
        known = {bill.id: bill for bill in await tx.bills.many(bills)}
        approved = await _approved_here(tx, [bill for bill, _ in bills.values()])
        entered = await ledger.entered(tx, [own.id for own in approved.values()])
        added, changed = [], []
        for bill, record in bills.values():
            old = known.get(bill.id)
            # A bill that went out in an export comes back in the accounting system's next one.
            if own := approved.get(bill.id):
                if self.differs(own.batch is not None or own.id in entered, True):
                    self.remark("Approved here and already in the accounting tool, so kept from its exports", own.title)
                    if self.run.writes:
                        await ledger.mark_entered(tx, own.id)
                continue
            bill = _brought_up_to_date(old, bill.document, attests=self.run.attests) if old else bill
            self._note(ids[record.vendor], record)
            self.counts["attestable"] += bill.status is Status.PAST
            if self.run.attests and bill.status is Status.PAST:
                bill = bill.but(status=Status.APPROVED)
            if self.differs(old, bill):
                changed.append(bill)
                added += [] if old else [record]
        if self.run.writes:
            await tx.bills.put(*changed)
        return added

    def _note(self, vendor_id: str, record: BillRecord) -> None:
        accounts = self.accounts[vendor_id]
        if record.document.bank_account:
            accounts[record.document.bank_account] = None
        if record.codes and record.date >= self._codes.get(vendor_id, (record.date,))[0]:
            self._codes[vendor_id] = record.date, record.codes

    async def attest(self, tx: Tx, vendor_ids: Sequence[str]) -> None:
        await self.merged_codes(tx, {id: self._codes[id][1] for id in vendor_ids if id in self._codes}, overwrite=False)
        vendors = await self.vendors(tx, vendor_ids)
        confirmed = await self.confirmable(tx, (vendors[id] for id in vendor_ids if id in vendors))
        if not (self.run.writes and self.run.attests):
            return
        histories = defaultdict(list)
        for part in await ledger.attested(tx, vendor_ids):
            histories[part.vendor_id].append(part)
        earlier = {one.vendor_id: one.summary for one in await tx.memories.many([_memory_id(id) for id in histories])}
        attested, memories = [], []
        for id, history in histories.items():
            vendor, accounts, bills = vendors[id], confirmed.get(id, ()), _described(history)
            if bills in earlier.get(id, "") and vendor.approved_by_person and not accounts:
                continue
            attested.append(vendor.but(approved_by_person=True, accounts=(*vendor.accounts, *accounts)))
            memories.append(self._memory(tx, vendor, bills))
            text = f"Attested {bills} from {vendor.name} as approved"
            text += f", and {confirming(accounts)} as confirmed" if accounts else ""
            tx.audit.add(Event.IMPORT, text, by=self.run.by, vendor_id=id)
        await tx.vendors.put(*attested)
        # No job for each: the worker sends them in batches, and a decision sends its own vendor's first.
        await tx.memories.put(*memories)

    def _memory(self, tx: Tx, vendor: Vendor, bills: str) -> Memory:
        by = self.run.by
        return Memory(
            id=_memory_id(vendor.id),
            vendor_id=vendor.id,
            kind=MemoryKind.ATTESTATION,
            voice=Voice.APPROVER,
            author_id=by.id,
            author=by.name,
            date=tx.today,
            summary=f"{by.name} attested as approved {bills}.",
            detail=f"{by.name} imported the history of {vendor.name}, and attested as approved {bills}.",
            outcome=Outcome.APPROVE,
        )


def _past_bill(record: BillRecord, vendor_id: str) -> Bill:
    document = record.document
    identity = stable_id(vendor_id, document.kind, number_key(document.number) if document.number else document.gross)
    # These ids sort by date, and ahead of every bill that was submitted.
    id = f"00{record.date:%Y%m%d}{identity}"
    return Bill(
        id=id, vendor_id=vendor_id, document=document, origin=Origin.IMPORT, received=record.date, status=Status.PAST
    )


async def _may_exceed(tx: Tx, record: BillRecord, limit: Money) -> bool:
    """History says what is usual, and calling an amount usual lets it through."""
    at_home = record.amount and await tx.rates.in_home(record.amount, tx.today)
    return at_home is None or at_home.amount > limit.amount


def _brought_up_to_date(old: Bill, stated: Document, *, attests: bool) -> Bill:
    """A later file adds to what is known of a bill. Nobody has attested a new total, or a new split of the old one."""
    if old.verdicts:
        return old
    if stated.gross != old.document.gross:
        return old.but(document=stated, status=Status.PAST)
    fixed = ("shipping", "taxes") if old.status is Status.APPROVED and not attests else ()
    blanks = {key: value for key, value in stated if key not in fixed and getattr(old.document, key) in (None, ())}
    return old.but(document=old.document.but(**blanks))


async def _approved_here(tx: Tx, bills: Sequence[Bill]) -> dict[str, Bill]:
    """Each past bill as it was approved here, if it was. One that still waits is a duplicate of the past one."""
    stems = {bill.id: number_stem(bill.document.number) for bill in bills if bill.document.number}
    by_vendor = defaultdict(list)
    for own in await ledger.approved_here(tx, {bill.vendor_id or "" for bill in bills}, set(stems.values())):
        by_vendor[own.vendor_id].append(own)
    return {
        bill.id: own for bill in bills for own in by_vendor[bill.vendor_id] if _is_same(bill.document, own.document)
    }


def _is_same(one: Document, other: Document) -> bool:
    alike = one.kind is other.kind and other.date in (one.date, None)
    return alike and same_number(one.number or "", other.number or "")


def _memory_id(vendor_id: str) -> str:
    return f"attested-{vendor_id}"


def _described(history: Sequence[ledger.Attested]) -> str:
    def span(low: object, high: object) -> str:
        return str(low) if low == high else f"{low} to {high}"

    dates = span(spelt(min(part.first for part in history)), spelt(max(part.last for part in history)))
    amounts = " and ".join(
        span(*(Money(amount=amount, currency=part.currency) for amount in (part.smallest, part.largest)))
        for part in history
    )
    return f"{counted(sum(part.bills for part in history), 'past bill')} of {amounts}, dated {dates}"
