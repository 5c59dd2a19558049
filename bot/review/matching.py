"""The three-way match of invoice, order and receipts, counted over everything billed on the order."""

from decimal import Decimal

from bot.domain.bill import Bill, Origin, Status
from bot.domain.document import DocumentKind
from bot.domain.dossier import Dossier
from bot.domain.finding import Examination, FindingKind, percent_text
from bot.domain.money import Money
from bot.domain.vendor import Order
from bot.domain.words import counted, figure, price
from bot.review.tally import ZERO, Charge, Tally, total
from bot.review.wording import clipped, found, listed, not_checked, passed, share

# Below this share of the price, a unit price that was rounded to the coin has not risen.
_ROUNDED_PRICE = Decimal("0.001")


def coin(currency: str) -> Decimal:
    return Decimal(1).scaleb(int(Money(amount=ZERO, currency=currency).rounded().amount.as_tuple().exponent))


def overcharge(net: Decimal, quantity: Decimal, agreed: Decimal, currency: str) -> Decimal:
    """What a line costs above the agreed price, rounding aside."""
    excess = net - quantity * agreed
    rounding = min(quantity * coin(currency) / 2, quantity * agreed * _ROUNDED_PRICE)
    return excess if excess > max(coin(currency), rounding) else ZERO


def usable_order(dossier: Dossier) -> Order | None:
    """The order that the invoice names, if it is this vendor's and in this currency."""
    order = dossier.order
    if order and order.vendor_id == dossier.bill.vendor_id and order.currency == dossier.bill.document.currency:
        return order
    return None


def standing_on_order(dossier: Dossier) -> tuple[list[Bill], list[Bill]]:
    """The other invoices and the credit notes that count against the order: all but the rejected."""
    bill = dossier.bill
    others = [
        other
        for other in dossier.on_order
        if other.status is not Status.REJECTED
        and other.vendor_id == bill.vendor_id
        and other.document.currency == bill.document.currency
    ]
    invoices = [other for other in others if other.document.kind is not DocumentKind.CREDIT_NOTE]
    # A credit makes room for other bills, so one that was merely typed in counts only once it is approved.
    credits = [
        other
        for other in others
        if other.document.kind is DocumentKind.CREDIT_NOTE
        and (other.status is Status.APPROVED or (other.origin is not Origin.TYPED and not other.correctors))
    ]
    return invoices, credits


class Match:
    def __init__(self, dossier: Dossier, order: Order) -> None:
        invoices, credits = standing_on_order(dossier)
        self._order = order
        self._has_receipts = bool(dossier.receipts)
        self._tally = Tally(order, dossier.receipts)
        self._this = self._tally.billing(dossier.bill.document)
        self._invoices = [self._this, *(self._tally.billing(other.document) for other in invoices)]
        self._credits = [self._tally.billing(other.document, credit=True) for other in credits]
        self._others = [other.id for other in (*invoices, *credits)]
        self._coin = coin(order.currency)

    def examine(self) -> Examination:
        quantities = self._quantities()
        if not quantities.findings and any(billing.lump for billing in self._invoices):
            quantities = self._values()
        result = self._prices() + quantities + self._strays() + self._freight()
        if result.findings and not self._made_good():
            return result
        number = self._order.number
        after = ", after credit notes" if self._credits else ""
        if self._this.lump:
            return passed(f"The total is within {number} and its receipts{after}") + not_checked(
                "Lines", "the invoice lists none"
            )
        lines = len(self._this.charges)
        return passed(
            f"{counted(lines, 'line')} {'matches' if lines == 1 else 'match'} {number} and its receipts{after}"
        )

    def fully_billed_before(self) -> bool:
        """Whether other invoices had already used up what this one asks for."""
        if self._this.charges and not any(billing.lump for billing in self._invoices):
            return all(
                self._billed(charge.position) - self._this.quantity(charge.position)
                >= self._tally.items[charge.position].quantity
                for charge in self._this.charges
            )
        return self._goods_billed() - self._this.goods >= self._tally.value - self._coin

    def _money(self, amount: Decimal) -> Money:
        return Money(amount=amount, currency=self._order.currency).rounded()

    def _billed(self, position: int) -> Decimal:
        return total(b.quantity(position) for b in self._invoices) - total(b.quantity(position) for b in self._credits)

    def _goods_billed(self) -> Decimal:
        return total(b.goods for b in self._invoices) - total(b.goods for b in self._credits)

    def _freight_billed(self) -> Decimal:
        return total(b.freight for b in self._invoices) - total(b.freight for b in self._credits)

    def _overcharge(self, charge: Charge) -> Decimal:
        return overcharge(charge.net, charge.quantity, self._tally.items[charge.position].price, self._order.currency)

    def _prices(self) -> Examination:
        dear = [charge for charge in self._this.charges if self._overcharge(charge)]
        if not dear:
            return Examination()
        items, currency = self._tally.items, self._order.currency
        rises = [share(self._overcharge(c), c.quantity * items[c.position].price) for c in dear]
        # The steepest line is the measure: an average would let one dear item hide among fair ones.
        percent = None if None in rises else max(rise or ZERO for rise in rises)
        excess = self._money(total(map(self._overcharge, dear)))
        details = [
            f"{clipped(items[c.position].name)} at {price(round(c.net / c.quantity, 4), currency)}, "
            f"ordered at {price(items[c.position].price, currency)}"
            for c in dear
        ]
        size = f" (up to {percent_text(percent)})" if percent is not None else ""
        text = f"Prices are {excess} above {self._order.number}{size}: {listed(details)}."
        return found(FindingKind.PRICE, text, amount=excess, percent=percent)

    def _quantities(self) -> Examination:
        over, waiting = _Gap(), _Gap()
        for position in dict.fromkeys(charge.position for charge in self._this.charges):
            item, own, billed = self._tally.items[position], self._this.quantity(position), self._billed(position)
            received, returned = self._tally.received[position], self._tally.returned[position]
            counts = f"{clipped(item.name)}, {figure(billed)} billed{' in all' if billed != own else ''}"
            surplus, unreceived = min(own, billed - item.quantity), min(own, billed - received)
            sent_back = min(unreceived, returned)
            if max(surplus, unreceived) * item.price <= self._coin:
                continue
            if sent_back > 0:
                detail = f"{counts}, {figure(received)} kept after {figure(returned)} returned"
                over.add(max(sent_back, surplus) * item.price, None, detail)
            elif surplus > 0:
                detail = f"{counts}, {figure(item.quantity)} ordered"
                # A tolerance on quantity is for extra goods that came, not for extra goods that were only billed.
                if received >= billed or unreceived > surplus:
                    over.add(surplus * item.price, share(billed - item.quantity, item.quantity), detail)
                else:
                    over.add(surplus * item.price, None, f"{detail}, {figure(received)} received")
            if unreceived > max(surplus, sent_back, ZERO):
                missing = unreceived - max(sent_back, ZERO)
                waiting.add(missing * item.price, None, f"{counts}, {figure(received)} received")
        result = Examination()
        if over.details:
            excess, percent = self._money(over.value), over.percent
            size = f" (up to {percent_text(percent)})" if percent is not None else ""
            text = f"Quantities are {excess} over on {self._order.number}{size}: {listed(over.details)}."
            result += found(FindingKind.QUANTITY, text, amount=excess, percent=percent, bills=self._others)
        if waiting.details:
            result += self._not_received(waiting.value, f": {listed(waiting.details)}")
        return result

    def _values(self) -> Examination:
        """The match by value, for when a bill on the order lists no lines."""
        tally, billed = self._tally, self._goods_billed()
        result = Examination()
        if (excess := min(self._this.goods, billed - tally.value)) > self._coin:
            percent = share(billed - tally.value, tally.value)
            text = (
                f"{self._money(billed)} is billed on {self._order.number} before tax, "
                f"{self._money(billed - tally.value)} above the order."
            )
            result += found(FindingKind.PRICE, text, amount=self._money(excess), percent=percent, bills=self._others)
        received = total(tally.received[position] * item.price for position, item in enumerate(tally.items))
        if (missing := min(self._this.goods, min(billed, tally.value) - received)) > self._coin:
            result += self._not_received(missing, "")
        return result

    def _not_received(self, value: Decimal, details: str) -> Examination:
        amount, number = self._money(value), self._order.number
        if self._has_receipts:
            text = f"Goods worth {amount} on {number} are not yet received{details}."
        else:
            text = f"No receipt is booked on {number}, so goods worth {amount} are not yet received."
        return found(FindingKind.NOT_RECEIVED, text, amount=amount)

    def _strays(self) -> Examination:
        amount = self._money(total(line.net for line in self._this.strays))
        if amount.amount <= self._coin:
            return Examination()
        names = listed([clipped(line.item) for line in self._this.strays])
        return found(FindingKind.NOT_ORDERED, f"{amount} is not on {self._order.number}: {names}.", amount=amount)

    def _freight(self) -> Examination:
        excess = min(self._this.freight, self._freight_billed() - self._tally.freight)
        if excess <= self._coin:
            return Examination()
        # Of the goods on this invoice, so that part-deliveries cannot each take the whole order's allowance.
        goods = self._this.lump + total(c.quantity * self._tally.items[c.position].price for c in self._this.charges)
        amount, percent = self._money(excess), share(excess, goods)
        size = f" ({percent_text(percent)} of the goods)" if percent is not None else ""
        allowed = f", which allows {self._money(self._tally.freight)}" if self._tally.freight else ""
        text = f"Freight of {amount}{size} is outside {self._order.number}{allowed}."
        return found(FindingKind.FREIGHT, text, amount=amount, percent=percent)

    def _made_good(self) -> bool:
        """Whether credit notes that name no goods have brought the whole order back to what is owed."""
        if not any(credit.lump or credit.strays for credit in self._credits):
            return False
        itemised = not any(billing.lump for billing in self._invoices)
        owed = min(self._tally.freight, self._freight_billed())
        for position, item in enumerate(self._tally.items):
            kept = min(item.quantity, self._tally.received[position])
            owed += (min(kept, self._billed(position)) if itemised else kept) * item.price
        return self._goods_billed() + self._freight_billed() <= owed + self._coin


class _Gap:
    """The lines that are out in one way."""

    def __init__(self) -> None:
        self.value = ZERO
        self.percent: Decimal | None = ZERO
        self.details: list[str] = []

    def add(self, value: Decimal, percent: Decimal | None, detail: str) -> None:
        self.value += value
        self.percent = None if percent is None or self.percent is None else max(percent, self.percent)
        self.details.append(detail)
