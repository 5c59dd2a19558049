"""A vendor's brief: facts from the record, notes from memory, and a model's narrative if there is one."""

import asyncio
import datetime as dt
from collections.abc import Sequence

from bot.advisor.sourcing import NARRATIVE
from bot.domain.audit import Event
from bot.domain.base import Refusal
from bot.domain.brief import LONGEST_QUESTION, Brief, Fact, VendorFile
from bot.domain.memory import Memory, MemoryKind
from bot.domain.policy import Person
from bot.domain.vendor import Vendor
from bot.memory.meaning import cosines
from bot.sourcing.brief import FACTS_SHOWN, brief, remembered
from bot.sourcing.excuses import to_compare
from handlers.desk.choices import DELIVERIES_WEIGHED, open_quotes
from handlers.desk.experience import Search, in_words, recall
from handlers.desk.parts import Desk
from handlers.desk.suppliers import starting_with
from handlers.desk.vendors import suggestions
from storage.sourcing import Briefs, Choices, Deals, Deliveries, VendorBills, words_on
from storage.transaction import Job, Tx

# Takes a brief's id and, to share it, a channel and the sharer's name.
SHOW_BRIEF = Job("show_brief")

BRIEFS_KEPT = dt.timedelta(days=2)
# In words.
LONGEST_NAME = 12
BILLS_FOR_NORMAL = 24
ANSWERS = 4
PICKER_SIZE = 100
_SAID_BY_PEOPLE = (MemoryKind.VERDICT, MemoryKind.NOTE)
_EXPERIENCE = [kind for kind in MemoryKind if kind is not MemoryKind.ANALYSIS]


async def vendor_in(tx: Tx, typed: str) -> tuple[Vendor, str] | None:
    """The vendor that the text starts with, and the question that follows. None when a person should pick."""
    for opening, question in _openings(typed):
        if vendor := await tx.vendors.named(opening):
            return vendor, question
    fitting, question = await _fitting(tx, typed)
    # "Deccan" will do for "Deccan Office Supplies" if no other name starts so, but "Deccan Motors" is someone else.
    if len(fitting) == 1 and (not question or question.endswith("?") or len(question.split()) > 2):
        return await tx.vendors.require(next(iter(fitting))), question
    return None


async def candidates(tx: Tx, typed: str) -> tuple[dict[str, str], str]:
    """Names by id for a person to pick from, the likeliest first, and the question if one was asked."""
    fitting, question = await _fitting(tx, typed)
    names = fitting | await suggestions(tx, typed) | await suggestions(tx, "")
    if not names:
        raise Refusal("These books have no vendors yet. Drop an invoice or a quote in the channel to begin.")
    return dict(list(names.items())[:PICKER_SIZE]), question if question.endswith("?") else ""


async def _fitting(tx: Tx, typed: str) -> tuple[dict[str, str], str]:
    names = await tx.vendors.names()
    for opening, question in _openings(typed):
        if fitting := starting_with(names, opening):
            return fitting, question
    return {}, ""


def _openings(typed: str) -> list[tuple[str, str]]:
    """Each way to split the text into a name and a question, the longest name first."""
    words = typed.split()
    ends = [n for n in range(min(len(words), LONGEST_NAME), 0, -1) if words[n - 1].casefold() != "and"]
    return [(" ".join(words[:n]), " ".join(words[n:])) for n in ends]


async def share(desk: Desk, books_id: str, brief_id: str, channel: str, by: Person) -> None:
    async with desk.db.write(books_id) as tx:
        brief = await Briefs(tx).get(brief_id)
        if brief is None:
            raise Refusal("That brief is too old to share. Ask for it again.")
        if await tx.first_time(f"share {brief.id} {channel}"):
            tx.audit.add(Event.SOURCING, f"Shared the brief on {brief.vendor}", by=by, channel=channel)
        tx.later(SHOW_BRIEF, brief.id, channel, by.name)


async def drop_old_briefs(desk: Desk, books_id: str) -> None:
    async with desk.db.write(books_id) as tx:
        await Briefs(tx).drop_before(tx.today - BRIEFS_KEPT)


async def vendor_brief(desk: Desk, books_id: str, vendor_id: str, question: str = "") -> Brief:
    question = " ".join(question.split())[:LONGEST_QUESTION]
    searches = [
        Search("what to watch for, what was agreed and what has changed", vendor_id, _SAID_BY_PEOPLE),
        Search(question or "what went wrong, and what was learned", vendor_id, _EXPERIENCE, limit=2 * ANSWERS),
    ]
    hits, file = await asyncio.gather(recall(desk, books_id, searches), _on_record(desk, books_id, vendor_id))
    notes, answers = hits or ([], [])
    # Recall finds the notes that matter, however old. The record adds the latest, so that news is never missed.
    facts = brief(file.but(notes=tuple({note.id: note for note in (*notes, *file.notes) if note.note}.values())))
    told = [f"The vendor is {facts.vendor}.", *facts.headlines, *(f.text for s in facts.sections for f in s.facts[:3])]
    return facts.but(
        question=question,
        answers=_answers(answers) if question else (),
        narrative=await in_words(desk, books_id, vendor_id, NARRATIVE, told, answers, question)
        if answers
        else facts.narrative,
        memory_reachable=hits is not None,
    )


def _answers(recalled: Sequence[Memory]) -> tuple[Fact, ...]:
    """The best few, newest first since later words override earlier ones. A note and its rule are one answer."""
    distinct: dict[tuple[dt.date, str], Memory] = {}
    for memory in recalled:
        distinct.setdefault((memory.date, memory.note or memory.summary), memory)
    best = list(distinct.values())[:ANSWERS]
    return tuple(remembered(memory) for memory in sorted(best, key=lambda memory: memory.date, reverse=True))


async def _on_record(desk: Desk, books_id: str, vendor_id: str) -> VendorFile:
    async with desk.db.read(books_id) as tx:
        file = await _file(tx, vendor_id)
    return file.but(cosines=await cosines(to_compare(file.deliveries)))


async def _file(tx: Tx, vendor_id: str) -> VendorFile:
    bills, rules = VendorBills(tx, vendor_id), await tx.rules.of_vendor(vendor_id)
    spend = await bills.spend()
    latest = [memory for kind in _SAID_BY_PEOPLE for memory in await tx.memories.latest(vendor_id, kind, 2)]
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
        open_count=await bills.open_count(),
        open_totals=await bills.open_totals(),
        open_quotes=await open_quotes(tx, vendor_id),
        awaited=[c for c in await Choices(tx).awaited() if c.pick and c.pick.offer.vendor_id == vendor_id],
        rules=rules,
        rule_memories=(*await tx.memories.many(sources), *endings),
        notes=(*latest, *await tx.memories.open_notes(vendor_id)),
        deliveries=await Deliveries(tx).latest(vendor_id, DELIVERIES_WEIGHED),
        deals=await Deals(tx).of_vendor(vendor_id),
    )
