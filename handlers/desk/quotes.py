"""Quotes."""

from bot.domain.document import Document
from bot.domain.submission import Submission
from storage.transaction import Tx


async def receive_quote(tx: Tx, document: Document, submission: Submission) -> None:
    raise NotImplementedError
