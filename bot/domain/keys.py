"""Spellings of one name or number, reduced to one key."""

import re
import unicodedata

_LEGAL_FORM = re.compile(
    "ab|ag|aps|as|bhd|bv|bvba|co|company|corp|corporation|cv|gbr|gmbh|inc|incorporated|kft|kg|kk|limited|llc|llp|lp|"
    "ltd|ltda|nv|ohg|opc|oy|oyj|plc|private|pte|pty|pvt|sa|sarl|sas|sasu|sdn|se|sl|slu|spa|sprl|srl|sro|ug"
)
_NUMBER_LABEL = re.compile(r"^[\W_0]*(?:(?:invoice|inv|bill|number|num|no|nr)(?![^\W\d_])[\W_]*)*(?=[^\W_])")
_ORDER_LABEL = re.compile(r"^[\W_]*(?:(?:purchase|order|p\W*o|number|no|nr)(?![^\W\d_])[\W_]*)*(?=[^\W_])")
# What vendors add to a number when they send a bill again: "-R", "A", " REV 2", "/2", "(1)", " copy".
_WORD_SUFFIX = re.compile(r"(?<=\d)[\W_]*[^\W\d_]\D*(?:\d[\W_]*)?$")
_DIGIT_SUFFIX = re.compile(r"(?<=\d{3})[\W_]+\d[\W_]*$")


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
    while len(words) > 1 and _LEGAL_FORM.fullmatch(words[-1]):
        words.pop()
    return words or folded(name).split()


def name_key(name: str) -> str:
    """The same for one vendor whatever the case, punctuation, spacing or legal form."""
    # A dash keeps figures apart: "Unit 1 23" is not "Unit 12 3".
    return re.sub(r"(?<=\d) (?=\d)", "-", " ".join(name_words(name))).replace(" ", "")


def number_parts(number: str) -> list[str]:
    """The runs of letters and of figures in an invoice number, without its label or padding."""
    return [part.lstrip("0") or "0" for part in _runs(number, _NUMBER_LABEL)]


def number_key(number: str) -> str:
    """The same for "INV-0042", "inv 42", "#42" and "4-2"."""
    return _closed_up(number, _NUMBER_LABEL) or number.strip()


def same_number(one: str, other: str) -> bool:
    """Also true of "26/0042" and "26/42", which no single key can join without parting "26/0042" from "260042"."""
    return number_key(one) == number_key(other) or (number_parts(one) == number_parts(other) != [])


def number_stem(number: str) -> str:
    """The same for every spelling of a number and for its suffixed re-issue: "INV-0042", "INV-0042-R", "42A"."""
    text = folded(number).strip()
    bare = _WORD_SUFFIX.sub("", text)
    if bare == text:
        bare = _DIGIT_SUFFIX.sub("", text)
    # Zeros go altogether, because padding cannot be told from the rest once separators are left out.
    return re.sub(r"[\D0]", "", bare) or number_key(bare)


def order_key(po_number: str) -> str:
    """The same for "PO-4188", "P.O. #4188" and "4188"."""
    return _closed_up(po_number, _ORDER_LABEL) or po_number.strip()


def _runs(number: str, label: re.Pattern[str]) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", label.sub("", folded(number)))


def _closed_up(number: str, label: re.Pattern[str]) -> str:
    # The label is looked for again, in case a stray separator had hidden it.
    return re.sub(r"(?<!\d)0+(?=\d)", "", label.sub("", "".join(_runs(number, label))))
