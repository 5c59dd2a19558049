"""Bills, and the files that they came in."""

import datetime as dt
import hashlib
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from bot.domain.bill import Bill, Origin, PastBill, Status
from bot.domain.daily import discount_until, pay_by, people_on
from bot.domain.document import DocumentKind
from bot.domain.keys import number_stem, order_key
from storage import tables
from storage.shelf import Shelf, insert_new

if TYPE_CHECKING:
    from storage.transaction import Tx

MOST_SINCE = 200

_c = tables.bills.c
# A bill that the bot has not decided is left out of others' checks: when its turn comes, it will see them.
DECIDED = sa.and_(_c.status != Status.RECEIVED.value, _c.status != Status.SET_ASIDE.value)


class Bills(Shelf[Bill]):
    table, model, noun = tables.bills, Bill, "invoice"

    def columns(self, value: Bill) -> dict[str, Any]:
        document, summary = value.document, PastBill.of(value)
        return {
            "id": value.id,
            "vendor_id": value.vendor_id,
            "status": value.status.value,
            "origin": value.origin.value,
            "kind": document.kind.value,
            "automatic": value.automatic,
            "number_stem": document.number and number_stem(document.number),
            "order_key": document.po_number and order_key(document.po_number),
            "file_hash": value.file_hash,
            "date": summary.date,
            "received": value.received,
            "currency": document.currency,
            "total": document.total,
            "held_until": value.hold.until if value.hold else None,
            "due": pay_by(document),
            "discount_until": discount_until(document),
            "people": people_on(value),
            "batch": value.batch,
            "channel": value.thread and value.thread.channel,
            "thread": value.thread and value.thread.ts,
            "summary": summary.model_dump_json(),
        }

    def weighs(self, value: Bill) -> bool:
        return value.status is not Status.RECEIVED or value.version > 0

    async def on_order(self, number: str) -> tuple[Bill, ...]:
        return _oldest_first(await self.where(_c.order_key == order_key(number), DECIDED))

    async def since(self, vendor_id: str, day: dt.date) -> tuple[Bill, ...]:
        mine = (_c.vendor_id == vendor_id, _c.date >= day, DECIDED)
        return _oldest_first(await self.where(*mine, by=[_c.date.desc(), _c.id.desc()], limit=MOST_SINCE))

    async def latest_submitted(self, limit: int) -> tuple[Bill, ...]:
        return await self.where(
            _c.origin.in_([Origin.FILE.value, Origin.TYPED.value]), by=[_c.received.desc()], limit=limit
        )

    async def in_thread(self, channel: str, ts: str) -> tuple[Bill, ...]:
        return _oldest_first(await self.where(_c.channel == channel, _c.thread == ts))

    async def states_in_thread(self, channel: str, ts: str) -> set[Status]:
        query = self.select(_c.status).where(_c.channel == channel, _c.thread == ts)
        return set(map(Status, (await self.tx.execute(query)).scalars()))

    async def ids_in(self, channel: str) -> list[str]:
        """The newest thread first."""
        query = self.select(_c.id).where(_c.channel == channel).order_by(_c.thread.desc())
        return list((await self.tx.execute(query)).scalars())

    async def open(self, vendor_id: str | None = None) -> tuple[Bill, ...]:
        """Bills that wait for a person or are held."""
        mine = [_c.vendor_id == vendor_id] if vendor_id else []
        return _oldest_first(await self.where(*mine, _c.status.in_([Status.REVIEW.value, Status.HELD.value])))

    async def holds_run_out(self, today: dt.date) -> tuple[Bill, ...]:
        return await self.where(_c.status == Status.HELD.value, _c.held_until <= today)

    async def another_approved_by_person(self, bill: Bill) -> bool:
        approved = (_c.vendor_id == bill.vendor_id, _c.status == Status.APPROVED.value, _c.automatic.is_(False))
        return await self.exists(*approved, _c.id != bill.id, _c.kind == DocumentKind.INVOICE.value)


class Files:
    """Originals, kept once each under their SHA-256."""

    def __init__(self, tx: "Tx") -> None:
        self._tx = tx

    async def keep(self, data: bytes) -> str:
        digest = hashlib.sha256(data).hexdigest()
        row = {"books_id": self._tx.books.id, "hash": digest, "data": data}
        await self._tx.execute(insert_new(self._tx.connection, tables.files), [row])
        return digest

    async def get(self, digest: str) -> bytes:
        files = tables.files.c
        query = sa.select(files.data).where(files.books_id == self._tx.books.id, files.hash == digest)
        return bytes((await self._tx.execute(query)).scalar_one())


def _oldest_first(bills: tuple[Bill, ...]) -> tuple[Bill, ...]:
    return tuple(sorted(bills, key=lambda bill: bill.id))
