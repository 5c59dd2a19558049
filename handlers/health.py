"""/health and /metrics, for whatever watches the bot."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import sqlalchemy as sa
from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bot.domain.base import Refusal
from bot.memory.bank import Banks
from handlers import metrics
from handlers.jobs.worker import QUEUES, Worker
from storage import operations

log = logging.getLogger(__name__)

USUAL_PORT = 9464
CHECK_SECONDS = 2


@dataclass
class Health:
    worker: Worker
    banks: Banks
    hears_slack: Callable[[], Awaitable[bool]]

    async def parts(self) -> dict[str, bool]:
        hindsight = False
        with suppress(TimeoutError):
            hindsight = await asyncio.wait_for(self.banks.healthy(), CHECK_SECONDS)
        return {"database": self.worker.is_beating, "slack": await self.hears_slack(), "hindsight": hindsight}

    async def health(self, _request: web.Request) -> web.Response:
        """Cards still come without Hindsight, and restarting the bot would not bring it back."""
        parts = await self.parts()
        working = parts["database"] and parts["slack"]
        status = "ok" if all(parts.values()) else "degraded" if working else "down"
        return web.json_response({"status": status, **parts}, status=200 if working else 503)

    async def metrics(self, _request: web.Request) -> web.Response:
        for part, up in (await self.parts()).items():
            metrics.UP.labels(part).set(up)
        # The other figures are most needed just when the database is away.
        with suppress(sa.exc.SQLAlchemyError, TimeoutError):
            async with asyncio.timeout(CHECK_SECONDS), self.worker.db.reading() as connection:
                lengths = await self.worker.queue.lengths(connection)
                for queue in QUEUES:
                    metrics.QUEUED.labels(queue).set(lengths.get(queue, 0))
                for name, count in (await operations.tallies(connection)).items():
                    metrics.TALLIES[name].set(count)
        return web.Response(body=generate_latest(metrics.REGISTRY), headers={"Content-Type": CONTENT_TYPE_LATEST})


@asynccontextmanager
async def reporting(health: Health, host: str, port: int | None) -> AsyncIterator[None]:
    """With no port named, a second copy on the machine finds the usual one taken, and takes any that is free."""
    app = web.Application()
    app.add_routes([web.get("/health", health.health), web.get("/metrics", health.metrics)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, USUAL_PORT if port is None else port).start()
        except OSError as error:
            if port is not None:
                raise Refusal(f"Cannot use COUNTERSIGN_METRICS_PORT {port}: {error.strerror}.") from None
            await web.TCPSite(runner, host, 0).start()
        log.info("Serving /health and /metrics", extra={"metrics_port": runner.addresses[0][1]})
        yield
    finally:
        await runner.cleanup()
