"""Whole messages and files, damaged at random. Reading never raises, and gives text that can be stored."""

import email
import mailbox
import random
from pathlib import Path

from builders import SAMPLES, headed, message, returned
from choices import Choices
from damage import HEADING
from file_builders import batch, nacha, ole, outlook_storage
from pages import Page

from noticedesk.core.reading.message import read
from noticedesk.core.reading.repairs import with_sound_headers

LONGEST = 6000

CSV = 'Merchant,Account,Last 4,Amount,Return code\nBirch,****0042,42,"1,250.00",R02\nMarlow,x7718,7718,310.4,R03\n'


def seeds():
    tuned = mailbox.mbox(Path(__file__).resolve().parents[2] / "tests" / "notices" / "tuned.mbox", create=False)
    yield from map(tuned.get_bytes, tuned.keys()[::3])
    yield from (path.read_bytes() for path in SAMPLES.glob("*.eml"))
    yield from (CSV.encode(), CSV.replace(",", "   ").encode(), nacha(batch()), message("See the file.", csv=CSV))
    yield headed(b"\n" + (HEADING + returned()).encode(), subject="Fwd: Return")
    yield headed(b"\n<html>" + (HEADING + returned()).replace("\n", "<br>").encode(), subject="Fwd: Return")
    yield headed(b"Content-Type: message/rfc822\n\n" + message(returned()), subject="Fwd: Return")
    yield ole(outlook_storage({"0037": "Return", "1000": returned()}))
    for number in range(10):
        yield Page(Choices(random.Random(number).randbytes(60))).markup.encode()


def _stops_the_mail_parser(data):
    try:
        email.message_from_bytes(with_sound_headers(data))
    except (LookupError, ValueError, TypeError):
        return True
    return False


def checked(data):
    notice = read(data)
    assert notice.items, "a message gave no item"
    for text in (notice.envelope.subject, *(cell.line for item in notice.items for cell in item.all_cells)):
        assert b"\0" not in text.encode(), f"a cell holds a NUL: {text!r}"
    # `read` takes some errors for the mail parser's, so one of our own would pass for damaged mail.
    is_damaged = any(item.fault and "too damaged" in item.fault.explanation for item in notice.items)
    assert not is_damaged or _stops_the_mail_parser(data), "a reader raised"
    return notice


def check(data):
    checked(data)  # libFuzzer wants no result.
