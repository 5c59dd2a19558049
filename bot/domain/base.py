"""What all domain values have in common."""

import secrets
import time
from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    def but(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return self.model_copy(update=changes)


class Refusal(Exception):
    """Something that will not be done. The message is for the person who asked, and names the cause."""

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


def new_id() -> str:
    """An opaque id that sorts by the time it was made."""
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(4)}"
