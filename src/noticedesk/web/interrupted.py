"""Keeping what was typed in a form that could not be acted on, as when the sign-in had expired.

The text waits in memory, and is put back into the page when the same browser next opens it. The form is never acted on:
the person presses the button again. A cookie names the browser, so that no link can put text into someone's form.
"""

import secrets
import threading
from datetime import datetime, timedelta

import regex
from fastapi import Request
from starlette.datastructures import FormData

from noticedesk.web.visitor import PostedForm, deployment_of

COOKIE = "noticedesk_typed"
_KEPT_FOR = timedelta(hours=12)
_MOST_KEPT = 500  # Anyone who can reach the sign-in page can post a form.
# The start of a form's route is the page that has the form.
_PAGE = regex.compile(
    r"/desks/[\w-]{1,40}/(?:cases/[0-9]{1,9}(?:/override$|/overrule$)?|compliance/spot-check)(?=/|$)", regex.ASCII
)
# Whoever signs in next may be someone else, and has to type the recipient and confirm for themselves.
_NEVER_KEPT = ("token", "recipient", "confirmed")


class InterruptedForms:
    def __init__(self) -> None:
        self._forms: dict[tuple[str, str], tuple[datetime, PostedForm]] = {}  # By browser and page, the oldest first.
        self._lock = threading.Lock()

    def keep(self, request: Request) -> tuple[str, str] | None:
        """Gives the browser's cookie and the page to go back to, or None if there is nothing to keep."""
        form, page = getattr(request.state, "form", None), _PAGE.match(request.url.path)
        is_ours = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
        is_from_a_script = request.headers.get("Sec-Fetch-Mode", "navigate") != "navigate"
        if form is None or page is None or not is_ours or is_from_a_script:
            return None
        typed = FormData([(name, text) for name, text in form.data.multi_items() if name not in _NEVER_KEPT])
        browser = request.cookies[COOKIE] if self.has_any(request) else secrets.token_urlsafe(32)
        with self._lock:
            self._forms.pop((browser, page[0]), None)
            self._forms[browser, page[0]] = deployment_of(request).clock(), PostedForm(typed)
            if len(self._forms) > _MOST_KEPT:
                del self._forms[next(iter(self._forms))]
        return browser, f"{page[0]}?{request.url.query}".rstrip("?")

    def has_any(self, request: Request) -> bool:
        with self._lock:
            self._drop_old(request)
            return any(browser == request.cookies.get(COOKIE) for browser, _ in self._forms)

    def take(self, request: Request) -> PostedForm | None:
        """What was kept for the page that is asked for. It is given once."""
        with self._lock:
            self._drop_old(request)
            kept = self._forms.pop((request.cookies.get(COOKIE, ""), request.url.path), None)
        return kept[1] if kept else None

    def _drop_old(self, request: Request) -> None:
        oldest = deployment_of(request).clock() - _KEPT_FOR
        self._forms = {key: kept for key, kept in self._forms.items() if kept[0] > oldest}


def interrupted_forms(request: Request) -> InterruptedForms:
    forms: InterruptedForms = request.app.state.interrupted_forms
    return forms
