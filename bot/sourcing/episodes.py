"""Deliveries, deals, quotes and picks, put into words for memory."""

import datetime as dt
from collections.abc import Iterable

from bot.domain.memory import Memory, MemoryKind, Voice
from bot.domain.sourcing import Choice, Deal, Delivery, Pick, Quote
from bot.domain.words import counted, day, figure, price, total


def of_delivery(delivery: Delivery, author: str, home: str | None) -> Memory:
    facts = [f"{counted(delivery.days_late, 'day')} late" if delivery.days_late else "on time"]
    if delivery.rejected_percent:
        facts.append(f"with {figure(delivery.rejected_percent)}% rejected")
    if delivery.extra_cost:
        facts.append(f"at an extra cost of {total(delivery.extra_cost, home) if home else delivery.extra_cost}")
    said = f"{delivery.vendor} delivered {delivery.item} {' '.join(facts)}"
    return _memory(MemoryKind.DELIVERY, delivery.id, delivery.vendor_id, [delivery.product_id], delivery.due).but(
        author=author,
        summary=_quoting(said, delivery.reason),
        detail=_quoting(f"{said}, on an order due {day(delivery.due)}", delivery.reason),
        note=delivery.reason,
        link=delivery.link,
    )


def of_deal(deal: Deal, author: str) -> Memory:
    quoted, final = price(deal.quoted_price, deal.currency), price(deal.final_price, deal.currency)
    said = f"{deal.vendor} quoted {quoted} for {deal.item} and "
    said += f"settled at {final}" if deal.won else f"we made no deal, their last word being {final}"
    if deal.final_delivery_fee is not None:
        fee = deal.final_delivery_fee
        said += f" with {total(fee, deal.currency)} for delivery" if fee else " with free delivery"
    if deal.quantity:
        said += f" on {figure(deal.quantity)}"
    words = "; ".join(text.strip().rstrip(".") for text in (deal.concession, deal.lesson) if text.strip())
    return _memory(MemoryKind.NEGOTIATION, deal.id, deal.vendor_id, [deal.product_id], deal.date).but(
        author=author, summary=_quoting(said, words), note=words, link=deal.link
    )


def of_quote(quote: Quote) -> Memory:
    lines = [f"{price(x.unit_price, quote.currency)} for {x.item} on {figure(x.quantity)}" for x in quote.lines]
    more = f" and {counted(len(lines) - 3, 'more line')}" if len(lines) > 3 else ""
    products = [line.product_id for line in quote.lines]
    return _memory(MemoryKind.QUOTE, quote.id, quote.vendor_id, products, quote.date).but(
        voice=Voice.BOT,
        summary=f"{quote.vendor} quoted {'; '.join(lines[:3])}{more}",
        link=quote.thread.link if quote.thread else None,
    )


def of_pick(choice: Choice, pick: Pick) -> Memory:
    need, offer = choice.need, pick.offer
    said = (
        f"{pick.name} chose {offer.vendor} for {figure(need.quantity)} of {need.item} "
        f"at {price(offer.unit_price, offer.currency)}, needed by {day(need.needed_by)}"
    )
    return _memory(MemoryKind.CHOICE, choice.id, offer.vendor_id, [need.product_id], pick.date).but(
        author=pick.name,
        author_id=pick.by,
        summary=_quoting(said, pick.reason),
        note=pick.reason,
        link=choice.thread.link if choice.thread else None,
    )


def _memory(kind: MemoryKind, record_id: str, vendor_id: str, products: Iterable[str], date: dt.date) -> Memory:
    # Never an approver's voice, whoever speaks: buying experience is no precedent for approving a bill.
    return Memory(
        id=record_id,
        vendor_id=vendor_id,
        kind=kind,
        voice=Voice.COLLEAGUE,
        author="Countersign",
        date=date,
        summary="",
        product_ids=tuple(dict.fromkeys(products)),
    )


def _quoting(said: str, words: str) -> str:
    return f'{said}: "{words.strip()}"' if words.strip() else said
