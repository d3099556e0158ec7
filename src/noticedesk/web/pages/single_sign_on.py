"""Signing in through an OpenID Connect provider: the code flow, with PKCE, state and nonce."""

import structlog
from fastapi import FastAPI, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.middleware.sessions import SessionMiddleware

from noticedesk.services.access import RejectedError
from noticedesk.settings.section import secret_in
from noticedesk.web.hardening import is_https
from noticedesk.web.pages.signing_in import sign_in_page, signed_in
from noticedesk.wiring.deployment import Deployment

_log = structlog.get_logger()
_FAILED = "Signing in through your organisation did not work. Try again, or ask an admin."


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
    async def start(request: Request) -> Response:
        try:
            redirect: Response = await provider.authorize_redirect(request, f"{web.url}/oidc/callback")
        except Exception as error:
            return _failed(request, error)
        return redirect

    @app.get("/oidc/callback")
    async def callback(request: Request) -> Response:
        try:
            claims = (await provider.authorize_access_token(request))["userinfo"]
        except Exception as error:
            return _failed(request, error)
        # Microsoft Entra gives no such claim; its issuer is one tenant, whose admins set the addresses.
        email = claims.get("email") if claims.get("email_verified", True) in (True, "true") else None
        return await run_in_threadpool(_admit, request, deployment, f"{issuer} {claims['sub']}", email)


def _admit(request: Request, deployment: Deployment, subject: str, email: str | None) -> Response:
    try:
        return signed_in(request, deployment.accounts.from_provider(subject, email))
    except RejectedError as error:
        return sign_in_page(request, error=error)


def _failed(request: Request, error: Exception) -> Response:
    _log.warning("single sign-on failed", why=type(error).__name__)
    return sign_in_page(request, error=RejectedError(_FAILED))
