"""Which program is asking, at which desk, and whether its token allows it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from noticedesk.core.cases.api_tokens import Scope, TokenHolder
from noticedesk.services.access import ForbiddenError
from noticedesk.services.desk import Desk
from noticedesk.services.people import api_tokens
from noticedesk.settings import SettingsError
from noticedesk.store.transaction import Store
from noticedesk.web.api.limits import count_request
from noticedesk.web.visitor import deployment_of

_BEARER = HTTPBearer(scheme_name="token", description="From `noticedesk tokens add`.", auto_error=False)
_NO_TOKEN = "Send a token of this desk's, as `Authorization: Bearer TOKEN`."
_Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
DeskName = Annotated[str, Path(description="The desk's name in the settings.")]


@dataclass(frozen=True)
class Caller:
    desk: Desk
    holder: TokenHolder


def _with_scope(scope: Scope) -> Callable[..., Caller]:
    def caller(request: Request, desk: DeskName, credentials: _Credentials) -> Caller:
        deployment = deployment_of(request)
        desks, holder = deployment.desks(), None
        if credentials and desk in deployment.settings.desk_tables:
            store = Store(deployment.database, deployment.key, desk, deployment.clock)
            holder = api_tokens.holder_of(store, credentials.credentials)
        if holder is None:  # Whether there is such a desk must not be revealed.
            raise HTTPException(401, _NO_TOKEN, {"WWW-Authenticate": "Bearer"})
        count_request(request, desk, holder.name)
        if holder.scope is not scope:
            raise ForbiddenError(f"This needs a token with the scope {scope}.")
        if desk not in desks:  # A 503, so that the program keeps its notice and tries again.
            raise SettingsError("The desk's settings are bad.")
        return Caller(desks[desk], holder)

    return caller


Poster = Annotated[Caller, Depends(_with_scope(Scope.INTAKE))]
Reader = Annotated[Caller, Depends(_with_scope(Scope.READ))]
