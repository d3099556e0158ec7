"""Each sender's categories, fixtures and profile, as the Categories page shows them."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

from sqlalchemy import select

from noticedesk.core.cases.people import Person, Right
from noticedesk.core.event import source_of
from noticedesk.core.fixture import Fixture
from noticedesk.core.gate import Category
from noticedesk.core.proposers.profile.proposing import DRIFTED
from noticedesk.core.proposers.profile.summary import ProfileSummary
from noticedesk.services.access import require
from noticedesk.services.desk import Desk
from noticedesk.store.audit import Action, details_of
from noticedesk.store.tables import AuditEntry, Case

_LATEST_CASES = 200  # are searched for a drifted layout


@dataclass(frozen=True)
class SenderCategories:
    address: str | None
    is_listed: bool
    categories: list[Category]
    fixtures: list[Fixture]
    profile: ProfileSummary | None
    drifted: list[int]  # Cases since its last fixture was made whose layout is unlike its fixtures, newest first.


def senders(desk: Desk, person: Person) -> list[SenderCategories]:
    require(desk, person, Right.READ)
    gate = desk.gate()
    profiles, drifted = gate.pipeline.profiles, _drifted(desk)
    return [
        SenderCategories(
            sender,
            gate.pipeline.trust.has_categories(sender),
            list(categories),
            fixtures := profiles.fixtures_of(sender),
            profiles.summary(sender) if sender and fixtures and not source_of(sender) else None,
            drifted[sender] if fixtures else [],
        )
        for sender, categories in groupby(gate.categories(), lambda category: category.sender)
    ]


def _drifted(desk: Desk) -> dict[str | None, list[int]]:
    sender_of = {fixture.name: fixture.sender for fixture in desk.pipeline().profiles.fixtures}
    drifted = defaultdict(list)
    with desk.store.reading() as tx:
        added = tx.all(select(AuditEntry).where(AuditEntry.action == Action.FIXTURE_ADDED).order_by(AuditEntry.number))
        taught_at = {sender_of.get(str(details_of(entry).get("fixture"))): entry.at for entry in added}
        for case in tx.all(select(Case).where(Case.is_trusted).order_by(Case.id.desc()).limit(_LATEST_CASES)):
            evidence = case.evidence
            if (
                evidence
                and DRIFTED in evidence.remarks
                and case.opened_at >= taught_at.get(evidence.sender, case.opened_at)
            ):
                drifted[evidence.sender].append(case.id)
    return drifted
