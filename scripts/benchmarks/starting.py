"""How long a person waits for a command, from a new process."""

import json
from statistics import median

from benchmarks.desks import settings_in
from benchmarks.measuring import NOTICEDESK, Figure, cost_of
from benchmarks.notices import layouts
from noticedesk.core.catalog import RETURNS

_RUNS = 7
_MOST_TIMES = 6


def measure(folder, size):
    notice = folder / "notice.eml"
    notice.write_bytes(next(fixture.message for fixture in layouts() if fixture.labels.items[0].template in RETURNS))
    for_help = _waited(["--help"])
    yield Figure("--help", f"{for_help:.2f} s")
    new_desk = settings_in(folder / "new", {fixture.sender for fixture in layouts()})
    for name, config in (("no fixtures", new_desk), (f"{len(layouts())} fixtures", settings_in(folder / "own"))):
        draft = ["draft", "--json", "--config", config, notice]
        if json.loads(cost_of([*NOTICEDESK, *draft]).output)["outcome"] != "draft":
            raise SystemExit("The notice got no letter, so its time would mean nothing.")
        waited = _waited(draft)
        yield Figure(
            f"a first draft, at a desk with {name}",
            f"{waited:.2f} s, {waited / for_help:.1f} times as long as --help",
            f"at most {_MOST_TIMES} times",
            waited <= _MOST_TIMES * for_help,
        )


def _waited(arguments):
    return median(cost_of([*NOTICEDESK, *arguments]).wall for _ in range(_RUNS))
