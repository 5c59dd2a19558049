"""Importing a file: the form, and the one direct message that goes from preview to result."""

from enum import StrEnum, auto

from blocks.forms import file_input, modal, select
from blocks.kit import Block, Message, Ref, actions, bold, button, clip, context, header, rich, section
from bot.domain.importing import NO_COLUMN, Import, ImportReport, Stage, Subject

# With a menu for each field, any more would pass Slack's limit on the size of a form.
MOST_HEADINGS = 60
LONGEST_LINE = 240


class Id(StrEnum):
    IMPORT_FILE = auto()
    IMPORT_ACCEPT = auto()
    IMPORT_ATTEST = auto()
    IMPORT_COLUMNS = auto()
    IMPORT_CANCEL = auto()


def import_form(subject: str) -> Block:
    subjects = {one.value: one.plural.capitalize() for one in Subject}
    inputs = [
        select("subject", "What the file lists", subjects, subject, radio=True),
        file_input("file", "File", hint="CSV or XLSX, as your accounting tool exports it."),
        context("I will send you a preview in a direct message. Nothing is imported until you accept it."),
    ]
    return modal("Import", inputs, form=Id.IMPORT_FILE, submit="Preview")


def columns_form(report: ImportReport) -> Block:
    """The open questions or, when there are none, the whole mapping."""
    if report.questions:
        inputs = [
            select(question.key, question.text, _shortened(question.options), radio=len(question.options) <= 4)
            for question in report.questions
        ]
        return modal("About this file", inputs, form=Id.IMPORT_COLUMNS, submit="Preview")
    inputs = []
    if len(report.sheets) > 1:
        inputs.append(select("sheet", "Sheet", {name: name for name in report.sheets}, report.sheet))
    for column in report.columns:
        headings = [*filter(None, [column.heading]), *report.headings[:MOST_HEADINGS]]
        choices = {NO_COLUMN: "No column"} | {heading: heading for heading in headings}
        inputs.append(select(column.key, column.label, choices, column.heading or NO_COLUMN))
    return modal("Columns", inputs, form=Id.IMPORT_COLUMNS, submit="Preview")


def progress(waiting: Import, row: int = 0, rows: int = 0) -> Message:
    doing = "Importing" if waiting.stage is Stage.IMPORTING else "Reading"
    return Message(f"{doing} {waiting.file_name}" + (f": row {row:,} of {rows:,}." if rows else "…"))


def standing(waiting: Import, books_id: str, *, may_attest: bool) -> Message:
    ref, report = Ref(books_id, waiting.id, waiting.version), waiting.report
    cancel = button("Cancel", Id.IMPORT_CANCEL, ref)
    if waiting.stage is Stage.CANCELLED:
        return Message(f"Cancelled. Nothing was imported from {waiting.file_name}.")
    if waiting.stage is Stage.FAILED or report is None:
        text = f"I could not import {waiting.file_name}. {waiting.problem}"
        retry = [actions(button("Change columns", Id.IMPORT_COLUMNS, ref), cancel)] if report else []
        return Message(text, [section(text), *retry])
    if report.written:
        title = f"Imported · {waiting.file_name}"
        attested = [section(f"{report.attestation} That is logged in your name.")] * (
            report.attested and report.attestable > 0
        )
        return Message(
            f"{title}: {report.outcome}", [header(title), section(report.outcome), *attested, *_doubts(report)]
        )
    title = f"{'A question' if report.questions else 'Preview'} · {waiting.subject.plural} from {waiting.file_name}"
    if report.questions:
        asked = _listed("Before I can read it", [question.text for question in report.questions])
        answer = button("Answer", Id.IMPORT_COLUMNS, ref, style="primary")
        return Message(title, [header(title), *asked, *_mapping(report), actions(answer, cancel)])
    buttons = [button("Import", Id.IMPORT_ACCEPT, ref, style="primary")] if report.would_change else []
    footer = "Nothing has been written yet." if buttons else "Importing it would change nothing."
    if may_attest and report.attestable:
        vouching = f"You attest {report.attestation_covers}. This is logged in your name."
        buttons.append(button("Import & attest", Id.IMPORT_ATTEST, ref, confirm=vouching))
        footer += f" Import & attest vouches for {report.attestation_covers}, so that fewer invoices need a person."
    blocks = [
        header(title),
        section(report.outcome),
        *_listed("For example", list(report.examples)),
        *_mapping(report),
        *_doubts(report),
        context(footer),
        actions(*buttons, button("Change columns", Id.IMPORT_COLUMNS, ref), cancel),
    ]
    return Message(title, blocks)


def _mapping(report: ImportReport) -> list[Block]:
    pairs = [
        f"{column.heading} → {column.label}" + (f" ({column.example})" if column.example else "")
        for column in report.columns
        if column.heading
    ]
    unused = [context(clip(f"Not used: {', '.join(report.unused)}", 600))] if report.unused else []
    return [*_listed(f"Columns of the sheet {report.sheet}" if report.sheet else "Columns", pairs), *unused]


def _doubts(report: ImportReport) -> list[Block]:
    rows = [str(bad) for bad in report.bad_rows]
    if report.bad > len(rows):
        rows.append(f"and {report.bad - len(rows):,} more, which the file below lists")
    return [*(section(f"⚠ {clip(note, 500)}") for note in report.notes[:5]), *_listed("Left out", rows)]


def _listed(title: str, lines: list[str]) -> list[Block]:
    return [rich(bold(title), "".join(f"\n{clip(line, LONGEST_LINE)}" for line in lines))] if lines else []


def _shortened(options: dict[str, str]) -> dict[str, str]:
    """The last option may be "none of them", so it stays."""
    listed = list(options.items())
    return dict([*listed[:MOST_HEADINGS], listed[-1]])
