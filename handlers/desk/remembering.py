"""Keeping Hindsight in step with the record, and asking it."""

import asyncio
from collections.abc import Callable, Sequence

from bot.domain.dossier import Dossier
from bot.domain.finding import Examination
from bot.domain.memory import Memory, MemoryKind, Recall, Voice, tag
from bot.memory.bank import MemoryDown
from bot.review.decide import precedent_tags, recall_query
from handlers.desk.parts import REMEMBER, SHOW_BILL, Desk
from storage.transaction import Tx

BATCH = 32
# A card waits this long for the vendor's latest verdicts to reach Hindsight.
CATCH_UP_SECONDS = 5
# The bot's own analyses are never precedent, and would slow a busy vendor's recall with every bill.
_PEOPLE = (tag("by", Voice.APPROVER), tag("by", Voice.COLLEAGUE))


async def remember(tx: Tx, *memories: Memory) -> None:
    """Record memories now; Hindsight is given them as soon as the transaction has committed."""
    await tx.memories.put(*memories)
    for memory in memories:
        tx.later(REMEMBER, memory.vendor_id)


async def send_memories(desk: Desk, books_id: str, vendor_id: str | None = None) -> int:
    """Give Hindsight one batch of what it lacks, and return its size. A bank that is down loses nothing."""
    async with desk.db.read(books_id) as tx:
        unsent = await tx.memories.unsent(BATCH, vendor_id)
    if not unsent:
        return 0
    if kept := [memory for memory in unsent.values() if not memory.withdrawn]:
        await desk.banks.retain(books_id, kept)
    for memory in unsent.values():
        if memory.withdrawn:
            await desk.banks.forget(books_id, memory.id)
    async with desk.db.write(books_id) as tx:
        await tx.memories.sent(unsent)
        for memory in unsent.values():
            if memory.kind is MemoryKind.VERDICT and memory.bill_id and (tx.today - memory.date).days < 7:
                tx.later(SHOW_BILL, memory.bill_id)
    return len(unsent)


async def send_all(
    desk: Desk, books_id: str, vendor_id: str | None = None, progress: Callable[[int], object] = lambda _sent: None
) -> None:
    """One sender a vendor at a time: Hindsight keeps any one of several concurrent writes to a memory."""
    async with desk.sending.setdefault((books_id, vendor_id), asyncio.Lock()):
        sent = BATCH
        while sent == BATCH:
            sent = await send_memories(desk, books_id, vendor_id)
            progress(sent)


async def start_rebuild(desk: Desk, books_id: str) -> int:
    """Empty the bank and mark every memory as unsent. Returns how many `send_all` then has to send."""
    await desk.banks.empty(books_id)
    async with desk.db.write(books_id) as tx:
        await tx.memories.send_all_again()
        return await tx.memories.count_unsent()


async def recall_ids(
    desk: Desk, books_id: str, dossier: Dossier, examination: Examination, *, behind: bool
) -> list[str] | None:
    """Reviewers' decisions on these findings, then general experience. None when Hindsight cannot be reached.

    `behind` says that Hindsight still lacks something that people have said of this vendor.
    """
    if dossier.vendor is None:
        return []
    vendor, query = tag("vendor", dossier.vendor.id), recall_query(dossier, examination)
    wanted = precedent_tags(dossier, examination)
    try:
        if behind:
            async with asyncio.timeout(CATCH_UP_SECONDS):
                await send_all(desk, books_id, dossier.vendor.id)
        precedents, general = await asyncio.gather(
            desk.banks.recall(books_id, query, tags=[vendor, tag("by", Voice.APPROVER)], any_of=wanted),
            desk.banks.recall(books_id, query, tags=[vendor], any_of=_PEOPLE, limit=8),
        )
    except (MemoryDown, TimeoutError):
        return None
    return list(dict.fromkeys([*precedents, *general]))


async def joined(tx: Tx, ids: Sequence[str] | None, vendor_id: str | None) -> Recall:
    """A hit counts only as our own record now has it, and only for the vendor that was asked about."""
    if ids is None:
        return Recall(reachable=False)
    memories = await tx.memories.many(ids)
    return Recall(memories=tuple(m for m in memories if m.vendor_id == vendor_id and not m.withdrawn))
