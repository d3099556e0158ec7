"""Drafting a batch of files, printing each result as it comes."""

import json
from collections import Counter

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from noticedesk.adapters.mail_files import MailFile, files_under, messages_in
from noticedesk.cli import text_output
from noticedesk.core.gate import Gate
from noticedesk.core.reasons import Outcome, Reason, Refusal
from noticedesk.core.result import Result
from noticedesk.services.queries.json_lines import result_line

_LONG_BATCH = 10  # messages


def draft_all(gate: Gate, paths: list[str], *, vouched: bool, as_json: bool) -> bool:
    """False when a file or the model could not be reached."""
    files = files_under(paths)
    out = Console(soft_wrap=True, highlight=False)
    # One console for both when they share the terminal, so that results scroll above the bar.
    progress = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=out if out.is_terminal else Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    total = len(files)
    task = progress.add_task("Drafting", total=total)
    tally: Counter[Outcome] = Counter()
    errors: dict[str, None] = {}
    try:
        for mail in (mail for path in files for mail in messages_in(path)):
            results = _results(gate, mail, vouched)
            for number, result in enumerate(results, 1):
                if as_json:
                    out.out(json.dumps(result_line(mail, result)))
                else:
                    out.print(text_output.result_text(mail, result, number if len(results) > 1 else None))
                tally[result.outcome] += 1
                if result.refusal and (mail.error or result.refusal.reason is Reason.MODEL_UNAVAILABLE):
                    errors[result.refusal.explanation] = None
            # An mbox does not say beforehand how many messages it holds.
            total += (mail.number or 0) > 1
            progress.update(task, advance=1, total=total)
            # Not before the first message is done: the model's download shows a bar of its own.
            if total >= _LONG_BATCH and progress.console.is_terminal:
                progress.start()
    finally:
        if progress.live.is_started:
            progress.stop()
    if not as_json and tally.total() > 1:
        out.print(text_output.summary_text(tally))
    for error in errors:
        Console(stderr=True).out(text_output.printable(error), highlight=False)
    return not errors


def _results(gate: Gate, mail: MailFile, vouched: bool) -> list[Result]:
    if mail.error:
        return [Result(Refusal(Reason.UNREADABLE, f"Cannot read {mail.path}: {mail.error}."), is_trusted=False)]
    return gate.previews(mail.raw, vouched=vouched)
