"""The desk's commands as a user runs them, against Dovecot and aiosmtpd, with the real gate."""

import json
import re
import subprocess
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest
from builders import SAMPLES, SETTINGS, customer_return, message, returned
from harness import MERCHANT, unique
from servers import PASSWORD, free_port, wait_for
from typer.testing import CliRunner

from noticedesk.cli.app import app

CONTRACT_KEYS = {"file", "outcome", "reason", "template", "tier", "fields", "subject", "body", "findings", "withheld"}
PAYOUT = ["--template", "ach_return.payout", "--field=amount=1250.00", "--field=last4=0042", "--field=return_code=R02"]


def run(*arguments, status=0):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output


def cases():
    return [json.loads(line) for line in run("cases", "--json").splitlines()]


def open_category(body=None, answer=PAYOUT):
    Path("real.eml").write_bytes(message(body or returned()))
    run("fixtures", "add", "real.eml", *answer, "--yes")
    Path("real.eml").unlink()


@pytest.fixture
def desk(config, dovecot, smtp, keys, web_service, monkeypatch):
    user, port = uuid.uuid4().hex, free_port()
    login = f'host = "127.0.0.1", user = "{user}", password_env = "MAIL_PASSWORD", ca_file = "{keys}/cert.pem"'
    config.write_text(f"""web.port = {port}
{SETTINGS}
inbox = {{ {login}, port = {dovecot.tls_port}, poll_seconds = 0.2 }}
outgoing = {{ {login}, port = {smtp.port}, from_address = "letters@fieldstone.example", undo_seconds = 0 }}
alerts = {{ webhook_env = "SLACK_WEBHOOK" }}
""")
    monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)
    monkeypatch.setenv("SLACK_WEBHOOK", web_service.url)
    return SimpleNamespace(deliver=lambda *mail: dovecot.deliver(user, *mail), url=f"http://127.0.0.1:{port}")


@contextmanager
def running(*arguments):
    command = [Path(sys.executable).with_name("noticedesk"), *arguments]
    with (
        Path("log").open("a") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        try:
            yield process, process.stdout.readline()
        finally:
            process.terminate()


def test_a_category_drafts_by_itself_only_once_a_real_fixture_stands_behind_it(desk, web_service):
    desk.deliver(unique())
    run("poll", "--once")
    (closed,) = cases()
    open_category()
    another = customer_return().replace("$1,250.00", "$310.40").replace("0042", "7718")
    desk.deliver(unique(returned(amount="$75.10", account="XXXXXX9911")), unique(another))
    run("poll", "--once")
    _, drafted, other = cases()
    assert closed.keys() >= CONTRACT_KEYS | {"id", "state", "notice"}
    assert (closed["state"], closed["outcome"], closed["reason"]) == ("needs_person", "held", "category_closed")
    assert (closed["body"], closed["fields"]["amount"]) == (None, "1250.00")
    assert "noticedesk fixtures add" in closed["explanation"]
    assert (drafted["state"], drafted["outcome"], drafted["reason"]) == ("ready", "draft", None)
    assert "$75.10" in drafted["body"]
    assert other["reason"] == "category_closed"
    assert len(web_service.posts) == 4  # The first case is told of again, as the fixture had it read again.
    run("poll", "--once")
    assert (len(cases()), len(web_service.posts)) == (3, 4)


def test_a_finished_case_becomes_a_fixture_by_its_id(desk):
    Path("a.eml").write_bytes(unique())
    run("import", "a.eml", "--vouched-by", "Priya Nair")
    assert "sent or closed" in run("fixtures", "add", "--case", 1, "--yes", status=2)
    run("fixtures", "add", "--case", 1, *PAYOUT, "--yes")
    assert any(json.loads(line)["open"] for line in run("categories", "--json").splitlines())


def test_a_past_folder_is_replayed_without_storing_anything(desk):
    desk.deliver(unique(), unique(customer_return()))
    assert json.loads(run("replay", "--folder", "INBOX", "--json"))["held"] == 2
    assert cases() == []


def test_an_import_says_what_it_stored_and_what_it_could_not_read(desk):
    Path("a.eml").write_bytes(unique())
    assert "stored as notice 1" in run("import", "a.eml", "gone.eml", "--vouched-by", "Priya Nair", status=1)
    assert "already here as notice 1" in run("import", "a.eml", "--vouched-by", "Priya Nair")
    run("import", "a.eml", status=2)
    assert [case["file"] for case in cases()] == ["a.eml"]


def test_each_entry_of_an_imported_nacha_file_is_a_case_for_a_person(desk):
    run("import", SAMPLES.parent / "sample-returns.ach", "--vouched-by", "Priya Nair")
    said, unsaid = cases()[:2]
    assert (said["notice"], said["reason"], said["fields"]["amount"]) == (
        unsaid["notice"],
        "category_closed",
        "1250.00",
    )
    assert "A file on its own" in said["explanation"]
    assert (unsaid["state"], unsaid["reason"], unsaid["fields"]["last4"]) == ("needs_person", "unsure", "7718")


def test_unreadable_templates_stop_drafting_but_lose_no_mail(desk, config):
    good = config.read_text()
    config.write_text(good + 'templates = "nowhere"\n')
    desk.deliver(unique())
    assert "Drafting and sending are off. There are no templates" in run("poll", "--once", status=2)
    assert [case["state"] for case in cases()] == ["received"]
    config.write_text(good)
    run("pause")
    assert "paused by" in run("poll", "--once")
    run("resume")
    run("poll", "--once")
    assert [case["state"] for case in cases()] == ["needs_person"]


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "missing"), ("?", "does not hold"), ("A" * 43 + "=", "not the one")]
)
def test_a_lost_or_wrong_key_stops_everything_and_no_new_one_is_made(desk, content, cause):
    cases()
    key = Path("noticedesk.key")
    assert key.stat().st_mode & 0o777 == Path("noticedesk.db").stat().st_mode & 0o777 == 0o600
    key.write_text(content) if content else key.unlink()
    assert cause in run("poll", "--once", status=2)
    Path("real.eml").write_bytes(unique())
    if content is None:
        run("fixtures", "add", "real.eml", *PAYOUT, "--yes", status=2)
    assert key.exists() == bool(content)


def test_a_damaged_database_is_a_plain_error(desk):
    Path("noticedesk.db").write_text("This is not a database. " * 100)
    assert "Cannot use the database" in run("cases", status=1)


def test_doctor_tries_each_part_and_says_how_to_mend_it(desk, smtp, monkeypatch):
    report = run("doctor")
    assert "holds 0 messages" in report and "accepts the sign-in" in report and "✗" not in report
    monkeypatch.setenv("MAIL_PASSWORD", "wrong")
    assert run("doctor", status=1).count("Check user and MAIL_PASSWORD") == 2
    run("poll", "--once", status=1)
    assert smtp.letters == []


def test_a_mistyped_mail_server_is_named_by_the_doctor_and_on_the_draft(desk, config):
    desk.deliver(unique(), unique(headers=["From: news@elsewhere.example"]))
    assert "Of the newest 2, 1 are from the desk's senders, and 1 are proven" in run("doctor")
    config.write_text(config.read_text().replace('"mx.fieldstone.example"', '"fieldstone.example"'))
    both = 'stamped by mx.fieldstone.example, and the settings say authserv_id = "fieldstone.example"'
    assert both in run("doctor", status=2)
    assert both in run("draft", SAMPLES / "1-returned-payout.eml")


def test_the_doctor_names_the_ledgers_columns_that_check_nothing(config):
    config.write_text(f'{SETTINGS}records.file = "ledger.csv"')
    Path("ledger.csv").write_text("Merchant Name,Do Not Email,Gross,,Last 4\nTolliver,yes,604.10,,0042\n")
    assert re.search(r"in use: merchant, do_not_contact, last4\. Columns IGNORED.*: Gross\.", run("doctor"))


def test_the_audit_verifies_against_the_head_that_an_export_printed(desk):
    run("pause")
    head = run("audit", "export", "--from", "2026-01-01", "--output", "audit.csv").split()[-1]
    assert Path("audit.csv").read_text(encoding="utf-8-sig").startswith('"time_utc"')
    run("audit", "verify", "--head", head)
    assert "cut short" in run("audit", "verify", "--head", "9" + head, status=3)
    run("audit", "verify", "--head", "nonsense", status=2)


def test_serve_goes_from_the_inbox_to_one_letter_and_no_marker_gets_out(desk, smtp, web_service, config):
    markers = ["Zebulon", "Quaxworth", "ngt_MARKq82ciZ2sya", "44001882", "091000019283746", "zq77@", "sneakyvelocity"]
    body = returned(
        "Customer: Zebulon Quaxworth",
        "Customer email: zq77@mail.example",
        "Transaction: ngt_MARKq82ciZ2sya",
        "Trace number: 091000019283746",
        "Risk notes: sneakyvelocity pattern observed",
        entry="Customer ACH payment (debit)",
        account="440018820042",
    )
    open_category(customer_return(code="R02"), ["--template", "ach_return.customer_payment", *PAYOUT[2:]])
    link = run("people", "add", "rita", "--role", "reviewer").split()[-1]
    with running("serve") as (process, _), httpx2.Client(base_url=desk.url, timeout=60) as browser:

        def submit(page, action, **fields):
            hidden = dict(re.findall(r'name="(token|revision)" value="(\w+)"', browser.get(page).text))
            return browser.post(action, data=hidden | fields)

        submit(link, link, password="correct horse battery")
        broken = b"Content-Type: text/plain; name*\nSubject: Zebulon Quaxworth\n\nngt_MARKq82ciZ2sya"
        desk.deliver(unique(body, subject="Return ngt_MARKq82ciZ2sya"), broken)
        case = "/desks/payments/cases/1"
        wait_for(lambda: 'id="recipient"' in browser.get(case).text)
        good = config.read_text()
        config.write_text(good + "not toml")
        assert submit(case, f"{case}/send", recipient=MERCHANT).status_code == 503
        config.write_text(good)
        assert submit(case, f"{case}/send", recipient=MERCHANT).status_code == 303
        wait_for(lambda: len(web_service.posts) == 2 and "The mail server accepted it" in browser.get(case).text)
        outputs = [browser.get("/metrics").text, browser.get("/health").text]
        stored = b"".join(path.read_bytes() for path in Path().glob("noticedesk.db*"))
        process.terminate()
        assert process.wait() == 0
    (letter,) = smtp.letters
    outputs += [letter.as_string(), json.dumps(web_service.posts), Path("log").read_text(), run("audit", "export")]
    outputs += [case["explanation"] or "" for case in cases()]
    for marker in markers:
        assert marker.lower() not in "\n".join(outputs).lower()
    for value in [*markers, "Birch", "1250.00", "1,250", MERCHANT]:
        assert value.lower().encode() not in stored.lower()


@pytest.mark.long
def test_the_demo_prints_a_link_that_leads_to_the_queue_and_leaves_nothing_behind(config, tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    port = free_port()
    with running("demo", "--port", str(port), "--no-browser") as (process, line):
        assert line.startswith(f"http://127.0.0.1:{port}/")
        assert "Marlow &amp; Sons Roofing" in httpx2.get(line.strip(), follow_redirects=True, timeout=60).text
        assert "Choose another port" in run("demo", "--port", port, "--no-browser", status=1)
        process.terminate()
        assert process.wait() == 0
    assert list((tmp_path / "temp").glob("noticedesk*")) == []
