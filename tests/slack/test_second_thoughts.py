"""What happens between a card and its click, and after a decision, must not let a bill slip through."""

from bot.domain.document import Line
from handlers.demo.papers import invoice_pdf
from tests.office import VENDOR, an_invoice

ON_FILE, CHANGED = "501002233000", "884400127719"


async def refuses(office, card, button="Reject"):
    await office.meera.clicks(button, on=card)
    await (await office.meera.form()).submit()
    await card.shows("by Meera", "Remembered")


async def test_rejecting_one_bill_after_a_warning_does_not_release_the_others(office):
    await office.approved(an_invoice(70_000, days_ago=60))
    await office.omar.commands(f"/countersign note {VENDOR}: Stop paying them, fraud suspected.", office.channel)
    clean = await office.submits(an_invoice(71_000, days_ago=30), "Needs review", "fraud suspected")
    shown = clean.snapshot().blocks

    await refuses(office, await office.submits(an_invoice(69_000, 9_000), "Needs review"))

    await office.slack.until(lambda: clean.blocks != shown)
    assert clean.has("Needs review")


async def test_a_held_bill_is_not_approved_blind_once_its_revision_has_been(office):
    first = await office.submits(an_invoice(70_000, number="INV-7001"), "Needs review")
    await refuses(office, first, "Hold")
    await office.approved(an_invoice(68_000, number="INV-7001"))

    await office.omar.clicks("Approve", on=first)

    await office.omar.is_told("Not approved yet", "INV-7001")
    await office.slack.until(lambda: not first.has("No duplicate"))


async def test_nobody_approves_past_a_colleagues_unseen_note(office):
    card = await office.submits(an_invoice(), "Needs review")
    direct = await office.meera.gets_dm("Needs review")
    await office.omar.replies("Do not pay this one.", to=card)
    await direct.shows("Do not pay this one.")

    await office.meera.clicks("Approve", on=direct)
    await office.meera.is_told("Not approved yet")

    await card.shows("Needs review", "Do not pay this one.")
    await office.meera.clicks("Approve", on=card)
    await card.shows("Approved by Meera")


async def test_ones_own_note_does_not_stand_in_the_way(office):
    card = await office.submits(an_invoice(), "Needs review")
    await office.dealt_with(await office.meera.replies("Looks right to me.", to=card))
    await office.meera.clicks("Approve", on=card)
    await card.shows("Approved by Meera")


async def test_a_comment_on_a_held_bill_means_that_a_person_releases_it(office):
    await office.approved(an_invoice(110_000, 0, days_ago=30))
    await office.fills(office.omar, "/countersign order PO-5", {"Vendor": VENDOR, "Lines": "Hex bolts M10; 100; 1200"})
    bolts = (Line(item="Hex bolts M10", quantity=100, unit_price=1200, amount=120_000),)
    card = await office.submits(an_invoice(shipping=0, lines=bolts, po_number="PO-5"), "Needs review")
    await refuses(office, card, "Hold")
    await office.dealt_with(await office.priya.replies("Half of them were rusty.", to=card))

    await office.fills(office.omar, "/countersign receipt PO-5", {})

    await card.shows("Needs review", "Priya wrote in its thread")


async def test_a_decided_bill_cannot_be_corrected_out_of_sight(office):
    approved = await office.approved(an_invoice())
    assert "nobody has decided" in str(await office.corrects(office.omar, approved, "Kind", "other"))

    rejected = await office.submits(an_invoice(vendor="Kestrel Paper"), "Needs review")
    await refuses(office, rejected)
    assert "Only an approver" in str(await office.corrects(office.priya, rejected, "Number", "X-1"))


async def test_blanking_a_changed_account_is_put_to_another_person(office):
    await office.approved(an_invoice(70_000, days_ago=30, bank_account=ON_FILE))
    card = await office.submits(an_invoice(71_000, bank_account=CHANGED), "••7719", by=office.omar)

    await office.corrects(office.omar, card, "Bank_account", "")

    await card.shows("Needs review", "Omar changed the bank account: ••7719 to none")


async def test_typed_fields_are_held_against_the_file_that_came_with_them(office):
    await office.approved(an_invoice(70_000, days_ago=30, bank_account=ON_FILE))
    original = {"a.pdf": invoice_pdf(an_invoice(171_000, number="T-9", bank_account=CHANGED))}

    typed = {"File": original, "Vendor": VENDOR, "Invoice number": "T-9", "Amount": "75000"}
    await office.fills(office.omar, "/invoice", typed)

    anchor = await office.slack.first(lambda: office.channel.messages, ("Omar submitted",), "the form's message")
    await anchor.answer("Needs review", "••7719", "the file shows 175000")


async def test_a_rule_taught_on_a_misreading_is_suspended_by_the_correction(office):
    await office.approved(an_invoice(70_000, days_ago=60))
    card = await office.submits(an_invoice(60_000, 19_000, days_ago=30), "Needs review")
    await office.teaches(card, "")

    await office.corrects(office.priya, card, "Shipping", "9000")

    await office.omar.commands("/countersign rules", office.channel)
    await office.omar.is_told("Suspended", "was corrected")


async def test_a_correction_cannot_leave_a_bill_with_nobody_to_decide_it(office):
    card = await office.submits(an_invoice(), "Needs review", by=office.omar)
    assert "no approver is left" in str(await office.corrects(office.meera, card, "Number", "INV-1"))


async def test_a_junior_approver_cannot_call_large_bills_usual(office):
    await office.make_approver(office.omar, limit=5_000)
    errors = await office.fills(office.omar, f"/countersign vendor {VENDOR}", {"Usual total, to": "450000"})
    assert "your own limit" in errors["Usual total, to"]
