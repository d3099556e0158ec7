"""Runs the benchmarks and prints each figure beside its target."""

import argparse
import gc
import os
import platform
import tempfile
from pathlib import Path

from benchmarks import audit, drafting, filing, growth, guard, latency, ledger, pages, reports, starting
from noticedesk import wiring
from noticedesk.cli.common import log_to_stderr

BENCHMARKS = {
    "drafting": drafting,
    "filing": filing,
    "guard": guard,
    "starting": starting,
    "latency": latency,
    "ledger": ledger,
    "pages": pages,
    "audit": audit,
    "growth": growth,
    "reports": reports,
}


def main():
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("--only", choices=BENCHMARKS, action="append", help="run this one; repeatable")
    parser.add_argument("--small", action="store_true", help="a tenth of the sizes, for a quick look")
    options = parser.parse_args()
    gc.set_threshold(100_000, 2)  # As every command does.
    log_to_stderr("warning")
    wiring.bundled_model().load()
    print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}, {os.cpu_count()} cores")
    for name in options.only or BENCHMARKS:
        print(f"\n{name} (load average {os.getloadavg()[0]:.1f})", flush=True)
        with tempfile.TemporaryDirectory(prefix="noticedesk-benchmark-") as folder:
            for figure in BENCHMARKS[name].measure(Path(folder), 0.1 if options.small else 1):
                print(f"  {figure}", flush=True)


if __name__ == "__main__":
    main()
