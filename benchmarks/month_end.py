"""Walk one month end in the sandbox: import, a month of PDF invoices, export, and totals that tie out.

python -m benchmarks.month_end [--invoices 300]

It starts a Hindsight of its own unless HINDSIGHT_URL is set, and fails if any total is out.
"""

import argparse
import asyncio
import os
import tempfile
import time
from pathlib import Path

from handlers.settings import Settings
from handlers.slack.manifest import manifest
from sandbox.server import Sandbox
from tests.month_end import Month, closes, decides, imports
from tests.office import Office, Workplace


async def walk(home: Path, invoices: int) -> None:
    async with Sandbox(manifest(), timeout=60) as slack:
        settings = Settings(
            home=home,
            hindsight_url=os.environ.get("HINDSIGHT_URL"),
            hindsight_api_key=os.environ.get("HINDSIGHT_API_KEY"),
            slack_api_url=slack.api_url,
            slack_bot_token=slack.bot_token,
            slack_app_token=slack.app_token,
        )
        workplace = Workplace(slack, settings)
        await workplace.start()
        try:
            office = await Office(workplace).set_up()
            month = Month(office.today, invoices)
            papers = month.invoices()
            started = time.perf_counter()
            await imports(office, month)
            imported = time.perf_counter()
            cards, asked = await decides(office, papers)
            decided = time.perf_counter()
            cut_off, _ = await closes(office, papers, cards)
            closed = time.perf_counter()
        finally:
            await workplace.stop()
        print(cut_off.text, end="\n\n")
        print(f"Five imports: {imported - started:.1f} s.")
        print(f"{invoices} invoices, one at a time: {decided - imported:.1f} s. A person was asked about {asked}.")
        print(f"Export, cut-off and log check: {closed - decided:.1f} s.")
        print(f"Slowest acknowledgement: {max(max(times) for times in slack.ack_times.values()):.2f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--invoices", type=int, default=300)
    with tempfile.TemporaryDirectory() as home:
        asyncio.run(walk(Path(home), parser.parse_args().invoices))


if __name__ == "__main__":
    main()
