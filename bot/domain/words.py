"""Prices, counts and dates as they are written in a sentence."""

import datetime as dt
from decimal import Decimal

from babel.numbers import format_currency

from bot.domain.money import Money, Rate


def price(amount: Decimal, currency: str) -> str:
    """A unit price, which unlike a total may go finer than the smallest coin."""
    money = Money(amount=amount, currency=currency)
    if money.rounded() == money:
        return str(money)
    return format_currency(round(amount, 6).normalize(), currency, locale="en_US", decimal_quantization=False)


def total(amount: Decimal, currency: str) -> str:
    return str(Money(amount=amount, currency=currency))


def figure(number: Decimal | float) -> str:
    """A quantity as it is, or an estimate to one decimal place."""
    exact = number if isinstance(number, Decimal) else Decimal(f"{number:.1f}")
    return f"{exact.normalize():,f}"


def counted(number: Decimal | float, noun: str, plural: str = "") -> str:
    written = figure(number)
    return f"{written} {noun if written == '1' else plural or noun + 's'}"


def day(date: dt.date, today: dt.date | None = None) -> str:
    """14 Mar, with the year unless it is today's."""
    return f"{date.day} {date:%b}" + ("" if today and today.year == date.year else f" {date.year}")


def exchange(rate: Rate, into: str) -> str:
    """A rate the way round that people quote it: 1 USD = 159.2915 JPY."""
    one, other, worth = (rate.currency, into, rate.in_home)
    if worth < 1:
        one, other, worth = into, rate.currency, 1 / worth
    return f"1 {one} = {figure(round(worth, 4))} {other} on {day(rate.date)}"
