"""Telling products apart. Two names become one product only when a person says so."""

from collections.abc import Iterable, Sequence

from bot.domain.audit import Event
from bot.domain.policy import Person
from bot.domain.sourcing import Namesake, Product
from bot.sourcing.products import product_named, resembling
from storage.sourcing import Products
from storage.transaction import Tx

NAMESAKES_SHOWN = 3


async def product_ids(tx: Tx, items: Iterable[str]) -> dict[str, str]:
    """Each item's product, added if it is new."""
    named = {item: product_named(item) for item in items}
    known = {product.id for product in await Products(tx).many([product.id for product in named.values()])}
    await Products(tx).put(*{p.id: p for p in reversed(named.values()) if p.id not in known}.values())
    return {item: product.id for item, product in named.items()}


async def namesakes(tx: Tx, ids: Sequence[str]) -> tuple[Namesake, ...]:
    """Questions that nobody has answered about these products, then the other names that they go by."""
    shelf, questions, joined = Products(tx), [], []
    names = {id: name for id, name in (await shelf.names()).items() if id not in ids}
    for product in await shelf.many(list(dict.fromkeys(ids))):
        family = await shelf.family_of(product.id)
        joined += [Namesake(asked=product, known=other, joined=True) for other in family if other.id != product.id]
        apart = await shelf.many([id for member in family for id in member.apart_from])
        settled = {product.family, *(other.family for other in apart)}
        for other in await shelf.many(resembling(product.name, names)):
            if other.family not in settled:
                settled.add(other.family)
                questions.append(Namesake(asked=product, known=other))
        if len(questions) >= NAMESAKES_SHOWN:
            break
    return tuple([*questions, *joined][:NAMESAKES_SHOWN])


async def settle_names(tx: Tx, one_id: str, other_id: str, by: Person, *, same: bool) -> None:
    """Memories keep the tag of the name that they were made under, so either answer can be taken back."""
    shelf = Products(tx)
    one, other = await shelf.require(one_id), await shelf.require(other_id)
    family = [member for member in await shelf.family_of(one.id) if member.id not in (one.id, other.id)]
    if same:
        await shelf.put(*(member.but(family=other.family) for member in (*family, _forgetting(one, other))))
        await shelf.put(_forgetting(other, one))
    else:
        if one.family == other.family:
            one, other = one.but(family=one.id), other.but(family=other.id)
            await shelf.put(*(member.but(family=other.id) for member in family))
        await shelf.put(_parted(one, other), _parted(other, one))
    relation = "the same product as" if same else "not the same product as"
    tx.audit.add(Event.SOURCING, f"{one.name} is {relation} {other.name}", by=by)


def _forgetting(product: Product, other: Product) -> Product:
    return product.but(apart_from=tuple(id for id in product.apart_from if id != other.id))


def _parted(product: Product, other: Product) -> Product:
    return product.but(apart_from=(*_forgetting(product, other).apart_from, other.id))
