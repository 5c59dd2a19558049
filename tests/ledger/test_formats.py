import csv
import datetime as dt
import io
from decimal import Decimal
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.domain.document import Document, DocumentKind, Line, Tax
from bot.domain.importing import Subject
from bot.domain.ledger import Codes, Format
from bot.domain.money import Money
from bot.ledger.formats import obstacle, written
from bot.ledger.postings import Outgoing, tax_name
from bot.ledger.source import Source

DAY = dt.date(2026, 7, 1)
CODES = Codes(account="429", tax_code="20% (VAT on Expenses)")
GST = (Tax(name="CGST @ 9%", amount=90), Tax(name="SGST @ 9%", amount=90))


def outgoing(vendor="Alder Office", codes=CODES, rate=1, **fields):
    document = Document(**{"vendor": vendor, "number": "A-1", "currency": "GBP", "total": 100} | fields)
    total = document.gross.rounded()
    at_home = rate and Money(amount=total.amount * rate, currency="GBP" if rate == 1 else "INR").rounded()
    return Outgoing("id", vendor, document, total, DAY, DAY, codes, "Meera", at_home)


def rows(format, *bills):
    return list(csv.DictReader(io.StringIO(written(bills, Format(format), "B-0001").decode("utf-8-sig"))))


def voucher(bill):
    return ElementTree.fromstring(written([bill], Format.TALLY, "B-0001")).find(
        "BODY/IMPORTDATA/REQUESTDATA/TALLYMESSAGE/VOUCHER"
    )


def ledgers(bill):
    return [tuple(child.text for child in entry) for entry in voucher(bill).iter("ALLLEDGERENTRIES.LIST")]


def totals(bill):
    """What each format would book as owed to the vendor."""
    xero = (Decimal(r["*Quantity"]) * Decimal(r["*UnitAmount"]) + Decimal(r["TaxAmount"]) for r in rows("xero", bill))
    quickbooks = (Decimal(r["*LineAmount"]) + Decimal(r["LineTaxAmount"] or 0) for r in rows("quickbooks", bill))
    return {Decimal(rows("csv", bill)[0]["Total"]), sum(xero), sum(quickbooks), Decimal(ledgers(bill)[0][2])}


def test_a_rounded_bill_is_exported_at_what_there_is_to_pay():
    bill = outgoing(
        lines=(Line(item="Paper", amount="21.23"),),
        taxes=(Tax(name="VAT", amount="4.25"),),
        rounding="-0.01",
        total="25.47",
    )
    assert totals(bill) == {Decimal("25.47")}
    assert [rows("csv", bill)[0][column] for column in ("Net", "VAT", "Rounding")] == ["21.23", "4.25", "-0.01"]
    assert [(row["*UnitAmount"], row["*TaxType"], row["TaxAmount"]) for row in rows("xero", bill)] == [
        ("21.23", "20% (VAT on Expenses)", "4.25"),
        ("-0.01", "Tax Exempt", "0.00"),
    ]


def test_each_gst_is_kept_apart_in_every_format():
    codes = CODES.but(tax_accounts={"CGST": "Input CGST"})
    local = outgoing(codes=codes, currency="INR", taxes=GST, total=1180)
    distant = outgoing(codes=codes, currency="INR", taxes=(Tax(name="Integrated Tax", amount=180),), total=1180)
    assert [(row["CGST"], row["SGST"], row["IGST"]) for row in rows("csv", local, distant)] == [
        ("90.00", "90.00", "0.00"),
        ("0.00", "0.00", "180.00"),
    ]
    accounts = ["429", "Input CGST", "SGST", "429", "IGST"]
    assert [row["*AccountCode"] for row in rows("xero", local, distant)] == accounts
    assert [row["*Account"] for row in rows("quickbooks", local, distant)] == accounts
    assert ledgers(local) == [
        ("Alder Office", "No", "1180.00"),
        ("429", "Yes", "-1000.00"),
        ("Input CGST", "Yes", "-90.00"),
        ("SGST", "Yes", "-90.00"),
    ]


@pytest.mark.parametrize(
    ("printed", "name"),
    [
        ("C.G.S.T 9%", "CGST"),
        ("Output IGST@18", "IGST"),
        ("State GST", "SGST"),
        ("State tax", "STATE TAX"),
        ("7%", "TAX"),
    ],
)
def test_a_tax_has_one_name_however_it_is_printed(printed, name):
    assert tax_name(printed) == name


@pytest.mark.parametrize("vendor", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1+1"])
def test_a_vendor_named_like_a_formula_stays_text(vendor):
    bill = outgoing(vendor, lines=(Line(item="=2+2", amount=100),))
    for format in ("csv", "xero", "quickbooks"):
        cells = list(rows(format, bill)[0].values())
        assert {f"'{vendor.strip()}", "'=2+2"} <= set(cells)
    assert voucher(bill).findtext("PARTYLEDGERNAME") == vendor.strip()


def test_markup_in_a_name_stays_text_in_a_voucher():
    assert voucher(outgoing("A & B </VOUCHER>\x07")).findtext("PARTYLEDGERNAME") == "A & B </VOUCHER>"


def test_a_credit_note_reduces_what_is_owed():
    credit = outgoing(kind=DocumentKind.CREDIT_NOTE, taxes=(Tax(amount=20),), total=120)
    assert rows("csv", credit)[0]["Total"] == "-120.00"
    assert [(row["*UnitAmount"], row["TaxAmount"]) for row in rows("xero", credit)] == [("-100.00", "-20.00")]
    assert voucher(credit).get("VCHTYPE") == "Debit Note"
    assert ledgers(credit)[0] == ("Alder Office", "Yes", "-120.00")
    assert "credit notes" in obstacle(credit, Format.QUICKBOOKS)


def test_a_foreign_bill_is_a_voucher_in_the_home_currency_and_needs_a_rate():
    bill = outgoing(rate=Decimal("105.337"), taxes=(Tax(amount="16.67"),))
    assert ledgers(bill)[0][2] == "10533.70"
    assert sum(Decimal(amount) for *_, amount in ledgers(bill)) == 0
    assert "100.00 GBP" in voucher(bill).findtext("NARRATION")
    assert "no rate" in obstacle(outgoing(rate=None), Format.TALLY)


def test_a_number_too_long_for_quickbooks_keeps_its_end_and_is_whole_in_the_memo():
    (row,) = rows("quickbooks", outgoing(number="ALDER/NORTH/2026-27/000123"))
    assert row["*BillNo"] == "/NORTH/2026-27/000123"
    assert "ALDER/NORTH/2026-27/000123" in row["Memo"]


def test_an_exported_file_reads_back_as_the_same_bill():
    bill = outgoing("=1+1", lines=(Line(item="Rod", quantity=4, unit_price=250),), taxes=GST, total=1180)
    for format in (Format.CSV, Format.XERO, Format.QUICKBOOKS):
        (found,) = Source(written([bill], format, "B-0001"), Subject.BILLS, {}, "USD").records()
        assert str(found.record) == "=1+1 · A-1 · 2026-07-01 · £1,180.00"


_AMOUNTS = st.decimals(0, 10**6, places=3)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    lines=st.lists(
        st.builds(Line, item=st.just("Rod"), quantity=st.decimals(0, 99, places=1), unit_price=_AMOUNTS), max_size=4
    ),
    taxes=st.lists(st.builds(Tax, name=st.sampled_from(["VAT", "CGST", "SGST"]), amount=_AMOUNTS), max_size=3),
    shipping=_AMOUNTS,
    unexplained=st.sampled_from([0, 0, 7]),
    currency=st.sampled_from(["GBP", "JPY", "KWD"]),
)
def test_every_format_books_exactly_the_approved_total(lines, taxes, shipping, unexplained, currency):
    total = sum(line.net for line in lines) + sum(tax.amount for tax in taxes) + shipping + unexplained
    bill = outgoing(lines=tuple(lines), taxes=tuple(taxes), shipping=shipping, total=total, currency=currency)
    bill = Outgoing(**vars(bill) | {"at_home": bill.total})
    assert totals(bill) == {bill.total.amount}
    assert sum(Decimal(amount) for *_, amount in ledgers(bill)) == 0
