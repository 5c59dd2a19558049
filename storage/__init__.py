"""The record: SQLAlchemy tables, queries and migrations."""
