"""The forms behind a card's buttons."""

from collections.abc import Sequence

from blocks.card import exported_warning
from blocks.forms import date_input, modal, select, text_input
from blocks.ids import FormId
from blocks.kit import Block, bold, context, rich, section
from blocks.rules import terms_inputs
from bot.domain.bill import STATUS_AFTER
from bot.domain.outcome import Outcome
from bot.domain.rule import Terms
from bot.domain.vendor import masked
from bot.domain.views import BillView, Field

LONGEST_NOTE = 1000
ONCE, TEACH = "once", "teach"


def verdict_form(view: BillView, outcome: Outcome | None, *, teach: bool = False) -> Block:
    """With no outcome, it overturns: the person chooses one, and must say why."""
    bill, blocks = view.bill, [_subject(view)]
    blocks += [context(f"⚠ {finding.text}") for finding in bill.findings[:4]]
    if bill.batch:
        blocks.append(exported_warning(bill, "Overturning it here does not stop its payment."))
    if outcome is None:
        others = [o for o in (Outcome.APPROVE, Outcome.HOLD, Outcome.REJECT) if STATUS_AFTER[o] is not bill.status]
        blocks.append(select("outcome", "Your decision", {o: o.capitalize() for o in others}, radio=True))
    hint = (
        "Say why, and any limit, such as: fine up to 8%. You will see the rule next." if teach else "It is remembered."
    )
    blocks.append(text_input("note", "Note", optional=outcome is not None, hint=hint, lines=True, longest=LONGEST_NOTE))
    if outcome is Outcome.HOLD:
        blocks.append(
            date_input("hold_until", "Back to review on", optional=True, hint="Otherwise, ahead of its due date.")
        )
    if not teach:
        verb = outcome.capitalize() if outcome else "Overturn"
        choices = {ONCE: "Just this once", TEACH: f"{verb} & teach: make it a rule for this vendor"}
        blocks.append(select("scope", "Next time", choices, ONCE, radio=True))
    title = outcome.capitalize() if outcome else "Overturn"
    return modal(f"{title} & teach" if teach else title, blocks, form=FormId.VERDICT, submit="Next" if teach else title)


def teach_form(view: BillView, outcome: Outcome, note: str, proposed: Sequence[Terms]) -> Block:
    blocks = [_subject(view), *([rich(note, quoted=True)] if note else [])]
    for number, terms in enumerate(proposed):
        blocks += terms_inputs(terms, view.vendor, number)
    blocks.append(context("It applies to this vendor only, and lapses after a year unless someone confirms it."))
    if view.books.policy.auto_limit is None:
        blocks.append(section("No automatic limit is set, so I will keep asking until an admin sets one."))
    title = f"{outcome.capitalize()} & teach"
    return modal(title, blocks, form=FormId.TEACH, submit=title)


def call_back_form(view: BillView) -> Block:
    account = masked(view.bill.document.bank_account or "")
    how = (
        f"Ring {view.vendor} on a number that you already had, never one from this invoice or its email. "
        f"Ask them to read out their account, and compare it with the invoice's ({account})."
    )
    spoke_to = text_input("spoke_to", "Who confirmed it, and on which number?")
    return modal("Record call-back", [section(how), spoke_to], form=FormId.CALL_BACK, submit="They confirmed it")


def correction_form(view: BillView, field: Field | None) -> Block:
    document, blocks = view.bill.document, [_subject(view)]
    if view.bill.batch:
        blocks.append(exported_warning(view.bill, "A correction here does not reach your accounting tool."))
    if field is None:
        choices = {each.value: f"{each.label.capitalize()}: {each.shown(document)}" for each in Field}
        blocks.append(select("field", "Field", choices))
    hint = "As it is printed. Spell out a date's month, such as 4 March 2026. Leave it empty if there is none."
    blocks.append(text_input("value", field.label.capitalize() if field else "Right value", optional=True, hint=hint))
    blocks.append(context("The invoice is then decided again, and any approval that it has is void."))
    return modal("Correct a field", blocks, form=FormId.CORRECT, submit="Correct")


def _subject(view: BillView) -> Block:
    return rich(bold(view.vendor), f" · {view.bill.title} · {view.bill.document.gross or 'total unknown'}")
