"""Mending the damage at which the standard library's parser would give up on part of a message."""

import codecs
from collections.abc import Iterator

import regex

from noticedesk.core.reading.files.formats import BLANK_LINE

_HEADER = regex.compile(rb"([!-9;-~]+)[ \t]*:")
_MBOX_LINE = regex.compile(rb"\A>?From (?![ \t]*:)[^\r\n]*\s*")
_VITAL = frozenset({b"from", b"subject", b"date", b"content-type", b"content-transfer-encoding"})
_BOUNDARY_LINE = regex.compile(r"(?mi)^--(\S[^\r\n]{0,100}?)[ \t]*\r?\ncontent-")


def with_sound_headers(raw: bytes) -> bytes:
    """A line with no colon would turn every header below it into body."""
    raw = _MBOX_LINE.sub(b"", raw.removeprefix(codecs.BOM_UTF8).lstrip())
    if not _HEADER.match(raw):
        return raw
    blank = BLANK_LINE.search(raw)
    end = blank.start() if blank else len(raw)
    lines = raw[:end].replace(b"\0", b"").splitlines(keepends=True)
    firsts = {found[1].lower(): at for at, line in reversed(list(enumerate(lines))) if (found := _HEADER.match(line))}
    # Below the last vital header, such a line may as well start a body that has no blank line above it.
    last = max((at for name, at in firsts.items() if name in _VITAL), default=-1)
    return b"".join([*_mended(lines[: last + 1]), *lines[last + 1 :], raw[end:]])


def _mended(lines: list[bytes]) -> Iterator[bytes]:
    """A stray line is the rest of the header above only if that is unfinished, and never adds to a server's verdict."""
    name = above = b""
    for line in lines:
        if found := _HEADER.match(line):
            name, line = found[1].lower(), found[1] + b":" + line[found.end() :]
        elif not line.startswith((b" ", b"\t")):
            is_unfinished = above.rstrip().endswith((b";", b":")) or (name == b"from" and b"@" not in above)
            if name == b"subject" or (is_unfinished and not name.endswith(b"authentication-results")):
                line = b" " + line
            else:
                name, line = b"", b"X-Stray: " + line
        yield (above := line)


def boundary_in(body: str) -> str | None:
    """The boundary that a multipart body uses, whatever its header says."""
    found = _BOUNDARY_LINE.search(body)
    return found[1] if found else None


def transfer_encoding(header: str) -> str:
    """With a trailing space, quotes or a comment, the standard library leaves the part encoded."""
    letters = regex.sub(r"[^a-z0-9]", "", header.lower())
    known = (name for name in ("base64", "quoted-printable") if letters.startswith(name.replace("-", "")))
    return next(known, header.strip())
