"""Builds everything from settings. The server, the command line and the tests all come through here."""

import asyncio
import datetime as dt
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from bot.advisor.client import Advisor
from bot.domain.base import Refusal
from bot.memory.bank import Banks
from bot.memory.server import EmbeddedHindsight, GroqAccess
from bot.reading.reader import Reader
from handlers.desk.parts import Desk
from handlers.jobs.queue import DurableQueue
from handlers.settings import Settings
from storage.database import Clock, Database, Queue, parse_url
from storage.migrate import migrate


@asynccontextmanager
async def open_record(
    settings: Settings, clock: Clock | None = None, queue: Queue | None = None
) -> AsyncIterator[Database]:
    """The database, migrated. Jobs go to DBOS, for whichever worker runs, unless another queue is given."""
    if settings.database_url is None:
        settings.home.expanduser().mkdir(mode=0o700, parents=True, exist_ok=True)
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
            embedded = EmbeddedHindsight(settings.home.expanduser() / "hindsight", groq=_groq_for_hindsight(settings))
            server = await stack.enter_async_context(embedded)
            url, key = server.url, server.api_key
        yield await stack.enter_async_context(Banks(url, key))


@asynccontextmanager
async def open_desk(settings: Settings, clock: Clock | None = None, queue: Queue | None = None) -> AsyncIterator[Desk]:
    async with AsyncExitStack() as stack:
        db = await stack.enter_async_context(open_record(settings, clock, queue))
        banks = await stack.enter_async_context(open_banks(settings))
        if advisor := advisor_for(settings):
            stack.push_async_callback(advisor.aclose)
        yield Desk(db, banks, await stack.enter_async_context(Reader(advisor)), advisor)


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
