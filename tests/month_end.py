"""One month end, walked through Slack from import to cut-off. Totals are checked against the papers."""

import csv
import datetime as dt
import io
import random
from collections import Counter, defaultdict
from decimal import Decimal

from bot.domain.document import DocumentKind, Line, Tax
from tests.office import an_invoice

NAMES = ("Alder", "Brisa", "Cobalt", "Deccan", "Everest", "Falcon", "Ganga", "Harbour", "Indus", "Juniper")
TRADES = ("Paper Mills", "Electricals", "Fasteners")
VENDORS = [f"{name} {trade}" for trade in TRADES for name in NAMES]
WITH_GST = Decimal("1.18")
FOREIGN = "Brisa Paper Mills"
# How the controller answers the cards that ask, in turn. None leaves one open.
ANSWERS = ("Approve", "Hold", "Approve", None, "Reject")


class Month:
    def __init__(self, today, invoices):
        self.today, self.count, self.chance = today, invoices, random.Random(invoices)
        self.vendors = VENDORS[: max(3, invoices // 10)]

    def usual(self, vendor):
        return Decimal(400 if vendor == FOREIGN else 9000 + 1500 * self.vendors.index(vendor))

    def about(self, amount):
        return round(amount * Decimal(self.chance.uniform(0.8, 1.2)), 2)

    def files(self):
        """What the accounting system holds on the first of the month. One order has arrived and is never billed."""
        ago = {days: self.today - dt.timedelta(days=days) for days in range(500)}
        history = (
            f"{vendor},INV-{1000 + n},{ago[400 - 30 * n]:%d %b %Y},{self.about(self.usual(vendor) * WITH_GST)},"
            + ("USD" if vendor == FOREIGN else "INR")
            for vendor in self.vendors
            for n in range(12)
        )
        return {
            "Vendors": ["Name,Terms,Account Code", *(f"{vendor},Net 30,429" for vendor in self.vendors)],
            "Rates": ["From,To,Date,Rate", f"USD,INR,{ago[60]},83.25"],
            "Orders": ["PO,Vendor,Date,Item,Qty,Price", f"PO-1,Zenith Steel,{ago[20]},Steel rod,100,250.00"],
            "Receipts": ["PO,Date,Item,Qty", f"PO-1,{ago[10]},Steel rod,60"],
            "Past bills": ["Supplier,Invoice No,Date,Total,Currency", *history],
        }

    def invoices(self):
        """Mostly routine. In each dozen there is a copy, a credit note and three that are far too large."""
        papers = []
        for n in range(self.count):
            vendor = self.vendors[n % len(self.vendors)]
            goods = self.about(self.usual(vendor) * (9 if n % 12 in (3, 6, 8) else 1))
            half = round(goods * Decimal("0.09"), 2)
            taxes = (Tax(name="CGST", amount=half), Tax(name="SGST", amount=half))
            paper = an_invoice(
                lines=(Line(item="Supplies", quantity=1, unit_price=goods, amount=goods),),
                shipping=0,
                vendor=vendor,
                number=f"INV-{1012 + n}",
                date=self.today - dt.timedelta(days=29 - 29 * n // self.count),
                currency="USD" if vendor == FOREIGN else "INR",
                taxes=(Tax(name="IGST", amount=2 * half),) if n % 2 else taxes,
                total=goods + 2 * half,
                kind=DocumentKind.CREDIT_NOTE if n % 12 == 5 else DocumentKind.INVOICE,
            )
            papers.append(papers[n - 10] if n % 12 == 10 else paper)
        return papers


def owed(papers):
    totals = defaultdict(Decimal)
    for paper in papers:
        totals[paper.currency] += -paper.total if paper.kind is DocumentKind.CREDIT_NOTE else paper.total
    return totals


async def table_sent(office, name):
    def found():
        return next((file for dm in office.meera.dms for file in dm.files if file.name.startswith(name)), None)

    return list(csv.DictReader(io.StringIO((await office.slack.until(found)).content.decode("utf-8-sig"))))


def summed(rows, amount):
    totals = defaultdict(Decimal)
    for row in rows:
        totals[row["Currency"]] += amount(row)
    return totals


async def imports(office, month):
    for subject, lines in month.files().items():
        name = f"{subject}.csv"
        values = {"What the file lists": subject, "File": {name: "\n".join(lines).encode()}}
        assert await office.fills(office.meera, "/countersign import", values) == {}
        preview = await office.meera.gets_dm(name, f"{len(lines) - 1:,} ", "to add")
        await office.meera.clicks("Import & attest" if subject == "Past bills" else "Import", on=preview)
        await preview.shows("added")


async def decides(office, papers):
    """Gives each paper's card, and how many of them asked a person."""
    cards, asked = [], 0
    for paper in papers:
        cards.append(card := await office.submits(paper))
        if card.text.startswith("Needs review"):
            answer, asked = ANSWERS[asked % len(ANSWERS)], asked + 1
            if answer:
                await office.meera.clicks(answer, on=card)
                if answer != "Approve":
                    assert await (await office.meera.form()).submit({"Note": "Querying it with the vendor."}) == {}
                await card.shows("by Meera")
    return cards, asked


async def closes(office, papers, cards):
    """Gives the cut-off's message, once the export and the cut-off agree with the papers and their cards."""
    approved = [paper for paper, card in zip(papers, cards, strict=True) if card.text.startswith("Approved")]
    assert len({(paper.vendor, paper.number) for paper in approved}) == len(approved) > len(papers) // 2

    await office.meera.commands("/countersign export xero", office.channel)
    form = await office.meera.form("Format")
    assert await form.submit() == {}
    await form.shows(f"{len(approved):,} bills")
    assert await form.submit() == {}
    booked = await table_sent(office, "B-0001")
    assert summed(booked, lambda row: Decimal(row["*Quantity"]) * Decimal(row["*UnitAmount"])) == owed(approved)
    assert {row["*AccountCode"] for row in booked} == {"429", "CGST", "SGST", "IGST"}

    await office.meera.commands("/countersign cutoff today", office.channel)
    message = await office.meera.gets_dm("Cut-off", "The lists add up", "1 order, ₹15,000.00")
    listed = [row for row in await table_sent(office, "cut-off") if row["Bill id"]]
    exported = [row for row in listed if row["List"] == "Exported"]
    assert (len(listed), summed(listed, lambda row: Decimal(row["Amount"]))) == (len(papers), owed(papers))
    assert summed(exported, lambda row: Decimal(row["Amount"])) == owed(approved)

    await office.meera.commands("/countersign audit verify", office.channel)
    await office.meera.gets_dm("entries of the audit log are intact")
    return message, Counter(row["List"] for row in listed)
