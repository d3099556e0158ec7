"""Changes that are typed but not saved: showing them, and saving them on the way to a send or a release."""

import hashlib
from dataclasses import dataclass, replace

from noticedesk.core.cases.changes import changes_between
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.states import EDITABLE, UNSENT, State
from noticedesk.core.cases.version import Version
from noticedesk.services.access import RejectedError, SeenCase, StaleError, acting, require
from noticedesk.services.desk import Desk
from noticedesk.services.queries.case_views import CaseView
from noticedesk.services.review import editing, records
from noticedesk.services.review.editing import Edit
from noticedesk.store.cases import version_of

_SAVED = "Your changes are saved, and nothing more was done."


@dataclass(frozen=True)
class Preview:
    version: Version | None  # None when the changes make no letter that could be shown.
    problem: RejectedError | None = None  # Why they could not be saved as they are.


def preview(desk: Desk, person: Person, view: CaseView, change: Edit) -> Preview | None:
    """What saving would make of the letter. None when the case has these changes already."""
    require(desk, person, Right.REVIEW)
    if view.case.state not in EDITABLE:
        return Preview(None)
    pipeline, source = desk.with_denylist(desk.pipeline()), records.consult(desk, quickly=True)

    def edited(change: Edit) -> Version:
        return editing.edited(view.version, change, person, pipeline, view.evidence, source)

    try:
        version = edited(change)
    except RejectedError as problem:
        if problem.field != "source":
            return Preview(None, problem)
        # The letter follows a typed value even before its source is given.
        without_source = preview(desk, person, view, replace(change, source="not said yet"))
        return without_source and Preview(without_source.version, without_source.problem or problem)
    return Preview(version) if changes_between(view.version, version, set()) else None


def digest_of(version: Version) -> str:
    """The page posts this back, to prove which letter it showed."""
    return hashlib.sha256(version.letter.text.encode()).hexdigest() if version.letter else "none"


def save_as_shown(
    desk: Desk, person: Person, seen: SeenCase, change: Edit | None, shown: str, state: State
) -> SeenCase:
    """Saves the change, and gives the case to go on with if it is in `state` and has the letter that was `shown`.

    A form with no `shown` has seen only the letter as it was saved before.
    """
    if change is None and not shown:
        return seen
    with acting(desk, person, seen, Right.REVIEW, {state}) as (tx, case):
        before = digest_of(version_of(tx, case))
    if change:
        seen = editing.edit(desk, person, seen, change)
    with acting(desk, person, seen, Right.REVIEW, UNSENT) as (tx, case):
        if case.state is State.NEEDS_SUPERVISOR and state is State.READY:
            raise StaleError(f"{_SAVED} The letter is sensitive, so a supervisor has to release it as it now stands.")
        if case.state is not state:
            raise StaleError(f"{_SAVED} {case.explanation or 'Someone has to review the case first.'}")
        if digest_of(version_of(tx, case)) != (shown or before):
            saved = _SAVED if change else "Nothing was done."
            raise StaleError(f"{saved} The page had not shown you this letter. Read it, then press the button again.")
    return seen
