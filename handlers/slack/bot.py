"""The running bot: the desk, the Bolt app, the job worker, and the connection to Slack."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import aiohttp
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bot.domain.base import Refusal
from handlers.app import only_server, open_desk
from handlers.health import Health, reporting
from handlers.jobs.failures import slack_error
from handlers.jobs.queue import DurableQueue
from handlers.jobs.registry import desk_jobs
from handlers.jobs.worker import working
from handlers.settings import Settings
from handlers.slack import catch_up, features
from handlers.slack.client import SlackClient
from handlers.slack.directory import Directory
from handlers.slack.downloads import Downloads
from handlers.slack.hub import Hub
from handlers.slack.listening import Listener
from handlers.slack.poster import CALL_SECONDS, Poster
from storage.database import Clock

log = logging.getLogger(__name__)


@asynccontextmanager
async def running(settings: Settings, clock: Clock | None = None, *, monitored: bool = False) -> AsyncIterator[Hub]:
    """`monitored` opens a port for /health and /metrics."""
    if not settings.slack_bot_token or not (settings.slack_app_token or settings.slack_signing_secret):
        raise Refusal(
            "Set SLACK_BOT_TOKEN, and SLACK_APP_TOKEN or SLACK_SIGNING_SECRET. `countersign setup` does it for you."
        )
    async with AsyncExitStack() as stack:
        stack.enter_context(only_server(settings))
        timeout = aiohttp.ClientTimeout(total=None, sock_connect=CALL_SECONDS, sock_read=CALL_SECONDS)
        session = await stack.enter_async_context(aiohttp.ClientSession(timeout=timeout))
        client = SlackClient(settings.slack_bot_token, settings.slack_api_url, session)
        directory = await _introduce(client)
        desk = await stack.enter_async_context(open_desk(settings, clock))
        await desk.reader.warm()
        missed = asyncio.Event()
        app = _bolt(client, directory, settings, missed)
        poster, downloads = Poster(desk.db, client), Downloads(client, session)
        hub = Hub(app, client, desk, desk_jobs(desk), directory, poster, downloads, settings.command_prefix)
        features.register(hub)
        await catch_up.begin(hub)
        assert isinstance(desk.db.queue, DurableQueue)
        worker = await stack.enter_async_context(working(desk.db, desk.db.queue, hub.jobs))
        listener = Listener(hub, settings, missed)
        await stack.enter_async_context(listener.listening())
        stack.push_async_callback(_stop, asyncio.create_task(catch_up.keep_up(hub, missed)))
        if monitored:
            health = Health(worker, desk.banks, listener.is_connected)
            await stack.enter_async_context(reporting(health, settings.metrics_host, settings.metrics_port))
        yield hub


async def _introduce(client: AsyncWebClient) -> Directory:
    try:
        identity = await client.auth_test()
    except SlackApiError as error:
        raise Refusal(f"Slack refused SLACK_BOT_TOKEN ({slack_error(error)}). Run `countersign doctor`.") from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise Refusal(f"Cannot reach Slack at {client.base_url}: {error}") from None
    return Directory(client, {key: identity[key] for key in ("team_id", "user_id", "bot_id", "url")})


def _bolt(client: AsyncWebClient, directory: Directory, settings: Settings, missed: asyncio.Event) -> AsyncApp:
    ourselves = AuthorizeResult(
        enterprise_id=None, team_id=directory.team_id, bot_user_id=directory.bot_user_id, bot_id=directory.bot_id
    )

    async def authorize() -> AuthorizeResult:
        """Bolt would ask Slack who we are before it handled an event, and drop the event if Slack did not say."""
        return ourselves

    app = AsyncApp(
        # With no token, so that the clients which Bolt copies from it cannot take ours anywhere.
        client=AsyncWebClient(base_url=client.base_url),
        authorize=authorize,
        logger=_bolt_logger(),
        signing_secret=settings.slack_signing_secret or "",
        request_verification_enabled=not settings.slack_app_token,
        # Otherwise Bolt acknowledges an event before we have stored it.
        process_before_response=True,
    )

    @app.error
    async def not_stored(error: Exception) -> None:
        log.error("An event could not be stored, so Slack was not acknowledged", exc_info=error)
        missed.set()

    return app


def _bolt_logger() -> logging.Logger:
    """Bolt finds SLACK_BOT_TOKEN in the environment, and warns that it will not use it."""
    logger = logging.getLogger("slack_bolt")
    logger.filters = [lambda record: "`token`" not in str(record.msg) and "SLACK_BOT_TOKEN" not in str(record.msg)]
    return logger


async def _stop(task: asyncio.Task[None]) -> None:
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task
