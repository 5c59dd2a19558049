"""A supplier's name as a buyer typed it."""

import re
from collections.abc import Mapping
from functools import lru_cache

from bot.domain.base import Refusal
from bot.domain.keys import name_key, name_words
from bot.review.vendors import resembling
from storage.transaction import Tx

_NEW = re.compile(r"\s*\(new\)$", re.IGNORECASE)
_words = lru_cache(maxsize=65_536)(name_words)


def starting_with(names: Mapping[str, str], opening: str) -> dict[str, str]:
    """Names by id, of the vendors whose names start with these words."""
    start = name_words(opening)
    return {id: name for id, name in names.items() if _words(name)[: len(start)] == start}


async def typed_supplier(tx: Tx, typed: str, field: str) -> str:
    """A slip or a shortened name would be taken for a new supplier with a clean record, so it is queried."""
    name = _NEW.sub("", typed)
    if not name_key(name):
        raise Refusal("Name the supplier.", field=field)
    if name != typed or await tx.vendors.named(name):
        return name
    names = await tx.vendors.names()
    close = list(starting_with(names, name).values())
    if not close and (similar := resembling(name, names)):
        close = [names[similar]]
    if close:
        meant = " or ".join(close[:3])
        raise Refusal(f"Is “{name}” {meant}? If so, write that. If not, write “{name} (new)”.", field=field)
    return name
