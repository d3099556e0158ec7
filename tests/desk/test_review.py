"""What people may and may not do with a case."""

from dataclasses import replace

import pytest
from builders import FROM, SENDER, StandInModel, answer, customer_return, message, returned
from harness import ADMIN, AUDITOR, MERCHANT, REVIEWER, SUPERVISOR, person, real_pipeline, review

from noticedesk.core.cases.people import Role
from noticedesk.core.cases.segments import Part, segments_of
from noticedesk.core.cases.states import MOVES, State
from noticedesk.core.catalog import Field, Kind
from noticedesk.core.letters.registry import Registry
from noticedesk.core.proposers.answer import ModelUnavailableError
from noticedesk.ports import UnreachableError
from noticedesk.services.access import ForbiddenError, RejectedError, StaleError
from noticedesk.services.incoming import intake
from noticedesk.services.operations import retention, scheduler
from noticedesk.services.review import actions, approving, editing
from noticedesk.services.review.editing import Edit

CHARGEBACK = "A chargeback of $90.00 was filed on the Visa card ending in 4242."
NEWSLETTER = "Join our webinar next week to learn about new dashboard features."


def rejected(harness, action, *arguments, saying, **options):
    before = harness.case().revision, len(harness.entries())
    with pytest.raises(RejectedError, match=saying) as raised:
        harness.do(action, *arguments, **options)
    assert (harness.case().revision, len(harness.entries())) == before
    return raised.value


def test_only_an_approval_leads_to_sending_and_only_ready_to_an_approval():
    def before(state):
        return {source for source, targets in MOVES.items() if state in targets}

    assert MOVES.keys() == set(State)
    assert before(State.SENDING) == {State.APPROVED}
    assert before(State.APPROVED) == {State.READY, State.SENDING}
    assert before(State.SENT) == {State.SENDING, State.UNKNOWN}
    assert MOVES[State.UNKNOWN] == {State.SENT, State.NEEDS_PERSON}
    assert MOVES[State.REFUSED] == {State.RECEIVED, State.CLOSED}


def test_every_message_and_every_row_is_a_case(harness):
    rows = "Merchant,Type,Account,Amount,Return code\n"
    rows += "Birch Plumbing,Payout,XXXX0042,10.00,R02\nVale Roofing,Payout,XXXX0077,20.00,R03\n"
    harness.receive(message("These ACH payouts were returned today.", csv=rows))
    for body in (CHARGEBACK, NEWSLETTER, returned(amount=None)):
        harness.receive(body)
    assert [(view.case.notice_id, view.case.state, view.reason) for view in harness.views] == [
        (1, "ready", None),
        (1, "ready", None),
        (2, "refused", "out_of_scope"),
        (3, "refused", "not_a_notice"),
        (4, "needs_person", "missing_field"),
    ]


def test_the_values_that_the_model_got_wrong_are_kept_for_the_reviewer(harness):
    harness.use(model=StandInModel(answer(amount="15.00")))
    harness.receive()
    assert [(entry.field, entry.value) for entry in harness.view().evidence.discarded] == [("amount", "15.00")]
    assert {found.value for found in harness.view().evidence.other_amounts} == {"15.00", "8400.10"}
    assert (harness.view().fields["amount"], harness.view().version.letter) == ("1250.00", None)


@pytest.mark.parametrize("headers", [{}, {"headers": (FROM,)}])
def test_what_is_out_of_scope_can_only_be_handed_on(harness, headers):
    harness.receive(CHARGEBACK, **headers)
    rejected(harness, actions.vouch, "I called them", by=SUPERVISOR, saying="would change nothing")
    rejected(harness, actions.mark_as_notice, by=SUPERVISOR, saying="was not refused as “Not a notice”")
    for action, *arguments in [
        (actions.step_in,),
        (actions.hand_back, "amount"),
        (editing.edit, Edit("review.opened")),
        (approving.approve, MERCHANT),
    ]:
        rejected(harness, action, *arguments, by=SUPERVISOR, saying="a case that is refused")
    rejected(harness, actions.close, " ", saying="who it was handed to")
    harness.do(actions.close, "Handed to disputes")
    harness.do(actions.reopen)
    assert harness.states == ["refused"]


def test_no_letter_comes_of_untrusted_mail_until_a_supervisor_vouches(harness):
    harness.receive(headers=(FROM,))
    rejected(harness, editing.edit, Edit("ach_return.payout"), saying="refused")
    rejected(harness, actions.mark_as_notice, saying="not refused as")
    rejected(harness, actions.vouch, "Looks fine", saying="supervisor")
    harness.do(actions.vouch, "Called the processor", by=SUPERVISOR)
    rejected(harness, actions.step_in, saying="not been checked")
    harness.draft()
    assert harness.states == ["ready"]
    assert harness.entries("vouched") == [{"actor": "sam", "case": 1, "notice": 1, "comment": "Called the processor"}]


def test_mail_that_claims_a_listed_sender_waits_for_a_supervisor_and_other_mail_is_kept_apart(harness):
    harness.change(retention_days=1)
    raw = message(returned(), headers=(FROM,))
    harness.receive(raw)
    harness.receive(headers=("From: anyone@elsewhere.example",))
    assert [view.case.lane for view in harness.views] == ["supervisor", "refused"]
    harness.clock.advance(days=2)
    assert retention.purge(harness.desk) == 1
    assert intake.import_message(harness.desk, SUPERVISOR, raw, "saved.eml", "Priya Nair") == (1, False)
    harness.draft()
    assert harness.states == ["ready", "refused"]


def test_a_person_may_say_that_it_is_a_notice(harness):
    harness.receive(NEWSLETTER)
    harness.do(actions.mark_as_notice)
    harness.draft()
    harness.do(editing.edit, Edit("review.opened", {Field.AMOUNT: "$90"}, "The processor's portal"))
    assert harness.states == ["ready"]
    assert "$90.00" in harness.view().version.letter.subject


REFUSED_RECIPIENTS = {
    "Type the merchant's email address": [""],
    "must have an @-sign": ["owner"],
    "Internationalized characters": ["öwner@birchvale.example"],
    "IP address": ["owner@[127.0.0.1]"],
    "exactly one address": [
        "a@birchvale.example, b@birchvale.example",
        "a@birchvale.example b@birchvale.example",
        "Owner <owner@birchvale.example>",
        "owner@birchvale.example\r\nBcc: x@elsewhere.example",
    ],
    "characters that are not allowed": [
        "owner@birchvale.example\n",
        "=?utf-8?q?a=0AX-T=3A_1?=@birchvale.example",
        "x%northgatepay.example@birchvale.example",
    ],
    "internal or the processor's": [
        "returns@northgatepay.example",
        "Anyone@NorthgatePay.Example",
        "risk@help.northgatepay.example",
        "risk@ｎorthgatepay.example",
        "kim@ops.fieldstone.example",
    ],
    "one of our own addresses": ["letters+x@fieldstone.example"],
    "as the payer's": ["d.okafor@mail.example", "D.Okafor+tag@mail.example"],
}


def test_the_recipient_is_one_address_and_none_that_is_off_limits(harness):
    harness.receive(customer_return("Customer email: d.okafor@mail.example"))
    for saying, addresses in REFUSED_RECIPIENTS.items():
        for typed in addresses:
            assert rejected(harness, approving.approve, typed, saying=saying).field == "recipient"


@pytest.mark.parametrize(
    ("lines", "payers"),
    [
        (["Email: d77@mail.example"], ["d77@mail.example"]),
        (["The customer can be reached at d77@mail.example."], ["d77@mail.example"]),
        (["Merchant email: owner@birchvale.example"], []),
        (["Merchant email: dana@birchvale.example"], []),
        (["", "Please notify owner@birchvale.example of this."], []),
        (
            ["Ask the merchant (owner@birchvale.example) to call their customer (d77@mail.example)."],
            ["d77@mail.example"],
        ),
        (["Merchant contact: owner@birchvale.example", "Receipt sent to okafor@mail.example"], ["okafor@mail.example"]),
    ],
)
def test_the_payers_address_is_told_from_the_merchants(harness, lines, payers):
    harness.receive(customer_return(*lines))
    assert list(harness.view().evidence.payer_addresses) == payers


def test_a_domain_in_another_script_is_sent_as_ascii(harness, smtp):
    harness.receive()
    harness.send(to=" owner@bücher.example ")
    assert smtp.envelopes[0].rcpt_tos == ["owner@xn--bcher-kva.example"]


@pytest.mark.parametrize("outsider", [AUDITOR, ADMIN, person("olga", *Role, desk="other")])
def test_roles_are_checked_in_the_services(harness, outsider):
    harness.receive()
    for action, argument in [(approving.approve, MERCHANT), (editing.edit, Edit(note="Hi")), (actions.close, "No")]:
        with pytest.raises(ForbiddenError):
            harness.do(action, argument, by=outsider)


def test_an_approval_of_what_is_no_longer_there_is_stale(harness):
    harness.receive()
    seen = harness.seen()
    harness.do(editing.edit, Edit(note="Call us any time."), by=SUPERVISOR)
    with pytest.raises(StaleError):
        approving.approve(harness.desk, REVIEWER, seen, MERCHANT)


def test_a_change_voids_the_approval(harness, smtp):
    harness.receive()
    harness.do(approving.approve, MERCHANT)
    harness.do(editing.edit, Edit(greeting="Pat"))
    harness.deliver()
    assert (harness.states, harness.case().approval_id, smtp.letters) == (["ready"], None, [])


def test_a_reworded_template_must_be_read_again_and_old_versions_keep_theirs(harness, registry):
    harness.receive()
    old = registry[Kind.PAYOUT]
    harness.use(registry=Registry((replace(old, body=old.body.replace("We are sorry", "We apologise")),)))
    with pytest.raises(StaleError):
        harness.do(approving.approve, MERCHANT)
    assert (harness.case().state, harness.case().hold, harness.case().version) == ("needs_person", "changed", 2)
    assert "We apologise" in harness.view().version.letter.body


def test_a_sensitive_letter_waits_for_a_supervisor_after_every_change(harness):
    harness.receive(customer_return(code="R10"))
    rejected(harness, approving.approve, MERCHANT, saying="needs supervisor")
    rejected(harness, actions.release, saying="supervisor")
    harness.do(actions.release, by=SUPERVISOR)
    assert harness.states == ["ready"]
    harness.do(editing.edit, Edit(greeting="Pat"))
    assert harness.states == ["needs_supervisor"]


def test_another_template_or_code_does_not_get_round_the_supervisor(harness):
    harness.receive(customer_return(code="R10"))
    harness.do(editing.edit, Edit("ach_return.customer_payment", {Field.RETURN_CODE: "r01"}, "The portal"))
    assert (harness.case().state, harness.case().tier) == ("needs_supervisor", "sensitive")


def test_a_desk_may_require_a_second_person(harness):
    harness.change(second_person=True)
    harness.receive(review("declined"))
    harness.do(actions.release, by=SUPERVISOR)
    rejected(harness, approving.approve, MERCHANT, by=SUPERVISOR, saying="someone else")
    harness.send()
    assert harness.states == ["sent"]


def test_a_hole_is_filled_with_a_typed_value_and_its_source(harness):
    harness.receive(returned(amount=None))
    assert rejected(harness, editing.edit, Edit(values={Field.AMOUNT: "12.50"}), saying="where").field == "source"
    harness.do(editing.edit, Edit(values={Field.AMOUNT: "$1,284.50", Field.LAST4: "0042"}, source="The portal"))
    facts = harness.view().version.facts
    assert harness.states == ["ready"]
    assert (facts["amount"].value, facts["amount"].by, facts["amount"].source) == ("1284.50", "rita", "The portal")
    assert facts["last4"].origin == "notice"


@pytest.mark.parametrize(
    ("name", "texts", "saying"),
    [
        ("amount", ("12.5", "1,28.00", "-5.00", "0", "1e3", "١٢", "12.50 or so"), "the amount in dollars"),
        ("last4", ("042", "123456789", "ABCD"), "exactly the last four"),
        ("return_code", ("R99", "C01", "01", "R01 NSF"), "a return code that a merchant can be told of"),
        ("return_code", ("R10",), "cannot occur in that kind of letter"),
    ],
)
def test_a_typed_value_must_be_of_its_type_and_fit_the_letter(harness, name, texts, saying):
    harness.receive()
    for text in texts:
        change = Edit(values={Field(name): text}, source="The portal")
        assert rejected(harness, editing.edit, change, saying=saying).field == name


def test_a_greeting_and_a_note_are_marked_as_a_persons(harness):
    harness.receive()
    before = harness.view().version.letter.body
    harness.do(editing.edit, Edit(greeting="Pat O’Neil", note="I will call\r\n\r\nyou on Monday."))
    version = harness.view().version
    assert version.letter.body == before.replace("Hello,", "Hello Pat O’Neil,").replace(
        "The Fieldstone team", "I will call you on Monday.\n\nThe Fieldstone team"
    )
    own = [(segment.part, segment.text.strip()) for segment in segments_of(version)[1] if segment.part is Part.NOTE]
    assert (own, version.note.by, harness.states) == ([("note", "I will call you on Monday.")], "rita", ["ready"])


def test_added_text_is_short_and_plain(harness):
    harness.receive()
    rejected(harness, editing.edit, Edit(greeting="x" * 61), saying="only a name, of up to 60 letters")
    rejected(harness, editing.edit, Edit(greeting="Pat: see <b>"), saying="only a name")
    rejected(harness, editing.edit, Edit(note="x " * 300), saying="Keep it to 500 characters; this has 599")
    rejected(harness, editing.edit, Edit(note="a\x00b"), saying="control characters")


@pytest.mark.parametrize("change", [Edit(greeting="Dana Okafor"), Edit(note="Please talk to Ms. Okafor.")])
def test_added_text_is_scanned_against_the_notices_own_denylist(harness, change):
    harness.receive(customer_return())
    tried = editing.try_text(harness.desk, REVIEWER, 1, change.greeting or "", change.note or "")
    harness.do(editing.edit, change)
    assert (harness.case().state, harness.case().reason) == ("needs_person", "guard")
    assert [finding.rule for finding in tried] == [hit["rule"] for hit in harness.entries("guard_hit")] == ["G03"]


def test_a_false_alarm_is_waived_with_a_logged_reason_and_for_that_letter_only(harness):
    harness.receive()
    harness.do(editing.edit, Edit(note="This was for job 7731905."))
    rejected(harness, editing.waive, "", saying="Say why")
    harness.do(editing.waive, "Their own job number")
    assert harness.states == ["ready"]
    assert [(entry["actor"], entry["comment"]) for entry in harness.entries("override")] == [
        ("rita", "Their own job number")
    ]
    harness.do(editing.edit, Edit(greeting="Pat"))
    assert harness.states == ["needs_person"]


@pytest.mark.parametrize(
    "note",
    [
        "Please reply with your new routing and account number.",
        "Send your bank details to https://collect.example/a/very/long/path/that/outweighs/the/request/itself",
    ],
)
def test_a_request_for_bank_details_is_never_waived(harness, note):
    harness.receive()
    harness.do(editing.edit, Edit(note=note))
    rejected(harness, editing.waive, "It is fine", by=SUPERVISOR, saying="G17 cannot be overridden")


def test_an_outage_of_the_model_loses_nothing(harness):
    harness.use(model=StandInModel(ModelUnavailableError("It is away.")))
    for _ in range(7):
        with pytest.raises(UnreachableError):
            harness.receive() if not harness.views else harness.draft()
    assert (harness.states, harness.view().reason) == (["received"], "model_unavailable")
    harness.use(model=real_pipeline().model)
    harness.draft()
    assert harness.states == ["ready"]


def test_a_notice_that_the_model_chokes_on_delays_no_new_one(harness):
    harness.use(model=StandInModel(ModelUnavailableError("It is away.")))
    with pytest.raises(UnreachableError):
        harness.receive()
    jobs = scheduler.jobs_of(harness.desk)
    assert jobs["draft"].run(harness.desk) == 0
    harness.use(model=real_pipeline().model)
    assert jobs["draft again"].run(harness.desk) == 1


def test_a_sender_that_says_less_gets_a_letter_with_no_code_and_no_digits(harness, smtp):
    says_less = {SENDER: frozenset({Field.LAST4, Field.RETURN_CODE})}
    harness.use(trust=replace(real_pipeline().trust, says_less=says_less))
    harness.receive(returned(account=None, code="account_closed"))
    harness.do(editing.edit, Edit(values={Field.LAST4: "", Field.RETURN_CODE: "account_closed"}, note="Call us."))
    harness.send()
    body = smtp.letters[0].get_content()
    assert "ending in" not in body and "the account has been closed." in body and "R02" not in body


def test_automation_leaves_a_case_alone_once_a_person_steps_in(harness):
    harness.use(model=StandInModel(ModelUnavailableError("It is away.")))
    with pytest.raises(UnreachableError):
        harness.receive()
    harness.do(actions.step_in)
    harness.use(model=real_pipeline().model)
    assert (harness.draft(), harness.states, harness.view().version.letter) == (0, ["needs_person"], None)
    rejected(harness, actions.hand_back, "amount", by=person("ray", Role.REVIEWER), saying="rita has this case")


def test_what_is_handed_back_returns_held_for_a_look(harness):
    harness.use(model=StandInModel(answer(amount="15.00")))
    harness.receive()
    harness.do(editing.edit, Edit("ach_return.payout", {Field.AMOUNT: ""}, greeting="Pat"))
    harness.do(actions.hand_back, "amount")
    harness.use(model=real_pipeline().model)
    harness.draft()
    assert (harness.case().state, harness.case().hold) == ("needs_person", "redrafted")
    assert harness.view().version.letter.body.startswith("Hello Pat,\n\nA payout that we sent you")
    harness.do(actions.accept)
    assert harness.states == ["ready"]


def test_a_reopened_case_needs_its_release_again(harness):
    harness.receive(review("declined"))
    harness.do(actions.release, by=SUPERVISOR)
    harness.do(actions.close, "Told them by phone")
    harness.do(actions.reopen)
    harness.do(actions.accept)
    assert harness.states == ["needs_supervisor"]
