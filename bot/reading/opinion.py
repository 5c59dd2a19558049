"""What a model is shown of an unsure paper, and which of its answers the page bears out."""

from contextlib import suppress
from typing import Any

from bot.domain.base import Refusal
from bot.domain.document import Document, Doubt, ReadingHints
from bot.parsing.amounts import parse_amount
from bot.parsing.dates import parse_date
from bot.reading import files
from bot.reading.accounts import BANKING, accounts_in
from bot.reading.dating import all_dates
from bot.reading.lessons import printed
from bot.reading.names import is_name, name_key
from bot.reading.numbers import is_legible, number_in
from bot.reading.page import Span
from bot.reading.paper import Paper
from bot.reading.totals import Totals
from bot.reading.vocabulary import Role

Changes = tuple[dict[str, Any], Span]


def shown(data: bytes, document: Document, *, ocr: bool) -> str:
    """The paper's text, row by row, with no bank details. Empty for an e-invoice, whose doubts are for a person."""
    paper = files.paper_of(data, document, ocr=ocr)
    if paper is None or files.has_einvoice(data):
        return ""
    paper = paper.ends
    banking = {span.phrase for span in accounts_in(paper).values()}
    banking |= {line for phrase in banking for line in list(phrase.below(0.8))[:1] if line.text[0].isdigit()}
    labelled = {label.phrase for label in paper.labelled(Role.ACCOUNT)}
    for phrase in paper.phrases:
        if phrase in labelled or BANKING.search(phrase.folded):
            banking.update([phrase, *([] if any(map(str.isdigit, phrase.text)) else phrase.after()[:1])])
    rows = ([phrase.text for phrase in row if phrase not in banking] for page in paper.pages for row in page.rows)
    return "\n".join(" | ".join(row) for row in rows if row)


def weighed(data: bytes, document: Document, answers: dict[str, str], hints: ReadingHints, *, ocr: bool) -> Document:
    paper = files.paper_of(data, document, ocr=ocr)
    for doubt in document.doubts:
        answer = answers.get(doubt.field)
        with suppress(Refusal):
            if paper and answer and (borne_out := _CHECKS[doubt.field](paper, document, doubt, answer, hints)):
                changes, span = borne_out
                doubts = tuple(one for one in document.doubts if one is not doubt)
                document = document.but(**changes, doubts=doubts, places={**document.places, doubt.field: span.place()})
    return document


def _vendor(paper: Paper, document: Document, doubt: Doubt, answer: str, hints: ReadingHints) -> Changes | None:
    ours = {name_key(name) for name in (*hints.own_names, document.buyer or "")}
    offered = {name_key(name) for name in doubt.candidates}
    if name_key(answer) in ours or not is_name(answer) or (offered and name_key(answer) not in offered):
        return None
    return next((({"vendor": answer}, span) for span in printed(paper, answer) if span.confidence > 0.5), None)


def _reference(paper: Paper, document: Document, doubt: Doubt, answer: str, hints: ReadingHints) -> Changes | None:
    """The model sees only what OCR made of the print, so it cannot vouch for print that is hard to make out."""
    other = document.po_number if doubt.field == "number" else document.number
    for span in printed(paper, answer):
        offered = not doubt.candidates or span.text in doubt.candidates
        if offered and span.text != other and number_in(span) and is_legible(span):
            return {doubt.field: span.text}, span
    return None


def _date(paper: Paper, document: Document, doubt: Doubt, answer: str, hints: ReadingHints) -> Changes | None:
    """Whether the day or the month comes first is not on the page, so the model's guess at it counts for nothing."""
    date = parse_date(answer)
    for dated in all_dates(paper.ends):
        readings = dated.written.readings
        possible = readings if len(readings) == 1 else [one for one in readings if str(one) in doubt.candidates]
        if possible == [date] and is_legible(dated.span) and date <= (document.due_date or date):
            return {"date": date}, dated.span
    return None


def _total(paper: Paper, document: Document, doubt: Doubt, answer: str, hints: ReadingHints) -> Changes | None:
    totals = Totals(paper, {})
    figure = totals.accept(abs(parse_amount(answer, decimal_mark=".")))
    if figure is None:
        return None
    amounts = totals.document()
    return {name: getattr(amounts, name) for name in (*files.BREAKDOWN, "total", "balance_due")}, figure.span


_CHECKS = {"vendor": _vendor, "number": _reference, "po_number": _reference, "date": _date, "total": _total}
