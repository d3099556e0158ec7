"""Signing in through an OpenID Connect provider: the code flow, with PKCE, state and nonce."""

from collections.abc import Callable
from typing import Any

import structlog
from fastapi import FastAPI, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.middleware.sessions import SessionMiddleware

from noticedesk.services.access import RejectedError
from noticedesk.services.people.accounts import NO_ACCOUNT
from noticedesk.services.people.members import person_at
from noticedesk.settings.section import secret_in
from noticedesk.web.hardening import is_https
from noticedesk.web.pages.signing_in import sign_in_page, signed_in
from noticedesk.wiring.deployment import Deployment

_log = structlog.get_logger()
_FAILED = "Signing in through your organisation did not work. Try again, or ask an admin."
_UNVERIFIED = (
    "Your organisation does not say that your email address is verified. "
    "Ask an admin to make you a password link, and sign in through your organisation from there."
)


def install(app: FastAPI, deployment: Deployment) -> None:
    web = deployment.settings.web
    if web.oidc is None:
        return
    from authlib.integrations.starlette_client import OAuth

    issuer = web.oidc.issuer.rstrip("/")
    provider = OAuth().register(
        "provider",
        client_id=web.oidc.client_id,
        client_secret=secret_in(web.oidc.client_secret_env),
        server_metadata_url=f"{issuer}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email", "code_challenge_method": "S256", "timeout": 15},
    )
    # The state has to come back from another site, so this one cookie is lax. It signs nobody in.
    secret = deployment.key.mac("oidc state", b"")
    app.add_middleware(
        SessionMiddleware, secret, "noticedesk_oidc", max_age=600, path="/oidc", https_only=is_https(web)
    )

    @app.get("/oidc/start")
    async def start(request: Request, invitation: str = "") -> Response:
        # Another site must not be able to have someone bound to an account of its choosing.
        is_from_our_page = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
        request.session["invitation"] = invitation[:100] if is_from_our_page else ""
        request.session["next"] = request.query_params.get("next", "/")[:500]
        try:
            redirect: Response = await provider.authorize_redirect(request, f"{web.url}/oidc/callback")
        except Exception as error:
            return _failed(request, error)
        return redirect

    @app.get("/oidc/callback")
    async def callback(request: Request) -> Response:
        accounts, invitation = deployment.accounts, request.session.pop("invitation", "")
        try:
            token = await provider.authorize_access_token(request)
            subject = f"{issuer} {token['userinfo']['sub']}"
        except Exception as error:
            return _failed(request, error)
        if invitation:
            return await _admit(request, lambda: accounts.bind_by_invitation(subject, invitation))
        if name := await run_in_threadpool(accounts.bound_to, subject):
            return await _admit(request, lambda: name)
        try:
            address = await _verified_address(provider, token)
        except Exception as error:
            return _failed(request, error)
        return await _admit(request, lambda: _bind_by_address(deployment, subject, address))


async def _verified_address(provider: Any, token: dict[str, Any]) -> str | None:
    """Okta says that it is verified only at its userinfo endpoint. Microsoft Entra never does."""
    claims = token["userinfo"]
    if not {"email", "email_verified"} <= set(claims) and "userinfo_endpoint" in await provider.load_server_metadata():
        more = await provider.userinfo(token=token)
        is_denied = claims.get("email_verified", True) not in (True, "true")
        claims = more if more.get("sub") == claims["sub"] and not is_denied else claims
    return str(claims["email"]) if claims.get("email") and claims.get("email_verified") in (True, "true") else None


def _bind_by_address(deployment: Deployment, subject: str, address: str | None) -> str:
    if address is None:
        raise RejectedError(_UNVERIFIED)
    # A removed person's account is still there, to count those who have had its name.
    if not any(person_at(desk, address.lower()) for desk in deployment.desks().values()):
        raise RejectedError(NO_ACCOUNT)
    return deployment.accounts.bind_by_address(subject, address)


async def _admit(request: Request, account: Callable[[], str]) -> Response:
    try:
        return await run_in_threadpool(lambda: signed_in(request, account(), request.session.get("next", "/")))
    except RejectedError as error:
        return sign_in_page(request, request.session.get("next", "/"), error=error)


def _failed(request: Request, error: Exception) -> Response:
    _log.warning("single sign-on failed", why=type(error).__name__)
    return sign_in_page(request, request.session.get("next", "/"), error=RejectedError(_FAILED))
