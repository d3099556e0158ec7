"""Several desks in one settings file: shared mailboxes, granted tools, and a broken desk among sound ones."""

import json

import pytest
from servers import PASSWORD, wait_for
from sqlalchemy import select
from typer.testing import CliRunner
from worker_processes import desk_table, inbox_line, payout, states_at, write_settings

from noticedesk.cli.app import app
from noticedesk.core.addressees import addressees
from noticedesk.services.incoming import intake
from noticedesk.settings import SettingsError, load_settings
from noticedesk.store.tables import StoredNotice
from noticedesk.wiring import deployment as deployments
from noticedesk.wiring.deployment import Deployment
from noticedesk.wiring.service import working

NORTH, SOUTH = "north@fieldstone.example", "south@fieldstone.example"
TOOLS = """
[tools.alerts.ops]
webhook_env = "OPS_WEBHOOK"
[tools.outgoing.relay]
host = "127.0.0.1"
"""


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)
    monkeypatch.chdir(tmp_path)
    return lambda *tables: write_settings(tmp_path, "sqlite:///desk.db", *tables)


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def sources(desk):
    for name in desk.mailboxes:
        intake.poll(desk, name)
    with desk.store.reading() as tx:
        return [
            notice.source.replace(b"\r\n", b"\n") for notice in tx.all(select(StoredNotice).order_by(StoredNotice.id))
        ]


@pytest.mark.parametrize(
    ("head", "found"),
    [
        ("To: North <NORTH@Fieldstone.example>", {NORTH}),
        (f"To: a@x.example,\r\n\t{NORTH} (North)\r\nCC: <{SOUTH}>", {NORTH, SOUTH}),
        (f"To: desks: {NORTH};", {NORTH}),
        ("To: north+ach@fieldstone.example", {NORTH}),
        (f'To: "{SOUTH}" <{NORTH}>', {NORTH}),
        (f"To: {SOUTH} <{NORTH}>", {NORTH}),
        (f"Delivered-To: {SOUTH}\nTo: {NORTH}", {NORTH}),
        (f"Delivered-To: {SOUTH}\nX-Original-To: {NORTH}\nTo: undisclosed-recipients:;", {NORTH}),
        (f"Delivered-To: {SOUTH}\nTo: a@x.example", {SOUTH}),
        (f"To: far.{NORTH}, {NORTH}.net", set()),
        (f"Reply-To: {NORTH}\nSubject: To: {NORTH}", set()),
        (f"Subject: Fwd\n\nTo: {NORTH}", set()),
        ('To: "\nContent-Type: text/plain; name*', set()),
    ],
)
def test_the_addressee_is_read_from_the_headers_that_name_one(head, found):
    assert addressees(f"{head}\n\nHello\n".encode(), {NORTH, SOUTH}) == found


@pytest.mark.parametrize("south_also", ["", "colour = 1"])
def test_a_shared_mailbox_gives_each_desk_its_own_mail_and_word_of_a_stray(settings, dovecot, tmp_path, south_also):
    mail = north, south, both, stray = [payout(n, to) for n, to in enumerate((NORTH, SOUTH, f"{NORTH}, {SOUTH}", None))]
    dovecot.deliver(tmp_path.name, *mail)

    def desks(*also):
        tables = [desk_table("north", inbox_line(dovecot.port, tmp_path.name, NORTH))]
        return Deployment(settings(*tables, desk_table("south", inbox_line(dovecot.port, tmp_path.name, SOUTH), *also)))

    assert sources(desks(south_also).desk("north")) == [north, both, b""]
    assert sources(desks().desk("south")) == [south, both, b""]
    assert "addressed to no desk" in run("cases", "--json", "--desk", "north", "--state", "refused").output
    (tmp_path / "stray.eml").write_bytes(stray)
    assert "stored as notice 4" in run("import", "stray.eml", "--vouched-by", "Priya", "--desk", "north").output


def test_a_desk_may_not_take_all_of_a_mailbox_that_is_routed_by_address(settings):
    config = settings(
        desk_table("north", inbox_line(143, "shared", NORTH)), desk_table("south", inbox_line(143, "Shared"))
    )
    with pytest.raises(SettingsError, match=r"desks\.south\.inbox.*needs `addresses`"):
        load_settings(config).desk("south")


def test_a_desk_reads_all_of_its_mailboxes(settings, dovecot, tmp_path):
    users = [f"{tmp_path.name}{number}" for number in range(2)]
    tables = ", ".join(inbox_line(dovecot.port, user).removeprefix("inbox = ") for user in users)
    for number, user in enumerate(users):
        dovecot.deliver(user, payout(number))
    assert len(sources(Deployment(settings(desk_table("north", f"inbox = [{tables}]"))).desk(None))) == 2


def test_a_tool_is_built_only_for_the_desk_that_is_granted_it(settings, monkeypatch):
    built = []
    monkeypatch.setattr(deployments, "SlackWebhook", lambda variable: built.append(variable) or variable)
    monkeypatch.setattr(
        deployments, "SmtpTransport", lambda server, _: built.append(server.from_address) or server.host
    )
    granted = desk_table("north", 'alerts.use = "ops"', f'outgoing = {{ use = "relay", from_address = "{NORTH}" }}')
    desks = Deployment(settings(TOOLS, granted, desk_table("south"))).desks()
    assert (desks["north"].notifier, desks["north"].transport, built) == (
        "OPS_WEBHOOK",
        "127.0.0.1",
        [NORTH, "OPS_WEBHOOK"],
    )
    assert (desks["south"].notifier, desks["south"].transport, desks["south"].mailboxes) == (None, None, {})


@pytest.mark.parametrize(
    ("tools", "grant", "cause"),
    [
        (TOOLS, 'alerts.use = "relay"', r"no table \[tools.alerts.relay\]"),
        (TOOLS, 'outgoing = { use = "relay", host = "localhost" }', "host is set by"),
        (TOOLS.replace("webhook_env", "hook"), 'alerts.use = "ops"', "hook: unknown key"),
        (TOOLS.replace("alerts", "alarms"), "", "tools.alarms: unknown key"),
    ],
)
def test_a_bad_grant_names_its_cause(settings, tools, grant, cause):
    with pytest.raises(SettingsError, match=cause):
        load_settings(settings(tools, desk_table("north", grant)))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("contacts", "contact", "desks.north.contact: unknown key"),
        ("fixtures =", 'templates = "none"\nfixtures =', "no templates"),
        ('"fixtures"', '"unlabelled"', "one.json"),
    ],
)
def test_a_broken_desk_stops_no_other(settings, dovecot, tmp_path, old, new, cause):
    (tmp_path / "unlabelled").mkdir()
    (tmp_path / "unlabelled" / "one.eml").write_text("")
    settings(
        desk_table("north").replace(old, new), desk_table("south", inbox_line(dovecot.port, tmp_path.name + cause[:2]))
    )
    dovecot.deliver(tmp_path.name + cause[:2], payout(1))
    for arguments in (["poll", "--once"], ["poll", "--once", "--desk", "north"], ["doctor"]):
        result = run(*arguments)
        assert (result.exit_code, cause in result.output) == (2, True)
    assert run("poll", "--once", "--desk", "south").exit_code == 0
    assert json.loads(run("cases", "--json", "--desk", "south").output)["state"] == "ready"
    assert "Choose one with --desk: north, south" in run("cases").output


def test_a_desk_that_breaks_while_running_keeps_its_mail_and_stops_no_other(settings, dovecot, tmp_path):
    def tables(*north_also):
        north = desk_table("north", inbox_line(dovecot.port, tmp_path.name, NORTH), *north_also)
        return settings(north, desk_table("south", inbox_line(dovecot.port, tmp_path.name, SOUTH)))

    deployment = Deployment(tables())
    tables("colour = 1")
    dovecot.deliver(tmp_path.name, payout(1, NORTH), payout(2, SOUTH))
    north, south = deployment.desk("north"), deployment.desk("south")
    with working(deployment):
        wait_for(lambda: states_at(south)["ready"] and states_at(north)["received"], 180)
        with pytest.raises(SettingsError, match="colour"):
            north.pipeline()
        tables()
        wait_for(lambda: states_at(north)["ready"])
