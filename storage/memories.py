"""Our copy of everything that Hindsight is given, and what it has yet to be given."""

from typing import Any

import sqlalchemy as sa

from bot.domain.base import new_id
from bot.domain.memory import Memory, MemoryKind, News
from storage import tables
from storage.shelf import Shelf

_c = tables.memories.c


class Memories(Shelf[Memory]):
    table, model, noun = tables.memories, Memory, "note"

    def columns(self, value: Memory) -> dict[str, Any]:
        return {
            "id": value.id,
            "vendor_id": value.vendor_id,
            "kind": value.kind.value,
            "news": value.news.value,
            "date": value.date,
            "bill_id": value.bill_id,
            "message": value.message,
            "unsent": new_id(),
        }

    async def latest(self, vendor_id: str, kind: MemoryKind, limit: int) -> tuple[Memory, ...]:
        mine = (_c.vendor_id == vendor_id, _c.kind == kind.value)
        found = await self.where(*mine, by=[_c.date.desc(), _c.id.desc()], limit=limit)
        return tuple(memory for memory in found if not memory.withdrawn)

    async def open_notes(self, vendor_id: str | None = None) -> tuple[Memory, ...]:
        return await self.where(_c.news == News.OPEN.value, *([_c.vendor_id == vendor_id] if vendor_id else []))

    async def from_message(self, message: str) -> tuple[Memory, ...]:
        return await self.where(_c.message == message)

    async def on_bill(self, bill_id: str) -> tuple[Memory, ...]:
        return tuple(memory for memory in await self.where(_c.bill_id == bill_id) if not memory.withdrawn)

    async def unsent(self, limit: int, vendor_id: str | None = None) -> dict[str, Memory]:
        """By the mark that `sent` takes. For one vendor, only what a decision could rest on."""
        query = self.select(_c.unsent, _c.body).where(_c.unsent > "")
        if vendor_id:
            # The concatenation keeps the planner on the short list of unsent rows, not the vendor's whole history.
            query = query.where(_c.vendor_id + "" == vendor_id, _c.kind != MemoryKind.ANALYSIS.value)
        rows = await self.tx.execute(query.order_by(_c.unsent).limit(limit))
        return {row.unsent: Memory.model_validate_json(row.body) for row in rows}

    async def sent(self, batch: dict[str, Memory]) -> None:
        """A memory that changed meanwhile is marked again: our older copy may have overwritten the newer one."""
        current = {memory.id: memory for memory in await self.many([memory.id for memory in batch.values()])}
        await self._mark(None, _c.unsent.in_(batch))
        if outdated := [memory.id for memory in batch.values() if current.get(memory.id) != memory]:
            await self._mark(new_id() + _c.id, _c.id.in_(outdated))

    async def is_sent(self, memory_id: str) -> bool:
        return await self.exists(_c.id == memory_id, _c.unsent.is_(None))

    async def count_unsent(self) -> int:
        return await self.count(_c.unsent > "")

    async def send_all_again(self) -> None:
        await self._mark(new_id() + _c.id)

    async def _mark(self, unsent: Any, *conditions: sa.ColumnElement[bool]) -> None:
        update = self.table.update().where(_c.books_id == self.tx.books.id, *conditions)
        await self.tx.execute(update.values(unsent=unsent))
