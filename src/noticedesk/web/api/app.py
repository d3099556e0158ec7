"""The API put together. It is an application of its own, so it knows no cookie, and no page knows a token."""

from importlib.metadata import version

from fastapi import FastAPI

from noticedesk.web.api import cases, errors, notices, report
from noticedesk.web.api.limits import RateLimiter
from noticedesk.wiring.deployment import Deployment

ROOT = "/api/v1"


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
    for routes in (notices, cases, report):
        api.include_router(routes.router, prefix=ROOT + "/desks/{desk}", responses=errors.described(401, 422, 429, 503))
    errors.install(api)
    return api
