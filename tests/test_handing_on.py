from datetime import date

import pytest
from builders import answer, customer_return, message, pipeline, reason_of, result_of

from noticedesk.adapters.mail_files import MailFile
from noticedesk.core.due_dates import banking_days_after
from noticedesk.services.queries.json_lines import result_line

CHANGE = "Notification of change\n\nChange code: C01\nAccount: ****0042\n"
PROOF = "The receiving bank has requested proof of authorization for this debit.\n\nAmount: $1,250.00\n"


@pytest.mark.parametrize(
    ("start", "due"),
    [
        pytest.param("2026-11-14", "2026-11-16", id="from a Saturday"),
        pytest.param("2026-11-25", "2026-11-27", id="Thanksgiving"),
        pytest.param("2026-10-09", "2026-10-13", id="Columbus Day"),
        pytest.param("2026-07-02", "2026-07-03", id="open before a Saturday holiday"),
        pytest.param("2027-07-02", "2027-07-06", id="closed after a Sunday holiday"),
        pytest.param("2026-12-23", "2026-12-24", id="open on Christmas Eve"),
    ],
)
def test_banking_days_are_the_federal_reserves(start, due):
    assert banking_days_after(date.fromisoformat(start), 1) == date.fromisoformat(due)


@pytest.mark.parametrize(
    ("raw", "due"),
    [
        (message(CHANGE), "2026-11-23"),
        (message(PROOF), "2026-11-30"),
        (message("Amount: $1,250.00\nReturn code: R10", subject="Proof of authorization request"), "2026-11-30"),
        (message("Please send proof of authorization for the ACH debit of $1,250.00."), "2026-11-30"),
        (message(PROOF + "Respond by: November 20, 2026"), "2026-11-20"),
        (message(CHANGE + "Due date: 12/15/2026"), "2026-11-23"),
        (message(CHANGE).replace(b"Fri, 13 Nov 2026", b"junk"), None),
        (message("A chargeback was filed on a Visa card.\n\nRespond by: 12/15/2026"), "2026-12-15"),
    ],
    ids=["change", "proof", "proof, by subject", "proof, plainly", "earlier", "later", "no date", "chargeback"],
)
def test_what_is_handed_on_has_its_due_date(raw, due):
    line = result_line(MailFile("notice.eml"), result_of(raw))
    assert (line["reason"], line["due"]) == ("out_of_scope", due)


def test_a_review_that_wants_the_same_paper_still_gets_its_letter():
    body = "A payment of $1,250.00 is on hold for review. Please send the invoice and proof of authorization."
    result = result_of(body, answer("review.documents_requested", amount="1250.00"))
    assert (result.outcome, result.due) == ("draft", None)


@pytest.mark.parametrize(
    ("line", "remarks"),
    [("The customer's bank requests proof of authorization.", 1), ("Keep your proof of authorization on file.", 0)],
)
def test_a_return_that_also_asks_for_proof_drafts_and_says_by_when(line, remarks):
    result = result_of(customer_return("", line), answer("ach_return.customer_payment", return_code="R01"))
    assert result.outcome == "draft"
    assert [remark.endswith("due by November 30, 2026.") for remark in result.remarks] == [True] * remarks


def test_a_returned_refund_is_never_another_letter_and_its_payer_is_no_merchant():
    body = "The refund of $1,250.00 to Dana Okafor's account ending in 0042 was returned with R02."
    result = result_of(body, answer("ach_return.merchant_debit", merchant_name="Dana Okafor"))
    assert (reason_of(result), result.template, result.candidates) == ("unsure", None, ("ach_return.refund",))
    assert result.fields == {"amount": "1250.00", "last4": "0042", "return_code": "R02"}


def test_a_dispute_is_in_scope_by_its_rail_and_code_row_by_row():
    report = """Merchant,Customer,Type,Method,Account,Amount,Reason code
Marlow Roofing,Dana Okafor,Chargeback,ACH,****0042,1250.00,R10
Marlow Roofing,Lee Park,Chargeback,Visa,****7718,310.40,10.4
Marlow Roofing,Sam Ruiz,Dispute,Amex,****1005,89.60,R03
Marlow Roofing,Kim Soto,Chargeback,ACH,****2290,45.10,
"""
    results = pipeline(answer("ach_return.customer_unauthorized", return_code="R10")).draft(message("Hi.", csv=report))
    assert list(map(reason_of, results)) == [None, *["out_of_scope"] * 3]
