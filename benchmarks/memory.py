"""What a card's memory work costs as a bank grows: two recalls and a retain, on a scratch embedded Hindsight.

python benchmarks/memory.py [SIZE ...]
"""

import asyncio
import datetime as dt
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from bot.domain.memory import Memory, MemoryKind, Voice
from bot.memory.bank import Banks
from bot.memory.server import EmbeddedHindsight

VENDORS = 20
CARDS = 100
ITEMS = ["bearings", "copy paper", "pallet wrap", "freight", "cleaning", "toner", "steel rod", "cartons"]
chance = random.Random(1)


def a_memory(number: int) -> Memory:
    by_person = number % 7 == 0
    author = "Meera" if by_person else "Countersign"
    return Memory(
        id=f"m{number}",
        vendor_id=f"v{number % VENDORS}",
        kind=MemoryKind.VERDICT if by_person else MemoryKind.ANALYSIS,
        voice=Voice.APPROVER if by_person else Voice.BOT,
        author=author,
        date=dt.date(2025, 1, 1) + dt.timedelta(days=number % 700),
        summary=f"{author} approved bill A-{number} for ₹{chance.randrange(900_000):,}.00 of {chance.choice(ITEMS)}. "
        f"Freight was {chance.randrange(90) / 10}% of the order, and the lines matched the receipt.",
    )


async def card(banks: Banks, number: int) -> tuple[float, float]:
    memory = a_memory(number)
    vendor = memory.tags[:1]
    start = time.perf_counter()
    await asyncio.gather(
        banks.recall("books", memory.text, tags=vendor),
        banks.recall("books", "Freight outside the order", tags=[*vendor, "by:approver"], any_of=["kind:verdict"]),
    )
    recalled = time.perf_counter()
    await banks.retain("books", [memory])
    return recalled - start, time.perf_counter() - recalled


async def measure(banks: Banks, sizes: list[int]) -> None:
    stored = 0
    print("memories  batched retain  two recalls  one retain  cards a second, four at once")
    for size in sizes:
        start = time.perf_counter()
        await banks.retain("books", [a_memory(number) for number in range(stored, size)])
        batched = (time.perf_counter() - start) / (size - stored)
        timings = [await card(banks, size + number) for number in range(CARDS)]
        recalls, retain = (statistics.median(column) * 1000 for column in zip(*timings, strict=True))
        start = time.perf_counter()
        for first in range(size + CARDS, size + 2 * CARDS, 4):
            await asyncio.gather(*(card(banks, first + number) for number in range(4)))
        rate = CARDS / (time.perf_counter() - start)
        print(f"{size:8,}  {batched * 1000:11.1f} ms  {recalls:8.1f} ms  {retain:7.1f} ms  {rate:.1f}", flush=True)
        stored = size + 2 * CARDS


async def main(sizes: list[int]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        async with (
            EmbeddedHindsight(Path(folder), scratch=True) as server,
            Banks(server.url, server.api_key, exact=True) as banks,
        ):
            await measure(banks, sizes)


if __name__ == "__main__":
    asyncio.run(main([int(size) for size in sys.argv[1:]] or [1_000, 10_000]))
