"""A notice in a file, in up to three containers, with damage under any of their checksums.

Reading never raises and is never slow, and a sound file gives its amount.
"""

import zipfile
from io import BytesIO

from builders import FROM, headed, returned
from choices import Choices
from compressed_rtf import compress
from container_builders import excel_xml, signed, signed_in_pieces, winmail, xls, zipped
from damage import PIECES, damaged
from file_builders import drawn, ole, outlook_storage, pdf, with_files, xlsx
from messages import checked

from noticedesk.core.reading.files import mapi

LONGEST = 80

ROWS = [
    ["Merchant", "Last 4", "Amount", "Return code"],
    ["Birch", "0042", 1250.0, "R02"],
    ["Marlow", 7718, 310.4, "R03"],
]
TEXTS = [[f"{value:.2f}" if type(value) is float else str(value) for value in row] for row in ROWS]
CSV, NOTICE = "\n".join(map(",".join, TEXTS)).encode(), returned(amount="$1250.00").encode()
RTF = b"{\\rtf1\\ansi{\\fonttbl{\\f0 Calibri;}}\\f0 %s}" % NOTICE.replace(b"\n", b"\\par\n")
XLS, XML, XLSX = xls(ROWS, "$0.00"), excel_xml(ROWS, "$0.00"), zipfile.ZipFile(BytesIO(xlsx(TEXTS)))
MARKUP = [*PIECES, "\\u55357?", "\\'00", "\\bin9 ", "&#10;", ' ss:MergeAcross="999999999"', " 3 Tr ", " 1e9 Tz ", " Q "]
SMALLEST_SECTOR = 4096  # `ole` writes only streams below it.


def _workbook(hurt):
    parts = ((name, XLSX.read(name)) for name in XLSX.namelist() if "theme" not in name)
    return zipped(*((name, hurt(part) if name.startswith("xl/") else part) for name, part in parts))


def _outlook(properties, *attachments):
    return ole(outlook_storage({"007D": FROM} | properties, *attachments))


FILES = [
    lambda hurt: hurt(CSV),
    lambda hurt: hurt(XLS),
    lambda hurt: hurt(XML),
    _workbook,
    lambda hurt: pdf(hurt(drawn("Returned ACH entries", *TEXTS))),
    lambda hurt: winmail({mapi.RICH_TEXT: compress(hurt(RTF), compressed=False)}),
    lambda hurt: winmail({mapi.HTML: hurt(b"<pre>%s</pre>" % NOTICE), mapi.SUBJECT: hurt(b"Return")}),
    lambda hurt: _outlook({"007D": hurt(f"{FROM}\nSubject: Return".encode()).decode("latin-1"), "1013": hurt(NOTICE)}),
    lambda hurt: signed_in_pieces(hurt(headed(b"\n" + NOTICE))),
]
CONTAINERS = [
    lambda data, name: zipped((name, data)),
    lambda data, name: winmail({}, data),
    lambda data, name: winmail({}, {mapi.FILE: data, mapi.FILE_NAME: name, mapi.FILE_TYPE: name}),
    lambda data, name: signed(data),
    lambda data, name: with_files(data, text="", subject="Fwd: Return"),
    lambda data, name: _outlook({}, {"3701": data, "3707": name}) if len(data) < SMALLEST_SECTOR else data,
]


def check(data):
    choices, changes = Choices(data), []

    def hurt(content):
        if choices.one_in(3):
            for _ in range(1 + choices.below(3)):
                changes.append(content := damaged(content, choices, MARKUP))
        return content

    file, depth = hurt(choices.of(FILES)(hurt)), choices.below(4)
    for _ in range(depth):
        file = hurt(choices.of(CONTAINERS)(file, "a" + hurt(b"returns").decode(errors="replace")[:200]))
    items = checked(file).items
    is_read = any("1250.00" in cell.text for item in items for cell in item.cells)
    assert changes or is_read or (depth > 1 and items[0].fault), f"a sound file was not read: {items}"
