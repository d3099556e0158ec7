"""Signing in. An account belongs to no desk; what it may do is given by its roles at each."""

import hashlib
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from noticedesk.secret_key import SecretKey
from noticedesk.services.access import RejectedError
from noticedesk.store.database import Database
from noticedesk.store.shared_tables import Account, AccountToken, Throttle

LINK_USED = "This link has been used or has expired. Ask for a new one."
NO_ACCOUNT = "You have no account here. Ask an admin to add your email address."
SHORTEST_PASSWORD = 12
_LONGEST_PASSWORD = 256
_FREE_TRIES = 5
_FIRST_WAIT, _LONGEST_WAIT = timedelta(seconds=30), timedelta(minutes=15)

_HASHER = PasswordHasher()
_HASHING = threading.Semaphore(2)  # Each hash takes 64 MB, and strangers can ask for them.


class Purpose(Enum):
    """What a token is good for, and for how long."""

    SESSION = timedelta(hours=12)
    INVITATION = timedelta(days=3)
    SIGN_IN = timedelta(days=1)


class TooManyTriesError(RejectedError):
    pass


@dataclass(frozen=True)
class Accounts:
    database: Database
    key: SecretKey
    clock: Callable[[], datetime]

    def ensure(self, name: str) -> bool:
        """Whether the account is new. It starts with no password."""
        with self.database.session(writes=True) as session:
            if is_new := session.get(Account, name) is None:
                session.add(Account(name=name))
            return is_new

    def close(self, name: str) -> None:
        """Nobody is signed in with it any more, or can sign in."""
        with self.database.session(writes=True) as session:
            if account := session.get(Account, name):
                self._end_access(session, account)

    def pass_on(self, name: str) -> None:
        """Gives the name to a new person, who inherits no access from its last holder."""
        with self.database.session(writes=True) as session:
            account = session.get_one(Account, name)
            account.generation = (account.generation or 1) + 1
            self._end_access(session, account)

    def uses_provider(self, name: str) -> bool:
        with self.database.session(writes=False) as session:
            return session.scalar(select(Account.oidc_subject).where(Account.name == name)) is not None

    def issue(self, name: str, purpose: Purpose, token: str | None = None) -> str:
        token = token or secrets.token_urlsafe(32)
        with self.database.session(writes=True) as session:
            session.execute(delete(AccountToken).where(AccountToken.expires_at < self.clock()))
            if purpose is not Purpose.SESSION:
                session.execute(
                    delete(AccountToken).where(AccountToken.account == name, AccountToken.purpose == purpose.name)
                )
            expires_at = self.clock() + purpose.value
            session.add(
                AccountToken(token_hash=self._hash(token), purpose=purpose.name, account=name, expires_at=expires_at)
            )
        return token

    def holder(self, token: str, purpose: Purpose) -> str | None:
        with self.database.session(writes=False) as session:
            found = session.get(AccountToken, self._hash(token))
        return found.account if found and found.purpose == purpose.name and found.expires_at > self.clock() else None

    def spend(self, token: str, purpose: Purpose) -> str | None:
        """The holder's name, to the one caller who used the token up."""
        used = delete(AccountToken).where(
            AccountToken.token_hash == self._hash(token),
            AccountToken.purpose == purpose.name,
            AccountToken.expires_at > self.clock(),
        )
        with self.database.session(writes=True) as session:
            return session.scalar(used.returning(AccountToken.account))

    def set_password(self, invitation: str, password: str) -> str:
        """Gives the account's name. Wherever it was signed in, it is signed out."""
        if not SHORTEST_PASSWORD <= len(password) <= _LONGEST_PASSWORD or len(set(password)) < 5:
            raise RejectedError(f"Use at least {SHORTEST_PASSWORD} characters, and not all alike.", "password")
        if self.holder(invitation, Purpose.INVITATION) is None:
            raise RejectedError(LINK_USED)
        with _HASHING:
            password_hash = _HASHER.hash(password)
        with self.database.session(writes=True) as session:
            account = self._invited(session, invitation)
            subject = account.oidc_subject
            self._end_access(session, account)
            account.password_hash, account.oidc_subject = password_hash, subject
            return account.name

    def check_password(self, typed_name: str, password: str) -> str:
        """Gives the account's name. An unknown name takes as long, and is throttled alike."""
        name = typed_name.strip().lower()
        with self.database.session(writes=True) as session:
            self._count_attempt(session, name)
            account = session.get(Account, name) if name.isprintable() else None
        if not _matches(account.password_hash if account else None, password[:_LONGEST_PASSWORD]):
            raise RejectedError("The name or the password is wrong.", "password")
        with self.database.session(writes=True) as session:
            session.execute(delete(Throttle).where(Throttle.name_hash == self._hash(name)))
        return name

    def bound_to(self, subject: str) -> str | None:
        """The account of an identity provider's user, once it has been bound."""
        with self.database.session(writes=False) as session:
            return session.scalar(select(Account.name).where(Account.oidc_subject == subject))

    def bind_by_invitation(self, subject: str, invitation: str) -> str:
        with self.database.session(writes=True) as session:
            return self._bind(session, self._invited(session, invitation), subject)

    def bind_by_address(self, subject: str, verified_address: str) -> str:
        with self.database.session(writes=True) as session:
            if (account := session.get(Account, verified_address.lower())) is None:
                raise RejectedError(NO_ACCOUNT)
            if account.oidc_subject or account.password_hash:
                raise RejectedError("The account with your address signs in another way.")
            return self._bind(session, account, subject)

    def _bind(self, session: Session, account: Account, subject: str) -> str:
        if session.scalar(select(Account.name).where(Account.oidc_subject == subject)) not in (None, account.name):
            raise RejectedError("Your organisation signed you in as someone who has another account here.")
        self._end_access(session, account)
        account.oidc_subject = subject
        return account.name

    def _invited(self, session: Session, invitation: str) -> Account:
        """In the transaction that uses the link up, so that a removal cannot come between."""
        found = session.get(AccountToken, self._hash(invitation))
        if found is None or found.purpose != Purpose.INVITATION.name or found.expires_at <= self.clock():
            raise RejectedError(LINK_USED)
        return session.get_one(Account, found.account)

    def _end_access(self, session: Session, account: Account) -> None:
        account.password_hash = account.oidc_subject = None
        session.execute(delete(AccountToken).where(AccountToken.account == account.name))
        session.execute(delete(Throttle).where(Throttle.name_hash == self._hash(account.name)))

    def _count_attempt(self, session: Session, name: str) -> None:
        """Before the password is looked at, so that guesses made at the same time count too."""
        now = self.clock()
        session.execute(delete(Throttle).where(Throttle.last_at < now - timedelta(days=1)))
        throttle = session.get(Throttle, self._hash(name), with_for_update=True)
        if throttle is None:
            session.add(Throttle(name_hash=self._hash(name), failures=1, last_at=now))
            return
        if throttle.failures >= _FREE_TRIES:
            wait = min(_FIRST_WAIT * 2 ** min(throttle.failures - _FREE_TRIES, 10), _LONGEST_WAIT)
            if now < throttle.last_at + wait:
                raise TooManyTriesError("Too many tries. Wait a few minutes, then try again.", "password")
        throttle.failures, throttle.last_at = throttle.failures + 1, now

    def _hash(self, secret: str) -> str:
        return self.key.mac("pass", hashlib.sha256(secret.encode(errors="replace")).digest())


def _matches(password_hash: str | None, password: str) -> bool:
    with _HASHING:
        if password_hash is None:
            _HASHER.hash(password)
            return False
        try:
            return _HASHER.verify(password_hash, password)
        except (VerificationError, InvalidHashError):
            return False
