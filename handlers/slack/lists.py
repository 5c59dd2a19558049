"""The queue, the figures and the search as private replies, and a card opened from a list."""

import hashlib
import logging
from functools import partial

from slack_sdk.errors import SlackApiError

from blocks import home as screens
from blocks import lists
from blocks.lists import DailyAction
from bot.domain.daily import LISTED, Overview
from handlers.charts import line_chart
from handlers.desk import daily, search
from handlers.desk.viewing import view_of
from handlers.slack.asks import Ask
from handlers.slack.hub import Hub
from storage.daily import held
from storage.transaction import Job

log = logging.getLogger(__name__)

# Takes a person's id, and the channel that they asked in.
SEND_CHART = Job("send_chart")


def register(hub: Hub) -> None:
    db = hub.desk.db
    hub.jobs.job(SEND_CHART, partial(_send_chart, hub))

    @hub.action(DailyAction.TURN_QUEUE)
    @hub.command("/countersign queue", "what waits for you, most urgent first, and what is on hold")
    async def show_queue(ask: Ask) -> None:
        async with db.read(ask.books) as tx:
            queue = await daily.queue_of(tx, ask.person, ask.ref.version)
        await ask.say(screens.queue_message(queue))

    @hub.command("/countersign find [WORDS]", "look up bills by vendor, number, order or amount")
    async def find(ask: Ask) -> None:
        async with db.read(ask.books) as tx:
            found = await search.find(tx, ask.person, ask.text)
        await ask.say(lists.found(ask.text, found, tx.today))

    @hub.command("/countersign stats", "automatic, reviewed, overturned and lessons learned")
    async def show_stats(ask: Ask) -> None:
        async with db.read(ask.books) as tx:
            overview = await daily.overview_of(tx, ask.person)
        await ask.say(screens.stats_message(overview, hub.name_of("/countersign")))
        if overview.has_trend and ask.channel:
            async with db.write(ask.books) as tx:
                tx.later(SEND_CHART, ask.person.id, ask.channel)

    @hub.action(DailyAction.LIST_HELD)
    async def list_held(ask: Ask) -> None:
        async with db.read(ask.books) as tx:
            daily.require_role(tx, ask.person)
            page = await daily.pile(tx, await held(tx), LISTED, ask.ref.version)
        decides = ask.person.id in daily.deciders(tx.policy, tx.today)
        await ask.open(screens.held_list(ask.books, page, tx.today, decides=decides))

    @hub.action(DailyAction.OPEN_CARD)
    async def open_card(ask: Ask) -> None:
        async with db.read(ask.books) as tx:
            daily.require_role(tx, ask.person)
            view = await view_of(tx, await tx.bills.require(ask.ref.id))
        await ask.open(screens.card_modal(view))

    async def redraw_card(ask: Ask) -> None:
        """A click that changed the bill has opened no form, so the modal still shows the card as it was."""
        if ask.modal_id and ask.ref.id:
            async with db.read(ask.books) as tx:
                bill = await tx.bills.get(ask.ref.id)
                view = await view_of(tx, bill) if bill and bill.version != ask.ref.version else None
            if view:
                try:
                    await ask.open(screens.card_modal(view))
                except SlackApiError as error:
                    log.info("A card was not redrawn: %s", error.response["error"])

    hub.after_acting.append(redraw_card)


def chart_subject(overview: Overview) -> str:
    """The same for the same picture."""
    return f"trend {hashlib.sha256(repr(screens.trend(overview)).encode()).hexdigest()}"


async def upload_chart(hub: Hub, overview: Overview) -> str | None:
    """None where the workspace does not let apps upload files."""
    subject = chart_subject(overview)
    async with hub.poster.turn(subject):
        if file_id := await hub.poster.uploaded(subject):
            return file_id
        try:
            return await hub.poster.upload_once(subject, "trend.png", await line_chart(*screens.trend(overview)))
        except SlackApiError as error:
            if error.response["error"] not in ("file_uploads_disabled", "missing_scope"):
                raise
            log.warning("Slack would not take the chart: %s", error.response["error"])
            return None


async def _send_chart(hub: Hub, books_id: str, person_id: str, channel: str) -> None:
    """Until Slack is ready to show the picture it refuses the message, and the job is tried again."""
    person = await hub.directory.person(person_id, fresh=False)
    async with hub.desk.db.read(books_id) as tx:
        overview = await daily.overview_of(tx, person)
    if chart := await upload_chart(hub, overview):
        await hub.tell(person_id, screens.chart_message(overview, chart), channel)
