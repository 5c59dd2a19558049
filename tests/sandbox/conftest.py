"""A small Bolt app with nothing of invoices in it, connected to a sandbox."""

from types import SimpleNamespace

import pytest
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from handlers.slack.manifest import manifest
from sandbox.server import Sandbox
from tests.sandbox.browser import browser, tab  # noqa: F401 (fixtures)


@pytest.fixture
async def slack():
    async with Sandbox(manifest(), timeout=10) as sandbox:
        yield sandbox


@pytest.fixture
def client(slack):
    return AsyncWebClient(token=slack.bot_token, base_url=slack.api_url, retry_handlers=[])


@pytest.fixture
async def bot(slack, client):
    app = AsyncApp(client=client, signing_secret=slack.signing_secret, ignoring_self_events_enabled=False)
    events = []

    @app.use
    async def record(body, next):
        if "event" in body:
            events.append(body)
        await next()

    @app.event("message")
    @app.event("member_joined_channel")
    async def listen():
        pass

    handler = AsyncSocketModeHandler(app, slack.app_token, ping_interval=0.5)
    await handler.connect_async()
    await slack.connected()
    yield SimpleNamespace(app=app, events=events, handler=handler)
    await handler.close_async()


@pytest.fixture
def ana(slack):
    return slack.user("Ana Lopez")


@pytest.fixture
def channel(slack, ana):
    return slack.channel("general", ana, bot=True)
