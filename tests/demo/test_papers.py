import datetime as dt
from decimal import Decimal

import pytest

from bot.domain.document import Document, DocumentKind, Line, ReadingHints, Tax
from bot.reading.reader import Reader
from handlers.demo.papers import invoice_pdf

INVOICE = Document(
    vendor="Shah & Sons",
    buyer="Kaveri Engineering Pvt Ltd",
    number="SS-204",
    date=dt.date(2026, 3, 4),
    terms_days=45,
    currency="INR",
    po_number="PO-4188",
    lines=[
        Line(item=f"Flange <b> {size} mm", quantity=10, unit_price=200, amount=2000) for size in range(100, 700, 10)
    ],
    shipping=4000,
    discount=1000,
    taxes=[Tax(name="IGST", percent=18, amount=22140)],
    total=Decimal(145_140),
    bank_account="50200012344821",
)
PRINTED = {"kind", "vendor", "buyer", "number", "date", "terms_days", "currency", "po_number", "lines", "shipping"}
PRINTED |= {"discount", "taxes", "total", "bank_account", "doubts"}


@pytest.fixture(scope="module")
async def reader():
    async with Reader(None) as reader:
        yield reader


@pytest.mark.parametrize("kind", [DocumentKind.INVOICE, DocumentKind.CREDIT_NOTE, DocumentKind.QUOTE])
async def test_a_paper_of_several_pages_reads_back_as_the_document_that_it_was_drawn_from(reader, kind):
    document = INVOICE.but(kind=kind)

    [read] = await reader.read(invoice_pdf(document), ReadingHints(own_names=[document.buyer]))

    assert read.model_dump(include=PRINTED) == document.model_dump(include=PRINTED)


def test_the_same_document_gives_the_same_bytes():
    assert invoice_pdf(INVOICE) == invoice_pdf(INVOICE) != invoice_pdf(INVOICE.but(number="SS-205"))
