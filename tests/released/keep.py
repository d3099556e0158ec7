"""Keeps what this release stores, for every later release to open. Run it once for each release that changes that:

    PYTHONPATH=tests .venv/bin/python tests/released/keep.py

It writes a folder named for the version: the demo's desks after a busy day, with their key, settings, templates and
fixtures, and `said.json`, which is what the release itself read back. Nothing in such a folder is ever changed.
"""

import json
import shutil
import tempfile
from contextlib import chdir, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

import demo_site as samples
from builders import SAMPLES
from event_builders import neutral
from released.reading import PASSWORD, noticedesk, said_of

from noticedesk.core.cases.api_tokens import Scope
from noticedesk.core.cases.people import Person, Role
from noticedesk.core.catalog import Field
from noticedesk.demo import setup
from noticedesk.demo.samples import samples_by_desk
from noticedesk.ports import DeliveryStatus, Receipt
from noticedesk.services.access import RejectedError, SeenCase
from noticedesk.services.compliance import denylist, spot_checks
from noticedesk.services.incoming import drafting, intake, posted_events
from noticedesk.services.operations import pausing, retention
from noticedesk.services.people import api_tokens, invitations, members
from noticedesk.services.people.accounts import Purpose
from noticedesk.services.periods import Period
from noticedesk.services.queries import case_detail, groups
from noticedesk.services.review import actions, approving, editing, grouping, teamwork
from noticedesk.services.review.confirmations import Confirmation
from noticedesk.store import health
from noticedesk.store.tokens import StoredTokens

START = datetime(2026, 11, 13, 15, tzinfo=UTC)
ANA, SAM, AUDREY = (
    Person(name, "payments", frozenset([role]))
    for name, role in {"ana": Role.REVIEWER, "sam": Role.SUPERVISOR, "audrey": Role.AUDITOR}.items()
)
EVENT = neutral(merchant_name="Birch & Vale Plumbing", merchant_id="m_58213", withhold=["Dana Okafor"])
BOUNCE = b"From: MAILER-DAEMON@mx.fieldstone.example\nX-Failed-Recipients: office@larkspur.example\n\nSorry.\n"


def do(site, person, action, case, *arguments, **options):
    site.deployment.set_back -= timedelta(minutes=7)
    case_detail.open_detail(site.desk, person, case)
    action(site.desk, person, SeenCase(case, site.case(case).revision), *arguments, **options)


def send(site, case, recipient, *confirmation):
    do(site, ANA, approving.approve, case, recipient, *confirmation)
    site.pass_time(minutes=1)


def take_in(site, raw):
    site.deployment.inboxes["payments"].messages.append(raw)
    intake.poll(site.desk, *site.desk.mailboxes)


def staff(site):
    accounts = site.deployment.accounts
    for person in (ANA, SAM, AUDREY):
        accounts.ensure(person.name)
        members.set_roles(site.desk, samples.OPERATOR, person.name, person.roles)
        accounts.set_password(invitations.invite(site.desk, samples.OPERATOR, accounts, person.name), PASSWORD)
    accounts.issue(ANA.name, Purpose.SESSION)
    with suppress(RejectedError):
        accounts.check_password("nobody", PASSWORD)


def work(site):
    """Leaves a case in every state, and a row in every table."""
    do(site, SAM, actions.release, samples.SENSITIVE)
    send(site, samples.SENSITIVE, "office@hearthside.example")
    spot_checks.record_check(site.desk, AUDREY, samples.SENSITIVE, is_sound=True, comment="As the notice says.")
    do(site, ANA, actions.add_recovery_note, samples.SENSITIVE, "Called Moira about the authorization.")
    do(site, ANA, editing.edit, samples.MISSING, editing.Edit(values={Field.AMOUNT: "760.00"}, source="The portal"))
    do(site, SAM, editing.overrule, samples.CONTRADICTED, "The ledger has two digits swapped.")
    send(site, samples.CONTRADICTED, "office@stonecrop.example", Confirmation("contradicts", "One owner."))
    do(site, ANA, actions.close, samples.CHARGEBACK, "Handed to the disputes team.")
    do(site, ANA, actions.step_in, samples.UNSURE)
    send(site, samples.FROM_REPORT, "office@larkspur.example")
    take_in(site, BOUNCE + site.outbox[-1])
    drafting.draft_waiting(site.desk)
    outbox = site.deployment.outboxes["payments"]
    with patch.object(outbox, "send", return_value=Receipt(DeliveryStatus.UNKNOWN, "The link was lost after DATA.")):
        send(site, samples.FEE, "office@ospreyheating.example")
    do(site, ANA, approving.approve, samples.PAYOUT, "office@marlowroofing.example")
    with patch.object(outbox, "send", side_effect=KeyboardInterrupt), suppress(KeyboardInterrupt):
        site.pass_time(minutes=1)
    do(site, ANA, editing.edit, samples.DOCUMENTS, editing.Edit(greeting="Anil Rao", note="Sorry for the bother."))
    do(site, ANA, approving.approve, samples.DOCUMENTS, "hello@fourwinds.example")
    take_in(site, (SAMPLES / "3-unauthorized-return.eml").read_bytes())
    retention.purge(replace(site.desk, settings=site.desk.settings.model_copy(update={"retention_days": 5})))
    StoredTokens(site.desk.store).keep("first token", "second token")
    health.report(site.desk.store, "outgoing", "Letters cannot be sent.")
    rentals = site.deployment.desk("rentals")
    pausing.set_paused(rentals, replace(SAM, desk="rentals"), paused=True)


def post_events(site):
    """With an outbox, whose events nobody takes. One's amount comes from the ledger."""
    desk = replace(site.desk, store=replace(site.desk.store, has_outbox=True))
    _, secret = api_tokens.add(desk, SAM, "acme", Scope.INTAKE)
    with Path("ledger.csv").open("a") as ledger:
        ledger.write("Wren Hill Fencing,,,no,acm_7Hq2LpX90d,1875.00,4471,2026-11-12,,customer_payment\n")
    review = {"kind": "review.released", "reference": "acm_7Hq2LpX90d", "amount": None, "last4": None}
    for event in (EVENT, neutral(id="e2", return_code=None, **review)):
        posted_events.post_event(desk, api_tokens.holder_of(desk.store, secret), event)
    drafting.draft_waiting(desk)
    api_tokens.add(desk, SAM, "dashboard", Scope.READ)
    api_tokens.revoke(desk, SAM, "dashboard")


def work_as_a_team(site):
    views, guard = site.views(), site.desk.pipeline().guard
    whole = grouping.whole_of(site.desk, ANA, [groups.section_of(views[case]) for case in samples.GROUP], guard)
    seen = [SeenCase(case, site.case(case).revision) for case in samples.GROUP]
    grouping.approve_together(
        site.desk, ANA, grouping.Choice(samples.GROUP[0], seen, whole.digest), "studio@inkwellyoga.example"
    )
    site.pass_time(minutes=1)
    do(site, SAM, teamwork.assign, samples.GUARDED, ANA.name)
    teamwork.comment(site.desk, SAM, samples.GUARDED, "Ana knows this merchant.")
    do(site, ANA, teamwork.snooze, samples.GUARDED, "2026-11-20")
    spot_checks.sample(site.desk, AUDREY, Period(START.date(), START.date()))
    denylist.add(site.desk, AUDREY, "Project Nightjar")


def main():
    folder = Path(__file__).resolve().with_name(version("noticedesk"))
    folder.mkdir()
    with chdir(folder), patch.object(setup, "utc_now", lambda: START):
        seeded = setup.seed_demo(folder, 8480)
        seeded.database.engine.dispose()
        config = folder / "noticedesk.toml"
        config.write_text(
            config.read_text().replace("undo_seconds", 'bcc = "helpdesk@fieldstone.example", undo_seconds')
        )
        site = samples.Site(setup.DemoDeployment(config))
        site.deployment.inboxes["payments"].messages += seeded.inboxes["payments"].messages
        staff(site)
        post_events(site)
        work_as_a_team(site)
        work(site)
        end = site.deployment.clock()
        site.deployment.database.engine.dispose()
        # Its own copy, so that rewording the bundled letters does not withdraw the approved one.
        noticedesk("templates", "copy", "templates")
        config.write_text(config.read_text().replace("\nfixtures =", '\ntemplates = "templates"\nfixtures ='))
        noticedesk("fixtures", "add", SAMPLES / "1-returned-payout.eml", "--yes", "--desk", "payments")
        Path("event.json").write_bytes(EVENT)
        noticedesk("fixtures", "add", "event.json", "--yes", "--desk", "payments")
        Path("event.json").unlink()
    with tempfile.TemporaryDirectory() as scratch, chdir(shutil.copytree(folder, Path(scratch, "copy"))):
        said = {"at": end.isoformat(), "desks": {name: said_of(name) for name in samples_by_desk()}}
    (folder / "said.json").write_text(json.dumps(said, indent=1) + "\n")


if __name__ == "__main__":
    main()
