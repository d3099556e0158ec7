"""A read-only view of a case, with its current version and evidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import select

from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.masking import masked_quote
from noticedesk.core.cases.merchants import Merchant
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.states import TOLD, State
from noticedesk.core.cases.version import Version
from noticedesk.core.catalog import Field
from noticedesk.core.preview import Preview, recorded_value
from noticedesk.core.reasons import Outcome, Reason
from noticedesk.core.result import plain_fields
from noticedesk.services.access import require
from noticedesk.services.desk import Desk
from noticedesk.services.queries.replies import replies_by_case
from noticedesk.store.tables import Case, Link, StoredNotice, StoredVersion
from noticedesk.store.transaction import Transaction

_BATCH = 500


@dataclass(frozen=True)
class CaseView:
    case: Case
    version: Version
    evidence: Evidence  # Empty once it is purged.
    origin: str | None
    overtaken_by: tuple[int, ...] = ()  # The later cases that may make its letter untrue, and that nobody has accepted.
    replies: int = 0  # Not counting automatic ones.

    @property
    def reason(self) -> Reason | None:
        if self.case.state is State.RECEIVED:
            return Reason.MODEL_UNAVAILABLE
        is_held = self.case.hold is not None and self.case.state not in TOLD
        return self.case.reason or (Reason.UNSURE if is_held else None)

    @property
    def outcome(self) -> Outcome:
        return self.reason.outcome if self.reason else Outcome.DRAFT

    @property
    def explanation(self) -> str:
        if self.case.state is State.RECEIVED and self.case.reason is not Reason.MODEL_UNAVAILABLE:
            return "It is waiting to be drafted."
        if (hold := self.case.hold) is None or self.case.state in TOLD:
            return self.case.explanation
        why = hold.account_review_explanation if self.version.is_account_review else hold.explanation
        return f"{self.case.explanation} {why}".strip()

    @property
    def kind(self) -> str | None:
        return str(self.version.template.kind_name) if self.version.template else None

    @property
    def days_late(self) -> int:
        """How old the notice was when it came in, as on a first poll of a full folder."""
        return (self.case.opened_at.date() - self.evidence.sent_on).days if self.evidence.sent_on else 0

    @property
    def merchant(self) -> Merchant | None:
        """None for a sender who is not proven, as anyone could name one."""
        merchant = Merchant.of(self.evidence)
        return merchant if self.case.is_trusted and merchant.keys else None

    @property
    def fields(self) -> dict[str, str]:
        values = {name: fact.value for name, fact in self.version.facts.items()}
        return plain_fields(values, self.evidence.merchant.text if self.evidence.merchant else None)

    @property
    def missing(self) -> list[Field]:
        """What the letter lacks or, while none is settled, what the likeliest one would. Rival values are no gap."""
        lacking = self.version.missing if self.version.template else self.evidence.missing
        return [name for name in lacking if name not in self.evidence.rivals]

    def preview(self) -> Preview:
        letter = None if self.reason else self.version.letter
        recorded = {name: (fact, fact.record) for name, fact in self.version.facts.items() if fact.record}
        return Preview(
            outcome=self.outcome.value,
            reason=self.reason,
            explanation=self.explanation or None,
            due=self.case.due_on,
            trusted=self.case.is_trusted,
            kind=self.kind,
            template=self.case.template,
            tier=self.case.tier,
            candidates=self.evidence.candidates,
            fields={name: value for name, value in self.fields.items() if name not in recorded},
            from_records=tuple(
                recorded_value(name, fact.value, fact.source, record.reference)
                for name, (fact, record) in recorded.items()
            ),
            missing=tuple(self.missing),
            discarded=tuple(entry.without_value() for entry in self.evidence.discarded),
            subject=letter.subject if letter else None,
            body=letter.body if letter else None,
            findings=tuple(replace(finding, quote=masked_quote(finding)) for finding in self.version.open_findings),
            withheld=self.evidence.withheld,
            remarks=(*self.evidence.remarks, *filter(None, [self.evidence.repeat])),
        )


def views_of(tx: Transaction, cases: Sequence[Case]) -> list[CaseView]:
    """In a few queries, however many there are."""
    current = select(StoredVersion).join(Case).where(Case.id.in_([case.id for case in cases]))
    versions = {row.case_id: row.content for row in tx.all(current.where(StoredVersion.number == Case.version))}
    notices = tx.all(select(StoredNotice).where(StoredNotice.id.in_({case.notice_id for case in cases})))
    origins = {notice.id: notice.origin for notice in notices}
    later: dict[int, tuple[int, ...]] = defaultdict(tuple)
    overtaking = select(Link).where(
        Link.earlier_id.in_([case.id for case in cases]), Link.earlier_hold == Hold.SUPERSEDED
    )
    for link in sorted(tx.all(overtaking), key=lambda link: link.later_id):
        later[link.earlier_id] += (link.later_id,)
    replies = replies_by_case(tx, [case.id for case in cases])
    return [
        CaseView(
            case,
            versions.get(case.id, Version()),
            case.evidence or Evidence(),
            origins[case.notice_id],
            later[case.id],
            sum(not is_automatic for is_automatic in replies[case.id].values()),
        )
        for case in cases
    ]


def all_cases(desk: Desk, person: Person, state: State | None = None) -> Iterator[CaseView]:
    require(desk, person, Right.READ)
    query = select(Case).where(Case.state.in_([state] if state else State)).order_by(Case.id).limit(_BATCH)
    last = 0
    while True:
        with desk.store.reading() as tx:
            views = views_of(tx, tx.all(query.where(Case.id > last)))
        if not views:
            return
        yield from views
        last = views[-1].case.id
