"""The desk's own denylist. It is what the audit says was added and not removed, so no term can change unrecorded."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from noticedesk.core.pipeline import Pipeline
from noticedesk.secret_key import BrokenSealError
from noticedesk.store.audit import Action, details_of
from noticedesk.store.tables import AuditEntry, Comment
from noticedesk.store.transaction import Transaction

_CHANGES = (
    select(AuditEntry, Comment)
    .join(Comment, Comment.entry == AuditEntry.number)
    .where(AuditEntry.action.in_([Action.TERM_ADDED, Action.TERM_REMOVED]))
)


@dataclass(frozen=True)
class DeskTerm:
    entry: int  # The audit's entry that added it.
    text: str
    added_by: str
    added_at: datetime


def terms_of(tx: Transaction) -> list[DeskTerm]:
    """Oldest first."""
    terms: dict[object, DeskTerm] = {}
    # Sorted here: asked for that order, SQLite reads the whole audit.
    for entry, comment in sorted(tx.session.execute(_CHANGES), key=lambda row: row[0].number):
        if entry.action == Action.TERM_REMOVED:
            terms.pop(details_of(entry).get("added_in"), None)
        else:
            with suppress(BrokenSealError):  # The audit's check reports it.
                terms[entry.number] = DeskTerm(entry.number, comment.text, entry.actor, entry.at)
    return list(terms.values())


def with_denylist(tx: Transaction, pipeline: Pipeline) -> Pipeline:
    """For the letters of cases. Fixtures are judged without, as a term says nothing of how well a notice is read."""
    return pipeline.with_desk_terms(term.text for term in terms_of(tx))
