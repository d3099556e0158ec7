"""The checks of `noticedesk doctor`. Each failure's text says how to fix it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from noticedesk import wiring
from noticedesk.adapters.stripe_signature import is_signed, signing_secrets
from noticedesk.core.admission.sender import Trust, distrust, remark_on_stamp
from noticedesk.core.proposers.answer import ModelUnavailableError
from noticedesk.core.reading.message import read
from noticedesk.models.language.model import LanguageModel
from noticedesk.ports import EventEndpoint, Mailbox, Notifier, Records, UnreachableError
from noticedesk.services.compliance import audit_checks
from noticedesk.services.desk import Desk
from noticedesk.services.operations import ledger
from noticedesk.services.outgoing import outbox
from noticedesk.settings import Settings, SettingsError
from noticedesk.wiring.deployment import Deployment

_FAILURES = (SettingsError, UnreachableError, ModelUnavailableError)
_LOOKED_AT = 20  # messages


@dataclass(frozen=True)
class Diagnosis:
    part: str
    finding: str
    error: Exception | None = None
    is_absent: bool = False


def examine(config: Path, desk_name: str | None) -> Iterator[Diagnosis]:
    try:
        deployment = Deployment(config)
        desks = [deployment.desk(desk_name)] if desk_name else list(deployment.desks().values())
    except _FAILURES as error:
        yield Diagnosis("settings, database and key", str(error), error)
        return
    yield Diagnosis("settings, database and key", "They all open, and the key fits the database.")
    for name, why in ({} if desk_name else deployment.settings.broken_desks).items():
        yield Diagnosis(f"{name}: settings", why, SettingsError(why))
    for desk in desks:
        for part, check in _checks(deployment.settings, desk):
            part = f"{desk.name}: {part}"
            try:
                yield Diagnosis(part, check, is_absent=True) if isinstance(check, str) else Diagnosis(part, check())
            except _FAILURES as error:
                yield Diagnosis(part, str(error), error)


def _checks(settings: Settings, desk: Desk) -> Iterator[tuple[str, Callable[[], str] | str]]:
    yield "templates", partial(_templates, desk)
    yield "model", partial(_model, settings, desk)
    yield "categories", partial(_categories, desk)
    if desk.records:
        yield desk.records.name, partial(_records, desk, desk.records)
    for name, mailbox in desk.mailboxes.items():
        yield f"inbox {name}", partial(_inbox, mailbox, desk.settings.trust())
    if not desk.mailboxes:
        yield "inbox", "None is set, so notices come only by the API or `noticedesk import`."
    yield "outgoing", partial(_outgoing, desk) if desk.transport else "None is set, so no letter can be sent."
    yield "alerts", partial(_alerts, desk.notifier) if desk.notifier else "None are set."
    if desk.event_endpoint:
        yield "events", partial(_events, desk, desk.event_endpoint)
    if desk.settings.stripe:
        yield "stripe", partial(_stripe, desk.name, desk.settings.stripe.secret_env)
    yield "audit", partial(_audit, desk)
    with desk.store.reading() as tx:
        paused_by = tx.desk.paused_by
    if paused_by:
        yield "pause", f"Paused by {paused_by}. `noticedesk resume` starts drafting and sending again."


def _templates(desk: Desk) -> str:
    registry = desk.pipeline().registry
    if registry.switched_off:
        raise SettingsError(f"Switched off, while the others still work: {' '.join(registry.switched_off.values())}")
    return f"{len(registry.templates)} load and pass the guard."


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


def _records(desk: Desk, records: Records) -> str:
    reading = records.read()
    if warning := ledger.watch(desk):
        raise UnreachableError(warning)
    unread = [f"{count:,} in `{column}`" for column, count in reading.unread.items()]
    lists = {
        "Columns in use": [column.replace(" ", "_") for column in reading.columns],
        "Columns IGNORED, so nothing is checked against them (docs/records.md has the names)": reading.ignored,
        "Cells left out as unclear": unread,
    }
    said = (f"{title}: {', '.join(names)}." for title, names in lists.items() if names)
    return " ".join([f"It has {reading.ledger.size:,} rows.", *said])


def _inbox(mailbox: Mailbox, trust: Trust) -> str:
    count, heads = mailbox.newest(_LOOKED_AT)
    envelopes = [read(head).envelope for head in heads]
    listed = [envelope for envelope in envelopes if trust.lists(envelope.sender)]
    remarks = [remark_on_stamp(envelope, trust) for envelope in listed]
    if listed and all(remarks):
        raise SettingsError(f"The folder opens, but its newest notices would all be refused. {remarks[-1]}")
    found = f"The folder opens, and holds {count:,} messages."
    if not heads:
        return f"{found} If the notices go to another, name it in `folder`."
    proven = sum(distrust(envelope, trust) is None for envelope in listed)
    return f"{found} Of the newest {len(heads)}, {len(listed)} are from the desk's senders, and {proven} are proven."


def _outgoing(desk: Desk) -> str:
    if desk.transport:
        desk.transport.check_connection()
    return "The server answers and accepts the sign-in. Nothing was sent."


def _alerts(notifier: Notifier) -> str:
    notifier.check_settings()
    return "The webhook is set. Nothing was posted."


def _events(desk: Desk, endpoint: EventEndpoint) -> str:
    endpoint.check_settings()
    waiting = f"Events in the outbox: {outbox.backlog(desk).count:,}."
    if problem := outbox.problem(desk):
        raise UnreachableError(f"{problem} {waiting}")
    return f"The endpoint and its secret are set. {waiting} Nothing was posted."


def _stripe(desk_name: str, secret_env: str) -> str:
    secrets = signing_secrets(secret_env)
    is_signed(b"", "", secrets)  # It raises if the library is missing.
    if not (secrets and all(secret.startswith("whsec_") for secret in secrets)):
        raise SettingsError(f"{secret_env} must hold the endpoint's signing secret, which starts with whsec_.")
    return f"The secret is set. Have Stripe post to /api/v1/desks/{desk_name}/stripe. Stripe was not called."


def _audit(desk: Desk) -> str:
    verdict = audit_checks.check(desk)
    if verdict.faults:
        raise UnreachableError(f"{verdict.faults[0]} Keep a copy of the database, and compare it with a backup.")
    return f"Its {verdict.length:,} entries verify."
