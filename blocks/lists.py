"""Bills in lists, a line or two each, and the private answers that are made of such lists."""

import datetime as dt
import json
from collections.abc import Callable
from enum import StrEnum, auto

from blocks.card import state
from blocks.kit import Block, Message, Ref, actions, bold, button, clip, context, link, rich
from bot.domain.bill import Bill, Origin, Status
from bot.domain.daily import Item, Pile, discount_until, pay_by
from bot.domain.document import DocumentKind
from bot.domain.finding import percent_text
from bot.domain.words import counted, day

# Slack refuses a message whose blocks come to much more than this.
MOST_CHARACTERS = 10_000
STRANDED = "No approver has the authority"

Remark = Callable[[Bill, dt.date], str]


class DailyAction(StrEnum):
    # These four carry the place in the list as their reference's version.
    TURN_HOME = auto()
    TURN_QUEUE = auto()
    LIST_HELD = auto()
    LIST_AUTOMATIC = auto()
    OPEN_CARD = auto()


def name(item: Item) -> list[str | Block]:
    """Vendor, amount, and the number as a link to the bill's thread."""
    bill, document = item.bill, item.bill.document
    credit = "credit of " if document.kind is DocumentKind.CREDIT_NOTE else ""
    return [
        bold(f"{clip(item.vendor, 60)} · {credit}{document.gross or 'total unknown'}"),
        " · ",
        link(bill.thread.link if bill.thread else None, clip(bill.title, 40)),
    ]


def deadlines(bill: Bill, today: dt.date) -> str:
    document = bill.document
    due, last_day, early = pay_by(document), discount_until(document), document.early_discount
    if due is None:
        said = "No due date"
    else:
        said = f"Overdue by {counted((today - due).days, 'day')}" if due < today else f"Due {_when(due, today)}"
    if early and last_day and last_day >= today:
        gross = document.gross
        worth = f" (about {gross.but(amount=gross.amount * early.percent / 100)})" if gross else ""
        said += f" · {percent_text(early.percent)} off{worth} if paid by {_when(last_day, today)}"
    return said


def reminder(bill: Bill, today: dt.date) -> str:
    waited = (today - bill.received).days
    return deadlines(bill, today) + (f" · came in {counted(waited, 'day')} ago" if waited > 1 else "")


def awaited(bill: Bill, today: dt.date) -> str:
    hold = bill.hold
    if hold is None:
        return deadlines(bill, today)
    note = bill.verdicts[-1].note if bill.verdicts else ""
    what = f"Awaits a {hold.awaits.replace('_', ' ')}" + (f': "{clip(note, 100)}"' if note else "")
    back = f"back to review {_when(hold.until, today)}"
    return f"{what} · who acts: {clip(hold.who_acts, 60)} · {back} · {deadlines(bill, today)}"


def lines(pile: Pile, remark: Remark, today: dt.date, most: int | None = None) -> list[Block]:
    items = pile.items[:most]
    blocks = [rich(*name(item), f"\n{remark(item.bill, today)}") for item in items]
    left = pile.count - pile.start - len(items)
    return [*blocks, *([context(f"and {left:,} more")] if left and items else [])]


def titled(title: str, pile: Pile, remark: Remark, today: dt.date, most: int | None = None) -> list[Block]:
    """Nothing at all for an empty pile."""
    heading = bold(f"{title} ({pile.count:,})".upper())
    return [rich(heading), *lines(pile, remark, today, most)] if pile.count else []


def turning(pile: Pile, size: int, action: DailyAction, ref: Ref) -> list[Block]:
    """Buttons to the pages before and after this one, where there are any."""
    pages = (
        ("Previous", pile.start - size, pile.start > 0),
        ("Next", pile.start + size, pile.start + size < pile.count),
    )
    buttons = [button(label, f"{action}#{label}", ref._replace(version=to)) for label, to, there in pages if there]
    return [actions(*buttons)] if buttons else []


def fitted(draw: Callable[[int], Message], most: int) -> Message:
    """The fullest message that Slack will take. `draw` is given how many bills it may name in each list."""
    while True:
        message = draw(most)
        size = len(json.dumps(message.blocks, ensure_ascii=False, separators=(",", ":")))
        if most == 0 or (size <= MOST_CHARACTERS and len(message.blocks) <= 50):
            return message
        most -= 1


def found(typed: str, pile: Pile, today: dt.date) -> Message:
    asked = f"“{clip(typed, 80)}”"
    if not pile.count:
        return Message(f"No bill matches {asked}. I look by vendor, invoice number, order and exact total.")

    def draw(most: int) -> Message:
        items = pile.items[:most]
        more = len(items) < pile.count
        lead = f"The first {len(items)} bills for {asked}" if more else f"{counted(len(items), 'bill')} for {asked}"
        rows = [rich(*name(item), f"\n{_standing(item.bill, today)}") for item in items]
        hint = [context("To narrow it down, give a vendor and then a number or an amount.")] if more else []
        return Message(lead, [context(lead), *rows, *hint])

    return fitted(draw, len(pile.items))


def _standing(bill: Bill, today: dt.date) -> str:
    document, stands = bill.document, state(bill)
    if bill.verdicts and bill.status in (Status.APPROVED, Status.REJECTED):
        stands += f" by {bill.verdicts[-1].name}"
    parts = [
        stands,
        "imported" if bill.origin is Origin.IMPORT else None,
        f"dated {day(document.date, today)}" if document.date else None,
        document.po_number and f"order {clip(document.po_number, 40)}",
        bill.batch and f"exported in batch {bill.batch}",
        awaited(bill, today) if bill.status in (Status.REVIEW, Status.HELD) else None,
    ]
    return " · ".join(filter(None, parts))


def _when(date: dt.date, today: dt.date) -> str:
    return {0: "today", 1: "tomorrow"}.get((date - today).days) or day(date, today)
