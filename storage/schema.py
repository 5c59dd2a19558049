"""The shape that tables share: a value as JSON, beside the few columns that it is looked up by."""

from decimal import Decimal

import sqlalchemy as sa
from sqlalchemy.schema import SchemaItem

metadata = sa.MetaData()


class Exact(sa.TypeDecorator[Decimal]):
    """An amount as a whole number of ten-thousandths. SQLite would keep a NUMERIC as a float."""

    impl = sa.BigInteger
    cache_ok = True

    def process_bind_param(self, value: Decimal | None, dialect: sa.Dialect) -> int | None:
        return None if value is None else int(value.scaleb(4).to_integral_value())

    def process_result_value(self, value: int | None, dialect: sa.Dialect) -> Decimal | None:
        return None if value is None else Decimal(value).scaleb(-4)


def shelf_table(name: str, *columns: SchemaItem, indexes: tuple[tuple[str, ...], ...] = ()) -> sa.Table:
    """Every key and index starts with the books, as every query does."""
    return sa.Table(
        name,
        metadata,
        sa.Column("books_id", sa.Text, primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        *columns,
        sa.Column("body", sa.Text, nullable=False),
        *(sa.Index(f"{name}_by_{'_'.join(index)}", "books_id", *index) for index in indexes),
    )
