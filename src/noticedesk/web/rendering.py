"""Turning a template into a page. Every value is escaped, and no template marks one as safe."""

import secrets
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import count, groupby
from operator import itemgetter
from typing import Any
from urllib.parse import urlencode

import jinja2
import regex
from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2.runtime import Context

from noticedesk.core.cases import form_input, titles
from noticedesk.core.cases.masking import mask_letter_text, mask_private_numbers, masked, masked_quote
from noticedesk.core.cases.people import Right, Role
from noticedesk.core.cases.segments import segments_of
from noticedesk.core.guard.findings import Finding, Rule
from noticedesk.core.phrasebook import language_name
from noticedesk.services.access import ForbiddenError, NotFoundError, RejectedError, StaleError
from noticedesk.services.people.accounts import TooManyTriesError
from noticedesk.services.queries import queue, sends
from noticedesk.web import wording
from noticedesk.web.visitor import COOKIE, Visitor, deployment_of, form_token, set_cookie

_STATUSES = {ForbiddenError: 403, NotFoundError: 404, StaleError: 409, TooManyTriesError: 429}
_UNSEEN = regex.compile(r"(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}]")


def render(request: Request, template: str, status: int = 200, **context: Any) -> Response:
    cookie = request.cookies.get(COOKIE) or secrets.token_urlsafe(32)
    visitor: Visitor | None = getattr(request.state, "visitor", None)
    zone = visitor.desk.settings.zone if visitor else UTC
    shared = {
        "token": form_token(request, cookie),
        "now": deployment_of(request).clock().astimezone(zone),
        "path": request.url.path,
        "done": wording.DONE.get(request.query_params.get("done", "")),
        "account": getattr(request.state, "account", None),
        "is_demo": hasattr(request.app.state, "outboxes"),
        "visitor": visitor,
        "base": visitor and visitor.path(),
        "error": None,
        "typed": None,
        "is_paused": False,
    }
    if visitor and status < 500:
        desk_status = queue.desk_status(visitor.desk)
        shared |= {"desk_status": desk_status, "is_paused": desk_status.paused_by is not None}
        shared["sends"] = sends.recent_sends(visitor.desk, visitor.person)
    response = HTMLResponse(_JINJA.get_template(template).render(shared | context), status)
    return response if COOKIE in request.cookies else set_cookie(request, response, cookie)


def render_part(visitor: Visitor, template: str, **context: Any) -> Response:
    """A piece of a page, for its script."""
    token, now = form_token(visitor.request, visitor.request.cookies[COOKIE]), deployment_of(visitor.request).clock()
    now = visitor.desk.settings.local(now)
    return HTMLResponse(_JINJA.get_template(template).render(context, token=token, now=now, base=visitor.path()))


def redirect(path: str, done: str | None = None, **query: object) -> Response:
    """After a POST. `done` names one of our own sentences, so a link cannot put words on the page."""
    return RedirectResponse(f"{path}?{urlencode({'done': done, **query})}" if done else path, 303)


def status_of(error: RejectedError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 422)


def _shown(value: object) -> object:
    """Characters that could hide or reorder the text around them are made visible."""
    return _UNSEEN.sub("\ufffd", value) if type(value) is str else value


def _split_at_findings(text: str, start: int, findings: list[Finding]) -> Iterator[tuple[str, bool]]:
    """A part of a letter that begins at `start`, cut where the guard's findings begin and end."""
    found = (any(finding.start <= at < finding.end for finding in findings) for at in count(start))
    for is_found, characters in groupby(zip(text, found, strict=False), key=itemgetter(1)):
        yield "".join(map(itemgetter(0), characters)), is_found


def _span(time: timedelta) -> str:
    minutes = max(0, int(time.total_seconds() // 60))
    if minutes < 60:
        return f"{minutes} min" if minutes else "under 1 min"
    return f"{minutes // 60} h" if minutes < 48 * 60 else f"{minutes // 1440} days"


@jinja2.pass_context
def _when(page: Context, moment: date) -> str:
    """A time is given in the desk's zone, which is that of the page's `now`."""
    if isinstance(moment, datetime):
        moment = moment.astimezone(page["now"].tzinfo)
    day = f"{moment:%b} {moment.day}, {moment.year}"
    return f"{day}, {moment:%H:%M %Z}" if isinstance(moment, datetime) else day


_JINJA = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_JINJA.filters |= {
    "written": titles.written,
    "span": _span,
    "when": _when,
    "masked": lambda text: masked(text)[0],
    "private": mask_private_numbers,
    "masked_quote": masked_quote,
    "masked_letter": mask_letter_text,
    "words": lambda name: str(name).replace("_", " "),
    "language": language_name,
    "thousands": "{:,}".format,
    "rule_title": lambda number: Rule.numbered(number).title,
}
_JINJA.globals |= {
    "wording": wording,
    "titles": titles,
    "limits": form_input,
    "Right": Right,
    "Role": Role,
    "masked": masked,
    "segments_of": segments_of,
    "split_at_findings": _split_at_findings,
}
