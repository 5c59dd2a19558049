"""Events from outside, stored before they are acknowledged."""

import asyncio
import json
import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from bot.domain.base import new_id
from storage.database import Database
from storage.schema import metadata
from storage.shelf import insert_new
from storage.tables import inbox
from storage.transaction import Job, JobCall

log = logging.getLogger(__name__)

# Events whose jobs are yet to be queued. Queueing a job takes far longer than storing an event, so in a burst it
# waits until Slack has been acknowledged.
arrivals = sa.Table(
    "arrivals",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("job", sa.Text, nullable=False),
    sa.Column("queue", sa.Text, nullable=False),
)

# More events than this in one commit are a burst, which is over once none has come for a moment.
BURST = 4
LULL_SECONDS = 0.1
QUEUED_AT_A_TIME = 16


class _Event(NamedTuple):
    row: dict[str, str | None]
    job: Job


class _Sitting:
    """One spell of writing. Events that come while a commit is under way share the next one."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._waiting: list[tuple[str, _Event, asyncio.Future[None]]] = []
        self._came = asyncio.Event()
        self._task = asyncio.create_task(self._sit())

    async def store(self, key: str, event: _Event) -> None:
        stored = asyncio.get_running_loop().create_future()
        self._waiting.append((key, event, stored))
        self._came.set()
        await stored

    async def _sit(self) -> None:
        in_burst = False
        try:
            while self._waiting or in_burst:
                if self._waiting:
                    in_burst |= len(self._waiting) > BURST
                    await self._write(queue_later=in_burst)
                    if in_burst and not self._waiting:
                        await self._lull()
                else:
                    in_burst = await self._queue_some()
        finally:
            del _sittings[self._db]

    async def _write(self, *, queue_later: bool) -> None:
        batch, self._waiting = self._waiting, []
        self._came.clear()
        try:
            await _insert(self._db, {key: event for key, event, _ in batch}, queue_later=queue_later)
        except Exception as error:
            for *_, stored in batch:
                if not stored.done():
                    stored.set_exception(error)
        else:
            for *_, stored in batch:
                if not stored.done():
                    stored.set_result(None)

    async def _lull(self) -> None:
        await asyncio.wait([waiting := asyncio.create_task(self._came.wait())], timeout=LULL_SECONDS)
        waiting.cancel()

    async def _queue_some(self) -> bool:
        try:
            return await _queue_arrivals(self._db)
        except sa.exc.SQLAlchemyError:
            log.exception("Stored events could not be queued. They will be when the database is back")
            return False


_sittings: dict[Database, _Sitting] = {}


async def store(db: Database, key: str, payload: dict[str, Any], job: Job, *, channel: str, thread: str | None) -> None:
    """Keep an event and queue its job, which is given the key. A key seen before changes nothing."""
    if db not in _sittings:
        _sittings[db] = _Sitting(db)
    row = {"key": key, "channel": channel, "thread": thread, "payload": json.dumps(payload)}
    await _sittings[db].store(key, _Event(row, job))


async def queue_leftovers(db: Database) -> None:
    """Queue the jobs of events that a worker stored just before it died."""
    async with db.reading() as connection:
        left = await connection.scalar(sa.select(arrivals.c.id).limit(1)) is not None
    while left and db not in _sittings:
        left = await _queue_arrivals(db)


async def load(db: Database, key: str) -> dict[str, Any] | None:
    """None once the event has been dealt with."""
    async with db.reading() as connection:
        payload = await connection.scalar(sa.select(inbox.c.payload).where(inbox.c.key == key))
    return json.loads(payload) if payload else None


async def finish(db: Database, key: str) -> None:
    async with db.writing() as connection:
        await connection.execute(inbox.update().where(inbox.c.key == key).values(payload=None))


async def is_busy(db: Database, channel: str, thread: str) -> bool:
    """Whether a file in this thread has yet to be read."""
    waiting = (inbox.c.channel == channel, inbox.c.thread == thread, inbox.c.payload.is_not(None))
    async with db.reading() as connection:
        return await connection.scalar(sa.select(inbox.c.key).where(*waiting).limit(1)) is not None


async def knows_thread(db: Database, channel: str, thread: str) -> bool:
    """Whether any file in this thread has been stored."""
    async with db.reading() as connection:
        known = sa.select(inbox.c.key).filter_by(channel=channel, thread=thread).limit(1)
        return await connection.scalar(known) is not None


async def _insert(db: Database, events: dict[str, _Event], *, queue_later: bool) -> None:
    calls: list[JobCall] = []
    async with db.writing(calls, urgent=True) as connection:
        # In order of key, or two workers that were sent the same events could each wait for the other.
        rows = [events[key].row for key in sorted(events)]
        new = set(await connection.scalars(insert_new(connection, inbox).returning(inbox.c.key), rows))
        jobs = {key: event.job for key, event in events.items() if key in new}
        if not queue_later:
            calls += [JobCall(job, (key,)) for key, job in jobs.items()]
        elif jobs:
            first = new_id()
            later = [
                {"id": f"{first}{place:06}", "key": key, "job": job.name, "queue": job.queue}
                for place, (key, job) in enumerate(jobs.items())
            ]
            await connection.execute(arrivals.insert(), later)


async def _queue_arrivals(db: Database) -> bool:
    """Returns whether there may be more."""
    calls: list[JobCall] = []
    oldest = sa.select(arrivals.c.id).order_by(arrivals.c.id).limit(QUEUED_AT_A_TIME).with_for_update(skip_locked=True)
    async with db.writing(calls) as connection:
        taken: Sequence[sa.Row[Any]] = (
            await connection.execute(arrivals.delete().where(arrivals.c.id.in_(oldest)).returning(arrivals))
        ).all()
        calls += [JobCall(Job(row.job, row.queue), (row.key,)) for row in sorted(taken)]
    return len(taken) >= QUEUED_AT_A_TIME
