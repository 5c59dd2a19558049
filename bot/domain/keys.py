"""Spellings of one name or number, reduced to one key."""

import re
import unicodedata

_LEGAL_FORMS = frozenset(
    "ab ag aps as bhd bv bvba co company corp corporation cv gbr gmbh inc incorporated kft kg kk limited llc llp lp "
    "ltd ltda nv ohg opc oy oyj plc private pte pty pvt sa sarl sas sasu sdn se sl slu spa sprl srl sro ug".split()
)
_NUMBER_LABELS = frozenset({"inv", "invoice", "bill", "no", "nr", "num", "number", "n"})
_ORDER_LABELS = frozenset({"po", "p", "o", "purchase", "order", "no", "nr", "number"})
# What vendors add to a number when they send a bill again: "-R", "A", " REV 2", "/2", "(1)", " copy".
_WORD_SUFFIX = re.compile(r"(?<=\d)(?:[\W_]*[^\W\d_]+)+(?:[\W_]*\d)?[\W_]*$")
_DIGIT_SUFFIX = re.compile(r"(?<=\d{3})[\W_]+\d[\W_]*$")
_SHORTEST_STEM = 3


def folded(text: str) -> str:
    """Lower case, with no accents on Latin letters and no invisible characters."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(c for c in letters if not "\u0300" <= c <= "\u036f" and unicodedata.category(c) != "Cf")


def name_words(name: str) -> list[str]:
    """The words that tell this business from others."""
    text = re.sub(r"^\W*(?:m\s*/\s*s\b|messrs\b|the\b)", "", folded(name))
    text = re.sub(r"\(p\)|['’]", "", text)
    # Initials close up, so that "S.A.R.L." is a legal form and "A.B.C." is "ABC".
    text = re.sub(r"(?<!\w)(\w)[./]\s?(?=\w(?!\w))", r"\1", text)
    # Vowel signs of Indian scripts are marks, which \w does not match.
    spaced = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text)
    words = [word for word in spaced.split() if word != "and"]
    while len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    return words or folded(name).split()


def name_key(name: str) -> str:
    """The same for one vendor whatever the case, punctuation, spacing or legal form."""
    return _joined(name_words(name))


def number_key(number: str) -> str:
    """The same for "INV-0042", "inv 42" and "#42"."""
    return _key(number, _NUMBER_LABELS)


def number_stem(number: str) -> str:
    """The same for every spelling of a number and for its suffixed re-issue: "INV-0042", "INV-0042-R", "42A"."""
    text = folded(number).strip()
    bare = _WORD_SUFFIX.sub("", text)
    if bare == text:
        bare = _DIGIT_SUFFIX.sub("", text)
    digits = "".join(run for run in re.findall(r"\d+", bare))
    # Zeros go altogether, because padding cannot be told from the rest once separators are left out.
    stem = digits.replace("0", "")
    return stem if len(stem) >= _SHORTEST_STEM else number_key(bare)


def order_key(po_number: str) -> str:
    """The same for "PO-4188", "P.O. #4188" and "4188"."""
    return _key(po_number, _ORDER_LABELS)


def _key(number: str, labels: frozenset[str]) -> str:
    parts = re.findall(r"\d+|[^\W\d_]+", folded(number))
    while len(parts) > 1 and parts[0] in labels:
        del parts[0]
    return _joined([part.lstrip("0") or "0" for part in parts]) or number.strip()


def _joined(parts: list[str]) -> str:
    """Closed up, but for a dash between figures: 1-23 is not 12-3."""
    return re.sub(r"(?<=\d) (?=\d)", "-", " ".join(parts)).replace(" ", "")
