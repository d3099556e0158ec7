"""The jobs that keep a desk going, and the threads that run them in one process."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import structlog

from noticedesk.ports import ThrottledError, UnreachableError
from noticedesk.services.compliance import audit_checks
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import drafting, intake, refetching
from noticedesk.services.operations import ledger, retention
from noticedesk.services.outgoing import alarms, alerts, delivery, outbox, reminders
from noticedesk.settings import SettingsError
from noticedesk.store import health
from noticedesk.store.database import DatabaseError
from noticedesk.store.jobs import ALERT

_log = structlog.get_logger()
_LONGEST_WAIT = 300.0
_LONGEST_THROTTLING = 3600.0
_LONGEST_DATABASE_WAIT = 15.0  # The desk counts as well only once each job that failed has been through again.
GRACE = 30.0  # seconds given to a letter that is on its way when the service is stopped


@dataclass(frozen=True)
class Job:
    run: Callable[[Desk], object]
    every: float  # seconds
    threads: int = 1
    longest_wait: float = _LONGEST_WAIT  # While it fails.


def jobs_of(desk: Desk) -> dict[str, Job]:
    """Their names go into the queue, which all desks share, so an inbox is known by its place in the settings."""
    polls = {
        f"poll {place}": Job(partial(intake.poll, inbox=inbox.name), inbox.poll_seconds)
        for place, inbox in enumerate(desk.settings.inbox, 1)
    }
    # Each event backs off by itself, so one that the endpoint refuses need not slow the rest for long.
    events = {"events": Job(outbox.send_events, 2, longest_wait=30)} if desk.event_endpoint else {}
    return {
        **polls,
        **events,
        "draft": Job(partial(drafting.draft_waiting, met_outage=False, from_strangers=False), 0.2),
        # A separate job, so that no amount of junk delays a notice, or the letters that wait for that notice.
        "refuse": Job(partial(drafting.draft_waiting, met_outage=False, from_strangers=True), 1),
        # A separate job, so that backing off from a notice that the model chokes on delays no new one.
        "draft again": Job(partial(drafting.draft_waiting, met_outage=True), 10),
        "fetch again": Job(refetching.fetch_due, 10),
        "deliver": Job(delivery.deliver_due, 0.5, threads=delivery.AT_ONCE),
        ALERT: Job(alerts.send_alerts, 2),
        "check": Job(check_settings, 2),
        "remind": Job(reminders.follow_up, 60),
        "recover": Job(delivery.recover, 60),
        "purge": Job(retention.purge, 3600),
        "drop events": Job(outbox.drop_old, 3600),
        "verify": Job(audit_checks.check_when_due, 600),
    }


def watchdog_jobs(desk: Desk) -> dict[str, Job]:
    """Every process runs these for itself, and never from the queue, which stops when the database does."""
    is_query = desk.settings.records is not None and desk.settings.records.query is not None
    return {
        "probe": Job(probe, 5),
        "alarm": Job(alarms.send_alarms, 15),
        "ledger": Job(ledger.watch, 300 if is_query else 2),  # A query is costly, and cannot say that it has changed.
    }


def probe(desk: Desk) -> None:
    health.probe(desk.store)


def check_settings(desk: Desk) -> None:
    """Puts on record whether drafting and sending are off, and why."""
    try:
        desk.pipeline()
    except SettingsError as error:
        health.report(desk.store, "settings", f"Drafting and sending are off. {error}")
        raise
    health.report(desk.store, "settings", None)


class Backoff:
    """Runs a job, backs off while it fails, and logs a failure once."""

    def __init__(self) -> None:
        self._wait = 0.0
        self._failure: str | None = None

    def attempt(self, desk: Desk, name: str, job: Job) -> float:
        """Gives the seconds until the next attempt."""
        failure, database_error = None, None
        try:
            job.run(desk)
            self._wait = job.every
        except SettingsError as error:  # Nothing was asked of a server, so there is no need to back off.
            failure, self._wait = str(error), max(job.every, 1)
        except DatabaseError as error:
            failure, database_error = str(error), error
            self._wait = min(2 * self._wait + 1, _LONGEST_DATABASE_WAIT)
        except Exception as error:
            # Only our own errors are known not to quote a notice.
            failure = str(error) if isinstance(error, UnreachableError) else type(error).__name__
            self._wait = max(job.every, min(2 * self._wait + 1, job.longest_wait))
            if isinstance(error, ThrottledError):
                self._wait = max(self._wait, min(error.retry_after, _LONGEST_THROTTLING))
        health.report_job(desk.store, name, database_error)
        if failure and failure != self._failure:
            _log.error("failed", desk=desk.name, job=name, why=failure)
        elif self._failure and not failure:
            _log.info("works again", desk=desk.name, job=name)
        self._failure = failure
        return self._wait


class Runner:
    """A thread for each job of each desk, so that a slow server or a broken desk holds up nothing else.

    `desks` is asked again at every turn, as the settings may have changed.
    """

    def __init__(
        self, desks: Callable[[], Mapping[str, Desk]], jobs: Callable[[Desk], Mapping[str, Job]] = jobs_of
    ) -> None:
        self._desks, self._jobs = desks, jobs
        self._stopping = threading.Event()
        self._threads: dict[tuple[str, str, int], threading.Thread] = {}
        self._starter = threading.Thread(target=self._start_jobs, daemon=True)

    def __enter__(self) -> "Runner":
        self._starter.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._starter.join()
        stopped_at = time.monotonic()
        for (_desk, job, _number), thread in self._threads.items():
            patience = GRACE if job == "deliver" else 1  # Any other job can be cut off at no cost.
            thread.join(max(0, stopped_at + patience - time.monotonic()))

    def _start_jobs(self) -> None:
        while not self._stopping.is_set():
            jobs = [(desk, *job) for desk, each in self._desks().items() for job in self._jobs(each).items()]
            for key in [(desk, name, number) for desk, name, job in jobs for number in range(job.threads)]:
                if key not in self._threads or not self._threads[key].is_alive():
                    self._threads[key] = threading.Thread(target=self._repeat, args=key[:2], daemon=True)
                    self._threads[key].start()
            self._stopping.wait(2)

    def _repeat(self, desk_name: str, job_name: str) -> None:
        wait, backoff = 0.0, Backoff()
        while not self._stopping.wait(wait):
            desk = self._desks().get(desk_name)
            job = self._jobs(desk).get(job_name) if desk else None
            if desk is None or job is None:
                return
            wait = backoff.attempt(desk, job_name, job)
