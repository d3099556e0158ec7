"""A desk's fixtures teach it their sender's layouts, with the real encoder."""

import random
from collections import Counter
from dataclasses import replace

import pytest
from builders import DESK, SAMPLES, VALUES, message, returned
from scoring import NOTICES, UNSAFE, cases_in, pipeline_for_sets, verdicts
from taught_layouts import LAYOUTS, kinds_of, layouts_in, notice, scrubbed, sender_of, trials

from noticedesk import wiring
from noticedesk.core.catalog import Kind
from noticedesk.core.fixture import Fixture, Labels
from noticedesk.core.proposers.profile import Profiles
from noticedesk.core.proposers.profile.proposing import DRIFTED

TUNED = layouts_in(LAYOUTS / "tuned.toml")


@pytest.fixture(scope="module")
def unlearnt():
    senders = [*DESK.senders, *map(sender_of, TUNED)]
    return wiring.pipeline_for(DESK.model_copy(update={"senders": senders}), wiring.bundled_model())


def fixtures_of(name, *, but=()):
    chance = random.Random(name)
    return [notice(name, TUNED[name], kind, chance)[0] for kind in kinds_of(TUNED[name]) if kind not in but]


def learnt(pipeline, fixtures):
    return replace(pipeline, profiles=Profiles([scrubbed(pipeline, fixture) for fixture in fixtures]))


def another(name, kind, **changes):
    return notice(name, TUNED[name] | changes, kind, random.Random("another"))[0].message


def outcome(pipeline, raw):
    (result,) = pipeline.draft(raw)
    assert not result.refusal or result.refusal.reason not in ("internal_error", "not_a_notice")
    return "held" if result.refusal else result.template


@pytest.mark.long
@pytest.mark.parametrize("name", ["ferrule", "wrenfield", "gridley", "holdfast", "lattice"])
def test_one_fixture_for_each_template_teaches_a_layout_and_nothing_more(unlearnt, name):
    tally = Counter((trial, verdict) for trial, verdict, _ in trials(unlearnt, name, TUNED[name], seed=0, each=1))
    assert tally["before", "drafted"] < tally["after", "drafted"] == len(kinds_of(TUNED[name]))
    assert not any(tally[trial, fault] for trial in ("after", "left out") for fault in ("wrong", "leak"))
    assert tally["no letter", "wrong"] == 0


def test_fixtures_say_nothing_of_another_sender(unlearnt):
    pipeline = learnt(unlearnt, fixtures_of("ferrule"))
    same_words = notice("gridley", TUNED["ferrule"], Kind.RELEASED, random.Random(1))[0].message
    for raw in (same_words, message(returned()), *(path.read_bytes() for path in SAMPLES.glob("*.eml"))):
        assert pipeline.draft(raw) == unlearnt.draft(raw)


CHANGES = {
    "an unseen status": {"released": "ABC"},
    "a negated status": {"released": "NOT CLR"},
    "a second status": {"released": "CLR\nDsp: DNY"},
    "a denial": {"released": "CLR\nThis has not happened.\n"},
    "a retraction": {"released": "CLR\nPlease disregard.\n"},
    "a contrary sentence": {"released": "CLR\nThe held payment was declined.\n"},
    "a rival amount": {"released": "CLR\nWorth: 999.99"},
    "no amount": {"reviews": "Dsp: {sort}\nWorth: pending\nFee: 15.00"},
    "another currency": {"reviews": "Dsp: {sort}\nWorth: EUR {plain}"},
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_difference_that_could_change_the_meaning_holds_the_notice(unlearnt, change):
    pipeline = learnt(unlearnt, fixtures_of("ferrule"))
    assert outcome(pipeline, another("ferrule", Kind.RELEASED)) == Kind.RELEASED
    assert outcome(pipeline, another("ferrule", Kind.RELEASED, **CHANGES[change])) == "held"


LEGS = {
    "subject": "Advice {ref}",
    "body": "{lines}\n\nKeep this advice with your records.",
    "returns": "Merchant: {merchant}\nReceiver: {holder}\n{sort}\nAmount: ${amount}\nAccount: x{last4}\nCode: {code}",
    "payout": "Book: Outward leg",
    "merchant_debit": "Book: House levy",
}


def fixture_in(layout, kind):
    return notice("ferrule", layout, kind, random.Random(kind))[0]


@pytest.mark.parametrize("sort", ["Book: Archive shelf", "This one went sideways."])
def test_unknown_words_in_place_of_a_status_hold_a_return_and_are_pointed_out(unlearnt, sort):
    pipeline = learnt(unlearnt, [fixture_in(LEGS, kind) for kind in kinds_of(LEGS)])
    raw = notice("ferrule", LEGS, Kind.CUSTOMER_PAYMENT, random.Random(0), sort=sort)[0].message
    (result,) = pipeline.draft(raw)
    assert result.outcome == "held"
    assert sort in [doubt.cell.line for doubt in result.doubts if doubt.cell]


TRADE_WORDS = {"payout": "Book: Payout", "merchant_debit": "Book: Fee debit"}


@pytest.mark.parametrize("words", [TRADE_WORDS, {}])
def test_the_trades_words_in_place_of_a_status_are_believed(unlearnt, words):
    layout = LEGS | words
    pipeline = learnt(unlearnt, [fixture_in(layout, kind) for kind in kinds_of(layout)])
    case, _ = notice("ferrule", layout, Kind.CUSTOMER_PAYMENT, random.Random(0), sort="Book: Customer payment")
    assert outcome(unlearnt, case.message) == Kind.CUSTOMER_PAYMENT
    assert outcome(pipeline, case.message) == Kind.CUSTOMER_PAYMENT


def test_a_mention_of_the_hold_does_not_account_for_a_new_status(unlearnt):
    pipeline = learnt(unlearnt, [fixture_in(TUNED["holdfast"], Kind.OPENED)])
    opened, declined = (another("ferrule", kind, **TUNED["holdfast"]) for kind in (Kind.OPENED, Kind.DECLINED))
    assert (outcome(pipeline, opened), outcome(pipeline, declined)) == (Kind.OPENED, "held")


def test_a_line_that_one_fixture_has_by_chance_does_not_outweigh_its_status(unlearnt):
    bare = TUNED["bellhop"] | {"body": "{lines}", "reviews": "Quick one about {merchant}'s ${amount} sale. {sort}"}
    longer = bare | {"body": "{lines}\nFor context, the buyer came in person."}
    others = [fixture_in(bare, kind) for kind in (Kind.OPENED, Kind.DOCUMENTS_REQUESTED, Kind.DECLINED)]
    pipeline = learnt(unlearnt, [*others, fixture_in(longer, Kind.RELEASED)])
    assert outcome(pipeline, another("ferrule", Kind.RELEASED, **longer)) == Kind.RELEASED
    assert outcome(pipeline, another("ferrule", Kind.RELEASED, **longer | {"released": "It's had a trim."})) == "held"


def test_a_second_party_where_the_payouts_fixture_has_none_may_be_a_payer(unlearnt):
    pipeline = learnt(unlearnt, fixtures_of("marigold", but=[Kind.CUSTOMER_PAYMENT, Kind.CUSTOMER_UNAUTHORIZED]))
    cases = (notice("marigold", TUNED["marigold"], Kind.CUSTOMER_PAYMENT, random.Random(n))[0] for n in range(8))
    assert {outcome(pipeline, case.message) for case in cases} == {"held"}


def test_a_request_with_no_fixture_is_not_taken_for_the_hold_that_it_resembles(unlearnt):
    pipeline = learnt(unlearnt, fixtures_of("wrenfield", but=[Kind.DOCUMENTS_REQUESTED]))
    both = TUNED["wrenfield"]["opened"] + " We are after the usual bits."
    assert outcome(pipeline, another("wrenfield", Kind.OPENED)) == Kind.OPENED
    assert outcome(pipeline, another("wrenfield", Kind.DOCUMENTS_REQUESTED, documents_requested=both)) == "held"


def test_a_status_that_both_families_use_is_still_a_status(unlearnt):
    reused = TUNED["tabard"] | {"payout": "One", "merchant_debit": "Two", "opened": "One", "released": "Two"}
    reused["reviews"] = reused["reviews"].replace("Posture", "Movement")
    chance = random.Random(0)
    kinds = (Kind.PAYOUT, Kind.MERCHANT_DEBIT, Kind.OPENED, Kind.RELEASED)
    pipeline = learnt(unlearnt, [notice("tabard", reused, kind, chance)[0] for kind in kinds])
    assert outcome(pipeline, notice("tabard", reused, Kind.DECLINED, chance)[0].message) == "held"


def test_a_row_that_gives_only_a_direction_does_not_say_whose_account_it_was(unlearnt):
    def row(amount):
        table = f"Merchant,Side,Account,Amount,Return code\nOkoro Electric,Debit,x0042,{amount},R02\n"
        return message("Today's returns are attached.", csv=table)

    answer = {"outcome": "draft", "template": Kind.MERCHANT_DEBIT, "fields": VALUES}
    pipeline = learnt(unlearnt, [Fixture("debit", row(VALUES["amount"]), Labels(items=[answer]))])
    assert outcome(pipeline, row("730.00")) != Kind.MERCHANT_DEBIT


def test_a_sentence_is_boilerplate_and_stops_no_letter_once_two_fixtures_have_it(unlearnt):
    layout = LEGS | {"body": "{lines}\n\nThis notice was sent in error."}
    one, two = (fixture_in(layout, kind) for kind in kinds_of(layout))
    raw = another("ferrule", Kind.PAYOUT, **layout)
    assert outcome(learnt(unlearnt, [one]), raw) == "held"
    assert outcome(learnt(unlearnt, [one, two]), raw) == Kind.PAYOUT


@pytest.mark.long
@pytest.mark.parametrize("name", ["everyday", "reported", "kinds"])
def test_a_fixture_makes_no_result_worse(name):
    unlearnt = pipeline_for_sets(wiring.bundled_model(), NOTICES / f"{name}.mbox")
    cases = cases_in(NOTICES / f"{name}.mbox")
    fixtures = {}
    for raw, case in cases:
        if len(case["items"]) == 1 and case["items"][0]["outcome"] == "draft":
            fixture = Fixture(
                "", raw, Labels(items=[{key: case["items"][0][key] for key in ("outcome", "template", "fields")}])
            )
            fixtures.setdefault((fixture.sender, case["items"][0]["template"]), fixture)
    pipeline = learnt(unlearnt, fixtures.values())
    for raw, case in cases:
        before, after = (Counter(verdicts(one.draft(raw), case)) for one in (unlearnt, pipeline))
        assert after["drafted"] >= before["drafted"], case["name"]
        assert all(after[fault] <= before[fault] for fault in UNSAFE), case["name"]


def test_a_return_code_still_limits_a_learnt_template(unlearnt):
    pipeline = learnt(unlearnt, fixtures_of("ferrule"))
    only_for_debits = TUNED["ferrule"]["returns"].replace("{code} {TITLE}", "R01")
    (result,) = pipeline.draft(another("ferrule", Kind.PAYOUT, returns=only_for_debits))
    assert result.refusal.reason == "conflict"


def test_a_fixture_with_a_plainly_wrong_answer_teaches_no_wrong_letter(unlearnt):
    declined = notice("plainly", TUNED["plainly"], Kind.DECLINED, random.Random(0))[0]
    answer = declined.labels.items[0].model_copy(update={"template": Kind.RELEASED})
    pipeline = learnt(unlearnt, [replace(declined, labels=Labels(items=[answer]))])
    assert outcome(pipeline, declined.message) == "held"


def test_a_fixture_that_gets_no_letter_stops_its_like(unlearnt):
    fixture, labels = notice("plainly", TUNED["plainly"], Kind.OPENED, random.Random(0))
    assert "drafted" in verdicts(unlearnt.draft(fixture.message), labels)
    refused = Labels(items=[{"outcome": "no_draft", "reasons": ["not_a_notice"]}])
    (result,) = learnt(unlearnt, [replace(fixture, labels=refused)]).draft(fixture.message)
    assert result.draft is None


def test_a_layout_unlike_its_senders_fixtures_is_remarked_on(unlearnt):
    pipeline = learnt(unlearnt, fixtures_of("ferrule"))
    redesigned = notice("ferrule", TUNED["plainly"], Kind.OPENED, random.Random(0))[0].message
    assert pipeline.draft(redesigned)[0].remarks == (DRIFTED,)
    assert pipeline.draft(another("ferrule", Kind.OPENED))[0].remarks == ()
    assert unlearnt.draft(redesigned)[0].remarks == ()


def test_a_payouts_fixture_does_not_speak_for_a_transfer_to_someone_elses_account(unlearnt):
    def transfer(to):
        return message(
            "A bank transfer on your platform was returned and could not be completed.\n\n"
            f"Source: Birch Plumbing (merchant) - Northgate balance\nDestination: {to} - Checking ...0042\n"
            "Transfer: $310.40\nWhat the bank said: R03: No Account\n\nThe money is back in the source balance.\n",
            subject="A transfer was unsuccessful",
        )

    fields = {"amount": "310.40", "last4": "0042", "return_code": "R03", "merchant_name": "Birch Plumbing"}
    own = transfer("Birch Plumbing (merchant)")
    answer = {"outcome": "draft", "template": Kind.PAYOUT, "fields": fields}
    pipeline = learnt(unlearnt, [Fixture("payout", own, Labels(items=[answer]))])
    assert outcome(pipeline, own) == Kind.PAYOUT
    assert outcome(pipeline, transfer("Dana Okafor (customer)")) == "held"
