"""The pages that act on several cases at once: one letter for one merchant, and releasing sensitive letters."""

from dataclasses import replace
from typing import Any

import regex
from fastapi import APIRouter, Response

from noticedesk.core.cases.people import Right
from noticedesk.core.cases.pointing import NoticeText
from noticedesk.core.cases.states import Lane, State
from noticedesk.services.access import ForbiddenError, NotFoundError, RejectedError, SeenCase, require
from noticedesk.services.queries import case_detail, groups, queue
from noticedesk.services.queries.case_views import CaseView
from noticedesk.services.review import actions, approving, grouping
from noticedesk.services.review.confirmations import Concern, Confirmation, UnconfirmedError
from noticedesk.web.case_form import CaseForm
from noticedesk.web.pages.case import case_page, evidence_fields_of
from noticedesk.web.rendering import redirect, render, status_of
from noticedesk.web.visitor import AtDesk, Form, PostedForm, Visitor

router = APIRouter(prefix="/desks/{desk_name}")


def to_the_next_letter(visitor: Visitor) -> Response:
    """After a send: the next ready case, with its merchant's others if there are any."""
    if (following := queue.next_ready(visitor.desk, visitor.person)) is None:
        return redirect(visitor.path())
    has_others = len(groups.group_of(visitor.desk, visitor.person, following)) > 1
    return redirect(visitor.path(f"/cases/{following}{'/together' if has_others else ''}"))


@router.get("/cases/{case_id:int}/together")
def show_group(visitor: AtDesk, case_id: int) -> Response:
    return _group_page(visitor, case_id)


@router.post("/cases/{case_id:int}/together/preview")
def preview_group(visitor: AtDesk, case_id: int, form: Form) -> Response:
    return _group_page(visitor, case_id, form)


@router.post("/cases/{case_id:int}/together")
def send_group(visitor: AtDesk, case_id: int, form: Form) -> Response:
    alike = _ticked(form, "like")
    cases = [*_ticked(form, "case"), *alike]
    choice = grouping.Choice(case_id, cases, form["shown"], frozenset(seen.case_id for seen in alike))
    confirmation = Confirmation(form["confirmed"], form["comment"])
    try:
        approving.check_bcc_was_shown(visitor.desk, form.get("bcc"))
        grouping.approve_together(visitor.desk, visitor.person, choice, form["recipient"], confirmation)
    except (ForbiddenError, NotFoundError):
        raise
    except UnconfirmedError as asked:
        status, error = (422, asked) if asked.field else (200, None)
        return _group_page(visitor, case_id, form, status, error, asked.concerns)
    except RejectedError as error:
        return _group_page(visitor, case_id, form, status_of(error), error)
    return to_the_next_letter(visitor)


@router.get("/release")
def show_sensitive(visitor: AtDesk) -> Response:
    return _release_page(visitor)


@router.post("/release")
def release_several(visitor: AtDesk, form: Form) -> Response:
    ticked = _ticked(form, "case")
    try:
        actions.release_several(visitor.desk, visitor.person, ticked)
    except (ForbiddenError, NotFoundError):
        raise
    except RejectedError as error:
        return _release_page(visitor, status_of(error), error=error, ticked=ticked)
    return redirect(visitor.path("/release"), "released_several")


def _ticked(form: PostedForm, name: str) -> list[SeenCase]:
    """Each box holds a case's number and the revision that was shown."""
    found = [regex.fullmatch(r"([0-9]{1,9}):([0-9]{1,9})", value) for value in form.all(name)]
    return [SeenCase(int(box[1]), int(box[2])) for box in found if box]


def _group_page(
    visitor: Visitor,
    case_id: int,
    form: PostedForm | None = None,
    status: int = 200,
    error: RejectedError | None = None,
    concerns: list[Concern] | None = None,
) -> Response:
    require(visitor.desk, visitor.person, Right.REVIEW)
    desk, members = visitor.desk, groups.group_of(visitor.desk, visitor.person, case_id)
    if form is None and len(members) < 2:
        return redirect(visitor.path(f"/cases/{case_id}"))
    if form and not members:
        return case_page(visitor, case_id, status=status, form=CaseForm(form), error=error)
    if form:
        boxes = {(name, seen.case_id) for name in ("case", "like") for seen in _ticked(form, name)}
        chosen = [one for one in members if ("like" if one.needs_a_tick else "case", one.view.case.id) in boxes]
    else:
        chosen = [one for one in members if not one.needs_a_tick]
    pipeline = desk.with_denylist(desk.pipeline())
    sections = [groups.section_of(one.view) for one in chosen]
    context = {
        "here": visitor.path(f"/cases/{case_id}/together"),
        "members": members,
        "chosen": [one.view.case.id for one in chosen],
        "entries": _entries(visitor, [one.view for one in members]),
        "whole": grouping.whole_of(desk, visitor.person, sections, pipeline.guard) if sections else None,
        "logo": pipeline.registry.logo,
        "recipient": form["recipient"] if form else "",
        "comment": form["comment"] if form else "",
        "concerns": _by_wording(concerns or []),
        "confirmed": ",".join(concern.name for concern in concerns or []),
    }
    return render(visitor.request, "together/letter.html", status, error=error, **context)


def _by_wording(concerns: list[Concern]) -> list[tuple[Concern, list[str]]]:
    """Each with its cases' numbers, so that what is said of the address is said once."""
    numbers: dict[Concern, list[str]] = {}
    for concern in concerns:
        numbers.setdefault(replace(concern, name=""), []).append(concern.name.partition(":")[0])
    return list(numbers.items())


def _release_page(visitor: Visitor, status: int = 200, **more: Any) -> Response:
    require(visitor.desk, visitor.person, Right.SUPERVISE)
    waiting = queue.state_page(visitor.desk, visitor.person, Lane.SUPERVISOR, State.NEEDS_SUPERVISOR)
    context = {
        "entries": _entries(visitor, waiting.views),
        "has_more": waiting.has_more,
        "logo": visitor.logo(),
        "ticked": [],
    }
    return render(visitor.request, "together/release.html", status, **context | more)


def _entries(visitor: Visitor, views: list[CaseView]) -> list[dict[str, Any]]:
    """For each, what the case page's evidence needs."""
    return [
        {
            "detail": brief,
            "view": view,
            "seen": SeenCase(view.case.id, view.case.revision),
            "evidence_fields": evidence_fields_of(view),
            "notice_text": NoticeText(view.evidence),
        }
        for view, brief in zip(views, case_detail.open_briefs(visitor.desk, visitor.person, views), strict=True)
    ]
