"""Counter-offers, tactics and the reply to a quote. Every figure is one that somebody quoted or agreed."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from bot.domain.base import Refusal
from bot.domain.memory import Memory
from bot.domain.money import Money, Rate
from bot.domain.sourcing import Basis, Counter, Deal, Plan, PriceRange, Quote, QuoteLine, Settlement
from bot.domain.words import counted, day, figure, price, total

# Older prices count only when there is no newer one.
CURRENT = dt.timedelta(days=3 * 365)
STALE = dt.timedelta(days=365)
MOST_TACTICS = 6


@dataclass(frozen=True)
class Asked:
    """A price that a supplier once quoted."""

    vendor_id: str
    date: dt.date
    unit_price: Money


@dataclass(frozen=True)
class Market:
    """What was recalled of one product, from any supplier."""

    deals: Sequence[Deal] = ()
    asked: Sequence[Asked] = ()
    memories: Sequence[Memory] = ()


def plan(quote: Quote, markets: Mapping[str, Market], own_deals: Sequence[Deal], rates: Sequence[Rate]) -> Plan:
    """`markets` is by product id, `own_deals` are this supplier's on anything, `rates` lead to the quote's currency."""
    worth = {rate.currency: rate.in_home for rate in rates} | {quote.currency: Decimal(1)}
    counters = [_counter(quote, line, markets.get(line.product_id, Market()), worth) for line in quote.lines]
    won = [
        deal
        for line in quote.lines
        for deal in markets.get(line.product_id, Market()).deals
        if deal.won and deal.vendor_id == quote.vendor_id and deal.currency in worth
    ]
    fee, fee_deal = _delivery_fee(quote, won, worth)
    saving = sum(((c.line.unit_price - c.unit_price) * c.line.quantity for c in counters if c.unit_price), Decimal(0))
    if fee is not None:
        saving += (quote.delivery_fee or 0) - fee
    return Plan(
        counters=tuple(counters),
        delivery_fee=fee,
        saving=saving,
        rates=tuple(rates),
        tactics=tuple(_tactics(quote, counters, fee_deal, own_deals)),
        reply=_reply(quote, counters, fee),
    )


def _counter(quote: Quote, line: QuoteLine, market: Market, worth: Mapping[str, Decimal]) -> Counter:
    def converted(amount: Decimal, currency: str) -> Decimal:
        return amount if currency == quote.currency else _significant(amount * worth[currency], quote.currency)

    won = [deal for deal in market.deals if deal.won and deal.final_price]
    settled = [Asked(d.vendor_id, d.date, Money(amount=d.final_price, currency=d.currency)) for d in won]
    refused = [
        Asked(d.vendor_id, d.date, Money(amount=d.final_price, currency=d.currency)) for d in market.deals if not d.won
    ]
    asked = [p for p in [*market.asked, *refused] if p.vendor_id != quote.vendor_id]
    before = [p for p in [*market.asked, *refused] if p.vendor_id == quote.vendor_id and quote.date - p.date <= STALE]
    usable = [[p for p in kind if p.unit_price.currency in worth and p.unit_price.amount] for kind in (settled, asked)]
    counter = Counter(
        line=line,
        basis=Basis.NONE,
        memories=tuple(market.memories),
        quoted_before=min(
            (p.unit_price.amount for p in before if p.unit_price.currency == quote.currency), default=None
        ),
        unconverted=sum(p.unit_price.currency not in worth for p in [*settled, *asked]),
    )
    if prices := usable[0] or usable[1]:
        prices = [p for p in prices if quote.date - p.date <= CURRENT] or prices
        amounts = [converted(p.unit_price.amount, p.unit_price.currency) for p in prices]
        spread = PriceRange(
            low=min(amounts), high=max(amounts), suppliers=len({p.vendor_id for p in prices}), settled=bool(usable[0])
        )
        counter = counter.but(basis=Basis.PRODUCT, across_suppliers=spread)
    if own := [deal for deal in won if deal.vendor_id == quote.vendor_id and deal.currency in worth]:
        own = [deal for deal in own if quote.date - deal.date <= CURRENT] or [max(own, key=lambda deal: deal.date)]
        best = min(own, key=lambda deal: (converted(deal.final_price, deal.currency), quote.date - deal.date))
        ask = min(line.unit_price, converted(best.final_price, best.currency))
        counter = counter.but(basis=Basis.SUPPLIER, unit_price=ask, deal=best)
    return counter


def _significant(amount: Decimal, currency: str) -> Decimal:
    """A converted price in whole coins, unless it is too small for that."""
    coins = Money(amount=amount, currency=currency).rounded().amount
    return coins if abs(coins - amount) * 200 <= amount else round(amount, 6)


def _delivery_fee(
    quote: Quote, won: Sequence[Deal], worth: Mapping[str, Decimal]
) -> tuple[Decimal | None, Deal | None]:
    """The least that this supplier has charged to deliver these products, and the deal if that beats the quote."""
    fees = [(d.final_delivery_fee * worth[d.currency], d) for d in won if d.final_delivery_fee is not None]
    if not fees:
        return None, None
    fee, deal = min(fees, key=lambda pair: (pair[0], quote.date - pair[1].date))
    quoted = quote.delivery_fee or Decimal(0)
    return (Money(amount=fee, currency=quote.currency).rounded().amount, deal) if fee < quoted else (quoted, None)


def _tactics(quote: Quote, counters: Sequence[Counter], fee_deal: Deal | None, own: Sequence[Deal]) -> list[str]:
    by_value = sorted(counters, key=lambda counter: -counter.line.quantity * counter.line.unit_price)
    tactics = list(dict.fromkeys(tactic for counter in by_value if (tactic := _on_price(quote, counter))))[:3]
    if fee_deal and fee_deal.final_delivery_fee is not None:
        fee = fee_deal.final_delivery_fee
        charged = f"charged only {total(fee, fee_deal.currency)} for delivery" if fee else "delivered free"
        tactics.append(f"They {charged} in {fee_deal.date:%b %Y}; ask for that again.")
    latest = sorted(own, key=lambda deal: deal.date, reverse=True)
    cuts = [1 - deal.final_price / deal.quoted_price for deal in latest if deal.won and deal.quoted_price]
    if cuts and max(cuts) > 0 and not any(counter.deal for counter in counters):
        tactics.append(f"On other products they have come down by as much as {max(cuts):.1%}.")
    if latest and not latest[0].won:
        last = latest[0]
        tactics.append(f"Talks over {last.item} ended with no deal in {last.date:%b %Y}; have another source ready.")
    tactics += [f'Lesson from {d.date:%b %Y}: "{d.lesson.strip()}"' for d in latest if d.lesson.strip()][:2]
    return tactics[:MOST_TACTICS] or ["There is no past price to argue from. Get a second quote before you accept."]


def _on_price(quote: Quote, counter: Counter) -> str:
    line, deal, spread = counter.line, counter.deal, counter.across_suppliers
    if deal and counter.unit_price is not None:
        if counter.unit_price == line.unit_price:
            return f"{line.item} is already at or below the best price that they have given us."
        tactic = f"Ask for {price(counter.unit_price, quote.currency)} on {line.item}: they accepted it before"
        if deal.quantity and line.quantity > deal.quantity:
            tactic += f" on {figure(deal.quantity)}, and this order is {line.quantity / deal.quantity - 1:.0%} larger"
        elif deal.quantity and line.quantity < deal.quantity:
            tactic += f", but on {figure(deal.quantity)}, so expect resistance on a smaller order"
        return tactic + (f". That was in {deal.date:%b %Y}; prices may have moved." if _old(quote, deal) else ".")
    if counter.quoted_before and counter.quoted_before < line.unit_price:
        before = price(counter.quoted_before, quote.currency)
        return f"They offered {line.item} at {before} within the last year; ask what has changed."
    if spread is None:
        return ""
    lowest = f"the lowest price {'settled' if spread.settled else 'quoted'} across suppliers"
    if line.unit_price <= spread.low:
        return f"{line.item} is at or below {lowest}; check quality and terms rather than price."
    return f"{line.item} is {line.unit_price / spread.low - 1:.1%} above {lowest}; ask them to close the gap."


def _old(quote: Quote, deal: Deal) -> bool:
    return quote.date - deal.date > STALE


def _reply(quote: Quote, counters: Sequence[Counter], fee: Decimal | None) -> str:
    """It names no rival, and promises no order."""
    asks = []
    for counter in counters:
        line, spread = counter.line, counter.across_suppliers
        what = f"{figure(line.quantity)} × {line.item}"
        if counter.deal and counter.unit_price is not None:
            if counter.unit_price < line.unit_price:
                asks.append(
                    f"{what} at {price(counter.unit_price, quote.currency)} each, as agreed on {day(counter.deal.date)}"
                )
        elif spread and spread.low < line.unit_price:
            asks.append(f"{what} nearer the {price(spread.low, quote.currency)} that we have seen for this item")
    if fee is not None and fee < (quote.delivery_fee or 0):
        asks.append(f"delivery at {total(fee, quote.currency)}, as before" if fee else "free delivery, as before")
    request = "Could you confirm that this is your best price, with delivery and lead time?"
    if asks:
        request = "\n".join(["Before we decide, could you offer:", *(f"- {ask}" for ask in asks)])
    number = f" {quote.document.number}" if quote.document.number else ""
    return f"Dear {quote.vendor},\n\nThank you for your quote{number}. {request}\n\nKind regards"


def deals_of(quote: Quote, outcome: Settlement, date: dt.date) -> list[Deal]:
    """One for each line. The concession and the lesson are told once, with the first."""
    if len(outcome.prices) != len(quote.lines):
        raise Refusal(f"The quote has {counted(len(quote.lines), 'line')}; give a final price for each.")
    for number, (line, final) in enumerate(zip(quote.lines, outcome.prices, strict=True)):
        # An invoice will be held to this price, so a total or a slipped decimal must not get in.
        if not line.unit_price / 5 <= final <= line.unit_price * 3 / 2:
            told = f"{price(final, quote.currency)} is far from the quoted {price(line.unit_price, quote.currency)}"
            raise Refusal(f"{told}. Give the price of one unit, or correct the quote first.", field=f"price {number}")
    return [
        Deal(
            id=f"{quote.id}-{number}",
            vendor=quote.vendor,
            vendor_id=quote.vendor_id,
            item=line.item,
            product_id=line.product_id,
            date=date,
            quantity=line.quantity,
            currency=quote.currency,
            won=outcome.won,
            quoted_price=line.unit_price,
            final_price=final,
            quoted_delivery_fee=quote.delivery_fee,
            final_delivery_fee=outcome.delivery_fee,
            concession="" if number else outcome.concession,
            lesson="" if number else outcome.lesson,
            link=quote.thread.link if quote.thread else None,
        )
        for number, (line, final) in enumerate(zip(quote.lines, outcome.prices, strict=True))
    ]
