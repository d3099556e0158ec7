"""`noticedesk eval`"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from noticedesk.cli.common import BAD_SETTINGS, BLOCKED, DEFAULT_CONFIG, UNREACHABLE, Config, Desk, fail, gate_of
from noticedesk.cli.tables import print_table

if TYPE_CHECKING:
    from noticedesk.core.evaluation import Trial

_Scores = dict[str, dict[str, int]]
_TOO_FEW = (
    "{right:.0%} are right, and --min-right asks for {least:.0%}. "
    "A template's only fixture is often held, as it is left out while it is tried: add a second."
)


def evaluate(
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    bundled: Annotated[
        bool, typer.Option("--bundled", help="Score on the bundled, synthetic fixtures and not the desk's own.")
    ] = False,
    min_right: Annotated[
        float, typer.Option("--min-right", min=0, max=1, help="Also fail when a smaller share than this is right.")
    ] = 0,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Score the desk on its fixtures, leaving each out while it is tested. Exits 3 if any comes out wrong."""
    from noticedesk import wiring
    from noticedesk.services.fixtures.evaluation import evaluate_bundled, evaluate_own

    pipeline = gate_of(config, desk).pipeline
    trials = []
    for trial in evaluate_bundled(pipeline, wiring.bundled_fixtures()) if bundled else evaluate_own(pipeline):
        if trial.outage:
            fail(trial.outage.explanation, UNREACHABLE)
        trials.append(trial)
    if not trials:
        fail("The desk has no fixtures. Add one with `noticedesk fixtures add`, or use --bundled.", BAD_SETTINGS)
    total = _scores(trials, lambda _: "all")["all"]
    by_template = _scores(trials, lambda trial: trial.due or "no letter")
    by_sender = _scores(trials, lambda trial: trial.fixture.sender or "none")
    misses = [trial for trial in trials if trial.why]
    passed = not total["wrong"] and total["right"] >= min_right * len(trials)
    if as_json:
        scores = {"passed": passed, **total, "by_template": by_template, "by_sender": by_sender}
        typer.echo(json.dumps(scores | {"misses": list(map(_miss, misses))}))
    else:
        _print({"Template": by_template, "Sender": by_sender}, misses)
        typer.echo(", ".join(f"{count} {verdict}" for verdict, count in total.items()) + ".")
    if not passed:
        if not total["wrong"]:
            typer.echo(_TOO_FEW.format(right=total["right"] / len(trials), least=min_right), err=True)
        raise typer.Exit(BLOCKED)


def _scores(trials: list["Trial"], group_of: Callable[["Trial"], str]) -> _Scores:
    from noticedesk.core.evaluation import Verdict

    tallies: dict[str, Counter[Verdict]] = defaultdict(Counter)
    for trial in trials:
        tallies[group_of(trial)][trial.verdict] += 1
    return {group: {verdict: tallies[group][verdict] for verdict in Verdict} for group in sorted(tallies)}


def _miss(trial: "Trial") -> dict[str, object]:
    return {
        "fixture": trial.fixture.name,
        "sender": trial.fixture.sender,
        "template": trial.due,
        "verdict": trial.verdict,
        "why": trial.why,
    }


def _print(tables: dict[str, _Scores], misses: list["Trial"]) -> None:
    for heading, scores in tables.items():
        print_table((heading, "Right", "Held", "Wrong"), ((group, *row.values()) for group, row in scores.items()))
        typer.echo()
    if misses:
        print_table(("Fixture", "Verdict", "Why"), ((miss.fixture.name, miss.verdict, miss.why) for miss in misses))
        typer.echo()
