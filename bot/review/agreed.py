"""An invoice against the quotes that were accepted from its vendor."""

import datetime as dt
from decimal import Decimal

from bot.domain.bill import Status
from bot.domain.document import DocumentKind, Line
from bot.domain.dossier import Dossier
from bot.domain.finding import Examination, FindingKind, percent_text
from bot.domain.money import Money
from bot.domain.vendor import AgreedPrice
from bot.domain.words import counted, day, figure
from bot.review.items import half_fitting, near, same_items
from bot.review.matching import coin, overcharge
from bot.review.tally import ZERO, after_discount, fees, goods_value, total, unit_price
from bot.review.wording import clipped, found, listed, passed, share

_QUOTE_LIFE = dt.timedelta(days=365)


def quoted_lines(dossier: Dossier) -> list[tuple[Line, AgreedPrice]]:
    """Each billed line that has an agreed price, with the latest such price."""
    document = dossier.bill.document
    dated = document.date or dossier.bill.received
    prices = [price for price in dossier.agreed_prices if dated - _QUOTE_LIFE <= price.date <= dossier.bill.received]
    prices.sort(key=lambda price: (price.date, price.id), reverse=True)
    names = [price.item for price in prices]
    pairs = []
    for line in document.lines if prices else ():
        positions = same_items(line.item, names) or [
            at for at in half_fitting(line.item, names) if near(unit_price(line), prices[at].unit_price.amount)
        ]
        if positions and line.net and line.net > 0:
            pairs.append((line, prices[positions[0]]))
    return pairs


def check_agreed_prices(dossier: Dossier, currency: str, *, ordered: bool) -> Examination:
    """With an order, quantities and freight are the order's to judge."""
    pairs = quoted_lines(dossier)
    if not pairs:
        return Examination()
    if other := next((agreed for _, agreed in pairs if agreed.unit_price.currency != currency), None):
        text = f"It is in {currency}, but the quote accepted on {day(other.date)} is in {other.unit_price.currency}."
        return found(FindingKind.WRONG_CURRENCY, text)
    result = _prices(pairs, after_discount(dossier.bill.document), currency)
    if not ordered:
        result += _quantities(dossier, pairs, currency) + _delivery(dossier, pairs, currency)
    return result if result.findings else passed(f"{counted(len(pairs), 'line')} at the accepted quote's price")


def _prices(pairs: list[tuple[Line, AgreedPrice]], kept: Decimal, currency: str) -> Examination:
    excess, rises, details = ZERO, [], []
    for line, agreed in pairs:
        net, quantity = (line.net or ZERO) * kept, line.quantity or agreed.quantity or Decimal(1)
        if above := overcharge(net, quantity, agreed.unit_price.amount, currency):
            excess += above
            rises.append(share(above, net - above) or Decimal(100))
            billed = Money(amount=net / quantity, currency=currency)
            details.append(f"{clipped(line.item)} at {billed}, agreed at {agreed.unit_price} on {day(agreed.date)}")
    if not details:
        return Examination()
    amount = Money(amount=excess, currency=currency).rounded()
    text = f"Prices are {amount} above the accepted quote (up to {percent_text(max(rises))}): {listed(details)}."
    return found(FindingKind.PRICE, text, amount=amount, percent=max(rises))


def _quantities(dossier: Dossier, pairs: list[tuple[Line, AgreedPrice]], currency: str) -> Examination:
    excess, rises, details = ZERO, [], []
    for agreed in {agreed.id: agreed for _, agreed in pairs}.values():
        own = total(line.quantity for line, price in pairs if price.id == agreed.id)
        billed = own + _billed_before(dossier, agreed)
        if agreed.quantity and billed > agreed.quantity:
            excess += min(own, billed - agreed.quantity) * agreed.unit_price.amount
            rises.append(share(billed - agreed.quantity, agreed.quantity) or ZERO)
            details.append(
                f"{clipped(agreed.item)}, {figure(billed)} billed{' in all' if billed != own else ''}, "
                f"{figure(agreed.quantity)} quoted"
            )
    if not details:
        return Examination()
    amount = Money(amount=excess, currency=currency).rounded()
    text = f"Quantities are {amount} over the accepted quote (up to {percent_text(max(rises))}): {listed(details)}."
    return found(FindingKind.QUANTITY, text, amount=amount, percent=max(rises))


def _billed_before(dossier: Dossier, agreed: AgreedPrice) -> Decimal:
    return total(
        -line.quantity if other.document.kind is DocumentKind.CREDIT_NOTE else line.quantity
        for other in dossier.since_quotes
        if other.status is not Status.REJECTED and (other.document.date or other.received) >= agreed.date
        for line in other.document.lines
        if line.quantity and same_items(line.item, [agreed.item])
    )


def _delivery(dossier: Dossier, pairs: list[tuple[Line, AgreedPrice]], currency: str) -> Examination:
    document = dossier.bill.document
    agreed = [price.delivery_fee for _, price in pairs if price.delivery_fee is not None]
    if not agreed or (excess := fees(document) - max(agreed)) <= coin(currency):
        return Examination()
    amount, allowed = Money(amount=excess, currency=currency), Money(amount=max(agreed), currency=currency)
    text = f"Delivery is {amount} above the accepted quote, which allows {allowed}."
    return found(FindingKind.FREIGHT, text, amount=amount, percent=share(excess, goods_value(document)))
