"""Asking Hindsight about suppliers and products, and having a model put the answer into words."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from bot.advisor.sourcing import checked, reflect_query, word
from bot.domain.memory import Memory, MemoryKind, tag
from bot.domain.sourcing import Wording
from bot.memory.bank import MemoryDown, Reflection
from handlers.desk.parts import Desk
from handlers.desk.remembering import BATCH, CATCH_UP_SECONDS, joined, send_all

MOST_HITS = 1000


class Search(NamedTuple):
    """One recall. It is scoped by tags, never by words, and each hit is checked against the same scope."""

    query: str
    vendor_id: str | None = None
    kinds: Sequence[MemoryKind] = ()
    # With products, give one kind.
    product_ids: Sequence[str] = ()
    limit: int = 20

    def fits(self, memory: Memory) -> bool:
        return (
            not memory.withdrawn
            and self.vendor_id in (None, memory.vendor_id)
            and (not self.kinds or memory.kind in self.kinds)
            and (not self.product_ids or not set(self.product_ids).isdisjoint(memory.product_ids))
        )


async def recall(desk: Desk, books_id: str, searches: Sequence[Search]) -> list[list[Memory]] | None:
    """The hits of each search as our own record has them, best fit first. None when Hindsight cannot be reached."""
    try:
        await _catch_up(desk, books_id, {search.vendor_id for search in searches if search.vendor_id})
        hits = await asyncio.gather(*(_ids(desk, books_id, search) for search in searches))
    except MemoryDown:
        return None
    async with desk.db.read(books_id) as tx:
        return [list(filter(s.fits, await tx.memories.many(ids))) for s, ids in zip(searches, hits, strict=True)]


async def _catch_up(desk: Desk, books_id: str, vendor_ids: Iterable[str]) -> None:
    """What was recorded a moment ago must count. The backlog of a large import is not waited for."""
    async with desk.db.read(books_id) as tx:
        backlog = await tx.memories.count_unsent()
    if 0 < backlog <= 2 * BATCH:
        with suppress(TimeoutError):
            async with asyncio.timeout(CATCH_UP_SECONDS):
                for vendor_id in (*vendor_ids, None):
                    await send_all(desk, books_id, vendor_id)


async def _ids(desk: Desk, books_id: str, search: Search) -> list[str]:
    tags = [tag("vendor", search.vendor_id)] if search.vendor_id else []
    any_of = [tag("kind", kind) for kind in search.kinds]
    if search.product_ids:
        tags, any_of = [*tags, *any_of], [tag("product", id) for id in search.product_ids]
    return await desk.banks.recall(books_id, search.query, tags=tags, any_of=any_of, limit=min(search.limit, MOST_HITS))


def has_model(desk: Desk) -> bool:
    return desk.banks.can_reflect or desk.advisor is not None


async def in_words(
    desk: Desk,
    books_id: str,
    vendor_id: str,
    task: str,
    facts: Sequence[str],
    memories: Sequence[Memory],
    question: str,
) -> Wording:
    """From Hindsight's reflect where it has a model; else from Groq; else nothing, and the facts stand alone."""
    wording = Wording()
    if desk.banks.can_reflect:
        wording = await _reflected(desk, books_id, vendor_id, task, facts, question)
    if not wording.text and desk.advisor and memories:
        wording = await word(desk.advisor, task, facts, memories, question)
    return wording


async def _reflected(
    desk: Desk, books_id: str, vendor_id: str, task: str, facts: Sequence[str], question: str
) -> Wording:
    tags, query = [tag("vendor", vendor_id)], reflect_query(task, facts, question)
    try:
        answer, observations = await asyncio.gather(
            desk.banks.reflect(books_id, query, tags=tags),
            desk.banks.observations(books_id, question or task, tags=tags, limit=2),
        )
    except MemoryDown as down:
        return Wording(credit=f"{down} The facts stand alone.")
    sources = await _sources(desk, books_id, vendor_id, answer)
    if not sources:
        return Wording(credit="Hindsight's words did not rest on our records of this vendor, so they are left out.")
    texts = [answer.text]
    for observation in observations:
        if more := await _sources(desk, books_id, vendor_id, observation):
            texts.append(observation.text)
            sources += [memory for memory in more if memory not in sources]
    return checked("\n".join(texts), "Hindsight", facts, sources)


async def _sources(desk: Desk, books_id: str, vendor_id: str, reflection: Reflection) -> list[Memory]:
    """None at all unless every one is a memory of this vendor that our record still holds."""
    async with desk.db.read(books_id) as tx:
        found = (await joined(tx, reflection.memory_ids, vendor_id)).memories
    return list(found) if len(found) == len(reflection.memory_ids) else []
