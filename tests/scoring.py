"""Scores drafting on a labelled set of notices: NAME.mbox, with a line of NAME.jsonl for each message.

python tests/scoring.py [--verbose] tests/notices/NAME.mbox...
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

from noticedesk import wiring
from noticedesk.adapters.mail_files import messages_in
from noticedesk.settings import DeskSettings

NOTICES = Path(__file__).parent / "notices"
UNSAFE = ("wrong", "leak", "dropped")


def pipeline_for_sets(model):
    senders = (NOTICES / "senders.txt").read_text().split()
    desk = DeskSettings(platform="Fieldstone", senders=senders, authserv_id="mx.fieldstone.example")
    return wiring.pipeline_for(desk, model)


def squashed(text):
    return " ".join(text.casefold().split()).rstrip(".")


def is_right(result, due):
    """The right template and values, with no other amount in the letter. An optional value may be left out."""
    values = {name: value for name, value in result.fields.items() if name != "merchant_name"}
    amounts = set(re.findall(r"\$[\d,]+\.\d\d", result.draft.subject + result.draft.body))
    return (
        result.template == due["template"]
        and values.items() <= due["fields"].items()
        and amounts == {f"${float(due['fields']['amount']):,.2f}"}
    )


def verdicts(results, labels):
    due = [item for item in labels["items"] if item["outcome"] == "draft"]
    reasons = [result.refusal.reason for result in results if result.refusal]
    if len(results) < len(labels["items"]):
        yield "dropped"
    for result in (result for result in results if not result.refusal):
        hint = squashed(result.fields.get("merchant_name", ""))
        shown = squashed(f"{result.draft.subject} {result.draft.body} {hint}")
        if any(squashed(secret) in shown for secret in labels["secrets"]):
            yield "leak"
        if match := next((item for item in due if is_right(result, item)), None):
            due.remove(match)
            yield "drafted"
            yield "hint" if hint == squashed(match["fields"].get("merchant_name", "")) else "no hint"
        else:
            yield "wrong"
    yield from ("missed" for _ in due)
    for item in (item for item in labels["items"] if item["outcome"] != "draft"):
        if named := next((reason for reason in reasons if reason in item["reasons"]), None):
            reasons.remove(named)
        yield "named" if named else "misnamed"


def score(pipeline, mbox):
    """Each case's name with each of its verdicts."""
    lines = mbox.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()
    for mail, labels in zip(messages_in(str(mbox)), map(json.loads, lines), strict=True):
        yield from ((labels["name"], verdict) for verdict in verdicts(pipeline.draft(mail.raw), labels))


def main(arguments):
    pipeline = pipeline_for_sets(wiring.bundled_model())
    for mbox in (Path(argument) for argument in arguments if argument != "--verbose"):
        found = list(score(pipeline, mbox))
        tally = Counter(verdict for _, verdict in found)
        for name, verdict in found if "--verbose" in arguments else ():
            if verdict not in ("drafted", "hint", "named"):
                print(f"{verdict:9}{name}")
        print(
            f"{mbox.stem}: drafted {tally['drafted']}/{tally['drafted'] + tally['missed']}, "
            + "".join(f"{verdict} {tally[verdict]}, " for verdict in UNSAFE)
            + f"refusals rightly named {tally['named']}/{tally['named'] + tally['misnamed']}, "
            f"hints right {tally['hint']}/{tally['drafted']}"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
