"""Doing a job's follow-ups in the job itself, which spares each a trip through the queue."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from handlers.jobs.registry import Registry
from storage.database import Database
from storage.transaction import Job, JobCall, kept_back

log = logging.getLogger(__name__)


@asynccontextmanager
async def following_up(db: Database, registry: Registry, *jobs: Job) -> AsyncIterator[None]:
    """Run the calls of these jobs that the block makes, and those that they make, when it ends.

    A crash loses them, so the block must be part of a durable job, and must ask for them again when it is repeated.
    """
    kept: list[JobCall] = []
    token = kept_back.set((jobs, kept))
    try:
        yield
        try:
            while kept:
                await registry.handlers[kept[0].job.name](*kept[0].arguments)
                del kept[0]
        except Exception:
            log.debug("A follow-up failed, so it goes to the queue, which retries and reports", exc_info=True)
            async with db.writing(kept):
                pass
    finally:
        kept_back.reset(token)
