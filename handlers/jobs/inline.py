"""Jobs run on request and kept nowhere, for scratch storage that is thrown away after a crash."""

from collections import deque
from collections.abc import Sequence

from sqlalchemy.ext.asyncio import AsyncConnection

from handlers.jobs.registry import Registry
from storage.transaction import JobCall


class InlineQueue:
    def __init__(self) -> None:
        self._waiting: deque[JobCall] = deque()

    async def add(self, connection: AsyncConnection, calls: Sequence[JobCall]) -> None:
        """There is nothing to store."""

    def committed(self, calls: Sequence[JobCall]) -> None:
        self._waiting.extend(calls)

    async def drain(self, registry: Registry) -> None:
        """Run what waits, and whatever that asks for. Jobs with no handler, such as Slack's, are dropped."""
        while self._waiting:
            job, arguments = self._waiting.popleft()
            if handler := registry.handlers.get(job.name):
                await handler(*arguments)
