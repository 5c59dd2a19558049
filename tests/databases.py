"""Empty databases: SQLite, or PostgreSQL when COUNTERSIGN_TEST_DATABASE_URL names a server to make them on."""

import os
from contextlib import contextmanager

import pytest
import sqlalchemy as sa

from bot.domain.base import new_id
from handlers.app import open_record
from handlers.jobs.inline import InlineQueue
from handlers.settings import Settings
from storage.database import parse_url


@contextmanager
def empty_database(folder):
    server = os.environ.get("COUNTERSIGN_TEST_DATABASE_URL")
    if not server:
        yield f"sqlite:///{folder / new_id()}.db"
        return
    name, engine = f"test_{new_id()}", sa.create_engine(parse_url(server), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            yield sa.make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.fixture
def database_url(tmp_path):
    with empty_database(tmp_path) as url:
        yield url


@pytest.fixture
async def db(database_url):
    """Migrated, with no worker: jobs wait in `db.queue`."""
    async with open_record(Settings(database_url=database_url), queue=InlineQueue()) as database:
        yield database
