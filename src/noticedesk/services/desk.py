"""A desk, with the tools that its settings give it and no others."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from noticedesk.core.pipeline import Drafter
from noticedesk.core.review.recipient import OffLimits
from noticedesk.ports import Mailbox, Notifier, Sender
from noticedesk.settings import DeskSettings
from noticedesk.store.transaction import Store


@dataclass(frozen=True)
class Desk:
    """`drafter` gives the current one, or raises SettingsError: then drafting and sending are off."""

    settings: DeskSettings
    store: Store
    drafter: Callable[[], Drafter]
    warm_up: Callable[[], None]
    mailboxes: Mapping[str, Mailbox] = field(default_factory=dict)
    sender: Sender | None = None
    notifier: Notifier | None = None

    @property
    def name(self) -> str:
        return self.store.desk_id

    @property
    def off_limits(self) -> OffLimits:
        settings = self.settings
        own = [*settings.contacts, *settings.groups, *(inbox.user for inbox in settings.inbox)]
        if outgoing := settings.outgoing:
            own += [outgoing.from_address, outgoing.reply_to or "", outgoing.user or ""]
        return OffLimits(frozenset(settings.all_internal_domains), frozenset(text for text in own if "@" in text))
