"""Three real servers on one PostgreSQL. Each bill comes twice at once, one server is killed, and connections are cut.

COUNTERSIGN_TEST_DATABASE_URL=postgresql://USER@HOST/postgres python -m benchmarks.workers [--bills 40]

It exits with 1 unless every upload ends in one card, and exactly one copy of each bill is approved.
"""

import argparse
import asyncio
import sys
import time
from collections import Counter

from benchmarks.rig import Rig, invoice, open_rig
from bot.domain.bill import Status
from handlers.demo.papers import invoice_pdf
from handlers.jobs.queue import RUNNING, DurableQueue
from storage import operations

VENDORS = 5


async def jobs_held(rig: Rig, worker: str) -> int:
    assert isinstance(rig.db.queue, DurableQueue)
    async with rig.db.reading() as connection:
        return sum(run.worker == worker for run in await rig.db.queue.runs(connection, [RUNNING]))


async def cut_connections(rig: Rig) -> None:
    """As a failover does, but to the rig's own database only."""
    others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    async with rig.db.reading() as connection:
        await connection.exec_driver_sql(f"SELECT pg_terminate_backend(pid) {others}")


async def main(bills: int) -> int:
    async with open_rig(patience=10, timeout=400) as rig:
        if rig.db.is_sqlite:
            sys.exit("Set COUNTERSIGN_TEST_DATABASE_URL to a PostgreSQL server on which a database may be made.")
        servers = [await rig.serve(wait=False) for _ in range(3)]
        await asyncio.gather(*(server.listening() for server in servers))
        await rig.set_up()
        # With a precedent, the bot would approve either copy by itself.
        await asyncio.gather(*(rig.approve(invoice(serial, VENDORS)) for serial in range(VENDORS)))
        documents = [invoice(VENDORS + serial, VENDORS) for serial in range(bills)]
        # Every other second copy differs in its bytes, as a bill that was printed twice does.
        pdfs = [invoice_pdf(document) for document in documents]
        copies = [
            rig.upload(document, pdf + b"\n" * (copy * (place % 2)))
            for place, (document, pdf) in enumerate(zip(documents, pdfs, strict=True))
            for copy in (0, 1)
        ]
        uploads, victim = await asyncio.gather(*copies), servers[0].logged("worker")

        async def is_busy() -> bool:
            return any(upload.answers for upload in uploads) and await jobs_held(rig, victim) > 0

        await rig.slack.until(is_busy, "the first worker to be busy")
        await servers[0].kill()
        await cut_connections(rig)
        killed, held = time.monotonic(), await jobs_held(rig, victim)
        while time.monotonic() - killed < 400 and await rig.waiting_jobs():  # noqa: ASYNC110
            await asyncio.sleep(1)
        seconds = time.monotonic() - killed
        print(f"{len(uploads)} uploads. The killed worker held {held} jobs, and all was done {seconds:.0f} s later.")

        entered = await rig.bills()
        approved = Counter(bill.document.number for bill in entered if bill.status is Status.APPROVED)
        print(", ".join(f"{count} {status}" for status, count in Counter(bill.status for bill in entered).items()))
        faults = {
            "uploads without a card": sum(not upload.answers for upload in uploads),
            "cards doubled": sum(len(upload.answers) > 1 for upload in uploads),
            "bills lost or doubled": abs(len(entered) - len(uploads) - VENDORS),
            "bills undecided": sum(bill.status is Status.RECEIVED for bill in entered),
            "bills with both copies approved": sum(count > 1 for count in approved.values()),
            "bills with neither copy approved": sum(document.number not in approved for document in documents),
            "jobs unfinished or set aside": await rig.waiting_jobs() + len(await operations.all_failures(rig.db)),
        }
        for fault, count in faults.items():
            print(f"{count:5} {fault}")
        if any(faults.values()):
            print(servers[1].log.read_text()[-6000:])
        return int(any(faults.values()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--bills", type=int, default=40)
    raise SystemExit(asyncio.run(main(parser.parse_args().bills)))
