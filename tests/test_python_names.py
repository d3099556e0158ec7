"""What a program gets from `import noticedesk`."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest
from builders import SAMPLES, message, returned
from test_cli import run

import noticedesk
from noticedesk import Drafter, Preview, SettingsError

pytestmark = pytest.mark.usefixtures("config")
PAYOUT = (SAMPLES / "1-returned-payout.eml").read_bytes()


def test_a_preview_says_what_the_command_says():
    for sample in sorted(SAMPLES.glob("*.eml")):
        (preview,) = Drafter().draft(sample.read_bytes())
        line = json.loads(run("draft", "--json", sample).stdout)
        assert isinstance(preview, Preview)
        assert {"file": str(sample), "message": None} | json.loads(json.dumps(vars(preview))) == line


def test_a_preview_holds_plain_values_and_nothing_is_stored(config):
    (preview,) = Drafter(config, desk="payments").draft(message(returned()))
    assert (preview.outcome, preview.tier, preview.fields["amount"]) == ("draft", "standard", "1250.00")
    assert {type(text) for text in (preview.outcome, preview.tier, preview.body, *preview.fields)} == {str}
    assert list(config.parent.iterdir()) == [config]


def test_a_refusal_is_a_preview_with_no_letter():
    drafter, forged = Drafter(), message(returned(), headers=["From: anyone@elsewhere.example"])
    change = message("Notification of change C01: the account number is incorrect.", subject="Notification of change")
    previews = [drafter.draft(raw)[0] for raw in (forged, b"", change)]
    assert [(each.reason, each.body, each.due) for each in previews] == [
        ("untrusted_sender", None, None),
        ("unreadable", None, None),
        ("out_of_scope", None, date(2026, 11, 23)),
    ]
    assert drafter.draft(forged, vouch=True)[0].outcome == "draft"


def test_threads_may_share_a_drafter():
    amounts = [f"{dollars}.00" for dollars in range(101, 125)]
    with ThreadPoolExecutor(6) as threads:
        previews = threads.map(Drafter().draft, [message(returned(amount=f"${amount}")) for amount in amounts])
    assert [preview.fields["amount"] for (preview,) in previews] == amounts


@pytest.mark.parametrize("given", ["notice.eml", Path("notice.eml"), None, 12])
def test_what_is_not_bytes_is_a_mistake_and_not_a_refusal(given):
    with pytest.raises(TypeError, match="read_bytes"):
        Drafter().draft(given)


@pytest.mark.parametrize(("given", "said"), [({"config": "none.toml"}, "no settings file"), ({"desk": "x"}, "no desk")])
def test_bad_settings_raise_at_once(given, said):
    with pytest.raises(SettingsError, match=said):
        Drafter(**given)


def test_the_guard_alone_loads_no_model():
    code = (
        "import sys, noticedesk; noticedesk.Guard().scan('Hi'); print({'onnxruntime', 'sqlalchemy'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
    assert not hasattr(noticedesk, "Gaurd")


def test_the_manuals_examples_run(capsys):
    Path("notice.eml").write_bytes(PAYOUT)
    manual = (SAMPLES.parent / "commands.md").read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, {})
    printed = capsys.readouterr().out
    assert "Fieldstone" in printed and "G03 Dana Okafor" in printed
