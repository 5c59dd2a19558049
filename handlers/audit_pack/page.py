"""Filling the page in."""

import asyncio
import base64
import re
from contextlib import suppress
from decimal import Decimal

import jinja2

from bot.domain.base import Refusal
from bot.domain.bill import Bill
from bot.domain.document import Place
from bot.domain.masking import mask_accounts
from bot.domain.money import Money
from bot.domain.vendor import masked
from bot.reading.reader import Reader
from handlers.desk.audits import Case, Pack

# In a larger pack the originals are still there to open, but are not drawn.
MOST_PICTURED = 25


async def page(pack: Pack, reader: Reader) -> bytes:
    pictures = {}
    for case in pack.cases if len(pack.cases) <= MOST_PICTURED else ():
        if picture := await _first_page(case, reader):
            pictures[case.bill.id] = picture
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: "" if value is None else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"base64": _base64, "masked": masked, "money": _money, "without_accounts": _without_accounts}
    template = environment.get_template("pack.html")
    return (await asyncio.to_thread(template.render, pack=pack, pictures=pictures)).encode()


def file_name(pack: Pack) -> str:
    return f"audit-pack-{re.sub(r'[^a-z0-9]+', '-', pack.subject.casefold()).strip('-')[:60]}.html"


async def _first_page(case: Case, reader: Reader) -> bytes | None:
    if case.original:
        first = min((place.page for place in case.bill.document.places.values()), default=0)
        # An e-invoice has no page to draw.
        with suppress(Refusal):
            return await reader.picture(case.original, Place(page=first, left=0, top=0, right=1, bottom=1))
    return None


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _money(amount: Decimal | str | None, currency: str | None) -> str:
    if amount is None:
        return ""
    return str(Money(amount=Decimal(amount), currency=currency) if currency else amount)


def _without_accounts(text: str | None, bill: Bill | None = None) -> str:
    return mask_accounts(text or "", keep=(bill.document.number, bill.document.po_number) if bill else ())
