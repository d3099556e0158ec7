"""What a settings file describes: its database, its key and its desks, kept current while the process runs."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from noticedesk import bundled, wiring
from noticedesk.adapters.event_endpoint import SignedWebhook
from noticedesk.adapters.folders import stamp_of
from noticedesk.adapters.imap import ImapMailbox
from noticedesk.adapters.oauth import AccessTokens
from noticedesk.adapters.records import RecordSource
from noticedesk.adapters.secret_key import load_key
from noticedesk.adapters.slack import SlackWebhook
from noticedesk.adapters.smtp import SmtpTransport
from noticedesk.core.cases.people import SYSTEM
from noticedesk.core.gate import Gate
from noticedesk.core.proposers.answer import Model, ModelUnavailableError
from noticedesk.models.embedded.model import EmbeddedModel
from noticedesk.ports import Mailbox, MailTransport, UnreachableError
from noticedesk.services.desk import Desk, TokenMeter
from noticedesk.services.fixtures.watch import FixtureWatch
from noticedesk.services.incoming import replies
from noticedesk.services.incoming.reindexing import reindex
from noticedesk.services.operations import restoring
from noticedesk.services.people.accounts import Accounts
from noticedesk.settings import Settings, SettingsError, UsageError, load_settings
from noticedesk.settings.mail import InboxSettings, OutgoingSettings, ServerSettings
from noticedesk.store import copying
from noticedesk.store.database import Database
from noticedesk.store.tokens import StoredTokens
from noticedesk.store.transaction import Store, utc_now
from noticedesk.wiring import known_databases


def database_for(settings: Settings, config: Path) -> Database:
    return Database(settings.database, config.absolute().parent)


class Deployment:
    """Raises SettingsError or UnreachableError if it cannot start. Settings that go bad later only switch it off."""

    def __init__(self, config: Path, clock: Callable[[], datetime] = utc_now) -> None:
        self._config = config
        self.clock = clock
        self.settings = load_settings(config)
        self.database = database_for(self.settings, config)
        known_databases.check_not_lost(self.database, self.settings.key_file)
        self.database.open()
        # A new key would open nothing that is already stored, so none is made then.
        self.key = load_key(self.settings.key_file, create=not self.database.has_key())
        self.database.bind_to(self.key)
        known_databases.remember(self.database, self.settings.key_file)
        if copying.is_backup(self.database):
            restoring.restore_in_place(self.database, self.key, SYSTEM)
        self.accounts = Accounts(self.database, self.key, clock)
        self._lock = threading.RLock()
        self._fault: str | None = None
        self._stamp = self._own_stamp()
        self._desks = {name: self._desk(name) for name in self.settings.desks}

    def desks(self) -> Mapping[str, Desk]:
        self._refresh()
        return self._desks

    def desk(self, name: str | None) -> Desk:
        desks = self.desks()
        return desks[name if name and name in desks else self.settings.desk_name(name)]

    def folder(self, desk_name: str | None, folder: str) -> Mailbox:
        """Another folder of the account that holds the desk's first inbox."""
        desk = self.desk(desk_name)
        if not desk.settings.inbox:
            raise UsageError("The desk has no inbox, so it has no mail account.")
        return self._mailbox(desk.settings.inbox[0].model_copy(update={"folder": folder, "since": None}), desk.store)

    def _own_stamp(self) -> object:
        return stamp_of([self._config, self.settings.key_file])

    def _refresh(self) -> None:
        with self._lock:
            if (stamp := self._own_stamp()) == self._stamp:
                return
            try:
                self._reload()
                self._fault, self._stamp = None, stamp
            except SettingsError as error:
                self._fault, self._stamp = str(error), stamp
            except UnreachableError as error:
                self._fault = str(error)

    def _reload(self) -> None:
        old, new = self.settings, load_settings(self._config)
        if new.database != old.database:
            raise SettingsError("The database setting has changed. Restart noticedesk.")
        self.database.bind_to(load_key(new.key_file, create=False))
        self.settings = new
        # A desk whose table has gone bad is kept, switched off, so that its mail is still taken in.
        kept = {
            name: desk
            for name, desk in self._desks.items()
            if name in new.broken_desks or new.desks.get(name) == desk.settings
        }
        self._desks = {name: kept.get(name) or self._desk(name) for name in new.desks} | kept

    def _desk(self, name: str) -> Desk:
        settings = self.settings.desks[name]
        store = Store(self.database, self.key, name, self.clock, has_outbox=settings.events is not None)
        store.prepare()
        reindex(store, settings.platform)
        replies.catch_up(store, settings.trust(), settings.local(self.clock()).date())
        meter = TokenMeter()
        current = _CurrentGate(self.settings, name, meter)

        def gate() -> Gate:
            self._refresh()
            if fault := self._fault or self.settings.broken_desks.get(name):
                raise SettingsError(fault)
            if self._desks.get(name) is not desk:
                raise SettingsError("The desk's settings have just changed.")
            return self._gate(name, current.get())

        desk = Desk(
            settings,
            store,
            gate,
            current.warm_up,
            mailboxes={inbox.name: self._mailbox(inbox, store) for inbox in settings.inbox},
            transport=self._transport(settings.outgoing, store) if settings.outgoing else None,
            notifier=SlackWebhook(settings.alerts.webhook_env) if settings.alerts else None,
            event_endpoint=SignedWebhook(settings.events) if settings.events else None,
            records=RecordSource(settings.records) if settings.records else None,
            meter=meter,
        )
        return desk

    def _gate(self, name: str, gate: Gate) -> Gate:
        """This and the next two are what the demo replaces."""
        return gate

    def _mailbox(self, inbox: InboxSettings, store: Store) -> Mailbox:
        return ImapMailbox(inbox, _tokens(inbox, store))

    def _transport(self, outgoing: OutgoingSettings, store: Store) -> MailTransport:
        return SmtpTransport(outgoing, _tokens(outgoing, store))


def _tokens(server: ServerSettings, store: Store) -> AccessTokens | None:
    return AccessTokens(server.oauth, StoredTokens(store)) if server.oauth else None


class _CurrentGate:
    """Follows the desk's templates and fixtures. The model stays, as it is slow to load."""

    def __init__(self, settings: Settings, name: str, meter: TokenMeter) -> None:
        self._settings, self._desk, self._meter = settings, settings.desks[name], meter
        self._lock = threading.Lock()
        self._built: tuple[object, FixtureWatch] | None = None

    @cached_property
    def _model(self) -> Model:
        model = wiring.model_for(self._settings, self._desk)
        if not isinstance(model, EmbeddedModel):
            model.on_usage = self._meter.add
        return model

    def get(self) -> Gate:
        with self._lock:
            logo = [brand.logo] if (brand := self._desk.brand) and brand.logo else []
            stamp = stamp_of([*sorted((self._desk.templates or bundled.TEMPLATES).glob("*.toml")), *logo])
            if self._built is None or self._built[0] != stamp:
                self._built = stamp, wiring.watch_for(self._desk, self._model)
            return self._built[1].gate()

    def warm_up(self) -> None:
        if isinstance(self._model, EmbeddedModel):
            with suppress(ModelUnavailableError):
                self._model.load()
