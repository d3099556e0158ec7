"""Reports of several payments, as fixed-width and delimited text, lists, blocks, HTML and PDF.

Unless it is held, an item has the values of one payment only, and every payment is in an item.
"""

import csv
import io

from builders import headed, message
from choices import Choices
from file_builders import drawn, pdf, with_files
from messages import checked

LONGEST = 160

LABELS = {
    "merchant": ["Merchant", "MERCHANT NAME", "Business"],
    "account": ["Account", "Acct", "Bank account"],
    "amount": ["Amount", "AMT", "Return amount"],
    "code": ["Return code", "Code", "Reason"],
    "date": ["Date", "Effective date"],
    "trace": ["Trace number", "Reference"],
}
MERCHANTS = [
    "Birch & Vale",
    "Marlow, Inc.",
    "Total Plumbing",
    "7 Hills Cafe",
    "Page One Books",
    "Núñez",
    "The Account Co",
]
REASONS = ["", "", " Account closed", " - No account"]
ABOVE = ["", "The ACH entries below were returned.\n\n", "RETURNED ITEMS REPORT        PAGE 1\n", "Returns:\n"]
BELOW = ["", "\n\nPlease contact us with any questions.", "\nEnd of report", "\n\nNorthgate Payments"]


def _payment(choices, number, style):
    """No two payments share an amount, an account or a code. One value other than the amount may be blank."""
    dollars = 11 * (number + 1) + choices.of([0, 100, 1200, 45600])
    values = {
        "merchant": choices.of(MERCHANTS),
        "account": f"{style['mask']}{7301 + 13 * number}",
        "amount": style["amount"].format(dollars + (number + 11) / 100),
        "code": f"R0{number + 1}{style['reason']}",
        "date": "11/13/2026",
        "trace": f"02100002000{number}888",
    }
    return values | ({choices.of(["merchant", "account", "code", "date"]): ""} if choices.one_in(8) else {})


def _fixed_width(choices, header, rows):
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    pads, gap = [choices.of([str.ljust, str.ljust, str.rjust]) for _ in widths], " " * (2 + choices.below(3))
    heading, *lines = (
        gap.join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)).rstrip()
        for row in (header, *rows)
    )
    heading += choices.of(["", "\n" + "-" * len(heading), "\n" + gap.join("=" * width for width in widths)])
    breaks = ["\n", "\n", "\n", "\n\n", "\n    Memo: see file\n", f"\n\fPAGE 2\n{heading}\n", "\n\nRETURNED DEBITS\n"]
    return heading + "\n" + "".join(line + choices.of(breaks) for line in lines).rstrip()


def _delimited(choices, header, rows):
    if choices.one_in(4):
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
    text = io.StringIO()
    quoting = choices.of([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=choices.of(",;|\t"), quoting=quoting, lineterminator="\n")
    for row in (header, *rows):
        writer.writerows([row, *choices.of([[], [], [], [], [[]], [header]])])
    return text.getvalue().rstrip("\n")


def _fields(header, row):
    return [f"{label}: {value}" for label, value in zip(header, row, strict=True) if value]


def _list(choices, header, rows):
    mark, between = choices.of(["- ", "* ", "{}. ", "{}) "]), choices.of([" | ", "; ", " - ", "\n   "])
    is_labelled = choices.below(2) or "\n" in between
    entries = (between.join(_fields(header, row) if is_labelled else filter(None, row)) for row in rows)
    return choices.of(["\n", "\n\n"]).join(mark.format(at) + entry for at, entry in enumerate(entries, 1))


def _blocks(choices, header, rows):
    title, between = choices.of(["", "Return {}\n", "Item {}:\n"]), choices.of(["\n\n", "\n----------\n", "\n"])
    return between.join(title.format(at) + "\n".join(_fields(header, row)) for at, row in enumerate(rows, 1))


def _report(choices, header, rows):
    """The message, and what a person would see of it."""
    if choices.one_in(12):
        return with_files(pdf(drawn(header, *rows))), f"a PDF of {[header, *rows]}"
    if choices.one_in(12):
        markup = "<table>" + "".join(f"<tr><td>{'<td>'.join(row)}" for row in (header, *rows))
        return message(html=markup), markup
    layout = choices.of([_fixed_width, _fixed_width, _delimited, _list, _blocks])
    text = choices.of(ABOVE) + layout(choices, header, rows) + choices.of(BELOW)
    return headed(b"Content-Type: text/plain; charset=utf-8\n\n" + text.encode()), text


def _is_held(item):
    """Two amounts under one label are rivals, which a person settles."""
    return item.fault or sum(cell.label in LABELS["amount"] for cell in item.cells) > 1


def check(data):
    choices = Choices(data)
    style = {
        "mask": choices.of(["****", "x", "XXXXXX", "..."]),
        "amount": choices.of(["${:,.2f}", "{:.2f}", "{:,.2f}", "{:,.2f} USD"]),
        "reason": choices.of(REASONS),
    }
    names = [name for name in LABELS if name in ("account", "amount", "code") or choices.below(2)]
    names.sort(key=lambda _: choices.below(4))
    payments = [_payment(choices, number, style) for number in range(2 + choices.below(4))]
    header, rows = [choices.of(LABELS[name]) for name in names], [[each[name] for name in names] for each in payments]
    raw, shown = _report(choices, header, rows)
    items = checked(raw).items
    marks = [{each["account"][-4:], each["amount"].strip("$ USD"), each["code"][:3]} - {""} for each in payments]
    texts = [" ".join(cell.line for cell in item.cells if cell.is_current) for item in items if not _is_held(item)]
    for text in texts:
        owners = [own for own in marks if any(mark in text for mark in own)]
        assert len(owners) < 2, f"payments were mixed:\n{shown}\ngave {text!r}"
    if len(texts) == len(items):
        for own in marks:
            assert any(all(mark in text for mark in own) for text in texts), (
                f"a payment was lost:\n{shown}\ngave {texts}"
            )
