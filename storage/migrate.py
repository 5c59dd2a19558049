"""Bringing the database up to this release's schema."""

from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from bot.domain.base import Refusal
from storage.database import Database

# Any fixed number: workers that start together take turns on it.
_MIGRATION_LOCK = 7_114_001


def alembic_config(connection: sa.Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


async def migrate(db: Database) -> None:
    try:
        if db.is_sqlite:
            _make_private(Path(str(db.url.database)))
        async with db.writing() as connection:
            if not db.is_sqlite:
                await connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            await connection.run_sync(lambda sync: command.upgrade(alembic_config(sync), "head"))
    except CommandError as error:
        raise Refusal(f"The database was written by a newer Countersign ({error}). Upgrade this one.") from None
    except sa.exc.DBAPIError as error:
        raise Refusal(f"Cannot open the database {db.url}: {error.orig}") from None
    except OSError as error:
        raise Refusal(f"Cannot open the database {db.url}: {error.strerror}") from None


def _make_private(file: Path) -> None:
    """SQLite would make a new file readable by everyone. Its journal takes the same mode."""
    if not file.exists():
        file.touch(mode=0o600)
