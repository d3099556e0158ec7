"""A working desk for tests: the real store, pipeline and adapters, with a clock that a test can move."""

import csv
import io
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import cache
from itertools import count
from pathlib import Path

from builders import DESK, message, pipeline, returned
from sqlalchemy import select, text

from noticedesk import wiring
from noticedesk.core.cases.people import Person, Role
from noticedesk.core.gate import Gate
from noticedesk.ports import Cursor, Fetched
from noticedesk.services.access import SeenCase
from noticedesk.services.compliance.audit_export import exporting
from noticedesk.services.incoming import drafting, intake
from noticedesk.services.outgoing import delivery
from noticedesk.services.periods import Period
from noticedesk.services.queries import case_views
from noticedesk.services.review import approving
from noticedesk.store import audit
from noticedesk.store.database import Database
from noticedesk.store.tables import AuditEntry, Case
from noticedesk.store.verification import verify

MERCHANT = "owner@birchvale.example"
_serial = count()


def person(name, *roles, desk="payments"):
    return Person(name, desk, frozenset(roles))


REVIEWER = person("rita", Role.REVIEWER)
SUPERVISOR = person("sam", Role.SUPERVISOR)
AUDITOR = person("audrey", Role.AUDITOR)
ADMIN = person("ada", Role.ADMIN)


@cache
def real_pipeline():
    return replace(pipeline(), model=wiring.bundled_model())


class OpenGate(Gate):
    """For the tests that are not about the gate."""

    def closed(self, sender, template_id):
        return None


def open_gate():
    return OpenGate(real_pipeline())


def review(event, *more, amount="$3,400.00"):
    """The body of a notice about a payment under review."""
    sentence = {
        "opened": "The payment below has been placed on hold for review. No action is needed at this time.",
        "released": "Our review is complete, and the payment below has been released.",
        "declined": "Our review is complete, and the payment below has been declined and refunded.",
    }[event]
    return "\n".join([sentence, "", "Merchant: Birch & Vale Plumbing", f"Amount: {amount}", *more, ""])


def unique(body=None, **envelope):
    """A message whose bytes no other has."""
    return f"Message-ID: <{next(_serial)}@northgatepay.example>\n".encode() + message(body or returned(), **envelope)


def exported(desk, first=date.min, last=date.max, **options):
    """The rows of the audit's CSV."""
    with exporting(desk, replace(AUDITOR, desk=desk.name), Period(first, last), **options) as export:
        return list(csv.DictReader(io.StringIO("".join(export.csv_chunks()))))


def cases_at(desk):
    with desk.store.reading() as tx:
        return tx.all(select(Case).order_by(Case.id))


def run_sql(store, *statements):
    with store.writing() as tx:
        for statement in statements:
            tx.session.execute(text(statement))


def tamper(store, *statements):
    """As the database's owner could, with its triggers and foreign keys out of the way."""
    if store.database.file:
        with closing(sqlite3.connect(store.database.file)) as database, database:
            triggers = database.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall()
            database.executescript(";".join([*(f"DROP TRIGGER {name}" for (name,) in triggers), *statements]))
        return
    owner = replace(store, database=Database(str(store.database.url.set(username="owner")), Path()))
    unlink = "ALTER TABLE sends DROP CONSTRAINT IF EXISTS sends_desk_id_approval_id_link"
    run_sql(owner, "DROP FUNCTION IF EXISTS refuse_change CASCADE", unlink, *statements)
    owner.database.engine.dispose()


class Clock:
    def __init__(self):
        self.now = datetime(2026, 11, 13, 17, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


class DeskHarness:
    def __init__(self, desk, clock, inbox_user):
        self.desk, self.clock, self.inbox_user = desk, clock, inbox_user

    def change(self, **settings):
        self.desk = replace(self.desk, settings=self.desk.settings.model_copy(update=settings))

    def use(self, **parts):
        """Other parts in the pipeline, such as a model or a registry."""
        changed = replace(self.desk.pipeline(), **parts)
        self.desk = replace(self.desk, gate=lambda: OpenGate(changed))

    def poll(self):
        return sum(intake.poll(self.desk, name) for name in self.desk.mailboxes)

    def receive(self, raw=None, **envelope):
        """Takes in a message, or a body, as if from the inbox, and drafts it. Gives the newest case's id."""
        raw = raw if isinstance(raw, bytes) else unique(raw, **envelope)
        self.desk, real = replace(self.desk, mailboxes={"inbox": _MemoryInbox(raw)}), self.desk.mailboxes
        self.poll()
        self.desk = replace(self.desk, mailboxes=real)
        self.draft()
        return self.cases[-1].id

    def draft(self):
        return drafting.draft_waiting(self.desk)

    @property
    def views(self):
        return list(case_views.all_cases(self.desk, replace(REVIEWER, desk=self.desk.name)))

    @property
    def cases(self):
        return cases_at(self.desk)

    @property
    def states(self):
        return [case.state for case in self.cases]

    def view(self, case_id=1):
        with self.desk.store.reading() as tx:
            return case_views.views_of(tx, [tx.one(Case, case_id)])[0]

    def case(self, case_id=1):
        return self.cases[case_id - 1]

    def seen(self, case_id=1):
        return SeenCase(case_id, self.case(case_id).revision)

    def do(self, action, *arguments, by=REVIEWER, case=1, **options):
        return action(self.desk, by, self.seen(case), *arguments, **options)

    def deliver(self, **wait):
        self.clock.advance(**wait or {"seconds": 21})
        delivery.deliver_due(self.desk)

    def send(self, case=1, to=MERCHANT):
        self.do(approving.approve, to, case=case)
        self.deliver()

    def entries(self, action=None):
        with self.desk.store.reading() as tx:
            rows = tx.all(select(AuditEntry).order_by(AuditEntry.number))
            return [
                {"actor": row.actor, "case": row.case_id, **audit.details_of(row), "comment": audit.comment_on(tx, row)}
                for row in rows
                if action in (None, row.action)
            ]

    def verdict(self, head=None):
        with self.desk.store.reading() as tx:
            return verify(tx, head)

    def exported(self, *days, **options):
        return exported(self.desk, *days, **options)


class _MemoryInbox:
    def __init__(self, raw):
        self.raw = raw

    def fetch(self, after):
        yield Fetched(Cursor(1, (after.uid if after else 0) + 1), self.raw)


def desk_settings(**tables):
    return type(DESK)(**dict(DESK) | tables)
