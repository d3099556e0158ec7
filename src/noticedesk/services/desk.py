"""A desk: its settings, its store, and its connections to the outside."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING

from noticedesk.core.cases.recipient import BlockedRecipients, own_domains
from noticedesk.core.gate import Gate
from noticedesk.core.pipeline import Pipeline
from noticedesk.ports import EventEndpoint, Mailbox, MailTransport, Notifier, Records
from noticedesk.settings import DeskSettings
from noticedesk.store import denylist
from noticedesk.store.tables import Case
from noticedesk.store.transaction import Store

if TYPE_CHECKING:
    from noticedesk.models.language.service import Usage


class TokenMeter(threading.local):
    """Counts the language model's tokens, for each thread."""

    input_tokens = 0
    output_tokens = 0

    def add(self, usage: "Usage") -> None:
        self.input_tokens += usage.input_tokens
        self.output_tokens += usage.output_tokens

    def take(self) -> tuple[int, int]:
        used = self.input_tokens, self.output_tokens
        self.input_tokens = self.output_tokens = 0
        return used


@dataclass(frozen=True)
class Desk:
    """`gate` gives the current one, with its pipeline, or raises SettingsError: then drafting and sending are off."""

    settings: DeskSettings
    store: Store
    gate: Callable[[], Gate]
    warm_up: Callable[[], None]
    mailboxes: Mapping[str, Mailbox] = field(default_factory=dict)
    transport: MailTransport | None = None
    notifier: Notifier | None = None
    event_endpoint: EventEndpoint | None = None
    records: Records | None = None
    meter: TokenMeter = field(default_factory=TokenMeter)

    def pipeline(self) -> Pipeline:
        return self.gate().pipeline

    def with_denylist(self, pipeline: Pipeline) -> Pipeline:
        """For whatever writes a case's letter. The checks at approval and before sending read the terms afresh."""
        with self.store.reading() as tx:
            return denylist.with_denylist(tx, pipeline)

    @property
    def name(self) -> str:
        return self.store.desk_id

    @property
    def bcc(self) -> list[str]:
        """Who gets a copy of a letter that is approved now."""
        return self.settings.outgoing.bcc if self.settings.outgoing else []

    def today(self) -> date:
        return self.settings.local(self.store.clock()).date()

    def needs_another_sender(self, case: Case, name: str) -> bool:
        """Whether the `second_person` setting keeps this person from sending the letter, as they released it."""
        return self.settings.second_person and case.released_by == name

    def is_free_for(self, case: Case, name: str) -> bool:
        """Whether a ready case may be offered to this person for sending."""
        return case.taken_by in (None, name) and not self.needs_another_sender(case, name)

    def blocked_recipients(self, staff: Iterable[str]) -> BlockedRecipients:
        """`staff` are the names of the desk's users, which may be addresses."""
        settings = self.settings
        own = [*staff, *settings.contacts, *settings.groups, *(inbox.user for inbox in settings.inbox)]
        domains = settings.all_internal_domains
        if outgoing := settings.outgoing:
            own += [outgoing.from_address, outgoing.reply_to or "", outgoing.user or "", *outgoing.bcc]
            domains += own_domains(outgoing.from_address)
        return BlockedRecipients(frozenset(domains), frozenset(text for text in own if "@" in text))
