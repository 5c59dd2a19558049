"""The running bot: the desk, the Bolt app, the job worker, and the connection to Slack."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import aiohttp
from aiohttp import web
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler
from slack_sdk.web.async_client import AsyncWebClient
from yarl import URL

from bot.domain.base import Refusal
from handlers.app import open_desk
from handlers.jobs.queue import DurableQueue
from handlers.jobs.registry import desk_jobs
from handlers.jobs.worker import working
from handlers.settings import Settings
from handlers.slack import features
from handlers.slack.directory import Directory
from handlers.slack.downloads import Downloads
from handlers.slack.hub import Hub
from handlers.slack.poster import CALL_SECONDS, Poster
from storage.database import Clock


@asynccontextmanager
async def running(settings: Settings, clock: Clock | None = None) -> AsyncIterator[Hub]:
    if not settings.slack_bot_token or not (settings.slack_app_token or settings.slack_signing_secret):
        raise Refusal(
            "Set SLACK_BOT_TOKEN, and SLACK_APP_TOKEN or SLACK_SIGNING_SECRET. `countersign setup` does it for you."
        )
    async with AsyncExitStack() as stack:
        session = await stack.enter_async_context(
            aiohttp.ClientSession(
                timeout=aiohttp.ClientTimeout(total=None, sock_connect=CALL_SECONDS, sock_read=CALL_SECONDS),
            )
        )
        # The SDK's default handler would post a message a second time when the first answer is lost.
        client = AsyncWebClient(
            settings.slack_bot_token,
            base_url=settings.slack_api_url,
            session=session,
            retry_handlers=[AsyncRateLimitErrorRetryHandler(max_retry_count=1)],
        )
        if URL(client.base_url).host in ("127.0.0.1", "localhost"):
            # The SDK takes a proxy from the environment, and no proxy can reach the stand-in.
            client.proxy = None
        directory = await _introduce(client)
        desk = await stack.enter_async_context(open_desk(settings, clock))
        await desk.reader.warm()
        app = _bolt(client, settings)
        poster, downloads = Poster(desk.db, client), Downloads(client, session)
        hub = Hub(app, client, desk, desk_jobs(desk), directory, poster, downloads, settings.command_prefix)
        features.register(hub)
        assert isinstance(desk.db.queue, DurableQueue)
        await stack.enter_async_context(working(desk.db, desk.db.queue, hub.jobs))
        await stack.enter_async_context(_listening(app, client, settings))
        yield hub


async def _introduce(client: AsyncWebClient) -> Directory:
    try:
        identity = await client.auth_test()
    except SlackApiError as error:
        raise Refusal(f"Slack refused SLACK_BOT_TOKEN ({error.response['error']}). Run `countersign doctor`.") from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise Refusal(f"Cannot reach Slack at {client.base_url}: {error}") from None
    return Directory(client, {key: identity[key] for key in ("team_id", "user_id", "bot_id", "url")})


def _bolt(client: AsyncWebClient, settings: Settings) -> AsyncApp:
    return AsyncApp(
        client=client,
        signing_secret=settings.slack_signing_secret or "",
        request_verification_enabled=not settings.slack_app_token,
        # Otherwise Bolt acknowledges an event before we have stored it.
        process_before_response=True,
    )


@asynccontextmanager
async def _listening(app: AsyncApp, client: AsyncWebClient, settings: Settings) -> AsyncIterator[None]:
    if settings.slack_app_token:
        socket = AsyncSocketModeHandler(app, settings.slack_app_token, web_client=client)
        socket.client.proxy = client.proxy
        try:
            await _check_app_token(client, settings.slack_app_token)
            await socket.client.connect()
            yield
        finally:
            await socket.client.close()
    else:
        runner = web.AppRunner(app.web_app(), access_log=None)
        await runner.setup()
        try:
            await web.TCPSite(runner, settings.host, settings.port).start()
            yield
        finally:
            await runner.cleanup()


async def _check_app_token(client: AsyncWebClient, token: str) -> None:
    """Given a bad token, the socket client would try again for ever."""
    try:
        await client.apps_connections_open(app_token=token)
    except SlackApiError as error:
        raise Refusal(f"Slack refused SLACK_APP_TOKEN ({error.response['error']}). Run `countersign doctor`.") from None
