"""Text made comparable."""

import unicodedata

_MARKS = {"’": "'", "‘": "'", "´": "'", "`": "'", "–": "-", "—": "-", "−": "-", "‐": "-", "‑": "-", "\xad": "-"}
_MARKS |= {"º": "°", "№": "#", "ß": "s", "ł": "l", "ø": "o"}


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        letter = chr(code)
        self[code] = _MARKS.get(letter.lower()) or unicodedata.normalize("NFKD", letter)[0].lower()[0]
        return self[code]


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Lower case with no accents. Each character stays where it was, so a match points into the original too."""
    return text.lower() if text.isascii() else text.translate(_FOLDING)
