"""What each kind of import can take in, and the headings that accounting tools give it."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from bot.domain.importing import Subject
from bot.domain.keys import folded


class Holds(Enum):
    TEXT = auto()
    NUMBER = auto()
    SHARE = auto()
    DATE = auto()
    BANK_ACCOUNT = auto()


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    # Headings that surely mean this field, best first, and headings that might: those are asked about.
    headings: str
    perhaps: str = ""
    holds: Holds = Holds.TEXT
    required: bool = False


def heading_key(heading: str) -> str:
    """The same for "*InvoiceNumber", "invoice_no" and "Invoice #"."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).replace("#", " no ").replace("%", " percent ")
    words = re.findall(r"[^\W_]+", folded(text))
    return re.sub(r"(number|num|nr)$", "no", "".join(words)).replace("qty", "quantity").replace("supplier", "vendor")


def heading_keys(headings: str) -> list[str]:
    return [heading_key(heading) for heading in headings.split(",") if heading]


def _number(key: str, label: str, headings: str, perhaps: str = "", *, required: bool = False) -> Field:
    return Field(key, label, headings, perhaps, Holds.NUMBER, required)


def _date(key: str, label: str, headings: str, perhaps: str = "", *, required: bool = False) -> Field:
    return Field(key, label, headings, perhaps, Holds.DATE, required)


_VENDOR = Field(
    "vendor",
    "Vendor",
    "vendor name, vendor, vendor display name, contact name, party name, party ledger name, party, payee, payee name, "
    "creditor, creditor name, display name, lieferant, kreditor, fournisseur, proveedor, leverancier, fornitore, name",
    "company name, company, contact, particulars, ledger name, from",
    required=True,
)
_TAX_ID = Field(
    "tax_id",
    "Tax id",
    "gstin, gstin uin, gst identification number gstin, vendor gstin, gst no, vat no, vat id, vat registration no, "
    "tax no, contact tax no, vendor tax id, tax registration no, abn, ein, tin, ust idnr, tax id",
)
_CURRENCY = Field(
    "currency", "Currency", "currency code, currency, vendor currency, billing currency, ccy, währung, devise"
)
_TERMS = Field(
    "terms", "Payment terms", "terms days, payment terms, terms, payment terms label, credit days, credit period"
)
_BANK_ACCOUNT = Field(
    "bank_account",
    "Bank account",
    "iban, bank account no, bank account, vendor bank account no, bank ac no, beneficiary account no",
    holds=Holds.BANK_ACCOUNT,
)
_ACCOUNT_CODE = Field(
    "account_code",
    "Expense account",
    "account code, expense account, default expense account, purchases account, gl account, gl code, nominal code, "
    "purchase ledger, expense head",
)
_TAX_CODE = Field("tax_code", "Tax code", "tax type, tax code, line tax code, accounts payable tax code name")
_STATUS = Field("status", "Status", "status, bill status, invoice status, purchase order status, order status")
_ORDER_NUMBERS = "purchase order no, po no, order no, purchase order, po, order, bestellnummer"
_ITEM = Field(
    "item",
    "Item",
    "item name, item name items, item, product name, product, product service, item product key, item description, "
    "line description, description, item desc, material, item items, item code, inventory item code, sku, artikel",
)
_QUANTITY = _number(
    "quantity",
    "Quantity",
    "quantity ordered, ordered quantity, quantity, item quantity, quantity items, accepted quantity items, "
    "units, menge",
)
_UNIT_PRICE = _number(
    "unit_price",
    "Unit price",
    "unit price, unit amount, unit cost, item price, item cost, item rate, rate items, price, rate, einzelpreis",
)
_LINE_AMOUNT = _number(
    "line_amount",
    "Line amount, before tax",
    "line amount, line total, item total, item amount, amount items, net amount, net, taxable value, taxable amount, "
    "amount net, total net, amount excl tax, total excl tax, amount excl vat, total excl vat, total ex vat",
)
_SHIPPING = _number(
    "shipping", "Shipping", "shipping, freight, shipping charge, shipping amount, delivery fee, carriage"
)

FIELDS: dict[Subject, tuple[Field, ...]] = {
    Subject.VENDORS: (
        replace(_VENDOR, headings=f"{_VENDOR.headings}, company name, company"),
        _TAX_ID,
        _CURRENCY,
        _TERMS,
        # In most tools this is the number that the vendor knows us by.
        replace(_BANK_ACCOUNT, perhaps="account no, ac no, account"),
        _ACCOUNT_CODE,
        _TAX_CODE,
        _number("threshold", "Approval threshold", "approval threshold, threshold"),
    ),
    Subject.ORDERS: (
        Field(
            "number", "Order number", f"{_ORDER_NUMBERS}, no", "id, reference, voucher no, document no", required=True
        ),
        _VENDOR,
        _date("date", "Date", "purchase order date, order date, po date, date, transaction date, datum", required=True),
        _CURRENCY,
        _ITEM,
        _QUANTITY,
        _UNIT_PRICE,
        replace(_LINE_AMOUNT, perhaps="amount, total, value"),
        _SHIPPING,
        _number("cancelled", "Quantity cancelled", "quantity cancelled, cancelled quantity"),
        _number("received", "Quantity received", "quantity received, received quantity, received quantity items"),
        _number("billed", "Quantity billed", "quantity billed, billed quantity, quantity invoiced"),
        _STATUS,
    ),
    Subject.RECEIPTS: (
        Field("order", "Order number", f"{_ORDER_NUMBERS}, purchase order items", "reference", required=True),
        Field(
            "number", "Receipt number", "receipt no, grn no, grn, goods receipt no, receive no, delivery note, no, id"
        ),
        _date(
            "date",
            "Date received",
            "receipt date, date received, received date, received on, grn date, receive date, date, posting date",
            "delivery date, received",
            required=True,
        ),
        replace(_ITEM, required=True),
        _number(
            "quantity",
            "Quantity received",
            "accepted quantity, accepted quantity items, quantity accepted, quantity received, received quantity, "
            "quantity, item quantity, quantity items",
            "received, units",
            required=True,
        ),
        _STATUS,
    ),
    Subject.BILLS: (
        _VENDOR,
        Field(
            "number",
            "Bill number",
            "vendor invoice no, invoice no, bill no, inv no, rechnungsnummer, numéro de facture, invoice, bill, no",
            "reference no, ref no, reference, ref, document no, doc no, voucher no, vch no, invoice id, id",
        ),
        _date(
            "date",
            "Date",
            "vendor invoice date, invoice date, bill date, billed at, issue date, issued at, document date, date, "
            "transaction date, txn date, posting date, voucher date, rechnungsdatum, datum, fecha",
            required=True,
        ),
        _number(
            "total",
            "Total, with tax",
            "grand total, invoice total, bill total, gross total, total amount, gross amount, total incl tax, total, "
            "gross, invoice amount, bill amount, invoice value, brutto, gesamtbetrag, total ttc",
            "amount, value, betrag, montant, importe, credit, credit amount",
        ),
        _CURRENCY,
        _date("due_date", "Due date", "due date, due at, due on, payment due date, due, fällig"),
        _TERMS,
        Field("order", "Order number", _ORDER_NUMBERS),
        _ITEM,
        _QUANTITY,
        _UNIT_PRICE,
        _LINE_AMOUNT,
        _SHIPPING,
        _number("tax", "Tax on the whole bill", "tax total, total tax, total tax amount, total taxes and charges"),
        _number(
            "line_tax", "Tax on the row", "line tax amount, item tax amount, tax amount, vat amount, tax, vat, gst"
        ),
        *(_number(tax.lower(), tax, f"{tax} amount, {tax}, input {tax}") for tax in ("CGST", "SGST", "IGST")),
        _number("rounding", "Rounding", "round off, rounding, rounding adjustment, rounded off, adjustment"),
        # Beside a bill's lines, "Tax ID" is the tool's own key for a tax rate.
        replace(_TAX_ID, headings=_TAX_ID.headings.removesuffix(", tax id")),
        _BANK_ACCOUNT,
        replace(_ACCOUNT_CODE, headings=f"{_ACCOUNT_CODE.headings}, account"),
        _TAX_CODE,
        Field("type", "Type", "transaction type, document type, voucher type, vch type, type, kind"),
        _STATUS,
    ),
    Subject.DELIVERIES: (
        _VENDOR,
        replace(_ITEM, required=True),
        replace(_QUANTITY, headings=f"{_QUANTITY.headings}, quantity delivered, quantity received"),
        _date(
            "due",
            "Date due",
            "due date, due, date due, promised date, promised, expected date, expected delivery date, "
            "expected arrival date, scheduled delivery date, scheduled date, required by, needed by",
            "delivery date",
            required=True,
        ),
        _date(
            "delivered",
            "Date delivered",
            "delivered, delivered date, date delivered, delivered on, actual delivery date, actual date, "
            "received date, date received, received on, delivery date",
            "date",
            required=True,
        ),
        Field(
            "rejected_percent",
            "Share rejected",
            "rejected percent, percent rejected, share rejected, rejection rate",
            "rejected",
            Holds.SHARE,
        ),
        _number("rejected_quantity", "Quantity rejected", "quantity rejected, rejected quantity"),
        _number("extra_cost", "Extra cost", "extra cost, additional cost, delay cost"),
        _CURRENCY,
        Field("reason", "Reason", "reason, delay reason, reason for delay, remarks, notes, note, comments, comment"),
        Field("number", "Delivery number", "delivery no, delivery id, delivery note, grn no, id, no"),
    ),
    Subject.RATES: (
        replace(
            _CURRENCY, headings=f"from currency, from, base currency, base, {_CURRENCY.headings}, code", required=True
        ),
        Field("into", "Into currency", "to currency, to, quote currency, quote, target currency"),
        _date("date", "Date", "date, rate date, effective date, as of, as of date, valid from, datum", required=True),
        _number(
            "rate",
            "Rate",
            "in home, exchange rate, rate, currency rate, fx rate, conversion rate, kurs",
            "value",
            required=True,
        ),
    ),
}
