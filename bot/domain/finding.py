"""What the checks found on an invoice."""

from decimal import Decimal
from enum import StrEnum

from bot.domain.base import Value
from bot.domain.money import Money


class FindingKind(StrEnum):
    DUPLICATE = "duplicate"

    # Stops: always a person.
    OVER_LIMIT = "over_limit"
    NEW_VENDOR = "new_vendor"
    LOOKALIKE = "lookalike"
    FIRST_ACCOUNT = "first_account"
    CHANGED_ACCOUNT = "changed_account"
    SHARED_ACCOUNT = "shared_account"
    UNSURE = "unsure"
    BAD_SUM = "bad_sum"
    WRONG_BUYER = "wrong_buyer"
    CREDIT_NOTE = "credit_note"
    NO_RATE = "no_rate"
    WRONG_CURRENCY = "wrong_currency"
    OTHER_VENDORS_ORDER = "other_vendors_order"
    REJECTED_BEFORE = "rejected_before"
    NUMBER_REUSED = "number_reused"
    SUBMITTERS_EVIDENCE = "submitters_evidence"
    DISTRUSTED = "distrusted"
    OPEN_NOTE = "open_note"

    # Exceptions: a rule may cover them.
    FREIGHT = "freight"
    PRICE = "price"
    QUANTITY = "quantity"
    NOT_RECEIVED = "not_received"
    NO_ORDER = "no_order"
    LARGE_WITH_ORDER = "large_with_order"
    LARGE_WITHOUT_ORDER = "large_without_order"
    UNUSUAL_AMOUNT = "unusual_amount"
    UNUSUAL_SHIPPING = "unusual_shipping"
    UNUSUAL_TERMS = "unusual_terms"
    UNUSUAL_NUMBER = "unusual_number"
    REPEATED_AMOUNT = "repeated_amount"
    REISSUE = "reissue"


_KINDS = list(FindingKind)
EXCEPTIONS = frozenset(_KINDS[_KINDS.index(FindingKind.FREIGHT) :])


class Finding(Value):
    kind: FindingKind
    # One plain sentence with its figures, ready for a card. Accounts in it are masked.
    text: str
    # The sizes that a rule's bounds are compared with.
    amount: Money | None = None
    percent: Decimal | None = None
    # Earlier bills that it rests on.
    bills: tuple[str, ...] = ()

    @property
    def is_stop(self) -> bool:
        return self.kind not in EXCEPTIONS


class Check(Value):
    """A check that found nothing wrong, or that could not run."""

    text: str
    ran: bool = True


class Examination(Value):
    findings: tuple[Finding, ...] = ()
    checks: tuple[Check, ...] = ()
