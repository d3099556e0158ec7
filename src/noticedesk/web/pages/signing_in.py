"""Signing in and out, and setting a password."""

from typing import Annotated

import regex
from fastapi import APIRouter, Query, Request, Response

from noticedesk.services.access import NotFoundError, RejectedError
from noticedesk.services.people.accounts import LINK_USED, SHORTEST_PASSWORD, Purpose
from noticedesk.web.interrupted import interrupted_forms
from noticedesk.web.rendering import redirect, render, status_of
from noticedesk.web.visitor import COOKIE, Form, deployment_of, set_cookie

router = APIRouter()
_OWN_PATH = regex.compile(r"/(?!/)[\w/?=&%#+.,-]*", regex.ASCII)


def signed_in(request: Request, name: str, then: str = "/") -> Response:
    token = deployment_of(request).accounts.issue(name, Purpose.SESSION)
    return set_cookie(request, redirect(then if _OWN_PATH.fullmatch(then) else "/"), token)


def sign_in_page(request: Request, then: str = "/", name: str = "", error: RejectedError | None = None) -> Response:
    has_oidc = deployment_of(request).settings.web.oidc is not None
    status = status_of(error) if error else 200
    context = {"then": then, "name": name, "error": error, "has_oidc": has_oidc}
    return render(
        request, "sign_in.html", status, was_interrupted=interrupted_forms(request).has_any(request), **context
    )


@router.get("/sign-in")
def show(request: Request, then: Annotated[str, Query(alias="next")] = "/") -> Response:
    return sign_in_page(request, then)


@router.post("/sign-in")
def sign_in(request: Request, form: Form) -> Response:
    try:
        name = deployment_of(request).accounts.check_password(form["name"], form["password"])
    except RejectedError as error:
        return sign_in_page(request, form["next"], form["name"], error)
    return signed_in(request, name, form["next"])


@router.get("/sign-in/{link}")
def sign_in_once(request: Request, link: str) -> Response:
    if (name := deployment_of(request).accounts.spend(link, Purpose.SIGN_IN)) is None:
        raise NotFoundError(LINK_USED)
    return signed_in(request, name)


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    deployment_of(request).accounts.spend(request.cookies[COOKIE], Purpose.SESSION)
    response = redirect("/sign-in", "signed_out")
    response.delete_cookie(COOKIE)
    return response


@router.get("/invitation/{link}")
def invitation(request: Request, link: str) -> Response:
    """Opening it uses nothing up, as chat programs open links by themselves."""
    return _invitation_page(request, link)


@router.post("/invitation/{link}")
def set_password(request: Request, link: str, form: Form) -> Response:
    try:
        return signed_in(request, deployment_of(request).accounts.set_password(link, form["password"]))
    except RejectedError as error:
        return _invitation_page(request, link, error)


def _invitation_page(request: Request, link: str, error: RejectedError | None = None) -> Response:
    if (name := deployment_of(request).accounts.holder(link, Purpose.INVITATION)) is None:
        raise NotFoundError(LINK_USED)
    has_oidc = deployment_of(request).settings.web.oidc is not None
    context = {"name": name, "link": link, "has_oidc": has_oidc, "shortest": SHORTEST_PASSWORD, "error": error}
    return render(request, "invitation.html", 422 if error else 200, **context)
