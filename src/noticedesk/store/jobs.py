"""Procrastinate's tables. A job only points at work that a desk's own tables hold, so a lost one can be made again."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from sqlalchemy import Connection, event, inspect, text
from sqlalchemy.orm import Session

from noticedesk.core.cases.states import State
from noticedesk.settings import SettingsError
from noticedesk.store.tables import Case

TASK = "noticedesk"
ALERT = "alert"  # The periodic job that posts a desk's alerts.

# Not Procrastinate's `defer`, which on a duplicate aborts the transaction that it was to be part of. No job has a
# `lock`, which a killed worker would keep. The order is fixed, so that two writers cannot wait on each other.
_ADD = text("""
    INSERT INTO procrastinate_jobs (queue_name, task_name, queueing_lock, args, scheduled_at)
    SELECT queue, :task, key, args, clock_timestamp() + make_interval(secs => wait)
    FROM jsonb_to_recordset(CAST(:jobs AS jsonb)) AS job (queue text, key text, args jsonb, wait float)
    WHERE NOT :unless_running OR key NOT IN (SELECT queueing_lock FROM procrastinate_jobs WHERE status = 'doing')
    ORDER BY length(key), key
    ON CONFLICT (queueing_lock) WHERE status = 'todo'
    DO UPDATE SET scheduled_at = excluded.scheduled_at WHERE excluded.scheduled_at IS NOT NULL
""")
_DROP_STALLED = text("""
    DELETE FROM procrastinate_jobs job WHERE status = 'doing' AND NOT EXISTS (
        SELECT FROM procrastinate_workers
        WHERE id = job.worker_id AND last_heartbeat > now() - make_interval(secs => :seconds)
    )
""")


class Queue(StrEnum):
    """Each desk has a queue of each kind, so that its backlog or its slow server holds up nothing else."""

    DRAFTS = "drafts"
    LETTERS = "letters"
    PERIODIC = "chores"

    def of(self, desk: str) -> str:
        return f"{desk}/{self}"


@dataclass(frozen=True)
class JobRequest:
    desk: str
    queue: Queue
    item: int | str  # A notice's number, a case's number, or a periodic job's name.
    wait: float | None = None  # seconds


class QueueingSession(Session):
    """A transaction that leaves a case with work to be done queues the job too."""


def add(connection: Connection, requests: Iterable[JobRequest], *, unless_running: bool = False) -> None:
    """A job that is already waiting is not added again, but takes the new `wait` if there is one."""
    jobs = {job["key"]: job for job in map(_job, requests)}
    if jobs:
        connection.execute(_ADD, {"task": TASK, "jobs": json.dumps([*jobs.values()]), "unless_running": unless_running})


def drop_stalled(connection: Connection, silent_seconds: float) -> int:
    """Takes away the jobs of workers that have died. Procrastinate leaves them running for ever."""
    return connection.execute(_DROP_STALLED, {"seconds": silent_seconds}).rowcount


def install(connection: Connection) -> None:
    """As the owner. Procrastinate keeps no record of its migrations, so the last is noted on its table."""
    migrations, last = _migrations(), _last_migration(connection)
    scripts = [path for path in migrations if path.name > last] if last else [_scripts() / "schema.sql"]
    for script in scripts:
        connection.exec_driver_sql(script.read_text(encoding="utf-8").replace("%", "%%"))
    if scripts:
        connection.exec_driver_sql(f"COMMENT ON TABLE procrastinate_jobs IS '{migrations[-1].name}'")


def check_installed(connection: Connection) -> None:
    if (_last_migration(connection) or "") < _migrations()[-1].name:
        raise SettingsError("The job queue does not fit this release. Run `noticedesk db upgrade` as the owner.")


def _scripts() -> Path:
    try:
        from procrastinate.schema import SchemaManager
    except ImportError:
        raise SettingsError("PostgreSQL needs its job queue. Install noticedesk with the `postgres` extra.") from None
    return Path(SchemaManager.get_migrations_path()).parent


def _migrations() -> list[Path]:
    return sorted(_scripts().glob("migrations/*.sql"))


def _last_migration(connection: Connection) -> str | None:
    note: str | None = connection.scalar(text("SELECT obj_description(to_regclass('procrastinate_jobs'), 'pg_class')"))
    return note


def _job(request: JobRequest) -> dict[str, object]:
    queue = request.queue.of(request.desk)
    args = {"desk": request.desk, "item": request.item}
    return {"queue": queue, "key": f"{queue}/{request.item}", "args": args, "wait": request.wait}


@event.listens_for(QueueingSession, "after_flush")
def _note_changes(session: Session, _: object) -> None:
    for row in (*session.new, *session.dirty):
        if isinstance(row, Case):
            was = inspect(row)
            if was.pending and row.position > 1 and row.state is State.RECEIVED:
                continue  # Its notice is being filed. Should that be cut off, the sweep finds it.
            changed = (name for name in ("state", "alert_at") if was.pending or was.attrs[name].history.has_changes())
            session.info.setdefault("changes", {}).setdefault(row, set()).update(changed)


@event.listens_for(QueueingSession, "before_commit")
def _queue_the_work(session: Session) -> None:
    session.flush()
    changes: dict[Case, set[str]] = session.info.pop("changes", {})
    if requests := [request for case, changed in changes.items() for request in _requests_for(case, changed)]:
        add(session.connection(), requests)


def _requests_for(case: Case, changed: set[str]) -> Iterator[JobRequest]:
    if "state" in changed and case.state is State.RECEIVED and not case.is_from_stranger:
        yield JobRequest(case.desk_id, Queue.DRAFTS, case.notice_id)
    if "state" in changed and case.state is State.APPROVED and case.send_at:
        yield JobRequest(case.desk_id, Queue.LETTERS, case.id, (case.send_at - case.changed_at).total_seconds())
    if "alert_at" in changed and case.alert_at:
        yield JobRequest(case.desk_id, Queue.PERIODIC, ALERT)
