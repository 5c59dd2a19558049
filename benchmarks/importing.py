"""Time `countersign import` on generated past bills, and how long another process then waits to write.

python -m benchmarks.importing [--bills 10000 100000] [--xlsx]
"""

import argparse
import asyncio
import csv
import datetime as dt
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bot.domain.policy import Member, Policy
from handlers.app import open_record
from handlers.settings import Settings
from storage.database import Database

BILLS_A_VENDOR = 50


def rows(count: int) -> Iterator[list[object]]:
    chance = random.Random(count)
    yield ["Supplier", "Invoice No", "Invoice Date", "Due Date", "Description", "VAT", "Total", "Currency", "IBAN"]
    for number in range(count):
        vendor = chance.randrange(max(count // BILLS_A_VENDOR, 1))
        date = dt.date(2020, 1, 1) + dt.timedelta(days=chance.randrange(1800))
        total = round(chance.lognormvariate(6, 1), 2)
        due, account = date + dt.timedelta(days=30), f"DE89{vendor:018}"
        yield [
            f"Supplier {vendor} Ltd",
            f"INV-{number:06}",
            date,
            due,
            "Goods",
            round(total / 6, 2),
            total,
            "EUR",
            account,
        ]


def write(path: Path, count: int) -> None:
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows(count))
        return
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows(count):
        sheet.append(row)
    book.save(path)


def run_import(home: Path, path: Path) -> str:
    command = [Path(sys.executable).with_name("countersign"), "import", "bills", path, "--attest", "--yes"]
    started = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=home, env={"COUNTERSIGN_HOME": str(home)}, stdout=subprocess.PIPE, text=True
    )
    outcome = [line for line in process.stdout or () if " added" in line]
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("The import failed.")
    seconds, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return f"{seconds:.1f} s ({cpu:.1f} s of CPU), peak {usage.ru_maxrss / 1024:.0f} MB. {outcome[0].strip()}"


async def longest_wait(db: Database, books_id: str, importing: asyncio.Future[str]) -> float:
    """Write as a running bot does on each click, until the import is over."""
    longest = 0.0
    while not importing.done():
        started = time.perf_counter()
        async with db.write(books_id):
            longest = max(longest, time.perf_counter() - started)
        await asyncio.sleep(0.1)
    return longest


async def measure(home: Path, count: int, suffix: str) -> None:
    write(path := home / f"bills.{suffix}", count)
    async with open_record(Settings(home=home)) as db:
        books = await db.create_books("Benchmark")
        async with db.write(books.id) as tx:
            members = (Member(id="U1", name="Meera", approver=True),)
            await tx.save_books(books.but(policy=Policy(currency="EUR", members=members)))
        for attempt in ("first", "again"):
            importing = asyncio.ensure_future(asyncio.to_thread(run_import, home, path))
            wait = await longest_wait(db, books.id, importing)
            print(f"{count:,} bills, {suffix}, {attempt}: {await importing} Longest wait to write: {wait:.2f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bills", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--xlsx", action="store_true")
    args = parser.parse_args()
    for count in args.bills:
        with tempfile.TemporaryDirectory() as home:
            asyncio.run(measure(Path(home), count, "xlsx" if args.xlsx else "csv"))


if __name__ == "__main__":
    main()
