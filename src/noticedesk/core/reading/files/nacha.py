"""NACHA files: records of 94 characters, of which banks trim the ends and leave out the headers and controls."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import regex

from noticedesk.core.notice import Cell, Entry, Item
from noticedesk.core.reading import limits
from noticedesk.core.reading.blocks import squeezed, visible
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.values import Money

_WIDTH = 94
_VERDICTS = ("98", "99")  # The addenda types of a change and of a return.
# The codes with which the sending bank dishonors a return (R61 to R70), and the receiving bank contests that.
_BETWEEN_BANKS = regex.compile(r"799R(?:6[1-9]|7[0-7])")
_RECORD = regex.compile(
    r"1[0-9]{2}[ 0-9][ 0-9]{9}.{10}[0-9]{6}|5(?:2[0-9]{2}).{46}[A-Z]{3}|6[0-9]{11}.{17}[0-9]{10}"
    r"|79[89][RC][0-9]{8}|[89][0-9]{30}"
)
_LINE_END = regex.compile(r"\r\n|[\r\n]")
_ENDS_IN_A_TRACE = regex.compile(r"(?r)(?<=.{60})[0-9]{15}$")
_RECORD_START = regex.compile(rf"{_RECORD.pattern}|7[0-9]{{2}}")
# The code, then the first trace number, then a date of death with the bank's number: each whole, or left out.
_CODE_IN_LINE = regex.compile(r"799.{3}(?:[0-9]{15}(?:[0-9]{14})?)?(?: |$)")

_DAMAGED = Refusal(Reason.UNREADABLE, "This entry's record is damaged or out of line, so none of its values is sure.")
_OUT_OF_STEP = Refusal(
    Reason.UNREADABLE, "The NACHA file's records run together, and one is too long or too short. Ask for it again."
)
_NO_ENTRY = Refusal(Reason.MISSING_FIELD, "The file has a return or change record here with no entry before it.")
_NOT_RETURNED = Refusal(Reason.NOT_A_NOTICE, "This entry of the NACHA file is a payment as it was sent, not a return.")


@dataclass
class _Detail:
    """An entry detail record with its addenda, by their type code."""

    record: str
    batch_header: str
    addenda: dict[str, str] = field(default_factory=dict)
    controls: set[bool] = field(default_factory=set)  # Whether each control total that covers it adds up.

    @property
    def cents(self) -> int | None:
        return _number(self.record[29:39], 10)

    @property
    def direction(self) -> str:
        """Of the payment as it was sent: the transaction code's second digit is below 5 for a credit."""
        return "credit" if self.record[2:3] < "5" else "debit"

    @property
    def is_international(self) -> bool:
        return self.batch_header[50:53] == "IAT" or "10" in self.addenda

    @property
    def is_sound(self) -> bool:
        return self.cents is not None and self.record[1:3].isdigit() and self._is_in_line and self._is_code_in_line

    @property
    def _is_in_line(self) -> bool:
        """A lost or added character shifts all that follows. It shows in the length, unless the end was cut off."""
        if len(self.record) == _WIDTH and self.record.isascii():
            return True
        if self.is_international:  # Its account stands after its amount, where no total bears it out.
            return False
        # Of writers that allow accents, some count characters and some bytes.
        is_whole = _WIDTH in (len(self.record), len(self.record.encode())) and self.record[:39].isascii()
        is_cut = len(self.record) < _WIDTH and not _ENDS_IN_A_TRACE.search(self.record)
        return any(self.controls) if self.controls else is_whole or is_cut

    @property
    def _is_code_in_line(self) -> bool:
        record = self.addenda.get("99")
        return record is None or len(record) == _WIDTH or _CODE_IN_LINE.match(record) is not None

    def may_take(self, verdict: str) -> bool:
        """Whether a return or change addenda is this entry's. Not if it has one already, or their traces differ."""
        if self._continues_with(verdict):
            return True
        are_whole = len(self.record) == len(verdict) == _WIDTH
        is_anothers = are_whole and self.record[78] == "0" and self.record[79:] != verdict[79:]
        return not is_anothers and self.addenda.keys().isdisjoint(_VERDICTS)

    def take(self, addenda: str) -> None:
        """Of a return, its dishonor and the contest of that, the last step stands. It has the highest code."""
        kind = addenda[1:3]
        self.addenda[kind] = max(addenda, self.addenda["99"]) if self._continues_with(addenda) else addenda

    def _continues_with(self, verdict: str) -> bool:
        """A dishonored or contested return may carry the addenda of each step."""
        steps = (self.addenda.get("99", ""), verdict)
        return all(step.startswith("799") for step in steps) and any(map(_BETWEEN_BANKS.match, steps))


@dataclass(frozen=True)
class ReturnFile:
    entries: tuple[Item, ...]
    remarks: tuple[str, ...]


def return_file(text: str) -> ReturnFile | None:
    """None when the text is no NACHA file."""
    lines = [_records(line) for line in _LINE_END.split(text.lstrip("\ufeff \r\n"))]
    records = [record for line in lines for record in line]
    if len(records) > 1 and records[1].startswith("101") and not _RECORD.match(records[0]):
        del records[0]  # Some banks put a line for their file transfer above the header.
    if not records or not _RECORD.match(records[0]):
        return None
    if not all(_RECORD_START.match(record) for line in lines for record in line[1:]):
        return ReturnFile((Item((), is_row=True, fault=_OUT_OF_STEP),), ())
    details, remarks = _details(records)
    limits.check(len(details), limits.ROWS, "rows")
    created = next((record[23:29] for record in records if record[0] == "1"), "")
    made_on = f"20{created[:2]}-{created[2:4]}-{created[4:]}" if _number(created, 6) else ""
    return ReturnFile(tuple(_item(detail, made_on) for detail in details), tuple(dict.fromkeys(remarks)))


def _records(line: str) -> list[str]:
    """Some files have no line ends, or one after each block of ten records."""
    line = line.rstrip(" \0\x1a")
    records = regex.findall(rf".{{1,{_WIDTH}}}", line) if _RECORD.match(line, _WIDTH) else [line]
    return [record.rstrip() for record in records if record.strip()]


def _details(records: list[str]) -> tuple[list[_Detail], list[str]]:
    details: list[_Detail] = []
    remarks: list[str] = []
    header, batch_start, file_start, is_open = "", 0, 0, False
    for record in records:
        kind, addenda_type = record[0], record[1:3]
        if kind == "6":
            details.append(_Detail(record, header))
        elif kind == "7":
            is_verdict = addenda_type in _VERDICTS
            if is_verdict and not (is_open and details[-1].may_take(record)):
                details.append(_Detail("", header))
            if is_open or is_verdict:
                details[-1].take(record)
        elif kind == "8":
            remarks += _reconcile(details[batch_start:], record[20:44], "A batch")
        elif kind == "9" and record.strip("9"):
            remarks += _reconcile(details[file_start:], record[31:55], "The file")
            file_start = len(details)
        elif kind not in "159":
            remarks.append("The NACHA file has a line that is no record. Check it for a missing payment.")
        is_open = kind == "6" or (is_open and kind == "7")
        if kind not in "67":
            header, batch_start = record if kind == "5" else "", len(details)
    return details, remarks


def _reconcile(details: list[_Detail], totals: str, what: str) -> Iterator[str]:
    if _number(totals, 24) is None:
        return
    is_in_balance = True
    for direction, stated in (("debit", int(totals[:12])), ("credit", int(totals[12:]))):
        summed = sum(detail.cents or 0 for detail in details if detail.direction == direction)
        if stated != summed:
            is_in_balance = False
            yield (
                f"{what}'s control record gives a {direction} total of {Money(stated).written()}, "
                f"but its entries add up to {Money(summed).written()}. Check it for a missing payment."
            )
    for detail in details:
        detail.controls.add(is_in_balance)


def _number(digits: str, width: int) -> int | None:
    return int(digits) if regex.fullmatch(f"[0-9]{{{width}}}", digits) else None


def _cell(label: str, text: str) -> Cell:
    return Cell(label, squeezed(visible(text)))


def _item(detail: _Detail, made_on: str) -> Item:
    if not detail.record:
        return Item((), is_row=True, fault=_NO_ENTRY)
    entry = _entry(detail)
    cells = [*vars(entry).values(), _cell("Trace number", detail.record[79:_WIDTH]), _cell("File date", made_on)]
    fault = None if detail.is_sound else _DAMAGED
    if change := detail.addenda.get("98"):
        cells += [Cell("Type", "Notification of change"), _cell("Change code", change[3:6])]
    elif "99" not in detail.addenda and detail.record[1:3] not in ("21", "26", "31", "36", "41", "46", "51", "56"):
        fault = _NOT_RETURNED
    return Item(tuple(cell for cell in cells if cell.text), is_row=True, fault=fault, entry=entry)


def _entry(detail: _Detail) -> Entry:
    record, header = detail.record, detail.batch_header
    entry_class = header[50:53]
    company, account, receiver, currencies = header[4:20], record[12:29], record[54:76], ""
    if detail.is_international:
        # An international entry has its account elsewhere, and its names in addenda.
        company, account = detail.addenda.get("11", "")[3:38], record[39:74]
        receiver, currencies = detail.addenda.get("10", "")[46:81], f"{header[63:66]} {header[66:69]}"
    elif entry_class == "CTX":
        receiver = record[58:74]
    return Entry(
        company=_cell("Company name", company),
        description=_cell("Entry description", header[53:63]),
        entry_class=_cell("SEC code", entry_class),
        direction=_cell("Direction", detail.direction),
        receiver=_cell("Receiver name", receiver),
        account=_cell("Account number", account),
        amount=_cell("Amount", "" if detail.cents is None else Money(detail.cents).written()),
        currencies=_cell("Currency", currencies),
        code=_cell("Return code", detail.addenda.get("99", "")[3:6]),
    )
