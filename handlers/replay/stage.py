"""The real desk on scratch storage, with a clock that follows the history and jobs that run on request."""

import datetime as dt
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.domain.policy import Books, Person
from bot.memory.server import EmbeddedHindsight
from handlers.app import open_desk
from handlers.desk.parts import DECIDE, REMEMBER, Desk
from handlers.desk.remembering import send_all
from handlers.jobs.inline import InlineQueue
from handlers.jobs.registry import desk_jobs
from handlers.replay.baseline import decide_without_memory
from handlers.settings import Settings


@dataclass
class Clock:
    today: dt.date = dt.date(2000, 1, 1)

    def __call__(self) -> dt.datetime:
        return dt.datetime.combine(self.today, dt.time(12), dt.UTC)


class Stage:
    """One set of books, with one person who gives every verdict."""

    reviewer = Person(id="reviewer", name="The reviewer", workspace_admin=True)

    def __init__(self, desk: Desk, books: Books, clock: Clock, queue: InlineQueue, *, has_memory: bool) -> None:
        self.desk, self.books, self.clock, self.has_memory = desk, books, clock, has_memory
        self._queue, self._jobs = queue, desk_jobs(desk)
        # Retains go in batches. A decision sends its own vendor's before it recalls.
        del self._jobs.handlers[REMEMBER.name]
        if not has_memory:
            self._jobs.job(DECIDE, partial(decide_without_memory, desk.db))

    async def work(self) -> None:
        """Run the jobs that the last step asked for."""
        await self._queue.drain(self._jobs)

    async def remember(self) -> None:
        """Give Hindsight everything that it has yet to be given."""
        if self.has_memory:
            await send_all(self.desk, self.books.id)


@asynccontextmanager
async def scratch_settings() -> AsyncIterator[Settings]:
    """A folder and a Hindsight server that end with the replay. Nothing is taken from the environment."""
    with TemporaryDirectory(prefix="countersign-replay-") as folder:
        # Started here, so that it spares itself durable writes. Each desk in this folder then joins it.
        async with EmbeddedHindsight(Path(folder) / "hindsight", scratch=True):
            yield Settings(home=Path(folder))


@asynccontextmanager
async def open_stage(settings: Settings, *, has_memory: bool = True) -> AsyncIterator[Stage]:
    clock, queue = Clock(), InlineQueue()
    async with open_desk(settings, clock, queue) as desk:
        yield Stage(desk, await desk.db.create_books("Replay"), clock, queue, has_memory=has_memory)
