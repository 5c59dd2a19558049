"""Thread replies and notes become memory, and rules can be seen, edited and revoked."""

from bot.domain.memory import tag
from tests.office import VENDOR, an_invoice


async def recalled(office, query):
    """What Hindsight now gives for the books' one vendor, in our record's words."""
    async with office.read() as tx:
        [vendor] = await tx.vendors.where()
        if await tx.memories.unsent(1, vendor.id):
            return None
        ids = await office.desk.banks.recall(office.books, query, tags=[tag("vendor", vendor.id), tag("kind", "note")])
        return [memory.note for memory in await tx.memories.many(ids)]


async def remembers(office, *notes):
    async def settled():
        return await recalled(office, "pallets") == list(notes)

    await office.slack.until(settled)


async def with_a_shipping_rule(office):
    await office.approved(an_invoice(70_000, days_ago=90))
    card = await office.submits(an_invoice(69_000, 9_000, days_ago=70), "Needs review")
    await office.teaches(card, "Express delivery, fine up to ₹10,000.")


async def test_a_reply_is_remembered_quietly_and_follows_its_edits_and_deletion(office):
    card = await office.submits(an_invoice(), "Needs review")

    reply = await office.priya.replies("Two pallets & a crate came wet.", to=card)
    await remembers(office, "Two pallets & a crate came wet.")
    await office.slack.until(lambda: "brain" in reply.reactions)
    assert len(card.upload.answers) == 1

    await office.priya.edits(reply, "Three pallets came wet.")
    await remembers(office, "Three pallets came wet.")

    await office.priya.deletes(reply)
    await remembers(office)


async def test_an_approvers_note_holds_back_the_vendor_until_it_is_just_a_comment(office):
    first = await office.approved(an_invoice(70_000, days_ago=60))
    await office.omar.replies("Their account manager has changed.", to=first)
    told = await office.omar.is_told("goes to a person")

    card = await office.submits(an_invoice(71_000), "Needs review", "Their account manager has changed.")
    await office.omar.clicks("Just a comment", on=told)

    await card.shows("Approved automatically")


async def test_a_note_that_states_a_rule_becomes_one_with_a_click(office):
    first = await office.approved(an_invoice(70_000, days_ago=60))
    await office.omar.replies("Shipping up to ₹12,000 is fine for them.", to=first)
    offer = await office.omar.is_told("It sounds like a rule", "₹12,000.00")

    await office.omar.clicks("Make it a rule", on=offer)
    await office.omar.is_told("The rule is in force")

    await office.submits(an_invoice(69_000, 11_000), "Approved automatically")


async def test_a_clerks_note_makes_no_rule_and_holds_nothing_back(office):
    first = await office.approved(an_invoice(70_000, days_ago=60))
    reply = await office.priya.replies("Shipping up to ₹12,000 is fine for them.", to=first)
    await office.dealt_with(reply)

    assert office.priya.private == []
    await office.submits(an_invoice(71_000, days_ago=30), "Approved automatically")
    await office.submits(an_invoice(69_000, 11_000), "Needs review")


async def test_a_note_on_a_vendor_questions_its_older_rules(office):
    await with_a_shipping_rule(office)
    await office.omar.commands("/countersign note ABC Industrail: hello", office.channel)
    await office.omar.is_told(f"Did you mean {VENDOR}")
    await office.omar.commands(f"/countersign note {VENDOR.lower()}: We signed a new contract.", office.channel)
    await office.omar.is_told(f"Noted for {VENDOR}")

    answered = await office.submits(an_invoice(71_000, days_ago=40), "Needs review", "We signed a new contract.")
    await office.meera.clicks("Approve", on=answered)
    await answered.shows("Remembered")

    await office.submits(an_invoice(72_000, days_ago=20), "Approved automatically")
    await office.submits(an_invoice(70_500, 9_200), "Needs review", "may have changed things")


async def test_rules_are_listed_edited_and_revoked_with_what_they_approved(office):
    await with_a_shipping_rule(office)
    await office.submits(an_invoice(70_300, 9_500, days_ago=50, number="INV-4455"), "Approved automatically")

    await office.omar.commands("/countersign rules", office.channel)
    listed = await office.omar.is_told(VENDOR, "up to ₹10,000.00", "Taught by Meera", "Used 1 time")
    await office.priya.commands("/countersign rules abc", office.channel)
    await office.priya.clicks("Revoke", on=await office.priya.is_told("up to ₹10,000.00"))
    await office.priya.is_told("Only an approver")

    await office.omar.clicks("Revoke", on=listed)
    await office.omar.is_told("It had approved 1 bill", "INV-4455")
    card = await office.submits(an_invoice(70_900, 9_900, days_ago=30), "Needs review")

    await office.teaches(card, "")
    await office.omar.commands("/countersign rules", office.channel)
    await office.omar.clicks("Edit", on=await office.omar.is_told("up to ₹9,900.00"))
    assert await (await office.omar.form()).submit({"Up to (amount)": "15,000.00"}) == {}
    await office.submits(an_invoice(66_000, 14_000), "Approved automatically", "₹15,000.00")


async def test_after_three_like_verdicts_a_rule_is_offered(office):
    await office.approved(an_invoice(70_000, days_ago=120))
    for n in range(3):
        await office.approved(an_invoice(66_000 + 700 * n, 9_000 + 100 * n, days_ago=100 - 25 * n))

    await office.meera.clicks("Make it a rule", on=await office.meera.is_told("three times", "₹9,200.00"))
    await office.meera.is_told("The rule is in force")
    await office.submits(an_invoice(69_000, 9_150), "Approved automatically")


async def test_in_a_thread_of_several_invoices_a_note_goes_to_the_vendor_that_it_names(office):
    first = await office.submits(an_invoice(vendor="Kestrel Paper"), "Needs review")
    await office.submits(an_invoice(vendor="Lantern Freight"), "Lantern Freight", where=first)

    await office.omar.replies("Lantern's driver was rude.", to=first)

    await office.omar.is_told("Noted for Lantern Freight")
    assert len(office.omar.private) == 1
