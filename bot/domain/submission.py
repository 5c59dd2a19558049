"""How a document reached the books, and where it was misread."""

from bot.domain.base import Value
from bot.domain.bill import Thread
from bot.domain.document import Document
from bot.domain.policy import Person


class Submission(Value):
    # The same for every resend of one upload or form.
    key: str
    by: Person | None = None
    thread: Thread | None = None
    file_name: str | None = None
    file_hash: str | None = None


class Misreading(Value):
    """A file's reading before and after a person settled one field."""

    id: str
    file_hash: str
    field: str
    read: Document
    right: Document
