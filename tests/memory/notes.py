"""Memories for tests."""

import datetime as dt

from bot.domain.memory import Memory, MemoryKind, Voice


def a_note(memory_id, text, vendor="sunrise", **changes):
    note = Memory(
        id=memory_id,
        vendor_id=vendor,
        kind=MemoryKind.NOTE,
        voice=Voice.APPROVER,
        author="Meera",
        date=dt.date(2026, 1, 12),
        summary=text,
    )
    return note.but(**changes)
