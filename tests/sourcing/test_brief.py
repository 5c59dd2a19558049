import argparse
import datetime as dt
import json
from decimal import Decimal

import pytest

from blocks.briefs import brief_message
from bot.advisor.sourcing import checked
from bot.domain.base import Refusal, new_id
from bot.domain.bill import Bill, Status
from bot.domain.brief import Fact, Section, VendorFile
from bot.domain.document import Document
from bot.domain.finding import FindingKind
from bot.domain.money import Rate
from bot.domain.outcome import Outcome
from bot.domain.rule import Rule, RuleState, Terms
from bot.domain.vendor import Vendor
from bot.sourcing.brief import brief
from handlers.cli import vendor_brief as command
from handlers.desk.briefs import vendor_brief, vendor_in
from handlers.desk.vendors import identify
from tests.sourcing.stories import past_steel

TODAY = dt.date(2026, 9, 1)


def a_rule(percent, taught, **changes):
    terms = Terms(kind=FindingKind.PRICE, outcome=Outcome.APPROVE, max_percent=percent)
    who = {"vendor_id": "v", "teacher_id": "m", "teacher": "Meera"}
    return Rule(id=new_id(), terms=terms, taught=taught, confirmed=taught, sources=(), **who | changes)


def briefed(*rules):
    return brief(VendorFile(vendor=Vendor(id="v", name="Deccan"), today=TODAY, rules=rules))


def test_the_third_line_tells_the_latest_change_of_rule():
    old = a_rule(2, "2026-01-12", state=RuleState.REPLACED, ended="2026-06-01", ended_by="Omar")
    new = a_rule(1, "2026-06-01", teacher="Omar")
    assert briefed(old, new).headlines[2].endswith("up to 2% allowed until 1 Jun 2026, up to 1% now (Omar).")
    assert briefed(a_rule(2, "2025-01-12")).headlines[2].endswith("until 12 Jan 2026, nothing since (it lapsed).")
    assert briefed().headlines == (
        "No approved bills yet.",
        "Nothing is open.",
        "No rules, notes or deliveries on record.",
    )


def test_the_fullest_brief_fits_one_message():
    facts = [Fact(text="word " * 200, link="https://example.slack.com/archives/C0123456789/p1" + "0" * 70)] * 5
    full = briefed().but(question="why? " * 60, answers=facts, sections=[Section(title="Part", facts=facts)] * 8)
    assert len(json.dumps(brief_message("books", full).blocks, ensure_ascii=False)) < 10_000


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("They took Rs. 126260. Push on.", "They took Rs. 126260. Push on."),
        ("Offer 7% less. Be polite.", "Be polite."),
        ("Ask for ten percent off.", ""),
        ("## Advice\n1. Be **firm**.", "Be firm."),
    ],
)
def test_a_models_sentence_stays_only_if_its_figures_are_ours(said, kept):
    assert checked(said, "Groq", ["They settled at ₹1,26,260.00."], []).text == kept


async def test_spend_is_net_of_credit_notes_and_never_adds_one_currency_to_another(office):
    bills = [
        ("invoice", "1000.10", "INR", Status.APPROVED),
        ("invoice", "500", "INR", Status.PAST),
        ("credit_note", "200", "INR", Status.APPROVED),
        ("invoice", "9999", "INR", Status.REJECTED),
        ("invoice", "70", "INR", Status.HELD),
        ("invoice", "10", "USD", Status.APPROVED),
    ]
    async with office.write() as tx:
        vendor = await identify(tx, "Kestrel Paper")
        for kind, total, currency, status in bills:
            document = Document(kind=kind, total=total, currency=currency)
            await tx.bills.put(
                Bill(id=new_id(), vendor_id=vendor.id, document=document, received=tx.today, status=status)
            )
    told = await vendor_brief(office.desk, office.books, vendor.id)
    assert told.headlines[:2] == ("₹1,300.10 and $10.00 on 3 bills in the last 12 months.", "Open: 1 bill for ₹70.00.")
    assert (told.chart.title, told.chart.amounts[-1]) == ("Spend by month, INR only", Decimal("1300.10"))

    async with office.write() as tx:
        await tx.rates.put(Rate(currency="USD", date=tx.today, in_home=80))
    assert (await vendor_brief(office.desk, office.books, vendor.id)).chart.amounts[-1] == Decimal("2100.10")


async def test_a_name_is_told_from_its_question_and_an_unclear_one_is_not_guessed(office):
    expected = {
        "deccan office supplies pvt ltd why late": ("Deccan Office Supplies", "why late"),
        "Deccan any problems?": ("Deccan Office Supplies", "any problems?"),
        "Deccan Office Supplies, and the rules?": ("Deccan Office Supplies", "and the rules?"),
        "Deccan Motors": None,
        "Sunrise": None,
        "???": None,
    }
    async with office.write() as tx:
        for name in ("Deccan Office Supplies", "Sunrise Logistics", "Sunrise Foods"):
            await identify(tx, name)
        found = {typed: await vendor_in(tx, typed) for typed in expected}
    assert {typed: named and (named[0].name, named[1]) for typed, named in found.items()} == expected


async def test_the_command_prints_the_brief(office, monkeypatch, capsys):
    await past_steel(office)
    monkeypatch.setattr(command.Settings, "from_environment", lambda: office.workplace.settings)
    parser = argparse.ArgumentParser()
    command.arguments(parser)
    assert await command.run(parser.parse_args(["steelcore", "why late?", "--books", office.books])) == 0
    assert "truck breakdown in the monsoon" in capsys.readouterr().out.partition("Recalled for: why late?")[2]
    with pytest.raises(Refusal, match="Did you mean SteelCore"):
        await command.run(parser.parse_args(["Steelcor", "--books", office.books]))
