"""Sending each person their one digest a day."""

import datetime as dt
from functools import partial

from blocks import digest as screens
from blocks.lists import DailyAction
from bot.domain.daily import LISTED
from handlers.desk import daily
from handlers.slack.asks import Ask
from handlers.slack.hub import Hub
from storage import posts
from storage.daily import decided_automatically


def register(hub: Hub) -> None:
    db = hub.desk.db
    hub.jobs.chore(300, partial(daily.open_day, db))
    hub.jobs.job(daily.SEND_DIGEST, partial(_send, hub))

    @hub.command("/countersign digest", "see your daily digest now")
    async def show_now(ask: Ask) -> None:
        async with db.read(ask.books) as tx:
            part = await daily.digest_now(tx, ask.person)
        nothing = "Nothing waits for you, nothing is on hold, and I have decided nothing since the last digest."
        await ask.say(nothing if part.is_empty else screens.digest([part]))

    @hub.action(DailyAction.LIST_AUTOMATIC)
    async def list_automatic(ask: Ask) -> None:
        async with db.read(ask.books) as tx:
            daily.require_role(tx, ask.person)
            decided = await decided_automatically(tx, *map(int, ask.ref.extra.split()))
            page = await daily.pile(tx, list(decided), LISTED, ask.ref.version)
        await ask.open(screens.automatic_list(page, tx.today, ask.ref))


async def _send(hub: Hub, _books_id: str, person_id: str, day: str) -> None:
    """Each of a person's books queues this. The first to run speaks for them all."""
    subject = f"digest {day} {person_id}"
    async with hub.poster.turn(subject):
        if any(post.ts for post in (await posts.on_subject(hub.desk.db, subject)).values()):
            return
        person = await hub.directory.person(person_id)
        if parts := await daily.morning_digest(hub.desk.db, person, dt.date.fromisoformat(day)):
            await hub.poster.show(subject, await hub.directory.direct_channel(person_id), screens.digest(parts))
