import json
import subprocess
import sys
import zipfile
from io import BytesIO

import pypdf
import pytest
from builders import FROM, STAMP, VALUES, answer, message, pipeline, reason_of, result_of, returned, values_of
from container_builders import excel_xml, xls, zipped
from file_builders import batch, damaged_copies, drawn, nacha, ole, outlook_storage, pdf, with_files, xlsx

from noticedesk.core.reading.message import read

HEADER = ["Merchant", "Type", "Last 4", "Amount", "Return code"]
ROWS = [["José’s Café", "Payout", "0042", "1250.00", "R02"], ["Marlow Roofing", "Payout", "7718", "310.40", "R03"]]
NUMBERS = [[name, kind, int(last4), float(amount), code] for name, kind, last4, amount, code in ROWS]
DUE = [VALUES, {"amount": "310.40", "last4": "7718", "return_code": "R03"}]
NOTICE = drawn(*returned().splitlines())


def csv(*rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\r\n" for row in rows)


def amounts(first, second):
    return csv(HEADER, [*ROWS[0][:3], first, "R02"], [*ROWS[1][:3], second, "R03"], separator=";").encode()


def changed_pdf(data, change):
    writer, saved = pypdf.PdfWriter(clone_from=BytesIO(data)), BytesIO()
    change(writer)
    writer.write(saved)
    return saved.getvalue()


def hide_a_sheet(sheet):
    hidden = sheet.parent.create_sheet()
    hidden.sheet_state = "hidden"
    for row in (HEADER, ["Old", "Payout", "1111", "9.99", "R02"]):
        hidden.append(row)


CSV = csv(HEADER, *ROWS)
REPORTS = {
    "csv": CSV.encode(),
    **{name: CSV.encode(name) for name in ("cp1252", "utf-8-sig", "utf-16", "utf-16-be", "utf-32")},
    "tabs": CSV.replace(",", "\t").encode(),
    "separator line": f"sep=;\n{CSV.replace(',', ';')}".encode(),
    "titles and totals": f"Date: 11/13/2026\nReturns,,,,\n,,,,\n{CSV}Total,,,1560.40,\nMade by the portal,,,,".encode(),
    "total with no name": f"{CSV},,,1560.40,".encode(),
    "units": csv(HEADER, ["", "", "", "USD", ""], *ROWS).encode(),
    "lost zeros": csv(HEADER, *NUMBERS).replace(".0,", ",").encode(),
    "kept zeros": CSV.replace("0042", '="0042"').encode(),
    "decimal commas": amounts("1.250", "310,4"),
    "grouped": amounts("$1,250", "($310.4)"),
    "last values left out": csv([*HEADER, "Notes"], *ROWS).encode(),
    "inches": CSV.replace("Café", '6" Pipes').replace("Roofing", '8" Gutters').encode(),
    "html as xls": f"<table><tr><td>{CSV.replace(',', '<td>').replace(chr(10), '<tr><td>')}</table>".encode(),
    "xlsx": xlsx([HEADER, *ROWS]),
    "xlsx of numbers": xlsx([["Returns"], [], *([None, *row] for row in (HEADER, *NUMBERS)), [None, "Total"]]),
    "xlsx with a hidden sheet": xlsx([HEADER, *ROWS], hide_a_sheet),
    **{
        f"{make.__name__}{name}": make(rows, hidden=[HEADER, ["Old", "Payout", "1111", "9.99", "R02"]])
        for make in (xls, excel_xml)
        for name, rows in {
            "": [HEADER, *ROWS],
            " of numbers": [["Returns"], [], ["Note", *HEADER], ["", *NUMBERS[0]], ["Seen", *NUMBERS[1]]],
        }.items()
    },
    "excel_xml in utf-16": excel_xml([HEADER, *ROWS]).decode().encode("utf-16"),
    "zip": zipped(CSV.encode()),
    "pdf": pdf(drawn("Returns", "", HEADER, *ROWS, "", "Page 1")),
    "pdf of two pages": pdf(drawn(HEADER, ROWS[0]), drawn(ROWS[1])),
    "pdf with a wrapped cell": pdf(drawn(HEADER, ["José’s", *ROWS[0][1:]], ["Café"], ROWS[1])),
    "pdf on its side": changed_pdf(
        pdf(b"0 1 -1 0 792 0 cm\n" + drawn(HEADER, *ROWS)), lambda writer: writer.pages[0].rotate(90)
    ),
}


@pytest.mark.parametrize("wrap", [bytes, with_files], ids=["alone", "attached"])
@pytest.mark.parametrize("name", REPORTS)
def test_a_report_gives_the_same_values_however_it_is_saved(name, wrap):
    for at, due in enumerate(DUE):
        results = pipeline(answer(**due)).draft(wrap(REPORTS[name]), vouched=True)
        assert (len(results), results[at].outcome, values_of(results[at]), results[at].remarks) == (2, "draft", due, ())


@pytest.mark.parametrize(
    ("raw", "field", "words"),
    [
        (amounts("1250", "310"), "amount", "Payments 1, 2: the amount is a whole number"),
        (amounts("1.250", "310.40"), "amount", "Payment 1: the amount's mark may set off thousands or decimals"),
        (amounts("1.25E+03", "310.40"), "amount", "Payment 1: a spreadsheet has rounded"),
        (csv(HEADER, *NUMBERS).replace("Last 4", "Account").encode(), "last4", "may have lost leading zeros"),
        (xlsx([[*HEADER[:2], "Account", *HEADER[3:]], ["A", "Payout", 10**16 + 42, 9.5, "R02"]]), "last4", "rounded"),
    ],
    ids=["whole", "three decimals", "exponent", "short account", "long account"],
)
def test_an_ambiguous_number_is_named_and_never_guessed(raw, field, words):
    result = pipeline().draft(raw, vouched=True)[0]
    assert (reason_of(result), field in values_of(result)) == ("missing_field", False)
    assert words in result.remarks[0]


@pytest.mark.parametrize(("shown_as", "reason"), [('"$"#,##0', None), ("0.00", None), ("[$€-407]0.00", "unsupported")])
def test_a_cells_format_says_what_its_number_is(shown_as, reason):
    raw = xlsx([HEADER, NUMBERS[0]], lambda sheet: setattr(sheet["D2"], "number_format", shown_as))
    for saved in (raw, xls([HEADER, NUMBERS[0]], shown_as), excel_xml([HEADER, NUMBERS[0]], shown_as)):
        assert reason_of(result_of(saved, vouched=True)) == reason


def test_a_credit_in_a_report_is_not_taken_for_a_payout():
    raw = csv(["Receiver name", "Dr/Cr", *HEADER[2:]], ["Dana Okafor", "Credit", *ROWS[0][2:]]).encode()
    result = result_of(raw, vouched=True)
    assert (reason_of(result), values_of(result), result.candidates) == (
        "unsure",
        VALUES,
        ("ach_return.payout", "ach_return.refund"),
    )


def test_a_sections_title_speaks_only_for_the_rows_below_it():
    header, row = ([cells[0], *cells[2:]] for cells in (HEADER, ROWS[0]))
    raw = csv(header, ["Payouts"], row, [], ["Refunds"], row).encode()
    assert [(result.template, result.candidates) for result in pipeline().draft(raw, vouched=True)] == [
        ("ach_return.payout", ()),
        (None, ("ach_return.refund",)),
    ]


def test_a_report_in_several_forms_is_read_once_but_like_rows_all_count():
    twice = read(with_files(REPORTS["csv"], REPORTS["xlsx"], REPORTS["pdf"]))
    assert (len(twice.items), "Each was read once" in twice.remarks[0]) == (2, True)
    assert len(read(with_files(csv(HEADER, *ROWS, *ROWS).encode())).items) == 4


@pytest.mark.parametrize(
    "raw",
    [
        pdf(NOTICE),
        changed_pdf(pdf(NOTICE), lambda writer: writer.encrypt("", "owner")),
        with_files(("notice.txt", "text/plain", pdf(NOTICE)), text="Please see the attached notice."),
        with_files(pdf(NOTICE), text=returned()),
        with_files(pdf(drawn("Invoice", "Amount: $77.00")), text=returned()),
        with_files(b"%PDF-1.4 cut off", text=returned()),
    ],
    ids=["alone", "locked against changes", "mislabelled", "copy of the body", "an invoice", "damaged"],
)
def test_a_pdf_gives_its_notice_and_never_spoils_the_bodys(raw):
    assert result_of(raw, vouched=True).draft == result_of(returned()).draft


def test_a_pdf_with_a_return_on_each_page_keeps_each_pages_title_with_it():
    fields = returned(entry=None).splitlines()
    raw = pdf(drawn("Payout returned", "", *fields), drawn("Refund returned", "", *fields))
    assert [(result.template, result.candidates) for result in pipeline().draft(raw, vouched=True)] == [
        ("ach_return.payout", ()),
        (None, ("ach_return.refund",)),
    ]


def test_raised_cents_in_a_pdf_never_join_the_dollars():
    page = drawn(*returned(amount=None).splitlines()) + b"\nBT 40 500 Td (Amount: $12) Tj 3 Ts (50) Tj ET"
    assert "amount" not in result_of(pdf(page), vouched=True).fields


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        (b"", "file is empty"),
        (xlsx([]), "workbook is empty"),
        (REPORTS["xlsx"][:900], "damaged"),
        (csv(*ROWS).encode(), "no row that names its columns"),
        (pdf(b""), "scan"),
        (pdf(b"3 Tr\n" + NOTICE), "scan"),
        (changed_pdf(pdf(NOTICE), lambda writer: writer.encrypt("secret")), "password"),
        (ole({"Workbook": b"x"}), "workbook is damaged"),
        (ole({"WordDocument": b"x"}), "Save it as XLSX"),
        (excel_xml(ROWS).replace(b"<Workbook", b"<!DOCTYPE a><Workbook"), "workbook is damaged"),
        (bytes(range(256)), "not mail, text, CSV"),
        (with_files(b"%PDF-1.4 cut off", text="The report is attached."), "PDF is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(raw, words):
    result = result_of(raw, vouched=True)
    assert (reason_of(result), words in result.refusal.explanation) == ("unreadable", True)


ARRIVED = {"007D": f"{STAMP}\r\n{FROM}\r\nSubject: Notice\r\nContent-Type: multipart/mixed; boundary=gone\r\n"}
MSG = ole(outlook_storage(ARRIVED | {"1000": returned()}))


@pytest.mark.parametrize(
    "raw",
    [
        MSG,
        ole(outlook_storage(ARRIVED | {"1013": f"<pre>{returned()}</pre>".encode()})),
        ole(outlook_storage(ARRIVED | {"1000": "See the file."}, {"3701": nacha(batch()), "3707": "a.ach"})),
    ],
    ids=["text", "html", "attachment"],
)
def test_an_outlook_file_is_the_message_that_it_was(raw):
    assert result_of(raw).draft == result_of(message(returned())).draft


def test_an_outlook_file_with_no_headers_has_an_unproven_sender():
    sent = bytes.fromhex("40003900 00000000") + (13_439_044_800 * 10**7).to_bytes(8, "little")
    raw = ole(outlook_storage({"0037": "Café", "5D01": "returns@northgatepay.example", "1000": returned()}, fixed=sent))
    envelope = read(raw).envelope
    assert (envelope.sender, envelope.subject) == ("returns@northgatepay.example", "Café")
    assert str(envelope.sent_on) == "2026-11-13"
    assert [reason_of(result_of(raw, vouched=vouched)) for vouched in (False, True)] == ["untrusted_sender", None]


@pytest.mark.parametrize(
    "raw",
    [
        with_files(MSG, text="FYI"),
        ole(outlook_storage(ARRIVED | {"1000": "FYI"}, {"3701": outlook_storage(ARRIVED | {"1000": returned()})})),
    ],
    ids=["in mail", "in another"],
)
def test_an_attached_outlook_file_is_a_forward(raw):
    assert [reason_of(result_of(raw, vouched=vouched)) for vouched in (False, True)] == ["untrusted_sender", None]


@pytest.mark.parametrize(
    "raw", [REPORTS["xlsx"], REPORTS["pdf"], MSG, nacha(batch())], ids=["xlsx", "pdf", "msg", "ach"]
)
def test_damage_anywhere_in_a_file_is_never_an_internal_error(raw):
    for damaged in damaged_copies(raw):
        assert "internal_error" not in map(reason_of, pipeline().draft(damaged, vouched=True))


def with_sheet(rows):
    packed, name = BytesIO(), "xl/worksheets/sheet1.xml"
    with zipfile.ZipFile(BytesIO(xlsx([]))) as sound, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for member in sound.namelist():
            content = sound.read(member)
            archive.writestr(
                member, content.replace(b"</sheetData>", rows + b"</sheetData>") if member == name else content
            )
    return packed.getvalue()


UNDER_A_CAP = """
import json, pathlib, resource, sys
from noticedesk.core.reading.message import read
import olefile, openpyxl, pypdf, xlrd
in_use = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 200_000_000,) * 2)
files = pathlib.Path(sys.argv[1]).iterdir()
print(json.dumps({file.name: read(file.read_bytes()).items[0].fault.reason for file in files}))
"""


@pytest.mark.long
@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
def test_hostile_files_are_refused_under_a_memory_cap(tmp_path):
    too_large = {
        "zip bomb": with_sheet(b" " * 30_000_000),
        "many cells": with_sheet(b"<row>" + b"<c/>" * 500_000 + b"</row>"),
        "wide sheet": with_sheet(b'<row><c r="XFD1"><v>1</v></c></row>' * 1_000),
        "wide xls": xls([[*[None] * 255, 1]] * 8_000),
        "deep xml": excel_xml([]).replace(b"<Table>", b"<Table>" + b"<a>" * 500_000),
        "archive bomb": zipped(bytes(30_000_000)),
        "pdf bomb": pdf(b" " * 30_000_000),
        "many pages": pdf(*[b""] * 300),
        "many commands": pdf(b"q Q " * 900_000),
        "wide gaps": pdf(b"BT /F 1 Tf " + b"9999 0 Td (abc) Tj " * 9_990 + b"ET"),
    }
    endless_table = MSG[:44] + b"\xff\xff\xff\x7f" + MSG[48:]
    for name, data in (too_large | {"endless table": endless_table}).items():
        (tmp_path / name).write_bytes(data)
    ran = subprocess.run([sys.executable, "-c", UNDER_A_CAP, tmp_path], capture_output=True, check=True)
    assert json.loads(ran.stdout) == dict.fromkeys(too_large, "too_large") | {"endless table": "unreadable"}
