"""Signing a letter with the name of whoever sends it."""

from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.people import Person
from noticedesk.core.cases.signatures import signature_of, signed
from noticedesk.core.cases.version import Version
from noticedesk.core.pipeline import Pipeline
from noticedesk.services.desk import Desk


def signed_by(desk: Desk, person: Person, version: Version, evidence: Evidence, pipeline: Pipeline) -> Version:
    """The page shows this, and the approval stores it."""
    signature = signature_of(person.name, desk.settings.signatures)
    return signed(version, person.name, signature, pipeline.guard, evidence.denylist)
