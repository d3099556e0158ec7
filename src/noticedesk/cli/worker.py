"""`noticedesk worker`"""

import signal
import threading
from typing import Annotated

import typer

from noticedesk.cli.common import DEFAULT_CONFIG, Config, log_to_stderr, plain_errors

_STALLED_AFTER = "Seconds of silence after which a worker is taken for dead. Give every worker the same."


def worker(
    config: Config = DEFAULT_CONFIG,
    desk: Annotated[str | None, typer.Option("--desk", help="Only this desk; by default all.")] = None,
    stalled_after: Annotated[int, typer.Option(min=3, max=3600, help=_STALLED_AFTER)] = 30,
) -> None:
    """Poll, draft, alert and send from PostgreSQL's queue, until stopped. Run as many as you like, on any machines."""
    from noticedesk.wiring.deployment import Deployment
    from noticedesk.wiring.service import as_worker

    stop = threading.Event()
    with plain_errors():
        deployment = Deployment(config)
        log_to_stderr("info")
        with as_worker(deployment, desk, stalled_after):
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: stop.set())
            typer.echo("The worker is running.")
            stop.wait()
