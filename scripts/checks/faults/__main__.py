"""Notices through a whole deployment while its processes die and its servers fail."""

import argparse
import logging
import os
import signal
import sys
import tempfile
import time
from pathlib import Path

import servers

from faults import outages, run
from noticedesk.cli.common import log_to_stderr


def main():
    parser = argparse.ArgumentParser(prog="scripts/faults", description=__doc__)
    parser.add_argument("--database", choices=("sqlite", "postgresql"), default="postgresql")
    parser.add_argument("--notices", type=int, default=10_000)
    parser.add_argument("--letters", type=int, default=1000, help="about how many of the notices get their letter")
    parser.add_argument("--rounds", type=int, default=10, help="how often each kind of fault strikes")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pgbouncer", action="store_true", help="reach PostgreSQL through PgBouncer")
    parser.add_argument("--only", choices=("outages", "notices"), help="one of the two parts")
    options = vars(parser.parse_args())
    if options["rounds"] < 1 or options["letters"] < 1 or options["notices"] < 20 * options["rounds"]:
        parser.error("give at least one round, one letter, and 20 notices for each round")
    if options["pgbouncer"] and options["database"] == "sqlite":
        parser.error("--pgbouncer needs --database postgresql")
    os.environ["MAIL_PASSWORD"] = servers.PASSWORD
    log_to_stderr("warning")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))  # So that the servers are stopped too.
    logging.getLogger("mail.log").setLevel(logging.CRITICAL)  # aiosmtpd reports each cut link.
    only, folder, start = options.pop("only"), Path(tempfile.mkdtemp(prefix="noticedesk-faults-")), time.monotonic()

    def say(text):
        print(f"{time.monotonic() - start:5.0f} s  {text}", flush=True)

    say(f"The logs are in {folder}")
    broken = [] if only == "notices" else outages.run(folder / "outages", options["database"], say)
    if not broken and only != "outages":
        outcome = run(folder, say=say, **options)
        for title, counts in (("Faults", outcome.faults), ("Cases", outcome.states), ("Traffic", outcome.traffic)):
            say(f"{title}: " + ", ".join(f"{count:,} {name}" for name, count in counts.items()))
        broken = outcome.broken_promises
    own, own_system, others, others_system, _ = os.times()
    say(f"CPU: {own + own_system:.0f} s in this program, {others + others_system:.0f} s in those that it started")
    print("\n".join(broken) or "Every promise was kept.")
    return bool(broken)


raise SystemExit(main())
