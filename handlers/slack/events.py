"""Messages in a channel. Each is stored before Slack is acknowledged, and dealt with by a job."""

from collections.abc import Awaitable, Callable
from typing import Any

from handlers.slack.downloads import files_in
from handlers.slack.hub import Hub
from storage import inbox
from storage.transaction import Job

Payload = dict[str, Any]

# These take an inbox key in place of the books' id.
TAKE_FILE = Job("take_file", queue="files")
TAKE_NOTE = Job("take_note")
TAKE_FORM = Job("take_form", queue="files")
TAKE_JOIN = Job("take_join")

_SAID = (None, "file_share", "thread_broadcast", "bot_message", "me_message")


def register(hub: Hub) -> None:
    @hub.app.event("message")
    async def message(event: Payload) -> None:
        channel, subtype = event["channel"], event.get("subtype")
        if subtype in _SAID:
            await take_message(hub, channel, event)
        elif subtype == "message_deleted":
            await _take_reply(hub, channel, {**event.get("previous_message", {}), "text": ""}, event["ts"])
        # Unfurls and reply counts arrive as changes too. None of them starts an intake.
        elif subtype == "message_changed" and event["message"].get("text") != event.get("previous_message", {}).get(
            "text"
        ):
            await _take_reply(hub, channel, event["message"], event["ts"])

    @hub.app.event("member_joined_channel")
    async def joined(event: Payload, body: Payload) -> None:
        await inbox.store(
            hub.desk.db, f"join {body['event_id']}", event, TAKE_JOIN, channel=event["channel"], thread=None
        )


async def take_message(hub: Hub, channel: str, message: Payload) -> None:
    """Keys come from the message, not from its delivery, so a resend or a catch-up adds nothing."""
    if hub.directory.is_ours(message):
        return
    ts, thread = message["ts"], message.get("thread_ts", message["ts"])
    for file in files_in(message):
        upload = {"channel": channel, "thread": thread, "ts": ts, "user": message.get("user"), "file": file}
        await inbox.store(
            hub.desk.db, f"file {channel} {ts} {file['id']}", upload, TAKE_FILE, channel=channel, thread=thread
        )
    if message.get("text"):
        await _take_reply(hub, channel, message, message.get("edited", {}).get("ts", ts))


def from_inbox(hub: Hub, job: Job, handler: Callable[[str, Payload], Awaitable[None]]) -> None:
    async def run(key: str) -> None:
        if payload := await inbox.load(hub.desk.db, key):
            await handler(key, payload)
            await inbox.finish(hub.desk.db, key)

    hub.jobs.job(job, run)


async def _take_reply(hub: Hub, channel: str, message: Payload, revision: str) -> None:
    ts, thread = message.get("ts"), message.get("thread_ts")
    if thread in (None, ts) or not message.get("user") or message.get("bot_id") or hub.directory.is_ours(message):
        return
    reply = {
        "channel": channel,
        "thread": thread,
        "ts": ts,
        "user": message["user"],
        "text": message.get("text", ""),
        "revision": revision,
    }
    await inbox.store(hub.desk.db, f"note {channel} {ts} {revision}", reply, TAKE_NOTE, channel=channel, thread=None)
