"""Builds everything from settings. The server, the command line and the tests all come through here."""

import asyncio
import datetime as dt
import fcntl
import os
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path

from bot.advisor.client import Advisor
from bot.domain.base import Refusal
from bot.domain.document import Document, ReadingHints
from bot.memory.bank import Banks
from bot.memory.folder import try_lock
from bot.memory.server import EmbeddedHindsight, GroqAccess
from bot.reading.reader import NO_HINTS, Reader
from handlers.desk.parts import Desk
from handlers.jobs.queue import DurableQueue
from handlers.jobs.registry import queue_with_scans
from handlers.settings import Settings
from storage.database import Clock, Database, Queue, parse_url
from storage.migrate import migrate

# Hosts whose disk is wiped at each restart, by a variable that each of them sets.
_WIPED_DISKS = {
    "DYNO": "Heroku",
    "K_SERVICE": "Cloud Run",
    "GAE_INSTANCE": "App Engine",
    "CF_INSTANCE_GUID": "Cloud Foundry",
}


class _QueueingReader(Reader):
    async def read(
        self, data: bytes, hints: ReadingHints = NO_HINTS, *, before_scan: Callable[[], None] | None = queue_with_scans
    ) -> list[Document]:
        return await super().read(data, hints, before_scan=before_scan)


@asynccontextmanager
async def open_record(
    settings: Settings, clock: Clock | None = None, queue: Queue | None = None
) -> AsyncIterator[Database]:
    """The database, migrated. Jobs go to DBOS, for whichever worker runs, unless another queue is given."""
    _make_home(settings)
    async with AsyncExitStack() as stack:
        if queue is None:
            queue = DurableQueue(parse_url(settings.record_url))
            stack.callback(queue.client.destroy)
        db = Database(settings.record_url, clock or (lambda: dt.datetime.now().astimezone(settings.timezone)), queue)
        stack.push_async_callback(db.close)
        await migrate(db)
        if isinstance(queue, DurableQueue):
            await asyncio.to_thread(queue.migrate)
        yield db


@asynccontextmanager
async def open_banks(settings: Settings) -> AsyncIterator[Banks]:
    async with AsyncExitStack() as stack:
        url, key = settings.hindsight_url, settings.hindsight_api_key
        if url is None:
            settings.home.expanduser().mkdir(mode=0o700, parents=True, exist_ok=True)
            embedded = EmbeddedHindsight(settings.home.expanduser() / "hindsight", groq=_groq_for_hindsight(settings))
            server = await stack.enter_async_context(embedded)
            url, key = server.url, server.api_key
        yield await stack.enter_async_context(Banks(url, key, exact=settings.hindsight_url is None))


@asynccontextmanager
async def open_desk(settings: Settings, clock: Clock | None = None, queue: Queue | None = None) -> AsyncIterator[Desk]:
    async with AsyncExitStack() as stack:
        db = await stack.enter_async_context(open_record(settings, clock, queue))
        banks = await stack.enter_async_context(open_banks(settings))
        if advisor := advisor_for(settings):
            stack.push_async_callback(advisor.aclose)
        yield Desk(db, banks, await stack.enter_async_context(_QueueingReader(advisor)), advisor)


def require_lasting_storage(settings: Settings) -> None:
    host = next((name for variable, name in _WIPED_DISKS.items() if variable in os.environ), None)
    if host is None or settings.disk_lasts:
        return
    needed = [
        *(["DATABASE_URL to a PostgreSQL database"] if parse_url(settings.record_url).drivername == "sqlite" else []),
        *(["HINDSIGHT_URL to a Hindsight server"] if settings.hindsight_url is None else []),
    ]
    if needed:
        raise Refusal(
            f"{host} wipes this disk at every restart, and all that is kept on it. Set {' and '.join(needed)}."
        )


@contextmanager
def only_server(settings: Settings) -> Iterator[None]:
    """Two servers on one SQLite file would each take the other's jobs for its own."""
    url = parse_url(settings.record_url)
    if url.drivername != "sqlite":
        yield
        return
    _make_home(settings)
    with open(f"{Path(str(url.database)).resolve()}.lock", "ab", opener=partial(os.open, mode=0o600)) as lock:
        if not try_lock(lock, fcntl.LOCK_EX):
            raise Refusal(f"Another Countersign is serving {url.database}. Several workers need PostgreSQL.")
        yield


def _make_home(settings: Settings) -> None:
    if settings.database_url is None:
        settings.home.expanduser().mkdir(mode=0o700, parents=True, exist_ok=True)


def advisor_for(settings: Settings) -> Advisor | None:
    if settings.groq_api_key is None:
        return None
    return Advisor(
        settings.groq_api_key,
        model=settings.groq_model,
        base_url=settings.groq_base_url,
        deadline=settings.groq_deadline,
    )


def _groq_for_hindsight(settings: Settings) -> GroqAccess | None:
    if not settings.hindsight_uses_groq:
        return None
    if settings.groq_api_key is None:
        raise Refusal("HINDSIGHT_USES_GROQ is set, but GROQ_API_KEY is not.")
    return GroqAccess(settings.groq_api_key, settings.groq_model, settings.groq_base_url)
