"""The People page: who works at the desk. A supervisor who is no admin sees only its API tokens."""

from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Response

from noticedesk.core.cases.people import Right, Role
from noticedesk.services.access import RejectedError, StaleError, require
from noticedesk.services.people import api_tokens, invitations, members
from noticedesk.web.rendering import redirect, render, status_of
from noticedesk.web.visitor import COOKIE, AtDesk, Form, PostedForm, Visitor, deployment_of

router = APIRouter(prefix="/desks/{desk_name}/people")


@router.get("")
def show(visitor: AtDesk) -> Response:
    return people_page(visitor)


@router.post("")
def add(visitor: AtDesk, form: Form) -> Response:
    def attempt(name: str) -> Response:
        deployment = deployment_of(visitor.request)
        if _is_sent_again(visitor, form, name):
            return _link_again(visitor, name)
        if not _roles(form):
            raise RejectedError("Choose at least one role.", "roles")
        if members.person_at(visitor.desk, name):
            raise RejectedError(f"{name} already works at this desk.", "name")
        members.require_own(visitor.desk, name, _desk_names(visitor))
        members.add(visitor.desk, visitor.person, deployment.accounts, name, _roles(form), _desk_names(visitor))
        if deployment.settings.web.signs_in_by_provider(name):
            return redirect(visitor.path("/people"), "added_for_provider")
        return _invite(visitor, name)

    return _or_show_error(attempt, visitor, form)


@router.post("/roles")
def set_roles(visitor: AtDesk, form: Form) -> Response:
    def attempt(name: str) -> Response:
        members.member(visitor.desk, name)
        if _roles(form):
            members.set_roles(visitor.desk, visitor.person, name, _roles(form))
            return redirect(visitor.path("/people"), "saved")
        if form["form"]:  # A person is asked first. A program that sends no roles means it, as in release 0.1.0.
            return redirect(visitor.path(f"/people/remove?{urlencode({'name': name})}"))
        return remove(visitor, form)

    return _or_show_error(attempt, visitor, form)


@router.get("/remove")
def confirm_removal(visitor: AtDesk, name: str = "") -> Response:
    require(visitor.desk, visitor.person, Right.MANAGE)
    try:
        name = members.account_name(name)
        letters = members.waiting_letters(visitor.desk, visitor.person, name)
    except RejectedError as error:
        return people_page(visitor, 422, error=RejectedError(str(error)))
    keeps_account = members.works_elsewhere(visitor.desk, name, _desk_names(visitor))
    return render(visitor.request, "remove_person.html", name=name, letters=letters, keeps_account=keeps_account)


@router.post("/remove")
def remove(visitor: AtDesk, form: Form) -> Response:
    def attempt(name: str) -> Response:
        accounts, stops = deployment_of(visitor.request).accounts, form["letters"] == "stop"
        letters = members.remove(
            visitor.desk, visitor.person, accounts, name, _desk_names(visitor), stops_letters=stops
        )
        return redirect(visitor.path("/people"), "removed_and_stopped" if stops and letters else "removed")

    return _or_show_error(attempt, visitor, form)


@router.post("/link")
def new_link(visitor: AtDesk, form: Form) -> Response:
    def attempt(name: str) -> Response:
        members.require_own(visitor.desk, name, _desk_names(visitor))
        if _is_sent_again(visitor, form, name) or (not form["revision"] and _open_link(visitor, name)):
            return _link_again(visitor, name)
        # With a password beside the provider's sign-in, they would never notice its use.
        if deployment_of(visitor.request).accounts.uses_provider(name):
            raise RejectedError(f"{name} signs in through your organisation, and needs no password.")
        return _invite(visitor, name)

    return _or_show_error(attempt, visitor, form)


def _is_sent_again(visitor: Visitor, form: PostedForm, name: str) -> bool:
    """Whether the form was posted before, as happens when the page is reloaded."""
    seen = form["revision"]
    return seen.isdecimal() and len(seen) < 20 and invitations.has_changed(visitor.desk, name, int(seen))


def _open_link(visitor: Visitor, name: str) -> str | None:
    accounts = deployment_of(visitor.request).accounts
    return invitations.still_open(visitor.desk, accounts, name, visitor.request.cookies[COOKIE])


def _link_again(visitor: Visitor, name: str) -> Response:
    if token := _open_link(visitor, name):
        return _page_with_link(visitor, name, token)
    raise StaleError(f"Since that page was opened, {name} was given a link or removed. Any link is as it was.")


def _invite(visitor: Visitor, name: str) -> Response:
    accounts, session = deployment_of(visitor.request).accounts, visitor.request.cookies[COOKIE]
    return _page_with_link(visitor, name, invitations.invite(visitor.desk, visitor.person, accounts, name, session))


def _page_with_link(visitor: Visitor, name: str, token: str) -> Response:
    return people_page(visitor, invited=(name, f"{deployment_of(visitor.request).settings.web.url}/invitation/{token}"))


def _desk_names(visitor: Visitor) -> Iterable[str]:
    return deployment_of(visitor.request).settings.desk_tables


def _roles(form: PostedForm) -> list[Role]:
    return [role for role in Role if role in form.all("roles")]


def _or_show_error(attempt: Callable[[str], Response], visitor: Visitor, form: PostedForm) -> Response:
    require(visitor.desk, visitor.person, Right.MANAGE)
    try:
        return attempt(members.account_name(form["name"]))
    except RejectedError as error:
        is_beside_a_field = form["form"] == "add"
        shown = error if is_beside_a_field else RejectedError(str(error))
        return people_page(visitor, status_of(error), error=shown, typed=form if is_beside_a_field else None)


def people_page(visitor: Visitor, status: int = 200, invited: tuple[str, str] | None = None, **more: Any) -> Response:
    more["tokens"] = api_tokens.in_force(visitor.desk, visitor.person)
    if visitor.person.may(Right.MANAGE):
        more |= {"staff": members.staff(visitor.desk, visitor.person), "revision": invitations.revision(visitor.desk)}
    has_oidc = deployment_of(visitor.request).settings.web.oidc is not None
    return render(visitor.request, "people.html", status, invited=invited, has_oidc=has_oidc, **more)
