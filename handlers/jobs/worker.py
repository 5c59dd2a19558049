"""Running jobs and chores in this process, and taking over from workers that have died."""

import asyncio
import contextvars
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial

import sqlalchemy as sa
from dbos import DBOS, DBOSPortableJSONSerializer

from bot.domain.base import Refusal, new_id
from handlers import metrics
from handlers.jobs import failures
from handlers.jobs.queue import ABANDONED, APPLICATION, CRASHING, RUNNING, VERSION, WORKFLOW, DurableQueue, Run
from handlers.jobs.registry import Chore, Elsewhere, NotYet, Registry, running_job
from storage import inbox, operations
from storage.database import Database
from storage.operations import Attempt

log = logging.getLogger(__name__)

SUSPECTS = "suspects"
# Jobs that one worker runs at once. Slow scans and a slow bank each wait in a queue of their own.
QUEUES = {"files": 24, "scans": 2, "work": 24, "memory": 4, SUSPECTS: 1}
BEAT_SECONDS = 5.0
DEAD_AFTER_SECONDS = 30.0
LONGEST_JOB_SECONDS = 1800.0
# Jobs that were running at this many crashes are run one at a time. One that then meets as many again is their cause.
MOST_CRASHES = 8
_SWEPT_AT_A_TIME = 100


class Worker:
    def __init__(self, db: Database, queue: DurableQueue, registry: Registry) -> None:
        self.db, self.queue, self.registry = db, queue, registry
        # SQLite has one worker, whose name is fixed so that a restart takes up its jobs at once.
        self.id = "local" if db.is_sqlite else new_id()
        self.busy: dict[str, asyncio.Task[None]] = {}
        self._beat_at = float("-inf")
        self._idle_runs: set[str] = set()

    @property
    def is_beating(self) -> bool:
        return time.monotonic() - self._beat_at < DEAD_AFTER_SECONDS

    async def take(self, run_id: str, attempt: Attempt) -> None:
        # Outside DBOS's context, in which a job could not queue others.
        task = self.busy[run_id] = asyncio.create_task(self._try(attempt), context=contextvars.Context())
        try:
            await task
        finally:
            self.busy.pop(run_id, None)

    async def beat(self) -> None:
        await operations.beat(self.db, self.id, DEAD_AFTER_SECONDS)
        self._beat_at = time.monotonic()

    async def tidy(self) -> None:
        """Every worker does this, and any of it is safe to do twice."""
        await inbox.queue_leftovers(self.db)
        async with self.db.reading() as connection:
            live = await operations.live_workers(connection)
            runs = await self.queue.runs(connection, (RUNNING, *ABANDONED))
        if dead := {run.worker for run in runs if run.status == RUNNING and run.worker} - live - {self.id}:
            taken = await DBOS.recover_workflows_async(sorted(dead))
            log.warning("Took over %d jobs from workers that have stopped", len(taken))
        # When the disk is full, DBOS can fail to start a job that it has claimed, or to note that one has ended.
        idle = {run.id for run in runs if (run.status, run.worker) == (RUNNING, self.id)} - self.busy.keys()
        stranded, self._idle_runs = idle & self._idle_runs, idle
        for run in runs:
            if run.status in ABANDONED or run.id in stranded:
                await self._rescue(run)

    async def sweep(self) -> None:
        """Delete finished jobs, a few at a time so that no writer waits long."""
        while True:
            async with self.db.reading() as connection:
                finished = await self.queue.finished(connection, _SWEPT_AT_A_TIME)
            if finished:
                await DBOS.delete_workflows_async(finished)
            if len(finished) < _SWEPT_AT_A_TIME:
                return
            await asyncio.sleep(0.2)

    async def _rescue(self, run: Run) -> None:
        if run.status == CRASHING and run.attempt.queue != SUSPECTS:
            await self._move(run.attempt, SUSPECTS)
        elif run.status == CRASHING:
            log.error(
                "A job was running at each of the last crashes, and is set aside", extra={"job": run.attempt.name}
            )
            await failures.set_aside(self.db, run.attempt, "The bot stopped each time that it ran this job.")
        else:
            await failures.try_again(self.db, self.queue, run.attempt, NotYet("The job was interrupted"))
        await DBOS.delete_workflows_async([run.id])

    async def _move(self, attempt: Attempt, queue: str) -> None:
        async with self.db.writing() as connection:
            await self.queue.put(connection, [attempt.but(queue=queue)])

    async def _try(self, attempt: Attempt) -> None:
        running_job.set(attempt)
        started, outcome = time.monotonic(), "done"
        try:
            await self._handle(attempt)
        except Elsewhere as move:
            outcome = "moved"
            await self._move(attempt, move.queue)
        except Exception as error:
            outcome = "postponed" if failures.is_outage(error) else "failed"
            await _once_stored(partial(failures.try_again, self.db, self.queue, attempt, error))
        seconds = time.monotonic() - started
        metrics.JOBS.labels(attempt.name, outcome).inc()
        metrics.JOB_SECONDS.labels(attempt.name).observe(seconds)
        log.debug("A job ended", extra={"job": attempt.name, "outcome": outcome, "seconds": round(seconds, 3)})

    async def _handle(self, attempt: Attempt) -> None:
        handler = self.registry.handlers.get(attempt.name)
        if handler is None:
            raise Refusal("This release of Countersign does not know the job.")
        try:
            async with asyncio.timeout(LONGEST_JOB_SECONDS) as limit:
                await handler(*attempt.arguments)
        except TimeoutError:
            if limit.expired():
                raise Refusal(f"It took longer than the limit of {LONGEST_JOB_SECONDS:g} seconds.") from None
            raise
        await failures.succeeded(self.db, attempt)


# DBOS allows one instance a process, and finds workflows by name.
_workers: list[Worker] = []


@DBOS.workflow(name=WORKFLOW, max_recovery_attempts=MOST_CRASHES)
async def _job(attempt: str) -> None:
    """No steps: a job is safe to repeat from its start, so a checkpoint would only cost a commit."""
    await _workers[0].take(DBOS.workflow_id or "", Attempt.model_validate_json(attempt))


@asynccontextmanager
async def working(db: Database, queue: DurableQueue, registry: Registry) -> AsyncIterator[Worker]:
    worker = Worker(db, queue, registry)
    _workers[:] = [worker]
    await worker.beat()
    log.info("Starting work", extra={"worker": worker.id})
    DBOS(
        config={
            "name": APPLICATION,
            "system_database_url": queue.url,
            "application_version": VERSION,
            "executor_id": worker.id,
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "WARNING",
            "sys_db_pool_size": 4,
            "db_engine_kwargs": {"hide_parameters": True},
        }
    )
    rounds: list[asyncio.Task[None]] = []
    try:
        DBOS.launch()
        for name, concurrency in QUEUES.items():
            await DBOS.register_queue_async(name, worker_concurrency=concurrency, polling_interval_sec=0.2)
        queue.wake = DBOS.wake_queue
        routines: list[tuple[float, Callable[[], Awaitable[object]]]] = [
            (BEAT_SECONDS, worker.beat),
            (BEAT_SECONDS, worker.tidy),
            (60, worker.sweep),
            *((chore.seconds, partial(_for_all_books, db, chore)) for chore in registry.chores),
        ]
        rounds = [asyncio.create_task(_come_round(*routine)) for routine in routines]
        yield worker
    finally:
        await _cancel(rounds)
        queue.wake = None
        # On the loop itself, this would block the very jobs that it waits for.
        # It also shuts down the executor that it gave the loop, so the loop needs a new one.
        loop = asyncio.get_running_loop()
        with ThreadPoolExecutor(1) as thread:
            await loop.run_in_executor(thread, partial(DBOS.destroy, workflow_completion_timeout_sec=5))
        loop.set_default_executor(ThreadPoolExecutor())
        await _cancel(list(worker.busy.values()))
        with suppress(sa.exc.SQLAlchemyError):
            await operations.leave(db, worker.id)


async def _once_stored(write: Callable[[], Awaitable[None]]) -> None:
    """While the database is down or full, a job that failed has nowhere to wait but here."""
    while True:
        try:
            return await write()
        except (sa.exc.OperationalError, sa.exc.TimeoutError):
            await asyncio.sleep(2)


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def _for_all_books(db: Database, chore: Chore) -> None:
    for books in await db.all_books():
        try:
            await chore.run(books.id)
        except Exception:
            log.exception("A chore failed, and will come round again", extra={"books": books.id})


async def _come_round(seconds: float, run: Callable[[], Awaitable[object]]) -> None:
    while True:
        try:
            await run()
        except Exception:
            log.exception("Routine work failed, and will come round again")
        await asyncio.sleep(seconds)
