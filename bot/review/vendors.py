"""Names that are close to a known vendor's without being the same. Only a person may merge them."""

import re
from collections.abc import Mapping
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from bot.domain.keys import name_words

# Cyrillic and Greek letters, and figures, that pass for Latin letters at a glance.
_DISGUISES = str.maketrans("авеікмнорстухѕјαβεικνορτυχ015i", "abelkmhopctyxsjabelkvoptuxolsl")
# Words that are added to a name, or left off it, without making it another business.
_FILLERS = frozenset(
    {"group", "holding", "holdings", "international", "intl", "global", "india", "uk", "usa", "us", "europe"}
    | {"enterprise", "enterprises", "service", "services", "solutions", "trading", "traders", "sons", "new"}
)
_SHORTEST_FOR_ONE_SLIP = 6
_SHORTEST_FOR_TWO_SLIPS = 14


def resembling(name: str, names: Mapping[str, str]) -> str | None:
    """The id of the vendor that this name could be mistaken for, if there is one."""
    words, outline = _spelling(name)
    outlines = {vendor_id: _spelling(known)[1] for vendor_id, known in names.items()}
    slips = (len(outline) >= _SHORTEST_FOR_ONE_SLIP) + (len(outline) >= _SHORTEST_FOR_TWO_SLIPS)
    for _, distance, vendor_id in process.extract(
        outline, outlines, scorer=OSA.distance, score_cutoff=slips, limit=None
    ):
        if not _marks_differ(words, _spelling(names[vendor_id])[0], exactly=distance == 0):
            return vendor_id
    opening = outline[:3]
    return next(
        (
            vendor_id
            for vendor_id, known in outlines.items()
            if opening in known and _longer_or_shorter(words, _spelling(names[vendor_id])[0])
        ),
        None,
    )


@lru_cache(maxsize=65_536)
def _spelling(name: str) -> tuple[tuple[str, ...], str]:
    """A name's words, and what it looks like from a distance."""
    words = tuple(name_words(name))
    seen = "".join(word if word.isdigit() else word.translate(_DISGUISES) for word in words)
    return words, seen.replace("rn", "m").replace("vv", "w")


def _marks_differ(one: tuple[str, ...], other: tuple[str, ...], *, exactly: bool) -> bool:
    """Whether they differ by a serial number or letter, as "Unit 12" and "Unit 13" or "Depot A" and "Depot B" do."""
    if exactly:
        return False
    figures = [re.findall(r"\d+", " ".join(words)) for words in (one, other)]
    if all(figures) and figures[0] != figures[1]:
        return True
    return len(one) == len(other) and one[:-1] == other[:-1] and max(len(one[-1]), len(other[-1])) <= 2


def _longer_or_shorter(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """The same name with words added, left off, abbreviated or in another order."""
    short, long = sorted((one, other), key=len)
    if any(word.isdigit() for word in set(one) ^ set(other)):
        return False
    if sorted(set(one) - _FILLERS) == sorted(set(other) - _FILLERS) != []:
        return True
    if len(short) < 2 or short[0] != long[0]:
        return False
    return all(_same_word(a, b) for a, b in zip(short[1:], long[1:], strict=False))


def _same_word(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return short == long or (len(short) >= 3 and long.startswith(short.removesuffix("y")))
