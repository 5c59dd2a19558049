"""The simulated workspace: its people, channels, messages, files and views."""

from __future__ import annotations

import asyncio
import contextlib
import copy
import inspect
import mimetypes
import secrets
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Self, TypeVar
from urllib.parse import quote

from sandbox import words
from sandbox.blockkit import Json, controls, parts
from sandbox.faults import Faults, SlackError

T = TypeVar("T")
TEAM, OTHER_TEAM, APP, BOT, BOT_USER = "T0SANDBOX", "T0OUTSIDE", "A0SANDBOX", "B0SANDBOX", "U0BOT"


def new_id(prefix: str) -> str:
    return prefix + secrets.token_hex(5).upper()


@dataclass(eq=False)
class User:
    id: str
    name: str
    title: str = ""
    admin: bool = False
    guest: bool = False
    outsider: bool = False
    deactivated: bool = False
    # The messages that only this person sees (ephemeral ones), in any channel.
    private: list[Message] = field(default_factory=list, repr=False)
    modals: list[View] = field(default_factory=list, repr=False)
    home: View | None = field(default=None, repr=False)

    @property
    def team(self) -> str:
        return OTHER_TEAM if self.outsider else TEAM

    def payload(self) -> Json:
        return {
            "id": self.id,
            "team_id": self.team,
            "name": self.name.lower().replace(" ", "."),
            "real_name": self.name,
            "deleted": self.deactivated,
            "tz": "UTC",
            "tz_offset": 0,
            "profile": {"real_name": self.name, "display_name": "", "title": self.title, "team": self.team},
            "is_admin": self.admin,
            "is_owner": False,
            "is_restricted": self.guest,
            "is_ultra_restricted": False,
            "is_bot": self.id == BOT_USER,
        }


@dataclass(eq=False)
class Channel:
    id: str
    name: str
    members: list[str]
    private: bool = False
    # Shared with another workspace.
    shared: bool = False
    # Outside threads, oldest first.
    messages: list[Message] = field(default_factory=list, repr=False)

    @property
    def kind(self) -> str:
        return "im" if self.id.startswith("D") else "group" if self.private else "channel"

    def payload(self) -> Json:
        if self.kind == "im":
            return {"id": self.id, "is_im": True, "user": self.members[0]}
        return {
            "id": self.id,
            "name": self.name,
            "is_channel": True,
            "is_im": False,
            "is_private": self.private,
            "is_archived": False,
            "is_member": BOT_USER in self.members,
            "is_shared": self.shared,
            "is_ext_shared": self.shared,
            "context_team_id": TEAM,
        }


@dataclass(eq=False)
class File:
    id: str
    name: str
    user: str
    content: bytes = field(repr=False)
    # Laid over the usual description, to make an email, an external file or a tombstone.
    extra: Json = field(default_factory=dict)
    deleted: bool = False

    @property
    def mimetype(self) -> str:
        return mimetypes.guess_type(self.name)[0] or "application/octet-stream"

    def payload(self, origin: str) -> Json:
        if self.deleted:
            return {"id": self.id, "mode": "tombstone"}
        url = f"{origin}/files/{self.id}/{quote(self.name, safe='')}"
        described = {"id": self.id, "name": self.name, "title": self.name, "user": self.user, "mode": "hosted"}
        described |= {"mimetype": self.mimetype, "filetype": self.name.rpartition(".")[2].lower()}
        described |= {"url_private": url, "url_private_download": url, "permalink": url, "file_access": "visible"}
        return described | {"size": len(self.content), "is_external": False} | self.extra


@dataclass(eq=False, repr=False)
class Screen:
    """Something drawn from blocks. It is live: it shows what the app sent last."""

    workspace: Workspace
    data: Json
    # What has been entered so far, by block id and action id.
    entered: dict[str, dict[str, Json]] = field(default_factory=dict, kw_only=True)

    @property
    def blocks(self) -> list[Json]:
        return list(self.data.get("blocks", ()))

    @property
    def text(self) -> str:
        """All visible words but those on buttons."""
        if self.blocks:
            return words.of_blocks(self.blocks, self.workspace.name)
        return words.of_markup(self.data.get("text", ""), self.workspace.name)

    @property
    def buttons(self) -> list[str]:
        return [label for label, *_ in words.pressable(self.blocks)]

    @property
    def links(self) -> list[str]:
        return [target for target in self._targets() if target[0] not in "@#!"]

    @property
    def pings(self) -> list[str]:
        """Whom it mentions: `@U123`, `!channel`."""
        return [target for target in self._targets() if target[0] in "@!"]

    @property
    def images(self) -> list[File]:
        return [file for part in parts(self.blocks) if (file := self.workspace.slack_file(part))]

    def _targets(self) -> list[str]:
        found = words.targets(self.data.get("text", ""))
        for part in parts(self.blocks):
            match part:
                case {"type": "mrkdwn", "text": markup}:
                    found += words.targets(markup)
                case {"type": "link" | "button", "url": url}:
                    found.append(url)
                case {"type": "user", "user_id": user}:
                    found.append(f"@{user}")
                case {"type": "broadcast", "range": everyone}:
                    found.append(f"!{everyone}")
        return found

    def has(self, *phrases: str) -> bool:
        text = self.text if phrases else ""
        return all(phrase in text for phrase in phrases)

    async def shows(self, *phrases: str) -> Self:
        """Wait until all of these are among its words."""
        await self.workspace.until(lambda: self.has(*phrases), f"{phrases} on {self}")
        return self

    def snapshot(self) -> Self:
        """A copy that no longer changes, as on a screen that has not caught up."""
        stale = copy.copy(self)
        stale.data = copy.deepcopy(self.data)
        return stale

    def __repr__(self) -> str:
        return f"<{self.text!r}{''.join(f' [{label}]' for label in self.buttons)}>"


@dataclass(eq=False, repr=False)
class Message(Screen):
    channel: Channel
    only_for: str | None = None
    replies: list[Message] = field(default_factory=list)
    reactions: list[str] = field(default_factory=list)
    deleted: bool = False
    changed_ts: str = ""
    # By time.perf_counter, for benchmarks.
    posted_at: float = field(default_factory=time.perf_counter)

    @property
    def ts(self) -> str:
        return str(self.data["ts"])

    @property
    def thread_ts(self) -> str:
        return str(self.data.get("thread_ts", self.ts))

    @property
    def from_bot(self) -> bool:
        return self.data.get("user") == BOT_USER

    @property
    def files(self) -> list[File]:
        return [self.workspace.files[file["id"]] for file in self.data.get("files", ())]

    @property
    def permalink(self) -> str:
        thread = f"?thread_ts={self.thread_ts}&cid={self.channel.id}" if "thread_ts" in self.data else ""
        return f"{self.workspace.origin}/archives/{self.channel.id}/p{self.ts.replace('.', '')}{thread}"

    @property
    def answers(self) -> list[Message]:
        """What the app posted in this thread after this message."""
        parent = self.workspace.messages.get(self.thread_ts, self)
        return [reply for reply in parent.replies if reply.from_bot and reply.ts > self.ts]

    async def answer(self, *phrases: str) -> Message:
        """Wait for the first of the app's answers that shows all of these."""
        return await self.workspace.first(lambda: self.answers, phrases, f"an answer to {self}")

    def payload(self, *, metadata: bool = True) -> Json:
        sent = {key: value for key, value in self.data.items() if metadata or key != "metadata"}
        if "files" in sent:
            sent["files"] = [file.payload(self.workspace.origin) for file in self.files]
        if self.replies:
            sent |= {"thread_ts": self.ts, "reply_count": len(self.replies), "latest_reply": self.replies[-1].ts}
        if self.reactions:
            sent["reactions"] = [{"name": name, "users": [BOT_USER], "count": 1} for name in self.reactions]
        return sent


@dataclass(eq=False, repr=False)
class View(Screen):
    owner: User

    @property
    def id(self) -> str:
        return str(self.data["id"])

    @property
    def title(self) -> str:
        return str(self.data.get("title", {}).get("text", "Home"))

    def draw(self, view: Json) -> None:
        """As in Slack, what was entered stays only where the block id and the action id do."""
        kept = {key: self.data[key] for key in ("id", "root_view_id", "previous_view_id") if key in self.data}
        usual = {"team_id": TEAM, "app_id": APP, "bot_id": BOT, "private_metadata": "", "callback_id": ""}
        self.data = usual | view | kept | {"hash": new_id("H"), "blocks": with_ids(view["blocks"])}
        self.workspace.changed()


def with_ids(blocks: list[Json]) -> list[Json]:
    """Slack makes up the ids that an app leaves out."""
    for block in blocks:
        block.setdefault("block_id", new_id("b"))
        for element in controls(block):
            element.setdefault("action_id", new_id("a"))
    return blocks


class Workspace:
    def __init__(self, manifest: Json, timeout: float) -> None:
        self.manifest = manifest
        self.scopes: list[str] = list(manifest["oauth_config"]["scopes"]["bot"])
        self.timeout = timeout
        self.origin = ""
        self.faults = Faults()
        self.refused: list[str] = []
        self.users = {BOT_USER: User(BOT_USER, manifest["features"]["bot_user"]["display_name"])}
        self.channels: dict[str, Channel] = {}
        # By ts, which is unique across channels here.
        self.messages: dict[str, Message] = {}
        self.files: dict[str, File] = {}
        self.uploading: set[str] = set()
        self.views: dict[str, View] = {}
        self.version = 0
        self._recent: deque[Message] = deque(maxlen=12)
        self._change = asyncio.Event()
        self._microseconds = 0

    def name(self, id: str) -> str:
        named = self.users.get(id) or self.channels.get(id)
        return named.name if named else id

    def need(self, scope: str | None) -> None:
        if scope and scope not in self.scopes:
            raise SlackError("missing_scope", scope)

    def find_user(self, id: str) -> User:
        if id not in self.users:
            raise SlackError("user_not_found", id)
        return self.users[id]

    def check_images(self, blocks: list[Json], error: str) -> None:
        for image in (part for part in parts(blocks) if "slack_file" in part):
            file, faults = self.slack_file(image), self.faults
            usable = file and not file.deleted and file.id not in self.uploading
            if not (file and usable and file.content.startswith((b"\x89PNG", b"\xff\xd8", b"GIF8"))):
                raise SlackError(error, "invalid slack file")
            if faults.charts_not_ready:
                faults.charts_not_ready -= 1
                raise SlackError(error, "invalid slack file", expected=True)

    def next_ts(self) -> str:
        self._microseconds = max(self._microseconds + 1, time.time_ns() // 1000)
        return "{}.{:06}".format(*divmod(self._microseconds, 10**6))

    def direct(self, user: User) -> Channel:
        """The conversation between a person and the app."""
        id = f"D{user.id[1:]}"
        return self.channels.setdefault(id, Channel(id, self.name(BOT_USER), [user.id, BOT_USER], private=True))

    def add_file(self, name: str, content: bytes, user: str, **extra: object) -> File:
        file = File(new_id("F"), name, user, content, extra)
        self.files[file.id] = file
        return file

    def slack_file(self, image: Json) -> File | None:
        named = image.get("slack_file", {})
        path = named.get("url", "").removeprefix(f"{self.origin}/files/")
        return self.files.get(named.get("id") or path.partition("/")[0])

    def add(self, channel: Channel, data: Json, only_for: str | None = None) -> Message:
        message = Message(self, {"type": "message", "ts": self.next_ts(), "team": TEAM} | data, channel, only_for)
        self.messages[message.ts] = message
        for place in self._places(message):
            place.append(message)
        self.changed(message)
        return message

    def remove(self, message: Message) -> None:
        for place in self._places(message):
            place.remove(message)
        self.messages.pop(message.ts).deleted = True
        self.changed()

    def _places(self, message: Message) -> list[list[Message]]:
        if message.only_for:
            return [self.users[message.only_for].private]
        if message.thread_ts == message.ts:
            return [message.channel.messages]
        thread = self.messages[message.thread_ts].replies
        return [thread, message.channel.messages] if message.data.get("subtype") == "thread_broadcast" else [thread]

    def changed(self, message: Message | None = None) -> None:
        if message:
            message.changed_ts = self.next_ts()
            if message not in self._recent:
                self._recent.append(message)
        self.version += 1
        self._change.set()
        self._change = asyncio.Event()

    async def next_change(self, seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._change.wait()

    async def until(
        self, holds: Callable[[], Awaitable[T | None] | T | None], what: str = "", *, seconds: float | None = None
    ) -> T:
        """Wait for a true value, looking at each change, and now and then in case it rests on something outside."""
        deadline = time.monotonic() + (seconds or self.timeout)
        while True:
            found = holds()
            if result := (await found if inspect.isawaitable(found) else found):
                return result
            if time.monotonic() > deadline:
                raise AssertionError(f"Waited in vain for {what or 'a condition'}.\n{self.on_screen()}")
            await self.next_change(0.1)

    async def first(self, among: Callable[[], list[Message]], phrases: tuple[str, ...], what: str) -> Message:
        def found() -> Message | None:
            return next((message for message in among() if message.has(*phrases)), None)

        return await self.until(found, f"{what} that shows {phrases}" if phrases else what)

    def on_screen(self) -> str:
        lines = ["The latest on screen:"]
        for message in self._recent:
            seen_by = f", only for {self.name(message.only_for)}" if message.only_for else ""
            author = self.name(message.data.get("user", "an app"))
            extras = [file.name for file in message.files] + message.reactions
            lines.append(f"  {author} in {message.channel.name}{seen_by}: {message} {extras or ''}")
        modals = [modal for user in self.users.values() for modal in user.modals[-1:]]
        lines += [f"  {modal.owner.name}'s form {modal.title!r}: {modal}" for modal in modals[-3:]]
        return "\n".join(lines + [f"  Refused: {refusal}" for refusal in self.refused[-5:]])
