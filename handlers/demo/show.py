"""The real bot, joined to the sandbox, with everything that it stores in one folder."""

import datetime as dt
import fcntl
import os
import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from bot.domain.base import Refusal
from bot.memory.folder import try_lock
from handlers.demo import invoice_tour, sourcing_tour
from handlers.demo.stage import Stage
from handlers.settings import Settings
from handlers.slack.bot import running
from handlers.slack.manifest import manifest
from sandbox.archive import kept_in
from sandbox.page import Page
from sandbox.server import Sandbox

# Marks a folder as the demo's, holds the day of its first run, and is locked while it runs.
MARKER = "countersign-demo"
# A laptop that is busy starting up should not be shown Slack's three-second errors.
PATIENCE = 15


@asynccontextmanager
async def showing(folder: Path, *, port: int, fresh: bool) -> AsyncIterator[Sandbox]:
    with _claimed(folder, fresh=fresh) as first_day:
        _hide_from_bolt()
        slack = Sandbox(manifest(), port=port, patience=PATIENCE)
        stage = Stage(slack, first_day)
        chapters = [*invoice_tour.chapters(stage), *sourcing_tour.chapters(stage)]
        page = Page(slack, chapters=chapters, samples=invoice_tour.samples(stage))
        async with kept_in(folder / "slack", page.tour), slack, running(_settings(folder, slack)) as hub:
            await slack.connected()
            await stage.set_up(hub.desk)
            yield slack


def _hide_from_bolt() -> None:
    """Bolt reads Slack's variables by itself, and sends even loopback calls to HTTPS_PROXY, whatever NO_PROXY says."""
    for name in [name for name in os.environ if name.startswith("SLACK_")]:
        del os.environ[name]
    # Groq's client and the model's download also know the proxy by this name, and Bolt does not.
    for name in ("http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY"):
        if proxy := os.environ.pop(name, ""):
            os.environ["ALL_PROXY"] = proxy


def _settings(folder: Path, slack: Sandbox) -> Settings:
    """Of the environment, only Groq's settings count."""
    groq = {name.lower(): os.environ.get(name) for name in ("GROQ_API_KEY", "GROQ_MODEL", "GROQ_BASE_URL")}
    ours = {"slack_api_url": slack.api_url, "slack_bot_token": slack.bot_token, "slack_app_token": slack.app_token}
    return Settings.model_validate({"home": folder} | ours | {name: value for name, value in groq.items() if value})


@contextmanager
def _claimed(folder: Path, *, fresh: bool) -> Iterator[dt.date]:
    marker = folder / MARKER
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not marker.exists() and any(folder.iterdir()):
        raise Refusal(f"{folder} holds files that are not the demo's. Give --folder an empty or a new one.")
    with marker.open("ab") as lock:
        if not try_lock(lock, fcntl.LOCK_EX):
            raise Refusal(f"A demo is already running in {folder}. Stop it, or give this one another --folder.")
        if fresh:
            _empty(folder)
        if fresh or not marker.read_text():
            marker.write_text(dt.date.today().isoformat())
        yield dt.date.fromisoformat(marker.read_text())


def _empty(folder: Path) -> None:
    """Whatever else someone has put there stays."""
    for name in ("slack", "hindsight"):
        if (folder / name).exists():
            shutil.rmtree(folder / name)
    for path in folder.glob("countersign.db*"):
        path.unlink()
