"""Assigning, commenting and snoozing, from the case page."""

from collections.abc import Callable
from functools import partial

from fastapi import APIRouter, Response

from noticedesk.services.access import ForbiddenError, NotFoundError, RejectedError
from noticedesk.services.review import teamwork
from noticedesk.web.case_form import CaseForm
from noticedesk.web.pages.case import case_page
from noticedesk.web.rendering import redirect, status_of
from noticedesk.web.visitor import AtDesk, Form, PostedForm, Visitor

router = APIRouter(prefix="/desks/{desk_name}/cases/{case_id:int}/team")


@router.post("/assign")
def assign(visitor: AtDesk, case_id: int, form: Form) -> Response:
    action = partial(teamwork.assign, visitor.desk, visitor.person, CaseForm(form).seen(case_id), form["assignee"])
    return _attempt(action, visitor, case_id, form, "saved")


@router.post("/comment")
def comment(visitor: AtDesk, case_id: int, form: Form) -> Response:
    action = partial(teamwork.comment, visitor.desk, visitor.person, case_id, form["text"])
    return _attempt(action, visitor, case_id, form, "commented")


@router.post("/snooze")
def snooze(visitor: AtDesk, case_id: int, form: Form) -> Response:
    action = partial(teamwork.snooze, visitor.desk, visitor.person, CaseForm(form).seen(case_id), form["until"])
    return _attempt(action, visitor, case_id, form, None)


@router.post("/wake")
def wake(visitor: AtDesk, case_id: int, form: Form) -> Response:
    action = partial(teamwork.wake, visitor.desk, visitor.person, CaseForm(form).seen(case_id))
    return _attempt(action, visitor, case_id, form, "woken")


def _attempt(
    action: Callable[[], None], visitor: Visitor, case_id: int, form: PostedForm, done: str | None
) -> Response:
    try:
        action()
    except (ForbiddenError, NotFoundError):
        raise
    except RejectedError as error:
        return case_page(visitor, case_id, status=status_of(error), error=error, typed=form)
    return redirect(visitor.path(f"/cases/{case_id}"), done)
