"""`countersign demo`: the real bot in a simulated Slack, in the browser."""

import argparse
import asyncio
import contextlib
import logging
import os
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from pathlib import Path

from tqdm import tqdm

from bot.domain.base import Refusal

USUAL_PORT = 8765


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-browser", action="store_true", help="print the page's address without opening it")
    parser.add_argument("--port", type=int, help=f"on 127.0.0.1; by default {USUAL_PORT}, or any that is free")
    parser.add_argument(
        "--folder",
        type=lambda text: Path(text).expanduser().absolute(),
        default="~/.countersign-demo",
        help="where the demo keeps its record, memory and conversation (default: %(default)s)",
    )
    parser.add_argument("--fresh", action="store_true", help="forget earlier runs and start again")


async def run(args: argparse.Namespace) -> int:
    logging.basicConfig(level=logging.WARNING)
    port = _free_port(args.port)
    async with contextlib.AsyncExitStack() as stack:
        async with _ticking("Starting the bot and its memory"):
            # Imported here, since it takes seconds and --help does not need it.
            from handlers.demo.show import showing

            slack = await stack.enter_async_context(showing(args.folder, port=port, fresh=args.fresh))
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        print(f"The demo is at {slack.origin}")
        if os.environ.get("GROQ_API_KEY"):
            print("GROQ_API_KEY is set, so what you drop there is sent to Groq for advice.")
        print(f"It keeps everything in {args.folder}. Ctrl-C stops it, and --fresh starts it over.", flush=True)
        if not args.no_browser:
            # Some browsers' launchers do not return until the browser is closed.
            threading.Thread(target=webbrowser.open, args=[slack.origin], daemon=True).start()
        await stop.wait()
        print("\nStopping…", file=sys.stderr)
    return 0


def _free_port(wanted: int | None) -> int:
    try:
        with socket.create_server(("127.0.0.1", USUAL_PORT if wanted is None else wanted)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        if wanted is None:
            return 0
        raise Refusal(f"Port {wanted} cannot be used: {error}") from None


@contextlib.asynccontextmanager
async def _ticking(label: str) -> AsyncIterator[None]:
    """A clock on a terminal, and one line anywhere else."""
    with tqdm(desc=label, bar_format="{desc}… {elapsed}", leave=False, disable=None) as clock:
        if clock.disable:
            print(f"{label}…", file=sys.stderr, flush=True)

        async def tick() -> None:
            while True:
                await asyncio.sleep(0.5)
                clock.update()

        ticker = asyncio.create_task(tick())
        try:
            yield
        finally:
            ticker.cancel()
