"""Approved bills as a file for an accounting system."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from xml.etree import ElementTree

from bot.domain.importing import BadRow
from bot.domain.ledger import Format
from bot.ledger.postings import Outgoing, Part, Posting

QUICKBOOKS_NUMBER_LENGTH = 21
_XERO_NO_TAX = "Tax Exempt"
_TALLY_PURCHASES = "Purchase"
_TALLY_ROUNDING = "Round Off"
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]+")

_XERO_HEADINGS = (
    "*ContactName,EmailAddress,POAddressLine1,POAddressLine2,POAddressLine3,POAddressLine4,POCity,PORegion,"
    "POPostalCode,POCountry,*InvoiceNumber,*InvoiceDate,*DueDate,InventoryItemCode,Description,*Quantity,*UnitAmount,"
    "*AccountCode,*TaxType,TaxAmount,TrackingName1,TrackingOption1,TrackingName2,TrackingOption2,Currency"
)
_QUICKBOOKS_HEADINGS = (
    "*BillNo,*Supplier,*BillDate,*DueDate,Terms,Location,Memo,*Account,LineDescription,*LineAmount,LineTaxCode,"
    "LineTaxAmount,Currency"
)


def obstacle(bill: Outgoing, format: Format) -> str | None:
    """Why a bill cannot go into a file of this format yet."""
    if bill.entered and format is not Format.CSV:
        return "An import showed that the accounting tool has it already. Export it as plain CSV to clear it."
    if format in (Format.XERO, Format.QUICKBOOKS) and not bill.codes.account:
        return "No expense account is set for this vendor, and there is no default."
    if format is Format.QUICKBOOKS and bill.sign < 0:
        return "QuickBooks imports no credit notes as bills. Export it as plain CSV and enter it there."
    if format is Format.TALLY and bill.at_home is None:
        return f"Vouchers are in the home currency, and there is no rate for {bill.total.currency}."
    return None


def merged_under(bill: Outgoing, format: Format) -> tuple[str, ...]:
    """Rows that agree in this are taken for the lines of one bill, so a file may hold only one such bill."""
    if format is Format.XERO:
        return bill.name.casefold(), bill.number.casefold()
    if format is Format.QUICKBOOKS:
        return bill.name.casefold(), bill.number[-QUICKBOOKS_NUMBER_LENGTH:].casefold()
    return (bill.id,)


def written(bills: Sequence[Outgoing], format: Format, batch: str) -> bytes:
    if format is Format.TALLY:
        return _tally(bills, batch)
    if format is Format.XERO:
        return spreadsheet(_XERO_HEADINGS.split(","), (row for bill in bills for row in _xero(bill)), for_people=False)
    if format is Format.QUICKBOOKS:
        rows = (row for bill in bills for row in _quickbooks(bill, batch))
        return spreadsheet(_QUICKBOOKS_HEADINGS.split(","), rows, for_people=False)
    return _plain(bills, batch)


def spreadsheet(headings: Sequence[str], rows: Iterable[dict[str, object]], *, for_people: bool = True) -> bytes:
    """CSV in which text stays text. Excel needs a byte-order mark, which an importer may take for part of a heading."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, headings))
    writer.writerows([_cell(row.get(heading)) for heading in headings] for row in rows)
    return text.getvalue().encode("utf-8-sig" if for_people else "utf-8")


def bad_rows(rows: Iterable[BadRow]) -> bytes:
    in_order = sorted(rows, key=lambda bad: bad.row)
    return spreadsheet(["Row", "Cause"], ({"Row": bad.row, "Cause": bad.cause} for bad in in_order))


def _cell(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value + 0:f}"
    text = "" if value is None else _printable(value)
    return f"'{text}" if text.startswith(tuple("=+-@＝＋－＠")) else text


def _printable(value: object) -> str:
    return _UNPRINTABLE.sub(" ", str(value)).strip()


def _plain(bills: Sequence[Outgoing], batch: str) -> bytes:
    taxes = sorted({name for bill in bills for name in bill.taxes})
    rows: list[dict[str, object]] = [
        {
            "Vendor": bill.name,
            "Vendor tax id": bill.document.tax_id,
            "Type": "Bill" if bill.sign > 0 else "Credit note",
            "Number": bill.document.number,
            "Date": bill.date,
            "Due date": bill.due,
            "Order": bill.document.po_number,
            "Description": bill.description,
            "Account code": bill.codes.account,
            "Tax code": bill.codes.tax_code,
            "Currency": bill.total.currency,
            "Net": bill.sign * bill.net,
            **{name: bill.sign * bill.taxes.get(name, bill.coins(Decimal(0))) for name in taxes},
            "Rounding": bill.sign * bill.rounding,
            "Total": bill.sign * bill.total.amount,
            "Balance due as printed": bill.document.balance_due,
            "Already entered": "Yes" if bill.entered else "No",
            "Approved by": bill.approved_by,
            "Batch": batch,
            "Bill id": bill.id,
        }
        for bill in bills
    ]
    return spreadsheet(list(rows[0]), rows)


def _lines(bill: Outgoing) -> Iterator[tuple[Posting, str | None, Decimal]]:
    """Each posting with its tax code, or None if it carries no tax, and the tax that it carries."""
    expenses, nothing = bill.expenses(), bill.coins(Decimal(0))
    if bill.tax_rides_on_code:
        shares = bill.shared_out(sum(bill.taxes.values(), nothing), [posting.amount for posting in expenses])
        yield from ((posting, bill.codes.tax_code, tax) for posting, tax in zip(expenses, shares, strict=True))
        others = [posting for posting in bill.adjustments() if posting.part is not Part.TAX]
    else:
        others = expenses + bill.adjustments()
    # The vendor's tax code would make the tool add tax that the bill does not charge, or add it twice.
    yield from ((posting, None, nothing) for posting in others)


def _xero(bill: Outgoing) -> Iterator[dict[str, object]]:
    for posting, tax_code, tax in _lines(bill):
        yield {
            "*ContactName": bill.name,
            "*InvoiceNumber": bill.number,
            "*InvoiceDate": bill.date,
            "*DueDate": bill.due,
            "Description": posting.description,
            "*Quantity": posting.quantity,
            "*UnitAmount": bill.sign * (posting.unit_price or posting.amount),
            "*AccountCode": bill.account(posting),
            "*TaxType": tax_code or bill.codes.no_tax_code or _XERO_NO_TAX,
            "TaxAmount": bill.sign * tax,
            "Currency": bill.total.currency,
        }


def _quickbooks(bill: Outgoing, batch: str) -> Iterator[dict[str, object]]:
    for posting, tax_code, tax in _lines(bill):
        yield {
            # The end of a long number is the part that differs from bill to bill.
            "*BillNo": bill.number[-QUICKBOOKS_NUMBER_LENGTH:],
            "*Supplier": bill.name,
            "*BillDate": bill.date,
            "*DueDate": bill.due,
            "Memo": _memo(bill, batch),
            "*Account": bill.account(posting),
            "LineDescription": posting.description,
            "*LineAmount": posting.amount,
            "LineTaxCode": tax_code or bill.codes.no_tax_code,
            "LineTaxAmount": tax if tax_code else None,
            "Currency": bill.total.currency,
        }


def _memo(bill: Outgoing, batch: str) -> str:
    order = f", order {bill.document.po_number}" if bill.document.po_number else ""
    return f"Bill {bill.number}{order}. Approved by {bill.approved_by}. Countersign batch {batch}."


def _tally(bills: Sequence[Outgoing], batch: str) -> bytes:
    envelope = ElementTree.Element("ENVELOPE")
    _add(_add(envelope, "HEADER"), "TALLYREQUEST", "Import Data")
    data = _add(_add(envelope, "BODY"), "IMPORTDATA")
    _add(_add(data, "REQUESTDESC"), "REPORTNAME", "Vouchers")
    request = _add(data, "REQUESTDATA")
    for bill in bills:
        _voucher(_add(request, "TALLYMESSAGE"), bill, batch)
    ElementTree.indent(envelope)
    content: bytes = ElementTree.tostring(envelope, encoding="utf-8", xml_declaration=True)
    return content


def _voucher(message: ElementTree.Element, bill: Outgoing, batch: str) -> None:
    # What a vendor calls a credit note is a debit note in the buyer's books.
    kind = "Purchase" if bill.sign > 0 else "Debit Note"
    total = bill.at_home or bill.total
    foreign = "" if total.currency == bill.total.currency else f" Billed as {bill.total.amount} {bill.total.currency}."
    voucher = ElementTree.SubElement(message, "VOUCHER", VCHTYPE=kind, ACTION="Create")
    _add(voucher, "DATE", f"{bill.date:%Y%m%d}")
    _add(voucher, "VOUCHERTYPENAME", kind)
    _add(voucher, "REFERENCE", bill.number)
    _add(voucher, "REFERENCEDATE", f"{bill.date:%Y%m%d}")
    _add(voucher, "PARTYLEDGERNAME", bill.name)
    _add(voucher, "NARRATION", _memo(bill, batch) + foreign)

    def at_home(amount: Decimal) -> Decimal:
        return total.but(amount=amount * total.amount / (bill.total.amount or 1)).rounded().amount

    debits = [
        (bill.account(posting) if posting.part is Part.TAX else bill.codes.rounding_account or _TALLY_ROUNDING, amount)
        for posting in bill.adjustments()
        if (amount := at_home(posting.amount))
    ]
    expense = total.amount - sum(amount for _, amount in debits)
    for ledger, debit in (bill.name, -total.amount), (bill.codes.account or _TALLY_PURCHASES, expense), *debits:
        # Tally writes a debit as a negative amount that is "deemed positive".
        amount = -bill.sign * debit + 0
        entry = _add(voucher, "ALLLEDGERENTRIES.LIST")
        _add(entry, "LEDGERNAME", ledger)
        _add(entry, "ISDEEMEDPOSITIVE", "Yes" if amount < 0 else "No")
        _add(entry, "AMOUNT", f"{amount:f}")


def _add(parent: ElementTree.Element, tag: str, text: str | None = None) -> ElementTree.Element:
    child = ElementTree.SubElement(parent, tag)
    child.text = text and _printable(text)
    return child
