"""The desk's own denylist."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from noticedesk.services.access import ForbiddenError, RejectedError
from noticedesk.services.compliance import denylist
from noticedesk.settings import SettingsError
from noticedesk.web.rendering import redirect, render, status_of
from noticedesk.web.visitor import AtDesk, Form, Visitor

router = APIRouter(prefix="/desks/{desk_name}/denylist")


@router.get("")
def show(visitor: AtDesk, stopped: Annotated[int, Query(ge=0)] = 0) -> Response:
    return _page(visitor, stopped=stopped)


@router.post("")
def add(visitor: AtDesk, form: Form) -> Response:
    is_confirmed = form["confirmed"] == form["term"]  # Not if another term was typed after the warning.
    try:
        stopped = denylist.add(visitor.desk, visitor.person, form["term"], despite_templates=is_confirmed)
    except denylist.InTemplatesError as warning:
        return _page(visitor, typed=form, warning=str(warning))
    except ForbiddenError:
        raise
    except RejectedError as error:
        return _page(visitor, status_of(error), typed=form, error=error)
    except SettingsError:
        unread = "The templates cannot be read just now, so they could not be checked for this term."
        return _page(visitor, typed=form, warning=unread)
    return redirect(visitor.path("/denylist"), "term_added", stopped=len(stopped))


@router.post("/{entry:int}/remove")
def remove(visitor: AtDesk, entry: int) -> Response:
    try:
        denylist.remove(visitor.desk, visitor.person, entry)
    except ForbiddenError:
        raise
    except RejectedError as error:
        return _page(visitor, status_of(error), error=error)
    return redirect(visitor.path("/denylist"), "term_removed")


def _page(visitor: Visitor, status: int = 200, **more: Any) -> Response:
    terms = denylist.terms(visitor.desk, visitor.person)
    context = {"terms": terms, "longest": denylist.LONGEST_TERM, "warning": None, "stopped": 0}
    return render(visitor.request, "denylist.html", status, **context | more)
