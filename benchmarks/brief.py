"""How long `/vendor-brief` takes, from the command to the private answer and to its chart, with no model.

Each vendor has a twentieth of the bills in the books.

python -m benchmarks.brief [--bills 50 5000]
"""

import argparse
import asyncio
import datetime as dt
import time
from statistics import median

from benchmarks.rig import VENDORS, Rig, open_rig
from bot.domain.bill import Bill, Origin, Status
from bot.domain.memory import Memory, MemoryKind, Voice
from handlers.desk.deliveries import record_deliveries
from handlers.desk.remembering import remember
from handlers.desk.vendors import identify
from tests.office import an_invoice
from tests.sourcing.builders import a_delivery

RUNS = 10
NOTES = 200
DELIVERIES = 100
PAGE = 1000
SHARE = 20


async def load_bills(rig: Rig, name: str, bills: int) -> None:
    """Spread over four years, and one in a hundred of them open."""
    today = dt.date.today()
    for start in range(0, bills, PAGE):
        async with rig.db.write(rig.books) as tx:
            vendor = await identify(tx, name)
            page = [
                Bill(
                    id=f"{vendor.id}-{n:06}",
                    vendor_id=vendor.id,
                    document=an_invoice(20_000 + n * 37 % 9000, vendor=name, days_ago=n % 1460),
                    origin=Origin.IMPORT,
                    received=today,
                    status=Status.APPROVED if n % 100 else Status.HELD,
                )
                for n in range(start, min(bills, start + PAGE))
            ]
            await tx.bills.put(*page)


async def load_memories(rig: Rig, name: str) -> None:
    async with rig.db.write(rig.books) as tx:
        vendor, today = await identify(tx, name), tx.today
    said = {"vendor_id": vendor.id, "kind": MemoryKind.VERDICT, "voice": Voice.APPROVER, "author": "Meera"}
    days = [today - dt.timedelta(days=7 * n) for n in range(1, NOTES + 1)]
    notes = [
        Memory(id=f"{vendor.id}-{d}", date=d, summary=f"Freight of {d} is fine.", note="Fine.", **said) for d in days
    ]
    async with rig.db.write(rig.books) as tx:
        await remember(tx, *notes)
        await record_deliveries(tx, [a_delivery(name, d, 15 * (d.month == 7), 2) for d in days[:DELIVERIES]], "Omar")


async def measure(sizes: list[int]) -> None:
    async with open_rig(patience=15, timeout=300) as rig:
        await rig.serve()
        await rig.set_up()

        async def remembered() -> bool:
            async with rig.db.read(rig.books) as tx:
                return not await tx.memories.count_unsent()

        stored = 0
        for name, others, bills in zip(VENDORS[::2], VENDORS[1::2], sorted(sizes), strict=False):
            await load_bills(rig, name, bills)
            await load_bills(rig, others, (SHARE - 1) * bills - stored)
            stored = max(SHARE * bills, stored + bills)
            await load_memories(rig, name)
            await rig.slack.until(remembered)
            answers, charts = [], []
            for _ in range(RUNS):
                started = time.perf_counter()
                await rig.omar.commands(f"/vendor-brief {name} is freight a problem?", rig.channel)
                brief = await rig.omar.is_told(name, "Reviewers' notes")
                chart = await rig.omar.is_told(f"Spend with {name}")
                assert chart.images and not brief.has("cannot be reached")
                answers.append(1000 * (brief.posted_at - started))
                charts.append(1000 * (chart.posted_at - started))
            print(
                f"{bills:>7,} bills among {stored:,}: answer best {min(answers):.0f} ms, "
                f"median {median(answers):.0f} ms, worst {max(answers):.0f} ms; chart median {median(charts):.0f} ms",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bills", type=int, nargs="+", default=[50, 5000])
    asyncio.run(measure(parser.parse_args().bills))
