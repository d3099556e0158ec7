"""The signed-in person and their desk, the posted form, and the CSRF check."""

import hmac
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from noticedesk.core.cases.audit_check import AuditCheck
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.letters.branding import Logo
from noticedesk.services.access import ForbiddenError, NotFoundError, RejectedError, require
from noticedesk.services.compliance import audit_checks
from noticedesk.services.desk import Desk
from noticedesk.services.fixtures.past_mail import MOST_MESSAGES
from noticedesk.services.people.accounts import Purpose
from noticedesk.services.people.members import person_at
from noticedesk.services.templates import logo_of
from noticedesk.settings import SettingsError
from noticedesk.web.hardening import LARGEST_UPLOAD_FORM, is_https, is_upload
from noticedesk.wiring.deployment import Deployment

COOKIE = "noticedesk"  # A session's token; before sign-in, any random text, to which the sign-in form is tied.


class NotSignedInError(Exception):
    """Nobody is signed in."""


class ExpiredFormError(ForbiddenError):
    """The form is not of this session, as when the person has signed in or out in another tab since."""


@dataclass(frozen=True)
class Visitor:
    request: Request
    desk: Desk
    person: Person
    desks: list[str]  # All of theirs.

    def path(self, rest: str = "") -> str:
        return f"/desks/{self.desk.name}{rest}"

    def audit_check(self) -> AuditCheck | None:
        return audit_checks.latest_check(self.desk, self.person)

    def logo(self) -> Logo | None:
        """None too while its file cannot be read, as a letter can be shown without it."""
        with suppress(SettingsError):
            return logo_of(self.desk.settings)
        return None

    def letter_titles(self) -> dict[str, str]:
        """By template id."""
        return {template.id: template.title for template in self.desk.pipeline().registry.templates}


@dataclass(frozen=True)
class PostedForm:
    data: FormData

    def __getitem__(self, name: str) -> str:
        return self.get(name) or ""

    def get(self, name: str) -> str | None:
        value = self.data.get(name)
        return value if isinstance(value, str) else None

    def all(self, name: str) -> list[str]:
        return [value for value in self.data.getlist(name) if isinstance(value, str)]

    def without(self, name: str) -> "PostedForm":
        return PostedForm(FormData([pair for pair in self.data.multi_items() if pair[0] != name]))

    def files(self, name: str) -> list[bytes]:
        return [value.file.read() for value in self.data.getlist(name) if isinstance(value, UploadFile)]


class _InMemoryParser(MultiPartParser):
    """Starlette's own would write a large file to a temporary folder, in the clear."""

    spool_max_size = LARGEST_UPLOAD_FORM


def deployment_of(request: Request) -> Deployment:
    deployment: Deployment = request.app.state.deployment
    return deployment


def form_token(request: Request, cookie: str) -> str:
    return deployment_of(request).key.mac("form", cookie.encode())


def set_cookie(request: Request, response: Response, token: str, name: str = COOKIE) -> Response:
    secure = is_https(deployment_of(request).settings.web)
    response.set_cookie(name, token, httponly=True, samesite="strict", secure=secure)
    return response


async def check_csrf(request: Request) -> None:
    """A dependency of every route, so that none can forget it."""
    if request.method in ("GET", "HEAD"):
        return
    cookie, given = request.cookies.get(COOKIE), (await _posted(request))["token"]
    is_ours = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
    if not (cookie and is_ours and hmac.compare_digest(given.encode(), form_token(request, cookie).encode())):
        raise ExpiredFormError("This form has expired, so nothing was done. Open the page again.")


async def _posted(request: Request) -> PostedForm:
    if not is_upload(request):
        request.state.form = form = PostedForm(await request.form(max_files=0))
        return form
    if not hasattr(request.state, "upload"):
        # First, so that nobody else can make the service hold so much.
        visitor = await run_in_threadpool(_visitor, request, request.path_params["desk_name"])
        require(visitor.desk, visitor.person, Right.SUPERVISE)
        parser = _InMemoryParser(request.headers, request.stream(), max_files=MOST_MESSAGES)
        try:
            request.state.upload = await parser.parse()
        except (MultiPartException, ValueError):
            raise RejectedError(f"The upload is damaged, or has more than {MOST_MESSAGES:,} files.") from None
    return PostedForm(request.state.upload)


def memberships(request: Request) -> dict[str, Person]:
    """Read at each request, so that a change of roles holds at once."""
    deployment = deployment_of(request)
    name = deployment.accounts.holder(request.cookies.get(COOKIE, ""), Purpose.SESSION)
    if name is None:
        raise NotSignedInError
    request.state.account = name
    return {desk.name: person for desk in deployment.desks().values() if (person := person_at(desk, name))}


def _visitor(request: Request, desk_name: str) -> Visitor:
    own = memberships(request)
    if desk_name not in own:  # The same answer as for a desk that does not exist.
        raise NotFoundError("You have no desk of that name.")
    visitor = Visitor(request, deployment_of(request).desk(desk_name), own[desk_name], list(own))
    request.state.visitor = visitor
    return visitor


AtDesk = Annotated[Visitor, Depends(_visitor)]
Form = Annotated[PostedForm, Depends(_posted)]
