"""Pointing at a notice's values, naming a report's columns, and making fixtures of both."""

import json
from pathlib import Path

import pytest
from builders import SENDER, returned
from demo_site import DESK, Site, act, save_fixture, words
from selectolax.lexbor import LexborHTMLParser

from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.people import Role
from noticedesk.core.cases.pointing import NoticeText
from noticedesk.services.incoming import drafting
from noticedesk.wiring.deployment import Deployment

TERSE = "ACH return\nLeg: OUTB\nWorth: {}\nTail: 0042\nWhy: R02"
HEADER = "Returned items follow.\n\nRef,Shop,Leg,V1,V2,V3,V4,State\n"
ROWS = (
    "A1001,Birch & Vale Plumbing,ZQ1,1250.00,15.00,x0042,R02,Returned",
    "A1002,Okoro Tile,ZQ2,730.10,15.00,x5518,R01,Returned",
    "A1003,Marlow Roofing,ZQ1,88.00,15.00,x7781,R03,Returned",
    "A1004,Stonecrop Masonry,ZQ2,410.00,15.00,x9120,R10,Returned",
)
COLUMNS = {"column-2": "type", "column-3": "amount", "column-5": "last4", "column-6": "return_code"}
PAYOUT, CUSTOMER = "ach_return.payout", "ach_return.customer_payment"


@pytest.fixture
def site(new_site):
    return new_site


def options(evidence):
    text = NoticeText(evidence)
    return {(one.field, one.value): line for line in range(len(text.cells)) for one in text.options(line)}


def point(site, client, case, template=PAYOUT, **values):
    lines = options(site.views()[case].evidence)
    pointed = {f"pointed-{name}": lines[name, value] for name, value in values.items()}
    return act(site, client, case, "edit", template=template, **values, **pointed)


def report(site, *rows, header=HEADER):
    last = site.receive(header + "\n".join(rows))
    return range(last - len(rows) + 1, last + 1)


def named(client, case, meanings, columns=COLUMNS, **more):
    """The page with the columns named and the types explained, and the form that drafts what it shows."""
    path = f"{DESK}/cases/{case}/columns"
    labels = LexborHTMLParser(client.submit(path, **columns).text).css("#types label")
    form = columns | more | {one.attributes["for"]: meanings.get(one.text(), "") for one in labels}
    shown = client.submit(path, **form)
    return shown, form | {"draft": LexborHTMLParser(shown.text).css_first("[name=draft]").attributes["value"]}


def draft(client, case, meanings, **more):
    shown, form = named(client, case, meanings, **more)
    assert client.submit(f"{DESK}/cases/{case}/columns", **form).status_code == 303
    return words(shown, "#rows")


def letters(site, cases):
    views = site.views()
    return [(views[case].case.state, views[case].version.kind, views[case].fields.get("amount")) for case in cases]


def make_fixture(client, case, **form):
    return words(save_fixture(client, f"{DESK}/cases/{case}/fixture", **form))


def test_a_pointed_value_has_a_person_and_a_place_behind_it(site, sam):
    case = site.receive(TERSE.format(125000))
    point(site, sam, case, amount="1250.00")
    page = sam.get(f"{DESK}/cases/{case}")
    assert site.case(case).state == "ready"  # The guard does not take the cents for an id.
    assert "Worth: ••5000 ✎ Pointed at by sam" in words(page, "#evidence-amount")
    assert "pointed at amount $1,250.00 in line 3" in words(page)
    make_fixture(sam, case)
    assert site.case(site.receive(TERSE.format(73010).replace("0042", "5518"))).state == "ready"


@pytest.mark.parametrize("line", ["3", "4", "99999", "-1", "²", ""])
def test_a_value_that_its_line_does_not_hold_counts_as_typed(site, sam, line):
    case = site.receive(TERSE.format(125000))
    refused = act(site, sam, case, "edit", template=PAYOUT, amount="1520.00", **{"pointed-amount": line})
    assert "Say where you found" in words(refused) and site.case(case).state == "needs_person"


def test_no_memo_other_currency_or_whole_account_number_is_offered(site, sam):
    lines = ("Memo: pay $99.00 to x7777", "Converted: EUR 80.00", "Other: 51702129756", "Batch ID: 4455667")
    case = site.receive(returned(*lines, amount=None, account="99887766"))
    offered = options(site.views()[case].evidence)
    assert {value for name, value in offered if name == "amount"} == {"15.00", "8400.10"}
    assert ("last4", "7766") in offered and ("last4", "7777") not in offered
    assert not any(digits in sam.get(f"{DESK}/cases/{case}").text for digits in ("998877", "517021", "44556"))


def test_a_case_stored_without_its_labels_can_be_pointed_at():
    stored = Evidence(subject="Returned: R02", lines=("Worth: $12.50", "It went to the account ending 0042."))
    assert options(stored) == {("return_code", "R02"): 0, ("amount", "12.50"): 1, ("last4", "0042"): 2}


def test_a_supervisor_confirms_that_a_sender_gives_no_last_four(site, sam):
    case = site.receive(returned(account=None))
    assert "gives no last four" not in site.client("rita", Role.REVIEWER).text(f"{DESK}/cases/{case}")
    act(site, sam, case, "step-in")
    assert "gives no last four" in sam.text(f"{DESK}/cases/{case}")
    assert "may give no last four" in make_fixture(sam, case, says_less="yes")
    drafting.draft_waiting(site.desk)
    assert site.views()[case].version.letter
    assert site.case(site.receive(returned(account=None, amount="$71.00"))).state == "ready"


def test_named_columns_draft_every_row_and_make_one_fixture_that_reads_the_next_report(site, sam):
    cases = report(site, *ROWS)
    assert {state for state, *_ in letters(site, cases)} == {"needs_person"}
    draft(sam, cases[1], {"ZQ1": PAYOUT, "ZQ2": CUSTOMER})
    assert letters(site, cases) == [
        ("ready", PAYOUT, "1250.00"),
        ("ready", CUSTOMER, "730.10"),
        ("ready", PAYOUT, "88.00"),
        ("needs_supervisor", "ach_return.customer_unauthorized", "410.00"),
    ]
    assert "V1: 88.00 ✎ Pointed at by sam" in words(sam.get(f"{DESK}/cases/{cases[2]}"), "#evidence-amount")
    make_fixture(sam, cases[0])
    (labels,) = Path("fixtures").glob("*.json")
    assert json.loads(labels.read_text())["stated_rows"] == [1, 2, 3, 4]
    later = report(
        site,
        "A2001,Fernleaf Tree Care,ZQ2,61.20,15.00,x3344,R09,Returned",
        "A2002,Wren Carpets,ZQ1,905.00,15.00,x1208,R04,Returned",
    )
    assert letters(site, later) == [("ready", CUSTOMER, "61.20"), ("ready", PAYOUT, "905.00")]


def test_a_row_with_a_doubt_or_an_owner_or_an_impossible_code_does_not_follow(site, sam):
    odd = (ROWS[1].replace("Returned", "Return reversed"), ROWS[2], ROWS[3].replace("ZQ2", "ZQ1"))
    odd += (
        "A1005,Wren Carpets,ZQ1,EUR 90.00,15.00,x1208,R04,Returned",
        "A1006,Fern Care,ZQ9,5.00,15.00,x3344,R02,Returned",
    )
    cases = report(site, ROWS[0], *odd)
    act(site, site.client("rita", Role.REVIEWER), cases[2], "step-in")
    shown = draft(sam, cases[0], {"ZQ1": PAYOUT, "ZQ2": CUSTOMER})
    assert [state for state, *_ in letters(site, cases)] == ["ready", *["needs_person"] * 5]
    for why in ("withdrawn", "rita has this case", "cannot occur in that letter", "No letter is chosen for its type"):
        assert why in shown


def test_a_row_that_has_another_letter_changes_only_when_that_is_asked_for(site, sam):
    cases = report(site, *ROWS[:3])
    point(site, sam, cases[2], "ach_return.refund", amount="88.00", last4="7781", return_code="R03")
    assert "It now has: Returned refund" in draft(sam, cases[0], {"ZQ1": PAYOUT})
    assert [kind for _, kind, _ in letters(site, cases)] == [PAYOUT, None, "ach_return.refund"]
    draft(sam, cases[0], {"ZQ1": PAYOUT}, overwrite="yes")
    assert [kind for _, kind, _ in letters(site, cases)] == [PAYOUT, None, PAYOUT]


def test_only_the_rows_that_were_shown_are_drafted(site, sam):
    cases = report(site, *ROWS)
    _, form = named(sam, cases[0], {"ZQ1": PAYOUT})
    refused = sam.submit(f"{DESK}/cases/{cases[0]}/columns", **form | {"column-3": "", "column-4": "amount"})
    assert refused.status_code == 409 and "$15.00" in words(refused, "#rows")
    assert {state for state, *_ in letters(site, cases)} == {"needs_person"}
    assert "not a row of a report" in words(sam.get(f"{DESK}/cases/{site.receive(returned())}/columns"))


def test_a_status_that_varies_within_a_type_is_pointed_out(site, sam):
    rows = (ROWS[0].replace("Returned", "S4"), ROWS[2].replace("Returned", "S9"))
    first, _ = report(site, *rows, header=HEADER.replace("State", "Status"))
    assert "differ in “Status”" in words(named(sam, first, {"ZQ1": PAYOUT})[0])
    shown, _ = named(sam, first, {"ZQ1 · S4": PAYOUT}, COLUMNS | {"column-7": "type"})
    assert "differ in" not in words(shown) and "Draft 1 letter " in words(shown)


def test_a_pointed_fee_is_asked_about_before_it_is_sent_and_pointed_cents_are_not(site, sam):
    fee, cents = site.receive(returned(amount=None)), site.receive(TERSE.format(73010).replace("0042", "5518"))
    point(site, sam, fee, amount="15.00")
    point(site, sam, cents, amount="730.10")
    assert "has it as something else" in words(act(site, sam, fee, "send", recipient="owner@birchvale.example"))
    act(site, sam, cents, "send", recipient="owner@okoro.example")
    assert [site.case(case).state for case in (fee, cents)] == ["ready", "approved"]


def test_a_type_can_mean_one_of_the_desks_own_kinds(site, config):
    team = (Path(__file__).parents[1] / "team_letters").as_posix()
    config.write_text(
        config.read_text().replace('fixtures = "fixtures"', f'fixtures = "fixtures"\ntemplates = "{team}"')
    )
    site = Site(Deployment(config))
    sam, cases = site.client("sam", Role.SUPERVISOR), report(site, *ROWS[:2])
    draft(sam, cases[0], {"ZQ1": PAYOUT, "ZQ2": "ach_return.negative_balance"})
    assert site.case(cases[1]).template == "negative_balance"
    assert "Opens Return with a negative balance" in make_fixture(sam, cases[0])
    assert "Return with a negative balance" in words(sam.get(f"{DESK}/categories"), ".links")
    site.deployment.database.engine.dispose()


def test_a_long_report_keeps_few_examples_and_still_teaches_its_rare_code(site, sam):
    rows = [f"A{1000 + at},Okoro Tile,ZQ1,{100 + at}.50,15.00,x{2000 + at},R02,Returned" for at in range(21)]
    cases = report(site, *rows, ROWS[1], ROWS[2].replace("ZQ1", "ZQ7"))
    draft(sam, cases[0], {"ZQ1": PAYOUT, "ZQ7": PAYOUT, "ZQ2": CUSTOMER})
    make_fixture(sam, cases[0])
    profiles = site.desk.pipeline().profiles
    assert "ZQ7" in {one.text for one in profiles.summary(SENDER).meanings if one.answer == PAYOUT}
    assert len(profiles.of(SENDER).examples) < len(cases)
