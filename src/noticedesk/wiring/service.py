"""Running a deployment's jobs inside this process."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import structlog
from filelock import FileLock, Timeout

from noticedesk.ports import UnreachableError
from noticedesk.services.desk import Desk
from noticedesk.services.operations.scheduler import Runner, watchdog_jobs
from noticedesk.services.outgoing import delivery
from noticedesk.settings import UsageError
from noticedesk.store import jobs
from noticedesk.wiring.deployment import Deployment

_log = structlog.get_logger()


@contextmanager
def working(deployment: Deployment) -> Iterator[None]:
    """On SQLite as the only process that sends; on PostgreSQL as one worker of any number."""
    if not deployment.database.file:
        with as_worker(deployment):
            yield
        return
    with exclusive_lock(deployment.database.file):
        _name_broken_desks(deployment)
        for desk in deployment.desks().values():
            # Nobody else is sending, so any letter still marked as sending was interrupted.
            delivery.recover(desk, older_than=timedelta(0))
        with Runner(deployment.desks), Runner(deployment.desks, watchdog_jobs):
            yield


@contextmanager
def as_worker(deployment: Deployment, only: str | None = None) -> Iterator[None]:
    if deployment.database.file:
        raise UsageError("Workers need PostgreSQL. On SQLite, `noticedesk serve` does all the work.")
    with deployment.database.connection(writes=False) as connection:
        jobs.check_installed(connection)
    from noticedesk.wiring.worker import Worker  # It needs the `postgres` extra.

    _name_broken_desks(deployment)
    deployment.database.queue_work()
    only = only and deployment.desk(only).name

    def own_desks() -> dict[str, Desk]:
        return {name: desk for name, desk in deployment.desks().items() if only in (None, name)}

    with Worker(deployment, only), Runner(own_desks, watchdog_jobs):
        yield


@contextmanager
def exclusive_lock(file: Path) -> Iterator[None]:
    lock = FileLock(f"{file}.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise UnreachableError(f"`noticedesk serve` is already running on {file}. Stop it first.") from None
    try:
        yield
    finally:
        lock.release()


def _name_broken_desks(deployment: Deployment) -> None:
    for name, why in deployment.settings.broken_desks.items():
        _log.error("desk is off", desk=name, why=why)
