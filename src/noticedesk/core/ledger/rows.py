"""Parsing the rows of a spreadsheet or a query into records, in the forms in which people keep them."""

import re  # Its calls cost a third of those of `regex`, and there are millions.
import string
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import regex

from noticedesk.core.candidates.days import days_in
from noticedesk.core.ledger.records import MOST_ROWS, TYPES, Ledger, Record
from noticedesk.core.notice import Cell
from noticedesk.core.phrasebook import language_code
from noticedesk.core.values import Money

NO_HEADING = "no row names the columns. It needs `merchant`, and others such as `email` and `amount`"
# Each column, and the other headings that mean it.
_COLUMNS = {
    "merchant": ("merchant name", "business", "business name"),
    "merchant id": (),
    "email": ("emails", "e mail", "merchant email", "email address"),
    "contact name": ("contact", "greeting name"),
    "do not contact": ("do not email", "do not mail", "dnc", "no contact", "opt out", "opted out", "unsubscribed"),
    "language": ("locale", "preferred language"),
    "reference": ("payment id", "transaction id", "trace number"),
    "amount": ("amount usd", "payment amount", "payout amount"),
    "amount cents": (),
    "currency": ("currency code",),
    "last4": ("last 4", "last four", "account ending", "ending in"),
    "date": ("payment date", "paid on"),
    "invoice": ("invoice number",),
    "type": ("payment type",),
}
_HEADINGS = {heading: name for name, others in _COLUMNS.items() for heading in (name, *others)}
_MARKS = f"{string.punctuation}{string.whitespace}\N{NO-BREAK SPACE}–—−•"
_NOTHING = frozenset({"", "na", "n a", "n/a", "n.a", "n-a", "nan", "null", "none"})
_NO = ("no", "n", "false", "f", "0", "0 0")
_DOLLARS = frozenset({"usd", "$", "us$", "840", "us dollar", "us dollars"})
_NO_MERCHANT = frozenset({"", "merchant", "total", "totals", "grand total"})
_EMAIL = re.compile(r"(?<![^\s,;<>:])[^\s,;<>:@]++@[^\s,;<>]++")
_PLAIN_AMOUNT = re.compile(r"[1-9][0-9]{0,9}\.[0-9]{2}")
_AMOUNT_MARKS = re.compile(r"\$-|USD|[$\s'’()+]|^[-−]|-$")
_THOUSANDS_OR_DECIMALS = re.compile(r"[0-9]{1,3}\.[0-9]{3}")  # 1.250 is two amounts.
_CENTS = re.compile(r"-?[0-9]{1,12}")
_LAST_FOUR = re.compile(r"[Xx*•. -]*([0-9]{4})|([0-9]{1,4})(?:[.,]0+)?")
_AMOUNT = regex.compile(
    r"(?P<whole>[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.(?P<cents>[0-9]{1,2})0*)?"
    r"|(?P<whole>[0-9]{1,3}(?:\.[0-9]{3})+|[0-9]+),(?P<cents>[0-9]{1,2})"
)
_ISO_DAY = re.compile(r"([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})(?:[TZ +-].*)?")
_TIME = re.compile(r"[T ][0-9]{1,2}:[0-9]{2}(?::[0-9.]+)?")
_LOCAL_DAY = re.compile(r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})(?: .*)?")


class LedgerError(Exception):
    """The rows cannot be relied on. The text says why, and quotes no cell."""


@dataclass(frozen=True)
class ParsedLedger:
    ledger: Ledger
    unread: Counter[str]  # By column, the cells that were left out rather than guessed at.
    columns: tuple[str, ...]
    ignored: tuple[str, ...]  # The headings that name no column of ours.

    @property
    def absent(self) -> list[str]:
        return [name for name in _COLUMNS if name not in self.columns]


def ledger_of(
    rows: Iterable[Sequence[str]], after_each: Callable[[], object] = lambda: None, name: str = "records"
) -> ParsedLedger:
    """The first row is the heading. `after_each` is called often, so that a long reading can let others work."""
    lines = iter(rows)
    columns, ignored = _columns(next(lines, ()))
    merchant = columns["merchant"]
    unread: Counter[str] = Counter()
    days: Counter[str] = Counter()

    def records() -> Iterator[Record]:
        for count, row in enumerate(lines, 1):
            if merchant < len(row) and not is_total(row[merchant]):
                if count > MOST_ROWS:
                    raise LedgerError(f"it has over {MOST_ROWS:,} rows. Keep it to the last few months")
                yield (record := _record(row, columns, unread))
                days[record.paid_on] += 1
            elif merchant < len(row) and not row[merchant].strip() and any("@" in cell for cell in row):
                unread["merchant"] += 1  # It is no total or gap, and may have a do-not-contact mark.
            after_each()

    ledger = Ledger(records(), name)
    order = _day_order(days)
    ledger.days = {text: _day(text, order) for text in days}
    unread["date"] = sum(count for text, count in days.items() if text and not ledger.days[text])
    return ParsedLedger(ledger, +unread, tuple(columns), ignored)


def is_heading(row: Sequence[str]) -> bool:
    names = {_HEADINGS.get(_words(heading)) for heading in row} - {None}
    return "merchant" in names and len(names) > 1


def is_total(merchant: str) -> bool:
    """Whether a row with this in its merchant's place is a total, a repeated heading or a gap."""
    return merchant.strip(_MARKS).lower() in _NO_MERCHANT


def _words(text: str) -> str:
    return " ".join(regex.findall(r"[\p{L}0-9]+", regex.sub(r"(?<=\p{Ll})(?=\p{Lu})", " ", text).lower()))


def _columns(row: Sequence[str]) -> tuple[dict[str, int], tuple[str, ...]]:
    """Where each of our columns is, and the other headings."""
    if not is_heading(row):
        raise LedgerError(NO_HEADING)
    names = [_HEADINGS.get(_words(heading)) for heading in row]
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise LedgerError(f"two columns are both taken for `{twice[0]}`")
    others = (heading.strip() for heading, name in zip(row, names, strict=True) if not name)
    return {name: at for at, name in enumerate(names) if name}, tuple(filter(None, others))


def _record(row: Sequence[str], columns: dict[str, int], unread: Counter[str]) -> Record:
    width = len(row)
    given = {
        name: row[at].strip().lstrip("'")
        for name, at in columns.items()
        if at < width and row[at].strip(_MARKS).lower() not in _NOTHING
    }
    for name, read in _READERS:
        if name in given:
            given[name] = read(given[name])
            if not given[name]:
                unread[name] += 1
    cell, mark = given.get, columns.get("do not contact", width)
    invoice, day = cell("invoice", "").removeprefix("#"), cell("date", "")
    return Record(
        merchant=" ".join(row[columns["merchant"]].split()),
        merchant_id=cell("merchant id", ""),
        emails=tuple(_EMAIL.findall(cell("email", "").lower())),
        contact_name=cell("contact name", ""),
        do_not_contact=mark < width and _is_yes(row[mark]),
        language=cell("language", ""),
        reference=cell("reference", ""),
        amount=cell("amount") or cell("amount cents", ""),
        last4=cell("last4", ""),
        paid_on=_TIME.sub("", day) if ":" in day else day,
        invoice=invoice[:-2] if invoice.endswith(".0") and invoice[:-2].isdecimal() else invoice,
        type=cell("type", ""),
        is_dollars=cell("currency", "usd").lower() in _DOLLARS,
    )


@lru_cache(maxsize=1024)
def _is_yes(text: str) -> bool:
    """Whatever is not a plain no, be it only a tick or a star."""
    words = _words(text.lower())
    return words not in (*_NO, *_NOTHING) if words else bool(text.strip().strip("'-–—−"))


def _amount(text: str) -> str:
    if _PLAIN_AMOUNT.fullmatch(text):
        return text
    found = _AMOUNT.fullmatch(_AMOUNT_MARKS.sub("", text))
    if found is None or _THOUSANDS_OR_DECIMALS.fullmatch(found[0]):
        return ""
    whole = found["whole"].replace(".", "").replace(",", "").lstrip("0")
    # More digits than an amount may have are an id in the wrong column.
    return str(Money(int(whole + (found["cents"] or "").ljust(2, "0")))) if len(whole) <= 10 else ""


@lru_cache(maxsize=1024)
def _language(text: str) -> str:
    try:
        return language_code(text)
    except ValueError:
        return ""


def _cents(text: str) -> str:
    return str(Money(abs(int(text)))) if _CENTS.fullmatch(text) else ""


@lru_cache(maxsize=16_384)
def _last_four(text: str) -> str:
    """A spreadsheet drops leading zeros, and may add `.0`."""
    found = _LAST_FOUR.fullmatch(text)
    return (found[1] or found[2]).zfill(4) if found else ""


@lru_cache(maxsize=1024)
def _type(text: str) -> str:
    return _words(text) if _words(text) in TYPES else ""


_READERS = (
    ("amount", _amount),
    ("amount cents", _cents),
    ("last4", _last_four),
    ("type", _type),
    ("language", _language),
)


def _day_order(texts: Iterable[str]) -> tuple[int, int] | None:
    """The groups of month and day, if some date in the column shows which comes first."""
    days = [found for found in map(_LOCAL_DAY.fullmatch, texts) if found]
    orders = {order for order in ((1, 2), (2, 1)) if all(int(day[order[0]]) <= 12 for day in days)}
    return orders.pop() if len(orders) == 1 else None


def _day(text: str, order: tuple[int, int] | None) -> str:
    if found := _ISO_DAY.fullmatch(text):
        parts = found.groups()
    elif order and (found := _LOCAL_DAY.fullmatch(text)):
        parts = found[3], found[order[0]], found[order[1]]
    else:
        days = days_in(Cell("", text), None) if regex.search(r"\p{L}{3}", text) else []
        return str(days[0].value) if len(days) == 1 else ""
    try:
        return date(*map(int, parts)).isoformat()
    except ValueError:
        return ""
