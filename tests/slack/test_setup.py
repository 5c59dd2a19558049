"""From an empty channel to books with a limit, and typing in what invoices are checked against."""

from bot.domain.document import Line
from tests.office import COMPANY, VENDOR, Office, an_invoice

SET_UP = {"Company names": COMPANY, "Home currency": "inr"}
BOLTS = (Line(item="Hex bolts M10", quantity=100, unit_price=1200, amount=120_000),)


async def test_on_joining_the_bot_offers_set_up_to_a_workspace_admin_only(new_office):
    office = new_office
    office.channel = office.slack.channel("finance", office.priya, office.meera, bot=False)
    await office.meera.invites_bot(office.channel)
    welcome = await office.slack.first(lambda: office.channel.messages, ("workspace admin",), "a welcome")

    await office.priya.clicks("Set up", on=welcome)
    await office.priya.is_told("Only a workspace admin")
    await office.meera.clicks("Set up", on=welcome)
    form = await office.meera.form()
    assert "Home currency" in await form.submit(SET_UP | {"Home currency": "beads"})
    assert await form.submit(SET_UP | {"Automatic limit": "5,00,000"}) == {}

    await office.meera.is_told("Automatic limit: ₹5,00,000.00", "Meera is an approver")
    await office.approved(an_invoice())


async def test_before_set_up_a_card_says_that_nobody_can_decide(new_office):
    card = await new_office.submits(an_invoice(), "Needs review", "needs to set up")
    await new_office.fills(new_office.meera, "/countersign setup", SET_UP)
    await card.shows("For Meera")


async def test_with_no_limit_teaching_says_so_and_the_admin_previews_one(new_office):
    office = await new_office.set_up(limit=None)
    await office.approved(an_invoice(70_000, days_ago=90))
    usual = await office.submits(an_invoice(71_000, days_ago=70), "Needs review", "I would have approved")
    await office.meera.clicks("Approve", on=usual)
    await office.teaches(await office.submits(an_invoice(69_000, 9_000, days_ago=50)), "Fine up to ₹10,000.")

    await office.meera.clicks("Set a limit", on=await office.meera.is_told("no automatic limit"))
    form = await office.meera.form()
    await form.submit({"Automatic limit": "100000"})
    await form.shows("latest 3 bills", "approved 1 alone", "₹75,000.00", "people approved 1")
    await form.submit()

    await office.submits(an_invoice(70_500, 9_500), "Approved automatically")


async def test_a_second_channel_can_share_the_books(office):
    await office.approved(an_invoice(70_000, days_ago=30))
    branch = Office(office.workplace)
    await office.meera.joins(branch.channel)
    await office.meera.commands("/countersign setup", branch.channel)
    await office.meera.clicks("Share books", on=await office.meera.form())
    form = await office.meera.form("vendor history")
    # The books in which she approves come first.
    assert await form.submit({"Books": form.view.blocks[0]["element"]["options"][0]["text"]["text"]}) == {}

    await branch.submits(an_invoice(71_000), "Approved automatically")


async def test_help_lists_the_commands(office):
    await office.priya.commands("/countersign what", office.channel)
    await office.priya.is_told("/invoice", "/countersign rules", "/countersign setup")


async def test_a_profile_an_order_and_a_receipt_are_typed_in_and_matched(office):
    await office.priya.commands(f"/countersign vendor {VENDOR}", office.channel)
    await office.priya.is_told("Only an approver")
    assert await office.fills(office.meera, f"/countersign vendor {VENDOR}", {"Threshold": "75,000.00"}) == {}
    await office.approved(an_invoice(60_000, 0, days_ago=30))
    order = {"Vendor": VENDOR, "Lines": "Hex bolts M10; 100; 1200"}
    assert "Line 1" in (await office.fills(office.omar, "/countersign order PO-9", order | {"Lines": "bolts"}))["Lines"]
    assert await office.fills(office.omar, "/countersign order PO-9", order) == {}

    card = await office.submits(
        an_invoice(shipping=0, lines=BOLTS, po_number="PO-9"), "Needs review", "not yet received"
    )
    assert await office.fills(office.omar, "/countersign receipt PO-9", {}) == {}

    await card.shows("Needs review", "₹75,000.00", "PO-9 and its receipt")


async def test_a_held_bill_is_decided_again_when_its_receipt_is_booked(office):
    await office.approved(an_invoice(110_000, 0, days_ago=30))
    await office.fills(office.omar, "/countersign order PO-5", {"Vendor": VENDOR, "Lines": "Hex bolts M10, 100, 1200"})
    card = await office.submits(an_invoice(shipping=0, lines=BOLTS, po_number="PO-5"), "Needs review")
    await office.meera.clicks("Hold", on=card)
    await (await office.meera.form()).submit()
    await card.shows("Waiting for a receipt")

    await office.fills(office.omar, "/countersign receipt PO-5", {})

    await card.shows("Approved automatically")


async def test_a_look_alike_name_is_merged_or_kept_apart_only_by_a_person(office):
    await office.approved(an_invoice(70_000, days_ago=60))
    same = await office.submits(an_invoice(71_000, vendor="ABC Industrial Suplies", days_ago=30), f"Is this {VENDOR}?")
    await office.meera.clicks("Same vendor", on=same)
    await same.shows("Approved automatically", VENDOR)

    other = await office.submits(an_invoice(72_000, vendor="ABD Industrial Supplies"), f"Is this {VENDOR}?")
    await office.meera.clicks("Separate vendor", on=other)
    await office.slack.until(lambda: other.has("Needs review", "this vendor is new") and not other.has("Is this"))
