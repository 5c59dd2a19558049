"""The morning's digest."""

import datetime as dt
from collections.abc import Sequence

from blocks.card import state
from blocks.forms import modal
from blocks.kit import Block, Message, Ref, actions, button, clip, context, divider, header, section
from blocks.lists import STRANDED, DailyAction, awaited, fitted, lines, reminder, titled, turning
from bot.domain.bill import Bill
from bot.domain.daily import FEW, LISTED, Digest, Pile
from bot.domain.words import day

MOST_BOOKS = 5


def digest(parts: Sequence[Digest]) -> Message:
    """One message, with a part for each set of books."""
    title = f"Your digest for {day(parts[0].today, parts[0].today)}"

    def draw(most: int) -> Message:
        blocks = [header(title)]
        for part in parts[:MOST_BOOKS]:
            blocks += [divider(), context(f"Books of {part.books.name}"), *_part(part, most)]
        if parts[MOST_BOOKS:]:
            blocks.append(context(f"See my Home tab for {', '.join(p.books.name for p in parts[MOST_BOOKS:])}."))
        return Message(f"{title}: {_gist(parts)}", blocks)

    return fitted(draw, FEW)


def automatic_list(pile: Pile, today: dt.date, ref: Ref) -> Block:
    pages = turning(pile, LISTED, DailyAction.LIST_AUTOMATIC, ref)
    rows = lines(pile, _why, today) or [section("People have since decided them all.")]
    return modal("Decided automatically", [*rows, *pages])


def _part(part: Digest, most: int) -> list[Block]:
    outcomes = ", ".join(f"{count:,} {status}" for status, count in sorted(part.outcomes.items()))
    piles = (
        ("Discounts about to lapse", part.lapsing, reminder),
        ("Overdue", part.overdue, reminder),
        ("Still waiting", part.reminders, reminder),
        (STRANDED, part.stranded, reminder),
        ("On hold", part.held, awaited),
        ("Decided automatically", part.automatic, _why),
    )
    blocks = [block for title, pile, remark in piles for block in titled(title, pile, remark, part.today, most)]
    blocks += [context(f"In all: {outcomes}.")] if part.automatic.count > most else []
    buttons = [button("Show my queue", DailyAction.TURN_QUEUE, Ref(part.books.id))] if _waiting(part) else []
    if part.automatic.count > most:
        span = Ref(part.books.id, extra="{} {}".format(*part.span))
        buttons.append(button("All automatic decisions", DailyAction.LIST_AUTOMATIC, span))
    return [*blocks, *([actions(*buttons)] if buttons else [])]


def _why(bill: Bill, _today: dt.date) -> str:
    return f"{state(bill)}. {clip(bill.decision.reason, 160) if bill.decision else ''}"


def _waiting(part: Digest) -> int:
    return part.lapsing.count + part.overdue.count + part.reminders.count + part.stranded.count


def _gist(parts: Sequence[Digest]) -> str:
    counts = {
        "waiting": sum(map(_waiting, parts)),
        "overdue": sum(part.overdue.count for part in parts),
        "on hold": sum(part.held.count for part in parts),
        "decided automatically": sum(part.automatic.count for part in parts),
    }
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
