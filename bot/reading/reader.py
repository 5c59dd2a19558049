"""The way in: files go to worker processes, and Documents come back."""

from typing import TYPE_CHECKING, Any, Self

from bot.domain.document import Document, Place, ReadingHints, ReadingLesson
from bot.reading.formats import NeedsOcr, format_of
from bot.reading.limits import SCAN_SECONDS, TEXT_SECONDS
from bot.reading.workers import Workers

if TYPE_CHECKING:
    from bot.advisor.client import Advisor

NO_HINTS = ReadingHints()


class Reader:
    """Scans have a worker of their own, so that they never hold up text PDFs."""

    def __init__(
        self,
        advisor: "Advisor | None" = None,
        *,
        text_seconds: float = TEXT_SECONDS,
        scan_seconds: float = SCAN_SECONDS,
    ) -> None:
        self._advisor = advisor
        self._text = Workers(2, text_seconds, ocr=False)
        self._scans = Workers(1, scan_seconds, ocr=True)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._text.close()
        await self._scans.close()

    @property
    def pids(self) -> list[int]:
        """The worker processes that are running."""
        return self._text.pids + self._scans.pids

    async def warm(self) -> None:
        """Start a worker for text now, so that the first invoice does not wait for it."""
        await self._text.run("files.warm")

    async def read(self, data: bytes, hints: ReadingHints = NO_HINTS) -> list[Document]:
        """Every bill in a file, or one Document of kind OTHER. Raises a Refusal if the file cannot be read."""
        documents: list[Document] = await self._run("files.read", data, hints)
        return documents

    async def picture(self, data: bytes, place: Place) -> bytes:
        """A PNG of the part of the page around a place, with the place marked."""
        png: bytes = await self._run("files.picture", data, place)
        return png

    async def lesson(
        self, data: bytes, document: Document, field: str, corrected: Document, known: ReadingLesson | None
    ) -> ReadingLesson | None:
        """`known` with what a correction or confirmation of one field adds to it, or None if it adds nothing."""
        lesson: ReadingLesson | None = await self._run("files.learn", data, document, field, corrected, known)
        return lesson

    async def _run(self, job: str, data: bytes, *arguments: object) -> Any:
        format_of(data)
        try:
            return await self._text.run(job, data, *arguments)
        except NeedsOcr:
            return await self._scans.run(job, data, *arguments)
