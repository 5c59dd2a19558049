"""countersign vendor-brief NAME [QUESTION]"""

import argparse
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path

from bot.domain.brief import MEMORY_DOWN, Brief, Fact
from handlers.app import open_desk
from handlers.charts import spend_chart
from handlers.cli.books import books_argument, chosen_books
from handlers.desk.briefs import vendor_brief, vendor_in
from handlers.desk.vendors import known_vendor
from handlers.settings import Settings


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the vendor's name")
    parser.add_argument("question", metavar="QUESTION", nargs="*", help="something to ask about it")
    parser.add_argument("--json", action="store_true", help="print the brief as one JSON object")
    parser.add_argument("--chart", metavar="FILE", type=Path, help="also write the chart of spend, as a PNG")
    books_argument(parser)


async def run(args: argparse.Namespace) -> int:
    async with open_desk(Settings.from_environment()) as desk:
        books = await chosen_books(desk.db, args.books)
        async with desk.db.read(books.id) as tx:
            named = await vendor_in(tx, " ".join([args.name, *args.question]))
            vendor, question = named or (await known_vendor(tx, args.name), "")
        brief = await vendor_brief(desk, books.id, vendor.id, question)
    if args.chart and brief.chart:
        args.chart.write_bytes(await spend_chart(brief.chart))
    # A terminal would obey control characters in a vendor's name or a note.
    lines = ("".join(filter(str.isprintable, " ".join(line.split("\n")))) for line in _lines(brief))
    print(brief.model_dump_json() if args.json else "\n".join(lines))
    return 0


def _lines(brief: Brief) -> Iterator[str]:
    yield from (brief.vendor, "", *brief.headlines)
    if not brief.memory_reachable:
        yield from ("", MEMORY_DOWN)
    if brief.narrative.credit:
        yield from ("", *filter(None, [brief.narrative.text]), brief.narrative.byline)
    if brief.question:
        yield from _listed(f"Recalled for: {brief.question}", brief.answers)
    if brief.chart:
        yield from ("", brief.chart.title)
        tallest = max(*brief.chart.amounts, Decimal(1))
        for month, amount in zip(brief.chart.months, brief.chart.amounts, strict=True):
            yield f"  {month:%b %Y} {amount:>16,.2f} {'#' * round(30 * amount / tallest)}".rstrip()
    for section in brief.sections:
        yield from _listed(section.title, section.facts, section.more)


def _listed(title: str, facts: Sequence[Fact], more: int = 0) -> Iterator[str]:
    yield from ("", title)
    yield from (f"  {fact.text} {fact.link or ''}".rstrip() for fact in facts or [Fact(text="None.")])
    if more:
        yield f"  and {more:,} more"
