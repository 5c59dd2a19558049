"""An invoice or credit note on the books, and how far it has got."""

import datetime as dt
from decimal import Decimal
from enum import StrEnum
from itertools import takewhile

from bot.domain.base import Value
from bot.domain.decision import Decision, Hold, Verdict
from bot.domain.document import Document, DocumentKind
from bot.domain.finding import Finding, FindingKind
from bot.domain.money import Money
from bot.domain.outcome import Outcome
from bot.domain.vendor import account_key


class Status(StrEnum):
    # Waiting for the bot.
    RECEIVED = "received"
    REVIEW = "review"
    HELD = "held"
    APPROVED = "approved"
    REJECTED = "rejected"
    # Imported history that nobody attested. Attested history is APPROVED.
    PAST = "past"
    # A person said that the document is not a bill at all.
    SET_ASIDE = "set_aside"


STATUS_AFTER = {
    Outcome.APPROVE: Status.APPROVED,
    Outcome.REJECT: Status.REJECTED,
    Outcome.HOLD: Status.HELD,
    Outcome.REVIEW: Status.REVIEW,
}


class Origin(StrEnum):
    FILE = "file"
    TYPED = "typed"
    IMPORT = "import"


class Thread(Value):
    """The conversation that something arrived in."""

    channel: str
    ts: str | None = None
    link: str | None = None


class CallBack(Value):
    """An approver rang the vendor on a number already known, and heard this account confirmed."""

    account: str
    by: str
    name: str
    at: dt.datetime
    spoke_to: str


class Bill(Value):
    id: str
    # Rises with every change that makes a shown card stale.
    version: int = 0
    vendor_id: str | None = None
    document: Document
    origin: Origin = Origin.FILE
    file_hash: str | None = None
    file_name: str | None = None
    # Which of the file's documents this is, when it holds several.
    part: int = 0
    received: dt.date
    submitter: str | None = None
    correctors: tuple[str, ...] = ()
    thread: Thread | None = None
    status: Status = Status.RECEIVED
    decision: Decision | None = None
    # Verdicts that stand. A correction voids them; the audit log keeps every one.
    verdicts: tuple[Verdict, ...] = ()
    # Why the bot may no longer settle it alone, such as a voided approval or a hold that ran out.
    needs_person: str = ""
    # Approving it put its account on the vendor's record, so undoing the approval takes it off.
    confirmed_account: bool = False
    hold: Hold | None = None
    call_back: CallBack | None = None
    # The export batch that it left in.
    batch: str | None = None
    corrected_since_export: bool = False

    @property
    def automatic(self) -> bool:
        settled = self.status in (Status.APPROVED, Status.REJECTED, Status.HELD)
        return settled and self.decision is not None and not self.verdicts

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.decision.findings if self.decision else ()

    @property
    def sign_offs(self) -> tuple[Verdict, ...]:
        """The approvals given since the last verdict of another kind."""
        latest = takewhile(lambda verdict: verdict.outcome is Outcome.APPROVE, reversed(self.verdicts))
        return tuple(reversed(list(latest)))

    @property
    def title(self) -> str:
        return self.document.number or self.file_name or "an unnumbered invoice"

    @property
    def needs_call_back(self) -> bool:
        suspect = self.has(FindingKind.CHANGED_ACCOUNT, FindingKind.SHARED_ACCOUNT)
        heard = self.call_back is not None and self.call_back.account == account_key(self.document.bank_account or "")
        return suspect and not heard

    @property
    def differs_from_export(self) -> bool:
        return self.batch is not None and (self.corrected_since_export or self.status is not Status.APPROVED)

    def involves(self, person_id: str) -> bool:
        return person_id == self.submitter or person_id in self.correctors

    def has(self, *kinds: FindingKind) -> bool:
        return any(finding.kind in kinds for finding in self.findings)


class PastBill(Value):
    """As much of an earlier bill as norms and duplicate checks need."""

    id: str
    vendor_id: str | None
    kind: DocumentKind
    number: str | None
    date: dt.date
    total: Money | None
    shipping: Decimal | None
    tax: Decimal | None = None
    terms_days: int | None
    po_number: str | None
    file_hash: str | None
    part: int
    origin: Origin
    status: Status
    automatic: bool
    taught: bool
    findings: tuple[FindingKind, ...]
    batch: str | None = None

    @classmethod
    def of(cls, bill: Bill) -> "PastBill":
        document = bill.document
        return cls(
            id=bill.id,
            vendor_id=bill.vendor_id,
            kind=document.kind,
            number=document.number,
            date=document.date or bill.received,
            total=document.gross,
            shipping=document.shipping,
            tax=document.tax,
            terms_days=document.terms_days,
            po_number=document.po_number,
            file_hash=bill.file_hash,
            part=bill.part,
            origin=bill.origin,
            status=bill.status,
            automatic=bill.automatic,
            taught=any(verdict.taught for verdict in bill.verdicts),
            findings=tuple(finding.kind for finding in bill.findings),
            batch=bill.batch,
        )
