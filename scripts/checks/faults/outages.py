"""One `serve`, while its database cannot be written, its webhook is dead, its ledger breaks and its data is lost."""

import os
import resource
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress

import httpx2
import servers
from harness import MERCHANT, DeskHarness
from worker_processes import Process, desk_table, inbox_line, outgoing_line, payout, write_settings

from noticedesk.services.review import approving
from noticedesk.services.review.confirmations import Confirmation, UnconfirmedError
from noticedesk.store.database import Database
from noticedesk.wiring.deployment import Deployment

_PATIENCE = 300  # seconds
_LEDGER = "merchant,email,do_not_contact\nMarlow Roofing,office@marlow.example,no\nBirch & Vale Plumbing,{},{}\n"


class _Run:
    def __init__(self, stack, folder, on_postgresql):
        self.stack, self.folder, self.port = stack, folder, servers.free_port()
        self.client = stack.enter_context(httpx2.Client(base_url=f"http://127.0.0.1:{self.port}", timeout=60))
        keys = stack.enter_context(servers.certificate())
        self.dovecot = stack.enter_context(servers.dovecot(keys))
        self.sink = stack.enter_context(servers.smtp_server(keys))
        self.slack = stack.enter_context(servers.serving(servers.WebService()))
        self.postgresql = stack.enter_context(servers.postgresql()) if on_postgresql else None
        os.environ["SLACK_WEBHOOK"] = self.slack.url
        self.table = desk_table(
            "payments",
            inbox_line(self.dovecot.port, "desk"),
            outgoing_line(self.sink.port, keys),
            'alerts = { webhook_env = "SLACK_WEBHOOK" }',
            'records = { file = "ledger.csv" }',
        )
        self.ledger = folder / "ledger.csv"
        self.ledger.write_text(_LEDGER.format(MERCHANT, "no"))
        self._name_a_database()
        if self.postgresql:
            Database(self.postgresql.url(self.name, "owner"), folder).upgrade()
        self._start()

    def _name_a_database(self):
        self.name = self.postgresql and self.postgresql.create()
        url = self.postgresql.url(self.name, "owner") if self.postgresql else "sqlite:///noticedesk.db"
        self.config = write_settings(self.folder, url, f"[web]\nport = {self.port}", self.table)

    def _start(self):
        self.serve = self.stack.enter_context(Process(self.config, "serve")).started()
        deployment = Deployment(self.config)
        self.stack.callback(deployment.database.engine.dispose)
        self.desk = DeskHarness(deployment.desk(None), None, None)

    def _command(self, *arguments):
        code = "from noticedesk.cli.app import main; main()"
        command = [sys.executable, "-c", code, *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True).returncode

    def _until(self, promise, is_kept):
        deadline = time.monotonic() + _PATIENCE
        while not is_kept():
            assert time.monotonic() < deadline, promise
            time.sleep(0.5)

    def _page(self, path):
        with suppress(httpx2.HTTPError):
            return self.client.get(path).text
        return ""

    def _was_posted(self, words):
        return sum(words in post["text"] for post in self.slack.posts)

    def dead_webhook(self):
        self.slack.answers += [(404, "no_service", {})] * 2
        self.dovecot.deliver("desk", payout(1))
        self._until("an alert outlasts a webhook that answers 404", lambda: self._was_posted("ach_return.payout") == 3)

    def unwritable_database(self):
        with self._read_only() if self.postgresql else self._full_disk():
            self.dovecot.deliver("desk", payout(2))
            self._until("/health tells of it", lambda: "degraded" in self._page("/health"))
            self._until("/metrics tells of it", lambda: 'writable{desk="payments"} 0' in self._page("/metrics"))
            self._until("the alarm is posted", lambda: self._was_posted("database cannot be written"))
        self._until("/health is ok again", lambda: '"ok"' in self._page("/health"))
        self._until("the mail of that time is drafted", lambda: self.desk.states == ["ready"] * 2)
        assert self._was_posted("database cannot be written") == 1, "the alarm is posted once"

    @contextmanager
    def _full_disk(self):
        """No file takes another byte, not even the log. Linux only."""
        pid, limit = self.serve.process.pid, resource.RLIMIT_FSIZE
        usual = resource.prlimit(pid, limit, (0, resource.prlimit(pid, limit)[1]))
        yield
        resource.prlimit(pid, limit, usual)

    @contextmanager
    def _read_only(self):
        """As after a failover to a replica."""
        self._set_read_only("on")
        yield
        self._set_read_only("off")

    def _set_read_only(self, value):
        self.postgresql.sql(f"ALTER SYSTEM SET default_transaction_read_only = {value}")
        self.postgresql.sql("SELECT pg_reload_conf()")

    def broken_ledger(self):
        self.ledger.write_text(_LEDGER.format(MERCHANT, "yes").replace("Marlow", '"Marlow'))
        self._until("/health tells of it", lambda: "degraded" in self._page("/health"))
        with suppress(UnconfirmedError):
            self.desk.do(approving.approve, MERCHANT)
        assert self.desk.states[0] == "ready", "sending takes a confirmation"
        self._command("pause")
        self.desk.do(approving.approve, MERCHANT, Confirmation("unchecked"))
        self.ledger.write_text(_LEDGER.format(MERCHANT, "yes"))
        self._command("resume")
        self._until("the mended ledger stops the letter", lambda: self.desk.states[0] == "needs_person")
        self.ledger.write_text(_LEDGER.format(MERCHANT, "no"))

    def lost_database(self):
        self._command("db", "backup", "backup.db")
        self.dovecot.deliver("desk", payout(3))
        self._until("mail after the backup is drafted", lambda: self.desk.states[1:] == ["ready"] * 2)
        for case in (2, 3):
            self.desk.do(approving.approve, MERCHANT, case=case)
        self._until("both letters go", lambda: self.desk.states[1:] == ["sent"] * 2)
        self.serve.kill()
        for path in self.folder.glob("noticedesk.db*"):
            path.unlink()
        self._name_a_database()
        assert self._command("poll", "--once"), "no new database is made in silence"
        assert self._command("db", "restore", "backup.db") == self._command("resume") == 0, "the backup is restored"
        self._start()
        held = ["may_have_been_sent"] * 3
        self._until("every case is held", lambda: [view.case.hold for view in self.desk.views] == held)
        assert len(self.sink.envelopes) == 2, "no other letter went"


def run(folder, database, say):
    """The promises that were broken. MAIL_PASSWORD must be in the environment."""
    folder.mkdir()
    with ExitStack() as stack:
        trial = _Run(stack, folder, database == "postgresql")
        for fault in (trial.dead_webhook, trial.unwritable_database, trial.broken_ledger, trial.lost_database):
            name = fault.__name__.replace("_", " ")
            try:
                fault()
            except AssertionError as error:
                return [f"{name}: it is not so that {error}"]
            say(f"Ridden out: {name}")
    return []
