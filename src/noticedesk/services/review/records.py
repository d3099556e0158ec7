"""Consulting a desk's records. Never inside a transaction, as that may be a network call."""

from noticedesk.core.cases.composing import composed
from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.variants import with_current_template
from noticedesk.core.cases.version import Version
from noticedesk.core.ledger.checking import LedgerComparison, LedgerSource
from noticedesk.core.ledger.supplying import with_details, with_language
from noticedesk.core.pipeline import Pipeline
from noticedesk.ports import UnreachableError
from noticedesk.services.desk import Desk
from noticedesk.store import health


def consult(desk: Desk, *, quickly: bool = False) -> LedgerSource | None:
    """None when the desk has no records.

    `quickly` is for a person who waits. It may give the copy before the current one, which `delivery` makes up for.
    """
    if desk.records is None:
        return None
    try:
        ledger, problem = (desk.records.read_quickly() if quickly else desk.records.read()).ledger, None
    except UnreachableError as error:
        ledger, problem = None, str(error)
    if problem or not quickly:  # An earlier copy does not show that the records are well again.
        health.report(desk.store, "records", problem)
    return LedgerSource(desk.records.name, ledger)


def with_letter(
    version: Version, evidence: Evidence, pipeline: Pipeline, source: LedgerSource | None, *, may_greet: bool
) -> Version:
    """The version with its letter, what the records supply to it, and what they say of it."""
    if source:
        version = with_language(LedgerComparison(source, version, evidence))
    version = with_current_template(version, pipeline.registry, evidence.sender)
    if source:
        version = with_details(LedgerComparison(source, version, evidence), pipeline.guard, may_greet=may_greet)
    return checked_against(source, composed(version, pipeline.guard, evidence.denylist), evidence)


def checked_against(source: LedgerSource | None, version: Version, evidence: Evidence) -> Version:
    check = LedgerComparison(source, version, evidence).check() if source else None
    return version.model_copy(update={"check": check})
