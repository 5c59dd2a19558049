"""Reading what was posted while the bot was not listening. Slack resends an event for only a few minutes."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from handlers.jobs.failures import slack_error
from handlers.slack import events
from handlers.slack.client import retry_after
from handlers.slack.events import TAKE_NOTE, TAKE_REPLY, Payload
from handlers.slack.hub import Hub
from storage import channels, inbox, operations
from storage.operations import ANY_CHANNEL

log = logging.getLogger(__name__)

# Also by the clock: over HTTP there is no reconnection to tell us that events were missed.
EVERY_SECONDS = 1800
AFTER_FAILING_SECONDS = 30
# Covers a clock that differs from Slack's, and messages that are slow to show in the history.
OVERLAP_SECONDS = 300
# History leaves out replies, so each thread costs a call: this many of a channel's open bills, and of its recent ones.
MOST_THREADS = 100
RECENT_SECONDS = 14 * 24 * 3600

_GONE = ("thread_not_found", "channel_not_found", "not_in_channel")


async def keep_up(hub: Hub, missed: asyncio.Event) -> None:
    """Catch up now, whenever `missed` is set, and by the clock."""
    while True:
        missed.clear()
        try:
            await catch_up(hub)
        except Exception:
            log.exception("Catching up failed, and will be tried again")
            await asyncio.sleep(AFTER_FAILING_SECONDS)
            continue
        with suppress(TimeoutError):
            await asyncio.wait_for(missed.wait(), EVERY_SECONDS)


async def begin(hub: Hub) -> None:
    hub.jobs.job(TAKE_REPLY, partial(_take_reply, hub))
    # What was posted before the bot first ran is none of its business.
    if ANY_CHANNEL not in await operations.all_watermarks(hub.desk.db):
        await operations.raise_watermarks(hub.desk.db, {ANY_CHANNEL: events.slack_time(time.time())})


async def catch_up(hub: Hub) -> None:
    """Everything goes through the inbox, which passes over what it has seen before."""
    db, reached = hub.desk.db, events.slack_time(time.time() - OVERLAP_SECONDS)
    kinds = "public_channel,private_channel"
    joined = await _pages(hub.client.users_conversations, "channels", types=kinds, exclude_archived=True)
    failed: list[Exception] = []
    for channel in (each["id"] for each in joined):
        marks = await operations.all_watermarks(db)
        try:
            await catch_up_channel(hub, channel, marks.get(channel, marks[ANY_CHANNEL]))
        except Exception as error:
            failed.append(error)
        else:
            await operations.raise_watermarks(db, {channel: max(reached, marks.get(channel, marks[ANY_CHANNEL]))})
    if failed:
        raise ExceptionGroup("Some channels could not be read", failed)
    await operations.raise_watermarks(db, {ANY_CHANNEL: reached})


async def catch_up_channel(hub: Hub, channel: str, since: str) -> None:
    db = hub.desk.db
    history = await _pages(hub.client.conversations_history, "messages", channel=channel, oldest=since)
    joins = [message for message in history if message.get("subtype") in ("channel_join", "group_join")]
    # Invoices from before the bot was invited were dealt with some other way, and may have been paid.
    since = max([since, *(join["ts"] for join in joins if join.get("user") == hub.directory.bot_user_id)])
    await operations.raise_watermarks(db, {channel: since})
    history = sorted((message for message in history if message["ts"] >= since), key=lambda message: message["ts"])
    answered = [message["ts"] for message in history if message.get("reply_count")]
    recent = events.slack_time(time.time() - RECENT_SECONDS)
    older = [ts for ts in await operations.watched_threads(db, channel, recent, MOST_THREADS) if ts not in answered]
    # Notes on earlier bills go first: one of them may be a reason not to approve what was posted after it.
    for thread in older:
        await _read_thread(hub, channel, thread, since)
    for join in joins:
        if join["ts"] >= since:
            await events.take_join(hub, {"channel": channel, "user": join["user"], "event_ts": join["ts"]})
    await asyncio.gather(*(events.take_message(hub, channel, message) for message in history))
    for thread in answered:
        await _read_thread(hub, channel, thread, since)


async def _take_reply(hub: Hub, key: str) -> None:
    """A reply can get here before the invoice that it is about, and would then be taken for idle talk."""
    db = hub.desk.db
    if (reply := await inbox.load(db, key)) and not await inbox.knows_thread(db, reply["channel"], reply["thread"]):
        channel, thread, marks = reply["channel"], reply["thread"], await operations.all_watermarks(db)
        if channel not in marks:
            await catch_up_channel(hub, channel, marks[ANY_CHANNEL])
        elif thread >= marks[channel]:
            for message in await _pages(hub.client.conversations_replies, "messages", channel=channel, ts=thread):
                await events.take_message(hub, channel, message)
    await hub.jobs.handlers[TAKE_NOTE.name](key)


async def _read_thread(hub: Hub, channel: str, thread: str, since: str) -> None:
    # Asked first, or a note written while Slack is answering would seem to have been deleted.
    noted = await _notes_in(hub, channel, thread)
    messages = await _pages(hub.client.conversations_replies, "messages", channel=channel, ts=thread)
    for reply in messages:
        noted.pop(reply["ts"], None)
        if reply["ts"] != thread and reply["ts"] >= since:
            await events.take_message(hub, channel, reply)
        elif reply.get("edited", {}).get("ts", "") >= since:
            await events.take_reply(hub, channel, reply)
    # No messages at all means that we cannot see the thread, which is no proof that a note was withdrawn.
    for ts, author in noted.items() if messages else ():
        gone = {"ts": ts, "thread_ts": thread, "user": author, "text": ""}
        await events.take_reply(hub, channel, gone, events.slack_time(time.time()))


async def _notes_in(hub: Hub, channel: str, thread: str) -> dict[str, str | None]:
    """The author of each reply that is kept as a note, by its ts."""
    books_id = await channels.books_of(hub.desk.db, channel)
    if books_id is None:
        return {}
    async with hub.desk.db.read(books_id) as tx:
        bills = await tx.bills.in_thread(channel, thread)
        notes = [note for bill in bills for note in await tx.memories.on_bill(bill.id)]
    here = f"{channel}-"
    return {n.message.removeprefix(here): n.author_id for n in notes if n.message and n.message.startswith(here)}


async def _pages(call: Callable[..., Awaitable[AsyncSlackResponse]], key: str, **arguments: Any) -> list[Payload]:
    """Every page of a listing, waiting out rate limits. Nothing, for what is gone."""
    found: list[Payload] = []
    cursor = None
    while True:
        try:
            page = await call(**arguments, limit=200, cursor=cursor)
        except SlackApiError as error:
            if slack_error(error) in _GONE:
                return []
            if (seconds := retry_after(error)) is None:
                raise
            await asyncio.sleep(seconds)
            continue
        found += page[key]
        if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
            return found
