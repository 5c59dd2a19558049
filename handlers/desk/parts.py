"""What the use cases work with, and the follow-up jobs that they ask for."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from bot.domain.audit import Event
from bot.domain.base import Refusal
from bot.domain.policy import Person
from storage.database import Database
from storage.transaction import Job, Tx

if TYPE_CHECKING:
    from bot.advisor.client import Advisor
    from bot.memory.bank import Banks
    from bot.reading.reader import Reader

# Takes a bill's id and the version to decide.
DECIDE = Job("decide")
# Takes a bill's id.
SHOW_BILL = Job("show_bill")
# Takes a vendor's id.
REMEMBER = Job("remember", queue="memory")


@dataclass
class Desk:
    db: Database
    banks: "Banks"
    reader: "Reader"
    advisor: "Advisor | None"
    sending: WeakValueDictionary[tuple[str, str | None], asyncio.Lock] = field(default_factory=WeakValueDictionary)


@asynccontextmanager
async def acting(
    db: Database, books_id: str, by: Person, attempt: str, bill_id: str | None = None
) -> AsyncIterator[Tx]:
    """A write on a person's behalf. A refusal undoes it, and is itself logged."""
    try:
        async with db.write(books_id) as tx:
            yield tx
    except Refusal as refusal:
        async with db.write(books_id) as tx:
            tx.audit.add(Event.REFUSED, f"Refused to {attempt}: {refusal}", by=by, bill=await tx.bills.get(bill_id))
        raise
