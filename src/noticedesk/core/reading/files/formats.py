"""Telling what a file is."""

import codecs
from enum import Enum, auto

import regex


class Format(Enum):
    PDF = auto()
    ZIP = auto()  # XLSX is one.
    OLE = auto()  # Outlook's .msg is one; so are .xls and a workbook with a password.
    MAIL = auto()
    TEXT = auto()
    OTHER = auto()


class UnreadableError(Exception):
    """A file that cannot be opened. Its text is our own, and says what to do."""


_MAGIC = {b"%PDF-": Format.PDF, b"PK\x03\x04": Format.ZIP, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": Format.OLE}
_HEAD = 200_000  # bytes; relays can put many headers above the sender's
BLANK_LINE = regex.compile(rb"\n\r?\n|\r\r")
_FIRST_HEADER = regex.compile(rb">?From |[!-9;-~]{1,100}[ \t]*:")
# Not Date or To, with which a report may start as well.
_MAIL_HEADER = regex.compile(
    rb"(?i)(?<![^\r\n])(?:from[ \t]*:[^\r\n]{0,1000}@|(?:subject|received|return-path|delivered-to|message-id"
    rb"|mime-version|content-type|authentication-results)[ \t]*:)"
)
_CONTROL = regex.compile(rb"[\x01-\x08\x0e-\x19]")


def format_of(data: bytes) -> Format:
    head = data[:_HEAD].removeprefix(codecs.BOM_UTF8).lstrip()
    if known := next((found for magic, found in _MAGIC.items() if head.startswith(magic)), None):
        return known
    headers = BLANK_LINE.split(head, maxsplit=1)[0].replace(b"\0", b"")
    if _FIRST_HEADER.match(headers) and _MAIL_HEADER.search(headers):
        return Format.MAIL
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return Format.TEXT if is_wide or len(_CONTROL.findall(head[:2000])) < 10 else Format.OTHER
