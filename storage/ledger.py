"""Imports under way, vendors' codes and export batches, and the queries of a month end."""

import datetime as dt
from collections import defaultdict
from collections.abc import AsyncIterator, Collection
from decimal import Decimal
from typing import Any, NamedTuple

import sqlalchemy as sa

from bot.domain.audit import Entry, Event
from bot.domain.bill import Bill, Origin, Status
from bot.domain.document import DocumentKind
from bot.domain.importing import Import
from bot.domain.keys import order_key
from bot.domain.ledger import DEFAULTS, Batch, Codes, Exported, VendorCodes
from bot.domain.vendor import Receipt, Vendor
from storage import tables
from storage.schema import shelf_table
from storage.shelf import Shelf
from storage.transaction import Tx

imports = shelf_table("imports")
codes = shelf_table("codes")
batches = shelf_table("batches")
exported = shelf_table("exported", sa.Column("summary", sa.Text, nullable=False))

_bills, _audit = tables.bills.c, tables.audit.c
# Spelt as a list, which an index can serve.
_SUBMITTED = _bills.origin.in_([origin.value for origin in Origin if origin is not Origin.IMPORT])


class Imports(Shelf[Import]):
    table, model, noun = imports, Import, "import"


class CodeBook(Shelf[VendorCodes]):
    table, model = codes, VendorCodes

    async def of(self, id: str) -> Codes:
        return found.codes if (found := await self.get(id)) else Codes()

    async def in_force(self, vendor_ids: Collection[str]) -> dict[str, Codes]:
        """Each vendor's own codes, over the defaults."""
        own = {found.id: found.codes for found in await self.many({*vendor_ids, DEFAULTS})}
        return {id: own.get(id, Codes()).over(own.get(DEFAULTS, Codes())) for id in vendor_ids}


class Batches(Shelf[Batch]):
    table, model, noun = batches, Batch, "batch"

    def columns(self, value: Batch) -> dict[str, Any]:
        return {"id": value.name}

    async def newest_first(self) -> list[Batch]:
        return sorted(await self.where(), key=lambda batch: -batch.number)


class Exports(Shelf[Exported]):
    table, model = exported, Exported

    def columns(self, value: Exported) -> dict[str, Any]:
        return {"id": value.id, "summary": value.agreed.model_dump_json()}

    async def touched(self) -> list[tuple[Exported, Bill]]:
        """Exported bills that something has happened to since they last agreed with the accounting system."""
        same_bill = (_bills.books_id == exported.c.books_id, _bills.id == exported.c.id)
        # A summary leaves out some of what can be corrected, such as the bank account.
        changed = (_bills.summary != exported.c.summary) | _bills.body.contains('"corrected_since_export":true')
        rows = await self.tx.execute(self.select(exported.c.body, _bills.body).where(*same_bill, changed))
        return [(Exported.model_validate_json(export), Bill.model_validate_json(bill)) for export, bill in rows]


class Attested(NamedTuple):
    """One vendor's attested invoices in one currency."""

    vendor_id: str
    currency: str
    bills: int
    first: dt.date
    last: dt.date
    smallest: Decimal
    largest: Decimal


async def attested(tx: Tx, vendor_ids: Collection[str]) -> list[Attested]:
    spans = (extreme(column) for column in (_bills.date, _bills.total) for extreme in (sa.func.min, sa.func.max))
    query = tx.bills.select(_bills.vendor_id, _bills.currency, sa.func.count(), *spans).where(
        _bills.vendor_id.in_(vendor_ids),
        _bills.status == Status.APPROVED.value,
        # The concatenation keeps the planner on these vendors' bills, not on every imported one.
        _bills.origin + "" == Origin.IMPORT.value,
        _bills.kind == DocumentKind.INVOICE.value,
    )
    grouped = query.group_by(_bills.vendor_id, _bills.currency).order_by(_bills.vendor_id, _bills.currency)
    return [Attested(*row) for row in await tx.execute(grouped)]


async def vendor_ids_named(tx: Tx, name_keys: Collection[str]) -> dict[str, str]:
    names = tables.vendor_names.c
    query = sa.select(names.key, names.vendor_id).where(names.books_id == tx.books.id, names.key.in_(name_keys))
    return {row.key: row.vendor_id for row in await tx.execute(query)}


async def vendors_with_tax_ids(tx: Tx, tax_ids: Collection[str]) -> tuple[Vendor, ...]:
    return await tx.vendors.where(tables.vendors.c.tax_id.in_(tax_ids)) if tax_ids else ()


async def account_holders(tx: Tx, accounts: Collection[str]) -> dict[str, str]:
    """A vendor for whom each account is confirmed, where there is one."""
    held = tables.vendor_accounts.c
    query = sa.select(held.account, held.vendor_id).where(held.books_id == tx.books.id, held.account.in_(accounts))
    return {row.account: row.vendor_id for row in await tx.execute(query)}


async def open_orders(tx: Tx, order_keys: Collection[str]) -> set[str]:
    """Those of the orders that an open or held bill names."""
    waiting = _bills.status.in_([Status.REVIEW.value, Status.HELD.value])
    return set((await tx.execute(tx.bills.select(_bills.order_key).where(waiting))).scalars()).intersection(order_keys)


async def approved_here(tx: Tx, vendor_ids: Collection[str], stems: Collection[str]) -> tuple[Bill, ...]:
    """Bills that were submitted and approved, rather than imported."""
    # The concatenations keep the planner on the index of numbers.
    mine = ((_bills.vendor_id + "").in_(vendor_ids), _bills.status + "" == Status.APPROVED.value)
    return await tx.bills.where(_bills.number_stem.in_(stems), _bills.origin != Origin.IMPORT.value, *mine)


async def unexported(tx: Tx, through: dt.date | None) -> list[str]:
    """The ids of approved bills that are in no batch, oldest first."""
    dated = [_bills.date <= through] if through else []
    approved = (_bills.status == Status.APPROVED.value, _SUBMITTED, _bills.batch.is_(None))
    rows = await tx.execute(tx.bills.select(_bills.date, _bills.id).where(*approved, *dated))
    return [id for _, id in sorted(rows)]


async def received_by(tx: Tx, day: dt.date) -> list[str]:
    query = tx.bills.select(_bills.id).where(_SUBMITTED, _bills.received <= day)
    return sorted((await tx.execute(query)).scalars())


async def arrived_after(tx: Tx, day: dt.date) -> tuple[Bill, ...]:
    """Bills dated on or before a day that came in after it, unless they were rejected."""
    late = (_bills.received > day, _bills.date <= day, _bills.status.not_in([Status.REJECTED, Status.SET_ASIDE]))
    return await tx.bills.where(_SUBMITTED, *late)


async def numbered(tx: Tx, stem: str) -> tuple[Bill, ...]:
    return await tx.bills.where(_bills.number_stem == stem)


async def imported_on_orders(tx: Tx, order_keys: Collection[str], through: dt.date) -> tuple[Bill, ...]:
    bills = await tx.bills.where(_bills.order_key.in_(order_keys))
    return tuple(bill for bill in bills if bill.origin is Origin.IMPORT and bill.received <= through)


async def booked_on_orders(tx: Tx, order_keys: Collection[str]) -> defaultdict[str, list[Bill]]:
    """Each order's bills that the accounting system may have: the imported and the approved."""
    booked = defaultdict(list)
    for bill in await tx.bills.where(_bills.order_key.in_(order_keys)) if order_keys else ():
        if bill.status in (Status.PAST, Status.APPROVED):
            booked[order_key(bill.document.po_number or "")].append(bill)
    return booked


async def mark_entered(tx: Tx, bill_id: str) -> None:
    await tx.first_time(f"entered {bill_id}")


async def entered(tx: Tx, bill_ids: Collection[str]) -> set[str]:
    """Those of the bills that an import showed to be in the accounting system before any export took them."""
    once, keys = tables.once.c, {f"entered {id}": id for id in bill_ids}
    query = sa.select(once.key).where(once.books_id == tx.books.id, once.key.in_(keys))
    return {keys[key] for key in (await tx.execute(query)).scalars()}


async def receipts_by_order(tx: Tx, order_keys: Collection[str]) -> defaultdict[str, list[Receipt]]:
    booked = defaultdict(list)
    for receipt in await tx.receipts.where(tables.receipts.c.order_key.in_(order_keys)):
        booked[order_key(receipt.po_number)].append(receipt)
    return booked


async def logged_states(tx: Tx, bill_ids: Collection[str], day: dt.date) -> dict[str, Entry]:
    """The last thing that the log says of each bill by the end of a day."""
    mine = (_audit.books_id == tx.books.id, _audit.bill_id.in_(bill_ids), _audit.day <= day)
    last = sa.select(sa.func.max(_audit.seq)).where(*mine).group_by(_audit.bill_id)
    return {entry.bill_id: entry async for entry in tx.audit.entries(_audit.seq.in_(last)) if entry.bill_id}


async def logged_since(tx: Tx, bill_ids: Collection[str], day: dt.date) -> set[str]:
    """Those of the bills that something happened to after a day."""
    mine = (_audit.books_id == tx.books.id, _audit.bill_id.in_(bill_ids), _audit.day > day)
    return set((await tx.execute(sa.select(_audit.bill_id).where(*mine))).scalars())


def corrections_after(tx: Tx, day: dt.date) -> AsyncIterator[Entry]:
    return tx.audit.entries(_audit.event == Event.CORRECTED.value, _audit.day > day)


async def logged_between(tx: Tx, first: dt.date, last: dt.date) -> list[str]:
    """The bills that something happened to in a period, oldest first."""
    events = _audit.event.in_([event.value for event in Event])
    mine = (_audit.books_id == tx.books.id, events, _audit.day.between(first, last), _audit.bill_id.is_not(None))
    return sorted(set((await tx.execute(sa.select(_audit.bill_id).where(*mine))).scalars()))


async def entry_hash(tx: Tx, seq: int) -> str | None:
    query = sa.select(_audit.hash).where(_audit.books_id == tx.books.id, _audit.seq == seq)
    digest: str | None = (await tx.execute(query)).scalar()
    return digest
