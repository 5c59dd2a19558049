"""Running jobs and chores in this process."""

import asyncio
import logging
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial

from dbos import DBOS, DBOSPortableJSONSerializer

from handlers.jobs.queue import APPLICATION, VERSION, WORKFLOW, DurableQueue
from handlers.jobs.registry import Chore, Registry
from storage.database import Database

log = logging.getLogger(__name__)

# Jobs that one worker runs at once. Slow scans and a slow bank each wait in a queue of their own.
QUEUES = {"files": 24, "work": 24, "memory": 4}

# DBOS allows one instance a process, and finds workflows by name.
_running = Registry()


@DBOS.step(name="run", retries_allowed=True, max_attempts=12, interval_seconds=0.5, max_interval_seconds=60)
async def _run(name: str, arguments: list[str | int]) -> None:
    await _running.handlers[name](*arguments)


@DBOS.workflow(name=WORKFLOW, max_recovery_attempts=25)
async def _job(name: str, arguments: list[str | int]) -> None:
    await _run(name, arguments)


@asynccontextmanager
async def working(db: Database, queue: DurableQueue, registry: Registry) -> AsyncIterator[None]:
    _running.handlers = registry.handlers
    DBOS(
        config={
            "name": APPLICATION,
            "system_database_url": queue.url,
            "application_version": VERSION,
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "WARNING",
            "sys_db_pool_size": 8,
        }
    )
    DBOS.launch()
    for name, concurrency in QUEUES.items():
        await DBOS.register_queue_async(name, worker_concurrency=concurrency, polling_interval_sec=0.2)
    queue.wake = DBOS.wake_queue
    chores = [asyncio.create_task(_come_round(db, chore)) for chore in registry.chores]
    try:
        yield
    finally:
        for chore in chores:
            chore.cancel()
        await asyncio.gather(*chores, return_exceptions=True)
        queue.wake = None
        # On the loop itself, this would block the very jobs that it waits for.
        # It also shuts down the executor that it gave the loop, so the loop needs a new one.
        loop = asyncio.get_running_loop()
        with ThreadPoolExecutor(1) as thread:
            await loop.run_in_executor(thread, partial(DBOS.destroy, workflow_completion_timeout_sec=5))
        loop.set_default_executor(ThreadPoolExecutor())


async def _come_round(db: Database, chore: Chore) -> None:
    while True:
        try:
            for books in await db.all_books():
                await chore.run(books.id)
        except Exception:
            log.exception("A chore failed, and will come round again")
        await asyncio.sleep(chore.seconds)
