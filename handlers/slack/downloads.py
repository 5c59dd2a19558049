"""Fetching files from Slack. The token goes to no other host."""

import asyncio
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from yarl import URL

from bot.domain.base import Refusal
from bot.reading.limits import MAX_BYTES

File = dict[str, Any]

SLACK_HOSTS = ("files.slack.com", "files-origin.slack.com")
MOST_REDIRECTS = 4
SECONDS = 60
_SIGN_IN = (
    "Slack sent a sign-in page in place of the file. An admin should reinstall the app with the files:read scope."
)


class SignInPage(Refusal):
    """Usually a missing scope, but Slack also does it now and then for no reason."""


def files_in(message: dict[str, Any]) -> list[File]:
    """A message's own files, those of messages that it forwards, and the attachments of any email among them."""
    shared = [*message.get("files", ()), *(f for a in message.get("attachments", ()) for f in a.get("files", ()))]
    return [part for file in shared for part in _unpacked(file)]


def name_of(file: File) -> str:
    return str(file.get("name") or file.get("title") or "that file")[:200]


class Downloads:
    def __init__(self, client: AsyncWebClient, session: aiohttp.ClientSession) -> None:
        self._client, self._session = client, session

    async def fetch(self, file: File, most_bytes: int = MAX_BYTES) -> bytes:
        if file.get("file_access") == "check_file_info":
            file = await self._whole(file)
        if file.get("mode") == "external":
            raise Refusal("It is a link to another service. Please upload the file itself.")
        address = file.get("url_private_download") or file.get("url_private")
        if not address:
            raise Refusal("Slack no longer has it, or hides it. Please upload it again.")
        _check_size(file.get("size", 0), most_bytes)
        async with asyncio.timeout(SECONDS):
            return await self._get(URL(address), most_bytes, expect_page=file.get("mimetype") == "text/html")

    async def _whole(self, stub: File) -> File:
        try:
            return dict((await self._client.files_info(file=stub["id"]))["file"])
        except SlackApiError as error:
            if error.response["error"] in ("file_deleted", "file_not_found", "not_visible"):
                raise Refusal("It has been deleted, or is not visible to me. Please upload it again.") from error
            raise

    async def _get(self, url: URL, most_bytes: int, *, expect_page: bool) -> bytes:
        headers = {"Authorization": f"Bearer {self._client.token}"}
        for _ in range(MOST_REDIRECTS):
            if not self._is_slack(url):
                if (url.host or "").endswith(".slack.com"):
                    raise SignInPage(_SIGN_IN)
                raise Refusal(f"It is kept at {url.host}, which is not Slack. Please upload the file itself.")
            async with self._session.get(
                url, headers=headers, allow_redirects=False, proxy=self._client.proxy
            ) as response:
                if "Location" in response.headers:
                    url = url.join(URL(response.headers["Location"]))
                    continue
                if response.status in (404, 410):
                    raise Refusal("Slack no longer has it. Please upload it again.")
                if response.status in (401, 403) or (
                    response.ok and response.content_type == "text/html" and not expect_page
                ):
                    raise SignInPage(_SIGN_IN)
                response.raise_for_status()
                data = bytearray()
                async for chunk in response.content.iter_any():
                    data += chunk
                    _check_size(len(data), most_bytes)
                return bytes(data)
        raise Refusal("Slack kept redirecting the download. Please upload it again.")

    def _is_slack(self, url: URL) -> bool:
        api = URL(self._client.base_url)
        if api.host != "slack.com":
            return url.is_absolute() and url.origin() == api.origin()
        return url.scheme == "https" and url.host in SLACK_HOSTS and url.is_default_port()


def _unpacked(file: File) -> list[File]:
    if file.get("mode") != "email" or not file.get("attachments"):
        return [file]
    return [
        {"id": f"{file['id']}-{n}", "name": part.get("filename"), "url_private": part.get("url"), "attached": True}
        | {key: part[key] for key in ("mimetype", "size") if key in part}
        for n, part in enumerate(file["attachments"])
    ]


def _check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise Refusal(f"It is too large: the limit is {most_bytes // 2**20} MB.")
