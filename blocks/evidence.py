"""Everything behind a card, in a modal."""

from collections.abc import Sequence
from decimal import Decimal

from blocks.card import memory_line, state
from blocks.forms import modal
from blocks.kit import Block, clip, context, fields, header, rich, section, some
from bot.domain.audit import Entry
from bot.domain.document import Document, Line
from bot.domain.money import Money
from bot.domain.vendor import masked
from bot.domain.views import BillView
from bot.domain.words import day


def evidence(view: BillView, log: Sequence[Entry]) -> Block:
    bill, document = view.bill, view.bill.document
    blocks = [header(f"{state(bill)} · {view.vendor}"), *fields(_read(document))]
    if document.lines:
        blocks.append(section("\n".join(some([_line(line, document) for line in document.lines], 20))))
    if decision := bill.decision:
        blocks += [header("Checks"), *(section(f"⚠ {finding.text}") for finding in decision.findings[:20])]
        if decision.checks:
            blocks.append(section("\n".join(f"{'✓' if check.ran else '–'} {check.text}" for check in decision.checks)))
        blocks += [header("Decision"), section(f"{decision.reason}\n{decision.recommendation}")]
        blocks += [
            context(f"Rule, taught by {rule.teacher} on {day(rule.taught)}: {rule.terms.words}") for rule in view.rules
        ]
        if decision.advice.reason:
            blocks.append(context(f"Model ({decision.advice.state}): {decision.advice.reason}"))
        if decision.memories:
            blocks += [
                header("Recalled from Hindsight"),
                *(rich(*memory_line(m, view, 2600)) for m in decision.memories[:8]),
            ]
    blocks.append(header("Audit log"))
    blocks += [context(f"{day(e.at.date())} {e.at:%H:%M} · {e.actor} · {clip(e.text, 500)}") for e in log[-30:]]
    return modal("Full evidence", blocks)


def _read(document: Document) -> list[tuple[str, object]]:
    return [
        ("Number", document.number),
        ("Date", document.date and day(document.date)),
        ("Due", document.due and day(document.due)),
        ("Order", document.po_number),
        ("Shipping", _amount(document.shipping, document)),
        ("Discount", _amount(document.discount, document)),
        *((tax.name, _amount(tax.amount, document)) for tax in document.taxes[:8]),
        ("Rounding", _amount(document.rounding, document)),
        ("Total", _amount(document.total, document)),
        ("Balance due", _amount(document.balance_due, document)),
        ("Tax id", document.tax_id),
        ("Billed to", document.buyer),
        ("Bank account", document.bank_account and masked(document.bank_account)),
    ]


def _line(line: Line, document: Document) -> str:
    priced = f"{line.quantity.normalize():,f} × {line.unit_price:,} = " if line.quantity and line.unit_price else ""
    return f"• {clip(line.item, 70)}: {priced}{_amount(line.net, document) or ''}"


def _amount(amount: Decimal | None, document: Document) -> str | None:
    if amount is None:
        return None
    return str(Money(amount=amount, currency=document.currency) if document.currency else amount)
