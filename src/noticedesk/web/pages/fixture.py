"""Making a fixture: first shown, with what it will change, then confirmed."""

from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi import APIRouter, Response

from noticedesk.scrubbing.leaks import SearchText
from noticedesk.services.access import ForbiddenError, NotFoundError, RejectedError
from noticedesk.services.fixtures.adding import Proposal
from noticedesk.services.fixtures.from_case import digest_of
from noticedesk.web.case_form import CaseForm
from noticedesk.web.pages.case import case_page, fixture_maker
from noticedesk.web.rendering import redirect, render
from noticedesk.web.visitor import AtDesk, Form, PostedForm, Visitor

router = APIRouter()


@router.post("/desks/{desk_name}/cases/{case_id:int}/fixture")
def fixture(visitor: AtDesk, case_id: int, form: Form) -> Response:
    maker, typed = fixture_maker(visitor), CaseForm(form)

    def refuse(error: RejectedError) -> Response:
        return case_page(visitor, case_id, status=422, form=typed if typed.is_from_the_page else None, error=error)

    if typed.changes:
        return refuse(RejectedError("Save your changes first, as a fixture is made of the saved letter."))
    return show_or_save(
        visitor,
        form,
        propose=partial(maker.propose, case_id, None, says_less=bool(form["says_less"])),
        save=partial(maker.save_case, case_id),
        on_refusal=refuse,
        after=visitor.path(f"/cases/{case_id}"),
        source=f"case {case_id}",
        answer={"says_less": form["says_less"]},
        may_change=False,
    )


def show_or_save(
    visitor: Visitor,
    form: PostedForm,
    *,
    propose: Callable[[list[str]], Proposal],
    save: Callable[[Proposal], object],
    on_refusal: Callable[[RejectedError], Response],
    after: str,
    **context: Any,
) -> Response:
    """`propose` takes the names to hide. The page needs `source`, `may_change` and `answer`, to post again."""
    hidden_so_far, typed = form["hidden_so_far"], form["hide"]
    shown, error = None, None
    try:
        shown = propose(_names(hidden_so_far))
        is_as_seen = form["digest"] == digest_of(shown)
        if _names(typed) != _names(hidden_so_far):
            shown, hidden_so_far = _with_names(propose, shown, _names(typed)), typed
        if is_as_seen:
            save(shown)
            return redirect(after, "fixture")
        if form["digest"]:
            raise RejectedError("The fixture has changed since it was shown. Read it again, then save it.")
    except (ForbiddenError, NotFoundError):
        raise
    except RejectedError as rejection:
        if shown is None:
            return on_refusal(rejection)
        error = rejection
    effects = fixture_maker(visitor).effects_of_saving(shown)
    context |= {"proposal": shown, "digest": digest_of(shown), "hide": typed, "hidden_so_far": hidden_so_far}
    status = 422 if error or effects.categories.objection else 200
    return render(visitor.request, "fixture.html", status, error=error, effects=effects, after=after, **context)


def _names(lines: str) -> list[str]:
    return [name.strip() for name in lines.splitlines() if name.strip()]


def _with_names(propose: Callable[[list[str]], Proposal], shown: Proposal, names: list[str]) -> Proposal:
    """A name that the notice lacks is mistyped, and saving would leave the real one in."""
    notice = SearchText(shown.before)
    if absent := [name for name in names if not notice.holds(name)]:
        raise RejectedError(f"Nothing was saved: “{absent[0]}” is not in the notice. Check its spelling.", "hide")
    try:
        proposal = propose(names)
    except RejectedError as error:
        raise RejectedError(f"Nothing was saved, as these names cannot all be scrubbed. {error}", "hide") from None
    scrubbed = SearchText(proposal.after)
    if kept := [name for name in names if scrubbed.holds(name)]:
        why = "A fixture keeps the sender's address and the platform's name."
        raise RejectedError(f"Nothing was saved: “{kept[0]}” cannot be scrubbed. {why}", "hide")
    return proposal
