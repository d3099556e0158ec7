"""A team's fourteen letters in one desk's folder, read by the real model, and the commands that check a folder."""

import json
import shutil
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import pytest
from builders import SENDER, SETTINGS, StandInModel, answer, customer_return, message, registry_from, returned
from harness import review
from typer.testing import CliRunner

from noticedesk import wiring
from noticedesk.cli.app import app
from noticedesk.models.language.prompt import prompt_for
from noticedesk.settings import SettingsError

FOLDER = Path(__file__).parent / "team_letters"
OWN_SETTINGS = f'{SETTINGS}templates = "templates"\nreturn_fee = "20.00"\nreturned_money = "next_payout"\n'
BELOW_ZERO = "This return has left the merchant with a negative balance."


def request(opening, amount="$3,400.00", day="November 30, 2026"):
    by = f" by {day}" if day else ""
    return f"{opening}\n\nMerchant: Birch & Vale Plumbing\nAmount: {amount}\n\nPlease send the invoice{by}.\n"


FIRST_REQUEST = "The payment below is on hold for review, and we need documents."
REMINDER = "Reminder: we have yet to receive the documents for the held payment below."
NOTICES = {
    "insufficient_funds": (customer_return("We will retry it on November 18."), "Next try: November 18, 2026"),
    "account_closed": (customer_return(code="R02"), "no longer open. Send your customer a new payment request"),
    "payment_stopped": (customer_return(code="R08"), "from your next payout"),
    "unauthorized": (customer_return(code="R10"), "Our fee: $20.00"),
    "negative_balance": (customer_return(BELOW_ZERO, code="R09").replace("1,250.00", "88.10"), "Amount: $88.10"),
    "returned_refund": (returned("Customer: Dana Okafor", entry="Refund to customer (credit)"), "ending in 0042"),
    "returned_payout": (returned(), "Your payout did not arrive"),
    "review_opened": (review("opened"), "$3,400.00 is on hold"),
    "documents_requested": (request(FIRST_REQUEST, "$92.00"), "  - the invoice"),
    "reminder": (request(REMINDER, "$510.00", "December 4, 2026"), "$510.00. They are due by December 4, 2026"),
    "released": (review("released"), "is released"),
    "declined": (review("declined"), "could not complete"),
    "payouts_paused": ("We have paused all payouts for Birch & Vale Plumbing while we review the account.", "paused"),
    "payouts_resumed": ("The review is complete, and payouts for Birch & Vale Plumbing have resumed.", "again"),
}


def run(*arguments, status=0):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output


def teach(body, template, **fields):
    Path("notice.eml").write_bytes(message(body))
    given = (f"--field={name}={value}" for name, value in fields.items())
    run("fixtures", "add", "notice.eml", "--template", template, *given, "--yes")


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("team")):
        shutil.copytree(FOLDER, "templates")
        Path("noticedesk.toml").write_text(OWN_SETTINGS)
        values = {"amount": "1250.00", "last4": "0042", "return_code": "R01"}
        teach(customer_return(), "insufficient_funds", **values)
        teach(customer_return(BELOW_ZERO), "ach_return.negative_balance", **values)
        teach(request(FIRST_REQUEST), "documents_requested", amount="3400.00", respond_by="2026-11-30")
        teach(request(REMINDER), "reminder", amount="3400.00", respond_by="2026-11-30")
        return wiring.gate_for(Path("noticedesk.toml").absolute(), None)


def drafted(gate, body):
    (result,) = gate.pipeline.draft(message(body))
    return result


@pytest.mark.parametrize("name", NOTICES)
def test_each_of_a_teams_fourteen_letters_has_a_template_of_its_own(gate, name):
    body, words = NOTICES[name]
    result = drafted(gate, body)
    assert (result.refusal, result.template) == (None, name)
    assert words in result.draft.body
    assert (result.tier == "sensitive") == (
        name in ("negative_balance", "reminder", "unauthorized", "declined", "payouts_paused")
    )


def test_an_own_kind_is_a_category_that_only_its_own_fixture_opens(gate):
    def is_open(fixtures):
        taught = gate.with_fixtures(fixtures)
        return [taught.closed(SENDER, name) is None for name in ("documents_requested", "reminder")]

    fixtures = gate.pipeline.profiles.fixtures
    assert is_open(fixtures) == [True, True]
    assert is_open([one for one in fixtures if not one.labels.items[0].own_kind]) == [True, False]
    assert is_open([one for one in fixtures if one.labels.items[0].own_kind]) == [False, True]


def test_a_language_model_may_pick_an_own_kind_and_cannot_open_it(gate):
    model = StandInModel(answer("reminder", amount="3400.00", respond_by="2026-11-30"), needs_second_reading=False)
    untaught = replace(gate, pipeline=replace(gate.pipeline, model=model)).with_fixtures([])
    result = drafted(untaught, request(FIRST_REQUEST))
    assert "- reminder: documents that were asked for have not come yet" in prompt_for(model.questions[0]).instructions
    assert (result.refusal, result.kind_name, result.tier) == (None, "review.reminder", "sensitive")
    assert untaught.applied(result).refusal.reason == "category_closed"


def test_an_own_kind_needs_all_that_it_requires(gate):
    result = drafted(gate, request(REMINDER, day=None))
    assert result.draft is None and "reminder" in (result.template, *result.candidates)


def test_an_own_kind_never_reaches_what_is_out_of_scope(gate):
    result = drafted(gate, request(f"{REMINDER} The cardholder has filed a chargeback."))
    assert (result.refusal.reason, result.template) == ("out_of_scope", None)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[review.reminder]", "[dispute.reminder]", "starts with ach_return. or review."),
        ("[review.reminder]", "[review.opened]", "a new one"),
        ('like = "review.documents_requested"', 'like = "ach_return.payout"', "like must be"),
        ('"last4", ', "", "required must have last4"),
        ('"respond_by"', '"return_code"', "required has return_code"),
        ("documents that were", "a chargeback's documents that were", "out of scope"),
        ('title = "Reminder', 'tier = "standard"\ntitle = "Reminder', "tier: unknown key"),
    ],
)
def test_an_own_kind_loosens_nothing(tmp_path, old, new, cause):
    with pytest.raises(SettingsError, match=rf"kinds\.toml: .*{cause}"):
        registry_from(tmp_path, {"kinds.toml": (FOLDER / "kinds.toml").read_text().replace(old, new)})


@pytest.fixture
def folder(config):
    config.write_text(OWN_SETTINGS)
    return Path(shutil.copytree(FOLDER, "templates"))


def change(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_check_lists_each_variant_and_preview_shows_it_with_sample_values(folder):
    assert all(name in run("templates", "check") for name in ("insufficient_funds", "R01, R09", "no general template"))
    shown = run("templates", "preview")
    assert shown.count("Subject: ") == 14 and "{{" not in shown
    shown = run("templates", "preview", "ach_return.customer_payment", "--code", "r08")
    assert shown.count("Subject: ") == 1 and "Our fee: $20.00" in shown and "return code R08" in shown
    assert "No template matches" in run("templates", "preview", "--language", "es", status=2)


@pytest.mark.parametrize("command", ["check", "preview"])
def test_every_fault_of_a_folder_is_named_at_once(folder, command):
    change(folder / "released.toml", "is released.", "is released, as its risk score fell. Call 212-555-0188.")
    change(folder / "declined.toml", 'id = "declined"', "id = declined")
    change(folder / "payment_stopped.toml", "R08", "R02")
    change(folder / "unauthorized.toml", 'fee = "fee"', 'fee = "money"')
    said = run("templates", command, status=2)
    assert all(words in said for words in ("G16", "G15", "not valid TOML", "it ties with", "Switched off"))


def test_the_printed_phrasebook_loads_as_a_desks_own(config):
    config.write_text(f'{SETTINGS}templates = "templates"\n')
    run("templates", "copy", "templates")
    for language in ("en", "es"):
        Path(f"templates/phrasebook.{language}.toml").write_text(run("templates", "phrasebook", language), "utf-8")
    assert "They all load" in run("templates", "check")


@pytest.mark.parametrize(("language", "template"), [("es", "ach_return.payout.es"), ("fr", "ach_return.payout")])
def test_a_draft_is_wholly_in_one_language(config, language, template):
    Path("notice.eml").write_bytes(message(returned()))
    line = json.loads(run("draft", "notice.eml", "--json", "--language", language))
    assert (line["kind"], line["template"]) == ("ach_return.payout", template)
    assert ("la cuenta está cerrada" in line["body"]) != ("the account has been closed" in line["body"])
    assert any("No template in French" in remark for remark in line["remarks"]) == (language == "fr")
