"""The queries behind queues, figures, searches and digests. None of them walks imported history."""

import datetime as dt
from collections.abc import Collection
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from bot.domain.audit import Event
from bot.domain.bill import Origin, PastBill, Status
from bot.domain.daily import Slip
from bot.domain.keys import name_key, number_stem, order_key
from storage import tables
from storage.shelf import Condition
from storage.transaction import Tx

_bills, _audit = tables.bills.c, tables.audit.c


async def under_review(tx: Tx) -> list[Slip]:
    query = tx.bills.select(*(_bills[name] for name in Slip._fields)).where(_bills.status == Status.REVIEW.value)
    return [Slip(*row) for row in await tx.execute(query)]


async def held(tx: Tx) -> list[str]:
    """Those that come back to review soonest, first."""
    query = tx.bills.select(_bills.id).where(_bills.status == Status.HELD.value)
    return list((await tx.execute(query.order_by(_bills.held_until, _bills.id))).scalars())


async def decided_by_day(tx: Tx, since: dt.date) -> list[tuple[dt.date, bool, int]]:
    """How many of the bills received on each day now stand decided, automatically or not."""
    query = tx.bills.select(_bills.received, _bills.automatic, sa.func.count()).where(
        _bills.origin.in_([Origin.FILE.value, Origin.TYPED.value]),
        _bills.received >= since,
        # The concatenation keeps the planner on these weeks, not on every bill ever approved.
        (_bills.status + "").in_([Status.APPROVED.value, Status.REJECTED.value, Status.HELD.value]),
    )
    rows = await tx.execute(query.group_by(_bills.received, _bills.automatic))
    return [(day, automatic, count) for day, automatic, count in rows]


async def overturns(tx: Tx, since: dt.date) -> list[tuple[dt.date, bool]]:
    """The day of each, and whether what it overturned was the bot's. The log keeps those that a correction voids."""
    earlier = tables.audit.alias().c
    decision_before = (
        sa.select(earlier.event)
        .where(earlier.books_id == tx.books.id, earlier.bill_id == _audit.bill_id, earlier.seq < _audit.seq)
        .where((earlier.event + "").in_([Event.DECIDED.value, Event.VERDICT.value]))
        .order_by(earlier.seq.desc())
        .limit(1)
    )
    query = _logged(tx, _audit.day, decision_before.scalar_subquery()).where(
        _audit.event == Event.VERDICT.value,
        _audit.day >= since,
        # No note can spell this, because quotation marks inside a JSON string are escaped.
        _audit.body.contains('"overturned":true'),
    )
    return [(day, before == Event.DECIDED) for day, before in await tx.execute(query)]


async def decided_automatically(tx: Tx, after: int, through: int) -> dict[str, Status]:
    """Bills that the bot settled in a stretch of the log, and that still stand so. The largest come first."""
    decided = _logged(tx, _audit.bill_id).where(
        _audit.seq > after, _audit.seq <= through, _audit.event + "" == Event.DECIDED.value
    )
    query = tx.bills.select(_bills.id, _bills.status, _bills.total).where(_bills.id.in_(decided), _bills.automatic)
    rows = sorted(await tx.execute(query), key=lambda row: (-(row.total or 0), row.id))
    return {row.id: Status(row.status) for row in rows}


async def was_refused(tx: Tx, person_id: str, after: int) -> bool:
    refusals = tx.audit.entries(_audit.seq > after, _audit.event + "" == Event.REFUSED.value)
    return person_id in [entry.actor_id async for entry in refusals]


async def first_day(tx: Tx) -> dt.date | None:
    day: dt.date | None = (await tx.execute(_logged(tx, _audit.day).where(_audit.seq == 1))).scalar()
    return day


async def digest_marks(tx: Tx) -> list[tuple[dt.date, int]]:
    """The last two mornings, latest first, each with the length of the audit log then."""
    once = tables.once.c
    query = sa.select(once.key).where(once.books_id == tx.books.id, once.key.between("digest 0", "digest 9"))
    marks = [key.split() for key in (await tx.execute(query.order_by(once.key.desc()).limit(2))).scalars()]
    return [(dt.date.fromisoformat(day), int(length)) for _, day, length in marks]


async def mark_digest(tx: Tx) -> None:
    await tx.first_time(f"digest {tx.today} {tx.audit.length}")


async def vendors_called(tx: Tx, typed: str, limit: int) -> list[str]:
    """Vendors with these letters in one of their names, the closest first."""
    names = tables.vendor_names.c
    query = sa.select(names.vendor_id).where(
        names.books_id == tx.books.id, names.key.contains(name_key(typed), autoescape=True)
    )
    found = await tx.execute(query.order_by(sa.func.length(names.key), names.key).limit(limit))
    return list(dict.fromkeys(found.scalars()))


async def numbered_like(tx: Tx, number: str) -> list[PastBill]:
    """Every spelling of the number is among these, and a few other numbers too."""
    return await _summaries(tx, tx.bills.select(_bills.summary).where(_bills.number_stem == number_stem(number)))


async def on_order(tx: Tx, number: str, limit: int) -> list[PastBill]:
    return await _latest(tx, limit, _bills.order_key == order_key(number))


async def totalling(tx: Tx, amount: Decimal, currency: str | None, vendor_id: str | None, limit: int) -> list[PastBill]:
    narrowed = {"total": amount, "currency": currency, "vendor_id": vendor_id}
    return await _latest(tx, limit, *(_bills[name] == value for name, value in narrowed.items() if value is not None))


async def of_vendor(tx: Tx, vendor_id: str, limit: int) -> list[PastBill]:
    return await _latest(tx, limit, _bills.vendor_id == vendor_id)


async def vendor_names(tx: Tx, ids: Collection[str | None]) -> dict[str | None, str]:
    return {vendor.id: vendor.name for vendor in await tx.vendors.many({id for id in ids if id})}


def _logged(tx: Tx, *columns: Any) -> sa.Select[Any]:
    return sa.select(*columns).where(_audit.books_id == tx.books.id)


async def _latest(tx: Tx, limit: int, *conditions: Condition) -> list[PastBill]:
    query = tx.bills.select(_bills.summary).where(*conditions).order_by(_bills.date.desc()).limit(limit)
    return await _summaries(tx, query)


async def _summaries(tx: Tx, query: sa.Executable) -> list[PastBill]:
    return [PastBill.model_validate_json(summary) for summary in (await tx.execute(query)).scalars()]
