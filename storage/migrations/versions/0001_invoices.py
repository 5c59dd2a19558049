"""The invoice loop: books, vendors, bills, memories and the audit log."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "books",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("audit_length", sa.Integer(), nullable=False),
        sa.Column("audit_head", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "channels",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("books_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "vendors",
        sa.Column("books_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("tax_id", sa.Text(), nullable=True),
        sa.Column("version", sa.Integer(), server_default="0", nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("books_id", "id"),
    )
    op.create_index("vendors_by_tax_id", "vendors", ["books_id", "tax_id"], unique=False)
    op.create_table(
        "vendor_names",
        sa.Column("books_id", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("vendor_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("books_id", "key"),
    )
    op.create_table(
        "vendor_accounts",
        sa.Column("books_id", sa.Text(), nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("vendor_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("books_id", "account", "vendor_id"),
    )
    op.create_index("vendor_accounts_by_vendor", "vendor_accounts", ["books_id", "vendor_id"], unique=False)
    op.create_table(
        "orders",
        sa.Column("books_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("vendor_id", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("books_id", "id"),
    )
    op.create_index("orders_by_vendor_id", "orders", ["books_id", "vendor_id"], unique=False)
    op.create_table(
        "receipts",
        sa.Column("books_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("order_key", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("books_id", "id"),
    )
    op.create_index("receipts_by_order_key", "receipts", ["books_id", "order_key"], unique=False)
    op.create_table(
        "agreed_prices",
        sa.Column("books_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("vendor_id", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("books_id", "id"),
    )
    op.create_index("agreed_prices_by_vendor_id", "agreed_prices", ["books_id", "vendor_id"], unique=False)
    op.create_table(
        "rates",
        sa.Column("books_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("books_id", "id"),
    )
    op.create_table(
        "rules",
        sa.Column("books_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("vendor_id", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("books_id", "id"),
    )
    op.create_index("rules_by_vendor_id", "rules", ["books_id", "vendor_id"], unique=False)
    op.create_table(
        "rule_uses",
        sa.Column("books_id", sa.Text(), nullable=False),
        sa.Column("rule_id", sa.Text(), nullable=False),
        sa.Column("bill_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("books_id", "rule_id", "bill_id"),
    )
    op.create_table(
        "misreadings",
        sa.Column("books_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("books_id", "id"),
    )
    op.create_table(
        "lessons",
        sa.Column("books_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("books_id", "id"),
    )
    op.create_table(
        "bills",
        sa.Column("books_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("vendor_id", sa.Text(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("automatic", sa.Boolean(), nullable=False),
        sa.Column("number_stem", sa.Text(), nullable=True),
        sa.Column("order_key", sa.Text(), nullable=True),
        sa.Column("file_hash", sa.Text(), nullable=True),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("received", sa.Date(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=True),
        sa.Column("total", sa.BigInteger(), nullable=True),
        sa.Column("held_until", sa.Date(), nullable=True),
        sa.Column("due", sa.Date(), nullable=True),
        sa.Column("discount_until", sa.Date(), nullable=True),
        sa.Column("people", sa.Text(), nullable=True),
        sa.Column("batch", sa.Text(), nullable=True),
        sa.Column("channel", sa.Text(), nullable=True),
        sa.Column("thread", sa.Text(), nullable=True),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("books_id", "id"),
    )
    op.create_index("bills_by_channel_thread", "bills", ["books_id", "channel", "thread"], unique=False)
    op.create_index("bills_by_file_hash", "bills", ["books_id", "file_hash"], unique=False)
    op.create_index("bills_by_number_stem_vendor_id", "bills", ["books_id", "number_stem", "vendor_id"], unique=False)
    op.create_index("bills_by_total_date", "bills", ["books_id", "total", "date"], unique=False)
    op.create_index("bills_by_order_key", "bills", ["books_id", "order_key"], unique=False)
    op.create_index("bills_by_origin_received", "bills", ["books_id", "origin", "received"], unique=False)
    op.create_index("bills_by_status_origin_batch", "bills", ["books_id", "status", "origin", "batch"], unique=False)
    op.create_index("bills_by_vendor_id_date_id", "bills", ["books_id", "vendor_id", "date", "id"], unique=False)
    op.create_index(
        "bills_by_vendor_id_status_automatic", "bills", ["books_id", "vendor_id", "status", "automatic"], unique=False
    )
    op.create_index("bills_by_vendor_id_total_date", "bills", ["books_id", "vendor_id", "total", "date"], unique=False)
    op.create_table(
        "files",
        sa.Column("books_id", sa.Text(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("books_id", "hash"),
    )
    op.create_table(
        "memories",
        sa.Column("books_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("vendor_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("news", sa.Text(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("bill_id", sa.Text(), nullable=True),
        sa.Column("message", sa.Text(), nullable=True),
        sa.Column("unsent", sa.Text(), nullable=True),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("books_id", "id"),
    )
    op.create_index("memories_by_bill_id", "memories", ["books_id", "bill_id"], unique=False)
    op.create_index("memories_by_message", "memories", ["books_id", "message"], unique=False)
    op.create_index("memories_by_news_vendor_id", "memories", ["books_id", "news", "vendor_id"], unique=False)
    op.create_index("memories_by_unsent", "memories", ["books_id", "unsent"], unique=False)
    op.create_index(
        "memories_by_vendor_id_kind_date_id", "memories", ["books_id", "vendor_id", "kind", "date", "id"], unique=False
    )
    op.create_table(
        "audit",
        sa.Column("books_id", sa.Text(), nullable=False),
        sa.Column("seq", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("bill_id", sa.Text(), nullable=True),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("books_id", "seq"),
    )
    op.create_index("audit_by_bill", "audit", ["books_id", "bill_id", "seq"], unique=False)
    op.create_index("audit_by_event", "audit", ["books_id", "event", "day"], unique=False)
    op.create_table(
        "once",
        sa.Column("books_id", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("books_id", "key"),
    )
    op.create_table(
        "inbox",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("thread", sa.Text(), nullable=True),
        sa.Column("payload", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("inbox_by_thread", "inbox", ["channel", "thread"], unique=False)
    op.create_table(
        "posts",
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("marker", sa.Text(), nullable=False),
        sa.Column("claimed_at", sa.Double(), nullable=False),
        sa.Column("ts", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("subject", "channel"),
    )
    op.create_table(
        "reactions",
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("ts", sa.Text(), nullable=False),
        sa.Column("emoji", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("channel", "ts", "emoji"),
    )
    op.create_table(
        "uploads",
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("file_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("subject"),
    )
    _keep_audit_append_only()


def _keep_audit_append_only() -> None:
    refusal = "'The audit log is append-only'"
    if op.get_bind().dialect.name == "sqlite":
        for change in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER audit_no_{change} BEFORE {change} ON audit BEGIN SELECT RAISE(ABORT, {refusal}); END"
            )
    else:
        op.execute(
            f"CREATE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE {refusal}; END $$"
        )
        op.execute(
            "CREATE TRIGGER audit_kept BEFORE UPDATE OR DELETE OR TRUNCATE ON audit EXECUTE FUNCTION audit_refuse()"
        )
