"""Messages in files, folders and mbox files."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

import regex

from noticedesk.core.reading.events.notice import is_event
from noticedesk.core.reading.limits import MESSAGE_BYTES

# Not `mailbox.mbox`: it opens the file for writing, holds a message of any size in memory, and starts a new
# message at any body line that begins with "From ".
_MBOX_SEPARATOR = regex.compile(rb"From \S+ +\w{3},? .{0,30}[0-9]{1,2}:[0-9]{2}.{0,40}\r?\n")
_ESCAPED_FROM = regex.compile(rb">+From ")
_NOT_MAIL = (".json", ".md", ".py", ".toml")


@dataclass(frozen=True)
class MailFile:
    """One message. `number` counts from 1 in an mbox. With an `error`, the file could not be read."""

    path: str
    raw: bytes = b""
    number: int | None = None
    error: str | None = None

    @property
    def place(self) -> str:
        return f"{self.path}, message {self.number}" if self.number else self.path


def files_under(paths: Iterable[str]) -> list[str]:
    """The given files, with each folder replaced by the files in it. An empty folder stays, to be reported."""
    return [file for path in paths for file in _files_in(path) or [path]]


def _files_in(folder: str) -> list[str]:
    """A subfolder that cannot be opened is listed too, so that it gets its line."""
    files: list[str] = []
    closed: list[OSError] = []
    for root, folders, names in os.walk(folder, onerror=closed.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files += (
            os.path.join(root, name)  # noqa: PTH118 (a Path would tidy away the "./" that was given)
            for name in sorted(names)
            if not name.startswith(".") and (not name.endswith(_NOT_MAIL) or _holds_an_event(Path(root, name)))
        )
    return files + [error.filename for error in closed]


def _holds_an_event(path: Path) -> bool:
    """Other JSON, such as a fixture's answer, is passed over."""
    return path.suffix == ".json" and is_event(next(messages_in(str(path))).raw)


def messages_in(path: str) -> Iterator[MailFile]:
    """At least one entry. An oversized message is read to just past the limit, where the reader refuses it."""
    try:
        with Path(path).open("rb") as file:
            yield from (MailFile(path, raw, number) for number, raw in messages_of(file))
    except IsADirectoryError:
        yield MailFile(path, error="The folder holds no mail")
    except OSError as error:
        yield MailFile(path, error=error.strerror or "Cannot be read")


def messages_of(file: BinaryIO) -> Iterator[tuple[int | None, bytes]]:
    """Each with its number, if the file is an mbox."""
    first = file.readline(1000)
    while first.isspace():
        first = file.readline(1000)
    if _MBOX_SEPARATOR.fullmatch(first):
        yield from enumerate(_mbox_messages(file), 1)
    else:
        yield None, first + file.read(MESSAGE_BYTES + 1)


def _mbox_messages(file: BinaryIO) -> Iterator[bytes]:
    message = bytearray()
    for line in iter(partial(file.readline, 1 << 20), b""):
        if _MBOX_SEPARATOR.fullmatch(line):
            yield bytes(message)
            message.clear()
        elif len(message) <= MESSAGE_BYTES:
            message += line[1:] if _ESCAPED_FROM.match(line) else line
    yield bytes(message)
