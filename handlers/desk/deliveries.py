"""Recording what suppliers delivered and what they settled for."""

from collections.abc import Sequence
from typing import TypeVar

from bot.domain.sourcing import Deal, Delivery
from bot.sourcing import episodes
from handlers.desk.products import product_ids
from handlers.desk.remembering import remember
from handlers.desk.vendors import identify
from storage.sourcing import Deals, Deliveries
from storage.transaction import Tx

Record = TypeVar("Record", Deal, Delivery)


async def record_deliveries(tx: Tx, deliveries: Sequence[Delivery], author: str) -> int:
    """Returns how many were new. One whose id is already on record changes nothing."""
    by_id = {delivery.id: delivery for delivery in deliveries}
    known = {delivery.id for delivery in await Deliveries(tx).many(by_id)}
    new = [delivery for id, delivery in by_id.items() if id not in known]
    await save_deliveries(tx, new, author)
    return len(new)


async def save_deliveries(tx: Tx, deliveries: Sequence[Delivery], author: str) -> None:
    """Each replaces any with its id, in the record and in memory."""
    deliveries = await _identified(tx, deliveries)
    await Deliveries(tx).put(*deliveries)
    await remember(tx, *(episodes.of_delivery(delivery, author, tx.policy.currency) for delivery in deliveries))


async def save_deals(tx: Tx, deals: Sequence[Deal], author: str) -> None:
    deals = await _identified(tx, deals)
    await Deals(tx).put(*deals)
    await remember(tx, *(episodes.of_deal(deal, author) for deal in deals))


async def _identified(tx: Tx, records: Sequence[Record]) -> list[Record]:
    vendors = {name: await identify(tx, name) for name in dict.fromkeys(record.vendor for record in records)}
    products = await product_ids(tx, (record.item for record in records))
    return [
        record.but(
            vendor=vendors[record.vendor].name, vendor_id=vendors[record.vendor].id, product_id=products[record.item]
        )
        for record in records
    ]
