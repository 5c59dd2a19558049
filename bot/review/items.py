"""One item under the names that buyers and suppliers give it."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

from rapidfuzz.distance import OSA

from bot.domain.keys import folded

# At or above this likeness, two names are taken for one item.
SAME_ITEM = 0.6
# At this, they are one item only if something else, such as the price, bears it out.
_HALF_FIT = 0.5
_SHORT_LIST = 30
_NEAR_PRICE = Decimal("0.25")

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


@lru_cache(maxsize=16_384)
def item_key(name: str) -> str:
    """The same whatever the case, word order, plurals, punctuation or spelling of units."""
    return " ".join(sorted(_words(name))) or name.strip()


def likeness(one: str, other: str) -> float:
    """From 0 to 1. Added detail costs little; a different size, grade or kind of thing costs the match."""
    if item_key(one) == item_key(other):
        return 1.0
    brief, full = sorted((one, other), key=lambda name: (len(_words(name)), item_key(name)))
    short, long = _words(brief), _words(full)
    missing = {word for word in short - long if not any(_alike(word, candidate) for candidate in long - short)}
    added = {word for word in long - short if not any(_alike(word, candidate) for candidate in short - long)}
    shared = short - missing
    if not any(len(word) > 2 for word in shared):
        return 0.0
    overlap = len(shared) / (len(shared) + len(missing) + len(added))
    # Each says something that the other does not: "M10" and "M12", "steel pipe" and "copper pipe".
    if missing and added:
        return min(overlap, _HALF_FIT)
    # The last noun says what a thing is: motor oil is not a motor.
    return _HALF_FIT if _head(full) in added else SAME_ITEM + 0.35 * overlap


@lru_cache(maxsize=16_384)
def _head(name: str) -> str | None:
    """The last word before any size, code or qualifier."""
    phrase = re.split(r"[,(:/]|\s-|\S*\d|\b(?:for|with|of|in|per|hsn|sac|sku)\b", folded(name))[0].split()
    return item_key(phrase[-1]) if len(phrase) > 1 else None


def _alike(one: str, other: str) -> bool:
    """Equal, abbreviated ("corr", "ctn") or mistyped. Figures must be equal."""
    if one == other:
        return True
    short, long = sorted((one, other), key=len)
    if len(short) < 3 or short[0].isdigit() or short[0] != long[0]:
        return False
    if long.startswith(short) and len(short) > 3:
        # An ending makes another word, not a longer spelling: "print" and "printer", "wash" and "washer".
        return long[len(short) :] not in ("er", "ers", "or", "ing")
    if not set(short[1:]) & set("aeiou"):
        letters = iter(long)
        return all(letter in letters for letter in short)
    return len(short) >= 6 and OSA.distance(short, long) <= 1


def same_items(name: str, candidates: Sequence[str]) -> list[int]:
    """The positions of the candidates that fit this name best. Several, if it cannot tell them apart."""
    scores = {position: likeness(name, candidates[position]) for position in _agreeing(name, candidates)}
    best = max(scores.values(), default=0.0)
    return [position for position, score in scores.items() if score == best >= SAME_ITEM]


def half_fitting(name: str, candidates: Sequence[str]) -> list[int]:
    """The positions of the candidates that share half of its words, with no size or grade that disagrees."""
    return [position for position in _agreeing(name, candidates) if likeness(name, candidates[position]) >= _HALF_FIT]


def near(price: Decimal | None, agreed: Decimal) -> bool:
    """Whether a price bears out a name that only half fits."""
    return price is not None and abs(price - agreed) <= agreed * _NEAR_PRICE


def _agreeing(name: str, candidates: Sequence[str]) -> list[int]:
    """The candidates that are worth comparing closely: no figure disagrees, and on a long list a word is shared."""
    positions: Sequence[int] = range(len(candidates))
    if len(candidates) > _SHORT_LIST:
        words = _words(name)
        positions = [at for at, theirs in enumerate(map(_words, candidates)) if not words.isdisjoint(theirs)]
    ours = _figures(name)
    return [at for at in positions if ours <= (theirs := _figures(candidates[at])) or theirs <= ours]


@lru_cache(maxsize=16_384)
def _figures(name: str) -> frozenset[str]:
    return frozenset(word for word in _words(name) if word[0].isdigit())


def is_fee(name: str) -> bool:
    """Whether a line is freight or a like charge: "Packing & forwarding" is, "Packing tape" is not."""
    text = re.sub(r"\(.*?\)|\b(?:to|from|via|for|by)\b.*", " ", _TAX_CODE.sub(" ", folded(name)))
    if not _FEE.search(text):
        return False
    rest = _FEE_WORDS.sub(" ", _FEE.sub(" ", text))
    return not re.search(r"[^\W\d_]", rest) or bool(re.search(r"\b(?:charges?|fees?|surcharge)\b", text))
