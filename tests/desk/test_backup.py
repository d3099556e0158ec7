"""`noticedesk db`: upgrading, backing up, restoring and moving, as they are typed."""

import base64
import json
from dataclasses import replace

import pytest
from harness import MERCHANT, DeskHarness
from servers import PASSWORD
from sqlalchemy import select
from typer.testing import CliRunner
from worker_processes import desk_table, inbox_line, payout, write_settings

from noticedesk.cli.app import app
from noticedesk.services.review import actions, approving
from noticedesk.store import copying, isolation
from noticedesk.store.columns import Row
from noticedesk.store.database import Database
from noticedesk.store.shared_tables import Account
from noticedesk.wiring.service import exclusive_lock


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command on the database at a URL, with the key that `harness` has."""
    (tmp_path / "noticedesk.key").write_bytes(base64.b64encode(bytes(range(32))))
    monkeypatch.chdir(tmp_path)

    def run(url, *arguments, status=0, desk=()):
        url = str(url)
        write_settings(tmp_path, url, desk_table("payments", *desk))
        monkeypatch.setenv("OWNER", url.replace("//app@", "//owner@"))
        as_owner = ["--owner-env", "OWNER"] if arguments[0] == "db" and "//app@" in url else []
        result = CliRunner().invoke(app, [*arguments, *as_owner], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.fixture
def history(harness, database):
    """A sent, a closed and a ready case, a person, and a desk that has left the settings."""
    database.bind_to(harness.desk.store.key)
    for number in range(3):
        harness.receive(payout(number))
    harness.send()
    harness.do(actions.close, "Told them by phone", case=2)
    store = replace(harness.desk.store, desk_id="former")
    store.prepare()
    DeskHarness(replace(harness.desk, store=store), harness.clock, None).receive()
    with database.session(writes=True) as session:
        session.add(Account(name="rita"))


@pytest.fixture(params=["to sqlite", "to postgresql"])
def new(request, tmp_path):
    if request.param == "to sqlite":
        return f"sqlite:///{tmp_path}/new.db"
    server = request.getfixturevalue("postgresql")
    return server.url(server.create())


@pytest.mark.sqlite
def test_a_file_is_opened_whatever_its_name(database, tmp_path):
    file = tmp_path / "desk%20(1)?.db"
    copying.back_up(database, file)
    with copying.existing(file) as opened:
        assert opened.file == file


def everything(url, tmp_path):
    database, rows = Database(str(url), tmp_path), set()
    for desk in ("payments", "former"):
        with database.connection(writes=False) as connection:
            if not database.file:
                isolation.enter(connection, desk)
            rows |= {
                (name, *row) for name, table in Row.metadata.tables.items() for row in connection.execute(select(table))
            }
    database.engine.dispose()
    return rows


def test_a_backup_restores_every_row_and_the_desks_come_back_paused(history, database, new, run, tmp_path):
    before = everything(database.url, tmp_path)
    run(database.url, "db", "backup", "backup.db")
    saved = (tmp_path / "backup.db").read_bytes()
    assert "former, payments" in run(new, "db", "restore", "backup.db")
    after = everything(new, tmp_path)
    # The time of the restore, and two pauses and two held cases, each with its entry in the audit.
    assert ({row[0] for row in before - after}, len(after - before)) == ({"installation", "desks", "cases"}, 9)
    assert run(new, "cases", "--json").splitlines()[:2] == run(database.url, "cases", "--json").splitlines()[:2]
    assert "entries verify" in run(new, "audit", "verify")
    assert "drafts and sends again" in run(new, "resume")
    assert b"Birch" not in saved and (tmp_path / "backup.db").read_bytes() == saved
    assert (tmp_path / "backup.db").stat().st_mode & 0o077 == 0


def test_nothing_is_ever_overwritten(history, database, run, tmp_path):
    before = everything(database.url, tmp_path)
    run(database.url, "db", "backup", "backup.db")
    assert "exists already" in run(database.url, "db", "backup", "backup.db", status=2)
    assert "in use already" in run(database.url, "db", "restore", "backup.db", status=2)
    assert everything(database.url, tmp_path) == before


@pytest.mark.sqlite
def test_a_backup_needs_its_own_key_and_a_real_file(history, database, run, tmp_path):
    assert "Cannot write" in run(database.url, "db", "backup", "nowhere/backup.db", status=1)
    assert "no database" in run("sqlite:///absent.db", "db", "backup", "backup.db", status=1)
    for file in ("absent.db", "noticedesk.toml"):
        for command in ("restore", "move"):
            assert "Cannot read" in run("sqlite:///new.db", "db", command, file, status=1)
    run(database.url, "db", "backup", "backup.db")
    (tmp_path / "noticedesk.key").write_bytes(base64.b64encode(b"x" * 32))
    assert "not the one" in run("sqlite:///new.db", "db", "restore", "backup.db", status=2)


@pytest.mark.sqlite
def test_a_move_to_postgresql_keeps_every_row_and_pauses_the_old_file(
    harness, history, database, postgresql, run, tmp_path
):
    harness.do(approving.approve, MERCHANT, case=3)
    before, url = everything(database.url, tmp_path), postgresql.url(postgresql.create())
    run(url, "db", "upgrade")
    assert "no cases" in run(url, "cases")  # Having tried the new database does not make it used.
    with exclusive_lock(database.file):
        assert "Stop it first" in run(url, "db", "move", "desk.db", status=1)
    assert "still name" in run(database.url, "db", "move", "desk.db", status=2)
    run(url, "db", "move", "desk.db")
    assert everything(url, tmp_path) == before
    harness.deliver()
    assert harness.states == ["sent", "closed", "approved"]


@pytest.mark.parametrize("role", ["owner", "app"])
def test_the_owner_alone_or_ordinary_grants_are_enough_to_poll(postgresql, dovecot, run, monkeypatch, role):
    name = postgresql.create()
    monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)
    assert "db upgrade" in run(postgresql.url(name, role), "cases", status=2)
    run(postgresql.url(name, "owner"), "db", "upgrade")
    postgresql.sql("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO app", name, "owner")
    dovecot.deliver(name, payout(1), payout(2))
    run(postgresql.url(name, role), "poll", "--once", desk=[inbox_line(dovecot.port, name)])
    lines = run(postgresql.url(name, role), "cases", "--json", "--desk", "payments").splitlines()
    assert [json.loads(line)["state"] for line in lines] == ["ready", "ready"]
    for command in (["cases"], ["poll", "--once"], ["worker"]):
        assert "bypasses row-level security" in run(postgresql.url(name, "postgres"), *command, status=2)


def test_a_wrong_owner_or_role_is_named(postgresql, run):
    url = postgresql.url(postgresql.create(), "owner")
    assert "no role named nobody" in run(url, "db", "upgrade", "--grant-to", "nobody", status=2)
    assert "that is set" in run(url, "db", "upgrade", "--owner-env", "UNSET_URL", status=2)
    assert "SQLite has no roles" in run("sqlite:///new.db", "db", "upgrade", "--grant-to", "app", status=2)
    assert "Workers need PostgreSQL" in run("sqlite:///new.db", "worker", status=2)
