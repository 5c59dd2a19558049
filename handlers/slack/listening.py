"""Hearing from Slack, by Socket Mode or by signed HTTP requests."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any

from aiohttp import web
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_sdk.errors import SlackApiError

from bot.domain.base import Refusal
from handlers.jobs.failures import slack_error
from handlers.settings import Settings
from handlers.slack.hub import Hub

log = logging.getLogger(__name__)


class Listener:
    def __init__(self, hub: Hub, settings: Settings, missed: asyncio.Event) -> None:
        """`missed` is set at each reconnection."""
        self._hub, self._settings, self._missed = hub, settings, missed
        self._socket: AsyncSocketModeHandler | None = None
        self._greeted = False

    def listening(self) -> AbstractAsyncContextManager[None]:
        return self._by_socket(token) if (token := self._settings.slack_app_token) else self._by_http()

    async def is_connected(self) -> bool:
        return self._socket is None or await self._socket.client.is_connected()

    @asynccontextmanager
    async def _by_socket(self, token: str) -> AsyncIterator[None]:
        client = self._hub.client
        try:
            # Given a bad token, the socket client would try again for ever.
            await client.apps_connections_open(app_token=token)
        except SlackApiError as error:
            raise Refusal(f"Slack refused SLACK_APP_TOKEN ({slack_error(error)}). Run `countersign doctor`.") from None
        self._socket = AsyncSocketModeHandler(self._hub.app, token, web_client=client)
        self._socket.client.proxy = client.proxy
        self._socket.client.message_listeners.append(self._heard)
        try:
            await self._socket.client.connect()  # type: ignore[no-untyped-call]
            yield
        finally:
            await self._socket.client.close()  # type: ignore[no-untyped-call]

    @asynccontextmanager
    async def _by_http(self) -> AsyncIterator[None]:
        host, port = self._settings.host, self._settings.port
        runner = web.AppRunner(self._hub.app.web_app(), access_log=None)
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, host, port, backlog=1024).start()
            except OSError as error:
                raise Refusal(f"Cannot listen on PORT {port}: {error.strerror}.") from None
            log.info("Taking Slack's requests at /slack/events", extra={"host": host, "port": runner.addresses[0][1]})
            yield
        finally:
            await runner.cleanup()

    async def _heard(self, _client: object, message: dict[str, Any], _raw: str | None) -> None:
        if message.get("type") != "hello":
            return
        if self._greeted:
            log.info("Connected to Slack again")
            self._missed.set()
        self._greeted = True
        if self._hub.desk.db.is_sqlite and (connections := message.get("num_connections", 1)) > 1:
            log.warning(
                "This Slack app has %d connections. Unless one is just closing, another copy of Countersign is taking"
                " a share of the events into a database of its own. Stop it, or give it another Slack app.",
                connections,
            )
