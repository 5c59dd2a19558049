"""Putting jobs on the DBOS queues, in the transaction that asks for them, and seeing what is on them."""

import json
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.domain.base import new_id
from storage.operations import Attempt
from storage.transaction import JobCall

APPLICATION = "countersign"
WORKFLOW = "job"
# Fixed, or an upgrade would strand the jobs in flight. The one workflow has no steps, so its shape never changes.
VERSION = "1"

RUNNING = "PENDING"
UNDER_WAY = ("ENQUEUED", "DELAYED", RUNNING)
# DBOS gives up on a job that was running each time its worker died.
CRASHING = "MAX_RECOVERY_ATTEMPTS_EXCEEDED"
ABANDONED = ("ERROR", CRASHING)


class Run(NamedTuple):
    """One DBOS workflow: one try of a job."""

    id: str
    status: str
    worker: str | None
    attempt: Attempt


class DurableQueue:
    def __init__(self, url: sa.URL) -> None:
        self.url = url.render_as_string(hide_password=False)
        self.client = DBOSClient(
            system_database_url=self.url,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            system_database_pool_size=1,
            lazy=True,
        )
        # Set while this process is a worker. Any other worker finds the job at its next poll.
        self.wake: Callable[[str], None] | None = None
        # DBOS's client reads on a connection of its own, and a backup needs the jobs as of its own snapshot.
        schema = None if url.drivername == "sqlite" else "dbos"
        columns = [sa.column(name, sa.Text) for name in ("workflow_uuid", "status", "executor_id", "queue_name")]
        self._runs = sa.table("workflow_status", *columns, schema=schema)
        self._inputs = sa.table("workflow_input", sa.column("workflow_uuid"), sa.column("inputs"), schema=schema)

    def migrate(self) -> None:
        DBOS.migrate(self.url)

    async def add(self, connection: AsyncConnection, calls: Sequence[JobCall]) -> None:
        await self.put(connection, [Attempt.first(call) for call in calls])

    async def put(self, connection: AsyncConnection, attempts: Sequence[Attempt], delay: float = 0) -> None:
        await connection.run_sync(self._put, attempts, delay)

    def committed(self, calls: Sequence[JobCall]) -> None:
        if self.wake:
            for queue in {call.job.queue for call in calls}:
                self.wake(queue)

    async def runs(self, connection: AsyncConnection, statuses: Collection[str]) -> list[Run]:
        run = self._runs.c
        query = (
            sa.select(run.workflow_uuid, run.status, run.executor_id, self._inputs.c.inputs)
            .join_from(self._runs, self._inputs, run.workflow_uuid == self._inputs.c.workflow_uuid)
            .where(run.status.in_(statuses))
            .order_by(run.workflow_uuid)
        )
        return [
            Run(id, status, worker, Attempt.model_validate_json(json.loads(inputs)["positionalArgs"][0]))
            for id, status, worker, inputs in await connection.execute(query)
        ]

    async def finished(self, connection: AsyncConnection, limit: int) -> list[str]:
        run = self._runs.c
        return list(await connection.scalars(sa.select(run.workflow_uuid).where(run.status == "SUCCESS").limit(limit)))

    async def lengths(self, connection: AsyncConnection) -> dict[str, int]:
        run = self._runs.c
        query = sa.select(run.queue_name, sa.func.count()).where(run.status.in_(UNDER_WAY)).group_by(run.queue_name)
        return dict((await connection.execute(query)).tuples().all())

    def _put(self, connection: sa.Connection, attempts: Sequence[Attempt], delay: float) -> None:
        for attempt in attempts:
            options: EnqueueOptions = {
                "workflow_name": WORKFLOW,
                "queue_name": attempt.queue,
                "workflow_id": new_id(),
                "app_version": VERSION,
            }
            if delay:
                options["delay_seconds"] = delay
            self.client.enqueue_in_transaction(connection, options, attempt.model_dump_json())
