"""`countersign doctor`: try each part as the bot would, and say how to mend what fails."""

import argparse
import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass
from enum import StrEnum

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.domain.base import Refusal
from bot.memory.bank import MemoryDown
from handlers.app import advisor_for, open_banks, open_record
from handlers.settings import Settings
from handlers.slack.manifest import SCOPES

SLACK_SECONDS = 15
DATABASE_SECONDS = 30


class State(StrEnum):
    OK = "ok"
    # Optional and absent, or waiting on another part.
    SKIPPED = "--"
    FAILED = "FAIL"


@dataclass(frozen=True)
class Result:
    state: State
    words: str


class NotChecked(Exception):
    pass


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Settings come from the environment and from .env. The exit status is 1 if anything fails."


async def run(args: argparse.Namespace) -> int:
    settings = Settings.from_environment()
    failures = 0
    for part in CHECKS:
        result = await examine(part, settings)
        print(f"{result.state:5} {part:10} {result.words}", flush=True)
        failures += result.state is State.FAILED
    print(f"\n{failures} to mend." if failures else "\nAll is well. Next: `countersign serve`.")
    return 1 if failures else 0


async def examine(part: str, settings: Settings) -> Result:
    try:
        return Result(State.OK, await CHECKS[part](settings))
    except NotChecked as why:
        return Result(State.SKIPPED, str(why))
    except Refusal as fault:
        return Result(State.FAILED, " ".join(str(fault).split()))


async def _bot_token(settings: Settings) -> str:
    identity = await _identity(settings)
    return f"@{identity['user']} in the workspace {identity['team']}."


async def _scopes(settings: Settings) -> str:
    try:
        identity = await _identity(settings)
    except Refusal:
        raise NotChecked("Not checked until the bot token works.") from None
    headers = {name.lower(): value for name, value in identity.headers.items()}
    granted = {scope.strip() for scope in headers.get("x-oauth-scopes", "").split(",")}
    if missing := [f"{scope} (to {purpose})" for scope, purpose in SCOPES.items() if scope not in granted]:
        raise Refusal(f"Missing: {'; '.join(missing)}. Add each under OAuth & Permissions, then reinstall the app.")
    return f"All {len(SCOPES)} are granted."


async def _events(settings: Settings) -> str:
    if token := settings.slack_app_token:
        mend = "Under Basic Information > App-Level Tokens, generate one (xapp-) with the scope connections:write."
        await _call(settings, "apps.connections.open", "SLACK_APP_TOKEN", token, mend)
        return "Socket Mode: Slack takes the app-level token."
    if settings.slack_signing_secret:
        raise NotChecked(
            "Signed HTTP. Only Slack can try the secret: with the bot running, verify the request URL under "
            "Event Subscriptions."
        )
    raise Refusal("Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP. `countersign setup` asks.")


async def _identity(settings: Settings) -> AsyncSlackResponse:
    if settings.slack_bot_token is None:
        raise Refusal("SLACK_BOT_TOKEN is not set. Run `countersign setup`.")
    mend = "Under Install App, copy the Bot User OAuth Token (xoxb-), reinstalling the app if it was removed."
    identity = await _call(settings, "auth.test", "SLACK_BOT_TOKEN", settings.slack_bot_token, mend)
    if not identity.get("bot_id"):
        raise Refusal(f"SLACK_BOT_TOKEN is not a bot's token. {mend}")
    return identity


async def _call(settings: Settings, method: str, setting: str, token: str, mend: str) -> AsyncSlackResponse:
    if not token.isascii() or not token.isprintable():
        raise Refusal(f"{setting} has characters that no token has. {mend}")
    slack = AsyncWebClient(token=token, base_url=settings.slack_api_url, timeout=SLACK_SECONDS, retry_handlers=[])
    try:
        return await slack.api_call(method)
    except SlackApiError as error:
        answer = getattr(error.response, "data", None)
        code = answer.get("error") if isinstance(answer, dict) else None
        if code in (None, "ratelimited", "internal_error", "fatal_error", "service_unavailable"):
            raise Refusal(f"{slack.base_url} gave no answer on the token ({code or 'not Slack'}). Try again.") from None
        raise Refusal(f"Slack refused {setting} ({code}). {mend}") from None
    except (aiohttp.ClientError, TimeoutError):
        raise Refusal(f"{slack.base_url} cannot be reached. Check the network, and any proxy or firewall.") from None


async def _database(settings: Settings) -> str:
    mend = "Check DATABASE_URL." if settings.database_url else "Set COUNTERSIGN_HOME to a folder that you can write to."
    try:
        async with asyncio.timeout(DATABASE_SECONDS), open_record(settings) as db:
            where = f"SQLite at {db.url.database}" if db.is_sqlite else f"PostgreSQL at {db.url.host}/{db.url.database}"
            return f"{where}, up to date. Sets of books: {len(await db.all_books())}."
    except TimeoutError:
        raise Refusal(f"The database did not answer within {DATABASE_SECONDS} seconds. {mend}") from None
    except (Refusal, OSError) as error:
        raise Refusal(f"{str(error).rstrip('.')}. {mend}") from None


async def _hindsight(settings: Settings) -> str:
    async with open_banks(settings) as banks:
        try:
            await banks.check()
        except MemoryDown as error:
            mend = "Check HINDSIGHT_URL and HINDSIGHT_API_KEY, or unset both and the bot will run its own."
            raise Refusal(f"{error} {mend}" if settings.hindsight_url else str(error)) from None
        server = "Your server" if settings.hindsight_url else "The embedded server"
        return f"{server} answers, {'with' if banks.can_reflect else 'without'} a language model for briefs."


async def _groq(settings: Settings) -> str:
    advisor = advisor_for(settings)
    if advisor is None:
        raise NotChecked("Optional. Without GROQ_API_KEY, the cards' reasons come from the findings.")
    async with aclosing(advisor):
        await advisor.check()
    return f"The key works, and {advisor.model} is on offer."


CHECKS: dict[str, Callable[[Settings], Awaitable[str]]] = {
    "Bot token": _bot_token,
    "Scopes": _scopes,
    "Events": _events,
    "Database": _database,
    "Hindsight": _hindsight,
    "Groq": _groq,
}
