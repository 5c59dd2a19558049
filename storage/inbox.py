"""Events from outside, stored before they are acknowledged."""

import json
from typing import Any

import sqlalchemy as sa

from storage.database import Database
from storage.shelf import insert_new
from storage.tables import inbox
from storage.transaction import Job, JobCall


async def store(db: Database, key: str, payload: dict[str, Any], job: Job, *, channel: str, thread: str | None) -> None:
    """Keep an event and queue its job, which is given the key. A key seen before changes nothing."""
    calls: list[JobCall] = []
    async with db.writing(calls) as connection:
        row = {"key": key, "channel": channel, "thread": thread, "payload": json.dumps(payload)}
        if await connection.scalar(insert_new(connection, inbox).returning(inbox.c.key), row):
            calls.append(JobCall(job, (key,)))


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
