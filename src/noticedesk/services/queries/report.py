"""A period's volumes, speed and returns, for whoever runs the team."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil
from statistics import median

from sqlalchemy import ColumnElement, select

from noticedesk.core.candidates.names import bare_name
from noticedesk.core.cases import titles
from noticedesk.core.cases.changes import TEMPLATE
from noticedesk.core.cases.masking import masked
from noticedesk.core.cases.merchants import processor_of
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.states import State, is_refused
from noticedesk.core.cases.summaries import EvidenceSummary, VersionSummary
from noticedesk.core.cases.version import Origin
from noticedesk.core.catalog import DEBITS, NOTICE_FIELDS, RETURNS, UNAUTHORIZED_CODES, Field
from noticedesk.core.ledger.checking import LedgerSource
from noticedesk.core.reasons import Reason
from noticedesk.core.return_rates import ReturnRate, return_rates
from noticedesk.core.values import Money, ReturnCode
from noticedesk.services.access import require
from noticedesk.services.desk import Desk
from noticedesk.services.incoming.repeats import IS_COUNTED
from noticedesk.services.periods import Period
from noticedesk.services.review import records
from noticedesk.store.audit import Action
from noticedesk.store.tables import AuditEntry, Case, StoredVersion
from noticedesk.store.transaction import Transaction

_UNSETTLED, _REMINDER, _REFUSED, _UNKNOWN = "unsettled", "reminder", "refused", "unknown"
_CORRECTED_PARTS = frozenset({TEMPLATE, *NOTICE_FIELDS})


@dataclass(frozen=True)
class Share:
    uncorrected: int
    payments: int

    @property
    def percent(self) -> float:
        return round(100 * self.uncorrected / self.payments, 1)


@dataclass(frozen=True)
class RepeatedReturns:
    merchant: str
    returns: int
    amount: Money
    latest_case: int


@dataclass(frozen=True)
class Report:
    period: Period
    cases: int
    sent: int
    by_day: Counter[date]
    by_kind: Counter[str]
    kind_titles: dict[str, str]
    by_code: Counter[str]
    by_processor: Counter[str]
    median_wait: timedelta | None
    ninetieth_wait: timedelta | None
    uncorrected: dict[str, Share]  # By processor.
    repeated: list[RepeatedReturns]
    rates: list[ReturnRate]
    about_rates: str  # Where the number of debits is from, or why there is none.


@dataclass(frozen=True, slots=True)
class _Payment:
    """A case that is a proven sender's notice."""

    case_id: int
    kind: str  # Empty while it is not settled.
    own_kind: str
    title: str
    code: str
    cents: int
    processor: str
    merchant: str
    is_uncorrected: bool
    is_counted: bool  # Neither a duplicate, nor replaced by a correction.

    @property
    def rule_code(self) -> str:
        return ReturnCode(self.code).code if self.code else ""


def report_of(desk: Desk, person: Person, period: Period) -> Report:
    require(desk, person, Right.READ)
    source, is_within = records.consult(desk, quickly=True), Case.opened_at.between(*period.bounds)
    with desk.store.reading() as tx:
        by_day = Counter(map(period.day_of, tx.all(select(Case.opened_at).where(is_within))))
        reminders = len(tx.all(select(Case.id).where(is_within, Case.is_scheduled_reminder)))
        payments = list(_payments(tx, is_within & ~Case.is_scheduled_reminder))
        sent, waits = _letters(tx, period)
    by_kind = Counter(each.own_kind or each.kind or _UNSETTLED for each in payments)
    by_kind[_REMINDER], by_kind[_REFUSED] = reminders, by_day.total() - reminders - len(payments)
    by_processor = Counter(each.processor for each in payments)
    uncorrected = Counter(each.processor for each in payments if each.is_uncorrected)
    returns = [each for each in payments if each.is_counted and (each.code or each.kind in RETURNS)]
    of_debits = Counter(each.rule_code for each in returns if each.kind in DEBITS or each.code in UNAUTHORIZED_CODES)
    debits, about_rates = _debits(source, period, of_debits.total())
    return Report(
        period=period,
        cases=by_day.total(),
        sent=sent,
        by_day=by_day,
        by_kind=+by_kind,
        kind_titles={each.own_kind or each.kind: each.title for each in payments}
        | {
            _UNSETTLED: "Letter not chosen yet",
            _REMINDER: "Reminder before a deadline",
            _REFUSED: "Refused, or not read yet",
        },
        by_code=Counter(each.code for each in payments if each.code),
        by_processor=by_processor,
        median_wait=timedelta(seconds=median(waits)) if waits else None,
        ninetieth_wait=timedelta(seconds=waits[ceil(len(waits) * 9 / 10) - 1]) if waits else None,
        uncorrected={name: Share(uncorrected[name], count) for name, count in by_processor.most_common()},
        repeated=_repeated(returns),
        rates=return_rates(of_debits, debits),
        about_rates=about_rates,
    )


def _payments(tx: Transaction, is_within: ColumnElement[bool]) -> Iterator[_Payment]:
    edits = select(StoredVersion.case_id, StoredVersion.asked_for).join(Case).where(is_within, Case.version > 1)
    edited = {number for number, parts in tx.session.execute(edits) if _CORRECTED_PARTS & set(parts.split(","))}
    columns = Case.id, Case.version, Case.reason, IS_COUNTED, StoredVersion.sealed_content, Case.sealed_evidence
    query = select(*columns).select_from(Case).join(StoredVersion)
    query = query.where(is_within, StoredVersion.number == Case.version, Case.is_trusted, Case.state != State.RECEIVED)
    rows = tx.session.execute(query.execution_options(yield_per=500))
    for case_id, number, reason, is_counted, sealed_version, sealed_evidence in rows:
        if not is_refused(reason, is_trusted=True):
            version = StoredVersion.summary.opened(tx.key, (tx.desk_id, case_id, number), sealed_version)
            evidence = EvidenceSummary()  # It may have been purged.
            if sealed_evidence:
                evidence = Case.evidence_summary.opened(tx.key, (tx.desk_id, case_id), sealed_evidence) or evidence
            yield _payment(
                case_id, reason, version, evidence, was_edited=case_id in edited, is_counted=bool(is_counted)
            )


def _payment(
    case_id: int,
    reason: Reason | None,
    version: VersionSummary,
    evidence: EvidenceSummary,
    *,
    was_edited: bool,
    is_counted: bool,
) -> _Payment:
    template, facts = version.template, version.facts
    own = template.own_kind if template else None
    was_helped = was_edited or version.chosen_by or any(fact.origin == Origin.PERSON for fact in facts.values())
    # These say nothing against how the notice was read.
    is_drafted = version.letter is not None and reason in (None, Reason.CATEGORY_CLOSED, Reason.GUARD)
    return _Payment(
        case_id=case_id,
        kind=template.kind if template else "",
        own_kind=own.name if own else "",
        title=own.title if own else titles.KINDS[template.kind] if template else "",
        code=facts[Field.RETURN_CODE].value if Field.RETURN_CODE in facts else "",
        cents=Money.parse(facts[Field.AMOUNT].value).cents if Field.AMOUNT in facts else 0,
        processor=processor_of(evidence.sender) or _UNKNOWN,
        merchant=evidence.merchant.text if evidence.merchant else "",
        is_uncorrected=is_drafted and not was_helped,
        is_counted=is_counted,
    )


def _letters(tx: Transaction, period: Period) -> tuple[int, Sequence[float]]:
    """How many went in the period, and for those that answered a notice the seconds since it came, shortest first."""
    of_a_notice = Case.desk_id == AuditEntry.desk_id, Case.id == AuditEntry.case_id, ~Case.is_scheduled_reminder
    opened_at = select(Case.opened_at).where(*of_a_notice).scalar_subquery()
    query = select(AuditEntry.at, opened_at).where(AuditEntry.action == Action.SENT, period.entries)
    sent = tx.session.execute(query).all()
    return len(sent), sorted((at - since).total_seconds() for at, since in sent if since)


def _repeated(returns: Iterable[_Payment]) -> list[RepeatedReturns]:
    by_name = defaultdict(list)
    for each in sorted(returns, key=lambda each: -each.case_id):
        by_name[bare_name(each.merchant)].append(each)
    repeated = [
        RepeatedReturns(masked(own[0].merchant)[0], len(own), Money(sum(each.cents for each in own)), own[0].case_id)
        for name, own in by_name.items()
        if name and len(own) > 1
    ]
    return sorted(repeated, key=lambda each: (-each.returns, -each.amount.cents))


def _debits(source: LedgerSource | None, period: Period, returned: int) -> tuple[int | None, str]:
    counts_only = "These are counts only. A rate needs the number of debits, and"
    if source is None:
        return None, f"{counts_only} this desk has no records to give it."
    if source.ledger is None:
        return None, f"{counts_only} the {source.name} cannot be read."
    debits = source.ledger.debits_between(period.first, period.last)
    if not debits:
        return None, f"{counts_only} no row of the {source.name} has a debit's type and a date in this period."
    if debits < returned:
        return None, f"{counts_only} the {source.name} cannot have them all: it has fewer than came back."
    return debits, (
        f"The {source.name} has {debits:,} customer payments and merchant debits in this period. "
        "The rates are too low if those include card payments, and too high if some debits are missing."
    )
