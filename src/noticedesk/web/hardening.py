"""Security headers, and the checks of host and size that every request gets."""

from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

import regex
import structlog
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.types import Scope

from noticedesk.services.fixtures.past_mail import LARGEST_UPLOAD
from noticedesk.settings.section import is_loopback
from noticedesk.settings.web import WebSettings

_log = structlog.get_logger()
_LARGEST_FORM = 64_000
LARGEST_UPLOAD_FORM = LARGEST_UPLOAD + 2_000_000  # With the headers of each file.
_PROBES = ("/health", "/metrics")  # Monitoring calls a host by its address.
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


def is_https(settings: WebSettings) -> bool:
    return settings.url.startswith("https:")


def is_for_api(scope: Scope) -> bool:
    return scope["type"] == "http" and bool(scope["path"].startswith("/api/"))


def is_upload(request: Request) -> bool:
    """The one form that takes files."""
    is_multipart = request.headers.get("Content-Type", "").startswith("multipart/form-data")
    return is_multipart and regex.fullmatch("/desks/[^/]+/categories/past-mail", request.scope["path"]) is not None


def install(app: FastAPI, settings: WebSettings) -> None:
    @app.middleware("http")
    async def harden(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        try:
            response = _refusal(request, settings) or await call_next(request)
        except Exception as error:  # Its text and its traceback's values may quote a notice.
            _log.error("page failed", route=getattr(request.scope.get("route"), "path", ""), why=type(error).__name__)
            response = PlainTextResponse("noticedesk failed on this page. Go back, and see what was done.", 500)
        response.headers.update(_HEADERS)
        response.headers["Cache-Control"] = "no-cache" if request.url.path.startswith("/static/") else "no-store"
        if is_https(settings):
            response.headers["Strict-Transport-Security"] = "max-age=31536000"
        return response


def _refusal(request: Request, settings: WebSettings) -> Response | None:
    host = request.url.hostname or ""
    # Accepting any host name would allow DNS rebinding.
    if not (is_loopback(host) or host == urlsplit(settings.url).hostname or request.url.path in _PROBES):
        text = "This is not the address of noticedesk. Its public_url setting names it."
        is_json = is_for_api(request.scope)
        return JSONResponse({"error": text, "field": "Host"}, 400) if is_json else PlainTextResponse(text, 400)
    if is_for_api(request.scope):
        return None  # Each of its routes has its own limit, and reads no further.
    length = request.headers.get("Content-Length", "0")
    largest, advice = _LARGEST_FORM, "That is too much text. Go back, and shorten it."
    if is_upload(request):
        largest, advice = LARGEST_UPLOAD_FORM, f"That is more than {LARGEST_UPLOAD // 1_000_000} MB. Upload less."
    if "Transfer-Encoding" in request.headers or not length.isdecimal() or int(length) > largest:
        return PlainTextResponse(advice, 413)
    return None
