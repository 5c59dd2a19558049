"""A file on its way in from the accounting system, and what importing it does."""

from enum import StrEnum

from pydantic import JsonValue

from bot.domain.base import Value
from bot.domain.ledger import Count
from bot.domain.money import Money
from bot.domain.policy import Person
from bot.domain.words import counted


class Subject(StrEnum):
    """What an imported file lists."""

    VENDORS = "vendors"
    ORDERS = "orders"
    RECEIPTS = "receipts"
    BILLS = "bills"
    DELIVERIES = "deliveries"
    RATES = "rates"

    def counted(self, count: int) -> str:
        if self is Subject.DELIVERIES and count == 1:
            return "1 delivery"
        return counted(count, "past bill" if self is Subject.BILLS else self[:-1], self.plural)

    @property
    def plural(self) -> str:
        return "past bills" if self is Subject.BILLS else self.value


# The answer that says that no column holds a field.
NO_COLUMN = "none"


class Question(Value):
    """Something about a file that could be taken two ways. `options` maps each answer to its wording."""

    key: str
    text: str
    options: dict[str, str]


class Column(Value):
    """A field that an import can fill, and the heading that it is read from, if any."""

    key: str
    label: str
    heading: str | None = None
    example: str = ""


class BadRow(Value):
    row: int
    cause: str

    def __str__(self) -> str:
        return f"Row {self.row}: {self.cause}"


class ImportReport(Value):
    """What importing a file would do or, once `written`, has done."""

    subject: Subject
    sheet: str = ""
    sheets: tuple[str, ...] = ()
    headings: tuple[str, ...] = ()
    columns: tuple[Column, ...] = ()
    # While there is a question, no row has been read.
    questions: tuple[Question, ...] = ()
    notes: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    new_vendors: int = 0
    totals: tuple[Money, ...] = ()
    # The first of them; `bad` counts them all.
    bad_rows: tuple[BadRow, ...] = ()
    bad: int = 0
    # Bills or bank accounts that attesting would cover, or has covered.
    attestable: int = 0
    attested: bool = False
    written: bool = False

    @property
    def unused(self) -> list[str]:
        used = {column.heading for column in self.columns}
        return [heading for heading in self.headings if heading not in used]

    @property
    def would_change(self) -> bool:
        return bool(self.new or self.changed or (self.attested and self.attestable))

    @property
    def attestation_covers(self) -> str:
        if self.subject is Subject.BILLS:
            with_accounts = any(column.key == "bank_account" and column.example for column in self.columns)
            accounts = ", and their bank accounts as confirmed" if with_accounts else ""
            return f"{self.subject.counted(self.attestable)} as approved{accounts}"
        return f"the bank accounts of {self.subject.counted(self.attestable)} as confirmed"

    @property
    def attestation(self) -> str:
        return f"{'Attested' if self.written else 'This attests'} {self.attestation_covers}."

    @property
    def outcome(self) -> str:
        parts = [f"{self.subject.counted(self.new)} {'added' if self.written else 'to add'}"]
        if self.totals:
            parts[0] += f" ({Count(totals=self.totals).sums})"
        if self.new_vendors and self.subject is not Subject.VENDORS:
            parts[0] += f", with {counted(self.new_vendors, 'new vendor')}"
        if self.changed:
            parts.append(f"{self.changed:,} {'updated' if self.written else 'to update'}")
        if self.unchanged:
            parts.append(f"{self.unchanged:,} already on the books")
        if self.bad:
            parts.append(f"{counted(self.bad, 'row')} left out")
        return "; ".join(parts) + "."


class Stage(StrEnum):
    READING = "reading"
    PREVIEWED = "previewed"
    IMPORTING = "importing"
    DONE = "done"
    CANCELLED = "cancelled"
    FAILED = "failed"


class Import(Value):
    """A file on its way in from Slack, from its preview to its import."""

    id: str
    # Rises with every answer, so that only the preview that was last shown can be accepted.
    version: int = 0
    subject: Subject
    file_name: str
    # Where Slack keeps it. No copy is made, as it may list bank accounts.
    file: dict[str, JsonValue]
    # Of the bytes that were previewed.
    file_hash: str = ""
    by: Person
    answers: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    stage: Stage = Stage.READING
    attest: bool = False
    report: ImportReport | None = None
    # Why it failed.
    problem: str = ""
