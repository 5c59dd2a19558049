import datetime as dt
import random
from decimal import Decimal
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.domain.base import Refusal
from bot.domain.money import Rate
from bot.domain.sourcing import Risk
from bot.domain.words import exchange
from bot.memory.meaning import cosines
from bot.memory.model import fetch_model
from bot.sourcing import episodes
from bot.sourcing.excuses import repeated_excuses, to_compare
from bot.sourcing.forecast import forecast
from bot.sourcing.true_cost import Experience, compare
from tests.sourcing.builders import a_delivery, a_need, an_offer, steel_deliveries

STEEL = (an_offer("SteelCore", 48), an_offer("MetalWorks", 52))


def compared(need, deliveries, recalled=True):
    experience = {}
    for vendor in {delivery.vendor for delivery in deliveries}:
        own = [delivery for delivery in deliveries if delivery.vendor == vendor]
        experience[vendor] = Experience(own, [episodes.of_delivery(d, "Asha", "INR") for d in own if recalled])
    return compare(need, experience, frozenset({"Steel rods"}))


def names(appraisals):
    return [appraisal.offer.vendor for appraisal in appraisals]


def monthly(years, late):
    return [(dt.date(2020 + y, m, 15), late(2020 + y, m)) for y in range(years) for m in range(1, 13)]


def test_the_cheapest_supplier_loses_in_its_bad_season_and_wins_outside_it():
    july = compared(a_need("2026-07-15", *STEEL), steel_deliveries())
    december = compared(a_need("2026-12-15", *STEEL), steel_deliveries())
    assert names(july.ranking) == ["MetalWorks", "SteelCore"]
    assert july.ranking[1].risk is Risk.HIGH and "July is in its bad season" in july.ranking[1].grounds
    assert july.ranking[1].excuses[0].times == 2
    assert names(december.ranking) == ["SteelCore", "MetalWorks"]
    assert "marks SteelCore down" in december.why


def test_the_baseline_is_the_weighted_score_of_plain_averages():
    steelcore = compared(a_need("2026-07-15", *STEEL), steel_deliveries()).ranking[1]
    assert steelcore.score == pytest.approx(0.5 * (1 - 480 / 600) + 0.3 * (1 - 40 / 3 / 30) + 0.2 * (1 - 0.22 / 3))


def test_true_cost_adds_delay_and_rejects_to_price_and_delivery():
    need = a_need("2026-07-15", an_offer("Slow", 50, delivery_fee=1000), delay_cost_per_day=2000)
    (slow,) = compared(need, [a_delivery("Slow", "2025-03-01", 5, 2)]).ranking
    assert (slow.cost, slow.delay_cost, slow.reject_cost, slow.true_cost) == (501_000, 10_000, 10_000, 521_000)


def test_with_nothing_recalled_no_season_is_known_but_the_averages_still_count():
    steelcore = compared(a_need("2026-12-15", *STEEL), steel_deliveries(), recalled=False).ranking[1]
    assert (steelcore.offer.vendor, steelcore.expected_days_late, steelcore.memories) == ("SteelCore", 13.3, ())


def test_an_unknown_supplier_is_not_taken_to_be_faultless():
    need = a_need("2026-07-15", an_offer("MetalWorks", 52), an_offer("Newcomer", 52))
    known, unknown = compared(need, steel_deliveries()).ranking
    assert (unknown.offer.vendor, unknown.risk, unknown.true_cost) == ("Newcomer", Risk.UNKNOWN, known.true_cost)


def test_a_lead_time_past_the_date_needed_is_delay():
    need = a_need("2026-06-11", an_offer("Far", 50, lead_time_days=30), an_offer("Near", 52, lead_time_days=5))
    near, far = compared(need, []).ranking
    assert (near.offer.vendor, far.expected_days_late, far.risk) == ("Near", 20, Risk.HIGH)


def test_a_million_yen_is_less_than_eight_thousand_dollars():
    offers = (an_offer("Ohio", 8000, "USD"), an_offer("Osaka", 1_000_000, "JPY"))
    need = a_need("2026-07-15", *offers, quantity=1, currency="USD", budget=9000)
    with pytest.raises(Refusal, match="JPY"):
        compared(need, [])
    rate = Rate(currency="JPY", date=need.date, in_home=1 / Decimal("159.2915"))
    assert compared(need.but(rates=(rate,)), []).ranking[0].true_cost == Decimal("6277.80")
    assert exchange(rate, "USD").startswith("1 USD = 159.2915 JPY")


def test_a_season_is_believed_more_with_each_year_that_shows_it():
    july = dt.date(2027, 7, 15)
    one, two, four = (forecast(monthly(n, lambda _, m: 20 * (m == 7)), july).expected for n in (1, 2, 4))
    assert one < 10 < two < four < 20


def test_a_season_may_run_over_the_new_year_or_come_twice():
    samples = monthly(3, lambda _, m: 20 * (m in (12, 1, 6)))
    assert forecast(samples, dt.date(2027, 1, 9)).season == {12, 1, 6}
    assert forecast(samples, dt.date(2027, 3, 9)).expected < 1


def test_a_supplier_that_has_mended_its_ways_is_judged_on_its_recent_record():
    outlook = forecast(monthly(3, lambda year, _: 15 * (year < 2022)), dt.date(2023, 2, 1))
    assert outlook.expected < 1 and outlook.changed == dt.date(2022, 1, 15)


def test_a_few_bad_months_after_a_clean_year_are_taken_for_a_change_not_a_season():
    samples = monthly(2, lambda year, month: 20 * (year == 2021 and month > 3))[:17]
    assert forecast(samples, dt.date(2021, 8, 1)).expected > 16


def test_bad_deliveries_that_come_at_random_are_not_taken_for_a_season():
    dice = random.Random(5)
    ours, by_month = [], []
    for _ in range(20):
        samples = monthly(3, lambda *_: 20 * (dice.random() < 0.2))
        for month in (2, 7):
            ours.append((forecast(samples, dt.date(2023, month, 1)).expected - 4) ** 2)
            by_month.append((fmean(late for date, late in samples if date.month == month) - 4) ** 2)
    assert fmean(ours) < fmean(by_month) / 3


dates = st.dates(dt.date(1990, 1, 1), dt.date(2090, 1, 1))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(dates, st.integers(0, 400)), min_size=1, max_size=25), dates)
def test_a_forecast_stays_within_what_was_seen_whatever_the_order(samples, when):
    expected = forecast(samples, when).expected
    assert min(v for _, v in samples) - 1e-6 <= expected <= max(v for _, v in samples) + 1e-6
    assert forecast(samples[::-1], when).expected == expected


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("truck breakdown in the monsoon", "vehicle failure in heavy rain", True),
        ("Held at customs", "clearance took a week", True),
        ("workers walked out", "Strike at the plant", True),
        ("ERP migration", "erp still down", True),
        ("earthquake", "tremors hit the region", True),
        ("IT systems hacked", "computer system outage", True),
        ("fire at the plant", "strike at the plant", False),
        ("fire at the plant", "theft at the plant", False),
        ("software was down", "warehouse burned down", False),
        ("truck breakdown", "furnace breakdown", False),
        ("late again", "late, no reason given", False),
        ("staff training", "heavy rain", False),
    ],
)
async def test_excuses_are_grouped_by_cause_not_by_wording(one, other, same):
    fetch_model()
    late = [a_delivery("Slow", "2025-03-01", 5, 2).but(reason=reason) for reason in (one, other)]
    excuses = repeated_excuses([one, other], await cosines(to_compare(late)))
    assert [excuse.wordings for excuse in excuses] == ([(one, other)] if same else [])
