"""`countersign setup`: the link that creates the Slack app, then its tokens, saved in .env."""

import argparse
import getpass
import json
import re
import signal
import sys
from dataclasses import dataclass
from pathlib import Path

from dotenv import dotenv_values, set_key, unset_key

from bot.domain.base import Refusal
from handlers.slack.manifest import create_link, manifest

ENV_FILE = Path(".env")
PREFIX = "COUNTERSIGN_COMMAND_PREFIX"


@dataclass(frozen=True)
class Secret:
    name: str
    where: str
    pattern: str
    looks: str
    optional: bool = False


BOT_TOKEN = Secret(
    "SLACK_BOT_TOKEN",
    "Under Install App, install it to your workspace and copy the Bot User OAuth Token.",
    r"xoxb-[\w-]+",
    "starts with xoxb-",
)
APP_TOKEN = Secret(
    "SLACK_APP_TOKEN",
    "Under Basic Information > App-Level Tokens, generate a token with the scope connections:write.",
    r"xapp-[\w-]+",
    "starts with xapp-",
)
SIGNING_SECRET = Secret(
    "SLACK_SIGNING_SECRET",
    "Under Basic Information > App Credentials, copy the Signing Secret.",
    r"[0-9a-f]{32}",
    "is 32 digits and letters from a to f",
)
GROQ_KEY = Secret(
    "GROQ_API_KEY",
    "For a model's advice on the cards, make a key at https://console.groq.com/keys. The bot works without one.",
    r"gsk_\w+",
    "starts with gsk_",
    optional=True,
)


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--request-url", metavar="URL", help="take signed HTTP at https://HOST/slack/events, instead of Socket Mode"
    )
    parser.add_argument("--command-prefix", metavar="TEXT", help="with cs-, /invoice becomes /cs-invoice, and so on")
    parser.add_argument("--manifest", action="store_true", help="print the manifest and stop")


async def run(args: argparse.Namespace) -> int:
    # Under asyncio's own handler, the first Ctrl-C would not end a prompt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if args.request_url and not re.fullmatch(r"https://[^/\s]+(/\S*)?/slack/events", args.request_url):
        raise Refusal("The request URL must look like https://bot.example.com/slack/events.")
    try:
        saved = dotenv_values(ENV_FILE)
    except UnicodeDecodeError:
        raise Refusal(f"{ENV_FILE} is not UTF-8 text. Save it as UTF-8, and run this again.") from None
    prefix = (saved.get(PREFIX) or "") if args.command_prefix is None else args.command_prefix
    app = manifest(prefix=prefix, request_url=args.request_url)
    if args.manifest:
        print(json.dumps(app, indent=2))
        return 0

    print(f"1. Open this link, pick your workspace and create the app:\n\n{create_link(app)}")
    _take_secrets(saved, prefix, over_http=bool(args.request_url))
    print("Next: run `countersign doctor` and `countersign serve`, then type `/invite @Countersign` in your channel.")
    return 0


def _take_secrets(saved: dict[str, str | None], prefix: str, *, over_http: bool) -> None:
    secrets = (BOT_TOKEN, SIGNING_SECRET if over_http else APP_TOKEN, GROQ_KEY)
    for number, secret in enumerate(secrets, start=2):
        print(f"\n{number}. {secret.where}")
        if value := _ask(secret, has_one=bool(saved.get(secret.name))):
            _save(secret.name, value)
    if prefix or PREFIX in saved:
        _save(PREFIX, prefix)
    if over_http and APP_TOKEN.name in saved:
        # With an app-level token the bot would choose Socket Mode, which this app has switched off.
        unset_key(ENV_FILE.resolve(), APP_TOKEN.name)
        print(f"\n{APP_TOKEN.name} is for Socket Mode, and was removed.")
    ENV_FILE.chmod(0o600)
    print(f"\nSaved in {ENV_FILE.absolute()}, which only you can read.")


def _ask(secret: Secret, *, has_one: bool) -> str:
    """At a terminal, nothing is echoed and a slip is asked about again. From a pipe, each line is one answer."""
    enter = " (Enter keeps the saved one)" if has_one else " (Enter skips)" if secret.optional else ""
    while True:
        try:
            typed = getpass.getpass(f"   {secret.name}{enter}: ") if sys.stdin.isatty() else sys.stdin.readline()
        except EOFError:
            raise Refusal(f"Set-up was stopped before {secret.name}.") from None
        value = typed.strip().removeprefix(f"{secret.name}=").strip("'\"")
        if re.fullmatch(secret.pattern, value) or (enter and not value):
            return value
        problem = f"{secret.name} {secret.looks}, and {'this one is different' if value else 'none was given'}."
        if not sys.stdin.isatty():
            raise Refusal(problem)
        print(f"   {problem}")


def _save(name: str, value: str) -> None:
    """Each answer is saved at once, into a file that is closed to others first."""
    ENV_FILE.touch(0o600)
    ENV_FILE.chmod(0o600)
    set_key(ENV_FILE.resolve(), name, value, quote_mode="never")
