"""What a correction teaches about a vendor's layout, and which lesson a paper falls under."""

import re
from collections.abc import Iterator, Sequence

from bot.domain.document import Document, ReadingLesson
from bot.domain.vendor import account_key
from bot.parsing.text import fold
from bot.reading.dating import all_dates
from bot.reading.figures import decimal_mark, figures_in
from bot.reading.headings import heads_items
from bot.reading.kinds import find_kind
from bot.reading.names import CONTACT, is_address, name_key
from bot.reading.page import Span
from bot.reading.paper import Found, Paper, is_label, labels_in, value_of
from bot.reading.parties import Parties

_CHANGES = re.compile(r"\d[.,]\d\d\b|\b20\d\d\b|^[^a-z]*$")
SAME_STATIONERY = 0.8


def stationery(paper: Paper) -> set[str]:
    """The words that a vendor prints on every first page: its labels, addresses and contacts."""
    words: set[str] = set()
    in_head = True
    for phrase in paper.pages[0].phrases:
        in_head = in_head and not heads_items(phrase.page.rows[phrase.row])
        if is_label(phrase):
            words.update(key for key, _, _, _ in labels_in(phrase.folded)[:1])
        fixed = CONTACT.search(phrase.folded) or (is_address(phrase.folded) and not labels_in(phrase.folded))
        if fixed and not _CHANGES.search(phrase.folded) and (in_head or CONTACT.search(phrase.folded)):
            words.add(re.sub(r"\W", "", phrase.folded)[:30])
    return words


def lesson_for(
    paper: Paper, vendor: Found[str], tax_id: str | None, lessons: Sequence[ReadingLesson]
) -> ReadingLesson | None:
    key = name_key(vendor.value) if vendor.value else None
    for lesson in lessons:
        other_id = tax_id and lesson.tax_id and tax_id != account_key(lesson.tax_id)
        if key == name_key(lesson.vendor) and not vendor.unsure and not other_id:
            return lesson
    # A name that is not printed is known by the stationery, and only where the reader has no better name.
    words = stationery(paper) if lessons else set()
    for lesson in lessons:
        if vendor.unsure or (lesson.misread_as and key == name_key(lesson.misread_as)):
            known = set(lesson.stationery)
            same_id = tax_id == (lesson.tax_id and account_key(lesson.tax_id))
            if same_id and len(known) > 3 and len(words & known) >= SAME_STATIONERY * len(words | known):
                return lesson
    return None


def learn(paper: Paper, field: str, corrected: Document, known: ReadingLesson | None) -> ReadingLesson | None:
    """`known` with what this correction or confirmation adds, or None if it adds nothing."""
    if not corrected.vendor:
        return None
    lesson = (known or ReadingLesson(vendor=corrected.vendor)).but(vendor=corrected.vendor, tax_id=corrected.tax_id)
    unchanged = lesson
    seller = Parties(paper.ends).seller
    if seller.unsure or name_key(seller.value or "") != name_key(corrected.vendor):
        lesson = lesson.but(misread_as=seller.value, stationery=tuple(sorted(stationery(paper))))
    if field == "currency":
        lesson = lesson.but(currency=corrected.currency)
    elif field == "kind":
        place = find_kind(paper)[0].place
        lesson = lesson.but(kinds={**lesson.kinds, place.label if place else "": corrected.kind})
    elif field in ("date", "due_date"):
        for dated in all_dates(paper):
            if len(dated.written.readings) > 1 and getattr(corrected, field) in dated.written.readings:
                lesson = lesson.but(day_first=dated.written.day_first == getattr(corrected, field))
                break
    if label := next((key for span in spans_of(paper, field, corrected) for key in _labels_for(paper, span)), None):
        lesson = lesson.but(labels={**lesson.labels, field: label})
    # A first lesson with nothing but the name still confirms that name.
    return None if lesson == (known or unchanged) and (known or field != "vendor") else lesson


def spans_of(paper: Paper, field: str, document: Document) -> list[Span]:
    """Where the document's value for a field is printed."""
    value = getattr(document, field, None)
    if value is None:
        return []
    if field in ("date", "due_date"):
        return [dated.span for dated in all_dates(paper) if value in dated.written.readings]
    if field in ("total", "shipping", "tax"):
        mark = decimal_mark(paper)
        figures = [figure for phrase in paper.phrases for figure in figures_in(phrase, mark)]
        return [figure.span for figure in reversed(figures) if abs(figure.value) == value and not figure.percent]
    if field in ("number", "po_number"):
        return printed(paper, value)
    return []


def printed(paper: Paper, text: str) -> list[Span]:
    """Where a text stands whole, whatever its case and punctuation."""
    letters = re.findall(r"[^\W_]", fold(text))[:100]
    pattern = r"(?<![^\W_])" + r"[^\w\n]{0,3}".join(map(re.escape, letters)) + r"(?![^\W_]|[-/]\w)"
    return [paper.span(*match.span()) for match in re.finditer(pattern, paper.folded)] if letters else []


def _labels_for(paper: Paper, span: Span) -> Iterator[str]:
    """The words before, beside or over a value, if looking them up leads back to it."""
    phrase = span.phrase
    neighbours = [*[one for one in phrase.before() if re.search("[a-z]", one.folded)][:1], *list(phrase.above(2.2))[:1]]
    for text in [phrase.folded[: span.start], *(one.folded for one in neighbours)]:
        runs = [run for run in re.split(r"\d+", text) if re.search(r"[a-z#]", run)]
        key = "".join(re.findall(r"[a-z]+|#", runs[-1])[-4:]) if runs else ""
        for label in paper.taught(key):
            if value_of(label, lambda found: found.phrase is phrase or phrase in found.phrase.after() or None):
                yield key
