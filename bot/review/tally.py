"""What has been ordered, received and billed on one order, item by item."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from bot.domain.document import Document, Line
from bot.domain.vendor import Order, Receipt
from bot.review.items import half_fitting, is_fee, item_key, near, same_items

ZERO = Decimal(0)
# A credit at less than this share of the order's price refunds part of the price, and takes back no goods.
_PRICE_CREDIT = Decimal("0.9")


@dataclass(frozen=True)
class Item:
    name: str
    quantity: Decimal
    price: Decimal


@dataclass(frozen=True)
class Charge:
    """A billed line, set against the order's item at `position`."""

    position: int
    quantity: Decimal
    net: Decimal


@dataclass
class Billing:
    """One invoice or credit note, sorted into what the order knows and what it does not."""

    charges: list[Charge] = field(default_factory=list)
    freight: Decimal = ZERO
    strays: list[Line] = field(default_factory=list)
    # The value of the goods, when they are not itemised.
    lump: Decimal = ZERO

    @property
    def goods(self) -> Decimal:
        return self.lump + total(charge.net for charge in self.charges) + total(line.net for line in self.strays)

    def quantity(self, position: int) -> Decimal:
        return total(charge.quantity for charge in self.charges if charge.position == position)


def total(amounts: Iterable[Decimal | None]) -> Decimal:
    return sum((amount for amount in amounts if amount is not None), ZERO)


def unit_price(line: Line) -> Decimal | None:
    """As charged: a line's amount outranks the price printed beside it."""
    return line.net / line.quantity if line.net is not None and line.quantity else line.unit_price


def goods_value(document: Document) -> Decimal:
    """Before tax and shipping, after any discount."""
    return (document.total or ZERO) - total((document.tax, document.shipping, document.rounding))


def after_discount(document: Document) -> Decimal:
    """The share of each line that is left to pay once a discount on the whole is spread over them."""
    listed = total(line.net for line in document.lines if (line.net or ZERO) > 0)
    rebates = total(-line.net for line in document.lines if line.net and line.net < 0)
    return 1 - ((document.discount or ZERO) + rebates) / listed if listed else Decimal(1)


def fees(document: Document) -> Decimal:
    """Shipping, with any lines of the same nature. A carrier's own lines are its goods, not fees."""
    charged = [line.net for line in document.lines if is_fee(line.item)]
    return total((document.shipping, *(charged if len(charged) < len(document.lines) else ())))


class Tally:
    def __init__(self, order: Order, receipts: Sequence[Receipt]) -> None:
        only_fees = all(is_fee(line.item) for line in order.lines)
        goods = [line for line in order.lines if only_fees or not is_fee(line.item)]
        self.items = _merged(goods)
        self.freight = total(
            (order.shipping, *(line.net for line in order.lines if not only_fees and is_fee(line.item)))
        )
        self.received: dict[int, Decimal] = defaultdict(Decimal)
        self.returned: dict[int, Decimal] = defaultdict(Decimal)
        self._names = [item.name for item in self.items]
        self._by_key: dict[str, list[int]] = defaultdict(list)
        for position, name in enumerate(self._names):
            self._by_key[item_key(name)].append(position)
        for receipt in receipts:
            for line in receipt.lines:
                self._book(line)

    @property
    def value(self) -> Decimal:
        return total(item.quantity * item.price for item in self.items)

    def billing(self, document: Document, *, credit: bool = False) -> Billing:
        billing = Billing(freight=document.shipping or ZERO)
        if not document.lines or any(line.net is None for line in document.lines):
            billing.lump = goods_value(document)
            return billing
        kept = after_discount(document)
        for line in document.lines:
            net = line.net or ZERO
            if net <= 0:
                continue
            position = self._position(line)
            if position is None and is_fee(line.item):
                billing.freight += net
            elif position is None:
                billing.strays.append(line)
            else:
                price = self.items[position].price
                quantity = line.quantity or (round(net / price, 6) or Decimal(1) if price else Decimal(1))
                if credit and net < quantity * price * _PRICE_CREDIT:
                    billing.lump += net
                else:
                    billing.charges.append(Charge(position, quantity, net * kept))
        return billing

    def _named(self, name: str) -> list[int]:
        return self._by_key.get(item_key(name)) or same_items(name, self._names)

    def _position(self, line: Line) -> int | None:
        """By name, with the price to choose among like names, or to bear out a name that only half fits."""
        price = unit_price(line)
        positions = self._named(line.item)
        if positions:
            if price is None:
                return positions[0]
            return min(positions, key=lambda position: abs(self.items[position].price - price))
        if is_fee(line.item):
            return None
        fitting = [at for at in half_fitting(line.item, self._names) if near(price, self.items[at].price)]
        return fitting[0] if len(fitting) == 1 else None

    def _book(self, line: Line) -> None:
        """A receipt names no price, so it fills like-named items in the order's own sequence."""
        positions = self._named(line.item)
        if not positions:
            positions = half_fitting(line.item, self._names)
            positions = positions if len(positions) == 1 else []
        left = line.quantity or ZERO
        for position in positions:
            room = max(self.items[position].quantity - self.received[position], ZERO)
            booked = left if position == positions[-1] else max(min(left, room), -self.received[position])
            self.received[position] += booked
            self.returned[position] += max(-booked, ZERO)
            left -= booked


def _merged(lines: Sequence[Line]) -> list[Item]:
    """An item that is ordered twice at one price is one item."""
    items: dict[tuple[str, Decimal], Item] = {}
    for line in lines:
        quantity = line.quantity or Decimal(1)
        price = line.unit_price if line.unit_price is not None else (line.net or ZERO) / quantity
        key = item_key(line.item), price
        items[key] = Item(line.item, quantity + (items[key].quantity if key in items else ZERO), price)
    return list(items.values())
