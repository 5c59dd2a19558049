"""Connections and transactions, on SQLite or PostgreSQL."""

import asyncio
import datetime as dt
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, nullcontext
from typing import Any, Protocol
from weakref import WeakValueDictionary

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from bot.domain.base import Refusal, new_id
from bot.domain.policy import Books
from storage import tables
from storage.transaction import JobCall, Tx

Clock = Callable[[], dt.datetime]

_BOOKS = sa.select(tables.books).where(tables.books.c.id == sa.bindparam("id"))
_LOCKED_BOOKS = _BOOKS.with_for_update()


class Queue(Protocol):
    async def add(self, connection: AsyncConnection, calls: Sequence[JobCall]) -> None:
        """Called inside the transaction, last."""

    def committed(self, calls: Sequence[JobCall]) -> None: ...


def parse_url(url: str) -> sa.URL:
    """The URL with the synchronous driver that we ship, however the host spelt it."""
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        raise Refusal("DATABASE_URL is not a URL. Use sqlite:///FILE or postgresql://USER@HOST/NAME.") from None
    backend = parsed.get_backend_name()
    if backend not in ("sqlite", "postgres", "postgresql"):
        raise Refusal(f"DATABASE_URL names {backend}. Countersign runs on SQLite or PostgreSQL.")
    if backend == "sqlite" and parsed.database in (None, "", ":memory:"):
        raise Refusal("DATABASE_URL names no file, so nothing would be kept. Use sqlite:///FILE.")
    return parsed.set(drivername="sqlite" if backend == "sqlite" else "postgresql+psycopg")


class Database:
    def __init__(self, url: str, clock: Clock, queue: Queue) -> None:
        self.url, self.clock, self.queue = parse_url(url), clock, queue
        self.is_sqlite = self.url.drivername == "sqlite"
        if self.is_sqlite:
            # A deferred transaction that reads and then writes loses updates, so writers take the lock first.
            self._writer = self._express = _sqlite_engine(self.url, "BEGIN IMMEDIATE", pool_size=1)
            self._reader = _sqlite_engine(self.url, "BEGIN", pool_size=8)
        else:
            self._writer, self._express = _postgres_engine(self.url, 4), _postgres_engine(self.url, 1)
            self._reader = _postgres_engine(self.url, 6, isolation_level="REPEATABLE READ")
            sa.event.listen(self._writer.sync_engine, "connect", _release_when_stalled)
        # Waiting our turn here is fair and prompt; SQLite's own busy handler is neither.
        self._line = asyncio.Lock() if self.is_sqlite else nullcontext()
        self._turn = asyncio.Lock() if self.is_sqlite else nullcontext()
        self._books_lines: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def close(self) -> None:
        for engine in (self._reader, self._writer, self._express):
            await engine.dispose()

    def reading(self) -> AsyncConnection:
        """A consistent view, for what belongs to no one set of books."""
        return self._reader.connect()

    @asynccontextmanager
    async def writing(self, calls: Sequence[JobCall] = (), *, urgent: bool = False) -> AsyncIterator[AsyncConnection]:
        """A write outside any one set of books. Whatever `calls` holds at its end is queued with it.

        An `urgent` one goes ahead of the writers that are waiting.
        """
        line, engine = (nullcontext(), self._express) if urgent else (self._line, self._writer)
        async with line, self._turn, engine.begin() as connection:
            yield connection
            if calls:
                await self.queue.add(connection, calls)
        if calls:
            self.queue.committed(calls)

    @asynccontextmanager
    async def read(self, books_id: str) -> AsyncIterator[Tx]:
        async with self.reading() as connection:
            yield await self._open(connection, _BOOKS, books_id)

    @asynccontextmanager
    async def write(self, books_id: str) -> AsyncIterator[Tx]:
        """Writers to one set of books run one at a time, on every worker. Call nothing remote inside."""
        calls: list[JobCall] = []
        # Writers that waited for busy books inside PostgreSQL would take every connection from the other books.
        line = self._books_lines.setdefault(books_id, asyncio.Lock())
        async with line, self.writing(calls) as connection:
            tx = await self._open(connection, _LOCKED_BOOKS, books_id)
            yield tx
            await tx.finish()
            calls.extend(tx.calls)

    async def all_books(self) -> list[Books]:
        async with self.reading() as connection:
            bodies = await connection.scalars(sa.select(tables.books.c.body).order_by(tables.books.c.id))
            return [Books.model_validate_json(body) for body in bodies]

    async def create_books(self, name: str) -> Books:
        async with self.writing() as connection:
            return await add_books(connection, name)

    async def _open(self, connection: AsyncConnection, query: sa.Select[Any], books_id: str) -> Tx:
        row = (await connection.execute(query, {"id": books_id})).first()
        if row is None:
            raise Refusal("Those books no longer exist.")
        return Tx(connection, row, self.clock())


async def add_books(connection: AsyncConnection, name: str) -> Books:
    books = Books(id=new_id(), name=name)
    row = {"id": books.id, "body": books.model_dump_json(), "audit_length": 0, "audit_head": ""}
    await connection.execute(tables.books.insert(), row)
    return books


def _postgres_engine(url: sa.URL, pool_size: int, **options: Any) -> AsyncEngine:
    return create_async_engine(
        url.update_query_dict({"connect_timeout": "10", **url.query}),
        pool_size=pool_size,
        max_overflow=0,
        pool_pre_ping=True,
        hide_parameters=True,
        **options,
    )


def _release_when_stalled(connection: Any, _record: Any) -> None:
    """A machine that vanished in the middle of a write would keep its books locked for hours."""
    connection.cursor().execute("SET idle_in_transaction_session_timeout = '60s'")
    connection.commit()


def _sqlite_engine(url: sa.URL, begin: str, pool_size: int) -> AsyncEngine:
    engine = create_async_engine(
        url.set(drivername="sqlite+aiosqlite"),
        connect_args={"timeout": 30, "isolation_level": None},
        pool_size=pool_size,
        max_overflow=0,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine.sync_engine, "connect")
    def use_write_ahead_log(connection: Any, _record: Any) -> None:
        connection.cursor().execute("PRAGMA journal_mode=WAL")

    @sa.event.listens_for(engine.sync_engine, "begin")
    def start(connection: sa.Connection) -> None:
        connection.exec_driver_sql(begin)

    return engine
