"""What the buttons of the case page do. Whatever the result, the next page keeps what was typed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Response

from noticedesk.core.cases.people import Right
from noticedesk.core.cases.states import State
from noticedesk.services.access import ForbiddenError, NotFoundError, RejectedError, SeenCase, require
from noticedesk.services.compliance import spot_checks
from noticedesk.services.incoming import refetching
from noticedesk.services.review import actions, answering, approving, correcting, editing, rechecking, unsaved
from noticedesk.services.review.confirmations import Confirmation, UnconfirmedError
from noticedesk.settings import SettingsError
from noticedesk.web import wording
from noticedesk.web.case_form import CaseForm
from noticedesk.web.pages.case import case_page
from noticedesk.web.pages.together import to_the_next_letter
from noticedesk.web.rendering import redirect, status_of
from noticedesk.web.visitor import AtDesk, Form, PostedForm, Visitor

router = APIRouter(prefix="/desks/{desk_name}/cases/{case_id:int}")

CaseAction = Callable[[Visitor, SeenCase, PostedForm], None]
_OWN_PAGES = {"override": "case/override.html", "overrule": "case/overrule.html"}


def _without_input(service: Callable[..., None]) -> CaseAction:
    return lambda visitor, seen, form: service(visitor.desk, visitor.person, seen)


@dataclass(frozen=True)
class _WithComment:
    service: Callable[..., None]
    field: str = "comment"

    def __call__(self, visitor: Visitor, seen: SeenCase, form: PostedForm) -> None:
        self.service(visitor.desk, visitor.person, seen, form[self.field])


def _edit(visitor: Visitor, seen: SeenCase, form: PostedForm) -> None:
    typed = CaseForm(form)
    saved = editing.edit(visitor.desk, visitor.person, seen, typed.edit)
    if saved == seen and typed.is_from_the_page and not typed.changes:
        raise RejectedError("Nothing new was typed or chosen, so nothing was saved.")


def _as_shown(visitor: Visitor, seen: SeenCase, form: PostedForm, state: State) -> SeenCase:
    typed = CaseForm(form)
    change = typed.edit if typed.changes else None
    return unsaved.save_as_shown(visitor.desk, visitor.person, seen, change, form["shown"], state)


def _send(visitor: Visitor, seen: SeenCase, form: PostedForm) -> None:
    approving.check_bcc_was_shown(visitor.desk, form.get("bcc"))
    if CaseForm(form).changes:  # A refused address is said at once, and saves nothing.
        approving.try_recipient(visitor.desk, visitor.person, seen.case_id, form["recipient"])
    seen = _as_shown(visitor, seen, form, State.READY)
    confirmation = Confirmation(",".join(form.all("confirmed")), form["comment"])
    approving.approve(visitor.desk, visitor.person, seen, form["recipient"], confirmation)


def _release(visitor: Visitor, seen: SeenCase, form: PostedForm) -> None:
    require(visitor.desk, visitor.person, Right.SUPERVISE)
    actions.release(visitor.desk, visitor.person, _as_shown(visitor, seen, form, State.NEEDS_SUPERVISOR))


def _close(visitor: Visitor, seen: SeenCase, form: PostedForm) -> None:
    """On a page that has a `comment` for another button, its reason is named `reason`."""
    field = "comment" if form.get("reason") is None else "reason"
    try:
        actions.close(visitor.desk, visitor.person, seen, form[field])
    except RejectedError as error:
        error.field = error.field and field
        raise


def _check_senders(visitor: Visitor, seen: SeenCase, form: PostedForm) -> None:
    rechecking.recheck_senders(visitor.desk, visitor.person)


def _decide(visitor: Visitor, seen: SeenCase, form: PostedForm) -> None:
    actions.decide_unknown(visitor.desk, visitor.person, seen, was_sent=form["sent"] != "no", how=form["comment"])


def _comment_field_of(action: CaseAction) -> str:
    """The input whose text the action has recorded, if any."""
    if isinstance(action, _WithComment):
        return action.field
    return "comment" if action is _decide else ""


def _correction(visitor: Visitor, seen: SeenCase, form: PostedForm) -> None:
    correcting.set_correction(visitor.desk, visitor.person, seen, is_correction=form["corrects"] == "yes")


# By the last part of the path: what is done, and what the next page says about it.
ACTIONS: dict[str, tuple[CaseAction, str | None]] = {
    "send": (_send, None),
    "undo": (_without_input(approving.undo), "undone"),
    "edit": (_edit, "saved"),
    "override": (_WithComment(editing.waive), "overridden"),
    "overrule": (_WithComment(editing.overrule), "overridden"),
    "accept": (_without_input(actions.accept), None),
    "correction": (_correction, "saved"),
    "release": (_release, "released"),
    "vouch": (_WithComment(actions.vouch), None),
    "fetch-again": (_without_input(refetching.fetch_again), "fetched"),
    "check-senders": (_check_senders, "rechecked"),
    "check-records": (_without_input(editing.check_records), "records_read"),
    "is-a-notice": (_without_input(actions.mark_as_notice), None),
    "step-in": (_without_input(actions.step_in), None),
    "hand-back": (_WithComment(actions.hand_back, "hole"), None),
    "close": (_close, "closed"),
    "reopen": (_without_input(actions.reopen), None),
    "decide": (_decide, "saved"),
    "reply-read": (_WithComment(answering.mark_read, "outcome"), "reply_read"),
    "stop-waiting": (_WithComment(answering.stop_waiting, "outcome"), "wait_ended"),
    "resolve-fault": (_WithComment(spot_checks.resolve_fault, "remedy"), "fault_resolved"),
    "recovery-note": (_WithComment(actions.add_recovery_note), "noted"),
}


@router.post("/check-recipient")
def check_recipient(visitor: AtDesk, case_id: int, form: Form) -> dict[str, str | None]:
    """For the page's script, so that the reason beside the field is the server's own."""
    try:
        return {"remark": approving.try_recipient(visitor.desk, visitor.person, case_id, form["recipient"])}
    except RejectedError as error:
        if error.field is None:
            raise
        return {"problem": str(error)}


@router.post("/check-text")
def check_text(visitor: AtDesk, case_id: int, form: Form) -> Response:
    def show() -> Response:
        tried = editing.try_text(visitor.desk, visitor.person, case_id, form["greeting"], form["note"])
        return case_page(visitor, case_id, form=CaseForm(form), tried=tried)

    return _or_show_error(show, visitor, case_id, CaseForm(form), "check-text")


@router.post("/preview")
def preview(visitor: AtDesk, case_id: int, form: Form) -> Response:
    """One of the case's pages, with what has been typed. It saves nothing."""
    require(visitor.desk, visitor.person, Right.REVIEW)
    return case_page(visitor, case_id, _OWN_PAGES.get(form["page"], "case.html"), form=CaseForm(form))


@router.post("/{name}")
def act(visitor: AtDesk, case_id: int, name: str, form: Form) -> Response:
    if name not in ACTIONS:
        raise NotFoundError("There is no such page.")
    (action, done), typed = ACTIONS[name], CaseForm(form)

    def attempt() -> Response:
        action(visitor, typed.seen(case_id), form)
        if name == "send":
            return to_the_next_letter(visitor)
        rest = typed.without(_comment_field_of(action))
        is_unsaved = form["recipient"] or rest.has_comments or (typed.changes and name not in ("edit", "release"))
        if typed.is_from_the_page and is_unsaved and name != "close":
            # A redirect could keep it only in its URL, and then any link could fill in a recipient.
            return case_page(visitor, case_id, form=rest, done=wording.DONE.get(done or ""))
        return redirect(visitor.path(f"/cases/{case_id}"), done)

    return _or_show_error(attempt, visitor, case_id, typed, name)


def _or_show_error(
    attempt: Callable[[], Response], visitor: Visitor, case_id: int, form: CaseForm, name: str
) -> Response:
    def page(template: str, status: int, **more: Any) -> Response:
        return case_page(visitor, case_id, template, status, form=form, **more)

    try:
        return attempt()
    except (ForbiddenError, NotFoundError):
        raise
    except SettingsError:  # The page's own banner gives the cause.
        return page("case.html", 503, error=RejectedError("Drafting and sending are off, so nothing was done."))
    except UnconfirmedError as asked:
        return page(
            "case/confirm.html", 422 if asked.field else 200, error=asked.field and asked, concerns=asked.concerns
        )
    except RejectedError as error:
        return page(_OWN_PAGES.get(name, "case.html") if error.field else "case.html", status_of(error), error=error)
