"""The tour's chapters on buying: a quote, a choice of supplier and a vendor's brief."""

import datetime as dt
from decimal import Decimal
from functools import partial

from bot.domain.bill import Bill, Origin, Status
from bot.domain.document import Document, DocumentKind, Line
from bot.domain.finding import FindingKind
from bot.domain.memory import Memory, MemoryKind, Voice
from bot.domain.outcome import Outcome
from bot.domain.rule import Terms
from bot.domain.sourcing import Delivery
from handlers.demo.papers import invoice_pdf
from handlers.demo.stage import COMPANY, CURRENCY, Stage, acting_as
from handlers.desk.deliveries import record_deliveries
from handlers.desk.learning import make_rule
from handlers.desk.remembering import remember
from handlers.desk.vendors import identify
from sandbox.tour import Chapter, Step

TECHCORE = "TechCore Semiconductors"
DECCAN = "Deccan Office Supplies"
STEEL = "Steel rods"


def chapters(stage: Stage) -> list[Chapter]:
    return [_negotiates(stage), _chooses(stage), _briefs(stage)]


def _quote(stage: Stage, vendor: str, number: str, quantity: int, unit_price: int) -> dict[str, bytes]:
    document = Document(
        kind=DocumentKind.QUOTE,
        vendor=vendor,
        buyer=COMPANY,
        number=number,
        date=stage.today,
        currency=CURRENCY,
        lines=(Line(item="Microcontroller", quantity=Decimal(quantity), unit_price=Decimal(unit_price)),),
        shipping=Decimal(4000),
        total=Decimal(quantity * unit_price + 4000),
    )
    return {f"{number}.pdf": invoice_pdf(document)}


def _negotiates(stage: Stage) -> Chapter:
    steps = [
        Step(
            "A first quote",
            f"{TECHCORE} quotes ₹192 each for 8,000 microcontrollers, plus delivery.",
            stage.clerk.id,
            files=_quote(stage, TECHCORE, "TC-2201", 8000, 192),
            expect=(f"Quote · {TECHCORE} · ₹15,40,000.00", "no past price"),
            then="With no past price from anyone, the bot says so and invents none.",
        ),
        Step(
            "The outcome",
            "Arjun talks them down to ₹178 with free delivery, and presses *Record outcome*.",
            stage.manager.id,
            press="Record outcome",
            on="TC-2201",
            fill={
                "Result": "Won: we are buying at the price below",
                "Final price": "178",
                "Delivery fee": "0",
                "Concession": "Free delivery for a volume commitment",
                "Lesson": "They move once the volume is firm.",
            },
            expect=(f"Quote accepted · {TECHCORE}", "settled at ₹178.00"),
            then="The deal is remembered, and TechCore's invoice will be checked against ₹178.",
        ),
        Step(
            "Their next quote",
            "TechCore quotes ₹192 again, this time for 10,000.",
            stage.clerk.id,
            files=_quote(stage, TECHCORE, "TC-2340", 10_000, 192),
            expect=("TC-2340", "counter at ₹178.00", "free delivery"),
            then="The counter is what TechCore itself accepted, and the reply is ready to copy.",
        ),
        Step(
            "A new supplier",
            "Lumen Components, which has never quoted before, asks ₹189.",
            stage.clerk.id,
            files=_quote(stage, "Lumen Components", "LC-0917", 10_000, 189),
            expect=("Quote · Lumen Components", "Range across suppliers"),
            then="The card gives what the product has cost, but expects none of TechCore's concessions from Lumen.",
        ),
    ]
    return Chapter("Negotiate a quote", steps)


def _chooses(stage: Stage) -> Chapter:
    def order(month: int) -> dict[str, object]:
        return {
            "Item": STEEL,
            "Quantity": "10000",
            "Date needed": dt.date(stage.today.year + (stage.today.month >= month), month, 15),
            "Budget": "600000",
            "Offers": "SteelCore: 48\nMetalWorks: 52",
        }

    steps = [
        Step(
            "An order for July",
            "Last year SteelCore was 22 and 18 days late in July and August, and on time in October. MetalWorks was "
            "never more than 2 days late. Arjun needs steel for July, and SteelCore is cheaper.",
            stage.manager.id,
            command="/quote compare",
            fill=order(7),
            expect=("Recommend MetalWorks", "The same excuse 2 times"),
            then="Counting delay and rejects, SteelCore is dearer. Its two excuses are seen to be one.",
        ),
        Step(
            "The same order for December",
            "Only the date changes.",
            stage.manager.id,
            command="/quote compare",
            fill=order(12),
            expect=("Recommend SteelCore", "December is outside its bad season"),
            then="The baseline's averages cannot tell the two orders apart. True cost can.",
        ),
        Step(
            "A person picks",
            "The bot never awards an order. Arjun presses *Pick a supplier* and says why.",
            stage.manager.id,
            press="Pick a supplier",
            on="Recommend SteelCore",
            fill={"Supplier": "SteelCore", "Why": "Cheapest, and reliable outside the monsoon."},
            expect=("Picked SteelCore", "I will ask what happened"),
            then="After the due date the bot asks how the delivery went, and the answer changes the next ranking.",
        ),
    ]
    return Chapter("Choose a supplier", steps, prepare=partial(_last_years_steel, stage))


async def _last_years_steel(stage: Stage) -> None:
    past = [
        ("SteelCore", 7, 22, 12, "truck breakdown in the monsoon"),
        ("SteelCore", 8, 18, 9, "vehicle failure in heavy rain"),
        ("SteelCore", 10, 0, 1, ""),
        ("MetalWorks", 7, 0, 1, ""),
        ("MetalWorks", 8, 2, 2, ""),
    ]
    deliveries = [
        Delivery(
            id=f"tour-{vendor}-{month}",
            vendor=vendor,
            item=STEEL,
            due=dt.date(stage.today.year - 1, month, 10),
            delivered=dt.date(stage.today.year - 1, month, 10) + dt.timedelta(days=late),
            rejected_percent=rejected,
            reason=reason,
        )
        for vendor, month, late, rejected, reason in past
    ]
    async with stage.desk.db.write(stage.books_id) as tx:
        await record_deliveries(tx, deliveries, stage.manager.name)


def _briefs(stage: Stage) -> Chapter:
    steps = [
        Step(
            "Ask for a brief",
            f"Arjun is about to ring {DECCAN}, and wants to know where things stand.",
            stage.manager.id,
            command="/vendor-brief Deccan do we still allow price rises?",
            expect=(DECCAN, "up to 2% allowed until", "nothing since"),
            then="Only Arjun sees it. The first three lines say what was allowed, until when, and who ended it.",
        ),
        Step(
            "Share it",
            "Arjun presses *Share in channel*. Where a channel has guests, the bot refuses.",
            stage.manager.id,
            press="Share in channel",
            on=DECCAN,
            expect=(DECCAN, f"Shared by {stage.manager.name}"),
            then="The channel now sees exactly what Arjun saw.",
        ),
    ]
    return Chapter("Brief a manager", steps, prepare=partial(_deccans_year, stage))


async def _deccans_year(stage: Stage) -> None:
    """Twelve monthly bills, and an allowance on price that the controller ended in June."""
    june = dt.date(stage.today.year - (stage.today.month <= 6), 6, 1)
    rules = [
        (june.replace(month=1, day=12), Outcome.APPROVE, Decimal(2), "Their contract lets prices drift by up to 2%."),
        (june, Outcome.HOLD, None, "The new contract fixes prices. Hold any rise for a credit note."),
    ]
    meera = acting_as(stage.controller)
    async with stage.desk.db.write(stage.books_id) as tx:
        if not await tx.first_time("the tour's history of Deccan"):
            return
        vendor = await identify(tx, DECCAN)
        for number, thousands in enumerate((42, 47, 39, 55, 51, 44, 61, 48, 46, 58, 52, 49)):
            date = stage.today - dt.timedelta(days=30 * (11 - number))
            document = Document(
                vendor=DECCAN,
                number=f"DOS-{310 + number}",
                date=date,
                terms_days=30,
                currency=CURRENCY,
                total=thousands * 1000,
            )
            await tx.bills.put(
                Bill(
                    id=f"tour-deccan-{number:02}",
                    vendor_id=vendor.id,
                    document=document,
                    origin=Origin.IMPORT,
                    received=date,
                    status=Status.PAST,
                )
            )
        for date, outcome, limit, words in rules:
            summary = f'{meera.name} noted: "{words}"'
            note = Memory(
                id=f"tour-deccan-{outcome}",
                vendor_id=vendor.id,
                kind=MemoryKind.NOTE,
                voice=Voice.APPROVER,
                author=meera.name,
                date=date,
                summary=summary,
                note=words,
            )
            await remember(tx, note)
            # The rule is made as of its day in the story.
            tx.today = date
            await make_rule(
                tx, vendor.id, Terms(kind=FindingKind.PRICE, outcome=outcome, max_percent=limit), meera, note
            )
