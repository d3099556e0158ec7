"""Running a deployment's jobs inside this process."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta

from filelock import FileLock, Timeout

from noticedesk.ports import UnreachableError
from noticedesk.services import delivery
from noticedesk.services.running import Runner
from noticedesk.wiring.deployment import Deployment


@contextmanager
def working(deployment: Deployment) -> Iterator[None]:
    with ExitStack() as stack:
        if file := deployment.database.file:
            try:
                stack.enter_context(FileLock(f"{file}.lock", blocking=False))
            except Timeout:
                raise UnreachableError(f"Another `noticedesk serve` is running on {file}.") from None
            # The lock shows that nobody else is sending, so whoever was has died.
            for desk in deployment.desks().values():
                delivery.recover(desk, older_than=timedelta(0))
        stack.enter_context(Runner(deployment.desks))
        yield
