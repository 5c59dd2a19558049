"""Which item names are one product. Spelling is settled here; anything more is a person's call."""

import hashlib
import re
from collections.abc import Mapping

from rapidfuzz import fuzz, process

from bot.domain.keys import folded
from bot.domain.sourcing import Product
from bot.review.items import SAME_ITEM, item_key, likeness

_SHORTLIST = 12
# A short name is found inside many a long description.
_MOST_ADDED_WORDS = 5


def product_named(item: str) -> Product:
    """The same id whatever the case, plurals or word order. The order of figures counts: M8x20 is not M20x8."""
    figures = [figure.strip("0.") for figure in re.findall(r"\d+(?:\.\d+)?", item.replace(",", ""))]
    order = sorted(range(len(figures)), key=figures.__getitem__)
    key = item_key(item) if order == sorted(order) else f"{item_key(item)} {order}"
    id = hashlib.sha256(key.encode()).hexdigest()[:20]
    return Product(id=id, name=" ".join(item.split()), family=id)


def may_be_one(one: str, other: str) -> bool:
    """Only a person can tell "Relay" and "Relay module" from "Motor" and "Motor oil", so both pairs may be."""
    shorter, longer = sorted((set(item_key(name).split()) for name in (one, other)), key=len)
    if len(longer) - len(shorter) > max(_MOST_ADDED_WORDS, len(shorter)):
        return False
    return shorter <= longer or likeness(one, other) >= SAME_ITEM or _closed_up(one) == _closed_up(other)


def resembling(item: str, names: Mapping[str, str]) -> list[str]:
    """Ids of the products that this item may be, the likeliest first. `names` is by id."""
    near = process.extract(item, names, scorer=fuzz.WRatio, processor=folded, limit=_SHORTLIST)
    return [id for name, _, id in near if may_be_one(item, name)]


def _closed_up(name: str) -> str:
    return re.sub(r"[\W_]", "", folded(name)).removesuffix("s")
