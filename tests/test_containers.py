"""A notice gives the same lines however it is wrapped, and what cannot be unwrapped is never lost from sight."""

import base64
import zipfile

import pytest
from builders import FROM, STAMP, answer, headed, message, pipeline, reason_of, result_of, returned
from compressed_rtf import compress
from container_builders import encrypted, excel_xml, signed, signed_in_pieces, winmail, xls, zipped
from file_builders import batch, damaged_copies, nacha, ole, outlook_storage, with_files, xlsx

from noticedesk.core.reading.message import read

BODY, HTML, RICH_TEXT, FILE, FILE_NAME = 0x1000, 0x1013, 0x1009, 0x3701, 0x3707
PART = b"Content-Type: text/plain\n\n" + returned().encode()
ROWS = [["Type", "Last 4", "Amount", "Return code"], ["Payout", "0042", "1250.00", "R02"]]
CSV = "\r\n".join(map(",".join, ROWS)).encode()
OTHER = CSV.replace(b"1250.00", b"310.40")


def smime(data):
    return headed(
        b"Content-Type: application/pkcs7-mime\nContent-Transfer-Encoding: base64\n\n" + base64.encodebytes(data)
    )


def rich(text):
    lines = text.replace("\n", "\\par\n")
    return compress(f"{{\\rtf1\\ansi{{\\fonttbl{{\\f0\\fcharset0 Calibri;}}}}\\f0 {lines}}}".encode())


def amounts(raw):
    return [cell.text for item in read(raw).items for cell in item.cells if cell.label == "Amount"]


WRAPPED = {
    "signed": smime(signed(PART)),
    "signed in pieces": smime(signed_in_pieces(PART)),
    "signed twice": smime(signed(smime(signed(PART)))),
    "signed, with no MIME inside": smime(signed(returned().encode())),
    "signed, with a report": smime(signed(with_files(CSV))),
    "signature beside": headed(signed(PART, detached=True)),
    "signed, saved by outlook": ole(
        outlook_storage(
            {"007D": f"{STAMP}\r\n{FROM}\r\n"}, {"3701": signed(PART, detached=True), "370E": "multipart/signed"}
        )
    ),
    "winmail, text": with_files(winmail({BODY: returned()}), text=""),
    "winmail, html": with_files(winmail({HTML: f"<pre>{returned()}</pre>".encode()}), text="See the notice."),
    "winmail, rich text": with_files(winmail({RICH_TEXT: rich(returned())}), text=""),
    "winmail, copy of the body": with_files(winmail({BODY: returned()}), text=returned()),
    "winmail, report": with_files(winmail({}, CSV) + b"\r\n"),
    "winmail, workbook as a property": with_files(winmail({}, {FILE: xlsx(ROWS), FILE_NAME: "Año\n.xlsx"})),
    "winmail, archive": with_files(("winmail.dat", "text/plain", winmail({}, zipped(CSV)))),
    "archive": with_files(zipped(("reports/", b""), ("__MACOSX/._a", b"\0\5\26\7"), CSV)),
    "archive of archives": with_files(zipped(zipped(xls(ROWS)))),
    "archive of a notice in text": with_files(zipped(returned().encode())),
    "archive of a NACHA file": with_files(zipped(nacha(batch()))),
}


@pytest.mark.parametrize("name", WRAPPED)
def test_a_wrapped_notice_gives_the_same_letter(name):
    result = result_of(WRAPPED[name])
    assert (result.draft, result.remarks) == (result_of(returned()).draft, ())


@pytest.mark.parametrize("raw", [zipped(CSV), winmail({BODY: returned()}), signed(PART)], ids=["zip", "tnef", "p7m"])
def test_a_container_on_its_own_needs_vouching(raw):
    assert [reason_of(result_of(raw, vouched=vouched)) for vouched in (False, True)] == ["untrusted_sender", None]


@pytest.mark.parametrize(
    "raw",
    [with_files(zipped(message(returned())), text="FYI"), with_files(winmail({}, {FILE: winmail({BODY: returned()})}))],
    ids=["zip", "tnef"],
)
def test_a_message_inside_a_container_is_a_forward(raw):
    assert [reason_of(result_of(raw, vouched=vouched)) for vouched in (False, True)] == ["untrusted_sender", None]


def test_a_signed_part_never_speaks_for_the_sender():
    raw = smime(signed(message(returned()))).replace(STAMP.encode(), b"X-Note: none")
    assert reason_of(result_of(raw)) == "untrusted_sender"


def test_every_report_in_an_archive_is_read():
    assert amounts(zipped(CSV, OTHER)) == ["1250.00", "310.40"]
    assert sorted(amounts(zipped(message(returned()), OTHER))) == ["$1,250.00", "310.40"]


def test_winmails_body_may_not_contradict_the_messages():
    raw = with_files(winmail({BODY: returned(amount="$9.00")}), text=returned())
    assert reason_of(result_of(raw)) == "conflict"


UNREAD = {
    "is encrypted": (encrypted(PART), "unreadable"),
    "encrypted message is damaged": (signed(PART)[:300], "unreadable"),
    "needs a password": (zipped(CSV, locked=[0]), "unreadable"),
    "document needs a password": (ole({"EncryptedPackage": b"x"}), "unreadable"),
    "unusual method": (zipped(CSV, method=zipfile.ZIP_BZIP2), "unreadable"),
    "archive is empty": (zipped(), "unreadable"),
    "archive is damaged": (zipped(CSV)[:-30], "unreadable"),
    "workbook is damaged": (excel_xml(ROWS)[:-30], "unreadable"),
    "Excel file is damaged": (xls(ROWS)[:600], "unreadable"),
    "winmail.dat file is damaged": (winmail({}, CSV).replace(b"1250", b"7250"), "unreadable"),
    "bytes in archives": (zipped(bytes(20_000_001)), "too_large"),
    "files in archives": (zipped(*[CSV] * 51), "too_large"),
    "inside one another": (zipped(zipped(zipped(zipped(zipped(CSV))))), "too_large"),
}


@pytest.mark.parametrize("words", UNREAD)
def test_a_file_that_stays_shut_says_why_and_hides_no_other(words):
    data, reason = UNREAD[words]
    for raw in (data, with_files(data)):
        result = result_of(raw, vouched=True)
        assert (reason_of(result), words in result.refusal.explanation) == (reason, True)
    for raw in (with_files(data, OTHER), zipped(data, OTHER), winmail({}, data, OTHER)):
        assert (amounts(raw), words in read(raw).remarks[0]) == (["310.40"], True)


@pytest.mark.parametrize(
    "raw",
    [zipped(CSV, OTHER, locked=[0]), zipped(bytes(20_000_001), OTHER), winmail({}, OTHER, CSV)[:-9]],
    ids=["locked", "bomb", "cut off"],
)
def test_one_bad_member_costs_only_itself(raw):
    assert (amounts(raw), "was not read" in read(raw).remarks[0]) == (["310.40"], True)


def test_enclosed_messages_share_one_limit():
    inner = with_files(zipped(*[b"x"] * 30))
    first, second = read(with_files(inner, inner, text="FYI")).items
    assert (first.fault.reason, second.fault.reason) == ("unreadable", "too_large")


def test_a_message_with_an_unread_report_is_never_no_notice():
    raw = with_files(zipped(CSV, locked=[0]), text="Here is today's activity. We moved $8,400.10 for you.")
    assert reason_of(result_of(raw, answer("not_a_notice"))) == "unreadable"


def test_rich_text_with_struck_words_gives_no_letter():
    raw = with_files(winmail({RICH_TEXT: rich(returned(amount="{\\strike $1,250.00}"))}), text="")
    assert reason_of(result_of(raw)) == "unreadable"


@pytest.mark.parametrize(
    "raw",
    [xls(ROWS), excel_xml(ROWS), zipped(CSV), signed_in_pieces(PART), winmail({BODY: "Hi", 0x37: "Hi"}, {FILE: CSV})],
    ids=["xls", "xml", "zip", "p7m", "tnef"],
)
def test_damage_anywhere_in_a_container_is_never_an_internal_error(raw):
    for damaged in damaged_copies(raw):
        assert "internal_error" not in map(reason_of, pipeline().draft(damaged, vouched=True))
