"""Where one document ends and the next begins, in a file that holds several, or several copies of one."""

import re
from dataclasses import dataclass

from bot.domain.document import DocumentKind
from bot.reading.kinds import CLEAR_TITLE, titles
from bot.reading.numbers import find_number
from bot.reading.page import Page
from bot.reading.paper import Paper, squash
from bot.reading.summary import TOTALS, part_of
from bot.reading.vocabulary import Role

_PAGE_NUMBER = re.compile(
    r"\b(?:page|seite|pagina|blad|pag)\W{0,3}(\d{1,3})\b(?:\W{0,3}(?:of|von|sur|de|di|van)?\W{0,3}\d+)?"
)
_PAGE_FRACTION = re.compile(r"(?:^| )(\d\d?) ?(?:/|of|von) ?\d\d?$")
_CLOSES = re.compile(r"^.{0,30}(?:tota+l|due|payable|betrag|summe|payer|betalen|pagar).{0,40}$", re.MULTILINE)
SAME_PAGE = 0.9


@dataclass
class Sheet:
    """One page, and what it shows of the document that it belongs to."""

    paper: Paper
    kind: DocumentKind | None
    titled: bool
    number: str | None
    later_page: bool
    has_total: bool
    figures: set[str]

    @classmethod
    def of(cls, page: Page) -> "Sheet":
        paper = Paper([page])
        title = next(iter(titles(paper)), None)
        number = find_number(paper, title.kind) if title and title.kind is not DocumentKind.OTHER else None
        counted = _PAGE_NUMBER.search(paper.folded) or _PAGE_FRACTION.search(
            " ".join(one.text for row in page.rows[-1:] for one in row)
        )
        return cls(
            paper,
            kind=title.kind if title else None,
            titled=bool(title and title.score >= CLEAR_TITLE),
            number=squash(number.span.folded)
            if number and number.span and number.place and number.place.label
            else None,
            later_page=bool(counted and int(counted[1]) > 1),
            has_total=any(part_of(line.rstrip("0123456789., ")) in TOTALS for line in _CLOSES.findall(paper.folded)),
            figures=set(re.findall(r"\d[\d.,/-]*\d", _PAGE_NUMBER.sub("", paper.folded))),
        )

    @property
    def heading(self) -> set[str]:
        return {word for phrase in self.paper.phrases[:12] for word in re.findall(r"\w{3,}", phrase.folded)}


def split(pages: list[Page]) -> list[Paper]:
    pages = [page for page in pages if page.words] or pages[:1]
    if len(pages) == 1:
        return [Paper(pages)]
    parts: list[list[Sheet]] = []
    for sheet in map(Sheet.of, pages):
        if parts and not _begins(sheet, parts[-1]):
            parts[-1].append(sheet)
        else:
            parts.append([sheet])
    return [Paper.joining([sheet.paper for sheet in part]) for part in parts]


def _begins(sheet: Sheet, part: list[Sheet]) -> bool:
    first = part[0]
    closed = any(one.has_total for one in part)
    number = next((one.number for one in part if one.number), None)
    if sheet.number and number and sheet.number != number:
        return (sheet.titled and not sheet.later_page) or (sheet.has_total and closed)
    if first.kind in (None, DocumentKind.OTHER) and sheet.titled and sheet.kind is not first.kind:
        # A covering letter, or an order, before the bill.
        return not sheet.later_page or bool(sheet.number)
    if not closed:
        return False
    if len(first.figures) > 3 and _share(sheet.figures, first.figures) >= SAME_PAGE:
        return not sheet.later_page or all(one.has_total for one in part)
    if sheet.later_page or not sheet.titled:
        return False
    if sheet.kind is not first.kind:
        return True
    whole = sheet.has_total and any(label.leads for label in sheet.paper.labelled(Role.DATE, Role.ANY_DATE))
    return whole and (not sheet.number or _share(sheet.heading, first.heading) < 0.5)


def _share(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one | other), 1)
