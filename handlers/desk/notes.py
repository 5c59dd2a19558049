"""Notes: what people say about an invoice or a vendor without giving a verdict."""

import re
from collections.abc import Sequence

from bot.authority import authorities, require_approver, require_insider
from bot.domain.audit import Event
from bot.domain.base import Refusal, Value
from bot.domain.bill import Bill, Status
from bot.domain.keys import number_key
from bot.domain.masking import mask_accounts
from bot.domain.memory import Memory, MemoryKind, News, Voice
from bot.domain.policy import Person
from bot.domain.rule import Rule, RuleState, Terms
from bot.domain.vendor import Vendor
from handlers.desk.bills import reconsider_waiting
from handlers.desk.learning import make_rule, rule_stated
from handlers.desk.parts import SHOW_BILL, Desk, acting
from handlers.desk.remembering import remember
from handlers.desk.vendors import known_vendor
from storage.transaction import Tx

LONGEST_NOTE = 2500


class Said(Value):
    """A message as it now stands. Empty text means that it was deleted."""

    message: str
    # Later versions of one message sort later.
    revision: str = "0"
    text: str
    by: Person
    link: str | None = None


class Noted(Value):
    note: Memory
    vendor: str
    # The rule that the note seems to state, to offer to its author.
    offer: Terms | None = None


async def note_in_thread(desk: Desk, books_id: str, bill_ids: Sequence[str], said: Said) -> list[Noted]:
    """Keep, change or withdraw a thread reply. Returns the notes that it made or changed."""
    async with desk.db.write(books_id) as tx:
        earlier = await tx.memories.from_message(said.message)
        if said.by.outsider or any(note.revision >= said.revision for note in earlier):
            return []
        meant = _meant(await tx.bills.many(bill_ids), said.text)
        for bill in meant:
            if bill.status in (Status.RECEIVED, Status.REVIEW, Status.HELD):
                tx.later(SHOW_BILL, bill.id)
                if said.text and not bill.needs_person:
                    await tx.bills.put(bill.but(needs_person=f"{said.by.name} wrote in its thread."))
        bills = {bill.vendor_id: bill for bill in meant if bill.vendor_id}
        for note in earlier:
            if not said.text or note.vendor_id not in bills:
                await _withdraw(tx, note, said)
        noted = []
        for vendor in await tx.vendors.many(bills):
            note = await record_note(tx, vendor, said, bills[vendor.id])
            if not note.withdrawn:
                noted.append((Noted(note=note, vendor=vendor.name), bills[vendor.id]))
        home = tx.policy.currency
    return [await _with_offer(desk, each, bill, bill.document.currency or home) for each, bill in noted]


async def note_on_vendor(desk: Desk, books_id: str, vendor_name: str, said: Said) -> Noted:
    async with acting(desk.db, books_id, said.by, "record a note") as tx:
        require_insider(said.by)
        vendor = await known_vendor(tx, vendor_name)
        noted = Noted(note=await record_note(tx, vendor, said), vendor=vendor.name)
        currency = vendor.profile.currency or tx.policy.currency
    return await _with_offer(desk, noted, None, currency)


async def record_note(tx: Tx, vendor: Vendor, said: Said, bill: Bill | None = None) -> Memory:
    """An approver's note may be news, so it holds back the vendor's automatic decisions until it is answered."""
    approver = any(standing.person_id == said.by.id for standing in authorities(tx.policy, tx.today))
    numbers = [n for n in (bill.document.number, bill.document.po_number) if n] if bill else []
    text = mask_accounts(said.text.strip(), keep=numbers)[:LONGEST_NOTE]
    about = f" on {bill.title}" if bill else ""
    note = Memory(
        id=f"note-{said.message}-{vendor.id}",
        vendor_id=vendor.id,
        kind=MemoryKind.NOTE,
        voice=Voice.APPROVER if approver else Voice.COLLEAGUE,
        author_id=said.by.id,
        author=said.by.name,
        date=tx.today,
        summary=f'{said.by.name} noted{about}: "{text}"',
        detail=f'{said.by.name} noted{about}, about {vendor.name}: "{text}"',
        note=text,
        link=said.link,
        bill_id=bill.id if bill else None,
        news=News.OPEN if approver and text else News.NONE,
        message=said.message,
        revision=said.revision,
        withdrawn=not text,
    )
    await remember(tx, note)
    if not text:
        return note
    tx.audit.add(Event.NOTE, f"Noted about {vendor.name}: {text}", by=said.by, bill=bill, memory_id=note.id)
    if approver:
        rules = await tx.rules.of_vendor(vendor.id)
        await tx.rules.put(
            *(r.but(questioned_by=note.id) for r in rules if r.state is RuleState.ACTIVE and not r.questioned_by)
        )
    return note


async def just_a_comment(desk: Desk, books_id: str, note_id: str, revision: str, by: Person) -> None:
    async with acting(desk.db, books_id, by, "lift a note") as tx:
        note = await _unchanged(tx, note_id, revision)
        if note.author_id != by.id:
            raise Refusal(f"Only {note.author}, who wrote the note, can say that it is just a comment.")
        require_insider(by)
        await _lift(tx, note)
        tx.audit.add(Event.NOTE, f"Said that a note is just a comment: {note.note}", by=by, memory_id=note.id)


async def accept_offer(desk: Desk, books_id: str, memory_id: str, revision: str, terms: Terms, by: Person) -> Rule:
    """Make the rule that was offered for a note, or after several like verdicts."""
    async with acting(desk.db, books_id, by, "make a rule") as tx:
        require_approver(tx.policy, by, tx.today)
        source = await _unchanged(tx, memory_id, revision)
        if source.voice is not Voice.APPROVER:
            raise Refusal("A rule cannot come from the note of someone who cannot approve.")
        if not await tx.first_time(f"offer {memory_id} {revision} {terms.kind}"):
            raise Refusal("That rule has already been made.")
        if source.news is not News.NONE:
            await _lift(tx, source)
        return await make_rule(tx, source.vendor_id, terms, by, source)


def _meant(bills: Sequence[Bill], text: str) -> Sequence[Bill]:
    """In a thread of several invoices, a reply is about those that it names, or else about them all."""
    numbers, words = {number_key(word) for word in text.split()}, set(_words(text))
    by_number = [bill for bill in bills if bill.document.number and number_key(bill.document.number) in numbers]
    by_vendor = [bill for bill in bills if words & set(_words(bill.document.vendor or "")[:1])]
    return by_number or by_vendor or bills


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w{3,}", text.casefold()) if word != "the"]


async def _with_offer(desk: Desk, noted: Noted, bill: Bill | None, currency: str | None) -> Noted:
    if noted.note.voice is not Voice.APPROVER or currency is None:
        return noted
    return noted.but(offer=await rule_stated(desk, noted.note.note, bill.findings if bill else (), currency))


async def _unchanged(tx: Tx, memory_id: str, revision: str) -> Memory:
    memory = await tx.memories.require(memory_id)
    if memory.withdrawn or memory.revision != revision:
        raise Refusal("That note has been edited or deleted since, so this changed nothing.")
    return memory


async def _withdraw(tx: Tx, note: Memory, said: Said) -> None:
    if not note.withdrawn:
        await _lift(tx, note)
        emptied = note.but(withdrawn=True, news=News.NONE, summary="", detail="", note="", revision=said.revision)
        await remember(tx, emptied)
        tx.audit.add(Event.NOTE, "Deleted a note", by=said.by, bill=await tx.bills.get(note.bill_id), memory_id=note.id)


async def _lift(tx: Tx, note: Memory) -> None:
    """The note restrains nothing any more. A rule that it questioned passes to the next note that still does."""
    await tx.memories.put(note.but(news=News.NONE))
    others = [n for n in await tx.memories.latest(note.vendor_id, MemoryKind.NOTE, 100) if n.news is not News.NONE]
    for rule in await tx.rules.of_vendor(note.vendor_id):
        if rule.questioned_by == note.id:
            later = next((other.id for other in others if other.date >= rule.confirmed), None)
            await tx.rules.put(rule.but(questioned_by=later))
    await reconsider_waiting(tx, note.vendor_id)
