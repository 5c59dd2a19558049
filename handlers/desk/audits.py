"""Checking the audit log, and gathering what an auditor is shown."""

import datetime as dt
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from bot.domain.audit import Entry, Event
from bot.domain.base import Refusal
from bot.domain.bill import Bill
from bot.domain.decision import Decision, Verdict
from bot.domain.keys import name_key, number_stem, same_number
from bot.domain.policy import Authority, Books, Person, Policy
from bot.domain.rule import Rule, RuleState
from bot.ledger.cutoff import disagreement
from handlers.desk.imports import require_bookkeeper
from storage import ledger
from storage.database import Database
from storage.transaction import Tx

MOST_BILLS = 2000
MOST_MEGABYTES = 150
# What happens to the books as a whole, and belongs in a period's pack beside its bills.
_OF_THE_BOOKS = (Event.POLICY, Event.RULE, Event.REFUSED, Event.VENDOR, Event.RATE, Event.IMPORT, Event.EXPORT)


@dataclass(frozen=True)
class Seal:
    """The end of the log. Kept somewhere else, it shows later that nothing up to here was rewritten."""

    length: int
    head: str

    def __str__(self) -> str:
        return f"{self.length}:{self.head}"


@dataclass(frozen=True)
class Step:
    entry: Entry
    decision: Decision | None
    verdict: Verdict | None
    authority: Authority | None
    # The vendor's rules that were in force at that moment.
    rules: tuple[Rule, ...]


@dataclass(frozen=True)
class Case:
    bill: Bill
    steps: tuple[Step, ...]
    original: bytes | None

    @property
    def agrees_with_log(self) -> bool:
        return not self.steps or not disagreement(self.bill, self.steps[-1].entry)

    @property
    def original_is_intact(self) -> bool:
        """Against the hash that was logged when the bill came in, not the one that it is filed under."""
        logged = next((step.entry.detail.get("bill") for step in self.steps), None)
        return isinstance(logged, dict) and logged["file_hash"] == hashlib.sha256(self.original or b"").hexdigest()


@dataclass(frozen=True)
class Pack:
    books: Books
    subject: str
    by: Person
    at: dt.datetime
    seal: Seal
    # What is wrong with the log, if anything.
    fault: str
    cases: tuple[Case, ...]
    policies: tuple[tuple[Entry, Policy], ...]
    changes: tuple[Entry, ...]
    vendors: dict[str, str]


async def verify(db: Database, books_id: str, by: Person, earlier: str = "") -> Seal:
    """`earlier` is a seal from before: the chain alone cannot show that it was rebuilt from the start."""
    async with db.read(books_id) as tx:
        require_bookkeeper(tx.policy, by)
        await tx.audit.verify()
        if earlier:
            length, _, head = earlier.strip().partition(":")
            if not (length.isdecimal() and len(length) < 10 and head):
                raise Refusal(f"“{earlier}” is not a seal. One looks like 42:9f86d0…, with the whole hash.")
            if await ledger.entry_hash(tx, int(length)) != head.lower():
                raise Refusal(f"The log no longer matches that seal: it was rewritten at or before entry {length}.")
        return Seal(tx.audit.length, tx.audit.head)


async def for_bill(db: Database, books_id: str, number: str, by: Person, vendor: str = "") -> Pack:
    """Every bill of that number or id: an original and its rejected copy are best seen together."""
    async with db.read(books_id) as tx:
        require_bookkeeper(tx.policy, by)
        bills = await tx.bills.many([number]) or [
            bill
            for bill in await ledger.numbered(tx, number_stem(number))
            if same_number(bill.document.number or "", number)
            and (not vendor or name_key(vendor) == name_key(bill.document.vendor or ""))
        ]
        if not bills:
            raise Refusal(f"No bill {f'from {vendor} ' if vendor else ''}is numbered {number}.")
        vendors = {bill.vendor_id: bill.document.vendor or "an unread vendor" for bill in bills}
        if len(vendors) > 1:
            raise Refusal(f"Several vendors use the number {number}: {', '.join(vendors.values())}. Name one.")
        # A past bill has no entries of its own: it rests on its vendor's attestation.
        imports = [] if all(bill.decision for bill in bills) else await _entries(tx, Event.IMPORT)
        attested = [entry for entry in imports if entry.detail.get("vendor_id", "") in vendors]
        return await _pack(tx, f"Bill {bills[0].title}", sorted(bill.id for bill in bills), attested, by)


async def for_period(db: Database, books_id: str, first: dt.date, last: dt.date, by: Person) -> Pack:
    """Every bill that was received, decided or exported in the period, each with its whole story."""
    async with db.read(books_id) as tx:
        require_bookkeeper(tx.policy, by)
        require_period(first, last)
        ids = await ledger.logged_between(tx, first, last)
        entries = tx.audit.between(first, last, *_OF_THE_BOOKS)
        changes = [entry async for entry in entries if entry.bill_id is None or entry.event is Event.RULE]
        return await _pack(tx, f"{first} to {last}", ids, changes, by)


def require_period(first: dt.date, last: dt.date) -> None:
    if last < first:
        raise Refusal("The period ends before it begins.", field="last")


async def _pack(tx: Tx, subject: str, bill_ids: Sequence[str], changes: Sequence[Entry], by: Person) -> Pack:
    if len(bill_ids) > MOST_BILLS:
        raise Refusal(f"That is {len(bill_ids):,} bills, and a pack holds {MOST_BILLS:,}. Choose a shorter period.")
    rules = [(entry.seq, Rule.model_validate(entry.detail["rule"])) for entry in await _entries(tx, Event.RULE)]
    cases, size = [], 0
    for bill in await tx.bills.many(bill_ids):
        own = [(seq, rule) for seq, rule in rules if rule.vendor_id == bill.vendor_id]
        original = await tx.files.get(bill.file_hash) if bill.file_hash else None
        size += len(original or b"")
        if size > MOST_MEGABYTES * 2**20:
            raise Refusal(f"The original files come to more than {MOST_MEGABYTES} MB. Choose a shorter period.")
        cases.append(Case(bill, tuple(_step(entry, own) for entry in await tx.audit.on_bill(bill.id)), original))
    versions = {step.entry.policy_version for case in cases for step in case.steps if step.decision or step.verdict}
    versions |= {entry.policy_version for entry in changes if entry.event is Event.POLICY}
    policies = {
        entry.policy_version: (entry, Policy.model_validate(entry.detail["policy"]))
        for entry in reversed(await _entries(tx, Event.POLICY))
        if entry.policy_version in versions and "policy" in entry.detail
    }
    in_order = tuple(policies[version] for version in sorted(policies))
    seal = Seal(tx.audit.length, tx.audit.head)
    fault, vendors = await _fault(tx), await tx.vendors.names()
    return Pack(tx.books, subject, by, tx.now, seal, fault, tuple(cases), in_order, tuple(changes), vendors)


async def _fault(tx: Tx) -> str:
    try:
        await tx.audit.verify()
    except Refusal as refusal:
        return str(refusal)
    return ""


async def _entries(tx: Tx, event: Event) -> list[Entry]:
    return [entry async for entry in tx.audit.between(dt.date.min, dt.date.max, event)]


def _step(entry: Entry, rules: Sequence[tuple[int, Rule]]) -> Step:
    detail = entry.detail
    then = {rule.id: rule for seq, rule in rules if seq < entry.seq}
    if isinstance(used := detail.get("rules"), list):
        then |= {rule.id: rule for rule in map(Rule.model_validate, used)}
    return Step(
        entry=entry,
        decision=Decision.model_validate(detail["decision"]) if "decision" in detail else None,
        verdict=Verdict.model_validate(detail["verdict"]) if "verdict" in detail else None,
        authority=Authority.model_validate(detail["authority"]) if "authority" in detail else None,
        rules=tuple(rule for rule in then.values() if rule.state is RuleState.ACTIVE),
    )
