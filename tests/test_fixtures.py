"""`noticedesk fixtures`: a real notice becomes a fixture only when nothing real is left, and a leak is caught."""

import json
import shutil
from email.message import EmailMessage
from pathlib import Path

import pytest
from builders import DESK, SENDER, SETTINGS, answer, customer_return, headed, message, pipeline, returned
from container_builders import winmail, xls, zipped
from file_builders import batch, drawn, nacha, pdf, with_files, xlsx
from scoring import NOTICES, pipeline_for_sets
from typer.testing import CliRunner

from noticedesk import bundled, wiring
from noticedesk.adapters.folders import fixtures_in
from noticedesk.adapters.mail_files import messages_in
from noticedesk.cli.app import app
from noticedesk.core.catalog import Kind
from noticedesk.core.proposers.answer import ModelUnavailableError
from noticedesk.core.reasons import Reason
from noticedesk.scrubbing.answers import letter_answer, refusal_answer
from noticedesk.scrubbing.fakes import Fakes
from noticedesk.secret_key import SecretKey
from noticedesk.services.fixtures.adding import FixtureStore, propose
from noticedesk.services.fixtures.answers import Declined
from noticedesk.services.fixtures.leak_check import HashFile, listed_values

REAL = message(customer_return("Trace: 174039262724694"))
ANSWER = ["--template", "ach_return.customer_payment"]
FIELDS = ["--field", "amount=1250.00", "--field", "last4=0042", "--field", "return_code=R01"]
REPORT = message(
    "The following entries were returned.",
    csv="Merchant,Type,Account,Amount,Return code\n"
    "Sparrow Bakery,Merchant payout,XXXX1187,734.10,R02\nKestrel Glass,Merchant payout,XXXX5518,612.40,R03\n",
)
ROWS = [
    ("Merchant", "Type", "Account", "Amount", "Return code"),
    ("Sparrow Bakery", "Merchant payout", "7731951187", 734.1, "R02"),
    ("Kestrel Glass", "Merchant payout", "7731955518", 612.45, "R03"),
]
FILES = {
    "nacha": nacha(batch(name="SPARROW BAKERY"), batch(cents=61_245, verdict="R03")),
    "xlsx": xlsx(ROWS),
    "xls in a zip in winmail.dat": winmail({}, zipped(xls(ROWS))),
    "pdf": pdf(drawn(*((*row[:3], f"${row[3]:.2f}", row[4]) if at else row for at, row in enumerate(ROWS)))),
}


def run(*arguments, typed=None):
    return CliRunner().invoke(app, ["fixtures", *arguments], input=typed)


def add(*arguments, raw=REAL, typed=None):
    Path("Dana Okafor.eml").write_bytes(raw)
    return run("add", "Dana Okafor.eml", *arguments, typed=typed)


def written():
    return fixtures_in(Path("fixtures"))


def fixture_store(given=None):
    desk = DESK.model_copy(update={"fixtures": Path("fixtures")})
    return FixtureStore(desk, HashFile(Path("hashes"), SecretKey(b"k" * 32)), lambda: given)


@pytest.fixture(scope="module")
def embedded():
    return pipeline_for_sets(wiring.bundled_model())


def test_a_real_notice_becomes_a_fixture_that_gets_its_own_answer(config, embedded):
    done = add(*ANSWER, *FIELDS, "--yes")
    (fixture,) = written()
    (result,), (expected,) = embedded.draft(fixture.message), fixture.labels.items
    assert (done.exit_code, fixture.labels.synthetic, fixture.labels.platform) == (0, False, "Fieldstone")
    assert result.template == expected.template
    assert expected.fields.items() <= result.fields.items()
    assert fixture.labels.secrets
    assert all(secret.encode() in fixture.message for secret in fixture.labels.secrets)
    left = done.output + "".join(path.name + path.read_text() for path in config.parent.glob("fixtures/*"))
    assert [real for real in ("Okafor", "Birch", "174039262724694", "250.00", "XX0042") if real in left] == []


def test_the_same_notice_makes_one_fixture_and_takes_a_corrected_answer(config):
    add("--refusal", "not_a_notice", "--yes")
    add(*ANSWER, *FIELDS, "--yes", raw=REAL.replace(b"\n", b"\r\n"))
    assert [fixture.labels.items[0].template for fixture in written()] == [Kind.CUSTOMER_PAYMENT]
    assert len(list(Path("fixtures").iterdir())) == 2


@pytest.mark.parametrize(("typed", "status", "fixtures"), [("y\n", 0, 1), ("n\n", 0, 0), ("", 2, 0)])
def test_it_shows_before_and_after_and_writes_only_on_a_yes(config, typed, status, fixtures):
    done = add(*ANSWER, *FIELDS, raw=message(customer_return("Note: \x1b[2J")), typed=typed)
    before, after = done.stdout.partition("Replaced")[0].split("After")
    assert ("Dana Okafor" in before, "Dana Okafor" in after, "\x1b" in done.stdout) == (True, False, False)
    assert (done.exit_code, len(written())) == (status, fixtures)


@pytest.mark.parametrize("option", ["--refusal", "--template"])
def test_a_refusal_is_an_answer(config, option):
    add(option, "out_of_scope", "--yes")
    assert written()[0].labels.items == [refusal_answer(Reason.OUT_OF_SCOPE)]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([*ANSWER, *FIELDS[2:], "--field", "amount=250.00"], "does not hold the stated amount"),
        ([*ANSWER, *FIELDS[:4], "--field", "return_code=R02"], "does not hold the stated return_code"),
        ([*ANSWER, *FIELDS[:2], *FIELDS[4:], "--field", "last4=1740"], "does not hold the stated last4"),
        ([*ANSWER, *FIELDS, "--field", "merchant_name=Elm Bakery"], "does not hold the stated merchant_name"),
        ([*ANSWER, *FIELDS[:4]], "also needs return_code"),
        ([*ANSWER, *FIELDS[2:], "--field", "amount=lots"], "amount must be"),
        ([*ANSWER, *FIELDS, "--field", "payer=Dana"], "The fields of"),
        ([*ANSWER, *FIELDS, *FIELDS], "each --field once"),
        ([*ANSWER, *FIELDS, "--row", "2"], "no row 2"),
        ([*ANSWER, "--refusal", "conflict"], "not both"),
        (["--template", "payout"], "ach_return.payout"),
        (["--refusal", "spam"], "not_a_notice"),
        (FIELDS, "goes with"),
    ],
)
def test_a_wrong_answer_is_refused_in_plain_words(config, arguments, said):
    done = add(*arguments, "--yes")
    assert (done.exit_code, written()) == (2, [])
    assert said in done.stderr


@pytest.mark.parametrize(("line", "said"), [("", "no fixtures folder"), ('fixtures = "."', "holds the secret key")])
def test_fixtures_need_a_folder_of_their_own(config, line, said):
    config.write_text(SETTINGS.replace('fixtures = "fixtures"', line))
    done = add(*ANSWER, *FIELDS, "--yes")
    assert (done.exit_code, said in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "raw", [b"", b"\x89PNG\x00", FILES["nacha"], (b"From a@b.example Fri Nov 13 11:21:31 2026\n" + REAL) * 2]
)
def test_only_one_email_can_be_added(config, raw):
    assert (add("--refusal", "not_a_notice", "--yes", raw=raw).exit_code, written()) == (2, [])


def test_nothing_is_written_when_a_real_value_survives(config, monkeypatch):
    monkeypatch.setattr(Fakes, "identifier", lambda _, token: token.text)
    done = add(*ANSWER, *FIELDS, "--yes")
    assert (done.exit_code, written(), "Real values are left" in done.stderr) == (2, [], True)


def test_a_name_that_was_missed_can_be_hidden(config):
    add(*ANSWER, *FIELDS, "--hide", "Early Start", "--yes", raw=message(customer_return("we told early start")))
    assert b"early start" not in written()[0].message


def test_a_layout_that_cannot_be_read_yet_is_scrubbed_with_its_labels_kept():
    raw = message("Obligor~Dana Okafor\nQuantum: 41250\nTail: 88210042\nGround: R01")
    stated = letter_answer(Kind.CUSTOMER_PAYMENT, {"amount": "$412.5", "last4": "0042", "return_code": "r01"})
    proposal = propose(raw, stated, fixture_store())
    fields = proposal.fixture.labels.items[0].fields
    assert f"Quantum: {fields['amount'].replace('.', '')}\nTail: " in proposal.after
    assert f"{fields['last4']}\nGround: R01" in proposal.after
    assert "Okafor" not in proposal.after
    assert propose(raw, stated, fixture_store()) == proposal


def test_the_pipeline_proposes_the_answer_of_each_row(embedded):
    proposal = propose(REPORT, None, fixture_store(embedded))
    assert [row.fields["amount"] for row in proposal.answers] == ["734.10", "612.40"]
    results = embedded.draft(proposal.fixture.message)
    assert [result.fields for result in results] == [item.fields for item in proposal.fixture.labels.items]


@pytest.mark.parametrize("file", FILES)
def test_a_scrubbed_attachment_still_gives_its_answers(embedded, file):
    proposal = propose(with_files(FILES[file]), None, fixture_store(embedded))
    results, items = embedded.draft(proposal.fixture.message), proposal.fixture.labels.items
    assert [(result.template, result.refusal) for result in results] == [(Kind.PAYOUT, None)] * 2
    assert [result.fields for result in results] == [item.fields for item in items]
    assert "sparrow" not in proposal.after.lower()


def test_a_stated_answer_goes_to_the_row_that_holds_it(embedded):
    stated = letter_answer(Kind.MERCHANT_DEBIT, {"amount": "612.40", "last4": "5518", "return_code": "R03"})
    items = propose(REPORT, stated, fixture_store(embedded)).fixture.labels.items
    assert [item.template is Kind.MERCHANT_DEBIT for item in items] == [False, True]


def test_an_outage_or_a_doubt_is_never_proposed_as_the_answer():
    outage = propose(message(returned()), None, fixture_store(pipeline(ModelUnavailableError("It is out."))))
    doubt = propose(REAL, None, fixture_store(pipeline(answer(return_code="R01"))))
    assert outage == Declined("It is out.", is_outage=True)
    assert "not sure" in doubt.explanation


@pytest.mark.long
def test_no_name_id_or_number_is_left_in_a_sample_of_the_labelled_notices():
    labels = map(json.loads, (NOTICES / "tuned.jsonl").read_text(encoding="utf-8").splitlines())
    for mail, case in list(zip(messages_in(str(NOTICES / "tuned.mbox")), labels, strict=True))[::24]:
        after = " ".join(propose(mail.raw, refusal_answer(Reason.CONFLICT), fixture_store()).after.split())
        # The rest is risk reasoning, which the model must learn to withhold.
        secrets = [secret for secret in case["secrets"] if " " not in secret or secret.istitle()]
        assert [secret for secret in secrets if secret.lower() in after.lower()] == [], case["name"]


def planted(text, cte="base64", subtype="plain"):
    content = EmailMessage()
    content.set_content(text, subtype=subtype, cte=cte)
    return headed(content.as_bytes())


PLANTS = {
    "encoded": ("planted.eml", planted("Paid by Dana Okafor")),
    "surname first": ("planted.eml", planted("OKAFOR,\nDANA", "quoted-printable")),
    "markup": ("planted.eml", planted("<p>D&#97;na Oka<b>for</b></p>", subtype="html")),
    "link": ("planted.eml", planted('<a href="https://x.example/?t=%31%374039262724694">a</a>', subtype="html")),
    "header": ("planted.eml", message("Hello", subject="=?utf-8?b?RGFuYSBPa2Fmb3I=?=")),
    "labels": ("more/planted.json", b'{"about": "D\\u0061na Okafor"}'),
    "file name": ("dana-okafor.md", b""),
}


@pytest.mark.parametrize("known_from", ["hashes", "list"])
def test_the_leak_test_catches_a_planted_value_and_does_not_print_it(config, known_from):
    add(*ANSWER, *FIELDS, "--yes")
    arguments = ["check"]
    if known_from == "list":  # As in CI, with neither settings nor key.
        for path in Path().glob("noticedesk.*"):
            path.unlink()
        Path("real.txt").write_text("Dana Okafor\n174039262724694\n")
        arguments += ["fixtures", "--list", "real.txt"]
    assert run(*arguments).exit_code == 0
    for plant, (name, content) in PLANTS.items():
        path = Path("fixtures", name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        done = run(*arguments)
        assert (done.exit_code, "okafor" in done.output.lower(), "724694" in done.output) == (3, False, False), plant
        path.unlink()


def test_the_hashes_are_private_and_outside_the_fixtures(config):
    add(*ANSWER, *FIELDS, "--yes")
    hashes = Path("noticedesk.key.hashes")
    assert hashes.stat().st_mode & 0o777 == 0o600
    assert "174039262724694" not in hashes.read_text()


@pytest.mark.long
def test_the_bundled_fixtures_are_clear_until_a_value_is_planted(config):
    shutil.copytree(bundled.FIXTURES, "bundled")
    Path("real.txt").write_text("Ottavia Brennerholt\n5519073326481\ntrf_7Hq2ZmXw04Kd\n")
    Path("bundled/planted.eml").write_bytes(planted("Paid by Ottavia Brennerholt"))
    done = run("check", "bundled", "--list", "real.txt")
    assert (done.exit_code, done.stdout) == (3, "planted.eml: holds the value on line 1 of the list.\n")


def test_the_leak_test_never_passes_for_want_of_something_to_search(config):
    Path("empty.txt").write_text("\n")
    assert run("check", str(bundled.FIXTURES)).exit_code == 2
    assert run("check", str(bundled.FIXTURES), "--list", "empty.txt").exit_code == 2
    assert run("check", "misspelt").exit_code == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("row", ["{}\r\n{}", "{},{}", '"{}";"{}"', "{}\t{}", "{}, {}", "{},{}.0"])
def test_a_list_is_read_as_editors_and_spreadsheets_save_it(encoding, row):
    text = "# Real values\r\n\r\n" + row.format("Renée Okafor", "5520918847")
    assert {"Renée Okafor", "5520918847"} <= {value.strip('"') for value in listed_values(text.encode(encoding))}


def test_a_number_that_a_spreadsheet_rounded_is_an_error():
    with pytest.raises(ValueError, match="line 2"):
        listed_values(b"Dana Okafor\n1.74039E+14")


@pytest.mark.parametrize(
    "stated", ["", "--template=ach_return.payout --field=amount=1250.00 --field=return_code=account_closed"]
)
def test_a_sender_that_says_less_can_have_its_category_opened(config, stated):
    config.write_text(f'{SETTINGS}says_less."{SENDER}" = ["last4", "return_code"]')
    done = add(*stated.split(), "--yes", raw=message(returned(account=None, code="account_closed")))
    assert done.exit_code == 0, done.output
    assert [line.template for line in wiring.gate_for(config, None).categories() if not line.refusal] == [Kind.PAYOUT]


@pytest.mark.parametrize(("text", "status"), [("Paid by Etcheverry.", 3), ("Paid for plumbing.", 0)])
def test_a_rare_word_of_a_listed_name_is_a_leak_by_itself(config, text, status):
    Path("fixtures").mkdir()
    Path("fixtures/notice.eml").write_bytes(message(text))
    Path("real.txt").write_text("Marisol Etcheverry Plumbing\n")
    assert run("check", "--list", "real.txt").exit_code == status
