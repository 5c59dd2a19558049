"""What is normal for one vendor, from its profile, its imported history and the bills that were approved."""

import math
from collections import Counter
from collections.abc import Callable, Sequence, Set
from decimal import Decimal
from typing import TypeVar

from bot.domain.bill import Origin, PastBill, Status
from bot.domain.document import DocumentKind
from bot.domain.dossier import Dossier
from bot.domain.finding import Examination, Finding, FindingKind, percent_text
from bot.domain.keys import number_key
from bot.domain.money import Money, to_home
from bot.domain.outcome import Outcome
from bot.domain.rule import Rule
from bot.domain.vendor import Profile
from bot.domain.words import counted
from bot.review.matching import coin
from bot.review.tally import ZERO, fees, goods_value
from bot.review.wording import found, not_checked, passed, share

T = TypeVar("T")

# No band is wider than this multiple of the largest bill that a person approved, nor narrower than that.
_WIDEST = 3.0
_NARROWEST = 1.01
_FEW_BILLS = 3
# The spread is that of the latest bills, and counts for more while there are few of them.
_SPREAD_BILLS = 12
_SHIPPING_ROOM = Decimal("1.5")
# Percentage points. On a very small tax, rounding alone moves the rate by more.
_TAX_ROOM = Decimal(1)
_TAX_ROUNDING = Decimal("0.01")
_TAX_COINS = 50
# For a vendor whose tax is not known. Standard rates of VAT and GST go no higher.
_COMMON_TAX = Decimal(28)
_TERMS_SLACK_DAYS = 3
_BILLS_FOR_A_FORMAT = 5
_BILLS_FOR_ALWAYS = 2
_OUT_OF_BAND = frozenset({FindingKind.UNUSUAL_AMOUNT, FindingKind.LARGE_WITHOUT_ORDER, FindingKind.LARGE_WITH_ORDER})


class Norms:
    def __init__(self, dossier: Dossier, gross: Money) -> None:
        self._dossier, self._gross = dossier, gross
        self._document = dossier.bill.document
        self._profile = dossier.vendor.profile if dossier.vendor else Profile()
        self._profile_currency = self._profile.currency or dossier.policy.currency or gross.currency
        # Oldest first.
        self._accepted = [
            bill
            for bill in reversed(dossier.history)
            if bill.kind is DocumentKind.INVOICE and bill.status in (Status.APPROVED, Status.PAST)
        ]
        self._comparable = [
            bill for bill in self._accepted if bill.total and bill.total.currency == gross.currency and _total(bill) > 0
        ]

    def threshold(self, *, ordered: bool) -> Examination:
        if self._profile.approval_threshold is None:
            return Examination()
        threshold = Money(amount=self._profile.approval_threshold, currency=self._profile_currency)
        gross = to_home(self._gross, threshold.currency, self._dossier.rate if self._at_home else None)
        if gross is not None and gross.amount <= threshold.amount:
            return passed(f"Within this vendor's threshold of {threshold}")
        kind = FindingKind.LARGE_WITH_ORDER if ordered else FindingKind.LARGE_WITHOUT_ORDER
        order = self._dossier.order
        backing = f"with order {order.number}" if ordered and order else "with no order"
        relation = "is above" if gross else "cannot be compared with"
        return found(
            kind,
            f"The total of {self._gross} {relation} this vendor's threshold of {threshold}, {backing}.",
            amount=self._gross,
        )

    def amount(self, *, shipping_explains: bool) -> Examination:
        kind, gross = FindingKind.UNUSUAL_AMOUNT, self._gross
        if self._profile.typical_total and self._profile_currency == gross.currency:
            low, high = self._profile.typical_total
            usual, ceiling = f"the usual {self._money(low)} to {self._money(high)}", high
            billed = gross.amount - (fees(self._document) if shipping_explains else ZERO)
        elif bills := self._amount_evidence():
            totals = sorted(map(_total, bills))
            band = " to ".join(str(self._money(end)) for end in dict.fromkeys((totals[0], totals[-1])))
            usual, ceiling = f"the usual {band} ({counted(len(bills), 'bill')})", _ceiling(bills)
            billed = gross.amount - (ZERO if self._shipping_unknown else self._document.shipping or ZERO)
        elif self._accepted or (self._dossier.vendor and self._dossier.vendor.approved_by_person):
            return found(kind, f"There is no approved bill in {gross.currency} to compare {gross} with.", amount=gross)
        else:
            return not_checked("Amount", "no earlier bills")
        if billed > ceiling + coin(gross.currency) or self._above_taught(kind, gross.amount):
            return found(kind, f"The total of {gross} is above {usual}.", amount=gross)
        return passed("Amount within the usual")

    def shipping(self) -> Examination:
        """For an invoice with no order to say what shipping may cost."""
        charged = fees(self._document)
        if charged <= 0:
            return Examination()
        amount, percent = self._money(charged), share(charged, goods_value(self._document))
        freight_rules = self._rules(FindingKind.FREIGHT)
        if any(rule.terms.outcome is not Outcome.APPROVE and not rule.terms.start for rule in freight_rules):
            return found(FindingKind.FREIGHT, f"Freight of {amount} is on no order.", amount=amount, percent=percent)
        # A vendor who never has orders has only one kind of freight, whichever name its rule was made under.
        one_kind = freight_rules and not self._dossier.orders_on_file and not self._rules(FindingKind.UNUSUAL_SHIPPING)
        kind = FindingKind.FREIGHT if one_kind else FindingKind.UNUSUAL_SHIPPING
        size = f" ({percent_text(percent)} of the goods)" if percent is not None else ""
        taught = self._above_taught(kind, charged, percent)
        known = [bill for bill in self._comparable if _shows_shipping(bill)]
        bills = _without_outliers(known, {FindingKind.UNUSUAL_SHIPPING, FindingKind.FREIGHT})
        if self._profile.typical_shipping and self._profile_currency == amount.currency:
            low, ceiling = self._profile.typical_shipping
            usual = f"{self._money(low)} to {self._money(ceiling)}"
        elif not self._accepted or self._shipping_unknown or not self._document.shipping:
            # Earlier bills record no lines, so a charge that is billed as one has nothing to be compared with.
            if not taught:
                return not_checked(
                    "Shipping", "there is no earlier figure for it" if self._accepted else "no earlier bills"
                )
            text = f"Shipping of {amount}{size} is above what was taught."
            return found(kind, text, amount=amount, percent=percent)
        else:
            highest = max(map(_shipping, bills), default=ZERO)
            vouched = max((_shipping(bill) for bill in bills if not bill.automatic), default=ZERO)
            usual, ceiling = f"{self._money(highest)} or less", max(highest, vouched * _SHIPPING_ROOM)
            charged = self._document.shipping
        if charged > ceiling or taught:
            text = f"Shipping of {amount}{size} is high; it is usually {usual}."
            if not ceiling:
                text = f"Shipping of {amount}{size} is charged, and this vendor's usual bills show none."
            return found(kind, text, amount=amount, percent=percent)
        return passed("Shipping within the usual")

    def tax(self) -> Examination:
        """An order is priced before tax, so only history can tell that tax has been padded."""
        charged = self._document.tax or ZERO
        # A document with no tax on it charged none. Of a typed or imported bill, the field may just have been left out.
        known = [bill for bill in self._comparable if bill.tax is not None or bill.origin is Origin.FILE]
        bills = _without_outliers(known, {FindingKind.UNUSUAL_TAX})
        rate = share(charged, self._gross.amount - charged)
        if rate is None or not self._accepted:
            return Examination()
        highest = max(map(_tax_rate, bills), default=_COMMON_TAX)
        # Shipping may have gone untaxed on those bills, which would make their rate look lower than it was.
        vouched = max((_tax_rate(bill, untaxed=_shipping(bill)) for bill in bills if not bill.automatic), default=ZERO)
        if rate <= max(highest + _TAX_ROUNDING, vouched + _TAX_ROOM) or charged <= _TAX_COINS * coin(
            self._gross.currency
        ):
            return Examination()
        amount = self._money(charged)
        text = f"Tax of {amount} is {percent_text(rate)}; this vendor's is usually {percent_text(highest)} or less."
        return found(FindingKind.UNUSUAL_TAX, text, amount=amount, percent=rate)

    def terms(self) -> Examination:
        days = self._document.terms_days
        if self._profile.terms_days is not None:
            usual = [self._profile.terms_days]
        else:
            usual = _habits(self._accepted, FindingKind.UNUSUAL_TERMS, lambda bill: bill.terms_days)
        if days is None or not usual:
            return Examination()
        if any(abs(days - habit) <= _TERMS_SLACK_DAYS for habit in usual):
            return passed(f"Terms of {counted(days, 'day')} as usual")
        text = f"Terms are {counted(days, 'day')}; this vendor's are usually {usual[0]}."
        return found(FindingKind.UNUSUAL_TERMS, text, amount=self._gross)

    def number_format(self) -> Examination:
        """Only a vendor who has kept to one format can depart from it."""
        number = self._document.number
        numbered = [bill for bill in self._accepted if bill.number]
        habits = _habits(numbered, FindingKind.UNUSUAL_NUMBER, lambda bill: _letters(bill.number or ""))
        if number is None or len(numbered) < _BILLS_FOR_A_FORMAT or len(habits) != 1:
            return Examination()
        lengths = [len(number_key(bill.number or "")) for bill in numbered]
        if _letters(number) == habits[0] and min(lengths) - 2 <= len(number_key(number)) <= max(lengths) + 2:
            return Examination()
        text = f"The number {number} is not in this vendor's format, as in {numbered[-1].number}."
        return found(FindingKind.UNUSUAL_NUMBER, text, amount=self._gross)

    def missing_order(self) -> Examination:
        """For an invoice whose order is not on file, or that names none."""
        named = self._document.po_number
        if named and self._dossier.orders_on_file:
            return found(FindingKind.NO_ORDER, f"It names order {named}, which is not on file.", amount=self._gross)
        if named:
            return not_checked("Order", f"{named} is not on file")
        usual = [bill for bill in self._accepted if FindingKind.NO_ORDER not in bill.findings]
        if self._dossier.orders_on_file and len(usual) >= _BILLS_FOR_ALWAYS and all(bill.po_number for bill in usual):
            text = f"It names no order; this vendor's last {len(usual)} bills each had one."
            return found(FindingKind.NO_ORDER, text, amount=self._gross)
        return not_checked("Order", "the invoice names none")

    @property
    def _at_home(self) -> bool:
        return self._profile_currency == self._dossier.policy.currency

    def _money(self, amount: Decimal) -> Money:
        return self._gross.but(amount=amount)

    def _rules(self, kind: FindingKind) -> list[Rule]:
        return [rule for rule in self._dossier.rules if rule.terms.kind is kind and rule.in_force(self._dossier.today)]

    @property
    def _shipping_unknown(self) -> bool:
        """Imported bills seldom give shipping apart. It is then judged only as a part of the total."""
        vouched = [bill for bill in self._comparable if not bill.automatic]
        return bool(vouched) and not any(map(_shows_shipping, vouched))

    def _above_taught(self, kind: FindingKind, amount: Decimal, percent: Decimal | None = None) -> bool:
        """A limit that a person stated holds even where the norm would allow more."""
        size = Finding(kind=kind, text="", amount=self._money(amount), percent=percent)
        bounded = [rule.terms for rule in self._rules(kind) if rule.terms.limit or rule.terms.start]
        return any(terms.covers(size) != (terms.outcome is Outcome.APPROVE) for terms in bounded)

    def _amount_evidence(self) -> list[PastBill]:
        """An order explained its own bill's amount, and says little about bills that have none."""
        unordered = [bill for bill in self._comparable if not (bill.po_number and self._dossier.orders_on_file)]
        bills = unordered or self._comparable
        return _without_outliers(bills, _OUT_OF_BAND) or [min(bills, key=_total)] if bills else []


def _total(bill: PastBill) -> Decimal:
    return bill.total.amount if bill.total else ZERO


def _shipping(bill: PastBill) -> Decimal:
    return bill.shipping or ZERO


def _shows_shipping(bill: PastBill) -> bool:
    return bill.shipping is not None or bill.origin is not Origin.IMPORT


def _tax_rate(bill: PastBill, untaxed: Decimal = ZERO) -> Decimal:
    return share(bill.tax or ZERO, _total(bill) - (bill.tax or ZERO) - untaxed) or ZERO


def _letters(number: str) -> str:
    return "".join(filter(str.isalpha, number_key(number)))


def _without_outliers(bills: Sequence[PastBill], kinds: Set[FindingKind]) -> list[PastBill]:
    """An outlier never widens a norm: it was approved just that once, or it has a rule with a bound of its own."""
    return [bill for bill in bills if kinds.isdisjoint(bill.findings)]


def _habits(bills: Sequence[PastBill], kind: FindingKind, trait: Callable[[PastBill], T | None]) -> list[T]:
    """Values of a trait on the bills where it was not unusual, commonest first."""
    seen = Counter(value for bill in _without_outliers(bills, {kind}) if (value := trait(bill)) is not None)
    return [value for value, _ in seen.most_common()]


def _ceiling(bills: Sequence[PastBill]) -> Decimal:
    """The most that is normal before shipping. A person's approval sets it afresh; the bot's own can only lower it."""
    logs: list[float] = []
    top, vouched, ceiling = 0.0, 0.0, math.inf
    for bill in bills:
        goods = float(_total(bill) - _shipping(bill))
        logs.append(math.log(_total(bill)))
        top = max(top, goods)
        recent = logs[-_SPREAD_BILLS:]
        spread = (max(recent) - min(recent)) * _SPREAD_BILLS / len(recent)
        # The more bills there have been, the less likely that the next is far above the largest of them.
        widest = 1 + (_WIDEST - 1) * math.sqrt(_FEW_BILLS / len(logs))
        room = _WIDEST if len(logs) < _FEW_BILLS else max(math.exp(min(spread, math.log(widest))), _NARROWEST)
        if not bill.automatic:
            vouched, ceiling = max(vouched, goods), math.inf
        # What has already passed stays normal after the approval that let it has dropped out of the history.
        ceiling = max(top, min(ceiling, vouched * _WIDEST, top * room))
    return Decimal(f"{ceiling:.4f}")
