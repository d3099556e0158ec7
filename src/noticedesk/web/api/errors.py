"""The one shape of every refusal. It names the field at fault, and never quotes what was sent."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from noticedesk.ports import UnreachableError
from noticedesk.services.access import RejectedError
from noticedesk.settings import SettingsError
from noticedesk.web.rendering import status_of

_log = structlog.get_logger()
_LONGEST_FIELD = 60  # An unknown key is named, and could be anything.
_MEANINGS = {
    400: "The request is malformed.",
    401: "The credential is missing, wrong, revoked or another desk's.",
    403: "The token has another scope, or does not post for this source.",
    404: "There is no such thing at this desk.",
    413: "The body is too large.",
    415: "The body's type is not taken here.",
    422: "A field is missing or wrong.",
    429: "There were too many requests. Retry-After gives the seconds to wait.",
    503: "The desk cannot work just now, and nothing was done. Try again later.",
}


class Error(BaseModel):
    error: str = Field(description="What is wrong, in a sentence.")
    field: str | None = Field(description="The key, parameter or header at fault.")


def described(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """For a route's `responses`."""
    return {status: {"model": Error, "description": _MEANINGS[status]} for status in statuses}


def error_response(
    status: int, text: str, field: str | None = None, headers: Mapping[str, str] | None = None
) -> Response:
    field = (field or "")[:_LONGEST_FIELD].encode(errors="replace").decode() or None
    return JSONResponse(Error(error=text, field=field).model_dump(), status, headers)


def install(api: FastAPI) -> None:
    """A route refuses by raising RejectedError or one of its kinds, or HTTPException with a sentence."""
    for error in (RejectedError, SettingsError, UnreachableError, HTTPException, RequestValidationError):
        api.add_exception_handler(error, _refusal)

    @api.middleware("http")
    async def contain(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        try:
            return await call_next(request)
        except ClientDisconnect:
            return error_response(400, "The body was cut off.")
        except Exception as error:  # Its text and its traceback's values may quote a notice.
            _log.error("API failed", route=getattr(request.scope.get("route"), "path", ""), why=type(error).__name__)
            return error_response(500, "noticedesk failed on this request. It is safe to send again.")


def _refusal(_: Request, error: Exception) -> Response:
    if isinstance(error, RejectedError):
        return error_response(status_of(error), str(error), error.field)
    if isinstance(error, HTTPException):
        return error_response(error.status_code, error.detail, headers=error.headers)
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        text = "There is no such parameter" if problem["type"] == "extra_forbidden" else problem["msg"]
        return error_response(422, f"{text.removeprefix('Value error, ')}.", str(problem["loc"][:2][-1]))
    return error_response(503, _MEANINGS[503])
