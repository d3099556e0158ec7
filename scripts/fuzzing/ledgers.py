"""The ledger's CSV file, with odd cells or one slip.

It is refused in words that quote no cell, or each merchant who must not be contacted is marked. A sound file is read.
"""

import csv
import io

from choices import Choices

from noticedesk.core.ledger.csv_rows import rows_in
from noticedesk.core.ledger.rows import LedgerError, ledger_of

LONGEST = 200

COLUMNS = ["amount", "amount cents", "last4", "date", "invoice", "language", "type", "currency", "notes", "reference"]
PIECES = [
    *"\"' ,.-$/:\t\0²٣é\u2028\x1f\ud7ff",
    *(
        "\n",
        "1250",
        "0",
        "00",
        "9" * 30,
        "1,250.00",
        "1.2E+9",
        "2026-11-13",
        "13/11/2026",
        "0000",
        "Feb 30, ",
        "T10:00",
    ),
    *("Nov 13 2026", "es", "en-US", "payout", "USD", "call, or write"),
]


def check(data):
    choices, text = Choices(data), io.StringIO()
    columns = ["merchant", "email", "do not contact", *(name for name in COLUMNS if choices.one_in(3))]
    columns.sort(key=lambda _: choices.below(4))
    delimiter, end = choices.of(",;\t|"), choices.of(["\n", "\r\n"])
    writer = csv.DictWriter(text, columns, delimiter=delimiter, lineterminator=end)
    writer.writeheader()
    start, shops = text.tell(), [f"Birch {letter}" for letter in "ABCD"[: 1 + choices.below(4)]]
    for shop in shops:
        own = {"merchant": shop, "email": f"{shop[-1]}@birch.example", "do not contact": "yes"}
        writer.writerow({name: own.get(name) or choices.text(PIECES, 3) for name in columns})
    content, slip = text.getvalue(), choices.of(["", "", '"'])
    at = start + choices.below(len(content) - start)
    content = content[:at] + slip + content[at:]
    try:
        rows = list(rows_in([content]))
        ledger_of(rows)
    except LedgerError as error:
        assert "Birch" not in str(error), f"a cell is quoted: {error}"
        assert slip or any(end[-1] in line for line in content.split(end)) or '"' in content, f"refused: {content!r}"
        return
    merchant, mark = columns.index("merchant"), columns.index("do not contact")
    marked = [
        row[merchant] for row in rows[1:] if max(merchant, mark) < len(row) and "yes" in row[mark].replace('"', "")
    ]
    assert [name.replace('"', "").strip() for name in marked] == shops, f"a mark was lost: {content!r} gave {rows}"
