"""Returned refunds, and payouts that are paused or resumed, from the choice of the letter to its sending."""

import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest
from builders import DESK, VALUES, StandInModel, customer_return, message, registry_from, returned
from harness import MERCHANT, REVIEWER, SUPERVISOR
from typer.testing import CliRunner

from noticedesk import bundled, wiring
from noticedesk.adapters.folders import fixtures_in
from noticedesk.adapters.records import RecordSource
from noticedesk.cli.app import app
from noticedesk.core.catalog import ACCOUNT_REVIEWS, Field, Kind
from noticedesk.core.notice import Span
from noticedesk.core.proposers.answer import ModelUnavailableError
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.return_codes import kinds_for
from noticedesk.core.values import ReturnCode
from noticedesk.ports import PostResult, UnreachableError
from noticedesk.services.access import RejectedError
from noticedesk.services.outgoing import alerts
from noticedesk.services.queries.json_lines import case_line
from noticedesk.services.review import actions, approving, editing
from noticedesk.services.review.confirmations import Confirmation, UnconfirmedError
from noticedesk.services.review.editing import Edit
from noticedesk.settings import SettingsError
from noticedesk.settings.desk import RecordSettings

PAUSED, RESUMED = Kind.PAYOUTS_PAUSED, Kind.PAYOUTS_RESUMED
BIRCH = "Birch & Vale Plumbing"


def about(merchant=BIRCH, *more):
    lines = [f"Merchant: {merchant}"] if merchant else []
    return "\n".join(["The state of this account has changed.", "", *lines, *more, ""])


def undecided(result, offering):
    cells = [cell for cell in result.item.cells if cell.label == "Merchant"]
    return replace(
        result,
        refusal=Refusal(Reason.UNSURE, "A person must choose."),
        kind=None,
        template=None,
        draft=None,
        candidates=offering,
        merchant=Span(cells[0], 0, len(cells[0].text)) if cells else None,
    )


def held(harness, body, offering=()):
    """A case that waits for its letter to be chosen, whatever the pipeline would have made of the notice."""
    desk = harness.desk
    real = desk.pipeline()

    class Undecided(type(real)):
        def draft(self, raw, **options):
            return [undecided(result, offering) for result in real.draft(raw, **options)]

    harness.desk = replace(desk, gate=lambda: replace(desk.gate(), pipeline=Undecided(**vars(real))))
    case = harness.receive(body)
    harness.desk = desk
    return case


def choose(harness, kind, body=None, **values):
    case = held(harness, body or about())
    change = Edit(kind, {Field(name): value for name, value in values.items()}, source="The portal")
    harness.do(editing.edit, change, case=case)
    return harness.view(case)


def holds(harness):
    return [view.case.hold for view in harness.views]


def use_ledger(harness, tmp_path, *rows):
    path = tmp_path / "ledger.csv"
    path.write_text("\n".join(["merchant,merchant id,email,contact name,do not contact,amount,last4,type", *rows]))
    harness.desk = replace(harness.desk, records=RecordSource(RecordSettings(file=path)))


def test_a_refunds_letter_gives_the_next_step_for_a_refund(harness, smtp):
    choose(harness, Kind.REFUND, returned(), **VALUES)
    harness.send()
    body = " ".join(smtp.letters[0].get_content().split())
    assert "Amount: $1,250.00 Customer's account: ending in 0042" in body
    assert "another way to refund them" in body


def test_a_refund_takes_only_the_codes_of_a_credit(harness):
    assert kinds_for(ReturnCode("R23")) == {Kind.PAYOUT, Kind.REFUND}
    with pytest.raises(RejectedError, match="cannot occur"):
        choose(harness, Kind.REFUND, returned(code="R01"), **VALUES | {"return_code": "R01"})


@pytest.mark.parametrize("other", [returned(), customer_return(code="R02")], ids=["payout", "customer's payment"])
def test_a_refund_is_not_taken_for_another_return_with_its_values(harness, other):
    choose(harness, Kind.REFUND, returned(), **VALUES)
    harness.receive(other)
    assert (harness.states, holds(harness)) == (["ready", "ready"], [None, None])


@pytest.mark.parametrize(("recorded", "state"), [("Refund", "ready"), ("payout", "needs_person")])
def test_the_ledger_tells_a_refund_from_a_payout(harness, tmp_path, recorded, state):
    use_ledger(harness, tmp_path, f"{BIRCH},,{MERCHANT},,no,1250.00,0042,{recorded}")
    assert choose(harness, Kind.REFUND, returned(), **VALUES).case.state == state


def test_a_pause_is_sent_only_after_a_supervisor_releases_it(harness, smtp):
    view = choose(harness, PAUSED, respond_by="2026-11-30")
    assert (view.case.state, str(view.case.due_on)) == ("needs_supervisor", "2026-11-30")
    harness.do(actions.release, by=SUPERVISOR)
    harness.do(approving.approve, MERCHANT, Confirmation("typed_respond_by"))
    harness.deliver()
    assert "Please reply by November 30, 2026." in smtp.letters[0].get_content()
    (sent,) = (row for row in harness.exported() if row["event"] == "sent")
    assert (sent["template"], sent["amount"], sent["recipient"]) == (PAUSED, "", MERCHANT)


def test_a_resumption_needs_no_value_and_no_supervisor(harness):
    line = case_line(choose(harness, RESUMED))
    assert (line["state"], line["kind"], line["fields"]) == ("ready", RESUMED, {"merchant_name": BIRCH})


def test_an_alert_of_a_pause_names_only_the_merchant_and_the_letter(harness):
    posts = []
    harness.desk = replace(harness.desk, notifier=SimpleNamespace(post=lambda text: posts.append(text) or PostResult()))
    choose(harness, PAUSED, about(BIRCH, "Reason: velocity spike"))
    alerts.send_alerts(harness.desk)
    assert posts == [f"{BIRCH} · {PAUSED} · sensitive · needs_supervisor"]


def test_a_pause_drops_a_payments_values_and_another_letter_gets_them_back(harness):
    assert choose(harness, PAUSED, returned()).version.facts == {}
    harness.do(editing.edit, Edit(Kind.PAYOUT))
    assert harness.view().fields == VALUES | {"merchant_name": BIRCH}


@pytest.mark.parametrize("note", ["It was paused for suspected fraud.", "See https://help.fieldstone.example/"])
def test_a_note_on_a_pause_may_give_neither_its_reason_nor_a_link(harness, note):
    choose(harness, PAUSED)
    harness.do(editing.edit, Edit(note=note))
    assert harness.case().reason is Reason.GUARD


@pytest.mark.parametrize(
    ("first", "second", "state"), [(PAUSED, RESUMED, "ready"), (RESUMED, PAUSED, "needs_supervisor")]
)
def test_a_pause_and_a_resumption_each_overtake_the_other(harness, first, second, state):
    choose(harness, first)
    choose(harness, second, about("BIRCH & VALE PLUMBING LLC"))
    assert (harness.states, holds(harness)) == (["needs_person", state], ["superseded", None])
    assert "merchant's payouts" in harness.view().explanation


@pytest.mark.parametrize(
    ("later", "hold"),
    [
        (about("Marlow Roofing", "Account ID: acct_8Kq2LmXw91Zc"), None),
        (about(None, "Account ID: acct_4Tz7RbNy52Qd"), None),
        (about(None, "Account ID: acct_8Kq2LmXw91Zc"), "superseded"),
        (about(None), "superseded"),
    ],
    ids=["another name", "another id", "the same id", "no name and no id"],
)
def test_a_resumption_overtakes_only_a_pause_that_may_be_its_merchants(harness, later, hold):
    choose(harness, PAUSED, about(BIRCH, "Account ID: acct_8Kq2LmXw91Zc"))
    choose(harness, RESUMED, later)
    assert holds(harness) == [hold, None]


def test_a_second_pause_is_held_as_a_possible_duplicate(harness):
    choose(harness, PAUSED)
    choose(harness, PAUSED)
    assert holds(harness) == [None, "possible_duplicate"]


def test_a_pause_is_withdrawn_as_soon_as_a_later_notice_may_be_its_resumption(harness):
    choose(harness, PAUSED)
    held(harness, about(), offering=(RESUMED,))
    assert harness.case().hold == "superseded"


def test_a_pause_and_a_payment_of_its_merchant_leave_each_other_alone(harness):
    choose(harness, PAUSED, about(BIRCH, "Case: CS-4471902"))
    harness.receive(returned("Case: CS-4471902"))
    assert holds(harness) == [None, None]


@pytest.mark.parametrize(("merchant", "state"), [(BIRCH, "approved"), ("Marlow Roofing", "sent")])
def test_a_resumption_waits_for_an_unread_notice_about_its_merchant(harness, smtp, merchant, state):
    choose(harness, RESUMED)
    harness.use(model=StandInModel(ModelUnavailableError("It is out.")))
    with pytest.raises(UnreachableError):
        harness.receive(about(merchant))
    harness.send()
    assert harness.states[0] == state


@pytest.mark.parametrize(
    ("body", "greeting"),
    [
        (about(), "Hello,"),
        (about(BIRCH, "Account ID: acct_8Kq2LmXw91Zc"), "Hello Pat,"),
        (about("Marlow Roofing"), "Hello Jo,"),
    ],
    ids=["two of that name", "told apart by an id", "one of that name"],
)
def test_with_no_amount_the_ledger_matches_the_merchant(harness, tmp_path, body, greeting):
    rows = [f"{BIRCH},acct_8Kq2LmXw91Zc,,Pat", f"{BIRCH},acct_4Tz7RbNy52Qd,,Lee", "Marlow Roofing,,,Jo"]
    use_ledger(harness, tmp_path, *rows)
    version = choose(harness, RESUMED, body).version
    assert version.letter.body.startswith(greeting)
    assert [claim.standing for claim in version.check.claims] == ["absent" if greeting == "Hello," else "matches"]


@pytest.mark.parametrize(
    ("address", "standing"), [("new@birchvale.example", "absent"), ("jo@marlow.example", "contradicts")]
)
def test_a_pause_goes_to_an_unknown_address_only_when_that_is_confirmed(harness, tmp_path, address, standing):
    use_ledger(harness, tmp_path, f"{BIRCH},,{MERCHANT}", "Marlow Roofing,,jo@marlow.example")
    choose(harness, PAUSED)
    harness.do(actions.release, by=SUPERVISOR)
    assert "has this address for this merchant" in approving.try_recipient(harness.desk, REVIEWER, 1, MERCHANT)
    with pytest.raises(UnconfirmedError):
        harness.do(approving.approve, address)
    harness.do(approving.approve, address, Confirmation(standing, "I rang them."))
    assert harness.states == ["approved"]


@pytest.mark.parametrize("blank", ["money", "last_four", "return_reason", "payment_date", "invoice"])
def test_a_pauses_template_can_show_no_value_of_a_payment(blank, tmp_path):
    text = (bundled.TEMPLATES / f"{PAUSED}.toml").read_text().replace('"day"', f'"{blank}"')
    with pytest.raises(SettingsError, match="cannot be sure of"):
        registry_from(tmp_path, {"paused.toml": text})


def test_a_templates_folder_without_these_kinds_loads_and_does_not_offer_them(harness, tmp_path):
    folder = tmp_path / "templates"
    assert CliRunner().invoke(app, ["templates", "copy", str(folder)]).exit_code == 0
    for kind in (Kind.REFUND, *ACCOUNT_REVIEWS):
        (folder / f"{kind}.toml").unlink()
    harness.use(registry=wiring.registry_for(DESK.model_copy(update={"templates": folder})))
    harness.receive(returned())
    assert harness.states == ["ready"]
    with pytest.raises(RejectedError, match="one of the desk's templates"):
        harness.do(editing.edit, Edit(PAUSED))


def test_the_kind_is_given_whatever_the_templates_id(config):
    folder = shutil.copytree(bundled.TEMPLATES, config.with_name("templates"))
    payout = folder / f"{Kind.PAYOUT}.toml"
    payout.write_text(payout.read_text().replace(f'id = "{Kind.PAYOUT}"', 'id = "our.payout"'))
    config.write_text(f'{config.read_text()}templates = "templates"\n')
    config.with_name("notice.eml").write_bytes(message(returned()))
    line = json.loads(CliRunner().invoke(app, ["draft", "--json", "notice.eml"]).stdout)
    assert (line["kind"], line["template"]) == (Kind.PAYOUT, "our.payout")


@pytest.mark.parametrize(
    ("kind", "body", "fields"),
    [
        (Kind.REFUND, returned(), VALUES),
        (PAUSED, about(BIRCH, "Reply by: November 30, 2026"), {"respond_by": "2026-11-30"}),
        (RESUMED, about(), {}),
    ],
    ids=["refund", "pause", "resumption"],
)
def test_a_fixture_can_be_added_for_each(config, kind, body, fields):
    config.with_name("notice.eml").write_bytes(message(body))
    stated = [f"--field={name}={value}" for name, value in fields.items()]
    done = CliRunner().invoke(app, ["fixtures", "add", "notice.eml", "--template", kind, *stated, "--yes"])
    assert done.exit_code == 0, done.output
    (fixture,) = fixtures_in(config.with_name("fixtures"))
    (answer,) = fixture.labels.items
    assert (answer.template, answer.fields.keys(), b"Birch" in fixture.message) == (kind, fields.keys(), False)
