"""A PDF gets a card, and the reviewer's answer changes the next decision."""

from handlers.demo.papers import invoice_pdf
from tests.office import VENDOR, Office, an_invoice


async def test_a_vendor_is_learnt_taught_and_remembered_across_a_restart_in_its_own_books_only(office):
    first = await office.submits(an_invoice(70_000, 4_000, days_ago=90), "Needs review", VENDOR, "₹74,000.00")
    assert first.has("this vendor is new", "Confidence:", "No model was asked")
    await office.meera.clicks("Approve", on=first)
    await first.shows("Approved by Meera", "Remembered")

    second = await office.submits(an_invoice(71_500, 4_000, days_ago=60), "Approved automatically", "Meera approved")
    assert first.upload.permalink in second.links
    assert "Overturn" in second.buttons

    express = await office.submits(an_invoice(69_000, 9_000, days_ago=45), "Needs review", "₹9,000.00")
    await office.teaches(express, "Express delivery, fine up to ₹10,000.")
    assert express.has("up to ₹10,000.00")

    await office.workplace.restart()

    note = "Express delivery, fine up to ₹10,000."
    await office.submits(an_invoice(70_200, 9_500, days_ago=30), "Approved automatically", note)
    await office.submits(an_invoice(68_100, 14_000, days_ago=15), "Needs review", "₹14,000.00", note)
    await office.submits(an_invoice(520_000, 4_000), "Needs review", "₹5,00,000.00")

    elsewhere = await Office(office.workplace).set_up()
    card = await elsewhere.submits(an_invoice(70_200, 9_500), "Needs review", "this vendor is new")
    assert not card.has("Express")


async def test_three_files_with_one_broken_get_two_cards_and_one_clear_reply(office):
    files = {
        "a.pdf": invoice_pdf(an_invoice(vendor="Kestrel Paper")),
        "broken.pdf": invoice_pdf(an_invoice())[:900],
        "b.pdf": invoice_pdf(an_invoice(vendor="Lantern Freight")),
    }
    upload = await office.priya.uploads(office.channel, files)

    await upload.answer("Needs review", "Kestrel Paper")
    await upload.answer("Needs review", "Lantern Freight")
    await upload.answer("could not read broken.pdf")
    assert len(upload.answers) == 3


async def test_the_upload_wears_the_state_of_its_bill(office):
    card = await office.submits(an_invoice(), "Needs review")
    await office.slack.until(lambda: set(card.upload.reactions) == {"eyes"})

    await office.meera.clicks("Approve", on=card)
    await office.slack.until(lambda: set(card.upload.reactions) == {"white_check_mark"})
