"""Trying every part for real. Each failure's text says how to mend it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from noticedesk import wiring
from noticedesk.adapters.slack import webhook_url
from noticedesk.core.extraction.answer import ModelUnavailableError
from noticedesk.models.language.model import LanguageModel
from noticedesk.ports import Mailbox, Records, UnreachableError
from noticedesk.services.desk import Desk
from noticedesk.settings import Settings, SettingsError
from noticedesk.store import audit
from noticedesk.wiring.deployment import Deployment

_FAILURES = (SettingsError, UnreachableError, ModelUnavailableError)


@dataclass(frozen=True)
class Check:
    part: str
    finding: str
    error: Exception | None = None
    is_absent: bool = False


def examine(config: Path, desk_name: str | None) -> Iterator[Check]:
    try:
        deployment = Deployment(config)
        desks = [deployment.desk(desk_name)] if desk_name else list(deployment.desks().values())
    except _FAILURES as error:
        yield Check("settings, database and key", str(error), error)
        return
    yield Check("settings, database and key", "They open, and belong together.")
    for name, why in ({} if desk_name else deployment.settings.broken_desks).items():
        yield Check(f"{name}: settings", why, SettingsError(why))
    for desk in desks:
        for part, trial in _trials(deployment.settings, desk):
            part = f"{desk.name}: {part}"
            try:
                yield Check(part, trial, is_absent=True) if isinstance(trial, str) else Check(part, trial())
            except _FAILURES as error:
                yield Check(part, str(error), error)


def _trials(settings: Settings, desk: Desk) -> Iterator[tuple[str, Callable[[], str] | str]]:
    yield "templates", lambda: f"{len(desk.drafter().registry)} load and pass the guard."
    yield "model", partial(_model, settings, desk)
    yield "categories", partial(_categories, desk)
    if desk.records:
        yield desk.records.name, partial(_records, desk.records)
    for name, mailbox in desk.mailboxes.items():
        yield f"inbox {name}", partial(_inbox, mailbox)
    if not desk.mailboxes:
        yield "inbox", "None is set, so notices come only by `noticedesk import`."
    yield "outgoing", partial(_outgoing, desk) if desk.sender else "None is set, so no letter can be sent."
    yield "alerts", partial(_alerts, desk) if desk.notifier else "None are set."
    yield "audit", partial(_audit, desk)
    with desk.store.reading() as tx:
        paused_by = tx.desk.paused_by
    if paused_by:
        yield "pause", f"Paused by {paused_by}. `noticedesk resume` starts drafting and sending again."


def _model(settings: Settings, desk: Desk) -> str:
    model = wiring.model_for(settings, desk.settings)
    if isinstance(model, LanguageModel):
        model.check()
        return "It answers in the agreed form. No notice was sent to it."
    model.load()
    return "It loads."


def _categories(desk: Desk) -> str:
    categories = desk.gate().categories()
    count = sum(category.refusal is None for category in categories)
    return f"{count} of {len(categories)} are open; the rest wait for a person. See `noticedesk categories`."


def _records(records: Records) -> str:
    reading = records.read()
    unread = ", ".join(f"{count:,} in `{column}`" for column, count in reading.unread.items())
    return f"It has {reading.ledger.size:,} rows." + (f" Cells left out as unclear: {unread}." if unread else "")


def _inbox(mailbox: Mailbox) -> str:
    return f"The folder opens, and holds {mailbox.count():,} messages."


def _outgoing(desk: Desk) -> str:
    if desk.sender:
        desk.sender.greet()
    return "The server answers and accepts the sign-in. Nothing was sent."


def _alerts(desk: Desk) -> str:
    if desk.settings.alerts:
        webhook_url(desk.settings.alerts.webhook_env)
    return "The webhook is set. Nothing was posted."


def _audit(desk: Desk) -> str:
    with desk.store.reading() as tx:
        verdict = audit.verify(tx)
    if verdict.fault:
        raise UnreachableError(f"{verdict.fault} Keep a copy of the database, and compare it with a backup.")
    return f"Its {verdict.head.length:,} entries verify."
