"""Fuzzes one target with atheris until its time is up or a promise breaks. `scripts/fuzz` runs it.

A target is a module with `check(data)`, and the size of its `LONGEST` input. If it has `seeds()`, its inputs are
messages. If not, they are the `Choices` from which it builds one.
"""

import sys
import tempfile
from importlib import import_module
from pathlib import Path
from random import Random

import atheris
from choices import Choices
from damage import with_a_slip

SLOW = 10  # seconds for one input, with the cost of tracing
SOURCE = Path(__file__).resolve().parents[2] / "src"
TRACED = ("reading", "admission", "decoding", "ledger", "bounces", "replies", "events")  # modules and packages


def _untraced():
    """atheris takes a whole package, less the modules that it is given."""
    for path in SOURCE.rglob("*.py"):
        parts = path.relative_to(SOURCE).with_suffix("").parts
        if set(parts).isdisjoint(TRACED):
            yield ".".join(parts).removesuffix(".__init__")


def main(name, seconds, findings):
    with atheris.instrument_imports(include=["noticedesk", name], exclude=list(_untraced())):
        target = import_module(name)
    corpus = Path(tempfile.mkdtemp(dir=findings))
    for number, seed in enumerate(getattr(target, "seeds", list)()):
        (corpus / str(number)).write_bytes(seed)

    def mutate(data, longest, seed):
        chance = Random(seed)
        if data and chance.random() < 0.5:
            return atheris.Mutate(data, longest)
        fresh = chance.randbytes(longest)
        return with_a_slip(data, Choices(fresh))[:longest] if hasattr(target, "seeds") else fresh

    options = {
        "max_total_time": seconds,
        "timeout": SLOW,
        "max_len": target.LONGEST,
        "len_control": 0,
        "artifact_prefix": f"{findings}/{name}-",
    }
    arguments = [name, str(corpus), *(f"-{option}={value}" for option, value in options.items())]
    atheris.Setup(arguments, target.check, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
