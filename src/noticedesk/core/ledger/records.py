"""The team's own records of merchants and payments, and finding a notice's payment in them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import regex

from noticedesk.core.candidates.names import bare_name
from noticedesk.core.catalog import DEBITS, KINDS, RETURNS, Field, Kind
from noticedesk.core.ledger.index import Index, Names, PackedRows

MOST_ROWS = 500_000
# For each type of payment, the returns that it can have.
TYPES = {
    words: frozenset(kind for kind in RETURNS if KINDS[kind].ledger_type == words)
    for words in {KINDS[kind].ledger_type for kind in RETURNS}
}
_DEBIT_TYPES = frozenset(KINDS[kind].ledger_type for kind in DEBITS)
_ID_PREFIX = regex.compile(r"[A-Za-z]+(?=[_-])")


class Record(NamedTuple):
    """A merchant, with or without one of its payments. Values are in their plain forms; an absent one is empty."""

    merchant: str
    merchant_id: str = ""
    emails: tuple[str, ...] = ()
    contact_name: str = ""
    do_not_contact: bool = False
    language: str = ""
    reference: str = ""
    amount: str = ""
    last4: str = ""
    paid_on: str = ""
    invoice: str = ""
    type: str = ""
    is_dollars: bool = True

    def value(self, name: Field) -> str:
        """Empty for a field that no column holds."""
        return self.merchant if name is Field.BUSINESS_NAME else str(getattr(self, name, ""))

    @property
    def owner(self) -> str:
        """The key that tells one merchant from another."""
        return self.merchant_id or self.merchant.casefold()

    @property
    def kinds(self) -> frozenset[Kind]:
        return TYPES.get(self.type, frozenset())


class Ledger:
    """Records are kept packed, as objects take ten times the memory, and two copies are alive while one is loaded."""

    def __init__(self, records: Iterable[Record], name: str = "records") -> None:
        self.name = name
        self.days: dict[str, str] = {}  # What each `paid_on` stands for. How to read 04/11 shows only in them all.
        self._rows = PackedRows()
        self._owners, self._names, self._references, self._payments, self._emails = (Index() for _ in range(5))
        self._bare_names = Names()
        self._debits: Counter[str] = Counter()  # By `paid_on`.
        enter_name = lru_cache(maxsize=20_000)(self._bare_names.add)
        for row, record in enumerate(records):
            self._rows.append(tuple(record))
            self._names.add(enter_name(record.merchant), row)
            self._owners.add(record.owner, row)
            self._references.add(record.reference.casefold(), row)
            self._payments.add(record.amount and f"{record.amount} {record.last4}", row)
            if record.type in _DEBIT_TYPES:
                self._debits[record.paid_on] += 1
            for email in set(record.emails):
                self._emails.add(email, row)
        for index in (self._owners, self._names, self._references, self._payments, self._emails):
            index.sort()

    @property
    def size(self) -> int:
        return len(self._rows)

    def debits_between(self, first: date, last: date) -> int:
        start, end = first.isoformat(), last.isoformat()
        return sum(count for text, count in self._debits.items() if start <= self.days.get(text, text) <= end)

    def named(self, merchant: str) -> list[Record]:
        names = self._bare_names.like(merchant)
        found = list(self._with(self._names, *names))
        spellings = {text for text in {record.merchant for record in found} if bare_name(text) in names}
        return [record for record in found if record.merchant in spellings]

    def of_owners(self, owners: Iterable[str]) -> list[Record]:
        return [record for owner in owners for record in self._with(self._owners, owner) if record.owner == owner]

    def other_merchants(self, records: Iterable[Record], ids: Collection[str]) -> set[str]:
        """The owners of those records whose id shows that they are not the merchant with one of a notice's `ids`.

        A team may number its merchants in its own way, and its 1042 says nothing against a processor's acct_9Kd.
        """
        others = {record.merchant_id for record in records} - {"", *ids}
        if others and self.of_owners(ids):
            return others
        return {other for other in others if _prefix(other) in map(_prefix, ids)}

    def with_address(self, email: str) -> list[Record]:
        return [record for record in self._with(self._emails, email.lower()) if email.lower() in record.emails]

    def payments(self, references: Iterable[str], merchant: str, amount: str, last4: str) -> list[Record]:
        """Those that the notice may be about, by the best evidence that there is. They may well contradict it."""
        if referred := [record for reference in references for record in self.with_reference(reference)]:
            return [record for record in referred if record.amount == amount] or referred
        own = self.named(merchant) if merchant else []
        pool = own or self._with(self._payments, f"{amount} {last4}")
        by_amount = [record for record in pool if amount and record.amount == amount]
        by_both = [record for record in by_amount if last4 and record.last4 == last4]
        if by_both or not own:
            return by_both  # An amount alone does not single out a payment among all merchants'.
        return by_amount or [record for record in own if last4 and record.last4 == last4 and record.amount]

    def with_reference(self, reference: str) -> list[Record]:
        """In any letter case."""
        key = reference.casefold()
        return [record for record in self._with(self._references, key) if record.reference.casefold() == key]

    def _with(self, index: Index, *keys: str) -> Iterator[Record]:
        """The caller checks that each has the key."""
        for row in sorted({row for key in keys for row in index.rows(key)}):
            record = Record._make(self._rows[row])
            yield record._replace(paid_on=self.days.get(record.paid_on, record.paid_on))


def _prefix(merchant_id: str) -> str:
    return found[0].casefold() if (found := _ID_PREFIX.match(merchant_id)) else ""
