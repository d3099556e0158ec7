"""The job queue and the workers, on a real PostgreSQL."""

import socket
import threading
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import faults
import pytest
from harness import MERCHANT, REVIEWER, SUPERVISOR, unique
from servers import PASSWORD, pgbouncer, wait_for
from sqlalchemy import text
from worker_processes import Process, desk_table, inbox_line, outgoing_line, payout, states_at, write_settings

from noticedesk.ports import UnreachableError
from noticedesk.services.access import SeenCase
from noticedesk.services.incoming import intake
from noticedesk.services.operations import pausing
from noticedesk.services.operations.queued_jobs import QueuedJobs, sweep
from noticedesk.services.outgoing import delivery
from noticedesk.services.review import actions, approving
from noticedesk.settings import SettingsError
from noticedesk.store import jobs
from noticedesk.store.database import Database
from noticedesk.store.jobs import Queue
from noticedesk.store.tables import Case
from noticedesk.store.transaction import Store
from noticedesk.wiring.deployment import Deployment
from noticedesk.wiring.service import working

pytestmark = pytest.mark.postgresql


@pytest.fixture
def sql(database):
    def run(statement):
        with database.connection(writes=True) as connection:
            result = connection.execute(text(statement))
            return result.all() if result.returns_rows else None

    return run


@pytest.fixture
def queued(database, sql):
    """From here on work is queued. Gives the jobs of one queue, each with the whole seconds until it is due."""
    database.queue_work()
    query = """SELECT args, ceil(extract(epoch FROM scheduled_at - now()) / 10) * 10 FROM procrastinate_jobs
               WHERE queue_name = 'payments/{}' ORDER BY id"""
    return lambda queue: [(args["item"], wait) for args, wait in sql(query.format(queue))]


def take_in(harness, raw=None):
    return intake.import_message(harness.desk, SUPERVISOR, raw or unique(), "saved.eml", "Priya Nair")[0]


def test_work_is_queued_with_ids_alone_by_the_transaction_that_makes_it(harness, queued, sql):
    take_in(harness)
    assert sql("SELECT args FROM procrastinate_jobs") == [({"desk": "payments", "item": 1},)]
    harness.draft()
    harness.do(approving.approve, MERCHANT)
    assert [queued(queue) for queue in Queue] == [[(1, None)], [(1, 20)], [("alert", None)]]


def test_work_is_queued_however_many_databases_the_process_has_opened_before(harness, queued, database, tmp_path):
    for number in range(12):
        again = Database(database.url.render_as_string(hide_password=False), tmp_path)
        again.queue_work()
        harness.desk = replace(harness.desk, store=replace(harness.desk.store, database=again))
        take_in(harness, payout(number))
        again.engine.dispose()
    assert len(queued(Queue.DRAFTS)) == 12


def test_a_transaction_that_is_undone_queues_nothing(harness, queued, monkeypatch):
    monkeypatch.setattr(intake, "record", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        take_in(harness)
    assert (harness.views, queued(Queue.DRAFTS)) == ([], [])


def test_work_whose_job_cannot_be_queued_is_not_stored(harness, queued, database, postgresql):
    postgresql.sql("REVOKE INSERT ON procrastinate_jobs FROM app", database.url.database)
    with pytest.raises(UnreachableError, match="--grant-to"):
        take_in(harness)
    assert harness.views == []


def test_a_waiting_twin_costs_the_transaction_nothing_and_takes_the_new_time(harness, queued):
    harness.receive()
    harness.do(approving.approve, MERCHANT)
    harness.do(approving.undo)
    harness.change(outgoing=harness.desk.settings.outgoing.model_copy(update={"undo_seconds": 600}))
    harness.do(approving.approve, MERCHANT)
    assert (harness.states, queued(Queue.LETTERS)) == (["approved"], [(1, 600)])


def test_vouching_queues_the_notice_again(harness, queued, sql):
    harness.receive(headers=("From: anyone@elsewhere.example",))
    sql("DELETE FROM procrastinate_jobs")
    harness.do(actions.vouch, "Called them", by=SUPERVISOR)
    assert queued(Queue.DRAFTS) == [(1, None)]


def test_a_sweep_frees_a_dead_workers_job_and_leaves_a_living_ones(harness, queued, sql):
    for number in range(3):
        take_in(harness, payout(number))
    sql("INSERT INTO procrastinate_workers (last_heartbeat) VALUES (now()), (now() - interval '1 minute')")
    sql("UPDATE procrastinate_jobs SET status = 'doing', worker_id = NULLIF(id, 3)")
    for _ in range(2):
        sweep(harness.desk, stalled_after=30)
    drafts = sql("SELECT args['item'], status FROM procrastinate_jobs WHERE queue_name LIKE '%drafts' ORDER BY 1")
    assert drafts == [(1, "doing"), (2, "todo"), (3, "todo")]


def test_a_sweep_finds_the_work_that_came_during_a_pause(harness, queued, sql, smtp):
    harness.receive()
    harness.do(approving.approve, MERCHANT)
    pausing.set_paused(harness.desk, SUPERVISOR, paused=True)
    take_in(harness, payout(1))
    harness.clock.advance(minutes=1)
    sql("DELETE FROM procrastinate_jobs")
    pausing.set_paused(harness.desk, SUPERVISOR, paused=False)
    queued_jobs = QueuedJobs(lambda: harness.desk, threading.Event())
    for queue in (Queue.DRAFTS, Queue.LETTERS):
        assert queued(Queue.LETTERS) == []  # The unread notice might withdraw the letter.
        sweep(harness.desk, stalled_after=30)
        for item, _ in queued(queue) * 2:  # A job may be run again from its start.
            queued_jobs.do(queue, item)
    assert (harness.states, len(smtp.letters)) == (["sent", "ready"], 1)


def test_a_failing_periodic_job_comes_again_later_and_later(harness, inbox, queued, monkeypatch):
    monkeypatch.delenv("MAIL_PASSWORD")
    queued_jobs, waits = QueuedJobs(lambda: harness.desk, threading.Event()), []
    for _ in range(3):
        queued_jobs.do(Queue.PERIODIC, "poll 1")
        waits += queued(Queue.PERIODIC)
    assert waits[0][1] < waits[1][1] < waits[2][1]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_letters_fate_is_recorded_once_across_a_restart_of_the_database(harness, smtp, monkeypatch, is_committed):
    harness.receive()
    harness.do(approving.approve, MERCHANT)
    real, sender = Store.writing, harness.desk.transport

    class Lost:
        def __init__(self, store):
            monkeypatch.setattr(Store, "writing", real)
            self.inner = real(store)

        def __enter__(self):
            self.tx = self.inner.__enter__()
            return self.tx

        def __exit__(self, *error):
            if not is_committed:
                with suppress(Exception):
                    self.tx.session.execute(text("SELECT pg_terminate_backend(pg_backend_pid())"))
            with suppress(Exception):
                self.inner.__exit__(*error)
            raise UnreachableError("The link was lost.")

    def send(*letter):
        monkeypatch.setattr(Store, "writing", lambda store: Lost(store))
        return sender.send(*letter)

    harness.desk = replace(harness.desk, transport=SimpleNamespace(send=send))
    monkeypatch.setattr(delivery.time, "sleep", lambda _: None)
    harness.deliver()
    assert (harness.states, len(smtp.letters), len(harness.entries("sent"))) == (["sent"], 1, 1)


def test_a_reader_sees_one_moment(harness):
    harness.receive()
    with harness.desk.store.reading() as tx:
        harness.receive(payout(1))
        assert tx.get(Case, 2) is None


def test_an_upgrade_applies_the_queues_later_migrations(database, postgresql, tmp_path, monkeypatch):
    later = tmp_path / "99.00.00_01_later.sql"
    later.write_text("ALTER TABLE procrastinate_jobs ADD COLUMN later text DEFAULT '100%'")
    monkeypatch.setattr(jobs, "_migrations", lambda known=jobs._migrations(): [*known, later])  # noqa: B008
    with database.connection(writes=False) as connection, pytest.raises(SettingsError, match="db upgrade"):
        jobs.check_installed(connection)
    for _ in range(2):
        Database(postgresql.url(database.url.database, "owner"), tmp_path).upgrade()
    with database.connection(writes=False) as connection:
        jobs.check_installed(connection)


def test_serve_works_alone_beside_a_desk_whose_server_hangs(database, dovecot, smtp, keys, tmp_path, monkeypatch):
    monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)
    before = set(threading.enumerate())
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hanging = desk_table("hanging", inbox_line(silent.getsockname()[1], "nobody"))
        sound = desk_table("payments", inbox_line(dovecot.port, tmp_path.name), outgoing_line(smtp.port, keys))
        deployment = Deployment(write_settings(tmp_path, database.url, hanging, sound))
        desk = deployment.desk("payments")
        dovecot.deliver(tmp_path.name, unique())
        with working(deployment):
            wait_for(lambda: states_at(desk)["ready"], 180)
            with desk.store.reading() as tx:
                seen = SeenCase(1, tx.one(Case, 1).revision)
            approving.approve(desk, REVIEWER, seen, MERCHANT)
            wait_for(lambda: states_at(desk)["sent"])
    for thread in set(threading.enumerate()) - before:
        if thread.daemon:  # The poll that hung fails only now, and would log that amid the next test.
            thread.join(30)
    assert [letter["To"] for letter in smtp.letters] == [MERCHANT]


def test_a_desk_works_behind_pgbouncer_and_with_a_space_in_its_password(postgresql, smtp, keys, tmp_path, monkeypatch):
    monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)
    name = postgresql.create()
    with pgbouncer(postgresql) as url:
        Database(url(name, "owner"), tmp_path).upgrade(grant_to="app")
        tables = desk_table("payments", outgoing_line(smtp.port, keys)), desk_table("rentals")
        deployment = Deployment(write_settings(tmp_path, url(name), *tables))
        desk = deployment.desk("payments")
        with working(deployment):
            for number in range(8):  # psycopg would prepare a statement at its sixth use.
                intake.import_message(desk, SUPERVISOR, payout(number), "saved.eml", "Priya Nair")
            wait_for(lambda: states_at(desk)["ready"] == 8, 180)
            with desk.store.reading() as tx:
                seen = SeenCase(1, tx.one(Case, 1).revision)
            approving.approve(desk, REVIEWER, seen, MERCHANT)
            wait_for(lambda: states_at(desk)["sent"])
        with deployment.database.connection(writes=False) as connection:
            assert connection.scalar(text("SELECT count(*) FROM cases")) == 0  # No desk's name stays on a connection.
            assert connection.scalar(text("SELECT count(*) FROM pg_prepared_statements")) == 0
        deployment.database.engine.dispose()


_SIGNAL_TO_ANOTHER_THREAD = """
import signal, threading, time
def take_the_signal():
    while signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
        time.sleep(0.05)
    time.sleep(0.5)
    signal.pthread_kill(threading.get_ident(), signal.SIGTERM)
threading.Thread(target=take_the_signal, daemon=True).start()
"""


def test_a_worker_stops_whichever_of_its_threads_is_handed_the_signal(database, tmp_path):
    config = write_settings(tmp_path, database.url, desk_table("payments"))
    with Process(config, "worker", first=_SIGNAL_TO_ANOTHER_THREAD) as worker:
        assert worker.started().process.wait(60) == 0


@pytest.mark.long
def test_kills_crashes_and_dropped_links_lose_no_notice_and_repeat_no_letter(tmp_path, monkeypatch):
    monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)
    outcome = faults.run(tmp_path, notices=30, rounds=1)
    assert outcome.broken_promises == []
    assert min(outcome.faults.values()) >= 1
    assert outcome.states["sent"] > 20
