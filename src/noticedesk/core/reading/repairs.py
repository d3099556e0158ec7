"""Mending the damage at which the standard library's parser would give up on part of a message."""

import codecs

import regex

from noticedesk.core.reading.files.formats import BLANK_LINE

_HEADER = regex.compile(rb"([!-9;-~]+)[ \t]*:")
_MBOX_LINE = regex.compile(rb"\A>?From (?![ \t]*:)[^\r\n]*\s*")
_VITAL = frozenset({b"from", b"subject", b"date", b"content-type", b"content-transfer-encoding"})
_BOUNDARY_LINE = regex.compile(r"(?mi)^--(\S[^\r\n]{0,100}?)[ \t]*\r?\ncontent-")


def with_sound_headers(raw: bytes) -> bytes:
    """A line with no colon would turn every header below it into body, so it is folded into the one above."""
    raw = _MBOX_LINE.sub(b"", raw.removeprefix(codecs.BOM_UTF8).lstrip())
    if not _HEADER.match(raw):
        return raw
    blank = BLANK_LINE.search(raw)
    end = blank.start() if blank else len(raw)
    lines = raw[:end].replace(b"\0", b"").splitlines(keepends=True)
    firsts = {found[1].lower(): at for at, line in reversed(list(enumerate(lines))) if (found := _HEADER.match(line))}
    # Below the last vital header, such a line may as well start a body that has no blank line above it.
    last = max((at for name, at in firsts.items() if name in _VITAL), default=-1)
    mended = [
        found[1] + b":" + line[found.end() :] if (found := _HEADER.match(line)) else b" " + line
        for line in lines[: last + 1]
    ]
    return b"".join([*mended, *lines[last + 1 :], raw[end:]])


def boundary_in(body: str) -> str | None:
    """The boundary that a multipart body uses, whatever its header says."""
    found = _BOUNDARY_LINE.search(body)
    return found[1] if found else None


def transfer_encoding(header: str) -> str:
    """With a trailing space, quotes or a comment, the standard library leaves the part encoded."""
    letters = regex.sub(r"[^a-z0-9]", "", header.lower())
    known = (name for name in ("base64", "quoted-printable") if letters.startswith(name.replace("-", "")))
    return next(known, header.strip())
