"""A desk's work as queued jobs. They call the same functions as the threads in running.py do."""

import threading
from collections import defaultdict
from collections.abc import Callable
from functools import partial

import structlog

from noticedesk.services.desk import Desk
from noticedesk.services.incoming import drafting
from noticedesk.services.operations.running import Job, Pace, jobs_of
from noticedesk.services.outgoing import delivery
from noticedesk.store import jobs
from noticedesk.store.jobs import Queue, Ticket

_log = structlog.get_logger()
_ONE_BY_ONE = ("draft", "deliver")  # These are no chores: each notice and each letter has a job of its own.
_OLDEST = 500  # of each kind are looked at in a sweep, so that a backlog does not make it slow
_LONGEST_REST = 30.0  # seconds for which a queue rests after a failure, as the next job would likely fail too


class Clerk:
    """Does the jobs of one desk. `desk` is asked again each time, and gives None once it has left the settings."""

    def __init__(self, desk: Callable[[], Desk | None], stopping: threading.Event) -> None:
        self._desk, self._stopping = desk, stopping
        self._paces: dict[str, Pace] = defaultdict(Pace)

    def do(self, queue: Queue, item: int | str) -> None:
        """Never fails. Work that is still due afterwards is found by the next sweep."""
        if (desk := self._desk()) is None:
            return
        if queue is not Queue.CHORES:
            work = drafting.draft_notice if queue is Queue.DRAFTS else delivery.deliver
            wait = self._attempt(desk, queue, Job(lambda desk: work(desk, int(item)), 0))
            self._stopping.wait(min(wait, _LONGEST_REST))
        elif chore := _chores_of(desk).get(str(item)):
            again = Ticket(desk.name, queue, item, self._attempt(desk, str(item), chore))
            self._attempt(desk, "queue", Job(partial(_queue, ticket=again), 0))

    def sweep(self, stalled_after: float) -> None:
        if desk := self._desk():
            self._attempt(desk, "sweep", Job(partial(sweep, stalled_after=stalled_after), 0))

    def _attempt(self, desk: Desk, name: str, job: Job) -> float:
        return self._paces[name].attempt(desk, str(name), job)


def sweep(desk: Desk, stalled_after: float) -> None:
    """Queues whatever is due and has no job: its worker died, it failed, or it came while the desk was paused."""
    database = desk.store.database
    with database.connection(writes=True) as connection:
        if stalled := jobs.drop_stalled(connection, stalled_after):
            _log.warning("swept stalled jobs", jobs=stalled)
    tickets = [Ticket(desk.name, Queue.CHORES, name) for name in _chores_of(desk)]
    notices = drafting.undrafted(desk, met_outage=False)
    tickets += (Ticket(desk.name, Queue.DRAFTS, notice) for notice in notices[:_OLDEST])
    tickets += (Ticket(desk.name, Queue.LETTERS, case, 0) for case in delivery.due(desk)[:_OLDEST])
    with database.connection(writes=True) as connection:
        jobs.add(connection, tickets, unless_running=True)


def _chores_of(desk: Desk) -> dict[str, Job]:
    return {name: job for name, job in jobs_of(desk).items() if name not in _ONE_BY_ONE}


def _queue(desk: Desk, ticket: Ticket) -> None:
    with desk.store.database.connection(writes=True) as connection:
        jobs.add(connection, [ticket])
