"""A desk's work as queued jobs. They call the same functions as the threads in scheduler.py do."""

import threading
from collections import defaultdict
from collections.abc import Callable
from functools import partial

import structlog

from noticedesk.services.desk import Desk
from noticedesk.services.incoming import drafting
from noticedesk.services.operations.scheduler import Backoff, Job, jobs_of
from noticedesk.services.outgoing import delivery
from noticedesk.store import jobs
from noticedesk.store.jobs import JobRequest, Queue

_log = structlog.get_logger()
_ONE_BY_ONE = ("draft", "deliver")  # Not periodic: each notice and each letter has a job of its own.
_OLDEST = 500  # of each kind are looked at in a sweep, so that a backlog does not make it slow
_LONGEST_BACKOFF = 30.0  # seconds for which a queue rests after a failure, as the next job would likely fail too


class QueuedJobs:
    """Does the jobs of one desk. `desk` is asked again each time, and gives None once it has left the settings."""

    def __init__(self, desk: Callable[[], Desk | None], stopping: threading.Event) -> None:
        self._desk, self._stopping = desk, stopping
        self._backoffs: dict[str, Backoff] = defaultdict(Backoff)

    def do(self, queue: Queue, item: int | str) -> None:
        """Never fails. Work that is still due afterwards is found by the next sweep."""
        if (desk := self._desk()) is None:
            return
        if queue is not Queue.PERIODIC:
            work = drafting.draft_notice if queue is Queue.DRAFTS else delivery.deliver
            wait = self._attempt(desk, queue, Job(lambda desk: work(desk, int(item)), 0))
            self._stopping.wait(min(wait, _LONGEST_BACKOFF))
        elif periodic_job := _periodic_jobs_of(desk).get(str(item)):
            again = JobRequest(desk.name, queue, item, self._attempt(desk, str(item), periodic_job))
            self._attempt(desk, "queue", Job(partial(_queue, request=again), 0))

    def sweep(self, stalled_after: float) -> None:
        if desk := self._desk():
            self._attempt(desk, "sweep", Job(partial(sweep, stalled_after=stalled_after), 0))

    def _attempt(self, desk: Desk, name: str, job: Job) -> float:
        return self._backoffs[name].attempt(desk, str(name), job)


def sweep(desk: Desk, stalled_after: float) -> None:
    """Queues whatever is due and has no job: its worker died, it failed, or it came while the desk was paused."""
    database = desk.store.database
    with database.connection(writes=True) as connection:
        if stalled := jobs.drop_stalled(connection, stalled_after):
            _log.warning("swept stalled jobs", jobs=stalled)
    requests = [JobRequest(desk.name, Queue.PERIODIC, name) for name in _periodic_jobs_of(desk)]
    notices = drafting.undrafted(desk, met_outage=False, from_strangers=False)
    requests += (JobRequest(desk.name, Queue.DRAFTS, notice) for notice in notices[:_OLDEST])
    requests += (JobRequest(desk.name, Queue.LETTERS, case, 0) for case in delivery.due(desk)[:_OLDEST])
    with database.connection(writes=True) as connection:
        jobs.add(connection, requests, unless_running=True)


def _periodic_jobs_of(desk: Desk) -> dict[str, Job]:
    return {name: job for name, job in jobs_of(desk).items() if name not in _ONE_BY_ONE}


def _queue(desk: Desk, request: JobRequest) -> None:
    with desk.store.database.connection(writes=True) as connection:
        jobs.add(connection, [request])
