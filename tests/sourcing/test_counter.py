import datetime as dt
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.domain.money import Money, Rate
from bot.domain.sourcing import Basis
from bot.sourcing.counter import Asked, Market, plan
from tests.sourcing.builders import a_deal, a_quote


def planned(quote, *deals, asked=(), rates=()):
    market = Market(deals=[deal for deal in deals if deal.item == "Microcontroller"], asked=asked)
    return plan(quote, {"Microcontroller": market}, [d for d in deals if d.vendor == quote.vendor], rates)


def test_the_counter_is_what_this_supplier_settled_at():
    answer = planned(a_quote(), a_deal(), a_deal("Rival", final_price=150))
    assert (answer.counters[0].basis, answer.counters[0].unit_price, answer.delivery_fee) == (Basis.SUPPLIER, 178, 0)
    assert answer.saving == 144_000
    assert "this order is 25% larger" in answer.tactics[0]
    assert "₹178.00" in answer.reply and "free delivery" in answer.reply and "Rival" not in answer.reply


def test_a_new_supplier_gets_the_range_and_none_of_anothers_concessions():
    answer = planned(a_quote("Newcomer"), a_deal(lesson="They fold at quarter end"), a_deal("Rival", final_price=184))
    counter = answer.counters[0]
    assert (counter.basis, counter.unit_price, answer.delivery_fee) == (Basis.PRODUCT, None, None)
    assert (counter.across_suppliers.low, counter.across_suppliers.high) == (178, 184)
    assert not any(word in " ".join([*answer.tactics, answer.reply]) for word in ("TechCore", "free", "quarter"))


def test_with_no_history_nothing_is_invented():
    answer = planned(a_quote())
    assert (answer.counters[0].basis, answer.counters[0].unit_price, answer.saving) == (Basis.NONE, None, 0)
    assert not any(character.isdigit() for character in " ".join([*answer.tactics, answer.reply]))


def test_a_deal_on_another_product_is_a_tactic_but_no_price():
    answer = planned(a_quote(), a_deal(item="Relay"))
    assert (answer.counters[0].basis, answer.delivery_fee) == (Basis.NONE, None)
    assert "7.3%" in answer.tactics[0]


def test_a_lost_negotiation_is_not_a_price_that_they_accepted():
    answer = planned(a_quote(), a_deal(won=False))
    assert (answer.counters[0].basis, answer.counters[0].unit_price) == (Basis.NONE, None)
    assert "They offered Microcontroller at ₹178.00" in answer.tactics[0]
    assert any("no deal" in tactic for tactic in answer.tactics)


def test_asking_prices_give_a_range_that_says_so():
    asked = [Asked("Rival", dt.date(2026, 5, 1), Money(amount=185, currency="INR"))]
    assert "lowest price quoted" in planned(a_quote(), asked=asked).tactics[0]


def test_an_old_bargain_gives_way_to_a_current_price():
    assert planned(a_quote(), a_deal(date="2019-01-01", final_price=90), a_deal()).counters[0].unit_price == 178


def test_a_deal_in_another_currency_counts_only_with_a_rate():
    deal = a_deal(currency="USD", quoted_price="2.3", final_price="2.1")
    without = planned(a_quote(), deal).counters[0]
    assert (without.basis, without.unconverted) == (Basis.NONE, 1)
    rate = Rate(currency="USD", date=dt.date(2026, 6, 1), in_home=83)
    assert planned(a_quote(), deal, rates=[rate]).counters[0].unit_price == Decimal("174.30")


def test_a_price_finer_than_a_coin_is_not_rounded_in_the_reply():
    deal = a_deal(currency="USD", quoted_price="0.04", final_price="0.035")
    assert "$0.035 each" in planned(a_quote(unit_price="0.04", currency="USD"), deal).reply


prices = st.decimals(min_value="0.01", max_value=1000, places=2)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(prices, prices, st.lists(st.tuples(st.sampled_from(["TechCore", "Rival"]), prices, prices), max_size=5))
def test_a_counter_never_exceeds_the_quote_and_is_a_price_that_this_supplier_named(quoted, fee, past):
    deals = [a_deal(vendor, final_price=final, final_delivery_fee=paid) for vendor, final, paid in past]
    answer = planned(a_quote(unit_price=quoted, delivery_fee=fee), *deals)
    own = [deal for deal in deals if deal.vendor == "TechCore"]
    assert answer.counters[0].unit_price == (min(quoted, *(d.final_price for d in own)) if own else None)
    assert answer.delivery_fee == (min(fee, *(d.final_delivery_fee for d in own)) if own else None)
    assert answer.saving >= 0
