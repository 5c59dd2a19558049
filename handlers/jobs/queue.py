"""Putting jobs on the DBOS queues, in the transaction that asks for them."""

from collections.abc import Callable, Sequence

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.domain.base import new_id
from storage.transaction import JobCall

APPLICATION = "countersign"
WORKFLOW = "job"
# Fixed, or an upgrade would strand the jobs in flight. The one workflow has one step, so its shape never changes.
VERSION = "1"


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

    def migrate(self) -> None:
        DBOS.migrate(self.url)

    async def add(self, connection: AsyncConnection, calls: Sequence[JobCall]) -> None:
        await connection.run_sync(self._add, calls)

    def committed(self, calls: Sequence[JobCall]) -> None:
        if self.wake:
            for queue in {call.job.queue for call in calls}:
                self.wake(queue)

    def _add(self, connection: sa.Connection, calls: Sequence[JobCall]) -> None:
        for job, arguments in calls:
            self.client.enqueue_in_transaction(
                connection,
                {"workflow_name": WORKFLOW, "queue_name": job.queue, "workflow_id": new_id(), "app_version": VERSION},
                job.name,
                list(arguments),
            )
