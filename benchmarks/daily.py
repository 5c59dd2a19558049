"""Time the Home, the queue, the figures, searches and the digest, from the database to their blocks, on SQLite.

python -m benchmarks.daily
"""

import asyncio
import datetime as dt
import random
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable
from decimal import Decimal
from functools import partial
from pathlib import Path

from blocks import digest, home, lists
from bot.domain.audit import Event
from bot.domain.base import new_id
from bot.domain.bill import Bill, Origin, Status
from bot.domain.decision import Confidence, Decision
from bot.domain.document import Document, Line
from bot.domain.finding import Finding, FindingKind
from bot.domain.outcome import Outcome
from bot.domain.policy import Member, Person, Policy
from bot.domain.vendor import Vendor
from handlers.app import open_record
from handlers.desk import daily, search
from handlers.settings import Settings
from storage.database import Database
from storage.transaction import Tx

# Imported, open and decided bills.
SIZES = ((1_000, 50, 200), (100_000, 50, 200), (100_000, 5_000, 5_000))
BILLS_A_VENDOR = 50
SEARCHES = ("Supplier Abc", "inv 512", "PO-77", "1,234.00", "suplier abc")
MEERA = Person(id="U1", name="Meera")
DECISION = Decision(
    outcome=Outcome.REVIEW,
    confidence=Confidence.MEDIUM,
    reason="Freight was not ordered.",
    recommendation="Ask the buyer.",
    findings=(Finding(kind=FindingKind.FREIGHT, text="Freight was not ordered."),),
)


async def fill(tx: Tx, imported: int, waiting: int, decided: int) -> None:
    chance = random.Random(0)
    members = (
        Member(id="U1", name="Meera", approver=True, limit=Decimal(5000)),
        Member(id="U2", name="Omar", approver=True),
    )
    await tx.save_books(tx.books.but(policy=Policy(currency="EUR", members=members)))
    vendors = [Vendor(id=f"V{n}", name=f"Supplier {n or 'Abc'} Ltd") for n in range(imported // BILLS_A_VENDOR)]
    await tx.vendors.put(*vendors)
    batch: list[Bill] = []
    for number in range(imported + waiting + decided):
        past = number < imported
        date = tx.today - dt.timedelta(days=chance.randrange(1800 if past else 60))
        vendor, total = chance.choice(vendors), Decimal(chance.randrange(1, 9000))
        document = Document(
            vendor=vendor.name,
            number=f"INV-{number:06}",
            po_number=f"PO-{number}",
            date=date,
            terms_days=30,
            currency="EUR",
            total=total,
            lines=() if past else (Line(item="Goods", amount=total / 10),) * 10,
        )
        bill = Bill(
            id=new_id(),
            vendor_id=vendor.id,
            document=document,
            received=date,
            origin=Origin.IMPORT if past else Origin.FILE,
            submitter=f"U{chance.randrange(10)}",
            status=Status.REVIEW if imported <= number < imported + waiting else Status.APPROVED,
            decision=None if past else DECISION,
        )
        batch.append(bill)
        if not past:
            tx.audit.add(Event.DECIDED, "Decided", by=None, bill=bill, decision=DECISION)
        if len(batch) == 500:
            await tx.bills.put(*batch)
            batch.clear()
    await tx.bills.put(*batch)


def screens(db: Database, books_id: str) -> dict[str, Callable[[], Awaitable[object]]]:
    async def home_tab() -> object:
        shown = await daily.home_of(db, MEERA, books_id, 0)
        return shown and home.home(shown, "/countersign", None)

    async def queue() -> object:
        async with db.read(books_id) as tx:
            return home.queue_message(await daily.queue_of(tx, MEERA))

    async def stats() -> object:
        async with db.read(books_id) as tx:
            return home.stats_message(await daily.overview_of(tx, MEERA), "/countersign")

    async def digest_now() -> object:
        async with db.read(books_id) as tx:
            return digest.digest([await daily.digest_now(tx, MEERA)])

    async def find(typed: str) -> object:
        async with db.read(books_id) as tx:
            return lists.found(typed, await search.find(tx, MEERA, typed), tx.today)

    searches = {f"find {typed}": partial(find, typed) for typed in SEARCHES}
    return {"Home": home_tab, "queue": queue, "stats": stats, "digest": digest_now, **searches}


async def measure(folder: Path, imported: int, waiting: int, decided: int) -> None:
    async with open_record(Settings(home=folder)) as db:
        books = await db.create_books("Benchmark")
        async with db.write(books.id) as tx:
            await fill(tx, imported, waiting, decided)
        print(f"{imported:,} imported, {waiting:,} open, {decided:,} decided. Median CPU time of 15:")
        for name, draw in screens(db, books.id).items():
            times = []
            for _ in range(15):
                start = time.process_time()
                await draw()
                times.append(time.process_time() - start)
            print(f"  {name:20} {statistics.median(times) * 1000:6.1f} ms")


def main() -> None:
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(measure(Path(folder), *size))


if __name__ == "__main__":
    main()
