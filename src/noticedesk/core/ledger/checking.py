"""Checking a letter and its recipient against the records."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz.distance import OSA

from noticedesk.core.candidates.accounts import accounts_in
from noticedesk.core.candidates.amounts import amounts_in
from noticedesk.core.candidates.days import days_in
from noticedesk.core.candidates.names import same_name
from noticedesk.core.cases.changes import TEMPLATE
from noticedesk.core.cases.claims import Check, Claim, MatchStatus
from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.version import Version
from noticedesk.core.catalog import RETURNS, Field
from noticedesk.core.ledger.records import Ledger, Record
from noticedesk.core.notice import Cell
from noticedesk.core.values import Day, Value

RECIPIENT = "recipient"
_CLAIMED = (Field.AMOUNT, Field.LAST4, Field.PAID_ON)
_MOST_SHOWN = 5
_NEAR_MISS = 2  # characters added, dropped, changed or swapped


@dataclass(frozen=True)
class LedgerSource:
    name: str
    ledger: Ledger | None  # None while it cannot be read: then nothing matches.


@dataclass(frozen=True)
class LedgerComparison:
    source: LedgerSource
    version: Version
    evidence: Evidence

    @cached_property
    def _named_merchant(self) -> str:
        return self.evidence.merchant.text if self.evidence.merchant else ""

    @cached_property
    def _merchant_ids(self) -> tuple[str, ...]:
        """An event's. Most of Stripe's give no name, and an id in a mail may be the platform's own."""
        return self.evidence.identifiers.merchant_ids if self.evidence.is_of_an_event else ()

    @property
    def _stated_merchant(self) -> str:
        return self._named_merchant or "".join(self._merchant_ids)

    def _without_other_merchants(self, records: list[Record]) -> list[Record]:
        ledger = self.source.ledger
        others = ledger.other_merchants(records, self._merchant_ids) if ledger else set()
        return [record for record in records if record.owner not in others]

    @cached_property
    def payments(self) -> list[Record]:
        """The records of the payment that the letter may be about."""
        if (ledger := self.source.ledger) is None:
            return []
        if record := self.version.source_record:  # A value that it supplied must not find another record.
            return ledger.with_reference(record.reference)
        facts = self.version.facts
        amount, last4 = (facts[name].value if name in facts else "" for name in (Field.AMOUNT, Field.LAST4))
        found = ledger.payments(self.evidence.references, self._named_merchant, amount, last4)
        # Another merchant's record with this reference is a contradiction. With only the same values, it is chance.
        is_referred_to = any(map(ledger.with_reference, self.evidence.references))
        return self._without_other_merchants(found) or (found if is_referred_to else [])

    @cached_property
    def _names_another_merchant(self) -> bool:
        """The records give the payment to another merchant than the notice names."""
        if self.payments and not self._without_other_merchants(self.payments):
            return True
        names = {record.merchant for record in self.payments}
        return bool(self._named_merchant and names) and not any(same_name(name, self._named_merchant) for name in names)

    @cached_property
    def merchants(self) -> list[Record]:
        """Every record of the merchant that the letter is for."""
        if (ledger := self.source.ledger) is None:
            return []
        if by_id := ledger.of_owners(self._merchant_ids):  # Its rows that have no id are found by the payment.
            own = () if self._names_another_merchant else self.payments
            return by_id + ledger.of_owners({record.owner for record in own} - {*self._merchant_ids})
        return self._without_other_merchants(self._likely_merchants(ledger))

    def _likely_merchants(self, ledger: Ledger) -> list[Record]:
        if self.version.is_account_review and (by_name_or_id := self._merchants_by_name_or_id(ledger)):
            return by_name_or_id
        found = (
            ledger.named(self._named_merchant)
            if self._names_another_merchant
            else self.payments or ledger.named(self._named_merchant)
        )
        return ledger.of_owners({record.owner for record in found})

    def _merchants_by_name_or_id(self, ledger: Ledger) -> list[Record]:
        """An id tells apart two merchants of one name, or stands in for a name that the notice lacks."""
        ids = self.evidence.ids
        if not self._named_merchant:
            return ledger.of_owners(sorted(ids))
        owners = {record.owner for record in ledger.named(self._named_merchant)}
        return ledger.of_owners(sorted(owners & ids or owners))

    def check(self) -> Check:
        marked = any(record.do_not_contact for record in (*self.merchants, *self.payments))
        claims = tuple(self._claims())
        check = Check(source=self.source.name, claims=claims, do_not_contact=marked, merchant=self._sure_merchant())
        if self.source.ledger is None and self.version.check:
            return self._with_earlier_objections(check, self.version.check)
        return check

    def recipient(self, address: str) -> tuple[Claim, bool]:
        """How the typed address compares, and whether it is marked do-not-contact. Never gives the merchant's own."""
        if (ledger := self.source.ledger) is None:
            return Claim(what=RECIPIENT, value=address, standing=MatchStatus.UNCHECKED), False
        holders = ledger.with_address(address)
        own = {record.owner for record in self.merchants}
        if any(record.owner in own for record in holders):
            return Claim(what=RECIPIENT, value=address, standing=MatchStatus.MATCHES), False
        names = tuple(sorted({record.merchant for record in holders}))[:_MOST_SHOWN]
        standing = MatchStatus.CONTRADICTS if names and (own or self._named_merchant) else MatchStatus.ABSENT
        is_barred = any(record.do_not_contact for record in ledger.of_owners({row.owner for row in holders}))
        return Claim(what=RECIPIENT, value=address, standing=standing, recorded=names), is_barred

    @property
    def knows_an_address(self) -> bool:
        return any(record.emails for record in self.merchants)

    def is_near_miss(self, address: str) -> bool:
        known = {email for record in self.merchants for email in record.emails}
        return any(OSA.distance(address.lower(), email) <= _NEAR_MISS for email in known)

    def _with_earlier_objections(self, check: Check, earlier: Check) -> Check:
        """An outage of the records clears no contradiction and no mark. Only another value does."""
        made = {(claim.what, claim.value, claim.is_in_note): claim for claim in check.claims}
        template = self.version.template
        still_made = {
            *made,
            (Field.MERCHANT_NAME, self._stated_merchant, False),
            (TEMPLATE, template.kind if template else "", False),
        }
        for claim in earlier.claims_with(MatchStatus.CONTRADICTS):
            if (key := (claim.what, claim.value, claim.is_in_note)) in still_made:
                made[key] = claim
        return Check(source=check.source, claims=tuple(made.values()), do_not_contact=earlier.do_not_contact)

    def _claims(self) -> Iterator[Claim]:
        yield from (self._claim_of(name) for name in self.version.facts if name in _CLAIMED)
        if self.version.note:
            note = Cell("", self.version.note.value)
            found = [(Field.AMOUNT, str(figure.money)) for figure in amounts_in(note)]
            found += [(Field.LAST4, str(account.value)) for account in accounts_in(note)]
            found += [(self._role_of(day.value), str(day.value)) for day in days_in(note, self.evidence.sent_on)]
            yield from (self._claim(name, value, is_in_note=True) for name, value in dict.fromkeys(found))
        if self._names_another_merchant:
            names = tuple(sorted({record.merchant for record in self.payments}))[:_MOST_SHOWN]
            yield Claim(
                what=Field.MERCHANT_NAME, value=self._stated_merchant, standing=MatchStatus.CONTRADICTS, recorded=names
            )
        elif self.version.is_account_review and self._named_merchant:
            yield Claim(what=Field.MERCHANT_NAME, value=self._named_merchant, standing=self._merchant_status())
        kind = self.version.kind
        types = [record.kinds for record in self.payments]
        if kind in RETURNS and types and all(kinds and kind not in kinds for kinds in types):
            yield Claim(what=TEMPLATE, value=str(kind), standing=MatchStatus.CONTRADICTS, recorded=(min(types[0]),))

    def _merchant_status(self) -> MatchStatus:
        if self.source.ledger is None:
            return MatchStatus.UNCHECKED
        return MatchStatus.MATCHES if self.is_sure() else MatchStatus.ABSENT

    def _role_of(self, day: Value) -> Field:
        """A day after the notice was sent cannot be the payment's, so no record speaks for or against it."""
        sent_on = self.evidence.sent_on
        return Field.RESPOND_BY if isinstance(day, Day) and sent_on and day.date > sent_on else Field.PAID_ON

    def _claim_of(self, name: Field) -> Claim:
        """A value that a record supplied stands only while that one record is as it was."""
        fact = self.version.facts[name]
        claim = self._claim(name, fact.value)
        if fact.record is None or claim.standing is MatchStatus.UNCHECKED:
            return claim
        as_it_was = (fact.record.reference, fact.record.merchant, fact.value, True)
        now = [(one.reference, one.merchant, one.value(name), one.is_dollars) for one in self.payments]
        return claim.model_copy(
            update={"standing": MatchStatus.SUPPLIED if now == [as_it_was] else MatchStatus.CONTRADICTS}
        )

    def _claim(self, name: Field, value: str, *, is_in_note: bool = False) -> Claim:
        recorded = {record.value(name) for record in self.payments}
        if self.source.ledger is None:
            standing = MatchStatus.UNCHECKED
        elif value in recorded:
            standing = MatchStatus.MATCHES
        else:
            standing = MatchStatus.CONTRADICTS if recorded - {""} else MatchStatus.ABSENT
        shown = tuple(sorted(recorded - {""}))[:_MOST_SHOWN] if standing is MatchStatus.CONTRADICTS else ()
        return Claim(what=name, value=value, standing=standing, recorded=shown, is_in_note=is_in_note)

    def is_sure(self) -> bool:
        """One merchant's payment, of this amount, with nothing against it. For an account review, just one merchant."""
        if self.version.is_account_review:
            return len({record.owner for record in self.merchants}) == 1 and not self._names_another_merchant
        facts = self.version.facts
        amount, last4 = (self._claim_of(name) if name in facts else None for name in _CLAIMED[:2])
        return (
            len({record.owner for record in self.payments}) == 1
            and not self._names_another_merchant
            and (amount is not None and amount.standing in (MatchStatus.MATCHES, MatchStatus.SUPPLIED))
            and (last4 is None or last4.standing is not MatchStatus.CONTRADICTS)
        )

    def _sure_merchant(self) -> str:
        """By the matched payment, or else by the very name that the records have for one merchant alone."""
        owners = {record.owner for record in self.merchants}
        if len(owners) != 1 or self._names_another_merchant:
            return ""
        is_named = any(record.merchant.casefold() == self._named_merchant.casefold() for record in self.merchants)
        return owners.pop() if is_named or self.is_sure() else ""
