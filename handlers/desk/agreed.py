"""The prices that invoices are held to. Anyone may lower one; only an approver may raise what another agreed."""

from collections.abc import Sequence

from bot.domain.base import Refusal
from bot.domain.policy import Person
from bot.domain.vendor import AgreedPrice
from bot.sourcing.products import may_be_one, product_named
from handlers.desk.bills import reconsider_waiting
from storage.transaction import Tx

DAYS_IN_FORCE = 365


async def agree(tx: Tx, prices: Sequence[AgreedPrice], by: Person) -> bool:
    """Record one vendor's prices. False, with none recorded, when that would take an approver."""
    vendor_id, is_approver = prices[0].vendor_id, tx.policy.is_approver(by.id)
    if not is_approver:
        theirs = await tx.agreed_prices.of_vendor(vendor_id)
        standing = [old for old in theirs if old.entered_by != by.id and (tx.today - old.date).days <= DAYS_IN_FORCE]
        if any(_raises(new, old) for new in prices for old in _latest(standing, new)):
            return False
    await tx.agreed_prices.put(*prices)
    if is_approver:
        await reconsider_waiting(tx, vendor_id)
    return True


def _latest(standing: Sequence[AgreedPrice], new: AgreedPrice) -> list[AgreedPrice]:
    """The item's own latest price or, if it has none, the latest under each name that may be the same item."""
    alike = sorted((old for old in standing if may_be_one(old.item, new.item)), key=lambda old: (old.date, old.id))
    latest = {product_named(old.item).id: old for old in alike}
    own = latest.get(product_named(new.item).id)
    return [own] if own else list(latest.values())


def _raises(new: AgreedPrice, old: AgreedPrice) -> bool:
    return (
        new.unit_price.currency != old.unit_price.currency
        or new.unit_price.amount > old.unit_price.amount
        or (old.delivery_fee is not None and (new.delivery_fee or 0) > old.delivery_fee)
    )


async def withdraw(tx: Tx, ids: Sequence[str]) -> None:
    for price in await tx.agreed_prices.many(ids):
        await tx.agreed_prices.delete(price.id)
        tx.touch(price.vendor_id)


def require_author(tx: Tx, author_id: str, author: str, by: Person) -> None:
    if by.id != author_id and not tx.policy.is_approver(by.id):
        raise Refusal(f"{author} recorded that, so only they or an approver can change it.")
