"""Messages that the bot posts once and then keeps up to date, however often it is asked or killed."""

import asyncio
import logging
import time
from typing import Any
from weakref import WeakValueDictionary

from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from blocks.kit import Message, section
from handlers.jobs.registry import NotYet
from storage import posts
from storage.database import Database
from storage.posts import Post

log = logging.getLogger(__name__)

# A call to Slack is given up after this long, so a claim to post that is older belongs to nobody.
CALL_SECONDS = 10


class Poster:
    def __init__(self, db: Database, client: AsyncWebClient) -> None:
        self._db, self._client = db, client
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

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
                    if error.response["error"] not in ("already_reacted", "no_reaction", "message_not_found"):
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
            try:
                await self._client.chat_update(channel=post.channel, ts=post.ts, **payload)
            except SlackApiError as error:
                if error.response["error"] != "message_not_found":
                    raise
            return post.ts
        try:
            sent = await self._client.chat_postMessage(
                channel=post.channel, thread_ts=thread, unfurl_links=False, unfurl_media=False, **payload
            )
        except SlackApiError as error:
            if error.response.status_code < 500 and not _bad_blocks(error):
                # Slack said no, so nothing is in flight and the next try need not wait.
                await posts.save(self._db, post._replace(claimed_at=0))
            raise
        await posts.save(self._db, post._replace(ts=sent["ts"]))
        return str(sent["ts"])

    async def _recover(self, post: Post, thread: str | None) -> Post | None:
        """Someone began to post and never saw the answer: look before posting again."""
        if post.claimed_at and (ts := await self._find(post, thread)):
            await posts.save(self._db, post._replace(ts=ts))
            return post._replace(ts=ts)
        if time.time() - post.claimed_at > CALL_SECONDS + 2:
            return await posts.take_over(self._db, post)
        return None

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


def _bad_blocks(error: SlackApiError) -> bool:
    return error.response["error"] in ("invalid_blocks", "msg_blocks_too_long")
