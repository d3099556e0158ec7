"""Files that hold other files or a body: ZIP archives, winmail.dat and signed mail."""

from dataclasses import dataclass, field
from email.message import Message
from email.mime.application import MIMEApplication
from email.mime.multipart import MIMEMultipart

from noticedesk.core.reading import limits, mime
from noticedesk.core.reading.files.archives import Archive
from noticedesk.core.reading.files.formats import CONTAINERS, FileError, Format, UnreadableError, format_of
from noticedesk.core.reading.files.signed import signed_content
from noticedesk.core.reading.files.tnef import Winmail

_NESTING = 4
_UNPACKED_BYTES = 20_000_000


@dataclass
class Contents:
    """What a container held, as MIME, and why any of it is missing."""

    message: Message = field(default_factory=MIMEMultipart)
    faults: list[FileError] = field(default_factory=list)


class Unpacker:
    """One for each message, with all that it encloses, so that nesting cannot multiply the limits."""

    def __init__(self) -> None:
        self._files = self._bytes = 0

    def unpack(self, parts: mime.Parts, depth: int = 0) -> list[FileError]:
        """Puts each container's contents in its place. Gives the reasons for what could not be taken out."""
        faults: list[FileError] = []
        files, parts.files = parts.files, []
        for data in files:
            try:
                contents = self.opened(data, depth, has_body=parts.has_figures)
                if contents is None:
                    parts.files.append(data)
                    continue
                inner = mime.parts_of(contents.message)
                limits.check(len(inner.files) + len(inner.messages), limits.FILES, "attached files")
                faults += [*contents.faults, *self.unpack(inner, depth + 1)]
                parts.add(inner, is_same_body=format_of(data) is Format.TNEF)
            except (UnreadableError, limits.TooLargeError) as error:
                faults.append(error)
        return faults

    def opened(self, data: bytes, depth: int, *, has_body: bool) -> Contents | None:
        """None for a file that is no container. Beside a body, rich text is only a poorer copy of that."""
        found = format_of(data)
        archive = Archive(data) if found is Format.ZIP else None
        if found not in CONTAINERS or (archive and archive.is_document):
            return None
        limits.check(depth + 1, _NESTING, "archives and other containers inside one another")
        if archive:
            return self._members(archive)
        if found is Format.TNEF:
            winmail = Winmail(data, reads_rich_text=not has_body)
            return Contents(winmail.message, [*winmail.faults])
        return Contents(_signed_part(content)) if (content := signed_content(data)) else Contents()

    def _members(self, archive: Archive) -> Contents:
        if not archive.members:
            raise UnreadableError("The archive is empty. Ask for it again.")
        limits.check(self._files + len(archive.members), limits.FILES, "files in archives")
        self._files += len(archive.members)
        contents = Contents()
        for member in archive.members:
            try:
                limits.check(self._bytes + member.file_size, _UNPACKED_BYTES, "bytes in archives, unpacked")
                self._bytes += member.file_size
                contents.message.attach(MIMEApplication(archive.read(member)))
            except (UnreadableError, limits.TooLargeError) as error:
                contents.faults.append(error)
        return contents


def _signed_part(content: bytes) -> Message:
    """A mail program signs a MIME part, and a bank's own program may sign a bare text or file."""
    found = format_of(content)
    if found is Format.MAIL:
        return mime.parse(content)
    return MIMEApplication(content, name="signed.txt" if found is Format.TEXT else "signed")
