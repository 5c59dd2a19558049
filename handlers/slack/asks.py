"""A click, a command or a submitted form, in the terms that listeners want."""

import datetime as dt
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, TypeVar

from slack_bolt.context.respond.async_respond import AsyncRespond
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from blocks.forms import VALUE
from blocks.kit import Block, Message, Ref
from bot.domain.base import Refusal
from bot.domain.policy import Person
from handlers.desk.fields import positive_amount
from handlers.slack.directory import Directory
from handlers.slack.downloads import File

T = TypeVar("T")


async def tell(
    client: AsyncWebClient,
    directory: Directory,
    user_id: str,
    message: Message | str,
    channel: str | None,
    thread: str | None,
) -> None:
    """Say something that only this person sees: in the conversation if the bot can, and else directly."""
    payload = (Message(message) if isinstance(message, str) else message).payload()
    if channel:
        try:
            await client.chat_postEphemeral(channel=channel, user=user_id, thread_ts=thread, **payload)
            return
        except SlackApiError as error:
            if error.response["error"] not in ("not_in_channel", "channel_not_found", "user_not_in_channel"):
                raise
    await client.chat_postMessage(channel=await directory.direct_channel(user_id), unfurl_links=False, **payload)


@dataclass
class Ask:
    client: AsyncWebClient
    directory: Directory
    person: Person
    ref: Ref
    trigger: str
    # Where it began, if in a conversation.
    channel: str | None = None
    thread: str | None = None
    # What followed the command or subcommand.
    text: str = ""
    respond: AsyncRespond | None = None
    # The modal that a clicked button is in.
    modal_id: str | None = None

    @property
    def books(self) -> str:
        return self.ref.books

    async def say(self, message: Message | str) -> None:
        """A private reply."""
        if self.respond:
            payload = (Message(message) if isinstance(message, str) else message).payload()
            if (await self.respond(**payload, response_type="ephemeral", replace_original=False)).status_code == 200:
                return
        await tell(self.client, self.directory, self.person.id, message, self.channel, self.thread)

    async def open(self, view: Block, ref: Ref | None = None, **data: Any) -> None:
        """Open a modal, within three seconds of the click. Its submission gets `ref` and `data` back."""
        view = self.carrying(view, ref, **data)
        if self.modal_id:
            await self.client.views_update(view_id=self.modal_id, view=view)
        else:
            await self.client.views_open(trigger_id=self.trigger, view=view)

    def carrying(self, view: Block, ref: Ref | None = None, **data: Any) -> Block:
        carried = {"ref": str(ref or self.ref), "channel": self.channel, "thread": self.thread, "data": data}
        return {**view, "private_metadata": json.dumps(carried, ensure_ascii=False, separators=(",", ":"))}


@dataclass
class Form(Ask):
    """A refusal raised while reading an input is shown under that input."""

    # The same for every resend of this submission.
    id: str = ""
    data: dict[str, Any] = field(default_factory=dict)
    values: dict[str, dict[str, Any]] = field(default_factory=dict)

    def typed(self, name: str) -> str:
        return str(self._state(name).get("value") or "").replace("\0", "").strip()

    def parsed(self, name: str, parse: Callable[[str], T]) -> T | None:
        """None when the input was left empty."""
        return self.required(name, parse) if self.typed(name) else None

    def required(self, name: str, parse: Callable[[str], T]) -> T:
        try:
            return parse(self.typed(name))
        except Refusal as refusal:
            raise Refusal(str(refusal), field=name) from None

    def amount(self, name: str) -> Decimal | None:
        return self.parsed(name, positive_amount)

    def date(self, name: str) -> dt.date | None:
        chosen = self._state(name).get("selected_date")
        return dt.date.fromisoformat(chosen) if chosen else None

    def required_date(self, name: str) -> dt.date:
        if date := self.date(name):
            return date
        raise Refusal("Choose a date.", field=name)

    def choice(self, name: str) -> str:
        """The chosen option's value, or person's id. Empty when there is none."""
        state = self._state(name)
        return str(state.get("selected_user") or (state.get("selected_option") or {}).get("value", ""))

    def choices(self, name: str) -> list[str]:
        state = self._state(name)
        return [*state.get("selected_users", ()), *(option["value"] for option in state.get("selected_options", ()))]

    def files(self, name: str) -> list[File]:
        return list(self._state(name).get("files") or ())

    def _state(self, name: str) -> dict[str, Any]:
        return dict(self.values.get(name, {}).get(VALUE, {}))
