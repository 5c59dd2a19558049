"""An import that waits between its steps for a person: preview, answer, accept."""

from collections.abc import Mapping
from typing import Any

from bot.domain.base import Refusal
from bot.domain.importing import Import, Stage
from bot.domain.policy import Person
from handlers.desk.imports import require_importer
from handlers.desk.parts import acting
from storage.database import Database
from storage.ledger import Imports
from storage.transaction import Job, Tx

# Takes an import's id. Does whatever its stage calls for, and shows where it stands.
ADVANCE_IMPORT = Job("advance_import", queue="files")


async def begin(db: Database, books_id: str, asked: Import) -> None:
    async with acting(db, books_id, asked.by, f"import {asked.subject.plural}") as tx:
        require_importer(tx.policy, asked.by, asked.subject)
        if await Imports(tx).get(asked.id) is None:
            await Imports(tx).put(asked)
            tx.later(ADVANCE_IMPORT, asked.id)


async def as_shown(tx: Tx, import_id: str, shown: int, by: Person) -> Import:
    waiting = await Imports(tx).require(import_id)
    require_importer(tx.policy, by, waiting.subject)
    if waiting.version != shown or waiting.stage not in (Stage.PREVIEWED, Stage.FAILED):
        raise Refusal("That import has moved on since this was shown, so this changed nothing.")
    return waiting


async def answer(
    db: Database, books_id: str, import_id: str, shown: int, answers: Mapping[str, str], by: Person
) -> None:
    async with db.write(books_id) as tx:
        waiting = await as_shown(tx, import_id, shown, by)
        # Another sheet has other columns.
        earlier = {} if "sheet" in answers else waiting.answers
        await _move(tx, waiting, stage=Stage.READING, answers={**earlier, **answers})


async def accept(db: Database, books_id: str, import_id: str, shown: int, by: Person, *, attest: bool) -> None:
    async with acting(db, books_id, by, "attest an import" if attest else "accept an import") as tx:
        waiting = await as_shown(tx, import_id, shown, by)
        require_importer(tx.policy, by, waiting.subject, attest=attest)
        await _move(tx, waiting, stage=Stage.IMPORTING, attest=attest, by=by)


async def cancel(db: Database, books_id: str, import_id: str, shown: int, by: Person) -> None:
    async with db.write(books_id) as tx:
        await _move(tx, await as_shown(tx, import_id, shown, by), stage=Stage.CANCELLED)


async def _move(tx: Tx, waiting: Import, **changes: Any) -> None:
    await Imports(tx).put(waiting.but(version=waiting.version + 1, **changes))
    tx.later(ADVANCE_IMPORT, waiting.id)
