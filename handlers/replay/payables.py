"""Playing a history's invoices, and what they are checked against, through the desk's use cases."""

from bot.domain.base import new_id
from bot.domain.bill import Bill, Origin
from bot.domain.outcome import Outcome
from bot.domain.submission import Submission
from bot.domain.vendor import Order, Profile, Receipt
from handlers.desk import intake, learning, notes, orders, policies, vendors, verdicts
from handlers.replay.events import (
    Event,
    InvoiceEvent,
    NoteEvent,
    OrderEvent,
    PolicyEvent,
    ReceiptEvent,
    Review,
    VendorEvent,
)
from handlers.replay.results import Result
from handlers.replay.stage import Stage


class Payables:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._desk, self._books, self._reviewer = stage.desk, stage.books.id, stage.reviewer
        # The history's id of each bill, by ours.
        self._ids: dict[str, str] = {}
        # Invoices that went to a person only because Hindsight was too slow.
        self.unrecalled = 0

    async def play(self, event: Event) -> Result | None:
        desk, books, reviewer = self._desk, self._books, self._reviewer
        match event:
            case InvoiceEvent():
                return await self._invoice(event)
            case PolicyEvent():
                await policies.set_up(
                    desk, books, reviewer, companies=(), tax_ids=(), approvers=[reviewer], **event.model_dump()
                )
            case VendorEvent():
                profile = Profile(**event.model_dump(exclude={"name"}))
                await vendors.edit_profile(desk, books, event.name, profile, reviewer)
            case OrderEvent():
                lines = tuple(line.line for line in event.lines)
                order = Order(vendor_id="", lines=lines, **event.model_dump(exclude={"vendor", "lines"}))
                await orders.enter_order(desk, books, event.vendor, order, reviewer)
            case ReceiptEvent():
                lines = tuple(line.line for line in event.lines)
                receipt = Receipt(id=new_id(), po_number=event.po_number, date=event.date, lines=lines)
                await orders.enter_receipt(desk, books, receipt, reviewer)
            case NoteEvent() if self._stage.has_memory:
                async with desk.db.write(books) as tx:
                    said = notes.Said(message=new_id(), text=event.text, by=reviewer)
                    await notes.record_note(tx, await vendors.identify(tx, event.vendor), said)
        await self._stage.work()
        return None

    async def bill(self, event_id: str) -> Bill:
        """The invoice of that id as it now stands."""
        return await self._load(next(ours for ours, theirs in self._ids.items() if theirs == event_id))

    async def _invoice(self, event: InvoiceEvent) -> Result:
        async with self._desk.db.write(self._books) as tx:
            bill = await intake.enter_bill(tx, event.document, Submission(key=event.id), Origin.FILE)
        self._ids[bill.id] = event.id
        await self._stage.work()
        bill = await self._load(bill.id)
        decision = bill.decision
        if decision is None:
            raise RuntimeError(f"invoice {event.id} was left undecided")
        self.unrecalled += not decision.memory_reachable
        if decision.outcome != event.review.verdict:
            await self._answer(bill, event.review)
        return Result(
            id=event.id,
            decision=decision.outcome,
            cites=tuple(self._ids[cited] for cited in decision.cited_bills),
            findings=tuple(finding.kind for finding in decision.findings),
            reason=" ".join([*(finding.text for finding in decision.findings), decision.reason]),
            verdict=Outcome(event.review.verdict),
            received=event.received,
            vendor=event.vendor,
            number=event.number,
            total=str(bill.document.gross),
        )

    async def _answer(self, bill: Bill, review: Review) -> None:
        """The verdict stands for every sign-off that is needed, and accepts a rule just as it is proposed."""
        desk, books, reviewer = self._desk, self._books, self._reviewer
        outcome, teach = Outcome(review.verdict), review.teach and self._stage.has_memory
        if outcome is Outcome.APPROVE and bill.needs_call_back:
            bill = await verdicts.record_call_back(desk, books, bill.id, bill.version, "as the history says", reviewer)
        terms = await learning.proposal(desk, books, bill.id, outcome, review.note) if teach else ()
        answer = verdicts.Answer(outcome=outcome, note=review.note, teach=teach, terms=terms)
        await verdicts.give_verdict(desk, books, bill.id, bill.version, answer, reviewer)
        await self._stage.work()

    async def _load(self, bill_id: str) -> Bill:
        async with self._desk.db.read(self._books) as tx:
            return await tx.bills.require(bill_id)
