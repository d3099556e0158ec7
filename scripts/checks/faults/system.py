"""Two desks with their processes and servers, all on loopback, and the ways in which each is made to fail."""

import os
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from unittest import mock

import faulty_imap
import servers
from event_receiver import EVENTS_LINE, EventReceiver
from sqlalchemy import select, update
from worker_processes import Process, desk_table, inbox_line, outgoing_line, states_at, write_settings

from faults import notices
from noticedesk.ports import UnreachableError
from noticedesk.store.database import Database
from noticedesk.store.tables import Case
from noticedesk.wiring.deployment import Deployment

HELPDESK = "tickets@fieldstone.helpdesk.example"
_OUTAGES = (faulty_imap.UNAVAILABLE, faulty_imap.DROP, faulty_imap.THROTTLED.replace("299910", "2000"))
_NOT_SERVED = (faulty_imap.REFUSED, faulty_imap.NO_BODY, faulty_imap.STAND_IN)
_SEND_AS_DENIED = "554 5.2.252 SendAsDenied; desk not allowed to send as letters@fieldstone.example"
_ENDPOINT_FAILURES = ((500, {}), (404, {}), (429, {"Retry-After": "1"}), "drop", "hang")
# Run first in each process. It shortens the waits after a failure, which would be most of the run, and nothing else.
_IMPATIENT = """
from datetime import timedelta
from noticedesk.adapters import webhook
from noticedesk.services.operations.scheduler import Backoff
from noticedesk.services.outgoing import outbox
def attempt(self, desk, name, job, usual=Backoff.attempt):
    return min(usual(self, desk, name, job), 2 if name == "fetch again" else max(job.every, 0.5))
Backoff.attempt = attempt
outbox.LEASE, outbox._LONGEST_WAIT, webhook._TIMEOUT = timedelta(seconds=10), timedelta(seconds=1), 3
"""
_IMPATIENT_WORKER = "from noticedesk.wiring import worker; worker.STALLED_AFTER = 9"


class System:
    """On SQLite one `serve`. On PostgreSQL one `serve`, which is a worker too, and two more workers."""

    def __init__(self, stack, folder, random, database, pgbouncer):
        self._stack, self._random, self._faults, self._last_uid = stack, random, Counter(), 0
        self.folder, port = folder, servers.free_port()
        keys = stack.enter_context(servers.certificate())
        self._dovecot = stack.enter_context(servers.dovecot(keys))
        self.sink = stack.enter_context(servers.smtp_server(keys))
        self._one_message = self._serving(faulty_imap.FaultyImap(self._dovecot.port))
        self._all_messages = self._serving(faulty_imap.FaultyImap(self._one_message.port))
        self._imap = self._serving(servers.Relay(self._all_messages.port))
        self._smtp = self._serving(servers.Relay(self.sink.port))
        self.slack, self.receiver = self._serving(servers.WebService()), self._serving(EventReceiver())
        stack.enter_context(mock.patch.dict(os.environ, self.receiver.environment, SLACK_WEBHOOK=self.slack.url))
        self._postgresql = stack.enter_context(servers.postgresql()) if database == "postgresql" else None

        outgoing = outgoing_line(self._smtp.port, keys).replace("{", f'{{ bcc = "{HELPDESK}",')
        tools = outgoing, EVENTS_LINE, 'alerts = { webhook_env = "SLACK_WEBHOOK" }'
        inboxes = {desk: inbox_line(self._imap.port, "shared", notices.address_of(desk)) for desk in notices.DESKS}
        tables = (desk_table(desk, inbox, *tools) for desk, inbox in inboxes.items())
        web = f"[web]\nport = {port}\napi_requests_per_minute = 100_000"
        self._config = write_settings(folder, self._new_database(pgbouncer), web, *tables)
        notices.add_fixtures(folder / "fixtures")
        deployment = Deployment(self._config)
        stack.callback(deployment.database.engine.dispose)
        if self._postgresql:
            deployment.database.queue_work()  # As the pages do.
        self.desks, self.url = deployment.desks(), deployment.settings.web.url
        self.desks["north"].warm_up()  # Fetched once here, and not by every process.
        self._commands = ["serve", *["worker"] * (2 if self._postgresql else 0)]
        self._processes = [self._start(command) for command in self._commands]

    def _serving(self, server):
        return self._stack.enter_context(servers.serving(server))

    def _new_database(self, pgbouncer):
        if self._postgresql is None:
            return "sqlite:///noticedesk.db"
        name = self._postgresql.create()
        owners = Database(self._postgresql.url(name, "owner"), self.folder)
        owners.upgrade(grant_to="app")
        owners.engine.dispose()
        url = self._stack.enter_context(servers.pgbouncer(self._postgresql)) if pgbouncer else self._postgresql.url
        return url(name)

    def _start(self, command):
        first = _IMPATIENT + _IMPATIENT_WORKER * bool(self._postgresql)
        return self._stack.enter_context(Process(self._config, command, first=first))

    def check_running(self):
        for process in self._processes:
            assert process.process.poll() is None, f"a process died by itself; see {process.log.name}"

    def stop(self):
        """The logs of the processes that did not stop cleanly."""
        self.sink.released.set()
        self.receiver.released.set()
        return [process.log.name for process in self._processes if process.started().stop()]

    def deliver(self, messages):
        if messages:
            self._dovecot.deliver("shared", *messages)
            self._last_uid += len(messages)

    def states(self):
        return sum(map(states_at, self.desks.values()), Counter())

    def skip_waits(self):
        """A letter that was put off, or a message that was not served, would wait for minutes."""
        for desk in self.desks.values():
            for time, *conditions in ((Case.send_at, Case.state == "approved"), (Case.fetch_at,)):
                with desk.store.reading() as tx:
                    is_waiting = tx.first(select(Case.id).where(time > tx.now, *conditions))
                if is_waiting:
                    with desk.store.writing() as tx:
                        tx.session.execute(update(Case).where(time > tx.now, *conditions).values({time: tx.now}))

    def upset_the_servers(self, messages):
        """For the next so many messages. A letter that hangs stays so until the next call, and others must pass it."""
        self._imap.cuts.append(self._random.randrange(3000, 3000 + 400 * messages))
        self._all_messages.fail(self._random.choice(_OUTAGES), times=5)
        self._one_message.fail(self._random.choice(_NOT_SERVED), [self._last_uid + 1 + messages // 2], times=6)
        self._smtp.cuts.append(self._random.randrange(100, 4000))
        self.sink.replies_to_lose += 1
        self.sink.released.set()
        self.sink.released = threading.Event()
        self.sink.hangs += 1
        self.sink.refusals.append(_SEND_AS_DENIED)
        self._faults.update(["SMTP hangs", "SendAsDenied"])
        self.receiver.answers += self._random.sample(_ENDPOINT_FAILURES, len(_ENDPOINT_FAILURES))

    def outages(self):
        """Three, in a random order. Each is a context manager, and says whether the API is down within it."""
        if self._postgresql is None:
            return [self._serve_killed] * 3
        return self._random.sample([self._serve_killed, self._worker_killed, self._postgresql_crashed], 3)

    def _serve_killed(self):
        return self._killed(0)

    def _worker_killed(self):
        return self._killed(self._random.randrange(1, len(self._processes)))

    @contextmanager
    def _killed(self, place):
        command = self._commands[place]
        self._processes[place].started().kill()
        yield command == "serve"
        self._processes[place] = self._start(command)
        self._faults[f"kills of {command}"] += 1

    @contextmanager
    def _postgresql_crashed(self):
        for process in self._processes:
            process.started()  # One that finds no database at its start exits.
        self._postgresql.stop()
        try:
            yield True
        finally:
            self._postgresql.start()
        servers.wait_for(self._is_reachable)  # PgBouncer takes a moment to find it again.
        self._faults["PostgreSQL crashes"] += 1

    def _is_reachable(self):
        with suppress(UnreachableError):
            return self.states() is not None
        return False

    def faults(self):
        """How often each fault really happened."""
        return {
            **self._faults,
            "SMTP hangs": self._faults["SMTP hangs"] - self.sink.hangs,
            "SendAsDenied": self._faults["SendAsDenied"] - len(self.sink.refusals),
            "SMTP links cut": self._smtp.cut,
            "SMTP replies lost": self.sink.replies_lost,
            "IMAP links cut": self._imap.cut,
            "fetches failed in outages": self._all_messages.struck,
            "fetches of one message refused": self._one_message.struck,
            "failures of the events endpoint": self.receiver.failed,
        }
