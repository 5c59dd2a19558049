"""Exact amounts that know their currency."""

import datetime as dt
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated

from babel.numbers import format_currency, get_currency_precision
from pydantic import Field, StringConstraints

from bot.domain.base import Value

LARGEST_AMOUNT = Decimal(10) ** 13

Currency = Annotated[str, StringConstraints(pattern=r"^[A-Z]{3}$")]
Amount = Annotated[Decimal, Field(gt=-LARGEST_AMOUNT, lt=LARGEST_AMOUNT)]


class Money(Value):
    amount: Decimal
    currency: Currency

    def __add__(self, other: "Money") -> "Money":
        if other.currency != self.currency:
            raise ValueError(f"cannot add {other.currency} to {self.currency}")
        return self.but(amount=self.amount + other.amount)

    def __sub__(self, other: "Money") -> "Money":
        return self + other.but(amount=-other.amount)

    def rounded(self) -> "Money":
        """To the currency's smallest coin."""
        coin = Decimal(1).scaleb(-get_currency_precision(self.currency))
        return self.but(amount=self.amount.quantize(coin, ROUND_HALF_UP))

    def __str__(self) -> str:
        # Rupees are grouped in lakhs and crores. The rest follow the English of the sentences around them.
        locale = "en_IN" if self.currency == "INR" else "en_US"
        return format_currency(self.rounded().amount, self.currency, locale=locale)


class Rate(Value):
    """What one unit of a foreign currency was worth in the home currency on a date."""

    currency: Currency
    date: dt.date
    in_home: Annotated[Decimal, Field(gt=0)]


def to_home(money: Money, home: str, rate: Rate | None) -> Money | None:
    """None when the amount is foreign and there is no rate for it."""
    if money.currency == home:
        return money
    if rate is None or rate.currency != money.currency:
        return None
    return Money(amount=money.amount * rate.in_home, currency=home).rounded()
