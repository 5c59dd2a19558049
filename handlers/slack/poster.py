"""Messages that the bot posts once and then keeps up to date, however often it is asked or killed."""

import asyncio
import json
import logging
import time
from typing import Any
from weakref import WeakValueDictionary

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from blocks.kit import Message, section
from handlers.jobs.failures import is_outage, slack_error
from handlers.jobs.registry import NotYet, Throttled
from storage import posts
from storage.database import Database
from storage.posts import Post

log = logging.getLogger(__name__)

# A call to Slack is given up after this long, so a claim to post that is older belongs to nobody.
CALL_SECONDS = 10
GRACE_SECONDS = 4
REMEMBERED_POSTS = 2000


class Poster:
    def __init__(self, db: Database, client: AsyncWebClient) -> None:
        self._db, self._client = db, client
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        # What each message shows, so that a repeated job does not spend Slack's 50 updates a minute on no change.
        self._showing: dict[str, int] = {}

    def turn(self, subject: str) -> asyncio.Lock:
        """Held while drawing and sending, so that an older picture of a subject cannot overwrite a newer one."""
        return self._locks.setdefault(subject, asyncio.Lock())

    async def show(self, subject: str, channel: str, message: Message, thread: str | None = None) -> str:
        """Post the channel's one message on this subject, or update it. Returns its ts. Call it from a job."""
        post = (await posts.on_subject(self._db, subject)).get(channel)
        if post is None:
            post = await posts.claim(self._db, subject, channel)
        elif post.ts is None:
            post = await self._recover(post, thread)
        if post is None:
            raise NotYet(f"Another worker is posting {subject}")
        try:
            return await self._send(post, message, thread)
        except SlackApiError as error:
            if not _bad_blocks(error):
                raise
            if any(block["type"] == "image" for block in message.blocks):
                await self._release(post)
                raise NotYet("Slack is not ready to show a picture that it has just been sent") from error
        log.warning("Slack refused the blocks of %s, so it gets a plain message", subject)
        rows = [block for block in message.blocks if block["type"] == "actions"]
        plainly = Message(message.text, [section(message.text), *rows[-1:]])
        return await self._send(post, plainly, thread)

    async def react(self, channel: str, ts: str, wanted: set[str]) -> None:
        """Make the bot's reactions on a message be exactly these."""
        present = await posts.reactions_on(self._db, channel, ts)
        if present == wanted:
            return
        for call, emojis in (
            (self._client.reactions_add, wanted - present),
            (self._client.reactions_remove, present - wanted),
        ):
            for emoji in emojis:
                try:
                    await call(channel=channel, timestamp=ts, name=emoji)
                except SlackApiError as error:
                    if slack_error(error) not in ("already_reacted", "no_reaction", "message_not_found"):
                        raise
        await posts.save_reactions(self._db, channel, ts, wanted)

    async def upload(
        self, name: str, data: bytes, channel: str | None = None, thread: str | None = None, text: str | None = None
    ) -> str:
        """Returns the file's id. With no channel it stays private, for an image block to show."""
        comment = text and Message(text).payload()["text"]
        sent = await self._client.files_upload_v2(
            content=data, filename=name, title=name, channel=channel, thread_ts=thread, initial_comment=comment
        )
        return str(sent["files"][0]["id"])

    async def upload_once(
        self, subject: str, name: str, data: bytes, channel: str | None = None, thread: str | None = None
    ) -> str:
        """As `upload`, for a job that may run again."""
        if file_id := await self.uploaded(subject):
            return file_id
        file_id = await self.upload(name, data, channel, thread)
        await posts.save_upload(self._db, subject, file_id)
        return file_id

    async def uploaded(self, subject: str) -> str | None:
        return await posts.upload_of(self._db, subject)

    async def _send(self, post: Post, message: Message, thread: str | None) -> str:
        payload = message.payload()
        payload["blocks"][0] = {**payload["blocks"][0], "block_id": post.marker}
        if post.ts:
            await self._update(post, payload)
            return post.ts
        try:
            async with asyncio.timeout(CALL_SECONDS):
                sent = await self._client.chat_postMessage(
                    channel=post.channel, thread_ts=thread, unfurl_links=False, unfurl_media=False, **payload
                )
        except (Throttled, aiohttp.ClientConnectorError):
            await self._release(post)
            raise
        except SlackApiError as error:
            # After an error of its own, Slack may have posted the message all the same.
            if not is_outage(error) and not _bad_blocks(error):
                await self._release(post)
            raise
        await posts.save(self._db, post._replace(ts=sent["ts"]))
        self._note(post, payload)
        return str(sent["ts"])

    async def _update(self, post: Post, payload: dict[str, Any]) -> None:
        if self._showing.pop(post.marker, None) != _digest(payload):
            try:
                await self._client.chat_update(channel=post.channel, ts=str(post.ts), **payload)
            except SlackApiError as error:
                if slack_error(error) != "message_not_found":
                    raise
        self._note(post, payload)

    def _note(self, post: Post, payload: dict[str, Any]) -> None:
        # On PostgreSQL another worker may have changed the message since.
        if self._db.is_sqlite:
            self._showing[post.marker] = _digest(payload)
            if len(self._showing) > REMEMBERED_POSTS:
                del self._showing[next(iter(self._showing))]

    async def _release(self, post: Post) -> None:
        """Nothing is in flight, so the next try need not wait."""
        if post.ts is None:
            await posts.save(self._db, post._replace(claimed_at=0))

    async def _recover(self, post: Post, thread: str | None) -> Post | None:
        """Someone began to post and never saw the answer: look before posting again."""
        # Judged before looking: the message could arrive while we look.
        abandoned = time.time() - post.claimed_at > CALL_SECONDS + GRACE_SECONDS
        if post.claimed_at and (ts := await self._find(post, thread)):
            await posts.save(self._db, post._replace(ts=ts))
            return post._replace(ts=ts)
        return await posts.take_over(self._db, post) if abandoned else None

    async def _find(self, post: Post, thread: str | None) -> str | None:
        since: dict[str, Any] = {"channel": post.channel, "oldest": f"{post.claimed_at - 300:.6f}", "limit": 200}
        history = (
            self._client.conversations_replies(ts=thread, **since)
            if thread
            else self._client.conversations_history(**since)
        )
        async for page in await history:
            for message in page["messages"]:
                if any(block.get("block_id") == post.marker for block in message.get("blocks", ())):
                    return str(message["ts"])
        return None


def _digest(payload: dict[str, Any]) -> int:
    return hash(json.dumps(payload))


def _bad_blocks(error: SlackApiError) -> bool:
    return slack_error(error) in ("invalid_blocks", "msg_blocks_too_long")
