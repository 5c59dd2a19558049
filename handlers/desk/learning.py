"""Rules: proposing, making, editing and revoking them."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from bot.advisor.invoices import rule_from_note
from bot.authority import require_approver, require_insider
from bot.domain.audit import Event
from bot.domain.base import Refusal, new_id
from bot.domain.bill import Bill, Status
from bot.domain.finding import Finding
from bot.domain.memory import Memory, MemoryKind, Voice
from bot.domain.outcome import Outcome
from bot.domain.policy import Person
from bot.domain.rule import Rule, RuleState, Terms
from bot.domain.views import RuleView
from bot.review.notes import Limit, figures, stated_limit
from bot.review.rules import adopt, propose, terms_in_note, validate
from handlers.desk.bills import reconsider_waiting
from handlers.desk.parts import Desk, acting
from handlers.desk.remembering import remember
from storage.dossiers import gather
from storage.transaction import Tx

# A form must be answered within Slack's three seconds, with or without the model.
MODEL_SECONDS = 1.8


async def proposal(desk: Desk, books_id: str, bill_id: str, outcome: Outcome, note: str) -> tuple[Terms, ...]:
    """The rules that "& teach" would make, for the person to accept or edit."""
    async with desk.db.read(books_id) as tx:
        dossier = await gather(tx, await tx.bills.require(bill_id))
    findings, currency = dossier.bill.findings, dossier.bill.document.currency
    proposed = propose(dossier, findings, outcome, note) if dossier.vendor else ()
    # The model is asked only about a note whose limit we could not read ourselves.
    unread = [terms for terms in proposed if not stated_limit(note, terms.kind, currency)]
    read = await _ask_model(desk, note, findings, currency) if unread and currency else None
    return tuple(_with_limit(terms, read) if read and terms in unread else terms for terms in proposed)


async def rule_stated(desk: Desk, note: str, findings: Sequence[Finding], currency: str) -> Terms | None:
    return terms_in_note(note, findings, currency) or await _ask_model(desk, note, findings, currency)


async def save_rules(
    tx: Tx, rules: Sequence[Rule], before: Sequence[Rule], by: Person, bill: Bill | None = None
) -> None:
    await tx.rules.put(*rules)
    earlier = {rule.id for rule in before}
    for rule in rules:
        change = rule.state.value if rule.state is not RuleState.ACTIVE else "updated" if rule.id in earlier else "made"
        tx.audit.add(Event.RULE, f"Rule {change}: {rule.terms.words}", by=by, bill=bill, rule=rule)


async def make_rule(tx: Tx, vendor_id: str, terms: Terms, by: Person, source: Memory | None = None) -> Rule:
    """A rule that comes from a note, an offer or an edit, rather than with a verdict."""
    standing = require_approver(tx.policy, by, tx.today)
    validate(terms)
    vendor, before, memory_id = await tx.vendors.require(vendor_id), await tx.rules.of_vendor(vendor_id), new_id()
    rules = adopt(
        before, terms, vendor_id=vendor_id, teacher=by, teacher_limit=standing.limit, today=tx.today, source=memory_id
    )
    await save_rules(tx, rules, before, by)
    rule = next(rule for rule in rules if memory_id in rule.sources)
    said = f' "{source.note}"' if source and source.note else ""
    summary = f"{by.name} made a rule: {terms.words}{said}"
    memory = Memory(
        id=memory_id,
        vendor_id=vendor_id,
        kind=MemoryKind.RULE,
        voice=Voice.APPROVER,
        author_id=by.id,
        author=by.name,
        date=tx.today,
        summary=summary,
        detail=f"For {vendor.name}, {summary}",
        note=source.note if source else "",
        link=source.link if source else None,
        outcome=terms.outcome,
        rule_ids=(rule.id,),
    )
    await remember(tx, memory)
    await reconsider_waiting(tx, vendor_id, by)
    return rule


async def edit_rule(desk: Desk, books_id: str, rule_id: str, terms: Terms, by: Person) -> Rule:
    async with acting(desk.db, books_id, by, "edit a rule") as tx:
        rule = await _standing_rule(tx, rule_id, by)
        source = await tx.memories.get(rule.sources[0])
        made = await make_rule(tx, rule.vendor_id, terms, by, source)
        if made.id != rule.id and (await tx.rules.require(rule.id)).state is rule.state:
            await save_rules(tx, [rule.end(RuleState.REPLACED, tx.today, by.name, "Edited.")], [rule], by)
        return made


async def revoke_rule(desk: Desk, books_id: str, rule_id: str, by: Person) -> tuple[Rule, list[Bill]]:
    """Returns the rule and the bills that stand as it decided them, which a controller may want to look at again."""
    async with acting(desk.db, books_id, by, "revoke a rule") as tx:
        rule = await _standing_rule(tx, rule_id, by)
        await save_rules(tx, [rule.end(RuleState.REVOKED, tx.today, by.name, "Revoked.")], [rule], by)
        decided = await tx.bills.many((await tx.rules.uses(rule.id))[:5000])
        return rule, [bill for bill in decided if bill.automatic and bill.status is not Status.REVIEW]


async def standing_rules(desk: Desk, books_id: str, by: Person, vendor_ids: Sequence[str] | None) -> list[RuleView]:
    """Rules that are in force, suspended or lapsed, by vendor."""
    require_insider(by)
    async with desk.db.read(books_id) as tx:
        rules = [rule for rule in await tx.rules.where() if rule.state in (RuleState.ACTIVE, RuleState.SUSPENDED)]
        rules = [rule for rule in rules if vendor_ids is None or rule.vendor_id in vendor_ids]
        names, uses = await tx.vendors.names(), await tx.rules.use_counts()
        sources = {memory.id: memory for memory in await tx.memories.many([rule.sources[0] for rule in rules])}
    views = [
        RuleView(
            rule=rule, vendor=names[rule.vendor_id], source=sources.get(rule.sources[0]), uses=uses.get(rule.id, 0)
        )
        for rule in rules
    ]
    return sorted(views, key=lambda view: (view.vendor.casefold(), view.rule.id))


async def _standing_rule(tx: Tx, rule_id: str, by: Person) -> Rule:
    require_approver(tx.policy, by, tx.today)
    rule = await tx.rules.require(rule_id)
    if rule.state in (RuleState.REVOKED, RuleState.REPLACED):
        raise Refusal(f"That rule has already been {rule.state}.")
    return rule


async def _ask_model(desk: Desk, note: str, findings: Sequence[Finding], currency: str) -> Terms | None:
    """The model's reading of a note, if it is a possible rule and its limit is one that the note could mean."""
    if desk.advisor is None or not note.strip():
        return None
    with suppress(TimeoutError, Refusal):
        if terms := await asyncio.wait_for(rule_from_note(desk.advisor, note, findings, currency), MODEL_SECONDS):
            validate(terms)
            limits = (Limit(percent=terms.max_percent), Limit(amount=terms.max_amount))
            return terms if all(limit in figures(note, currency) for limit in limits if limit) else None
    return None


def _with_limit(terms: Terms, read: Terms) -> Terms:
    if (terms.kind, terms.outcome) != (read.kind, read.outcome) or not read.limit:
        return terms
    return terms.but(
        max_percent=read.max_percent, max_amount=read.max_amount, unchecked=terms.unchecked or read.unchecked
    )
