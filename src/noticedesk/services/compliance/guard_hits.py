"""Every hit of the guard, with its words, their author and what became of it.

The audit names only the rule and the version. The rest is read from the case's versions, which are sealed and never
changed, so the words outlast any rewording.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import takewhile

from sqlalchemy import select

from noticedesk.core.cases.authors import Author, author_of
from noticedesk.core.cases.masking import mask_letter_text, masked_quote
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.states import State
from noticedesk.core.cases.version import Version
from noticedesk.core.guard.findings import Finding
from noticedesk.secret_key import BrokenSealError
from noticedesk.services.access import require
from noticedesk.services.compliance.guard_counts import Filter, Listing, choices_in, counted_in, page_of
from noticedesk.services.desk import Desk
from noticedesk.services.periods import Period
from noticedesk.services.queries.events import Event, event_of
from noticedesk.store.audit import Action, details_of, record
from noticedesk.store.tables import Approval, AuditEntry, Case, StoredVersion
from noticedesk.store.transaction import Transaction

_BATCH = 200
_CONTEXT = 80  # characters on either side


class HitOutcome(StrEnum):
    WAITING = "waiting"
    REWORDED = "reworded"
    LIFTED = "lifted"  # The letter is the same, and the guard no longer objects.
    OVERRIDDEN = "overridden"
    SENT = "sent"
    CLOSED = "closed"
    ALTERED = "altered"


@dataclass(frozen=True)
class Words:
    before: str
    stopped: str
    after: str


@dataclass(frozen=True)
class Hit:
    entry: AuditEntry
    rule: str
    outcome: HitOutcome
    author: Author | None = None
    override: Event | None = None
    reworded_in: StoredVersion | None = None
    words: Words | None = None  # Only for a viewing that is on record.


def hits(
    desk: Desk,
    person: Person,
    period: Period,
    only: Filter,
    outcome: HitOutcome | None,
    number: int,
    *,
    with_words: bool,
) -> Listing[Hit]:
    """The newest first. The words are the very things that must not get out, so each viewing of them is on record."""
    require(desk, person, Right.AUDIT)
    with desk.store.reading() as tx:
        every = list(counted_in(tx, period, [Action.GUARD_HIT]))
        entries = [counted.entries[0] for counted in every if counted.fits(only)]
        if outcome:
            entries = [entry for entry, case in _with_histories(tx, entries) if case.outcome_of(entry) is outcome]
        number, shown = page_of(entries, number)
        rows = [case.hit_of(entry, with_words) for entry, case in _with_histories(tx, shown)]
    if with_words and rows:
        with desk.store.writing(person.name) as tx:
            cases = ",".join(dict.fromkeys(f"case {hit.entry.case_id}" for hit in rows))
            record(tx, Action.SAW_HITS, entries=",".join(str(hit.entry.number) for hit in rows), cases=cases)
    return Listing(rows, len(entries), number, choices_in(every))


class _History:
    """What one case's letter went through."""

    def __init__(
        self,
        tx: Transaction,
        state: State | None,
        rows: list[StoredVersion],
        entries: list[AuditEntry],
        sent: set[int | None],
    ) -> None:
        """`sent` are the versions that went out."""
        self._tx, self._state, self._entries, self._sent = tx, state, entries, sent
        self._rows = {row.number: row for row in rows}
        try:
            self._versions = {0: Version()} | {row.number: row.content for row in rows}
        except BrokenSealError:
            self._versions = {}

    def outcome_of(self, entry: AuditEntry) -> HitOutcome:
        if (found := self._finding_of(entry)) is None:
            return HitOutcome.ALTERED
        holding = self._holding(*found)
        last, after = self._versions[holding[-1]], self._versions.get(holding[-1] + 1)
        if self._sent.intersection(holding):
            return HitOutcome.SENT
        if after:
            return HitOutcome.LIFTED if after.letter == last.letter else HitOutcome.REWORDED
        if self._state is State.CLOSED:
            return HitOutcome.CLOSED
        return HitOutcome.WAITING if _holds(last.open_findings, found[1]) else HitOutcome.OVERRIDDEN

    def hit_of(self, entry: AuditEntry, with_words: bool) -> Hit:
        hit = Hit(entry, str(details_of(entry).get("rule", "")), self.outcome_of(entry))
        if (found := self._finding_of(entry)) is None:
            return hit
        number, finding = found
        holding = self._holding(number, finding)
        overrides = self._about(Action.OVERRIDE, hit.rule, holding)
        return replace(
            hit,
            author=author_of(self._versions[number], finding),
            override=event_of(self._tx, overrides[-1]) if overrides else None,
            reworded_in=self._rows[holding[-1] + 1] if hit.outcome is HitOutcome.REWORDED else None,
            words=_words(self._versions[number], finding) if with_words else None,
        )

    def _finding_of(self, entry: AuditEntry) -> tuple[int, Finding] | None:
        """With its version's number. A version's new findings each got an entry, in their order."""
        details = details_of(entry)
        try:
            number, rule = int(details["version"]), str(details["rule"])
            new = self._versions[number].findings_since(self._versions[number - 1])
            place = [other.number for other in self._about(Action.GUARD_HIT, rule, [number])].index(entry.number)
            return number, [finding for finding in new if finding.rule == rule][place]
        except (LookupError, ValueError):  # Something was altered, which the audit's check reports.
            return None

    def _holding(self, first: int, finding: Finding) -> list[int]:
        """The versions from `first` on in which the finding stood without a break."""
        later = (number for number in self._versions if number >= first)
        return list(takewhile(lambda number: _holds(self._versions[number].findings, finding), later))

    def _about(self, action: Action, rule: str, versions: list[int]) -> list[AuditEntry]:
        entries = ((entry, details_of(entry)) for entry in self._entries if entry.action == action)
        return [entry for entry, about in entries if about.get("rule") == rule and about.get("version") in versions]


def _with_histories(tx: Transaction, hits: Sequence[AuditEntry]) -> Iterator[tuple[AuditEntry, _History]]:
    for start in range(0, len(hits), _BATCH):
        batch = hits[start : start + _BATCH]
        histories = _histories(tx, {entry.case_id or 0 for entry in batch})
        yield from ((entry, histories[entry.case_id or 0]) for entry in batch)


def _histories(tx: Transaction, ids: set[int]) -> dict[int, _History]:
    states = dict(tx.session.execute(select(Case.id, Case.state).where(Case.id.in_(ids))).all())
    versions, entries = defaultdict(list), defaultdict(list)
    for row in tx.all(select(StoredVersion).where(StoredVersion.case_id.in_(ids)).order_by(StoredVersion.number)):
        versions[row.case_id].append(row)
    told = select(AuditEntry).where(AuditEntry.case_id.in_(ids)).order_by(AuditEntry.case_id, AuditEntry.number)
    for entry in tx.all(told.where(AuditEntry.action.in_([Action.GUARD_HIT, Action.OVERRIDE, Action.SENT]))):
        entries[entry.case_id].append(entry)
    approvals = select(Approval.id, Approval.version).where(Approval.case_id.in_(ids))
    approved: dict[object, int] = dict(tx.session.execute(approvals).all())
    histories = {}
    for case in ids:
        sent = {approved.get(details_of(one).get("approval")) for one in entries[case] if one.action == Action.SENT}
        histories[case] = _History(tx, states.get(case), versions[case], entries[case], sent)
    return histories


def _holds(findings: Sequence[Finding], finding: Finding) -> bool:
    return any((one.rule, one.quote) == (finding.rule, finding.quote) for one in findings)


def _words(version: Version, finding: Finding) -> Words:
    """Within their paragraph."""
    text = version.letter.text if version.letter else ""
    if not finding.quote or text[finding.start : finding.end] != finding.quote:
        return Words("", masked_quote(finding), "")
    text = mask_letter_text(text, version.findings)
    before, after = text[: finding.start].rpartition("\n")[2], text[finding.end :].partition("\n")[0]
    before = f"…{before[-_CONTEXT:]}" if len(before) > _CONTEXT else before
    return Words(before, text[finding.start : finding.end], f"{after[:_CONTEXT]}…" if len(after) > _CONTEXT else after)
