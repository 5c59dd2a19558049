"""What keeps the bot running: jobs that failed, workers' heartbeats, and how far each channel has been read."""

import datetime as dt
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.domain.base import Value, new_id
from bot.domain.bill import Status
from storage import tables
from storage.database import Database
from storage.schema import metadata
from storage.shelf import insert_new
from storage.transaction import Job, JobCall

failures = sa.Table(
    "failures",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("body", sa.Text, nullable=False),
)
workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    # By the database's clock, since workers' own clocks may disagree.
    sa.Column("seen_at", sa.BigInteger, nullable=False),
)
watermarks = sa.Table(
    "watermarks",
    metadata,
    sa.Column("channel", sa.Text, primary_key=True),
    sa.Column("ts", sa.Text, nullable=False),
)

# The watermark of every channel that has none of its own yet.
ANY_CHANNEL = ""


class Attempt(Value):
    """A job, and how it has fared so far."""

    id: str
    name: str
    queue: str
    arguments: tuple[str | int, ...]
    tries: int = 0
    # The tries that failed for a reason other than an outage.
    errors: int = 0
    failing_since: float | None = None

    @classmethod
    def first(cls, call: JobCall) -> "Attempt":
        return cls(id=new_id(), name=call.job.name, queue=call.job.queue, arguments=call.arguments)

    @property
    def call(self) -> JobCall:
        return JobCall(Job(self.name, self.queue), self.arguments)


class Failure(Value):
    job: Attempt
    error: str
    at: dt.datetime
    # False while it is still being tried by itself.
    stopped: bool
    # None for an event in a channel that has no books yet.
    books_id: str | None = None
    about: str = ""
    # Where the person who is waiting for it will look.
    channel: str | None = None
    thread: str | None = None


async def save_failure(connection: AsyncConnection, failure: Failure) -> None:
    await drop_failure(connection, failure.job.id)
    await connection.execute(
        insert_new(connection, failures), {"id": failure.job.id, "body": failure.model_dump_json()}
    )


async def drop_failure(connection: AsyncConnection, id: str) -> bool:
    return bool((await connection.execute(failures.delete().filter_by(id=id))).rowcount)


async def all_failures(db: Database, books_id: str | None = None) -> list[Failure]:
    """Oldest first."""
    async with db.reading() as connection:
        bodies = await connection.scalars(sa.select(failures.c.body).order_by(failures.c.id))
        return [each for each in map(Failure.model_validate_json, bodies) if books_id in (None, each.books_id)]


async def failure(db: Database, id: str) -> Failure | None:
    async with db.reading() as connection:
        body = await connection.scalar(sa.select(failures.c.body).filter_by(id=id))
    return Failure.model_validate_json(body) if body else None


async def beat(db: Database, worker: str, dead_after: float) -> None:
    """Say that this worker is alive, and forget those that have stopped saying so."""
    now = sa.cast(sa.extract("epoch", sa.func.now()), sa.BigInteger)
    async with db.writing(urgent=True) as connection:
        if not (await connection.execute(workers.update().filter_by(id=worker).values(seen_at=now))).rowcount:
            await connection.execute(workers.insert().values(id=worker, seen_at=now))
    async with db.writing() as connection:
        await connection.execute(workers.delete().where(workers.c.id != worker, workers.c.seen_at < now - dead_after))


async def leave(db: Database, worker: str) -> None:
    async with db.writing() as connection:
        await connection.execute(workers.delete().filter_by(id=worker))


async def live_workers(connection: AsyncConnection) -> set[str]:
    return set(await connection.scalars(sa.select(workers.c.id)))


async def all_watermarks(db: Database) -> dict[str, str]:
    async with db.reading() as connection:
        return {row.channel: row.ts for row in await connection.execute(sa.select(watermarks))}


async def raise_watermarks(db: Database, marks: dict[str, str]) -> None:
    """Nothing before a channel's watermark is read again, so it never goes back."""
    async with db.writing() as connection:
        for channel, ts in marks.items():
            await connection.execute(insert_new(connection, watermarks), {"channel": channel, "ts": ts})
            lower = (watermarks.c.channel == channel, watermarks.c.ts < ts)
            await connection.execute(watermarks.update().where(*lower).values(ts=ts))


async def watched_threads(db: Database, channel: str, since: str, limit: int) -> list[str]:
    """The latest threads that hold a bill and are either open or newer than `since`."""
    bills, here = tables.bills.c, tables.channels.c
    books_id = sa.select(here.books_id).where(here.id == channel).scalar_subquery()
    threads = sa.select(bills.thread).where(bills.books_id == books_id, bills.channel == channel, bills.thread > "")
    waiting = bills.status.in_([Status.RECEIVED.value, Status.REVIEW.value, Status.HELD.value])
    found: list[str] = []
    async with db.reading() as connection:
        for wanted in (waiting, bills.thread > since):
            found += await connection.scalars(threads.where(wanted).order_by(bills.thread.desc()).limit(limit))
    return list(dict.fromkeys(found))


async def tallies(connection: AsyncConnection) -> dict[str, int]:
    """Counts of what is waiting, over all books."""

    def count(table: sa.Table, *conditions: Any) -> sa.ScalarSelect[int]:
        return sa.select(sa.func.count()).select_from(table).where(*conditions).scalar_subquery()

    # Every index starts with the books.
    books, bills, memories = sa.select(tables.books.c.id), tables.bills, tables.memories
    counts = {
        "failing_jobs": count(failures),
        "workers": count(workers),
        "unsent_memories": count(memories, memories.c.books_id.in_(books), memories.c.unsent > ""),
        "bills_in_review": count(bills, bills.c.books_id.in_(books), bills.c.status == Status.REVIEW.value),
    }
    return dict(zip(counts, (await connection.execute(sa.select(*counts.values()))).one(), strict=True))
