"""An amount written out in English, as Indian invoices give their total."""

import re
from decimal import Decimal

from bot.reading.paper import Paper

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_UNITS = {word: value for value, word in enumerate(_SMALL.split())}
_UNITS |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)} | {"fourty": 40}
_SCALES = {"thousand": 10**3, "lakh": 10**5, "lac": 10**5, "million": 10**6, "crore": 10**7}
_WORD = "|".join(sorted([*_UNITS, *_SCALES, "hundred"], key=len, reverse=True))
_RUN = re.compile(rf"\b(?:(?:{_WORD})s?(?:[\s,-]+(?:and\s+)?|\b)){{2,}}")


def amounts_in_words(paper: Paper) -> set[Decimal]:
    """Whole units only. Both readings of "two hundred and fifty" are kept, as the fifty may be paise."""
    if "hundred" not in paper.folded and "thousand" not in paper.folded:
        return set()
    runs = [match[0] for match in _RUN.finditer(paper.folded)]
    return {_value(text) for run in runs for text in (run, run.rpartition(" and ")[0])} - {Decimal(0)}


def _value(text: str) -> Decimal:
    total = group = 0
    for word in re.findall(_WORD, text):
        if word in _SCALES:
            total, group = total + group * _SCALES[word], 0
        else:
            group = group * 100 if word == "hundred" else group + _UNITS[word]
    return Decimal(total + group)
