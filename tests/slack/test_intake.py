"""The ways that an invoice comes in, and putting right what was misread."""

import datetime as dt
import io
import re

from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from bot.domain.audit import Event
from bot.domain.document import DocumentKind
from handlers.demo.papers import invoice_pdf
from tests.office import COMPANY, VENDOR, an_invoice

TYPED = {"Vendor": VENDOR, "Invoice number": "T-77", "Amount": "₹1,26,260.00", "Shipping": "7000", "Terms": "Net 30"}


def with_an_ambiguous_date(number, printed, total):
    pdf = io.BytesIO()
    page = Canvas(pdf)
    rows = ["Harbour Lights Trading Ltd", "INVOICE", f"Bill to: {COMPANY}", f"Invoice number: {number}"]
    for row, text in enumerate([*rows, f"Invoice date: {printed}", f"Subtotal: {total}", f"Total: CHF {total}"]):
        page.drawString(60, 780 - 40 * row, text)
    page.save()
    return pdf.getvalue()


async def form_card(office, *expected):
    anchor = await office.slack.first(lambda: office.channel.messages[::-1], ("Priya submitted",), "the form's message")
    return anchor, await anchor.answer(*expected)


async def test_a_typed_invoice_gets_a_card_in_local_money(office):
    assert await office.fills(office.priya, "/invoice", TYPED) == {}
    await form_card(office, "Needs review", VENDOR, "₹1,26,260.00", "T-77")


async def test_what_a_clerk_typed_is_never_approved_automatically(office):
    await office.approved(an_invoice(70_000, days_ago=30))
    await office.fills(office.priya, "/invoice", TYPED | {"Amount": "75000", "Shipping": "4000"})
    _, card = await form_card(office, "Needs review")
    assert "typed" in card.text


async def test_the_form_names_the_field_that_is_wrong(office):
    assert "File" in await office.fills(office.priya, "/invoice", {})
    assert "Amount" in await office.fills(office.priya, "/invoice", TYPED | {"Amount": "a lot"})
    assert "Invoice number" in await office.fills(office.priya, "/invoice", {"Vendor": VENDOR, "Amount": "5"})
    assert "Terms" in await office.fills(office.priya, "/invoice", TYPED | {"Terms": "whenever"})


async def test_a_file_sent_through_the_form_is_read_and_shared_in_its_thread(office):
    pdf = invoice_pdf(an_invoice())
    await office.fills(office.priya, "/invoice", {"File": {"bolts.pdf": pdf}})

    anchor, _ = await form_card(office, "Needs review", "₹74,000.00")
    await office.slack.until(lambda: [f.content for reply in anchor.replies for f in reply.files] == [pdf])


async def test_forwarded_messages_and_emails_are_read(office):
    elsewhere = office.slack.channel("purchasing", office.priya, bot=False)
    original = await office.priya.uploads(elsewhere, {"a.pdf": invoice_pdf(an_invoice(vendor="Kestrel Paper"))})
    forwarded = await office.priya.forwards(original, to=office.channel)
    email = await office.priya.emails(office.channel, "Our bill", {"b.pdf": invoice_pdf(an_invoice())})

    await forwarded.answer("Needs review", "Kestrel Paper")
    await email.answer("Needs review", VENDOR)


async def test_a_statement_gets_a_reply_and_a_holiday_photo_gets_nothing(office):
    photo = io.BytesIO()
    Image.linear_gradient("L").convert("RGB").save(photo, "JPEG")
    holiday = await office.priya.uploads(office.channel, {"beach.jpg": photo.getvalue()})
    statement = await office.priya.uploads(office.channel, {"s.pdf": invoice_pdf(an_invoice(kind=DocumentKind.OTHER))})

    await statement.answer("s.pdf looks like a statement")
    await office.dealt_with(holiday)
    assert holiday.answers == []


async def test_a_file_kept_elsewhere_is_not_fetched(office):
    upload = await office.priya.uploads(office.channel, {"a.pdf": invoice_pdf(an_invoice())}, mode="external")
    await upload.answer("upload the file itself")


async def test_the_card_asks_for_an_unsure_field_and_the_reader_learns_the_answer(office):
    upload = await office.omar.uploads(
        office.channel, {"h.pdf": with_an_ambiguous_date("H-201", "03/04/2026", "480.00")}
    )
    card = await upload.answer("What is the date?")
    assert {"3 Apr 2026", "4 Mar 2026"} <= set(card.buttons)
    await office.slack.until(lambda: card.images)

    await office.meera.clicks("3 Apr 2026", on=card)
    await office.slack.until(lambda: card.has("Needs review", "dated 3 Apr") and not card.has("What is the date?"))
    # Confirming an offered reading is no correction, so she may still decide.
    await office.meera.clicks("Approve", on=card)
    await card.shows("Approved by Meera")

    async def taught():
        async with office.read() as tx:
            return await tx.lessons.exists()

    await office.slack.until(taught)
    upload = await office.omar.uploads(
        office.channel, {"i.pdf": with_an_ambiguous_date("H-202", "05/06/2026", "510.00")}
    )
    assert not (await upload.answer("dated 5 Jun")).has("What is the date?")


async def test_whoever_corrects_an_invoice_cannot_then_decide_it(office):
    card = await office.submits(an_invoice(number="INV-7O1"), "Needs review")
    await office.corrects(office.meera, card, "Number", "INV-701")
    await card.shows("Needs review", "INV-701", "For Omar")

    await office.meera.clicks("Approve", on=card)
    await office.meera.is_told("You corrected this invoice")


async def test_a_correction_voids_an_approval_and_the_old_card(office):
    await office.tiers({"Tier 1: above": "5000"})
    card = await office.submits(an_invoice(4_800, 0), "Needs review")
    old = card.snapshot()
    await office.meera.clicks("Approve", on=card)
    await card.shows("Approved by Meera")

    await office.corrects(office.priya, card, "Total", "8400")
    await card.shows("Needs review", "₹8,400.00", "It needs 2 approvals")
    await office.omar.clicks("Approve", on=old)
    await office.omar.is_told("has changed since")

    [entry] = [entry for entry in await office.log() if entry.event is Event.CORRECTED]
    assert re.search(r"4800.* to 8400, voiding the approval", entry.text)
    assert float(entry.detail["before"]["total"]) == 4800
    assert float(entry.detail["read"]["total"]) == 8400


async def test_a_bad_correction_is_refused_under_its_field(office):
    card = await office.submits(an_invoice(), "Needs review")
    errors = await office.corrects(office.priya, card, "Date", "03/04/2026")
    assert "03/04/2026" in errors["Right value"]


async def test_a_document_that_is_no_bill_can_be_set_aside(office):
    card = await office.submits(an_invoice(), "Needs review")
    await office.corrects(office.priya, card, "Kind", "other")
    await card.shows("Not a bill")


async def test_terms_run_from_the_invoices_date_not_from_its_entry(office):
    await office.fills(office.priya, "/invoice", TYPED | {"Invoice date": dt.date(2024, 7, 1)})
    await form_card(office, "due 31 Jul 2024")
