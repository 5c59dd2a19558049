"""The append-only audit log. Each entry's hash covers the one before, so no entry can change unnoticed."""

import datetime as dt
import hashlib
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from bot.domain.audit import Entry, Event
from bot.domain.base import Refusal
from bot.domain.bill import Bill, PastBill
from bot.domain.policy import Person
from storage import tables
from storage.shelf import PAGE, Condition

if TYPE_CHECKING:
    from storage.transaction import Tx

_c = tables.audit.c


def chained(previous: str, body: str) -> str:
    return hashlib.sha256(f"{previous}\n{body}".encode()).hexdigest()


class AuditLog:
    def __init__(self, tx: "Tx", length: int, head: str) -> None:
        self._tx, self.length, self.head = tx, length, head
        self._unsaved: list[dict[str, Any]] = []

    def add(self, event: Event, text: str, *, by: Person | None, bill: Bill | None = None, **detail: Any) -> None:
        """Saved when the transaction commits. `by` is None when the bot acts."""
        self.length += 1
        if bill:
            detail["bill"] = PastBill.of(bill)
        entry = Entry(
            seq=self.length,
            at=self._tx.now,
            event=event,
            actor_id=by.id if by else None,
            actor=by.name if by else "Countersign",
            text=text,
            bill_id=bill.id if bill else None,
            status=bill.status if bill else None,
            policy_version=self._tx.policy.version,
            detail=to_jsonable_python(detail),
        )
        body = entry.model_dump_json()
        self.head = chained(self.head, body)
        self._unsaved.append({"books_id": self._tx.books.id, **_columns(entry), "body": body, "hash": self.head})

    async def save(self) -> None:
        if self._unsaved:
            await self._tx.execute(tables.audit.insert(), self._unsaved)
            update = tables.books.update().where(tables.books.c.id == self._tx.books.id)
            await self._tx.execute(update.values(audit_length=self.length, audit_head=self.head))

    async def on_bill(self, bill_id: str) -> list[Entry]:
        return [entry async for entry in self.entries(_c.bill_id == bill_id)]

    def between(self, first: dt.date, last: dt.date, *events: Event) -> AsyncIterator[Entry]:
        return self.entries(_c.event.in_([event.value for event in events or Event]), _c.day.between(first, last))

    async def entries(self, *conditions: Condition) -> AsyncIterator[Entry]:
        async for row in self._rows(*conditions):
            yield Entry.model_validate_json(row.body)

    async def verify(self) -> None:
        """Raises a refusal that names the first entry that is missing or altered."""
        seq, head = 0, ""
        async for row in self._rows():
            seq += 1
            if row.seq != seq:
                raise Refusal(f"Audit entry {seq} is missing.")
            head = chained(head, row.body)
            if head != row.hash or _columns(Entry.model_validate_json(row.body)).items() - row._asdict().items():
                raise Refusal(f"Audit entry {seq} has been altered.")
        if (seq, head) != (self.length, self.head):
            raise Refusal(f"The audit log has {seq} entries, and does not end as recorded at entry {self.length}.")

    async def _rows(self, *conditions: Condition) -> AsyncIterator[sa.Row[Any]]:
        query = sa.select(tables.audit).where(_c.books_id == self._tx.books.id, *conditions).order_by(_c.seq)
        after = 0
        while page := (await self._tx.execute(query.where(_c.seq > after).limit(PAGE))).all():
            after = page[-1].seq
            for row in page:
                yield row


def _columns(entry: Entry) -> dict[str, Any]:
    return {"seq": entry.seq, "day": entry.at.date(), "event": entry.event.value, "bill_id": entry.bill_id}
