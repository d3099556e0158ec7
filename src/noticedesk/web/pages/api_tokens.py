"""Making and revoking API tokens, on the People page."""

from fastapi import APIRouter, Response

from noticedesk.core.cases.api_tokens import Scope
from noticedesk.core.cases.people import Right
from noticedesk.services.access import RejectedError, require
from noticedesk.services.people import api_tokens
from noticedesk.web.pages.people import people_page
from noticedesk.web.rendering import redirect, status_of
from noticedesk.web.visitor import AtDesk, Form

router = APIRouter(prefix="/desks/{desk_name}/people/tokens")


@router.post("")
def add(visitor: AtDesk, form: Form) -> Response:
    """It answers with the page, as the secret must be in no address. A reload finds the name taken."""
    require(visitor.desk, visitor.person, Right.SUPERVISE)
    try:
        if form["scope"] not in set(Scope):
            raise RejectedError("Choose what the token may do.", "scope")
        scope = Scope(form["scope"])
        token, secret = api_tokens.add(visitor.desk, visitor.person, form["name"], scope, form.all("sources"))
    except RejectedError as error:
        return people_page(visitor, status_of(error), error=error, typed=form)
    unlisted = api_tokens.unlisted_senders(visitor.desk, token)
    return people_page(visitor, new_token={"name": token.name, "secret": secret, "unlisted": unlisted})


@router.post("/revoke")
def revoke(visitor: AtDesk, form: Form) -> Response:
    require(visitor.desk, visitor.person, Right.REVOKE)
    try:
        api_tokens.revoke(visitor.desk, visitor.person, form["name"])
    except RejectedError as error:
        return people_page(visitor, status_of(error), error=error)
    return redirect(visitor.path("/people"), "token_revoked")
