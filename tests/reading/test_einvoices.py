import io
import re
from pathlib import Path

import pypdfium2
import pytest

from bot.domain.base import Refusal
from bot.domain.document import ReadingHints
from bot.reading import files
from tests.reading.papers import doubt, drawn, invoice, told

UBL, CII = ((Path(__file__).parent / "xml" / name).read_text("utf-8") for name in ("ubl.xml", "cii.xml"))
ZUGFERD_1 = (
    CII.replace("r:CrossIndustryInvoice", "r:CrossIndustryDocument")
    .replace("r:ExchangedDocument", "r:HeaderExchangedDocument")
    .replace("IssuerAssignedID", "ID")
    .replace("HeaderMonetary", "Monetary")
    .replace("ApplicableHeader", "ApplicableSupplyChain")
)
ENVELOPED = f"<StandardBusinessDocument><Header/>{UBL.partition('?>')[2]}</StandardBusinessDocument>"
EXPECTED = {
    "kind": "invoice", "vendor": "Alder Office Ltd", "tax_id": "GB980780684", "buyer": "Kestrel Cafés Ltd",
    "number": "AO-1234", "date": "2026-03-24", "due_date": "2026-04-23", "currency": "GBP", "po_number": "PO-4188",
    "lines": "Copier paper = 25 x 10", "shipping": "150.00", "taxes": "80.00", "total": "480.00",
    "balance_due": "380.00", "bank_account": "GB29NWBK60161331926819", "doubts": "-", "unexplained": "0.00",
}  # fmt: skip


def read(data):
    (document,) = files.read(data.encode() if isinstance(data, str) else data, ReadingHints(), ocr=False)
    return document


def hybrid(text, xml):
    pdf, buffer = pypdfium2.PdfDocument(drawn(text)), io.BytesIO()
    pdf.new_attachment("stock.xml").set_data(b"<stock/>")
    pdf.new_attachment("factur-x.xml").set_data(xml.encode())
    pdf.save(buffer)
    return buffer.getvalue()


SPELLINGS = {
    "UBL": UBL,
    "CII": CII,
    "ZUGFeRD 1": ZUGFERD_1,
    "Peppol envelope": ENVELOPED,
    "UTF-16": UBL.replace("UTF-8", "UTF-16").encode("utf-16"),
    "Latin-1": CII.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "embedded": hybrid(invoice(), CII),
    "embedded after a long comment": hybrid(invoice(), CII.replace("?>", f"?><!--{' licence' * 2000}-->")),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_syntax_gives_the_same_invoice(name):
    document = read(SPELLINGS[name])
    assert {field: told(document, field) for field in EXPECTED} == EXPECTED


def test_a_discount_for_early_payment_is_read():
    assert told(read(CII), "early_discount") == "2% in 10"


def test_a_credit_note_is_told_by_its_code_or_by_its_minus_signs():
    negative = re.sub(r">(\d+\.00|25)<", r">-\1<", UBL)
    for xml in (CII.replace(">380<", ">381<"), negative):
        document = read(xml)
        assert (document.kind, document.total, document.tax, document.unexplained) == ("credit_note", 480, 80, 0)


def test_an_order_and_a_pro_forma_are_not_bills():
    assert read(UBL.replace("<Invoice", "<Order").replace("</Invoice", "</Order")).memo == "an order"
    assert read(CII.replace(">380<", ">325<")).memo == "a pro forma"


def test_xml_that_disagrees_with_the_printed_total_is_a_doubt():
    document = read(hybrid(invoice(), CII.replace("480.00", "4800.00")))
    assert doubt(document, "total").candidates == ("4800.00", "480.00")


def test_xml_that_disagrees_with_the_printed_account_is_a_doubt_that_masks_both():
    asked = doubt(read(hybrid(invoice(foot="IBAN: DE89 3704 0044 0532 0130 00"), CII)), "bank_account")
    assert asked.reason == "The embedded e-invoice says ••6819, but the page shows ••3000."


def test_a_pdf_with_broken_xml_is_read_from_its_page_and_asked_about():
    document = read(hybrid(invoice(), CII[:900]))
    assert (document.total, doubt(document, "total").candidates) == (480, ("480.00",))


def test_a_second_printed_invoice_is_not_lost_behind_the_xml():
    data = hybrid(invoice() + "===\n" + invoice(number="Invoice No: AO-1235"), CII)
    assert [one.number for one in files.read(data, ReadingHints(), ocr=False)] == ["AO-1234", "AO-1235"]


def test_a_missing_number_is_a_doubt():
    assert told(read(UBL.replace("<b:ID>AO-1234</b:ID>", "")), "doubts") == "number"


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (UBL[:900], "truncated or malformed"),
        (UBL.replace("480.00", "lots"), "“lots” is not an amount"),
        (UBL.replace("?>", '?><!DOCTYPE Invoice [<!ENTITY n "AO">]>').replace("AO-1234", "&n;"), "DOCTYPE"),
    ],
    ids=["cut short", "bad amount", "entities"],
)
def test_bad_xml_is_refused_with_its_cause(xml, cause):
    with pytest.raises(Refusal, match=cause):
        read(xml)
