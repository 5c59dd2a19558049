import json

from blocks.choices import choice_card
from blocks.quotes import quote_card
from bot.domain.sourcing import Choice, Namesake, QuoteLine, Wording
from bot.sourcing import episodes
from bot.sourcing.counter import Market, plan
from bot.sourcing.products import product_named
from bot.sourcing.true_cost import Experience, compare
from tests.sourcing.builders import a_deal, a_delivery, a_need, a_quote, an_offer

LONG = "<!channel> " + "very long " * 19
LINK = "https://example.slack.com/archives/C0123456789/p1767225600000100?thread_ts=1767225600.000100&cid=C0123456789"
NAMESAKES = [Namesake(asked=product_named(LONG), known=product_named(f"{LONG} {n}")) for n in range(3)]


def assert_fits_and_marks_nothing_up(message):
    sent = json.dumps(message.blocks, ensure_ascii=False)
    assert len(sent) < 10_000 and "mrkdwn" not in sent and "<!channel>" not in message.payload()["text"]


def test_the_fullest_quote_card_fits_one_message():
    lines = [QuoteLine(item=f"{n} {LONG}", product_id=str(n), quantity=10, unit_price=192) for n in range(40)]
    deals = [a_deal(LONG, item=line.item, lesson=LONG, link=LINK) for line in lines]
    memories = [episodes.of_deal(deal, "Omar") for deal in deals]
    markets = {str(n): Market(deals=[deal], memories=[memories[n]]) for n, deal in enumerate(deals)}
    quote = a_quote(LONG, lines=lines)
    strategy = Wording(text="word " * 140, credit="Groq", sources=memories)
    answer = plan(quote, markets, deals, []).but(memories=memories[:4], namesakes=NAMESAKES, strategy=strategy)
    assert_fits_and_marks_nothing_up(quote_card("books", quote, answer))


def test_the_fullest_comparison_fits_one_message():
    need = a_need("2026-07-15", *(an_offer(f"{n} {LONG}", 40 + n) for n in range(20)), item=LONG)
    experience = {}
    for offer in need.offers:
        past = [a_delivery(offer.vendor, f"2025-0{m}-10", 9, 5, LONG).but(link=LINK) for m in range(1, 7)]
        experience[offer.vendor] = Experience(past, [episodes.of_delivery(d, "Omar", "INR") for d in past])
    advice = Wording(text="word " * 140, credit="Groq")
    comparison = compare(need, experience, frozenset()).but(namesakes=NAMESAKES, advised=LONG, advice=advice)
    assert_fits_and_marks_nothing_up(choice_card("books", Choice(id="c", need=need), comparison))
