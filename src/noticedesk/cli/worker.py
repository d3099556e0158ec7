"""`noticedesk worker`"""

import signal
import threading

import typer

from noticedesk.cli.common import DEFAULT_CONFIG, Config, OnlyDesk, log_to_stderr, plain_errors


def worker(
    config: Config = DEFAULT_CONFIG,
    desk: OnlyDesk = None,
) -> None:
    """Poll, draft, alert and send from PostgreSQL's queue, until stopped. Run as many as you like, on any machines."""
    from noticedesk.wiring.deployment import Deployment
    from noticedesk.wiring.service import as_worker

    stop = threading.Event()
    with plain_errors():
        deployment = Deployment(config)
        log_to_stderr("info")
        with as_worker(deployment, desk):
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: stop.set())
            typer.echo("The worker is running.")
            stop.wait()
