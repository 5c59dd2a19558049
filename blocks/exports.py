"""Month end: export batches, codes, the cut-off list and the audit pack."""

import datetime as dt
from collections.abc import Sequence
from enum import StrEnum, auto

from blocks.forms import date_input, modal, select, text_input
from blocks.kit import Block, Message, Ref, actions, bold, button, clip, context, fields, header, rich, section, some
from bot.domain.ledger import Batch, Codes, CutOff, ExportReport, Format, Mention
from bot.domain.words import day

MOST_LISTED = 8
MOST_BATCHES = 15


class Id(StrEnum):
    EXPORT_PREVIEW = auto()
    EXPORT_BATCH = auto()
    EXPORT_FETCH = auto()
    EXPORT_CODES = auto()
    EXPORT_PUT_RIGHT = auto()
    CUT_OFF = auto()
    AUDIT_PACK = auto()


def export_form(last_used: Format | None) -> Block:
    inputs = [
        select(
            "format", "Format", {format.value: format.label for format in Format}, last_used or Format.CSV, radio=True
        ),
        date_input("through", "Bills dated up to", optional=True, hint="Leave it empty for every approved bill."),
    ]
    return modal("Export approved bills", inputs, form=Id.EXPORT_PREVIEW, submit="Preview")


def export_preview(report: ExportReport, books_id: str) -> Block:
    codes = actions(button("Set default codes", Id.EXPORT_CODES, Ref(books_id)))
    rest = [*_overturned(report.overturned, None), *_not_in_it(report), *([codes] if report.waiting else [])]
    if not report.ready.bills:
        return modal("Export approved bills", [section("No approved bill is ready to export."), *rest])
    ready = [
        rich(bold(f"Ready for {report.format.label}: "), str(report.ready)),
        context(
            "Each bill goes into one batch only. I will send you the file, and you can fetch it again at any time."
        ),
    ]
    return modal("Export approved bills", [*ready, *rest], form=Id.EXPORT_BATCH, submit="Export")


def batch_message(batch: Batch, overturned: Sequence[Mention], books_id: str, rest: ExportReport | None) -> Message:
    """`rest` is what was left behind, when the batch is new."""
    title = f"Batch {batch.name} · {batch.format.label}"
    blocks = [
        header(title),
        section(str(batch.count)),
        context(f"Made by {batch.by} on {day(batch.at.date())}." + ("" if rest else " This is the same file again.")),
        *_overturned(overturned, books_id),
        *(_not_in_it(rest.but(more=rest.more + rest.ready.bills)) if rest else []),
    ]
    return Message(f"{title}: {batch.count}", blocks)


def batch_list(batches: Sequence[Batch], books_id: str) -> Message:
    rows = [
        section(str(batch), button("Fetch again", Id.EXPORT_FETCH, Ref(books_id, batch.name)))
        for batch in batches[:MOST_BATCHES]
    ]
    if len(batches) > MOST_BATCHES:
        rows.append(context("To fetch an older batch, give its number after the export command."))
    return Message("Export batches" if batches else "Nothing has been exported yet.", rows)


def codes_form(vendor: str, codes: Codes) -> Block:
    scope = (
        f"For {vendor}. What is left empty comes from the defaults."
        if vendor
        else "For every vendor that has none of its own."
    )
    taxes = "\n".join(f"{tax} = {account}" for tax, account in codes.tax_accounts.items())
    inputs = [
        section(scope),
        text_input(
            "account",
            "Expense account",
            codes.account,
            optional=True,
            hint="Xero's code, QuickBooks' account or Tally's ledger.",
        ),
        text_input("tax_code", "Tax code", codes.tax_code, optional=True, hint="For bills with VAT or one like tax."),
        text_input("no_tax_code", "Code for no tax", codes.no_tax_code, optional=True, hint="Such as No VAT."),
        text_input(
            "tax_accounts",
            "Tax accounts",
            taxes,
            optional=True,
            hint="One a line, such as: CGST = Input CGST",
            lines=True,
            longest=2000,
        ),
        text_input("rounding_account", "Rounding account", codes.rounding_account, optional=True),
        *([text_input("name", "Name in the accounting tool", codes.name, optional=True)] if vendor else []),
    ]
    return modal("Vendor's codes" if vendor else "Default codes", inputs, form=Id.EXPORT_CODES)


def cut_off_form(today: dt.date) -> Block:
    return modal(
        "Cut-off list", [date_input("date", "As at the end of", _last_month(today)[1])], form=Id.CUT_OFF, submit="Send"
    )


def cut_off_message(cut_off: CutOff, books_id: str) -> Message:
    title = f"Cut-off · end of {day(cut_off.date)}"
    if cut_off.differences:
        verdict = rich(bold("🚨 It does not tie out. "), " ".join(some(cut_off.differences, MOST_LISTED)))
    else:
        verdict = section(f"✓ {cut_off.TIES_OUT}")
    note = context(
        "Bills are gross. Goods not invoiced are at the order's prices, before tax. The file lists each one."
    )
    return Message(
        title,
        [header(title), *fields(cut_off.lines.items()), verdict, *_overturned(cut_off.overturned, books_id), note],
    )


def audit_form(today: dt.date) -> Block:
    first, last = _last_month(today)
    inputs = [
        text_input("bill", "Bill number", optional=True, hint="Leave it empty for every bill in the period."),
        text_input("vendor", "Vendor", optional=True, hint="Needed only when several vendors use that number."),
        date_input("first", "From", first),
        date_input("last", "To", last),
    ]
    return modal("Audit pack", inputs, form=Id.AUDIT_PACK, submit="Send")


def _last_month(today: dt.date) -> tuple[dt.date, dt.date]:
    last = today.replace(day=1) - dt.timedelta(days=1)
    return last.replace(day=1), last


def _overturned(mentions: Sequence[Mention], books_id: str | None) -> list[Block]:
    """With the books' id, each has a button."""
    if not mentions:
        return []
    blocks = [rich(bold("🚨 Overturned after export. Stop or reverse these in your accounting tool."))]
    for one in mentions[:MOST_LISTED]:
        sure = (
            "You have corrected this bill in the accounting tool. That is logged, and later batches stop warning of it."
        )
        done = button("Put right", Id.EXPORT_PUT_RIGHT, Ref(books_id, one.id), confirm=sure) if books_id else None
        blocks.append(section(clip(f"{one.title}\n{one.remark}", 400), done))
    more = len(mentions) - MOST_LISTED
    return [*blocks, *([context(f"And {more:,} more: today's cut-off file has them all.")] if more > 0 else [])]


def _not_in_it(report: ExportReport) -> list[Block]:
    blocks = [section(f"{report.more:,} more are left for the next batch.")] if report.more else []
    if report.waiting:
        lines = some([clip(f"{one.title}: {one.remark}", 300) for one in report.waiting], MOST_LISTED)
        blocks.append(rich(bold("Approved, but left out"), "".join(f"\n{line}" for line in lines)))
    return blocks
