"""A NACHA file as text to be changed in place. Its fields touch, so their bounds come from the record layouts."""

from itertools import pairwise

import regex

from noticedesk.scrubbing.view import Change, VisibleText

_RECORD = regex.compile(r"[^\r\n]{1,94}|[\r\n]+")
_FILE_HEADER = regex.compile(r"101[ 0-9]{10}.{10}[0-9]{6}.{5}094")

# The column at which each field starts, and what it is: "$" for cents, "" for structure, else a label for its text.
_RETURN_ADDENDA = {0: "", 3: "code", 6: "trace", 21: "date", 27: "routing", 35: "text", 79: "trace"}
_LAYOUTS = {
    "1": {0: "", 3: "routing", 13: "id", 23: "", 40: "name", 63: "name", 86: "id"},
    "5": {0: "", 4: "name", 20: "text", 40: "id", 50: "", 53: "text", 63: "", 79: "routing", 87: ""},
    "6": {0: "", 3: "routing", 12: "account", 29: "$", 39: "id", 54: "name", 76: "", 79: "trace"},
    "7": {0: "", 3: "text", 83: "", 87: "trace"},
    "705": {0: "", 3: "addenda", 83: "", 87: "trace"},
    "798": _RETURN_ADDENDA,
    "799": _RETURN_ADDENDA | {35: "addenda"},
    "8": {0: "", 20: "$", 32: "$", 44: "id", 54: "text", 79: "routing", 87: ""},
    "9": {0: "", 31: "$", 43: "$", 55: "text"},
    "999": {0: ""},  # Filler.
}


def is_nacha(text: str) -> bool:
    return _FILE_HEADER.match(text) is not None


def changed_nacha(source: str, change: Change) -> str:
    view = VisibleText()
    for record in _RECORD.findall(source):
        layout = _LAYOUTS.get(record[:3]) or _LAYOUTS.get(record[0], {0: "text"})
        if record[0] == "6":  # The control records total debits and credits apart.
            view.imply("credit\t" if record[2:3] < "5" else "debit\t")
        for start, end in pairwise([*layout, len(record)]):
            _add_field(view, layout[start], record[start:end])
        view.imply("\n")
    return _with_entry_hashes(change(view))


def _add_field(view: VisibleText, label: str, field: str) -> None:
    if not label or not field.strip():
        view.hide(field)
        return
    if label == "$":
        view.add(field[:-2])
        view.imply(".")
        view.add(field[-2:])
    else:
        view.imply(f"{label}: ")
        view.add(field)
    view.imply("\t")


def _with_entry_hashes(source: str) -> str:
    """An entry hash is the sum of the routing numbers, and would give the real one away."""
    records = _RECORD.findall(source)
    batch = file = 0
    for at, record in enumerate(records):
        if regex.match("6..[0-9]{8}", record):
            batch, file = batch + int(record[3:11]), file + int(record[3:11])
        elif record[0] == "8":
            records[at], batch = f"{record[:10]}{batch % 10**10:010}{record[20:]}", 0
        elif record[0] == "9" and not record.startswith("999"):
            records[at], file = f"{record[:21]}{file % 10**10:010}{record[31:]}", 0
    return "".join(records)
