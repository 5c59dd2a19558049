"""Steps that the stories about buying share."""

import datetime as dt
from decimal import Decimal

from bot.domain.document import DocumentKind, Line
from handlers.desk.deliveries import record_deliveries, save_deals
from tests.office import an_invoice
from tests.sourcing.builders import a_deal, steel_deliveries

TECHCORE = "TechCore Semiconductors"
WON = "Won: we are buying at the price below"


def a_paper(
    kind="quote", vendor=TECHCORE, quantity=10_000, unit_price=192, item="Microcontroller", shipping=4000, **more
):
    line = Line(item=item, quantity=quantity, unit_price=unit_price, amount=quantity * Decimal(unit_price))
    return an_invoice(**{"lines": (line,)} | more, shipping=shipping, kind=DocumentKind(kind), vendor=vendor)


async def posted(office, act, *expected):
    """The first message that the bot posts in the channel after this act, once it shows what is expected."""
    before = len(office.channel.messages)
    assert not await act
    card = await office.slack.first(lambda: office.channel.messages[before:], (), "a card")
    return await card.shows(*expected)


async def typed_quote(office, *expected, supplier=TECHCORE, item="Microcontroller", price="192", **more):
    values = {"Supplier": supplier, "Item": item, "Quantity": "10,000", "Unit price": price, "Delivery fee": "4000"}
    return await posted(office, office.fills(office.priya, "/quote", values | more), *expected)


async def answers(who, button, card, values):
    await who.clicks(button, on=card)
    return await (await who.form()).submit(values)


async def past_deals(office, *deals):
    async with office.write() as tx:
        await save_deals(tx, deals or [a_deal(TECHCORE)], "Omar")


async def past_steel(office):
    async with office.write() as tx:
        await record_deliveries(tx, steel_deliveries(), "Omar")


def an_order(office, month=7, **changes):
    return {
        "Item": "Steel rods",
        "Quantity": "10000",
        "Date needed": dt.date(office.today.year + 1, month, 15),
        "Budget": "6,00,000",
        "Offers": "SteelCore: 48\nMetalWorks: 52",
    } | changes


async def compared(office, *expected, month=7, **changes):
    order = an_order(office, month, **changes)
    return await posted(office, office.fills(office.omar, "/quote compare", order), *expected)


async def agreed_prices(office):
    async with office.read() as tx:
        return sorted(price.unit_price.amount for price in await tx.agreed_prices.where())
