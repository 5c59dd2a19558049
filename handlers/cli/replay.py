"""countersign replay HISTORY [--json] [--no-memory] [--report DIR]"""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from bot.domain.base import Refusal
from handlers.replay.sample import sample_history

if TYPE_CHECKING:
    from handlers.replay.history import Entry
    from handlers.replay.results import Result
    from handlers.settings import Settings


def arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("history", nargs="?", type=Path, metavar="HISTORY", help="a JSON Lines file, one event a line")
    source.add_argument("--sample", action="store_true", help="replay a generated year at an invented company")
    source.add_argument("--print-sample", action="store_true", help="print that year, as an example of the format")
    parser.add_argument("--check", action="store_true", help="look for bad lines, and run nothing")
    parser.add_argument("--json", action="store_true", help="print a line for each invoice, quote and request")
    parser.add_argument(
        "--no-memory", action="store_true", help="the baseline: approve clean three-way matches, ask about the rest"
    )
    parser.add_argument(
        "--report", type=Path, metavar="DIR", help="run the baseline too, and write results.json and a learning curve"
    )


async def run(args: argparse.Namespace) -> int:
    if args.print_sample:
        print("\n".join(sample_history()))
        return 0
    # These take a second or two to load, which help should not wait for.
    from handlers.replay.events import InvoiceEvent
    from handlers.replay.history import parse_history, read_history
    from handlers.replay.report import WITH_MEMORY, WITHOUT_MEMORY, write_report
    from handlers.replay.results import Score, table
    from handlers.replay.running import TYPES
    from handlers.replay.stage import scratch_settings

    history = parse_history(sample_history(), TYPES) if args.sample else read_history(args.history, TYPES)
    invoices = sum(isinstance(event, InvoiceEvent) for _, event in history)
    if args.check:
        print(f"No bad lines. Events: {len(history):,}. Invoices: {invoices:,}.")
        return 0
    names = [WITHOUT_MEMORY] if args.no_memory else [WITH_MEMORY, WITHOUT_MEMORY] if args.report else [WITH_MEMORY]
    if args.report:
        if not invoices:
            raise Refusal("The history has no invoices, so there is nothing to report on.")
        args.report.mkdir(parents=True, exist_ok=True)
    runs = {}
    async with scratch_settings() as settings:
        for name in names:
            printing = name == names[0] and (args.json or not invoices)
            runs[name] = await _run(settings, history, name, has_memory=name == WITH_MEMORY, printing=printing)
    summary = sys.stderr if args.json else sys.stdout
    if invoices:
        print(table({name: Score.of(results) for name, results in runs.items()}), file=summary)
    if args.report:
        page = await write_report(args.report, "the sample history" if args.sample else args.history.name, runs)
        print(f"\nThe report is {page}", file=summary)
    return 0


async def _run(
    settings: "Settings", history: "list[Entry]", name: str, *, has_memory: bool, printing: bool
) -> "list[Result]":
    from handlers.replay.results import Result
    from handlers.replay.running import play
    from handlers.replay.stage import open_stage

    results = []
    async with open_stage(settings, has_memory=has_memory) as stage:
        with tqdm(total=len(history), desc=name, unit=" events", disable=None, leave=False) as bar:
            async for answer in play(stage, history):
                bar.update()
                if isinstance(answer, Result):
                    results.append(answer)
                if answer and printing:
                    line = answer.model_dump(mode="json") if isinstance(answer, Result) else answer
                    bar.write(json.dumps(line, default=str), file=sys.stdout)
    return results
