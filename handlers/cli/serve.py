"""countersign serve"""

import argparse
import asyncio
import gc
import logging
import signal

from handlers.app import require_lasting_storage
from handlers.logs import log_to_stderr
from handlers.settings import Settings
from handlers.slack.bot import running

log = logging.getLogger(__name__)


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Settings come from the environment, or from .env in this folder."


async def run(args: argparse.Namespace) -> int:
    settings = Settings.from_environment()
    require_lasting_storage(settings)
    log_to_stderr(settings.log_level, settings.secrets)
    stop = asyncio.Event()
    async with running(settings, monitored=True):
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        # What start-up made is there for good. Looking through it for garbage would stall every event meanwhile.
        gc.freeze()
        print("Countersign is listening.", flush=True)
        await stop.wait()
        log.info("Stopping")
    return 0
