"""What a notice lacks may come from the one record with its reference."""

import json
from dataclasses import replace

import event_builders as events
import pytest
from builders import SETTINGS, customer_return, message, returned
from harness import MERCHANT, REVIEWER, SUPERVISOR, exported, real_pipeline
from typer.testing import CliRunner

from noticedesk import wiring
from noticedesk.adapters.records import RecordSource
from noticedesk.cli.app import app
from noticedesk.core.catalog import Field, Kind
from noticedesk.core.ledger.rows import ledger_of
from noticedesk.services.fixtures import adding
from noticedesk.services.fixtures.from_case import CaseFixtures
from noticedesk.services.incoming import intake
from noticedesk.services.queries import case_detail
from noticedesk.services.queries.json_lines import case_line
from noticedesk.services.review import approving, editing
from noticedesk.services.review.confirmations import UnconfirmedError
from noticedesk.services.review.editing import Edit
from noticedesk.settings.desk import RecordSettings

ID = "pay_8Kq2LmXw91Zc"
ROW = {
    "merchant": "Birch & Vale Plumbing",
    "merchant_id": "mer_71Hq",
    "email": MERCHANT,
    "reference": ID,
    "amount": "1250.00",
    "currency": "USD",
    "last4": "0042",
    "date": "2026-11-04",
    "invoice": "1042",
    "type": "",
}
OPENED = "The payment below has been placed on hold for review. No action is needed at this time."
NAMED = f"Payment ID: {ID}"


def review(*lines):
    return "\n".join([OPENED, "", "Merchant: Birch & Vale Plumbing", *lines, ""])


def ledger_with(*rows):
    return ledger_of([list(ROW), *(list((ROW | row).values()) for row in rows or [{}])]).ledger


def drafted(body, *rows, **parts):
    return real_pipeline().draft(message(body, **parts), ledger=ledger_with(*rows))


def supplied(result):
    return {name: str(value) for name, value in result.from_record.values.items()} if result.from_record else {}


@pytest.fixture
def ledger(harness, tmp_path):
    """Call it with each row's changes to write the ledger."""
    path = tmp_path / "ledger.csv"
    harness.desk = replace(harness.desk, records=RecordSource(RecordSettings(file=path)))

    def write(*rows):
        path.write_text("\n".join(",".join(row) for row in (ROW, *((ROW | row).values() for row in rows))))

    write({})
    return write


@pytest.mark.parametrize(
    ("body", "values"),
    [
        (review(NAMED), {"amount": "1250.00"}),
        (review(f"Reference: #{ID}", "Merchant ID: mer_71Hq", "Batch ID: bat_77120x"), {"amount": "1250.00"}),
        (f"Payment {ID} has been placed on hold for review. No action is needed.", {"amount": "1250.00"}),
        (returned(NAMED, account=None), {"last4": "0042"}),
        (returned(f"Payout ID: {ID}", account=None, amount=None), {"amount": "1250.00", "last4": "0042"}),
    ],
)
def test_the_record_with_the_payments_reference_supplies_what_the_notice_lacks(body, values):
    (result,) = drafted(body)
    assert (result.refusal, supplied(result)) == (None, values)
    assert "$1,250.00" in result.draft.body
    assert result.fields.keys().isdisjoint(values)


def test_a_record_never_overrides_the_notice_and_supplies_no_return_code():
    (result,) = drafted(returned(NAMED, amount="$90.00"))
    assert (supplied(result), result.fields["amount"]) == ({}, "90.00")
    (result,) = drafted(returned(NAMED, account=None, code=None))
    assert (result.draft, Field.RETURN_CODE in result.missing) == (None, True)


@pytest.mark.parametrize(
    "body",
    [
        review(),  # The merchant's name alone.
        returned(account=None),  # With the amount too.
        *(review(f"{label}: {ID}") for label in ("Memo", "Batch reference", "Previous payment", "Ticket number")),
        *(review(f"{label}: {ID}") for label in ("Related payment ID", "Payout ID", "Refund ID", "Customer ID")),
        *(review(f"Payment ID: {text}") for text in (ID.upper(), ID[:-1], f"{ID}9", f"{ID}-2", f"{ID}, pay_77aa01")),
        review(NAMED, f"Batch ID: {ID}"),
        review(NAMED, "Transaction ID: pay_3Rt5Yu7Io9Pa"),
        review("", "Earlier payments:", f"- Payment {ID}, settled"),
        review("", "-- ", "Northgate Pay", f"Reference: {ID}"),
        *(review("", line, NAMED) for line in ("Previous payment", "Your last three payments were:", "Memo: thanks")),
        review("", "On Thu, Nov 12, 2026, Northgate wrote:", f"> {NAMED}"),
        f"{OPENED} Payment {ID} is not affected.",
        f"{OPENED} Payment {ID} settled on Monday.",
        f"A payment like payment {ID} has been placed on hold for review.",
        f"Payment {ID} has been placed on hold for review, and so has pay_3Rt5Yu7Io9Pa.",
        *(review(NAMED, line) for line in ("Currency: EUR", "Amount: €1,250.00", "Amount: 12,5O0", "Fee: £5.00")),
        *(review(NAMED, line) for line in ("Card: ending in 7777", "Merchant ID: mer_99Zz", "Invoice: 2077")),
        review(NAMED, "Payment date: October 2, 2026"),
        review(NAMED, "Amount: $1,250.00", "Amount: $1,520.00"),
        review(NAMED, "", "This notice was sent in error."),
        returned(NAMED, account=None, amount="$90.00"),
        returned(NAMED, "Bank account: XXXXXX7777", amount=None),
        returned(NAMED, account=None, amount=None, entry="Refund to customer (credit)"),  # It may be a part of it.
        customer_return(f"Payout ID: {ID}").replace("Amount: $1,250.00\n", ""),
    ],
)
def test_nothing_is_supplied_unless_the_notice_plainly_names_that_payment_and_agrees_with_it(body):
    (result,) = drafted(body)
    assert (supplied(result), result.draft) == ({}, None)


@pytest.mark.parametrize(
    ("rows", "why"),
    [
        ([{}, {}], "not the only one"),
        ([{}, {"reference": ID.lower(), "amount": "7.00"}], "not the only one"),
        ([{"merchant": "Harbor Cafe"}], "another merchant's"),
        ([{"currency": "CAD"}], "another currency"),
        ([{"type": "payout"}], "another type"),
        *(([{"amount": amount}], "does not have that") for amount in ("", "0.00", "1.250", "123456789012.00")),
    ],
)
def test_a_record_that_cannot_be_relied_on_supplies_nothing_and_the_case_says_why(rows, why):
    (result,) = drafted(review(NAMED), *rows)
    assert (supplied(result), result.draft) == ({}, None)
    assert why in result.refusal.explanation


def test_a_reference_on_several_rows_of_a_report_supplies_nothing():
    def report(*ids):
        rows = (f"Birch & Vale Plumbing,Merchant payout (credit),{each},$1250.00,R02" for each in ids)
        csv = "\n".join(["Merchant,Transaction type,Reference,Amount,Return code", *rows])
        return [supplied(result) for result in drafted("Today's ACH returns are attached.", csv=csv)]

    assert report(ID, "pay_3Rt5Yu7Io9Pa") == [{"last4": "0042"}, {}]
    assert report(ID, ID) == [{}, {}]


def test_a_review_event_takes_its_amount_from_the_record_with_its_reference():
    def amounts(raw, **row):
        (result,) = real_pipeline().draft(raw, vouched=True, ledger=ledger_with(row))
        assert (result.draft is not None) == bool(supplied(result))
        return supplied(result).get("amount")

    def opened(**more):
        return events.neutral(kind="review.opened", amount=None, return_code=None, **more)

    assert amounts(opened(reference=ID, merchant_name="BIRCH & VALE PLUMBING LLC", merchant_id="mer_71Hq")) == "1250.00"
    assert amounts(opened(merchant_name="Birch & Vale Plumbing")) is None
    for other in ({"last4": "7777"}, {"merchant_name": "Harbor Cafe"}, {"merchant_id": "mer_99Zz"}):
        assert amounts(opened(reference=ID, **other)) is None
    from_stripe = events.stripe("review.opened", events.review())
    assert amounts(from_stripe, reference=events.CHARGE, merchant_id=events.ACCOUNT) == "1250.00"
    assert amounts(from_stripe, reference=events.ACCOUNT, merchant_id=events.ACCOUNT) is None
    assert amounts(from_stripe, reference=events.CHARGE, merchant_id="acct_9Zz8Yy7Xx6") is None
    assert amounts(from_stripe, reference=events.CHARGE, merchant_id="1042") == "1250.00"
    rows = {"reference": events.CHARGE, "merchant_id": "1042"}, {"merchant_id": events.ACCOUNT}
    assert real_pipeline().draft(from_stripe, vouched=True, ledger=ledger_with(*rows))[0].draft is None


def test_an_events_merchant_is_known_by_its_id_and_gets_nothing_of_anothers_record(harness, ledger, tmp_path):
    def posted(**event):
        intake.import_message(harness.desk, SUPERVISOR, events.neutral(**event), "event.json", "Sam")
        harness.draft()
        return harness.views[-1]

    ledger({}, {"merchant": "Harbor Cafe", "merchant_id": "mer_99Zz", "email": "", "reference": "", "amount": ""})
    # The same values as Birch & Vale's payment, by chance.
    view = posted(amount="1250.00", merchant_id="mer_99Zz")
    assert {claim.standing for claim in view.version.check.claims} == {"absent"}
    assert view.case.state == "ready" and not view.version.check.merchant
    with pytest.raises(UnconfirmedError) as asked:
        harness.do(approving.approve, MERCHANT)
    assert any(concern.needs_reason for concern in asked.value.concerns)

    view = posted(id="e2", amount="1250.00", merchant_id="mer_55Aa", reference=ID)
    assert [claim.what for claim in view.version.check.claims if claim.standing == "contradicts"] == ["merchant_name"]

    (tmp_path / "ledger.csv").write_text("merchant,merchant_id,do_not_contact\nQuiet Co,mer_31Qq,yes\n")
    assert posted(id="e3", last4="7001", merchant_id="mer_31Qq").version.check.do_not_contact


def test_the_value_names_its_record_wherever_it_is_shown_and_confirms_nothing(harness, ledger, smtp):
    harness.receive(review(NAMED))
    harness.do(editing.edit, Edit(note="Call us any time.", values={Field.AMOUNT: "1,250.00"}))
    line = case_line(harness.view())
    assert (line["outcome"], "amount" in line["fields"]) == ("draft", False)
    origin = {"field": "amount", "value": "1250.00", "source": "payments ledger", "reference": ID}
    assert list(line["from_records"]) == [origin]
    assert [claim["standing"] for claim in line["claims"] if claim["what"] == "amount"] == ["supplied"]
    harness.send()
    assert "$1,250.00" in smtp.letters[0].get_content()
    said = f"amount $1,250.00 from the payments ledger, record {ID}"
    assert [row["from_records"] for row in exported(harness.desk) if row["event"] == "sent"] == [said]
    assert any(said in event.description for event in case_detail.open_detail(harness.desk, REVIEWER, 1).history)


@pytest.mark.parametrize(
    "rows",
    [[{"amount": "1520.00"}], [{"reference": "pay_other1"}], [{}, {}], [{"currency": "EUR"}], [{"merchant": "Oak"}]],
)
def test_a_letter_is_held_if_its_record_changes_or_goes_before_it_is_sent(harness, ledger, smtp, rows):
    harness.receive(f"Payment {ID} has been placed on hold for review. No action is needed.")
    harness.do(approving.approve, MERCHANT)
    ledger(*rows)
    harness.deliver()
    harness.do(editing.check_records)
    assert (harness.states, harness.case().reason, smtp.letters) == (["needs_person"], "record", [])
    assert "changed or gone" in harness.case().explanation
    assert harness.view().version.facts[Field.AMOUNT].value == "1250.00"
    ledger({})
    harness.do(editing.check_records)
    assert harness.states == ["ready"]


def test_records_that_cannot_be_read_supply_nothing_from_their_last_copy(harness, ledger):
    harness.receive(returned())
    ledger({"merchant": '"Birch'})
    harness.receive(review(NAMED))
    assert (harness.case(2).reason, harness.view(2).missing) == ("missing_field", [Field.AMOUNT])


def test_draft_takes_from_the_records_as_a_desk_does(tmp_path, ledger, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fixtures").mkdir()
    (tmp_path / "noticedesk.toml").write_text(SETTINGS + 'records = { file = "ledger.csv" }\n')
    (tmp_path / "notice.eml").write_bytes(message(review(NAMED)))

    def line():
        return json.loads(CliRunner().invoke(app, ["draft", "--json", "notice.eml"]).stdout)

    shown = line()
    assert (shown["outcome"], "amount" in shown["fields"]) == ("draft", False)
    assert [(one["value"], one["reference"]) for one in shown["from_records"]] == [("1250.00", ID)]
    (tmp_path / "ledger.csv").unlink()
    shown = line()
    assert (shown["reason"], shown["from_records"]) == ("missing_field", [])
    assert "cannot be read" in shown["remarks"][0]


@pytest.mark.parametrize(
    ("body", "kind", "lacks"),
    [(review(NAMED), Kind.OPENED, "amount"), (returned(NAMED, account=None), Kind.PAYOUT, "last4")],
)
def test_a_fixture_of_such_a_case_opens_its_category_and_teaches_only_what_the_notice_gives(
    harness, ledger, tmp_path, body, kind, lacks
):
    harness.change(fixtures=tmp_path / "fixtures")
    harness.receive(body)
    harness.send()
    maker = CaseFixtures(harness.desk, SUPERVISOR, tmp_path / "secret.key")
    proposal = maker.propose(1)
    (answer,) = proposal.fixture.labels.items
    assert (answer.lacks, lacks in answer.fields, answer.omits) == ([lacks], False, frozenset())
    adding.save(proposal, maker.store)
    gate = wiring.watch_for(harness.desk.settings, real_pipeline().model).gate()
    harness.desk = replace(harness.desk, gate=lambda: gate)
    ledger({"reference": "pay_3Rt5Yu7Io9Pa", "last4": "7777", "amount": "88.00"})
    later = body.replace("1,250.00", "88.00")
    harness.receive(later.replace(ID, "pay_3Rt5Yu7Io9Pa"))
    assert (harness.case(2).state, harness.view(2).version.kind) == ("ready", kind)
    harness.receive(later.replace(ID, "pay_0Zx9Cv8Bn7Ml"))
    assert harness.view(3).missing == [lacks]
