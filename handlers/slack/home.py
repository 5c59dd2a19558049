"""The Home tab. It is drawn when opened and after its owner acts, and never moves under a finger because of others."""

import json
import time
from dataclasses import dataclass
from typing import Any

from slack_sdk.errors import SlackApiError

from blocks import home as screens
from blocks.kit import Block
from blocks.lists import DailyAction
from bot.domain.daily import Home
from bot.domain.policy import Person
from handlers.desk import daily
from handlers.slack import digest, lists
from handlers.slack.asks import Ask
from handlers.slack.hub import Hub
from storage.daily import was_refused
from storage.transaction import Job

# Takes a person's id.
REDRAW_HOME = Job("redraw_home")
# A verdict or a correction sends bills back to the bot. For this long the Home follows what comes of that.
SETTLING_SECONDS = 10
CHART_SECONDS = 120
# After this long, nobody is taken to be looking.
OPEN_SECONDS = 1800


@dataclass
class _Open:
    """A Home that this worker drew. Forgetting it loses nothing that opening the tab does not bring back."""

    shown: Home
    # Slack refuses to replace a view with this hash once another worker has drawn a newer one.
    hash: str
    drawn_at: float
    settles_at: float
    lacks_chart: bool


def register(hub: Hub) -> None:
    lists.register(hub)
    digest.register(hub)
    homes = Homes(hub)
    hub.jobs.job(REDRAW_HOME, homes.after_act)
    hub.jobs.chore(2, homes.keep_up)

    @hub.app.event("app_home_opened")
    async def opened(event: dict[str, Any]) -> None:
        if event.get("tab") == "home":
            last = json.loads(event.get("view", {}).get("private_metadata") or "{}")
            await homes.draw(await hub.directory.person(event["user"]), last.get("books", ""))

    @hub.action(DailyAction.TURN_HOME)
    async def turn(ask: Ask) -> None:
        await homes.draw(ask.person, ask.books, ask.ref.version)

    async def redraw_later(ask: Ask) -> None:
        if ask.channel is None and await homes.is_behind(ask.person.id, ask.books):
            async with hub.desk.db.write(ask.books) as tx:
                tx.later(REDRAW_HOME, ask.person.id)

    hub.after_acting.append(redraw_later)


class Homes:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._open: dict[str, _Open] = {}

    async def draw(self, person: Person, books_id: str, start: int = 0, settles_at: float = 0) -> None:
        hub = self._hub
        async with hub.poster.turn(f"home {person.id}"):
            self._open.pop(person.id, None)
            shown = await daily.home_of(hub.desk.db, person, books_id, start)
            if shown is None:
                command = hub.name_of("/countersign")
                blocks = screens.no_books(command, outsider=person.outsider, admin=person.workspace_admin)
                await self._publish(person.id, blocks, "")
                return
            chart = await hub.poster.uploaded(lists.chart_subject(shown.overview))
            hash = await self._with_chart(person.id, shown, chart) if chart else None
            lacks_chart = hash is None and shown.overview.has_trend
            hash = hash or await self._show(person.id, shown, None)
            self._open[person.id] = _Open(shown, hash, time.monotonic(), settles_at, lacks_chart)

    async def is_behind(self, person_id: str, books_id: str) -> bool:
        """Whatever changes the books is logged, and a click that only opens a form is not."""
        home = self._open.get(person_id)
        async with self._hub.desk.db.read(books_id) as tx:
            return home is None or (home.shown.queue.books.id, home.shown.as_of) != (books_id, tx.audit.length)

    async def after_act(self, books_id: str, person_id: str) -> None:
        await self._redraw(books_id, person_id, time.monotonic() + SETTLING_SECONDS)

    async def keep_up(self, books_id: str) -> None:
        """Redraws a Home whose owner has just acted or been refused, and adds its chart when that is ready."""
        for person_id, home in list(self._open.items()):
            if home.shown.queue.books.id != books_id:
                continue
            now = time.monotonic()
            if now > home.drawn_at + OPEN_SECONDS:
                self._open.pop(person_id, None)
            elif await self._has_news(person_id, home) and self._open.get(person_id) is home:
                await self._redraw(books_id, person_id, home.settles_at)
            elif home.lacks_chart and now < home.drawn_at + CHART_SECONDS:
                await self._add_chart(person_id, home)

    async def _has_news(self, person_id: str, home: _Open) -> bool:
        async with self._hub.desk.db.read(home.shown.queue.books.id) as tx:
            if tx.audit.length == home.shown.as_of:
                return False
            return time.monotonic() < home.settles_at or await was_refused(tx, person_id, home.shown.as_of)

    async def _redraw(self, books_id: str, person_id: str, settles_at: float) -> None:
        queue = home.shown.queue if (home := self._open.pop(person_id, None)) else None
        start = queue.waiting.start if queue and queue.books.id == books_id else 0
        await self.draw(await self._hub.directory.person(person_id), books_id, start, settles_at)

    async def _add_chart(self, person_id: str, home: _Open) -> None:
        chart = await lists.upload_chart(self._hub, home.shown.overview)
        async with self._hub.poster.turn(f"home {person_id}"):
            if chart is None:
                home.lacks_chart = False
            elif home.lacks_chart and self._open.get(person_id) is home:
                home.lacks_chart = await self._with_chart(person_id, home.shown, chart, home.hash) is None

    async def _with_chart(self, person_id: str, shown: Home, chart: str, replacing: str | None = None) -> str | None:
        """None when Slack is not ready to show the picture, or the Home has moved on."""
        try:
            return await self._show(person_id, shown, chart, replacing)
        except SlackApiError as error:
            if error.response["error"] == "hash_conflict":
                self._open.pop(person_id, None)
            elif error.response["error"] not in ("invalid_blocks", "invalid_arguments"):
                raise
            return None

    async def _show(self, person_id: str, shown: Home, chart: str | None, replacing: str | None = None) -> str:
        blocks = screens.home(shown, self._hub.name_of("/countersign"), chart)
        return await self._publish(person_id, blocks, shown.queue.books.id, replacing)

    async def _publish(self, person_id: str, blocks: list[Block], books_id: str, replacing: str | None = None) -> str:
        view = {"type": "home", "blocks": blocks, "private_metadata": json.dumps({"books": books_id})}
        published = await self._hub.client.views_publish(user_id=person_id, view=view, hash=replacing)
        return str(published["view"]["hash"])
