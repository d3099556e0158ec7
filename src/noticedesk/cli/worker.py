"""`noticedesk worker`"""

import signal
import time

import typer

from noticedesk.cli.common import DEFAULT_CONFIG, Config, OnlyDesk, log_to_stderr, plain_errors


def worker(
    config: Config = DEFAULT_CONFIG,
    desk: OnlyDesk = None,
) -> None:
    """Poll, draft, alert and send from PostgreSQL's queue, until stopped. Run as many as you like, on any machines."""
    from noticedesk.wiring.deployment import Deployment
    from noticedesk.wiring.service import as_worker

    received: list[int] = []
    with plain_errors():
        deployment = Deployment(config)
        log_to_stderr("info")
        with as_worker(deployment, desk):
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda caught, _: received.append(caught))
            typer.echo("The worker is running.")
            # Never a wait without an end. The system may hand the signal to any thread, and Python then runs the
            # handler only when this one next wakes.
            while not received:
                time.sleep(0.2)
