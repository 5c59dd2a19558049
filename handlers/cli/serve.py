"""countersign serve"""

import argparse
import asyncio
import logging
import signal

from handlers.settings import Settings
from handlers.slack.bot import running


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Settings come from the environment, or from .env in this folder."


async def run(args: argparse.Namespace) -> int:
    logging.basicConfig(level=logging.WARNING)
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with running(Settings.from_environment()):
        print("Countersign is listening.", flush=True)
        await stop.wait()
    return 0
