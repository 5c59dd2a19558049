"""/vendor-brief: answered privately, and shared only where no guest can read it."""

import asyncio
import logging
from functools import partial

from slack_sdk.errors import SlackApiError

from blocks.briefs import brief_message, chart_message, picker
from blocks.kit import Message
from blocks.sourcing import Buying
from bot.authority import require_insider
from bot.domain.base import Refusal
from bot.domain.brief import LONGEST_QUESTION
from bot.domain.masking import mask_accounts
from handlers import charts
from handlers.desk import briefs
from handlers.desk.briefs import SHOW_BRIEF
from handlers.desk.experience import has_model
from handlers.slack import histories
from handlers.slack.asks import Ask, Form
from handlers.slack.hub import Hub
from storage import channels, posts
from storage.sourcing import Briefs
from storage.transaction import Job

log = logging.getLogger(__name__)

# Takes a vendor's id, the question, and who asked in which channel.
TELL_BRIEF = Job("tell_brief")
# Takes a brief's id, and who asked in which channel.
TELL_CHART = Job("tell_chart")
# Slack may not be ready to show a picture that it has just been sent.
PICTURE_WAITS = (0, 0.3, 0.7, 1.5)


def register(hub: Hub) -> None:
    desk = hub.desk
    hub.jobs.job(TELL_BRIEF, partial(_tell_brief, hub))
    hub.jobs.job(TELL_CHART, partial(_tell_chart, hub))
    hub.jobs.job(SHOW_BRIEF, partial(_show_shared, hub))
    hub.jobs.chore(3600, partial(briefs.drop_old_briefs, desk))
    hub.jobs.chore(20, lambda _books_id: charts.warm())

    @hub.command("/vendor-brief NAME [QUESTION]", "spend, rules, notes and deliveries of one vendor")
    async def asked(ask: Ask) -> None:
        await _require_member(hub, ask)
        async with desk.db.read(ask.books) as tx:
            named = await briefs.vendor_in(tx, ask.text)
            if named is None:
                candidates, question = await briefs.candidates(tx, ask.text)
                form = picker(ask.text, candidates, question, await tx.vendors.count())
        await (_prepare(hub, ask, named[0].id, named[1]) if named else ask.open(form))

    @hub.form(Buying.BRIEF)
    async def picked(form: Form) -> None:
        await _require_member(hub, form)
        await _prepare(hub, form, form.choice("vendor"), form.typed("question"))

    @hub.action(Buying.BRIEF_SHARE)
    async def share(ask: Ask) -> None:
        require_insider(ask.person)
        if ask.channel is None or await hub.books_of(ask.channel) != ask.books:
            raise Refusal("A brief can be shared only in a channel of its own books.")
        if await hub.directory.has_outsiders(ask.channel):
            raise Refusal("This channel has guests, so a vendor's history cannot be shared in it.")
        await briefs.share(desk, ask.books, ask.ref.id, ask.channel, ask.person)


async def _require_member(hub: Hub, ask: Ask) -> None:
    """Someone who types in a channel is in it. From anywhere else, they must be in one of the books' channels."""
    require_insider(ask.person)
    async with hub.desk.db.read(ask.books) as tx:
        own = await channels.channels_of(tx)
    if ask.channel in own:
        return
    for channel in own:
        async for page in await hub.client.conversations_members(channel=channel, limit=200):
            if ask.person.id in page["members"]:
                return
    raise Refusal("Only members of these books' channel can see a vendor's brief.")


async def _prepare(hub: Hub, ask: Ask, vendor_id: str, question: str) -> None:
    if has_model(hub.desk):
        await ask.say("Preparing the brief…")
    async with hub.desk.db.write(ask.books) as tx:
        tx.later(TELL_BRIEF, vendor_id, mask_accounts(question)[:LONGEST_QUESTION], ask.person.id, ask.channel or "")


async def _tell_brief(hub: Hub, books_id: str, vendor_id: str, question: str, user_id: str, channel: str) -> None:
    brief = await briefs.vendor_brief(hub.desk, books_id, vendor_id, question)
    async with hub.desk.db.write(books_id) as tx:
        await Briefs(tx).put(brief)
    await hub.tell(user_id, brief_message(books_id, brief), channel)
    if brief.chart:
        # A private message cannot be updated, so the chart follows it rather than hold it up.
        async with hub.desk.db.write(books_id) as tx:
            tx.later(TELL_CHART, brief.id, user_id, channel)


async def _tell_chart(hub: Hub, books_id: str, brief_id: str, user_id: str, channel: str) -> None:
    async with hub.desk.db.read(books_id) as tx:
        brief = await Briefs(tx).get(brief_id)
    if brief is None or brief.chart is None:
        return
    try:
        picture = await hub.poster.upload("spend.png", await charts.spend_chart(brief.chart))
    except SlackApiError as error:
        # A workspace may forbid uploads; the brief is no less true without its chart.
        log.warning("Slack did not take a brief's chart: %s", error.response["error"])
        return
    for wait in PICTURE_WAITS:
        await asyncio.sleep(wait)
        try:
            await hub.tell(user_id, chart_message(brief.vendor, brief.chart, picture), channel)
        except SlackApiError as error:
            if error.response["error"] != "invalid_blocks":
                raise
        else:
            async with hub.desk.db.write(books_id) as tx:
                await Briefs(tx).put(brief.but(picture=picture))
            return


async def _show_shared(hub: Hub, books_id: str, brief_id: str, *sharing: str) -> None:
    """With a channel and a name, shares the brief there. Without, hides it wherever a guest has come."""
    name = histories.subject(SHOW_BRIEF, brief_id)
    async with hub.poster.turn(name):
        for channel in sharing[:1] or await posts.on_subject(hub.desk.db, name):
            if await hub.directory.has_outsiders(channel):
                await hub.poster.show(
                    name, channel, Message("A vendor's brief is hidden here: the channel has guests.")
                )
            elif sharing:
                async with hub.desk.db.read(books_id) as tx:
                    brief = await Briefs(tx).require(brief_id)
                await hub.poster.show(name, channel, brief_message(books_id, brief, shared_by=sharing[1]))
