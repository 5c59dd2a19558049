"""One transaction on one set of books."""

import datetime as dt
from collections.abc import Collection
from contextvars import ContextVar
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.domain.policy import Books, Policy
from storage import tables
from storage.audit import AuditLog
from storage.bills import Bills, Files
from storage.memories import Memories
from storage.shelf import insert_new
from storage.vendors import AgreedPrices, Lessons, Misreadings, Orders, Rates, Receipts, Rules, Vendors


class Job(NamedTuple):
    """A kind of follow-up work. Its handler takes the books' id, then the arguments given to `later`."""

    name: str
    queue: str = "work"


class JobCall(NamedTuple):
    job: Job
    arguments: tuple[str | int, ...]


# Calls of these jobs go to this list, not to the queue: whoever set it has undertaken to run them.
kept_back: ContextVar[tuple[Collection[Job], list[JobCall]] | None] = ContextVar("kept_back", default=None)


class Tx:
    def __init__(self, connection: AsyncConnection, row: sa.Row[Any], now: dt.datetime) -> None:
        self.connection = connection
        self.books = Books.model_validate_json(row.body)
        self.now, self.today = now, now.date()
        self.calls: list[JobCall] = []
        self._touched: set[str] = set()
        self.audit = AuditLog(self, row.audit_length, row.audit_head)
        self.vendors = Vendors(self)
        self.orders = Orders(self)
        self.receipts = Receipts(self)
        self.agreed_prices = AgreedPrices(self)
        self.rates = Rates(self)
        self.rules = Rules(self)
        self.misreadings = Misreadings(self)
        self.lessons = Lessons(self)
        self.bills = Bills(self)
        self.files = Files(self)
        self.memories = Memories(self)

    @property
    def policy(self) -> Policy:
        return self.books.policy

    async def execute(self, statement: sa.Executable, rows: list[dict[str, Any]] | None = None) -> sa.CursorResult[Any]:
        return await self.connection.execute(statement, rows)

    async def save_books(self, books: Books) -> None:
        self.books = books
        await self.execute(
            tables.books.update().where(tables.books.c.id == books.id).values(body=books.model_dump_json())
        )

    async def first_time(self, key: str) -> bool:
        """True for one committed transaction only."""
        statement = insert_new(self.connection, tables.once).returning(tables.once.c.key)
        return (await self.execute(statement, [{"books_id": self.books.id, "key": key}])).first() is not None

    def later(self, job: Job, *arguments: str | int) -> None:
        """The job is queued if, and only if, this transaction commits. It runs at least once."""
        call = JobCall(job, (self.books.id, *arguments))
        if call not in self.calls:
            self.calls.append(call)

    def touch(self, *vendor_ids: str | None) -> None:
        self._touched.update(filter(None, vendor_ids))

    async def finish(self) -> None:
        if undertaking := kept_back.get():
            jobs, kept = undertaking
            kept += [call for call in self.calls if call.job in jobs]
            self.calls = [call for call in self.calls if call.job not in jobs]
        await self.audit.save()
        if self._touched:
            vendors = tables.vendors.c
            mine = (vendors.books_id == self.books.id, vendors.id.in_(self._touched))
            await self.execute(tables.vendors.update().where(*mine).values(version=vendors.version + 1))
