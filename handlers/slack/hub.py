"""What features register with: it turns Bolt's payloads into asks, and refusals into private replies."""

import json
import logging
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncRespond
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from blocks.forms import notice
from blocks.kit import Block, Message, Ref
from bot.domain.base import Refusal, new_id
from bot.domain.policy import Person
from handlers.desk.daily import books_open_to
from handlers.desk.parts import Desk
from handlers.jobs.registry import Registry
from handlers.slack.asks import Ask, Form, tell
from handlers.slack.directory import Directory
from handlers.slack.downloads import Downloads
from handlers.slack.poster import Poster
from storage import channels

log = logging.getLogger(__name__)

Listener = Callable[[Ask], Awaitable[None]]
# Returns the modal to show next, or None to close it.
FormListener = Callable[[Form], Awaitable[Block | None]]
L = TypeVar("L")
A = TypeVar("A", bound=Ask)


@dataclass
class Hub:
    """Slack is acknowledged when a listener returns, so anything that can take seconds belongs in a job."""

    app: AsyncApp
    client: AsyncWebClient
    desk: Desk
    jobs: Registry
    directory: Directory
    poster: Poster
    downloads: Downloads
    command_prefix: str
    purposes: dict[str, str] = field(default_factory=dict)
    # Called after every click, form or command that was carried out.
    after_acting: list[Listener] = field(default_factory=list)
    _actions: dict[str, Listener] = field(default_factory=dict)
    _forms: dict[str, FormListener] = field(default_factory=dict)
    _commands: dict[str, Listener] = field(default_factory=dict)

    def __post_init__(self) -> None:
        anything = re.compile("")
        self.app.action(anything)(self._clicked)
        self.app.view(anything)(self._submitted)
        self.app.command(anything)(self._commanded)

    def action(self, id: str) -> Callable[[Listener], Listener]:
        return _into(self._actions, id)

    def form(self, id: str) -> Callable[[FormListener], FormListener]:
        return _into(self._forms, id)

    def command(self, usage: str, purpose: str) -> Callable[[Listener], Listener]:
        """`usage` is a command, perhaps a subcommand, then its arguments in capitals: "/countersign rules [NAME]"."""
        command, _, rest = usage.partition(" ")
        self.purposes[f"{self.name_of(command)} {rest}".strip()] = purpose
        return _into(self._commands, " ".join([command, *re.findall(r"^[a-z]+", rest)]))

    def name_of(self, command: str) -> str:
        return command.replace("/", f"/{self.command_prefix}", 1)

    async def tell(
        self, user_id: str, message: Message | str, channel: str | None = None, thread: str | None = None
    ) -> None:
        await tell(self.client, self.directory, user_id, message, channel, thread)

    async def books_of(self, channel: str) -> str | None:
        """A channel gets books of its own when the bot first finds itself in it."""
        if known := await channels.books_of(self.desk.db, channel):
            return known
        try:
            about = (await self.client.conversations_info(channel=channel))["channel"]
        except SlackApiError as error:
            if error.response["error"] in ("channel_not_found", "missing_scope"):
                return None
            raise
        if not about.get("is_member") or about.get("is_im") or about.get("is_mpim"):
            return None
        return await channels.open_books(self.desk.db, channel, f"#{about['name']}")

    async def _clicked(self, ack: AsyncAck, body: dict[str, Any], action: dict[str, Any]) -> None:
        id, value = action["action_id"].partition("#")[0], action.get("value") or ""
        if "selected_option" in action:
            value = action["selected_option"]["value"]
        if action["type"] == "overflow":
            id, value = value.split(" ", 1)
        if id in self._actions:
            container, view = body.get("container", {}), body.get("view") or {}
            where = json.loads(view.get("private_metadata") or "{}")
            ask = self._ask(Ask, body, Ref.parse(value), where.get("channel"), where.get("thread"))
            if "channel_id" in container:
                ask.channel = container["channel_id"]
                ask.thread = container.get("thread_ts") or body.get("message", {}).get("thread_ts")
            ask.modal_id = view["id"] if view.get("type") == "modal" else None
            if refusal := await self._attempt(self._actions[id], ask):
                await (ask.open(notice(str(refusal))) if view else ask.say(str(refusal)))
        await ack()

    async def _submitted(self, ack: AsyncAck, body: dict[str, Any], view: dict[str, Any]) -> None:
        carried = json.loads(view["private_metadata"])
        form = self._ask(Form, body, Ref.parse(carried["ref"]), carried["channel"], carried["thread"])
        form.id, form.data, form.values = view["id"], carried["data"], view["state"]["values"]
        following: Block | None = None

        async def submit(_ask: Ask) -> None:
            nonlocal following
            following = await self._forms[view["callback_id"]](form)

        if refusal := await self._attempt(submit, form):
            inputs = [block["block_id"] for block in view["blocks"] if block["type"] == "input"]
            if inputs:
                # Under an input, so that nothing that was typed is lost.
                under = refusal.field if refusal.field in inputs else inputs[0]
                await ack(response_action="errors", errors={str(under): str(refusal)})
                return
            following = notice(str(refusal))
        if following:
            await ack(
                response_action="update",
                view=following if "private_metadata" in following else form.carrying(following),
            )
        else:
            await ack()

    async def _commanded(self, ack: AsyncAck, command: dict[str, Any], respond: AsyncRespond) -> None:
        usual = command["command"].replace(f"/{self.command_prefix}", "/", 1)
        text = await self.directory.plain_words(command.get("text", ""))
        first, _, rest = text.partition(" ")
        key, text = (
            (f"{usual} {first.lower()}", rest) if f"{usual} {first.lower()}" in self._commands else (usual, text)
        )
        ask = self._ask(Ask, {**command, "user": {"id": command["user_id"]}}, Ref(""), command["channel_id"], None)
        ask.text, ask.respond = text.strip(), respond

        async def run(_ask: Ask) -> None:
            if key not in self._commands:
                raise Refusal(f"I do not know {command['command']}. Check COUNTERSIGN_COMMAND_PREFIX.")
            ask.ref = Ref(await self.books_of(command["channel_id"]) or await self._only_books(ask.person))
            await self._commands[key](ask)

        if refusal := await self._attempt(run, ask):
            await ask.say(str(refusal))
        await ack()

    def _ask(self, kind: type[A], body: dict[str, Any], ref: Ref, channel: str | None, thread: str | None) -> A:
        unknown = Person(id=body["user"]["id"], name="", outsider=True)
        return kind(self.client, self.directory, unknown, ref, body.get("trigger_id", ""), channel, thread)

    async def _attempt(self, listener: Listener, ask: Ask) -> Refusal | None:
        """Who is asking is looked up every time, and nothing is done if Slack will not say."""
        try:
            ask.person = await self.directory.person(ask.person.id)
            await listener(ask)
        except Refusal as refusal:
            return refusal
        except Exception:
            reference = new_id()[-8:]
            log.exception("Unexpected error, reference %s", reference)
            return Refusal(f"Something went wrong on my side, so please try again. The log calls it {reference}.")
        for follow_up in self.after_acting:
            try:
                await follow_up(ask)
            except Exception:
                log.exception("A follow-up failed, after what was asked had been done")
        return None

    async def _only_books(self, person: Person) -> str:
        theirs = await books_open_to(self.desk.db, person)
        if len(theirs) != 1:
            raise Refusal(
                "Use that in your invoice channel. If I am not in it yet, invite me with /invite @Countersign."
            )
        return theirs[0].id


def _into(listeners: dict[str, L], key: str) -> Callable[[L], L]:
    def register(listener: L) -> L:
        if listeners.setdefault(key, listener) is not listener:
            raise ValueError(f"two listeners for {key}")
        return listener

    return register
