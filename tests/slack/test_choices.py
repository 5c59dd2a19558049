import datetime as dt

import pytest

from tests.sourcing.builders import a_deal
from tests.sourcing.stories import (
    WON,
    a_paper,
    agreed_prices,
    an_order,
    answers,
    compared,
    past_deals,
    past_steel,
    posted,
    typed_quote,
)


async def test_july_goes_to_the_reliable_supplier_and_december_to_the_cheap_one(office):
    await past_steel(office)
    await compared(
        office,
        "Recommend MetalWorks",
        "SteelCore · high risk",
        "22 days late with 12% rejected",
        'The same excuse 2 times (transport): "vehicle failure in heavy rain", "truck breakdown in the monsoon"',
    )
    december = await compared(office, "Recommend SteelCore", "marks SteelCore down", month=12)
    assert december.has("1. MetalWorks: 0.554", "1. SteelCore: ₹5,00,640.00")


async def test_after_the_due_date_the_bot_asks_once_and_the_answer_changes_the_next_ranking(office):
    await past_steel(office)
    card = await compared(office, "Recommend SteelCore", month=12)
    assert await answers(office.omar, "Pick a supplier", card, {"Why": "Dry season."}) == {}
    await card.shows("Omar picked SteelCore at ₹48.00", "Dry season.")

    await office.time_passes((an_order(office, 12)["Date needed"] - office.today).days + 25)
    question = await card.answer("What happened?")
    await office.time_passes(1)
    assert office.omar.id in str(question.pings)
    tomorrow = {"Delivered on": office.today + dt.timedelta(days=1)}
    assert "to today" in (await answers(office.omar, "Say what happened", question, tomorrow))["Delivered on"]
    report = {
        "Delivered on": office.today,
        "Share rejected, in percent": "14%",
        "Reason given": "Lorry broke down",
        "Extra cost": "9000",
    }
    assert await (await office.omar.form()).submit(report) == {}
    await card.shows("26 days late, 14% rejected")
    assert len(card.replies) == 1

    following = await compared(office, "Recommend MetalWorks", "The same excuse 3 times", "₹9,000.00", month=12)
    assert card.permalink in following.links


async def test_quotes_in_the_channel_are_offers_and_a_yen_quote_is_ranked_at_its_rate(office):
    lathe = {"item": "Bench lathe", "quantity": 1, "shipping": 0}
    await office.submits(a_paper(vendor="Ohio Tools", unit_price=8000, currency="USD", **lathe), "$8,000.00")
    yen = await office.submits(a_paper(vendor="Osaka Seiki", unit_price=1_000_000, currency="JPY", **lathe), "¥")
    order = {"Date needed": office.today + dt.timedelta(days=60), "Budget": "USD 9000"}
    assert "no rate" in (await answers(office.omar, "Compare suppliers", yen, order))["Exchange rates"]
    submitted = (await office.omar.form()).submit({"Exchange rates": "1 USD = 159.2915 JPY"})
    await posted(
        office,
        submitted,
        "Recommend Osaka Seiki",
        "$6,277.80 for price and delivery (¥1,000,000)",
        "$8,000.00",
        "1 USD = 159.2915 JPY",
    )


async def test_groq_gets_averages_and_episodes_apart_and_a_disagreement_shows_both(office, groq):
    await past_steel(office)
    office.use_model(groq)
    groq.says(
        {"supplier": "steelcore", "reasons": "It was on time in October.", "sources": ["M1"]},
        {"supplier": "Acme", "reasons": "Trust me.", "sources": []},
    )
    card = await compared(office, "Groq recommends SteelCore, where true cost says MetalWorks", "on time in October")
    assert card.has("Recommend MetalWorks")
    assert "monsoon" in str(groq.material["recalled_episodes"]["SteelCore"])
    assert "monsoon" not in str(groq.material["baseline"]) and groq.material["baseline"][1]["mean_days_late"] == "13.3"
    await office.omar.clicks("Rank again", on=card)
    await card.shows("named a supplier that made no offer")
    assert not card.has("Trust me")


async def test_without_memory_the_card_says_that_it_knows_no_season(office):
    await past_steel(office)
    async with office.memory_down():
        card = await compared(office, "Memory cannot be reached", "Recommend MetalWorks", month=12)
    assert "monsoon" not in card.text


async def test_among_guests_the_comparison_goes_to_whoever_asked(office):
    await past_steel(office)
    await office.slack.user("Gita", guest=True).joins(office.channel)
    card = await compared(office, "This channel has guests")
    private = await office.omar.gets_dm("Recommend MetalWorks")
    assert await answers(office.omar, "Pick a supplier", private, {"Why": "Monsoon."}) == {}
    await private.shows("Picked MetalWorks")
    assert "MetalWorks" not in card.text


@pytest.mark.parametrize(
    ("label", "typed", "cause"),
    [
        ("Offers", "SteelCore: 48\nMetalWorks", "Line 2"),
        ("Offers", "Acme: 48\nACME Ltd: 47", "two offers"),
        ("Budget", "0", "more than nothing"),
        ("Date needed", dt.date(2020, 1, 1), "passed"),
    ],
)
async def test_a_bad_order_is_refused_under_the_field_at_fault(office, label, typed, cause):
    errors = await office.fills(office.omar, "/quote compare", an_order(office, **{label: typed}))
    assert cause in errors[label]


async def test_a_negotiated_price_outranks_the_price_that_was_picked_whichever_came_first(office):
    quote = await typed_quote(office)
    order = {"Date needed": office.today + dt.timedelta(days=30), "Budget": "20 lakh", "Offers": "Lumen: 199"}
    card = await posted(office, answers(office.omar, "Compare suppliers", quote, order), "Recommend TechCore")
    assert await answers(office.omar, "Pick a supplier", card, {"Why": "Cheaper."}) == {}
    assert await agreed_prices(office) == [192]
    assert await answers(office.omar, "Record outcome", quote, {"Result": WON, "Final price": "178"}) == {}
    assert await agreed_prices(office) == [178]
    assert await answers(office.omar, "Change pick", card, {"Why": "Cheaper still."}) == {}
    assert await agreed_prices(office) == [178]


async def test_a_deal_on_another_product_does_not_stand_in_for_the_picked_price(office):
    card = await compared(office, "Recommend SteelCore")
    await past_deals(office, a_deal("SteelCore", item="Steel rods coating").but(date=office.today))
    assert await answers(office.omar, "Pick a supplier", card, {"Why": "Cheaper."}) == {}
    assert await agreed_prices(office) == [48]


async def test_a_pick_that_may_not_raise_the_agreed_price_says_so(office):
    first = await compared(office, "Recommend SteelCore")
    assert await answers(office.meera, "Pick a supplier", first, {"Why": "Cheaper."}) == {}
    second = await compared(office, "Recommend SteelCore", Offers="SteelCore: 50")
    assert await answers(office.priya, "Pick a supplier", second, {"Why": "As before."}) == {}
    await second.shows("until an approver records this one")
    assert await agreed_prices(office) == [48]
