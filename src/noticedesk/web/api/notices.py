"""Taking a notice from a program."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field

from noticedesk.core.cases.api_tokens import TokenHolder
from noticedesk.core.reading.events.neutral import NeutralEvent
from noticedesk.core.reading.limits import MESSAGE_BYTES
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import posted_events, posting
from noticedesk.web.api import errors, limits
from noticedesk.web.api.callers import Poster

router = APIRouter()


@dataclass(frozen=True)
class _BodyType:
    store: Callable[[Desk, TokenHolder, bytes], tuple[int, bool]]  # Gives the notice's number, and whether it is new.
    largest: int  # bytes
    schema: dict[str, Any]


_BODY_TYPES = {
    limits.MESSAGE_TYPE: _BodyType(posting.post_message, MESSAGE_BYTES, {"type": "string", "format": "binary"}),
    "application/json": _BodyType(posted_events.post_event, limits.LARGEST_EVENT, NeutralEvent.model_json_schema()),
}
_REQUEST_BODY = {"required": True, "content": {name: {"schema": each.schema} for name, each in _BODY_TYPES.items()}}


class Receipt(BaseModel):
    notice: int = Field(description="The `notice` of its cases.")
    repeat: bool = Field(description="The desk had it already, and made no second case.")


@router.post(
    "/notices",
    status_code=202,
    response_description="It is stored, and will be drafted.",
    responses=errors.described(403, 413, 415),
    openapi_extra={"requestBody": _REQUEST_BODY},
)
async def post_notice(request: Request, caller: Poster) -> Receipt:
    """Needs an intake token, whose sources must name the message's From address or the event's source."""
    body_type = _BODY_TYPES.get(limits.media_type(request))
    if body_type is None:
        raise HTTPException(415, f"Content-Type must be {' or '.join(_BODY_TYPES)}.")
    body = await limits.read_body(request, body_type.largest)
    store = partial(body_type.store, caller.desk, caller.holder, body)
    notice, is_new = await limits.in_turn(request, caller.desk.name, store)
    return Receipt(notice=notice, repeat=not is_new)
