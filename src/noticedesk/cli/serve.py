"""`noticedesk serve`"""

import signal
import threading

import typer

from noticedesk.cli.common import DEFAULT_CONFIG, Config, log_to_stderr, plain_errors


def serve(config: Config = DEFAULT_CONFIG) -> None:
    """Run the desks: poll, draft, alert and send, until stopped."""
    from noticedesk.wiring.deployment import Deployment
    from noticedesk.wiring.service import working

    with plain_errors():
        deployment = Deployment(config)
        log_to_stderr("info")
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        with working(deployment):
            typer.echo("noticedesk is running.")
            stop.wait()
