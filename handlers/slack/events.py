"""Messages in a channel. Each is stored before Slack is acknowledged, and dealt with by a job."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from typing import Any

from handlers import metrics
from handlers.slack.downloads import files_in
from handlers.slack.hub import Hub
from storage import inbox, operations
from storage.transaction import Job

Payload = dict[str, Any]

# These take an inbox key in place of the books' id.
TAKE_FILE = Job("take_file", queue="files")
TAKE_REPLY = Job("take_reply")
TAKE_NOTE = Job("take_note")
TAKE_FORM = Job("take_form", queue="files")
TAKE_JOIN = Job("take_join")

_SAID = (None, "file_share", "thread_broadcast", "bot_message", "me_message")


def register(hub: Hub) -> None:
    @hub.app.event("message")
    async def message(event: Payload) -> None:
        channel, subtype, before = event["channel"], event.get("subtype"), event.get("previous_message", {})
        with metrics.ACK_SECONDS.time():
            if subtype == "message_deleted":
                await take_reply(hub, channel, {**before, "text": ""}, event["ts"])
            elif subtype != "message_changed":
                await take_message(hub, channel, event)
            # Unfurls and reply counts arrive as changes too. None of them starts an intake.
            elif event["message"].get("text") != before.get("text"):
                await take_reply(hub, channel, event["message"], event["ts"])

    @hub.app.event("member_joined_channel")
    async def joined(event: Payload) -> None:
        await take_join(hub, event)


def slack_time(seconds: float) -> str:
    """As Slack writes a ts, so that the two compare as text."""
    return f"{seconds:.6f}"


async def take_message(hub: Hub, channel: str, message: Payload) -> None:
    """Keys come from the message, not from its delivery, so a resend or a catch-up adds nothing."""
    if message.get("subtype") not in _SAID or hub.directory.is_ours(message):
        return
    ts, thread = message["ts"], message.get("thread_ts", message["ts"])
    upload = {"channel": channel, "thread": thread, "ts": ts, "user": message.get("user")}
    stores = [
        inbox.store(
            hub.desk.db,
            f"file {channel} {ts} {file['id']}",
            upload | {"file": file},
            TAKE_FILE,
            channel=channel,
            thread=thread,
        )
        for file in files_in(message)
    ]
    await asyncio.gather(*stores)
    if message.get("text"):
        await take_reply(hub, channel, message)


async def take_reply(hub: Hub, channel: str, message: Payload, changed_at: str | None = None) -> None:
    """A reply as it now stands. Empty text means that it was deleted."""
    ts, thread, text = message.get("ts", ""), message.get("thread_ts"), message.get("text", "")
    if thread in (None, ts) or not message.get("user") or message.get("bot_id") or hub.directory.is_ours(message):
        return
    # The history knows an edit only to the second, and not by its event's time, so the words tell edits apart.
    edited = message.get("edited", {}).get("ts")
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
    version = f"{edited or ts} {digest}" if text else "deleted"
    revision = changed_at or (max(edited, f"{ts}1") if edited else ts)
    reply = {"channel": channel, "thread": thread, "ts": ts, "user": message["user"], "text": text}
    key = f"note {channel} {ts} {version}"
    await inbox.store(hub.desk.db, key, reply | {"revision": revision}, TAKE_REPLY, channel=channel, thread=None)


async def take_join(hub: Hub, event: Payload) -> None:
    channel, user, ts = event["channel"], event["user"], event["event_ts"]
    if user == hub.directory.bot_user_id:
        await operations.raise_watermarks(hub.desk.db, {channel: ts})
    # The event and the history's notice of it differ by a moment.
    minute = int(float(ts)) // 60
    await inbox.store(hub.desk.db, f"join {channel} {user} {minute}", event, TAKE_JOIN, channel=channel, thread=None)


def from_inbox(hub: Hub, job: Job, handler: Callable[[str, Payload], Awaitable[None]]) -> None:
    async def run(key: str) -> None:
        if payload := await inbox.load(hub.desk.db, key):
            await handler(key, payload)
            await inbox.finish(hub.desk.db, key)

    hub.jobs.job(job, run)
