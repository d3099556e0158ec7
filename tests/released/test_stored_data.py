"""What each release stored opens, whole, in this one. When a test here fails, mend the code and never the folder."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from builders import SAMPLES
from demo_site import OPERATOR, Site
from released.reading import PASSWORD, noticedesk, said_of
from sqlalchemy import MetaData, create_engine, insert, select, text
from typer.testing import CliRunner

from noticedesk.cli.app import app
from noticedesk.core.cases.states import UNSENT, State
from noticedesk.demo import setup
from noticedesk.services.incoming import drafting, intake
from noticedesk.store import isolation
from noticedesk.store.database import Database
from noticedesk.store.tokens import StoredTokens

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/said.json"))
OF_THE_FIRST = pytest.mark.parametrize("said", RELEASES[:1], indirect=True, ids=["0.1.0"])
NOTICE = SAMPLES / "1-returned-payout.eml"  # The one that was scrubbed into the kept fixture.


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def said(request, tmp_path, monkeypatch):
    """What the release read back. The working folder is a copy of what it stored."""
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "desk"))
    return json.loads(Path("said.json").read_text())


@pytest.fixture
def site(said, monkeypatch):
    monkeypatch.setattr(setup, "utc_now", lambda: datetime.fromisoformat(said["at"]))
    site = Site(setup.DemoDeployment(Path("noticedesk.toml")))
    yield site
    site.deployment.database.engine.dispose()


def without_additions(now, then):
    """A later release may add keys, but no rows."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: without_additions(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_additions, now, then))
    return now


def assert_all_is_as(said):
    for desk, then in said["desks"].items():
        now, events = said_of(desk), {row["event"] for row in then["export"]}
        now["export"] = [row for row in now["export"] if row["event"] in events]  # It may export more kinds of event.
        assert without_additions(now, then) == then


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_release_is_kept_with_a_row_in_every_table(release, tmp_path):
    with closing(sqlite3.connect(shutil.copy(release / "noticedesk.db", tmp_path))) as database:
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        assert [name for name in tables if not database.execute(f"SELECT 1 FROM {name}").fetchone()] == []
        assert database.execute("SELECT count(DISTINCT state) FROM cases").fetchone() == (11,)


def test_every_case_letter_source_and_audit_entry_reads_as_it_did(said):
    noticedesk("db", "upgrade")
    assert_all_is_as(said)


@OF_THE_FIRST
def test_the_audit_covers_what_was_stored_from_the_upgrade_on_and_says_so(said):
    noticedesk("db", "upgrade")
    with closing(sqlite3.connect("noticedesk.db")) as database, database:
        database.executescript(
            "DROP TRIGGER approvals_no_update; UPDATE approvals SET approved_by = 'eve' WHERE id = 2"
        )
    for verb in ("verify", "export"):
        done = CliRunner().invoke(app, ["audit", verb, "--desk", "payments"])
        assert done.exit_code == 3 and "Approval 2 was edited." in done.stderr and "from the upgrade on" in done.stderr
    assert "audit_broken" in done.stdout and '"eve"' not in done.stdout


def test_it_moves_whole_to_postgresql(said, postgresql, monkeypatch):
    name, config = postgresql.create(), Path("noticedesk.toml")
    config.write_text(f'database = "{postgresql.url(name)}"\n{config.read_text()}')
    monkeypatch.setenv("OWNER", postgresql.url(name, "owner"))
    noticedesk("db", "move", "noticedesk.db", "--owner-env", "OWNER")
    assert_all_is_as(said)


def test_it_is_upgraded_in_place_on_postgresql(said, postgresql, monkeypatch):
    """Under row-level security a migration sees no memberships, and would take everyone for removed."""
    name, config = postgresql.create(), Path("noticedesk.toml")
    engine, stored = Database(postgresql.url(name, "owner"), Path()).engine, create_engine("sqlite:///noticedesk.db")
    with engine.begin() as connection, stored.connect() as old:
        alembic = Config(attributes={"connection": connection})
        alembic.set_main_option("script_location", "noticedesk:store/migrations")
        command.upgrade(alembic, old.scalar(text("SELECT version_num FROM alembic_version")))
        (tables := MetaData()).reflect(connection, only=lambda table, _: table != "alembic_version")
        for table in tables.sorted_tables:
            connection.execute(insert(table), [dict(row) for row in old.execute(select(table)).mappings()])
        isolation.confine(connection)
    engine.dispose()
    stored.dispose()
    config.write_text(f'database = "{postgresql.url(name)}"\n{config.read_text()}')
    monkeypatch.setenv("OWNER", postgresql.url(name, "owner"))
    noticedesk("db", "upgrade", "--owner-env", "OWNER")
    assert postgresql.sql("SELECT count(password_hash) FROM accounts", name) == [(3,)]
    assert postgresql.sql("SELECT count(DISTINCT desk_id) FROM row_digests", name) == [(len(said["desks"]),)]
    assert_all_is_as(said)


def test_it_restores_as_a_backup(said):
    Path("noticedesk.db").rename("backup.db")
    noticedesk("db", "restore", "backup.db")
    for desk, then in said["desks"].items():
        noticedesk("audit", "verify", "--desk", desk, "--head", then["head"])
        assert said_of(desk)["sources"] == then["sources"]


def test_people_sign_in_and_find_and_open_every_case(site):
    client = site.client()
    assert client.submit("/sign-in", name="ana", password=PASSWORD).status_code == 303
    assert all(f"Case {number}" in client.page(f"/desks/payments/cases/{number}").text() for number in site.views())
    for search in ("Hearthside", "2675.00", "3318"):
        assert "Hearthside Chimney Sweep" in client.text(f"/desks/payments?q={search}")


@OF_THE_FIRST
def test_someone_whom_that_release_removed_loses_the_password_and_session_that_it_left_them(said):
    with closing(sqlite3.connect("noticedesk.db")) as database, database:
        database.execute("DELETE FROM memberships WHERE person = 'ana'")
    noticedesk("db", "upgrade")
    with closing(sqlite3.connect("noticedesk.db")) as database:
        assert database.execute("SELECT name FROM accounts WHERE password_hash NOT NULL").fetchall() == [
            ("sam",),
            ("audrey",),
        ]
        assert not database.execute("SELECT 1 FROM passes WHERE account = 'ana'").fetchall()


def test_the_waiting_work_is_done_and_nothing_is_done_again(site):
    waiting = [view for view in site.views().values() if view.case.state is State.RECEIVED]
    assert drafting.draft_waiting(site.desk) == len(waiting) > 0
    site.pass_time(minutes=1)
    (letter,) = site.outbox
    assert b"To: hello@fourwinds.example" in letter
    known = (SAMPLES / "3-unauthorized-return.eml").read_bytes()
    assert intake.import_message(site.desk, OPERATOR, known, "again.eml", "Priya Nair")[1] is False
    assert StoredTokens(site.desk.store).latest("first token") == "second token"


def test_the_fixture_opens_its_category_and_its_real_values_are_still_looked_for(said):
    lines = map(json.loads, noticedesk("categories", "--json", "--desk", "payments").splitlines())
    fixtures = list(Path("fixtures").glob("*.json"))
    assert [line["template"] for line in lines if line["open"]] == ["ach_return.payout"] * len(fixtures)
    noticedesk("fixtures", "check", "--desk", "payments")
    shutil.copy(NOTICE, "fixtures")
    noticedesk("fixtures", "check", "--desk", "payments", status=3)


def test_it_is_backed_up_before_it_is_upgraded(said):
    stored = Path("noticedesk.db").read_bytes()
    noticedesk("db", "backup", "backup.db")
    assert Path("noticedesk.db").read_bytes() == stored and Path("backup.db").exists()


def test_a_later_message_finds_a_stored_case_by_its_merchant_and_by_its_thread(site):
    unsent = (view for view in site.views().values() if view.case.state in UNSENT and not view.case.hold)
    by_name, by_thread, *_ = (view for view in unsent if view.evidence.merchant)
    site.receive(f"A word about {by_name.evidence.merchant.text}.")
    assert (site.case(by_name.case.id).hold, site.case(by_thread.case.id).hold) == ("superseded", None)
    site.receive("Zut alors.", subject=f"Re: {by_thread.evidence.subject}")
    assert site.case(by_thread.case.id).hold == "superseded"
