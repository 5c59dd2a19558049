"""Forms for typing in an invoice, a vendor's profile, an order, a receipt or a rate."""

import datetime as dt
from decimal import Decimal

from blocks.forms import date_input, file_input, modal, text_input
from blocks.ids import FormId
from blocks.kit import Block, context, divider
from bot.domain.vendor import Order, Profile


def invoice_form(currency: str | None, today: dt.date) -> Block:
    blocks = [
        file_input("files", "File", most=10, optional=True, hint="A PDF, a photo or an e-invoice. That is all I need."),
        divider(),
        context("Or type it in. A file sent with typed fields is kept as their original."),
        text_input("vendor", "Vendor", optional=True),
        text_input("number", "Invoice number", optional=True),
        text_input("total", "Amount", optional=True, hint="The total to pay, with shipping and tax."),
        text_input("shipping", "Shipping", optional=True),
        text_input("tax", "Tax", optional=True),
        text_input("currency", "Currency", currency, optional=True),
        date_input("date", "Invoice date", today),
        text_input("po_number", "Order number", optional=True),
        text_input("terms_days", "Terms", optional=True, hint="Such as: net 30"),
    ]
    return modal("Submit an invoice", blocks, form=FormId.INVOICE, submit="Submit")


def profile_form(name: str, profile: Profile, home: str | None) -> Block:
    blocks = [
        text_input("vendor", "Vendor", name),
        text_input("currency", "Currency", profile.currency or home),
        *_range("typical_total", "Usual total", profile.typical_total),
        *_range("typical_shipping", "Usual shipping", profile.typical_shipping),
        text_input("terms_days", "Terms", profile.terms_days, optional=True, hint="Such as: net 30"),
        text_input(
            "threshold", "Threshold", profile.approval_threshold, optional=True, hint="Larger bills get a second look."
        ),
    ]
    return modal("Vendor profile", blocks, form=FormId.PROFILE)


def order_form(number: str, home: str | None, today: dt.date) -> Block:
    hint = "One a line, before tax: item; quantity; unit price"
    blocks = [
        text_input("number", "Order number", number),
        text_input("vendor", "Vendor"),
        date_input("date", "Date", today),
        text_input("currency", "Currency", home),
        text_input("lines", "Lines", lines=True, longest=3000, hint=hint),
        text_input("shipping", "Agreed shipping", optional=True),
    ]
    return modal("Enter an order", blocks, form=FormId.ORDER)


def receipt_form(number: str, order: Order | None, today: dt.date) -> Block:
    ordered = "\n".join(f"{line.item}; {line.quantity}" for line in order.lines) if order else None
    hint = "One a line: item; quantity. A return has a negative quantity."
    blocks = [
        text_input("po_number", "Order number", number),
        date_input("date", "Date", today),
        text_input("lines", "Received", ordered, lines=True, longest=3000, hint=hint),
    ]
    return modal("Book a receipt", blocks, form=FormId.RECEIPT)


def rate_form(home: str | None, today: dt.date) -> Block:
    blocks = [
        text_input("currency", "Currency", hint="Such as: USD"),
        text_input("rate", f"One unit of it in {home or 'the home currency'}", hint="Such as: 83.25"),
        date_input("date", "From", today),
    ]
    return modal("Exchange rate", blocks, form=FormId.RATE)


def _range(name: str, label: str, band: tuple[Decimal, Decimal] | None) -> list[Block]:
    low, high = band or (None, None)
    return [
        text_input(name, f"{label}, from", low, optional=True),
        text_input(f"{name}_high", f"{label}, to", high, optional=True),
    ]
