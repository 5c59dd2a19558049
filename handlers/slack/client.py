"""Slack's Web API, within its rate limits."""

import asyncio
import time
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from yarl import URL

from handlers import metrics
from handlers.jobs.registry import Throttled, running_job

# A person who has clicked is waiting, and Slack gives us three seconds in all.
LISTENERS_WAIT_SECONDS = 1


class SlackClient(AsyncWebClient):
    """A job that meets a 429 goes back to its queue, and no job makes that call again until Slack allows it."""

    def __init__(self, token: str, api_url: str, session: aiohttp.ClientSession) -> None:
        # The SDK's default retry would post a message a second time when the first answer is lost.
        super().__init__(token, base_url=api_url, session=session, retry_handlers=[])
        if URL(self.base_url).host in ("127.0.0.1", "localhost"):
            # The SDK takes a proxy from the environment, and no proxy can reach the stand-in.
            self.proxy = None
        self._closed_until: dict[tuple[str, str | None], float] = {}

    async def api_call(self, api_method: str, **request: Any) -> AsyncSlackResponse:
        # Posting is limited by channel, and everything else by workspace.
        limit = (api_method, request["json"]["channel"] if api_method == "chat.postMessage" else None)
        in_job = running_job.get(None) is not None
        if in_job and (seconds := self._closed_until.get(limit, 0) - time.monotonic()) > 0:
            raise Throttled(api_method, seconds)
        try:
            return await self._call(api_method, request)
        except SlackApiError as error:
            if (wait := retry_after(error)) is None:
                raise
            self._closed_until[limit] = time.monotonic() + wait
            if in_job:
                raise Throttled(api_method, wait) from error
            if wait > LISTENERS_WAIT_SECONDS:
                raise
        await asyncio.sleep(wait)
        return await self._call(api_method, request)

    async def _call(self, method: str, request: dict[str, Any]) -> AsyncSlackResponse:
        outcome = "unanswered"
        try:
            answer = await super().api_call(method, **request)
            outcome = "ok"
            return answer
        except SlackApiError as error:
            outcome = "refused" if retry_after(error) is None else "rate_limited"
            raise
        finally:
            metrics.SLACK_CALLS.labels(method, outcome).inc()


def retry_after(error: SlackApiError) -> int | None:
    """The seconds to wait, when the error is a 429."""
    if getattr(error.response, "status_code", None) != 429:
        return None
    headers = {name.lower(): value for name, value in error.response.headers.items()}
    return int(headers.get("retry-after", 1))
