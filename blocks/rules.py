"""Rules and notes on screen."""

import datetime as dt
from collections.abc import Sequence

from blocks.forms import modal, text_input
from blocks.ids import Action, FormId
from blocks.kit import Block, Message, Ref, actions, bold, button, clip, context, header, link, rich, section
from bot.domain.bill import Bill
from bot.domain.finding import PROPORTIONAL
from bot.domain.memory import Memory, News
from bot.domain.outcome import Outcome
from bot.domain.rule import Rule, RuleState, Terms
from bot.domain.views import RuleView
from bot.domain.words import counted, day

MOST_RULES = 8
MOST_NOTES = 3
MOST_BILLS = 25
_PERCENT = "Measured as on the card: of the order, or with no order, of the goods."


def terms_inputs(terms: Terms, vendor: str, number: int = 0) -> list[Block]:
    """A rule in plain words, with its bounds open to editing."""
    blocks = [rich(bold(f"The rule for {vendor}\n"), terms.words)]
    if terms.unchecked:
        blocks.append(
            section(f"⚠ I cannot check this, so the rule would apply regardless: {'; '.join(terms.unchecked)}")
        )
    approving = terms.outcome is Outcome.APPROVE
    word, percent, amount = (
        ("Up to", terms.max_percent, terms.max_amount)
        if approving
        else ("Above", terms.above_percent, terms.above_amount)
    )
    if terms.kind in PROPORTIONAL or percent is not None:
        typed = percent and f"{percent.normalize():f}"
        blocks.append(text_input(f"percent{number}", f"{word} (percent)", typed, optional=True, hint=_PERCENT))
    if approving or amount is not None or terms.kind in PROPORTIONAL:
        blocks.append(text_input(f"amount{number}", f"{word} (amount)", amount and amount.amount, optional=True))
    return blocks


def rule_form(rule: Rule, vendor: str) -> Block:
    renewed = context("Saving confirms the rule in your name, for another year.")
    return modal("Edit rule", [*terms_inputs(rule.terms, vendor), renewed], form=FormId.RULE)


def note_form(vendor: str = "", text: str = "") -> Block:
    inputs = [text_input("vendor", "Vendor", vendor), text_input("text", "Note", text, lines=True, longest=2500)]
    return modal("Note on a vendor", inputs, form=FormId.NOTE)


def noted(books_id: str, note: Memory, vendor: str, offer: Terms | None) -> Message:
    """Said privately to a note's author."""
    text = f"Noted for {vendor}."
    if note.news is not News.OPEN:
        return Message(text)
    text += " In case it is news, their next invoice goes to a person with your note on top."
    blocks, row = [section(text)], [_just_a_comment(books_id, note)]
    if offer:
        blocks += _offered(offer, "It sounds like a rule: ")
        row.insert(0, _accept(books_id, note.id, note.revision, offer))
    return Message(text, [*blocks, actions(*row)])


def rule_offer(books_id: str, verdict_id: str, vendor: str, offered: Sequence[Terms]) -> Message:
    text = f"{vendor} has had this same answer three times now. Shall I stop asking?"
    blocks = [section(text)]
    for terms in offered:
        blocks += [*_offered(terms, ""), actions(_accept(books_id, verdict_id, "", terms))]
    return Message(text, blocks)


def rule_list(
    books_id: str, rules: Sequence[RuleView], notes: Sequence[Memory], today: dt.date, narrow: str
) -> Message:
    blocks = [header("Rules")]
    for view in rules[:MOST_RULES]:
        rule, ref, source = view.rule, Ref(books_id, view.rule.id), view.source
        taught = link(source.link if source else None, f"Taught by {rule.teacher} on {day(rule.taught, today)}")
        said = f': "{clip(source.note, 150)}"' if source and source.note else "."
        use = f" Used {counted(view.uses, 'time')}. {_standing(rule, today)}"
        revoke = button("Revoke", Action.REVOKE_RULE, ref, confirm="I will ask a person about these invoices again.")
        blocks.append(rich(bold(clip(view.vendor, 80)), f"  {rule.terms.words}\n", taught, said + use))
        blocks.append(actions(button("Edit", Action.EDIT_RULE, ref), revoke))
    if not rules:
        blocks.append(section('No rules yet. "Approve & teach" on a card makes one.'))
    elif len(rules) > MOST_RULES:
        blocks.append(context(f"And {len(rules) - MOST_RULES} more. See one vendor's with {narrow} NAME."))
    for note in notes[:MOST_NOTES]:
        blocks.append(section(f"Unanswered: {clip(note.text, 250)}", _just_a_comment(books_id, note)))
    return Message(counted(len(rules), "rule"), blocks)


def revoked(rule: Rule, bills: Sequence[Bill]) -> Message:
    text = f"Revoked: {rule.terms.words} It had {rule.terms.outcome.past} {counted(len(bills), 'bill')}."
    parts: list[str | Block] = [text]
    for bill in bills[:MOST_BILLS]:
        facts = f" · {bill.document.gross} · {day(bill.received)}" + (
            f" · exported in {bill.batch}" if bill.batch else ""
        )
        parts += ["\n• ", link(bill.thread.link if bill.thread else None, clip(bill.title, 40)), facts]
    if len(bills) > MOST_BILLS:
        parts.append(f"\nand {len(bills) - MOST_BILLS} more, in the file that I have sent you.")
    return Message(text, [rich(*parts)])


def _standing(rule: Rule, today: dt.date) -> str:
    if rule.state is RuleState.SUSPENDED:
        return f"Suspended by {rule.ended_by}: {rule.ended_because}"
    if not rule.in_force(today):
        return f"Lapsed on {day(rule.lapses)}."
    return (
        "Its next use goes to a person, because of a later note."
        if rule.questioned_by
        else f"Lapses on {day(rule.lapses)}."
    )


def _offered(terms: Terms, lead: str) -> list[Block]:
    unchecked = [context(f"⚠ I cannot check: {'; '.join(terms.unchecked)}")] if terms.unchecked else []
    return [rich(lead, bold(terms.words)), *unchecked]


def _accept(books_id: str, memory_id: str, revision: str, terms: Terms) -> Block:
    stated = terms.but(unchecked=tuple(clip(condition, 150) for condition in terms.unchecked[:3]))
    ref = Ref(books_id, memory_id, extra=f"{revision} {stated.model_dump_json(exclude_defaults=True)}")
    return button("Make it a rule", Action.ACCEPT_RULE, ref, style="primary")


def _just_a_comment(books_id: str, note: Memory) -> Block:
    return button("Just a comment", Action.JUST_A_COMMENT, Ref(books_id, note.id, extra=note.revision))
