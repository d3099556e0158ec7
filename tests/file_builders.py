"""Builders of the files that banks and mail programs write."""

import random
import struct
import zlib
from email.message import EmailMessage
from io import BytesIO

import openpyxl
from builders import headed


def with_files(*files, text="The ACH entries in the attached file were returned.", **envelope):
    """A trusted message. Each file is bytes, or a name, a type and bytes."""
    content = EmailMessage()
    content.set_content(text)
    for file in files:
        name, kind, data = (None, "application/octet-stream", file) if isinstance(file, bytes) else file
        content.add_attachment(data, *kind.split("/"), filename=name)
    return headed(content.as_bytes(), **envelope)


def batch(*, company="FIELDSTONE", sec="CCD", about="PAYOUT", **changes):
    """The records of a NACHA batch of one entry. `verdict` is a return or change code, or None."""
    entry = {"kind": 21, "account": "7731950042", "cents": 125_000, "name": "BIRCH & VALE PLUMBING", "verdict": "R02"}
    kind, account, cents, name, verdict = (entry | changes).values()
    debit, credit = (0, cents) if kind % 10 < 5 else (cents, 0)
    addenda = verdict and f"7{98 if verdict[0] == 'C' else 99}{verdict}{'076401250000017':<73}021000020000009"
    records = [
        f"5200{company:<36}1234567890{sec}{about:<10}      261112   1021000020000001",
        f"6{kind}076401251{account:<17}{cents:010}{'ID-77':<15}{name:<22}  1021000020000009",
        addenda,
        f"8200{2:06}{7640125:010}{debit:012}{credit:012}1234567890{'':25}021000020000001",
    ]
    return [record for record in records if record]


def nacha(*batches, end="\n"):
    records = [record for records in batches for record in records]
    debit, credit = (sum(int(record[at : at + 12]) for record in records if record[0] == "8") for at in (20, 32))
    header = f"101 076401251 0210000212611130600A094101{'FIELDSTONE':<23}{'FIRST HARBOR':<31}"
    control = f"9{len(batches):06}{1:06}{len(records):08}{0:010}{debit:012}{credit:012}{'':39}"
    return end.join([header, *records, control, "9" * 94, ""]).encode()


def xlsx(rows, change=lambda sheet: None):
    book, saved = openpyxl.Workbook(), BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(saved)
    return saved.getvalue()


def drawn(*lines):
    """A PDF page's commands. A line is text, or the cells of a table's row."""
    return "\n".join(
        f"BT /F 9 Tf {40 + 130 * column} {750 - 14 * row} Td <{text.encode('cp1252').hex()}> Tj ET"
        for row, line in enumerate(lines)
        for column, text in enumerate([line] if isinstance(line, str) else line)
        if text
    ).encode()


def pdf(*pages):
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 792 792]>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for packed in map(zlib.compress, pages):
        objects.append(
            b"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>" % (len(objects) + 2)
        )
        objects.append(b"<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream" % (len(packed), packed))
    data, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    return data + table + b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(data))


def outlook_storage(properties, *attachments, fixed=b""):
    """A message or attachment in a .msg file. A property is text, bytes, or another storage."""
    kinds = {str: "001F", bytes: "0102", dict: "000D"}
    return {
        "__properties_version1.0": bytes(32) + fixed,
        **{
            f"__substg1.0_{tag}{kinds[type(value)]}": value.encode("utf-16-le") if isinstance(value, str) else value
            for tag, value in properties.items()
        },
        **{f"__attach_version1.0_#{at:08}": outlook_storage(inner) for at, inner in enumerate(attachments)},
    }


def ole(storage):
    """A compound file (MS-CFB) with sectors of 4,096 bytes, whose streams are all small enough for the mini stream."""
    none, end = 0xFFFFFFFF, 0xFFFFFFFE
    entries, mini, mini_table = [["Root Entry", 5, none, none, 3, 0]], bytearray(), []

    def add(folder, parent):
        link = (parent, 3)
        for name, content in folder.items():
            entry = [name, 1 if isinstance(content, dict) else 2, none, none, end, 0]
            link[0][link[1]], link = len(entries), (entry, 2)
            entries.append(entry)
            if isinstance(content, dict):
                add(content, entry)
            elif content:
                count = -(-len(content) // 64)
                entry[4:] = len(mini_table), len(content)
                mini_table.extend([*range(len(mini_table) + 1, len(mini_table) + count), end])
                mini.extend(content.ljust(64 * count, b"\0"))

    def table(numbers):
        return struct.pack(f"<{len(numbers)}I", *numbers).ljust(4096, b"\xff")

    add(storage, entries[0])
    entries[0][5], sectors = len(mini), -(-len(mini) // 4096)
    folder = b"".join(
        struct.pack("<64sHBBIII36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, none, *rest)
        for name, kind, *rest in entries
    )
    magic = bytes.fromhex("d0cf11e0a1b11ae1")
    header = struct.pack("<8s16x5H6x10I", magic, 62, 4, 0xFFFE, 12, 6, 1, 1, 1, 0, 4096, 2, 1, end, 0, 0)
    chains = table([0xFFFFFFFD, end, end, *range(4, 3 + sectors), end])
    parts = [header.ljust(512, b"\xff").ljust(4096, b"\0"), chains, folder.ljust(4096, b"\0"), table(mini_table)]
    return b"".join([*parts, mini.ljust(4096 * sectors, b"\0")])


def damaged_copies(raw):
    """Forty, each with three bytes changed that are not padding."""
    chance = random.Random(6)
    places = [at for at, byte in enumerate(raw) if byte not in (0, 255)]
    for _ in range(40):
        damaged = bytearray(raw)
        for at in chance.sample(places, 3):
            damaged[at] = chance.randrange(256)
        yield bytes(damaged)
