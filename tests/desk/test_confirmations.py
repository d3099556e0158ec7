"""What a person is asked before a letter that is probably wrong, and which addresses are the desk's own."""

import pytest
from builders import returned
from harness import ADMIN, MERCHANT, REVIEWER

from noticedesk.core.cases.form_input import typed_greeting
from noticedesk.core.cases.people import Role
from noticedesk.core.cases.recipient import own_domains
from noticedesk.core.catalog import Field
from noticedesk.services.access import RejectedError
from noticedesk.services.people import members
from noticedesk.services.queries import case_detail
from noticedesk.services.review import actions, approving, editing
from noticedesk.services.review.confirmations import Confirmation, UnconfirmedError
from noticedesk.services.review.editing import Edit

RIVALS = returned("Amount: $401.00", amount="$410.00")
REQUEST = """The payment below is on hold for review. Please provide the invoice by November 20, 2026.

Merchant: Birch & Vale Plumbing
Amount: $3,400.00
"""
UNDATED = REQUEST.replace(" by November 20, 2026", "")


def asked(harness, address=MERCHANT, confirmed="", case=1):
    """The titles of the concerns. With none, the letter has been approved."""
    try:
        harness.do(approving.approve, address, Confirmation(confirmed), case=case)
    except UnconfirmedError as error:
        return [concern.title for concern in error.concerns]
    return []


@pytest.mark.parametrize(
    ("notice", "name", "text", "concerns"),
    [
        (RIVALS, "amount", "140.00", ["Amount: it was not found in the notice"]),
        (RIVALS, "amount", "15.00", ["Amount: the notice has it as something else"]),
        (RIVALS, "amount", "401", []),
        (returned(amount=None), "amount", "15", ["Amount: the notice has it as something else"]),
        (returned(amount=None), "amount", "760", ["Amount: it was not found in the notice"]),
        (returned("Memo: $760.00", amount=None), "amount", "760", ["Amount: it was not found in the notice"]),
        (returned(), "last4", "0024", ["Last four: it was not found in the notice"]),
        (returned(), "return_code", "R03", ["Return code: it was not found in the notice"]),
        (REQUEST, "respond_by", "2026-11-30", ["Respond by: it was not found in the notice"]),
        (UNDATED + "Stichtag: 2026-11-30\n", "respond_by", "2026-11-30", []),
        (REQUEST, "documents", "invoice,photos", ["Documents: it was not found in the notice"]),
    ],
)
def test_a_typed_value_is_asked_about_unless_the_notice_gives_it(harness, notice, name, text, concerns):
    harness.receive(notice)
    harness.do(editing.edit, Edit(values={Field(name): text}, source="The portal"))
    assert asked(harness) == concerns


def test_every_concern_must_be_confirmed_and_each_is_logged_without_its_value(harness, smtp):
    harness.receive(REQUEST)
    harness.do(editing.edit, Edit(values={Field.AMOUNT: "140"}, source="The portal"))
    harness.clock.advance(days=8)
    assert len(asked(harness, confirmed="deadline")) == 2
    assert harness.entries("confirmed") == []
    assert asked(harness, confirmed="deadline,typed_amount") == []
    harness.deliver()
    logged = harness.entries("confirmed")
    assert [(entry["actor"], entry["concern"]) for entry in logged] == [("rita", "typed_amount"), ("rita", "deadline")]
    assert ("140" in str(logged), len(smtp.letters)) == (False, 1)


def test_a_deadline_that_passes_while_the_letter_waits_stops_it(harness, smtp):
    harness.receive(REQUEST)
    harness.clock.advance(days=7)
    assert asked(harness) == []  # The day itself is in time.
    harness.deliver(days=2)
    assert (harness.case().hold, smtp.letters) == ("outdated", [])
    harness.do(actions.accept)
    assert asked(harness) == ["The deadline has passed"]


def test_a_deadlines_day_ends_at_the_desks_midnight(harness):
    harness.change(timezone="America/Chicago")
    harness.receive(REQUEST)
    harness.clock.advance(days=7, hours=12)  # 23:00 there, and the next day in UTC.
    assert asked(harness) == []
    harness.deliver(hours=2)
    assert harness.case().hold == "outdated"


def test_a_bounced_address_is_asked_about_in_any_case_until_a_letter_gets_through(harness, smtp):
    for amount in ("$10.00", "$20.00"):
        harness.receive(returned(amount=amount, account=f"XXXXXX00{amount[1:3]}").replace("Birch", f"B{amount[1:3]}"))
    harness.send()
    harness.receive(f"X-Failed-Recipients: {MERCHANT}\n\nSorry\n{smtp.letters[0]}".encode())
    assert asked(harness, MERCHANT.upper(), case=2) == ["This address has bounced"]
    harness.do(actions.accept)
    harness.send(to="office@birchvale.example")
    history = [event.description for event in case_detail.open_detail(harness.desk, REVIEWER, 1).history]
    assert f"received a bounce (to {MERCHANT})" in history
    assert "recorded the letter as sent (to office@birchvale.example)" in history
    assert asked(harness, confirmed="bounced", case=2) == []
    harness.deliver()
    assert asked(harness, case=harness.receive(returned(amount="$30.00").replace("Birch & Vale", "Oak"))) == []


@pytest.mark.parametrize(("reply", "concerns"), [("550 No such user", ["This address has bounced"]), ("451 Later", [])])
def test_only_a_refusal_counts_against_an_address(harness, smtp, reply, concerns):
    harness.receive()
    smtp.replies["RCPT"] = reply
    harness.send()
    harness.deliver(days=3)
    harness.do(actions.accept)
    assert asked(harness) == concerns


def test_a_letter_that_the_server_put_off_can_be_undone_from_the_page_that_approved_it(harness, smtp):
    harness.receive()
    harness.do(approving.approve, MERCHANT)
    seen, smtp.replies["RCPT"] = harness.seen(), "451 Later"
    harness.deliver()
    approving.undo(harness.desk, REVIEWER, seen)
    assert harness.states == ["ready"]


def test_the_desks_own_domain_and_its_users_are_refused_with_no_internal_domains(harness):
    harness.change(internal_domains=[])
    members.set_roles(harness.desk, ADMIN, "kim.lee@gmail.com", [Role.REVIEWER])
    harness.receive()
    for address in ("anyone@fieldstone.example", "kim@mail.fieldstone.example", "KimLee+x@gmail.com"):
        with pytest.raises(RejectedError, match="Type the merchant's"):
            harness.do(approving.approve, address)
    assert asked(harness, "birchvale@gmail.com") == []


@pytest.mark.parametrize("address", ["desk@gmail.com", "desk@yahoo.co.uk", "desk@fieldstone.onmicrosoft.com"])
def test_writing_from_a_mail_provider_does_not_bar_its_other_customers(address):
    assert own_domains(address) == []


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        *((typed, "Gwen") for typed in ("Gwen,", " Gwen ,, ", "Gwen.", "Gwen!", "Hi Gwen,", "Hello, Gwen:")),
        *((name, name) for name in ("Acme, Inc.", "Pat O’Neil Jr.", "J.R.", "Hilary", "Hi")),
        ("Acme Inc.,", "Acme Inc."),
    ],
)
def test_a_greeting_is_only_the_name(typed, name):
    assert typed_greeting(typed) == name
