"""The Spot check page. It is one form, so that a verdict on one letter keeps what was typed about the others."""

from functools import partial

from fastapi import APIRouter, Response

from noticedesk.services.access import ForbiddenError, NotFoundError, RejectedError
from noticedesk.services.compliance import spot_checks
from noticedesk.services.periods import Period
from noticedesk.web import wording
from noticedesk.web.interrupted import interrupted_forms
from noticedesk.web.periods import for_period, period_page
from noticedesk.web.rendering import redirect
from noticedesk.web.visitor import AtDesk, Form, PostedForm, Visitor

router = APIRouter(prefix="/desks/{desk_name}/compliance/spot-check")
_COMMENT = "comment-"


@router.get("")
def show(visitor: AtDesk, first: str = "", last: str = "") -> Response:
    if (form := interrupted_forms(visitor.request).take(visitor.request)) is None:
        return for_period(partial(_page, comments={}), visitor, first, last)
    refusal = RejectedError("Your comments are back on this page. Check them, and press the button again.")
    return for_period(partial(_page, comments=_comments(form), refusal=refusal), visitor, first, last)


@router.post("/{case_id:int}")
def record_check(visitor: AtDesk, case_id: int, form: Form, first: str = "", last: str = "") -> Response:
    own, is_sound = f"{_COMMENT}{case_id}", form["verdict"] == "sound"
    comments = _comments(form)
    comment = comments.pop(own, form["comment"])
    try:
        spot_checks.record_check(visitor.desk, visitor.person, case_id, is_sound=is_sound, comment=comment)
    except (ForbiddenError, NotFoundError):
        raise
    except RejectedError as error:
        refusal = RejectedError(str(error), error.field and own)
        return for_period(partial(_page, comments=comments | {own: comment}, refusal=refusal), visitor, first, last)
    done = "checked" if is_sound else "fault_found"
    if comments:  # A redirect would lose them.
        return for_period(partial(_page, comments=comments, done=done), visitor, first, last)
    return redirect(visitor.path("/compliance/spot-check"), done, first=first, last=last)


def _comments(form: PostedForm) -> dict[str, str]:
    return {name: form[name] for name in form.data if name.startswith(_COMMENT) and form[name].strip()}


def _page(
    visitor: Visitor,
    period: Period,
    error: RejectedError | None,
    comments: dict[str, str],
    refusal: RejectedError | None = None,
    done: str | None = None,
) -> Response:
    sample = spot_checks.sample(visitor.desk, visitor.person, period)
    shown = {f"{_COMMENT}{letter.view.case.id}" for letter in sample.letters}
    if refusal and refusal.field not in shown:
        refusal.field = None
    return period_page(visitor, "compliance/spot_check.html", period, refusal or error)(
        sample=sample,
        logo=visitor.logo(),
        comments=comments,
        # Their letters have left the sample meanwhile, as when a colleague checked them.
        left_over={name.removeprefix(_COMMENT): text for name, text in comments.items() if text and name not in shown},
        checks=spot_checks.latest_checks(visitor.desk, visitor.person),
        path=visitor.path("/compliance/spot-check"),
        **({"done": wording.DONE[done]} if done else {}),
    )
