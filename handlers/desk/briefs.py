"""A vendor's brief: facts from the record, notes from memory, and a model's narrative if there is one."""

from collections.abc import Sequence

from bot.advisor.sourcing import NARRATIVE
from bot.domain.brief import Brief, VendorFile
from bot.domain.keys import name_words
from bot.domain.memory import Memory, MemoryKind
from bot.domain.vendor import Vendor
from bot.sourcing.brief import FACTS_SHOWN, brief, remembered
from handlers.desk.choices import DELIVERIES_WEIGHED, open_quotes
from handlers.desk.experience import Search, in_words, recall
from handlers.desk.parts import Desk
from storage.sourcing import Choices, Deals, Deliveries, VendorBills, words_on
from storage.transaction import Tx

LONGEST_QUESTION = 300
# In words.
LONGEST_NAME = 12
BILLS_FOR_NORMAL = 24
ANSWERS = 4
_SAID_BY_PEOPLE = (MemoryKind.VERDICT, MemoryKind.NOTE)
_EXPERIENCE = [kind for kind in MemoryKind if kind is not MemoryKind.ANALYSIS]


async def vendor_in(tx: Tx, typed: str) -> tuple[Vendor, str] | None:
    """The vendor that the text starts with, and the question that follows. None when a person should pick."""
    words = typed.split()
    openings = [(" ".join(words[:n]), " ".join(words[n:])) for n in range(min(len(words), LONGEST_NAME), 0, -1)]
    names = {id: name_words(name) for id, name in (await tx.vendors.names()).items()}
    for opening, question in openings:
        start = name_words(opening)
        # "Deccan" will do for "Deccan Office Supplies", so long as no other name starts that way.
        fitting = [id for id, name in names.items() if name[: len(start)] == start]
        if vendor := await tx.vendors.named(opening):
            return vendor, question
        if fitting:
            # In "Deccan Motors", the second word may be the name of a vendor that we do not have.
            is_question = not question or question.endswith("?") or len(question.split()) > 2
            return (await tx.vendors.require(fitting[0]), question) if len(fitting) == 1 and is_question else None
    return None


async def vendor_brief(desk: Desk, books_id: str, vendor_id: str, question: str = "") -> Brief:
    question = " ".join(question.split())[:LONGEST_QUESTION]
    searches = [
        Search("what to watch for, what was agreed and what has changed", vendor_id, _SAID_BY_PEOPLE),
        Search(question or "what went wrong, and what was learned", vendor_id, _EXPERIENCE, limit=2 * ANSWERS),
    ]
    hits = await recall(desk, books_id, searches)
    notes, answers = hits or ([], [])
    async with desk.db.read(books_id) as tx:
        file = await _file(tx, vendor_id, notes)
    facts = brief(file)
    told = [f"The vendor is {facts.vendor}.", *facts.headlines, *(f.text for s in facts.sections for f in s.facts[:3])]
    return facts.but(
        question=question,
        answers=tuple(map(remembered, answers[:ANSWERS])) if question else (),
        narrative=await in_words(desk, books_id, vendor_id, NARRATIVE, told, answers, question)
        if answers
        else facts.narrative,
        memory_reachable=hits is not None,
    )


async def _file(tx: Tx, vendor_id: str, recalled: Sequence[Memory]) -> VendorFile:
    bills, rules = VendorBills(tx, vendor_id), await tx.rules.of_vendor(vendor_id)
    spend = await bills.spend()
    # Recall finds the notes that matter, however old. The record adds the latest, so that news is never missed.
    latest = [memory for kind in _SAID_BY_PEOPLE for memory in await tx.memories.latest(vendor_id, kind, 2)]
    notes = {note.id: note for note in (*recalled, *latest, *await tx.memories.open_notes(vendor_id)) if note.note}
    sources = [id for rule in rules for id in (*rule.sources[:1], rule.questioned_by) if id]
    endings = await words_on(tx, vendor_id, {rule.ended for rule in rules if rule.ended})
    return VendorFile(
        vendor=await tx.vendors.require(vendor_id),
        today=tx.today,
        home_currency=tx.policy.currency,
        spend=spend,
        rates=[
            rate for code in {month.total.currency for month in spend} if (rate := await tx.rates.on(code, tx.today))
        ],
        accepted=await bills.latest_accepted(BILLS_FOR_NORMAL),
        open_bills=await bills.oldest_open(FACTS_SHOWN),
        open_totals=await bills.open_totals(),
        open_quotes=await open_quotes(tx, vendor_id),
        awaited=[c for c in await Choices(tx).awaited() if c.pick and c.pick.offer.vendor_id == vendor_id],
        rules=rules,
        rule_memories=(*await tx.memories.many(sources), *endings),
        notes=notes.values(),
        deliveries=await Deliveries(tx).latest(vendor_id, DELIVERIES_WEIGHED),
        deals=await Deals(tx).of_vendor(vendor_id),
    )
