"""A later message holds an earlier letter unless it is plainly about another payment."""

import pytest
from builders import FROM, STAMP, customer_return, message, returned
from harness import MERCHANT, review, unique
from sqlalchemy import select

from noticedesk.core.cases.name_matching import is_named, name_keys, text_keys
from noticedesk.core.catalog import Field, Kind
from noticedesk.core.letter import Correction
from noticedesk.services.access import RejectedError
from noticedesk.services.review import actions, approving, correcting, editing
from noticedesk.store.tables import Link

FIRST_ID = "<first@northgatepay.example>"
IN_THREAD = (STAMP, FROM, f"In-Reply-To: {FIRST_ID}")
ID, OTHER_ID = "Payment ID: pay_8Kq2LmXw91Zc", "Payment ID: pay_4Tz7RbNy52Qd"
CORRECTION = "Correction: this notice replaces our earlier one."


def first(harness, body, **envelope):
    harness.receive(f"Message-ID: {FIRST_ID}\n".encode() + message(body, **envelope))


def holds(harness):
    return [view.case.hold for view in harness.views]


def report(*rows, cover="These ACH payments were returned today.", **envelope):
    lines = [f"{merchant},Customer payment,{payer},XXXX{last4},{amount},R01" for merchant, payer, last4, amount in rows]
    return unique(cover, csv="\n".join(["Merchant,Type,Payer,Account,Amount,Return code", *lines]), **envelope)


SUBSCRIBERS = [
    ("Inkwell Yoga", payer, last4, "149.00")
    for payer, last4 in (("Dana Okafor", "1126"), ("Lee Marsh", "5840"), ("Noor Haddad", "7731"))
]


@pytest.mark.parametrize(
    ("name", "text", "named"),
    [
        ("Cedar Point Marine LLC", "about cedar point marine's payout", True),
        ("Cedar Point Marine", "Cedar Point is fine after all.", True),
        ("Cedar Point Marine", "OUR NOTICE FOR CEDAR POINT SHOULD NOT HAVE GONE", True),
        ("Cedar Point Marine", "Before you write to Cedar, wait.", True),
        ("Birch & Vale Plumbing", "BIRCH AND VALE PLBG", True),
        ("Núñez Tile", "Nunez was paid.", True),
        ("The Law Office of Quillfeather", "We spoke to Quillfeather.", True),
        ("First Street Deli", "re: first street deli", True),
        ("Cedar Point Marine", "A note on Cedar Point Dental.", False),
        ("Birch & Vale Plumbing", "It concerns Birch & Hollis.", False),
        ("First Street Deli", "First, the good news.", False),
        ("Summit", "Join our summit.", False),
        ("Fieldstone Masonry", "Hello Fieldstone,", False),
        ("Store 12", "It concerns Store 120.", False),
    ],
)
def test_a_name_is_known_as_people_write_it_and_the_index_finds_it(name, text, named):
    assert is_named(name, text, ["fieldstone"]) is named
    assert not named or name_keys(name) & text_keys(text)


@pytest.mark.parametrize(
    ("body", "envelope"),
    [
        ("Zut alors.", {"headers": IN_THREAD}),
        ("Zut alors.", {"subject": "RE: [EXT] A payment came back"}),
        ("A word about Birch & Vale.", {}),
        ("A word about Dana Okafor.", {}),
        ("A word about pay_8Kq2LmXw91Zc.", {}),
        ("A word about the account ending in 0042.", {}),
        ("A word about the $1,250.00.", {}),
        ("Please disregard our last notice.", {}),
        ("Zut alors.\n\n" + "".join(f"> {line}\n" for line in customer_return(ID).splitlines()), {}),
        (customer_return().replace("1,250", "1,520"), {"subject": "Second thoughts"}),
        (customer_return(ID).replace("1,250", "1,520").replace("0042", "0024"), {"subject": "A payment came back"}),
        (customer_return(OTHER_ID, CORRECTION), {}),
        (f"Correction: it was $9.00 for Birch & Vale Plumbing.\n\n{OTHER_ID}", {}),
        ("A word about Birch & Vale.\n\nOur reference: pay_4Tz7RbNy52Qd", {}),
    ],
)
def test_whatever_a_message_says_a_tie_to_the_case_holds_its_letter(harness, body, envelope):
    first(harness, customer_return(ID), subject="A payment came back")
    harness.receive(body, **envelope)
    assert (holds(harness)[0], harness.case(2).lane) == ("superseded", "person")


@pytest.mark.parametrize(
    ("body", "envelope"),
    [
        (customer_return(OTHER_ID), {"subject": "Other words"}),
        (customer_return().replace("Dana Okafor", "Lee Marsh"), {"subject": "Other words"}),
        (customer_return(OTHER_ID).replace("1,250", "90").replace("0042", "7731"), {"headers": IN_THREAD}),
        ("A word about Birch & Vale and its payment pay_4Tz7RbNy52Qd.", {}),
        ("A word about Birch & Hollis Roofing.", {}),
        ("Please disregard our earlier notice about Marlow Roofing.", {}),
        ("I am away until Monday.", {"headers": (*IN_THREAD, "Auto-Submitted: auto-replied")}),
        ("A word about Birch & Vale.", {"headers": (FROM, f"In-Reply-To: {FIRST_ID}")}),
    ],
    ids=["id", "payer", "in-thread", "id-in-prose", "like-name", "another-merchant", "automatic", "unproven"],
)
def test_a_message_that_is_plainly_about_something_else_holds_nothing(harness, body, envelope):
    first(harness, customer_return(ID))
    harness.receive(body, **envelope)
    assert holds(harness) == [None, None]


def test_a_notice_whose_merchant_was_not_picked_out_is_found_by_the_name_in_its_text(harness):
    harness.receive("THE ACH PAYOUT OF $708.00 TO TANSY MEADOW RIDING SCHOOL, ACCOUNT ENDING 6195, WAS RETURNED R02.")
    harness.receive("A word about Tansy Meadow Riding School.")
    assert (harness.view().evidence.merchant, holds(harness)[0]) == (None, "superseded")


def test_releasing_one_payment_leaves_another_of_the_same_amount_alone(harness):
    harness.receive(review("opened", ID))
    harness.receive(review("released", OTHER_ID))
    assert holds(harness) == [None, None]


def test_the_same_amount_from_another_account_and_for_another_reason_is_another_payment(harness):
    payment = "payment of $140.00 to Birch & Vale Plumbing, from the account ending in {}, was returned with code {}."
    harness.receive("A customer's " + payment.format("3692", "R01"))
    harness.receive("Rough day: one more customer's " + payment.format("8053", "R02"))
    assert holds(harness) == [None, None]


@pytest.mark.parametrize(
    "later",
    [
        "Could not read my own writing. That account ends 0024, and I gave you 0042.",
        "A test job ran this morning and made return emails. Please do not act on them.",
    ],
)
def test_a_correction_that_names_neither_merchant_nor_amount_holds_the_letter(harness, later):
    harness.receive()
    harness.receive(later, subject="Sorry")
    assert holds(harness)[0] == "superseded"


def test_a_merchant_whose_name_was_only_guessed_can_be_named_by_a_later_message(harness):
    held = "We're holding a $8,905.00 card payment to Ashgrove Fencing for review. Can you get us the invoice?"
    harness.receive(held, subject="Need docs for an Ashgrove Fencing payment")
    harness.receive("Hey, Ashgrove voided that charge themselves, and I've shut the case.", subject="One less thing")
    assert holds(harness)[0] == "superseded"


def test_ids_of_two_series_do_not_make_two_payments(harness):
    harness.receive(returned(ID, "Ticket: TK-4471902"))
    harness.receive(returned("Trace number: 091000019876543", "Ticket: TK-4471955"))
    assert holds(harness) == [None, "possible_duplicate"]


def test_a_follow_up_that_was_filed_before_its_notice_still_holds_it(harness):
    harness.receive(unique("A word about Birch & Vale.").replace(b"11:21:31", b"15:00:00"))
    harness.receive()
    assert (holds(harness)[1], harness.case(1).lane) == ("superseded", "person")


def test_a_message_that_was_written_before_the_notice_holds_nothing(harness):
    harness.receive(unique("Disregard our earlier notice about Birch & Vale.").replace(b"11:21:31", b"09:00:00"))
    harness.receive()
    assert holds(harness)[1] is None


def test_an_unsent_letter_is_held_however_old_it_is(harness):
    harness.receive()
    harness.clock.advance(days=200)
    harness.receive("A word about Birch & Vale.")
    assert holds(harness)[0] == "superseded"


def test_a_reply_about_one_row_holds_that_row_and_lets_the_others_go(harness):
    harness.receive(f"Message-ID: {FIRST_ID}\n".encode() + report(*SUBSCRIBERS))
    harness.receive("A word about Lee Marsh.", headers=IN_THREAD)
    harness.send(case=1)
    assert (holds(harness)[:3], harness.states[0]) == ([None, "superseded", None], "sent")


def test_a_corrected_report_is_linked_row_by_row(harness):
    harness.receive(report(*SUBSCRIBERS))
    harness.receive(report(*SUBSCRIBERS[:2], (*SUBSCRIBERS[2][:3], "194.00"), cover=CORRECTION))
    with harness.desk.store.reading() as tx:
        assert sorted((link.later_id, link.earlier_id) for link in tx.all(select(Link))) == [(4, 1), (5, 2), (6, 3)]


def test_a_copy_that_was_accepted_is_held_again_when_the_original_goes(harness):
    harness.receive()
    harness.receive()
    harness.do(actions.accept, case=2)
    harness.send(case=1)
    assert (harness.states, holds(harness)) == (["sent", "needs_person"], [None, "possible_duplicate"])
    harness.do(actions.accept, case=2)
    harness.send(case=2)
    assert harness.states == ["sent", "sent"]


def test_one_look_does_not_cover_the_next_message(harness):
    harness.receive()
    harness.receive("A word about Birch & Vale.")
    harness.do(actions.accept)
    harness.do(editing.edit, editing.Edit(greeting="Pat"))
    assert harness.states[0] == "ready"
    harness.receive("Another word about Birch & Vale.")
    assert holds(harness)[0] == "superseded"


def test_a_link_that_a_slip_of_the_hand_made_goes_when_that_is_put_right(harness):
    harness.receive()
    harness.receive(returned(amount="$310.00"))
    for amount, hold in (("1250", "possible_duplicate"), ("310", None)):
        harness.do(editing.edit, editing.Edit(values={Field.AMOUNT: amount}, source="The portal"), case=2)
        assert holds(harness) == [None, hold]


def test_no_edit_frees_a_letter_from_a_link_that_the_notices_give(harness):
    harness.receive(review("opened"))
    harness.receive(review("released"))
    harness.do(editing.edit, editing.Edit(values={Field.AMOUNT: "99"}, source="The portal"))
    assert holds(harness)[0] == "superseded"


def test_a_bounce_and_a_later_message_each_get_their_look(harness, smtp):
    harness.receive()
    smtp.replies["RCPT"] = "550 5.1.1 No such user"
    harness.send()
    harness.receive("A word about Birch & Vale.")
    for hold in ("not_delivered", "superseded"):
        assert holds(harness)[0] == hold
        harness.do(actions.accept)
    assert harness.states[0] == "ready"


def test_a_sent_letter_is_flagged_and_the_letter_that_corrects_it_says_so(harness, smtp):
    harness.receive()
    harness.send()
    harness.receive(returned(CORRECTION, amount="$1,520.00"))
    assert (harness.view(1).overtaken_by, holds(harness)) == ((2,), [None, "follow_up"])
    harness.do(actions.accept, case=2)
    harness.send(case=2)
    letter = harness.view(2).version.letter
    assert (len(smtp.letters), letter.subject.split()[:3]) == (2, ["Correction:", "Your", "$1,520.00"])
    assert Correction().paragraph in letter.body


def test_a_letter_made_by_hand_from_a_bare_reply_says_so_too(harness):
    first(harness, returned())
    harness.send()
    harness.receive("S/B 1,520.00", headers=IN_THREAD)
    values = {Field.AMOUNT: "1520", Field.LAST4: "0042", Field.RETURN_CODE: "R02"}
    harness.do(editing.edit, editing.Edit(Kind.PAYOUT, values, source="The first notice"), case=2)
    assert harness.view(2).version.letter.subject.startswith("Correction: ")


def test_a_letter_is_a_correction_only_while_the_other_is_going_or_gone(harness):
    harness.receive()
    harness.receive(returned(CORRECTION, amount="$1,520.00"))
    assert not harness.view(2).version.is_correction
    harness.do(actions.accept)
    harness.do(approving.approve, MERCHANT)
    assert harness.view(2).version.is_correction
    harness.do(actions.accept, case=2)
    harness.do(approving.undo)
    with pytest.raises(RejectedError, match="has changed"):
        harness.send(case=2)
    assert not harness.view(2).version.is_correction


@pytest.mark.parametrize(
    ("sent", "later"),
    [
        (returned(ID), returned(ID, CORRECTION).replace("Birch & Vale Plumbing", "Marlow Roofing")),
        (review("opened", ID), review("released", ID, "This updates our earlier notice.")),
    ],
    ids=["to another merchant", "the next step"],
)
def test_a_letter_that_corrects_nothing_its_reader_was_told_is_worded_as_news(harness, sent, later):
    harness.receive(sent)
    harness.send()
    harness.receive(later)
    assert (holds(harness)[1], harness.view(2).version.is_correction) == ("follow_up", False)


def test_correcting_an_unsent_letter_is_not_worded_as_correcting_the_merchants_sent_one(harness):
    harness.receive(returned(amount="$90.00", account="XXXXXX7731"))
    harness.send()
    harness.receive()
    harness.receive(returned(CORRECTION, amount="$1,520.00"))
    assert (holds(harness)[1:], harness.view(3).version.is_correction) == (["superseded", "follow_up"], False)


def test_a_person_has_the_last_word_on_whether_it_is_a_correction(harness):
    harness.receive()
    with pytest.raises(RejectedError, match="none to correct"):
        harness.do(correcting.set_correction, is_correction=True)
    harness.send()
    harness.receive(returned(CORRECTION, amount="$1,520.00"))
    harness.do(correcting.set_correction, is_correction=False, case=2)
    harness.do(actions.accept, case=2)
    harness.send(case=2)
    assert (harness.states[1], harness.view(2).version.letter.subject[:4]) == ("sent", "Your")
