"""The API put together. It is an application of its own, so it knows no cookie, and no page knows a token."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass
from importlib.metadata import version

from fastapi import FastAPI
from starlette.types import ASGIApp, Receive, Scope, Send

from noticedesk.web.api import cases, errors, notices, report, stripe
from noticedesk.web.api.limits import RateLimiter
from noticedesk.web.hardening import is_for_api
from noticedesk.wiring.deployment import Deployment

ROOT = "/api/v1"


@dataclass(frozen=True)
class ApiDispatch:
    """Hands the API its requests with their paths whole. Mounted, it would describe only the end of each."""

    pages: ASGIApp
    api: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self.api if is_for_api(scope) else self.pages)(scope, receive, send)


def create_api(deployment: Deployment) -> FastAPI:
    api = FastAPI(
        title="noticedesk",
        summary="Post notices to a desk, and read its cases. No route approves, releases or sends a letter.",
        version=version("noticedesk"),
        openapi_url=f"{ROOT}/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    api.state.deployment = deployment
    api.state.rate_limiter = RateLimiter()
    api.state.turns = defaultdict(asyncio.Lock)
    refusals = errors.described(401, 404, 422, 429, 503)
    for routes in (notices, stripe, cases, report):
        api.include_router(routes.router, prefix=ROOT + "/desks/{desk}", responses=refusals)
    errors.install(api)
    for desk in deployment.desks().values():
        stripe.check_settings(desk)
    return api
