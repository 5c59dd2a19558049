"""Buying: products, deliveries, deals, quotes, choices and briefs."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.schema import SchemaItem

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _shelf("products", _text("name"), _text("family"), indexes=[["family"]])
    _shelf("deliveries", _text("vendor_id"), _date("due"), indexes=[["vendor_id", "due", "id"]])
    _shelf("deals", _text("vendor_id"), indexes=[["vendor_id"]])
    open_since = sa.Column("open_since", sa.Date())
    _shelf("quotes", _text("vendor_id"), open_since, indexes=[["vendor_id", "open_since"], ["open_since"]])
    _shelf("choices", sa.Column("awaited_on", sa.Date()), indexes=[["awaited_on"]])
    _shelf("briefs", _date("date"), indexes=[])


def _text(name: str) -> SchemaItem:
    return sa.Column(name, sa.Text(), nullable=False)


def _date(name: str) -> SchemaItem:
    return sa.Column(name, sa.Date(), nullable=False)


def _shelf(name: str, *columns: SchemaItem, indexes: list[list[str]]) -> None:
    key = sa.PrimaryKeyConstraint("books_id", "id")
    op.create_table(name, _text("books_id"), _text("id"), *columns, _text("body"), key)
    for index in indexes:
        op.create_index(f"{name}_by_{'_'.join(index)}", name, ["books_id", *index])
