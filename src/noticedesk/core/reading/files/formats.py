"""Telling what a file is."""

import codecs
from enum import Enum, auto

import regex

from noticedesk.core.reading.limits import TooLargeError


class Format(Enum):
    PDF = auto()
    ZIP = auto()  # XLSX is one.
    EXCEL_XML = auto()
    TNEF = auto()  # winmail.dat
    SMIME = auto()  # Signed or encrypted.
    OLE = auto()  # Outlook's .msg is one; so are .xls and a workbook with a password.
    MAIL = auto()
    TEXT = auto()
    OTHER = auto()


CONTAINERS = (Format.ZIP, Format.TNEF, Format.SMIME)


class UnreadableError(Exception):
    """A file that cannot be opened. Its text is our own, and says what to do."""


FileError = UnreadableError | TooLargeError

_MAGIC = {
    Format.PDF: regex.compile(rb"%PDF-"),
    Format.ZIP: regex.compile(rb"PK\x03\x04|PK\x05\x06"),
    Format.OLE: regex.compile(rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
    Format.TNEF: regex.compile(rb"\x78\x9f\x3e\x22"),
    # A sequence that starts with an object id of PKCS #7 or of S/MIME.
    Format.SMIME: regex.compile(rb"(?s)\x30.{1,5}\x06[\x09\x0b]\x2a\x86\x48\x86\xf7\x0d\x01[\x07\x09]"),
}
_EXCEL_XML = regex.compile(
    rb"(?:\xff\xfe|\xfe\xff)?(?:\s*+<[?!][^>]*+>)*+\s*+<(?:\w+:)?Workbook\s[^>]*office:spreadsheet"
)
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
    if known := next((found for found, magic in _MAGIC.items() if magic.match(head)), None):
        return known
    if _EXCEL_XML.match(head[:4000].replace(b"\0", b"")):
        return Format.EXCEL_XML
    headers = BLANK_LINE.split(head, maxsplit=1)[0].replace(b"\0", b"")
    if _FIRST_HEADER.match(headers) and _MAIL_HEADER.search(headers):
        return Format.MAIL
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return Format.TEXT if is_wide or len(_CONTROL.findall(head[:2000])) < 10 else Format.OTHER
