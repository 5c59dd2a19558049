"""The tour's chapters on invoices: one vendor, from its first bill to a forged one."""

import datetime as dt
from decimal import Decimal

from bot.domain.document import Document, DocumentKind, Line, Tax
from handlers.demo.papers import invoice_pdf
from handlers.demo.stage import COMPANY, CURRENCY, Stage
from sandbox.tour import Chapter, Step

VENDOR = "ABC Industrial Supplies"
ACCOUNT = "50200012344821"
UNIT_PRICE = Decimal(350)
NOTE = "Express delivery, fine up to ₹10,000."


def chapters(stage: Stage) -> list[Chapter]:
    return [_asks_once(stage), _is_taught(stage), _is_not_fooled(stage)]


def samples(stage: Stage) -> dict[str, bytes]:
    """Papers to try outside the tour."""
    usual = Document(buyer=COMPANY, date=stage.today, terms_days=30, currency=CURRENCY)
    cartons = Line(item="Corrugated carton, 5 ply", quantity=Decimal(1200), unit_price=Decimal("42.50"))
    tape = Line(item="Packing tape, 48 mm", quantity=Decimal(150), unit_price=Decimal(60))
    gst = tuple(Tax(name=name, percent=Decimal(9), amount=Decimal(5400)) for name in ("CGST", "SGST"))
    with_gst = usual.but(
        vendor="Sunrise Packaging", number="SP-4412", lines=(cartons, tape), taxes=gst, total=Decimal(70_800)
    )
    gauge = Line(item="Dial gauge, 0.01 mm", quantity=Decimal(12), unit_price=Decimal(85))
    documents = {
        "with-gst.pdf": with_gst,
        "wrong-total.pdf": with_gst.but(number="SP-4413", total=Decimal(78_000)),
        "credit-note.pdf": usual.but(
            kind=DocumentKind.CREDIT_NOTE,
            vendor="Sunrise Packaging",
            number="CN-0087",
            terms_days=None,
            lines=(tape,),
            total=tape.net,
        ),
        "in-euros.pdf": usual.but(
            vendor="Brandt Messtechnik GmbH", number="RE-20931", currency="EUR", lines=(gauge,), total=gauge.net
        ),
    }
    return {name: invoice_pdf(document) for name, document in documents.items()}


def _invoice(
    stage: Stage, number: int, *, days_ago: int, quantity: int, shipping: int, account: str = ACCOUNT
) -> dict[str, bytes]:
    document = Document(
        vendor=VENDOR,
        buyer=COMPANY,
        number=f"ABC-{number}",
        date=stage.today - dt.timedelta(days=days_ago),
        terms_days=90,
        currency=CURRENCY,
        lines=(Line(item="Ball bearing 6204", quantity=Decimal(quantity), unit_price=UNIT_PRICE),),
        shipping=Decimal(shipping),
        total=quantity * UNIT_PRICE + shipping,
        bank_account=account,
    )
    return {f"ABC-{number}.pdf": invoice_pdf(document)}


def _second_invoice(stage: Stage) -> dict[str, bytes]:
    return _invoice(stage, 1042, days_ago=50, quantity=204, shipping=4100)


def _asks_once(stage: Stage) -> Chapter:
    steps = [
        Step(
            "A first invoice",
            f"Priya, the clerk, has a bill from {VENDOR}: ₹70,000 plus ₹4,000 shipping. "
            "The bot may approve up to ₹5,00,000 alone, but it has never met this vendor.",
            stage.clerk.id,
            files=_invoice(stage, 1001, days_ago=80, quantity=200, shipping=4000),
            expect=(f"Needs review · {VENDOR} · ₹74,000.00", "vendor is new"),
            then="The card is in the file's thread. The bot read the PDF, found nothing in its memory, and asks.",
        ),
        Step(
            "The controller approves",
            "Meera, the controller, presses *Approve* on the card.",
            stage.controller.id,
            press="Approve",
            on="₹74,000.00",
            expect=(f"Approved · {VENDOR} · ₹74,000.00", "Remembered"),
            then="Her answer is now in Hindsight, the bot's memory.",
        ),
        Step(
            "A month later",
            "A similar bill arrives: ₹71,400 plus ₹4,100 shipping.",
            stage.clerk.id,
            files=_second_invoice(stage),
            expect=(f"Approved automatically · {VENDOR} · ₹75,500.00", "ABC-1001"),
            then="Nobody was asked. The card cites Meera's approval and links to it. She can still *Overturn* it.",
        ),
    ]
    return Chapter("It asks once", steps)


def _is_taught(stage: Stage) -> Chapter:
    steps = [
        Step(
            "Shipping has doubled",
            "This time the vendor charges ₹9,000 for shipping.",
            stage.clerk.id,
            files=_invoice(stage, 1077, days_ago=35, quantity=198, shipping=9000),
            expect=(f"Needs review · {VENDOR} · ₹78,300.00", "₹9,000.00"),
            then="That is unusual for this vendor, so a person is asked.",
        ),
        Step(
            "Teach it why",
            f"Meera presses *Approve &amp; teach*, writes “{NOTE}” and accepts the rule that the bot makes of it.",
            stage.controller.id,
            press="Approve & teach",
            on="₹78,300.00",
            fill={"Note": NOTE},
            expect=(f"Approved · {VENDOR} · ₹78,300.00", "Rule taught", "Remembered"),
            then="Her note has become a rule, for this vendor only and up to her limit.",
        ),
        Step(
            "The lesson is used",
            "The next bill has ₹9,500 shipping.",
            stage.clerk.id,
            files=_invoice(stage, 1103, days_ago=20, quantity=202, shipping=9500),
            expect=(f"Approved automatically · {VENDOR} · ₹80,200.00",),
            then="Approved, with Meera's own words recalled under *What I remember*.",
        ),
        Step(
            "Beyond the lesson",
            "Now shipping is ₹14,000.",
            stage.clerk.id,
            files=_invoice(stage, 1128, days_ago=10, quantity=196, shipping=14000),
            expect=(f"Needs review · {VENDOR} · ₹82,600.00", "₹14,000.00"),
            then="That is more than Meera allowed, so the bot asks again and shows what she said last time.",
        ),
        Step(
            "Above the limit",
            "A large order comes to ₹5,29,000.",
            stage.clerk.id,
            files=_invoice(stage, 1140, days_ago=5, quantity=1500, shipping=4000),
            expect=(f"Needs review · {VENDOR} · ₹5,29,000.00", "₹5,00,000.00"),
            then="No memory and no rule outranks the automatic limit.",
        ),
    ]
    return Chapter("You teach it", steps, follows=True)


def _is_not_fooled(stage: Stage) -> Chapter:
    steps = [
        Step(
            "The same bill again",
            "The vendor sends a reminder, and Priya drops a bill that was already approved.",
            stage.clerk.id,
            files=_second_invoice(stage),
            expect=(f"Rejected automatically · {VENDOR} · ₹75,500.00",),
            then="A certain duplicate is rejected, with a link to the original.",
        ),
        Step(
            "A new bank account",
            "This bill looks like all the others, except for the account to be paid.",
            stage.clerk.id,
            files=_invoice(stage, 1151, days_ago=1, quantity=206, shipping=4000, account="91802004559307"),
            expect=(f"Needs review · {VENDOR} · ₹76,100.00", "9307"),
            then="It cannot be approved until an approver has rung the vendor and recorded the call-back.",
        ),
    ]
    return Chapter("It is hard to fool", steps, follows=True)
