"""Setting the demo up: the real pipeline, store and pages, with only the mail servers replaced."""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from fastapi import FastAPI

from noticedesk import bundled
from noticedesk.adapters.folders import fixture_at
from noticedesk.core.cases.api_tokens import Scope
from noticedesk.core.cases.people import Person, Role
from noticedesk.core.fixture import Fixture
from noticedesk.core.gate import Gate
from noticedesk.demo import events, mail
from noticedesk.demo.history import past_returns
from noticedesk.demo.samples import Handling, Sample, reply_to, samples_by_desk
from noticedesk.ports import Mailbox, MailTransport
from noticedesk.services.access import SeenCase
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import drafting, intake, posted_events
from noticedesk.services.outgoing import delivery
from noticedesk.services.people import api_tokens, members
from noticedesk.services.people.accounts import Purpose
from noticedesk.services.queries import case_views
from noticedesk.services.review import approving, editing
from noticedesk.settings.mail import InboxSettings, OutgoingSettings
from noticedesk.store.transaction import Store, utc_now
from noticedesk.web.app import create_app
from noticedesk.wiring.deployment import Deployment
from noticedesk.wiring.service import working

VISITOR = "you"
# Just enough to open the categories of the demo's senders, as a visitor waits while each is tried.
_FIXTURES = {
    "harbor": ("002", "003"),
    "northgate": ("b001", "b004", "b007", "b011", "b013", "b016", "b019", "b022"),
}


@cache
def _fixtures() -> list[Fixture]:
    names = (f"{sender}-{number}.eml" for sender, numbers in _FIXTURES.items() for number in numbers)
    return [*(fixture_at(bundled.FIXTURES / name) for name in names), *events.FIXTURES]


class DemoDeployment(Deployment):
    """Its clock can be set back, so that the samples have a past."""

    def __init__(self, config: Path) -> None:
        self.inboxes: dict[str, mail.MemoryInbox] = defaultdict(mail.MemoryInbox)
        self.outboxes: dict[str, mail.MemoryOutbox] = defaultdict(mail.MemoryOutbox)
        self.set_back = timedelta(0)
        self._gates: dict[str, Gate] = {}
        super().__init__(config, self._now)

    def _now(self) -> datetime:
        return utc_now() - self.set_back

    def _gate(self, name: str, gate: Gate) -> Gate:
        """Only here do synthetic fixtures open a category."""
        known = self._gates.get(name)
        if known is None or known.pipeline is not gate.pipeline:
            known = self._gates[name] = Gate(gate.pipeline, _fixtures())
        return known

    def _mailbox(self, inbox: InboxSettings, store: Store) -> Mailbox:
        return self.inboxes[store.desk_id]

    def _transport(self, outgoing: OutgoingSettings, store: Store) -> MailTransport:
        return self.outboxes[store.desk_id]


@contextmanager
def running_demo(port: int) -> Iterator[tuple[FastAPI, str]]:
    """The pages, and the link that signs the visitor in."""
    with tempfile.TemporaryDirectory(prefix="noticedesk-demo-", ignore_cleanup_errors=True) as folder:
        deployment = seed_demo(Path(folder), port)
        seed_history(deployment)
        seed_events(deployment)
        token = deployment.accounts.issue(VISITOR, Purpose.SIGN_IN)
        with working(deployment):
            yield demo_app(deployment), f"{deployment.settings.web.url}/sign-in/{token}"


def demo_app(deployment: DemoDeployment) -> FastAPI:
    app = create_app(deployment)
    app.state.outboxes = deployment.outboxes
    app.include_router(mail.router)
    return app


def seed_demo(folder: Path, port: int) -> DemoDeployment:
    shutil.copytree(Path(__file__).with_name("desks"), folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    folder.chmod(0o700)
    config = folder / "noticedesk.toml"
    config.write_text(f"[web]\nport = {port}\n\n{config.read_text(encoding='utf-8')}", encoding="utf-8")
    deployment = DemoDeployment(config)
    deployment.accounts.ensure(VISITOR)
    for name, samples in samples_by_desk().items():
        desk, colleague = deployment.desk(name), _colleague_at(name)
        deployment.set_back = timedelta(hours=samples[0].hours_ago)
        members.set_roles(desk, colleague, VISITOR, Role)
        for sample in samples:
            _load_sample(deployment, desk, colleague, sample)
    deployment.set_back = timedelta(0)
    return deployment


def seed_history(deployment: DemoDeployment) -> None:
    """Run after the samples are loaded, so that those keep their case numbers. The Outbox page stays as it was."""
    desk = deployment.desk("payments")
    outbox = deployment.outboxes[desk.name].messages
    kept = len(outbox)
    for sample in past_returns():
        _load_sample(deployment, desk, _colleague_at(desk.name), sample)
    del outbox[kept:]
    deployment.set_back = timedelta(0)
    for inbox in desk.mailboxes:  # Otherwise it would seem not to have been polled for days.
        intake.poll(desk, inbox)


def seed_events(deployment: DemoDeployment) -> None:
    desk = deployment.desk("payments")
    _, secret = api_tokens.add(desk, _colleague_at(desk.name), events.SOURCE, Scope.INTAKE)
    holder = api_tokens.holder_of(desk.store, secret)
    assert holder is not None
    for event in events.EVENTS:
        posted_events.post_event(desk, holder, event)
    drafting.draft_waiting(desk)


def _colleague_at(desk_name: str) -> Person:
    return Person("demo", desk_name, frozenset(Role))


def _load_sample(deployment: DemoDeployment, desk: Desk, colleague: Person, sample: Sample) -> None:
    deployment.set_back = timedelta(hours=sample.hours_ago)
    _receive(deployment, desk, sample.message(deployment.clock()))
    drafting.draft_waiting(desk)
    deployment.set_back -= timedelta(minutes=sample.then.after_minutes)
    _handle(desk, colleague, sample.then)
    deployment.set_back -= timedelta(minutes=1)
    delivery.deliver_due(desk)
    if text := sample.then.reply:
        _receive(deployment, desk, reply_to(deployment.outboxes[desk.name].messages[-1], text, deployment.clock()))


def _receive(deployment: DemoDeployment, desk: Desk, raw: bytes) -> None:
    deployment.inboxes[desk.name].messages.append(raw)
    for inbox in desk.mailboxes:
        intake.poll(desk, inbox)


def _handle(desk: Desk, colleague: Person, handling: Handling) -> None:
    def newest() -> SeenCase:
        *_, view = case_views.all_cases(desk, colleague)
        return SeenCase(view.case.id, view.case.revision)

    if handling.note:
        editing.edit(desk, colleague, newest(), editing.Edit(note=handling.note))
    if handling.override:
        editing.waive(desk, colleague, newest(), handling.override)
    if handling.send_to:
        approving.approve(desk, colleague, newest(), handling.send_to)
