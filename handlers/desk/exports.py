"""Sending approved bills to the accounting system, each in one batch only."""

import datetime as dt
import re
from collections.abc import Sequence

from bot.domain.audit import Event
from bot.domain.base import Refusal
from bot.domain.bill import Bill, Status
from bot.domain.ledger import (
    DEFAULTS,
    Batch,
    Codes,
    Count,
    Exported,
    ExportReport,
    Format,
    Mention,
    VendorCodes,
    payable,
)
from bot.domain.money import Rate, to_home
from bot.domain.policy import Person
from bot.ledger import formats
from bot.ledger.cutoff import mention
from bot.ledger.postings import Outgoing, tax_name
from handlers.desk.imports import require_bookkeeper
from handlers.desk.parts import SHOW_BILL, acting
from handlers.desk.vendors import known_vendor
from storage import ledger
from storage.database import Database
from storage.shelf import PAGE
from storage.transaction import Tx

# A batch is one transaction, which every click waits for.
LARGEST_BATCH = 1000


async def preview(db: Database, books_id: str, format: Format, through: dt.date | None, by: Person) -> ExportReport:
    async with db.read(books_id) as tx:
        require_bookkeeper(tx.policy, by)
        report, _ = await _gather(tx, format, through)
        return report


async def export(db: Database, books_id: str, format: Format, through: dt.date | None, by: Person) -> ExportReport:
    async with acting(db, books_id, by, "export bills") as tx:
        return await make_batch(tx, format, through, by)


async def make_batch(tx: Tx, format: Format, through: dt.date | None, by: Person) -> ExportReport:
    """The file, the marks on its bills and the log entries commit together. With no bill ready there is no batch."""
    require_bookkeeper(tx.policy, by)
    report, ready = await _gather(tx, format, through)
    if not ready:
        return report
    batches = ledger.Batches(tx)
    batch = Batch(number=await batches.count() + 1, format=format, at=tx.now, by=by.name, count=report.ready)
    content = formats.written([outgoing for _, outgoing in ready], format, batch.name)
    batch = batch.but(file_hash=await tx.files.keep(content))
    # The version stays: a card that is open on someone's screen can still overturn the bill, and is warned.
    bills = [bill.but(batch=batch.name) for bill, _ in ready]
    await batches.put(batch)
    await tx.bills.put(*bills)
    await ledger.Exports(tx).put(*(Exported.of(bill, batch) for bill in bills))
    for bill in bills:
        tx.audit.add(Event.EXPORT, f"Exported {bill.title} in {batch.name}", by=by, bill=bill, batch=batch.name)
    tx.audit.add(Event.EXPORT, f"Made {batch.name} for {format.label}: {batch.count}", by=by, batch=batch)
    return report.but(batch=batch)


async def fetch(db: Database, books_id: str, name: str, by: Person) -> tuple[Batch, bytes, tuple[Mention, ...]]:
    """A batch's file as it was made, and the bills in it that have since been overturned."""
    async with db.read(books_id) as tx:
        require_bookkeeper(tx.policy, by)
        number = re.fullmatch(r"(?:b-?)?(\d{1,9})", name.strip().casefold())
        batch = await ledger.Batches(tx).get(f"B-{int(number[1]):04}") if number else None
        if batch is None:
            raise Refusal(f"There is no batch {name}.")
        return batch, await tx.files.get(batch.file_hash), await overturned(tx, batch.name)


async def batches(db: Database, books_id: str, by: Person) -> list[Batch]:
    async with db.read(books_id) as tx:
        require_bookkeeper(tx.policy, by)
        return await ledger.Batches(tx).newest_first()


async def overturned(tx: Tx, batch: str | None = None) -> tuple[Mention, ...]:
    """Exported bills that the accounting system is not known to have as they now stand."""
    return tuple(
        mention(bill, export.change(bill))
        for export, bill in await ledger.Exports(tx).touched()
        if not export.agrees_with(bill) and batch in (None, export.batch)
    )


async def put_right(db: Database, books_id: str, bill_id: str, by: Person) -> Bill:
    """Someone has corrected the accounting system by hand, so later batches can stop warning of this bill."""
    async with acting(db, books_id, by, "mark an overturned export as put right", bill_id) as tx:
        require_bookkeeper(tx.policy, by)
        bill, export = await tx.bills.require(bill_id), await ledger.Exports(tx).get(bill_id)
        if export is None or export.agrees_with(bill):
            raise Refusal(f"The accounting system is already taken to agree with {bill.title}.")
        if bill.status is Status.APPROVED:
            bill = bill.but(corrected_since_export=False)
            await tx.bills.put(bill)
            tx.later(SHOW_BILL, bill.id)
        await ledger.Exports(tx).put(export.agreeing_with(bill))
        text = f"Put {bill.title} right in the accounting system. {export.change(bill)}"
        tx.audit.add(Event.EXPORT, text, by=by, bill=bill)
        return bill


async def codes_of(db: Database, books_id: str, vendor_name: str, by: Person) -> tuple[str, Codes]:
    """The vendor's name as it is on file and its own codes or, with no name, the books' defaults."""
    async with db.read(books_id) as tx:
        require_bookkeeper(tx.policy, by)
        vendor = await known_vendor(tx, vendor_name) if vendor_name else None
        return vendor.name if vendor else "", await ledger.CodeBook(tx).of(vendor.id if vendor else DEFAULTS)


async def set_codes(db: Database, books_id: str, vendor_name: str, codes: Codes, by: Person) -> None:
    async with acting(db, books_id, by, "set account codes") as tx:
        require_bookkeeper(tx.policy, by)
        vendor = await known_vendor(tx, vendor_name) if vendor_name else None
        if codes.name and not vendor:
            raise Refusal("A name in the accounting system belongs to one vendor, not to the defaults.", field="name")
        await ledger.CodeBook(tx).put(VendorCodes(id=vendor.id if vendor else DEFAULTS, codes=codes))
        text = f"Set the codes of {vendor.name}" if vendor else "Set the default codes"
        tx.audit.add(Event.EXPORT, text, by=by, vendor_id=vendor and vendor.id, codes=codes)


def tax_accounts(lines: Sequence[str]) -> dict[str, str]:
    """From lines such as "CGST = Input CGST"."""
    accounts = {}
    for line in filter(str.strip, lines):
        tax, _, account = line.partition("=")
        if not tax.strip() or not account.strip():
            raise Refusal(f"“{line}” should read like: CGST = Input CGST", field="tax_accounts")
        accounts[tax_name(tax)] = account.strip()
    return accounts


async def _gather(tx: Tx, format: Format, through: dt.date | None) -> tuple[ExportReport, list[tuple[Bill, Outgoing]]]:
    ids = await ledger.unexported(tx, through)
    ready: list[tuple[Bill, Outgoing]] = []
    taken: set[tuple[str, ...]] = set()
    waiting, seen = [], 0
    while seen < len(ids) and len(ready) < LARGEST_BATCH:
        bills = await tx.bills.many(ids[seen : seen + min(PAGE, LARGEST_BATCH - len(ready))])
        seen += len(bills)
        for bill, outgoing in zip(bills, await _outgoing(tx, bills, format), strict=True):
            if why := formats.obstacle(outgoing, format):
                waiting.append(mention(bill, why))
            elif (key := formats.merged_under(outgoing, format)) in taken:
                waiting.append(mention(bill, "Another bill in this batch has its number, so it goes in the next."))
            else:
                taken.add(key)
                ready.append((bill, outgoing))
    count = Count.of(payable(bill.document) for bill, _ in ready)
    report = ExportReport(
        format=format, ready=count, more=len(ids) - seen, waiting=tuple(waiting), overturned=await overturned(tx)
    )
    return report, ready


async def _outgoing(tx: Tx, bills: Sequence[Bill], format: Format) -> list[Outgoing]:
    vendors = {vendor.id: vendor for vendor in await tx.vendors.many({bill.vendor_id or "" for bill in bills})}
    codes = await ledger.CodeBook(tx).in_force(vendors)
    rates: dict[tuple[str, dt.date], Rate | None] = {}
    entered = await ledger.entered(tx, [bill.id for bill in bills])
    outgoing = []
    for bill in bills:
        document, vendor = bill.document, vendors.get(bill.vendor_id or "")
        if vendor is None or document.gross is None:
            raise Refusal(f"{bill.title} is approved but has no vendor or total. Correct it, then export again.")
        total, date = document.gross.rounded(), document.date or bill.received
        if format is Format.TALLY and (total.currency, date) not in rates:
            rates[total.currency, date] = await tx.rates.on(total.currency, date)
        terms = dt.timedelta(days=document.terms_days or vendor.profile.terms_days or 0)
        approvers = ", ".join(dict.fromkeys(verdict.name for verdict in bill.sign_offs))
        outgoing.append(
            Outgoing(
                id=bill.id,
                vendor=vendor.name,
                document=document,
                total=total,
                date=date,
                due=document.due or date + terms,
                codes=codes[vendor.id],
                approved_by=approvers or "Countersign (automatic)",
                at_home=to_home(total, tx.policy.currency or "", rates.get((total.currency, date))),
                entered=bill.id in entered,
            )
        )
    return outgoing
