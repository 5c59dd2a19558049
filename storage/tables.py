"""The tables of the invoice loop."""

import sqlalchemy as sa

from storage.schema import Exact, metadata, shelf_table


def _key(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.Text, primary_key=True)


books = sa.Table(
    "books",
    metadata,
    _key("id"),
    sa.Column("body", sa.Text, nullable=False),
    # The end of the audit chain, kept apart so that cutting the log short shows.
    sa.Column("audit_length", sa.Integer, nullable=False),
    sa.Column("audit_head", sa.Text, nullable=False),
)

channels = sa.Table("channels", metadata, _key("id"), sa.Column("books_id", sa.Text, nullable=False))

vendors = shelf_table(
    "vendors",
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("tax_id", sa.Text),
    sa.Column("version", sa.Integer, nullable=False, server_default="0"),
    indexes=(("tax_id",),),
)
vendor_names = sa.Table(
    "vendor_names", metadata, _key("books_id"), _key("key"), sa.Column("vendor_id", sa.Text, nullable=False)
)
vendor_accounts = sa.Table(
    "vendor_accounts",
    metadata,
    _key("books_id"),
    _key("account"),
    _key("vendor_id"),
    sa.Index("vendor_accounts_by_vendor", "books_id", "vendor_id"),
)

orders = shelf_table("orders", sa.Column("vendor_id", sa.Text, nullable=False), indexes=(("vendor_id",),))
receipts = shelf_table("receipts", sa.Column("order_key", sa.Text, nullable=False), indexes=(("order_key",),))
agreed_prices = shelf_table("agreed_prices", sa.Column("vendor_id", sa.Text, nullable=False), indexes=(("vendor_id",),))
rates = shelf_table("rates")
rules = shelf_table("rules", sa.Column("vendor_id", sa.Text, nullable=False), indexes=(("vendor_id",),))
rule_uses = sa.Table("rule_uses", metadata, _key("books_id"), _key("rule_id"), _key("bill_id"))
misreadings = shelf_table("misreadings")
lessons = shelf_table("lessons")

bills = shelf_table(
    "bills",
    sa.Column("vendor_id", sa.Text),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("automatic", sa.Boolean, nullable=False),
    sa.Column("number_stem", sa.Text),
    sa.Column("order_key", sa.Text),
    sa.Column("file_hash", sa.Text),
    sa.Column("date", sa.Date, nullable=False),
    sa.Column("received", sa.Date, nullable=False),
    sa.Column("currency", sa.Text),
    sa.Column("total", Exact),
    sa.Column("held_until", sa.Date),
    sa.Column("due", sa.Date),
    sa.Column("discount_until", sa.Date),
    sa.Column("people", sa.Text),
    sa.Column("batch", sa.Text),
    sa.Column("channel", sa.Text),
    sa.Column("thread", sa.Text),
    sa.Column("summary", sa.Text, nullable=False),
    indexes=(
        ("vendor_id", "date", "id"),
        ("vendor_id", "total", "date"),
        ("vendor_id", "status", "automatic"),
        ("number_stem", "vendor_id"),
        ("status", "origin", "batch"),
        ("origin", "received"),
        ("order_key",),
        ("file_hash",),
        ("total", "date"),
        ("channel", "thread"),
    ),
)

files = sa.Table("files", metadata, _key("books_id"), _key("hash"), sa.Column("data", sa.LargeBinary, nullable=False))

memories = shelf_table(
    "memories",
    sa.Column("vendor_id", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("news", sa.Text, nullable=False),
    sa.Column("date", sa.Date, nullable=False),
    sa.Column("bill_id", sa.Text),
    sa.Column("message", sa.Text),
    # Set anew by every write, and cleared once Hindsight has that very write.
    sa.Column("unsent", sa.Text),
    indexes=(("vendor_id", "kind", "date", "id"), ("news", "vendor_id"), ("unsent",), ("message",), ("bill_id",)),
)

audit = sa.Table(
    "audit",
    metadata,
    _key("books_id"),
    sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("day", sa.Date, nullable=False),
    sa.Column("event", sa.Text, nullable=False),
    sa.Column("bill_id", sa.Text),
    sa.Column("body", sa.Text, nullable=False),
    sa.Column("hash", sa.Text, nullable=False),
    sa.Index("audit_by_bill", "books_id", "bill_id", "seq"),
    sa.Index("audit_by_event", "books_id", "event", "day"),
)

# Things done once however often they are asked for: an upload, a form, a day's digest.
once = sa.Table("once", metadata, _key("books_id"), _key("key"))

inbox = sa.Table(
    "inbox",
    metadata,
    _key("key"),
    sa.Column("channel", sa.Text, nullable=False),
    sa.Column("thread", sa.Text),
    # Emptied once the event has been dealt with; the key stays, to recognise a resend.
    sa.Column("payload", sa.Text),
    sa.Index("inbox_by_thread", "channel", "thread"),
)

posts = sa.Table(
    "posts",
    metadata,
    _key("subject"),
    _key("channel"),
    sa.Column("marker", sa.Text, nullable=False),
    sa.Column("claimed_at", sa.Double, nullable=False),
    sa.Column("ts", sa.Text),
)

reactions = sa.Table("reactions", metadata, _key("channel"), _key("ts"), _key("emoji"))
uploads = sa.Table("uploads", metadata, _key("subject"), sa.Column("file_id", sa.Text, nullable=False))
