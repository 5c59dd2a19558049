"""What kind of file some bytes are. A file's name is no guide: people rename them, and mail strips them."""

import re
from enum import Enum, auto

from bot.domain.base import Refusal
from bot.reading.limits import MAX_BYTES

_IMAGE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|RIFF....WEBP|....ftyp(?:hei[cxms]|hev[cx]|m[is]f1)", re.DOTALL
)
_XML = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*<(?!(?i:!doctype html|html))")


class Format(Enum):
    PDF = auto()
    IMAGE = auto()
    XML = auto()


class NeedsOcr(Exception):
    """The file has to go to a worker that does OCR."""


def check_size(size: int) -> None:
    if size == 0:
        raise Refusal("This file is empty.")
    if size > MAX_BYTES:
        raise Refusal(f"This file is too large: {size / 2**20:.1f} MB, and the limit is {MAX_BYTES // 2**20} MB.")


def format_of(data: bytes) -> Format:
    check_size(len(data))
    if _IMAGE.match(data):
        return Format.IMAGE
    if b"%PDF-" in data[:1024]:
        return Format.PDF
    if _XML.match(data):
        return Format.XML
    raise Refusal(
        "This type of file is not supported. Send a PDF, a photo or scan (JPEG, PNG, TIFF), or e-invoice XML."
    )
