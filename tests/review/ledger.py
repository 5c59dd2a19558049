"""Books on the real desk, with a real database and a real Hindsight, driven by the events of a history."""

import datetime as dt
from decimal import Decimal
from itertools import count

from bot.domain.base import new_id
from handlers.desk import notes
from handlers.replay.events import EVENTS
from handlers.replay.payables import Payables
from handlers.replay.stage import Stage


def says(verdict, note="", *, teach=False):
    return {"verdict": verdict, "note": note, "teach": teach}


class Ledger:
    def __init__(self, stage: Stage):
        self.stage, self.desk, self.books, self.reviewer = stage, stage.desk, stage.books.id, stage.reviewer
        self._payables, self._numbers = Payables(stage), count(4301)
        stage.clock.today = dt.date(2026, 1, 5)

    @property
    def today(self):
        return self.stage.clock.today

    def days_pass(self, days):
        self.stage.clock.today += dt.timedelta(days=days)

    async def happens(self, type, **fields):
        return await self._payables.play(EVENTS[type].model_validate({"date": self.today} | fields))

    async def order(self, vendor, quantity=100, price=1000, *, received=True):
        number = f"PO-{next(self._numbers)}"
        lines = [{"item": "Pallets", "quantity": quantity, "unit_price": price}]
        await self.happens("purchase_order", number=number, vendor=vendor, currency="INR", lines=lines)
        if received:
            await self.receipt(number, quantity)
        return number

    async def receipt(self, order, quantity=100):
        await self.happens("receipt", po_number=order, lines=[{"item": "Pallets", "quantity": quantity}])

    async def invoice(self, vendor, review=None, *, quantity=100, price=1000, after=20, **fields):
        """It arrives some days after the last. Returns the bot's first decision; the reviewer then has their say."""
        self.days_pass(after)
        usual = {
            "id": new_id(),
            "received": self.today,
            "vendor": vendor,
            "number": f"N-{next(self._numbers)}",
            "currency": "INR",
            "lines": [{"item": "Pallet", "quantity": quantity, "unit_price": price}],
            "total": quantity * Decimal(price) + fields.get("shipping", 0),
            "review": review or says("approve"),
        }
        return await self.happens("invoice", **usual | fields)

    async def ordered_invoice(self, vendor, review=None, **fields):
        """Against a fresh order for 100 at 1,000.00, all received."""
        return await self.invoice(vendor, review, po_number=await self.order(vendor), **fields)

    async def note(self, vendor, text):
        said = notes.Said(message=new_id(), text=text, by=self.reviewer)
        return await notes.note_on_vendor(self.desk, self.books, vendor, said)

    async def now(self, result):
        """The bill as it stands."""
        await self.stage.work()
        return await self._payables.bill(result.id)
