"""Taking Stripe's webhook. Its signature stands in for a token."""

from functools import partial
from typing import Annotated

import structlog
from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.security import APIKeyHeader
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from noticedesk.adapters.stripe_signature import is_signed, signing_secrets
from noticedesk.core.reasons import Refusal
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import posted_events
from noticedesk.settings import SettingsError
from noticedesk.web.api import errors, limits
from noticedesk.web.api.callers import DeskName
from noticedesk.web.visitor import deployment_of

router = APIRouter()
_log = structlog.get_logger()

_SIGNATURE = APIKeyHeader(
    name="Stripe-Signature", scheme_name="stripe", description="As Stripe signs a webhook.", auto_error=False
)
# The same for a desk that takes no Stripe events, as whether there is such a desk must not be revealed.
_NOT_SIGNED = "Stripe-Signature is missing, over five minutes old, or not made with this desk's `stripe` secret."
_EVENT = {
    "type": "object",
    "description": "A snapshot event, exactly as Stripe sent it.",
    "required": ["id", "object", "type", "livemode"],
    "properties": {
        "id": {"type": "string"},
        "object": {"const": "event"},
        "type": {"type": "string"},
        "livemode": {"type": "boolean"},
    },
}


class StripeReceipt(BaseModel):
    notice: int | None = Field(description="The `notice` of its case, or null if it makes none.")
    repeat: bool = Field(description="The desk knew of this already, and made no second case.")
    ignored: str | None = Field(description="Why it makes no case.")


@router.post(
    "/stripe",
    response_description="It is stored and will be drafted, or it is of no concern to the desk.",
    responses=errors.described(413, 415),
    openapi_extra={"requestBody": {"required": True, "content": {"application/json": {"schema": _EVENT}}}},
)
async def post_stripe_event(
    request: Request, desk: DeskName, signature: Annotated[str | None, Depends(_SIGNATURE)]
) -> StripeReceipt:
    """Needs the desk's `stripe` setting. Give this address to Stripe as a webhook endpoint."""
    if not signature:
        raise HTTPException(401, _NOT_SIGNED)
    body = await limits.read_body(request, limits.LARGEST_EVENT)
    signed_for = await run_in_threadpool(_admit, request, desk, body, signature)
    taken = await limits.in_turn(request, desk, partial(posted_events.post_stripe_event, signed_for, body))
    if isinstance(taken, Refusal):
        return StripeReceipt(notice=None, repeat=False, ignored=taken.explanation)
    return StripeReceipt(notice=taken[0], repeat=not taken[1], ignored=None)


def _admit(request: Request, desk_name: str, body: bytes, signature: str) -> Desk:
    deployment = deployment_of(request)
    desk = deployment.desks().get(desk_name)
    if desk_name in deployment.settings.broken_desks:  # A 503, so that Stripe tries again.
        raise SettingsError("The desk's settings are bad.")
    if desk is None or not _is_from_stripe(desk, body, signature):
        raise HTTPException(401, _NOT_SIGNED)
    limits.count_request(request, desk_name, "Stripe")
    return desk


def _is_from_stripe(desk: Desk, body: bytes, signature: str) -> bool:
    settings = desk.settings.stripe
    try:
        return settings is not None and is_signed(body, signature, signing_secrets(settings.secret_env))
    except SettingsError as error:  # Stripe's dashboard shows the answer, to whoever is setting this up.
        _log.error("cannot take Stripe's events", desk=desk.name, why=str(error))
        posted_events.report_stripe_health(desk, error)
        raise HTTPException(503, str(error)) from None


def check_settings(desk: Desk) -> None:
    """At the start, since only a restart brings a secret or the library. A worker needs neither, so it is no job."""
    if settings := desk.settings.stripe:
        try:
            is_signed(b"", "", signing_secrets(settings.secret_env))
        except SettingsError as error:
            posted_events.report_stripe_health(desk, error)
        else:
            posted_events.report_stripe_health(desk, None)
