"""The tokens with which programs call a desk's API."""

import secrets
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta

import regex
from sqlalchemy import Select, select

from noticedesk.core.cases.api_tokens import Scope, TokenHolder
from noticedesk.core.cases.people import Person, Right
from noticedesk.services.access import NotFoundError, RejectedError, require
from noticedesk.services.desk import Desk
from noticedesk.store.audit import Action, record
from noticedesk.store.database import DatabaseError
from noticedesk.store.tables import ApiToken
from noticedesk.store.transaction import Store, Transaction

_PREFIX = "ndk_"  # So that a secret scanner, or a person, can tell what a leaked one is.
_NAME = regex.compile(r"[a-z0-9][a-z0-9._+'=@-]{0,99}")
_MOST_SOURCES = 50
_USE_NOTED_EVERY = timedelta(minutes=1)  # Else every read would be a write.


def add(desk: Desk, person: Person, name: str, scope: Scope, sources: Iterable[str] = ()) -> tuple[ApiToken, str]:
    """The token and its secret, which is not kept. It reads or vouches, so only someone who may do both makes one."""
    require(desk, person, Right.SUPERVISE)
    name = name.strip().lower()
    if not _NAME.fullmatch(name):
        raise RejectedError("Give the token a short name with no spaces, such as helpdesk.", "name")
    listed, secret = _sources(name, scope, sources), _PREFIX + secrets.token_hex(32)
    with desk.store.writing(person.name) as tx:
        if tx.first(_in_force().where(ApiToken.name == name)):
            raise RejectedError(f"There is a token named {name} already. Revoke it, or choose another name.", "name")
        token = ApiToken(id=tx.next_number(ApiToken.id), name=name, scope=scope, sources=",".join(listed))
        token.digest, token.made_at, token.made_by = _digest(tx, secret), tx.now, person.name
        tx.add(token)
        allows = f"posting for {token.sources}" if token.sources else "reading cases"
        record(tx, Action.TOKEN_ADDED, token=_on_record(token), allows=allows)
    return token, secret


def revoke(desk: Desk, person: Person, name: str) -> None:
    require(desk, person, Right.REVOKE)
    name = name.strip().lower()
    with desk.store.writing(person.name) as tx:
        token = tx.first(_in_force().where(ApiToken.name == name)) if _NAME.fullmatch(name) else None
        if token is None:
            raise NotFoundError("The desk has no token of that name. It may have been revoked already.")
        token.revoked_at = tx.now
        record(tx, Action.TOKEN_REVOKED, token=_on_record(token))


def in_force(desk: Desk, person: Person) -> Sequence[ApiToken]:
    require(desk, person, Right.REVOKE)
    with desk.store.reading() as tx:
        return tx.all(_in_force().order_by(ApiToken.name))


def unlisted_senders(desk: Desk, token: ApiToken) -> list[str]:
    """Its addresses whose mail will be refused, as a token does not add to the senders in the settings."""
    senders = desk.settings.trust().senders
    return [source for source in token.sources.split(",") if "@" in source and source not in senders]


def holder_of(store: Store, secret: str) -> TokenHolder | None:
    """Read at each request, so that revoking holds at once, in every process."""
    with store.reading() as tx:
        token = tx.first(_in_force().where(ApiToken.digest == _digest(tx, secret)))
    if token is None:
        return None
    if token.used_at is None or store.clock() - token.used_at >= _USE_NOTED_EVERY:
        with suppress(DatabaseError), store.bookkeeping() as tx:  # A full disk need not stop reading.
            tx.one(ApiToken, token.id).used_at = tx.now
    sources = frozenset(filter(None, token.sources.split(",")))
    return TokenHolder(_on_record(token), store.desk_id, frozenset(), token.scope, sources)


def _sources(name: str, scope: Scope, typed: Iterable[str]) -> list[str]:
    sources = sorted({source for text in typed for source in text.lower().replace(",", " ").split()})
    if scope is Scope.READ:
        if sources:
            raise RejectedError("A read token posts nothing, so it has no sources.", "sources")
        return []
    if len(sources) > _MOST_SOURCES or not all(map(_NAME.fullmatch, sources)):
        advice = f"Give at most {_MOST_SOURCES} sources, each a short name such as acme, or a bare email address."
        raise RejectedError(advice, "sources")
    return sources or [name]


def _in_force() -> Select[ApiToken]:
    return select(ApiToken).where(ApiToken.revoked_at.is_(None))


def _digest(tx: Transaction, secret: str) -> str:
    """Keyed and bound to the desk, so that whoever can write to the database can neither make a token nor move one."""
    return tx.key.mac("api token", f"{tx.desk_id}\n{secret}".encode())


def _on_record(token: ApiToken) -> str:
    """With its number, as a revoked token's name may be used again."""
    return f"{token.name} (token {token.id})"
