"""Which function does each job, and which chores come round by the clock."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from bot.memory.bank import MemoryDown
from handlers.desk import corrections, deciding, remembering
from handlers.desk.parts import DECIDE, REMEMBER, Desk
from storage.operations import Attempt
from storage.transaction import Job

Handler = Callable[..., Awaitable[Any]]


class NotYet(Exception):
    """The job depends on another that has not finished. It will be tried again."""


class Throttled(NotYet):
    def __init__(self, method: str, seconds: float) -> None:
        super().__init__(f"Slack allows no more calls to {method} for {seconds:.0f} seconds")
        self.seconds = seconds


class Elsewhere(Exception):
    """The job has turned out to belong in another queue, where it starts again."""

    def __init__(self, queue: str) -> None:
        self.queue = queue


running_job: ContextVar[Attempt] = ContextVar("running_job")


def queue_with_scans() -> None:
    """A scan waits minutes for its turn, and must not do that in a place that a text PDF needs."""
    if (job := running_job.get(None)) and job.queue == "files":
        raise Elsewhere("scans")


class Chore(NamedTuple):
    seconds: float
    # Called with the id of each set of books, on every worker, so it must be safe to repeat.
    run: Callable[[str], Awaitable[object]]


@dataclass
class Registry:
    handlers: dict[str, Handler] = field(default_factory=dict)
    chores: list[Chore] = field(default_factory=list)

    def job(self, job: Job, handler: Handler) -> None:
        """A job runs at least once, and again after an error, so its handler must be safe to repeat."""
        self.handlers[job.name] = handler

    def chore(self, seconds: float, run: Callable[[str], Awaitable[object]]) -> None:
        self.chores.append(Chore(seconds, run))


def desk_jobs(desk: Desk) -> Registry:
    """The jobs that need no Slack."""

    async def remember(books_id: str, vendor_id: str | None = None) -> None:
        # What Hindsight misses stays marked as unsent, and the chore brings it round again.
        with suppress(MemoryDown):
            await remembering.send_all(desk, books_id, vendor_id)

    registry = Registry()
    registry.job(DECIDE, partial(deciding.decide_bill, desk))
    registry.job(REMEMBER, remember)
    registry.job(corrections.TEACH_READER, partial(corrections.teach_reader, desk))
    registry.chore(5, remember)
    registry.chore(600, partial(deciding.release_holds, desk))
    return registry
