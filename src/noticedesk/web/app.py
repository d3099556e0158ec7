"""The web application: its routers, and its error pages."""

from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlencode

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from sqlalchemy.exc import NoResultFound
from starlette.exceptions import HTTPException

from noticedesk.ports import UnreachableError
from noticedesk.secret_key import BrokenSealError
from noticedesk.services.access import RejectedError
from noticedesk.services.compliance import audit_checks
from noticedesk.services.fixtures.past_mail import PastMail
from noticedesk.settings import SettingsError
from noticedesk.web import hardening, interrupted
from noticedesk.web.api.app import ApiDispatch, create_api
from noticedesk.web.pages import (
    api_tokens,
    audit,
    case,
    case_actions,
    categories,
    denylist,
    fixture,
    guard_hits,
    logo,
    merchant,
    monitoring,
    past_mail,
    people,
    queue,
    records,
    registry,
    replies,
    report,
    report_columns,
    signing_in,
    single_sign_on,
    spot_checks,
    team,
    together,
)
from noticedesk.web.rendering import render, status_of
from noticedesk.web.visitor import ExpiredFormError, NotSignedInError, check_csrf, set_cookie
from noticedesk.wiring.deployment import Deployment


def create_app(deployment: Deployment) -> FastAPI:
    app = FastAPI(openapi_url=None, dependencies=[Depends(check_csrf)])
    app.state.deployment = deployment
    app.state.past_mail = PastMail()
    app.state.interrupted_forms = interrupted.InterruptedForms()
    for page in (
        signing_in,
        queue,
        case,
        merchant,
        fixture,
        report_columns,
        together,
        case_actions,
        replies,
        categories,
        past_mail,
        guard_hits,
        spot_checks,
        registry,
        denylist,
        records,
        report,
        team,
        people,
        api_tokens,
        monitoring,
        logo,
    ):
        app.include_router(page.router)
    app.include_router(audit.router)
    single_sign_on.install(app, deployment)
    app.state.api = create_api(deployment)
    app.add_middleware(ApiDispatch, app.state.api)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_exception_handler(NotSignedInError, _to_sign_in)
    for error in (RejectedError, SettingsError, UnreachableError, HTTPException, RequestValidationError):
        app.add_exception_handler(error, _refusal)
    for unreadable in (BrokenSealError, NoResultFound, LookupError, ValueError):
        app.add_exception_handler(unreadable, _altered)
    hardening.install(app, deployment.settings.web)
    return app


def _to_sign_in(request: Request, _: Exception) -> Response:
    here = f"{request.url.path}?{request.url.query}".rstrip("?")
    if request.method == "GET" and request.headers.get("Sec-Fetch-Site") == "cross-site":
        # A strict cookie is left out when another site sends someone here. It is sent once our own page asks again.
        return render(request, "redirect.html", here=here)
    then = here if request.method == "GET" else "/"
    return _keeping_the_form(
        request, lambda page: RedirectResponse(f"/sign-in?{urlencode({'next': page or then})}", 303)
    )


def _keeping_the_form(request: Request, respond: Callable[[str | None], Response]) -> Response:
    """`respond` is given the page that will show what was typed, if anything was kept."""
    if (kept := interrupted.interrupted_forms(request).keep(request)) is None:
        return respond(None)
    browser, page = kept
    return set_cookie(request, respond(page), browser, interrupted.COOKIE)


def _altered(request: Request, error: Exception) -> Response:
    """A row may be missing or unreadable. Unless the audit says that one was altered, the fault is our own."""
    visitor = getattr(request.state, "visitor", None)
    if visitor is None or not (faults := audit_checks.faults_now(visitor.desk)):
        raise error
    text = f"The audit does not verify, and this page needs stored data that was altered. {faults[0]}"
    return render(request, "refusal.html", 409, text=text, audit_check=None)


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, RejectedError):
        status, text = status_of(error), str(error)
    elif isinstance(error, SettingsError):
        status, text = 503, f"Drafting and sending are off, so nothing was done. {error}"
    elif isinstance(error, UnreachableError):
        status, text = 503, "The database cannot be reached or written just now, so nothing was done. Try again later."
    else:
        status, text = error.status_code if isinstance(error, HTTPException) else 404, "There is no such page."
    if isinstance(error, ExpiredFormError | SettingsError | UnreachableError):
        return _keeping_the_form(request, lambda page: render(request, "refusal.html", status, text=text, back=page))
    return render(request, "refusal.html", status, text=text)
