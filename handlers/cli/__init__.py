"""The `countersign` command. Each subcommand is a module, imported only when it is run, so that help is instant."""

import argparse
import importlib
import io
import sys
from collections.abc import Sequence

COMMANDS = {
    "demo": "try the bot in a simulated Slack, with no account or key",
    "setup": "create the Slack app and save its tokens",
    "doctor": "check tokens, scopes, database, Hindsight and Groq",
    "serve": "run the bot in a real workspace",
    "read": "read invoices and quotes from files",
    "replay": "run a history of bills through the bot, in scratch storage",
    "vendor-brief": "print what is known about a vendor",
    "import": "load vendors, orders, receipts, past bills, deliveries or rates",
    "export": "write approved bills for an accounting tool, or a cut-off list",
    "audit": "verify the audit log, or write a pack for an auditor",
    "memory": "refill Hindsight from the record",
    "jobs": "list and retry jobs that keep failing",
    "backup": "copy the whole record to one file, while the bot runs",
    "restore": "load a backup into an empty database",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="countersign", description="Review supplier invoices and quotes in Slack.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if words[:1] == [name]:
            module = importlib.import_module(f"{__name__}.{'import_' if name == 'import' else name.replace('-', '_')}")
            module.arguments(command)
            command.set_defaults(run=module.run)
    return _run(parser.parse_args(words or ["--help"]))


def _run(args: argparse.Namespace) -> int:
    import asyncio

    from bot.domain.base import Refusal

    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal with no ₹ is no reason to stop half way.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(asyncio.run(args.run(args)))
    except (Refusal, OSError) as error:
        print(f"countersign: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
