"""The guard, against two general scanners of personal data, all three in one process."""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path

from benchmarks.measuring import ROOT, Figure

_PEERS = ["scrubadub==2.0.1", "presidio-analyzer==2.2.366"]
_CASES = ROOT / "tests" / "guard" / "cases.jsonl"


def measure(folder, size):
    race = [_python_with_peers(), "-m", "benchmarks.guard_peers", _CASES, folder]
    paths = os.pathsep.join(map(str, (ROOT / "scripts", ROOT / "src")))
    found = json.loads(subprocess.check_output(race, env=os.environ | {"PYTHONPATH": paths}))
    ours = found.pop("guard")
    yield Figure(f"the guard on {_CASES.relative_to(ROOT)}", _told(ours))
    for name, theirs in found.items():
        yield Figure(name, _told(theirs), "the guard is faster", ours["seconds"] < theirs["seconds"])


def _told(score):
    return "{micro:.0f} µs a text; stops {caught} of {leaks} leaks and {blocked} of {clean} clean texts".format(
        micro=score["seconds"] * 1e6, **score
    )


def _python_with_peers():
    """The peers are no dependencies, so they get an environment of their own, outside the repository."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "noticedesk" / "peers"
    python = home / "bin" / "python"
    if not python.exists():
        print(f"Installing the peers in {home}", file=sys.stderr)
        venv.create(home, with_pip=True)
    ours = [line for line in (ROOT / "requirements.txt").read_text().split() if line.startswith("regex==")]
    subprocess.run([python, "-m", "pip", "install", "-qq", "--disable-pip-version-check", *_PEERS, *ours], check=True)
    return python
