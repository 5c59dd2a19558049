"""One item under the names that buyers and suppliers give it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import OSA

from bot.domain.keys import folded

# At or above this likeness, two names are taken for one item.
SAME_ITEM = 0.6

_NOISE = frozenset(
    {"a", "an", "and", "the", "of", "for", "with", "per", "x", "no", "nos", "pc", "pcs", "piece", "each", "ea"}
    | {"qty", "size", "type", "item", "supply"}
)
_UNITS = {
    "l": "ltr lt litre liter",
    "ml": "millilitre milliliter",
    "m": "mtr metre meter",
    "mm": "millimetre millimeter",
    "cm": "centimetre centimeter",
    "kg": "kilo kilogram kgs",
    "g": "gm gram gms",
    "w": "watt",
    "v": "volt",
    "in": "inch inche",
    "ft": "foot feet",
    "sq": "square",
    "hr": "hour hrs",
}
_SPELLINGS = {spelling: unit for unit, spellings in _UNITS.items() for spelling in spellings.split()}
_TAX_CODE = re.compile(r"\b(?:hsn|sac|hs code|sku|ean|part no|art\.? ?nr|code)\b[\s:./#-]*[\w-]*\d[\w-]*")
_FEE = re.compile(
    r"\b(?:freight|shipping|delivery|carriage|cartage|courier|postage|transport\w*|haulage|forwarding|handling|"
    r"packing|packaging|crating|loading|unloading|insurance|surcharge|fuel|p ?& ?[fp]|s ?& ?h|"
    r"versand\w*|fracht\w*|porto|livraison|envio|verzend\w*)\b"
)
_FEE_WORDS = re.compile(
    r"\b(?:charges?|fees?|costs?|and|of|de|frais|express|urgent|standard|local|inland|air|sea|road|transit|"
    r"extra|additional|outward|inward|expenses?)\b"
)


@lru_cache(maxsize=16_384)
def _words(name: str) -> frozenset[str]:
    text = _TAX_CODE.sub(" ", folded(name))
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text).replace("sqmm", "sq mm").replace("mm2", "sq mm")
    words = set()
    for word in re.findall(r"\d+(?:[.,]\d+)?|[^\W\d_]+", text):
        if word[0].isdigit():
            figure = word.replace(",", ".")
            words.add(figure.rstrip("0").rstrip(".") if "." in figure else figure)
        else:
            singular = _singular(word)
            words.add(_SPELLINGS.get(singular, singular))
    return frozenset(words - _NOISE or words)


def _singular(word: str) -> str:
    if len(word) <= 3 or word.endswith("ss"):
        return word
    return re.sub(r"(?<=x)es$|(?<=ch|sh|ss)es$|s$", "", re.sub(r"ies$", "y", word))


def item_key(name: str) -> str:
    """The same whatever the case, word order, plurals, punctuation or spelling of units."""
    return " ".join(sorted(_words(name))) or name.strip()


def likeness(one: str, other: str) -> float:
    """From 0 to 1. Added detail costs little; a different size, grade or kind of thing costs the match."""
    if item_key(one) == item_key(other):
        return 1.0
    short, long = sorted((_words(one), _words(other)), key=lambda words: (len(words), sorted(words)))
    missing = {word for word in short if not any(_alike(word, candidate) for candidate in long)}
    added = {word for word in long if not any(_alike(word, candidate) for candidate in short)}
    shared = short - missing
    if not any(len(word) > 2 for word in shared):
        return 0.0
    overlap = len(shared) / (len(shared) + len(missing) + len(added))
    if missing and added:
        # Each says something that the other does not: "M10" and "M12", "steel pipe" and "copper pipe".
        return min(overlap, SAME_ITEM - 0.1)
    return SAME_ITEM + 0.35 * overlap


def _alike(one: str, other: str) -> bool:
    """Equal, abbreviated ("corr", "ctn") or mistyped. Figures must be equal."""
    if one == other:
        return True
    short, long = sorted((one, other), key=len)
    if len(short) < 3 or short[0].isdigit() or short[0] != long[0]:
        return False
    if long.startswith(short):
        # An ending makes another word, not a longer spelling: "print" and "printer", "wash" and "washer".
        return long[len(short) :] not in ("er", "ers", "or", "ing")
    if not set(short[1:]) & set("aeiou"):
        letters = iter(long)
        return all(letter in letters for letter in short)
    return len(short) >= 6 and OSA.distance(short, long) <= 1


def same_items(name: str, candidates: Sequence[str]) -> list[int]:
    """The positions of the candidates that fit this name best. Several, if it cannot tell them apart."""
    scores = [likeness(name, candidate) for candidate in candidates]
    best = max(scores, default=0.0)
    return [position for position, score in enumerate(scores) if score == best >= SAME_ITEM]


def is_fee(name: str) -> bool:
    """Whether a line is freight or a like charge: "Packing & forwarding" is, "Packing tape" is not."""
    text = re.sub(r"\(.*?\)|\b(?:to|from|via|for|by)\b.*", " ", _TAX_CODE.sub(" ", folded(name)))
    if not _FEE.search(text):
        return False
    rest = _FEE_WORDS.sub(" ", _FEE.sub(" ", text))
    return not re.search(r"[^\W\d_]", rest) or bool(re.search(r"\b(?:charges?|fees?|surcharge)\b", text))
