"""Where a number or a code stops being something that a letter may hold, and what it is then called."""

import pytest

from noticedesk.core.guard.findings import Rule
from noticedesk.core.guard.scan import Guard

ID, TICKET, ACCOUNT = Rule.PROCESSOR_ID, Rule.TICKET_NUMBER, Rule.ACCOUNT_NUMBER
# A text with the stretch that is quoted in brackets, its rule, and a text that passes.
NUMBERS = [
    # Bare digits.
    ("It is [48213].", ID, "It is 4821."),
    ("It is [482137] Main Street.", ID, "It is 12500 Main Street."),
    ("It is [4821 307] today.", ID, "It was 4821 30 days ago."),
    ("It is [48213 7] today.", ID, "It is 482 137 today."),
    ("It is [4821\u20133] today.", ID, "It takes 2\u20133 days."),
    ("It is [4821\u1680307] today.", ID, "It is 48\u168021 today."),
    ("It is #[4821].", TICKET, "It is #482."),
    ("It is #[4821] today.", TICKET, "It is #4821 Main Street."),
    ("It is [four eight two one three].", ACCOUNT, "It ends in four eight two one."),
    ("It is [four, eight, two, one, three].", ACCOUNT, "It is one, two or three."),
    ("It is [::abcd].", Rule.IP_ADDRESS, "It is: a bad cab."),
    ("It is [(415) 555-0156].", Rule.PHONE_NUMBER, "It is (415)."),
    # Under a label.
    ("CVV [482].", Rule.CARD_NUMBER, "CVV 48."),
    ("Ticket: [482].", TICKET, "We closed the ticket. 482 remain."),
    ("See ticket no. [482].", TICKET, "Ticket, no more. 482 remain."),
    ("The SSN is x[5891].", Rule.TAX_ID, "The account is x5891."),
    ("The reference is [K7Q2].", ID, "The reference is R01."),
    ("The reference is [AB12].", ID, "The trace is AB12."),
    ("The account is [A4821375].", ACCOUNT, "The account is A1."),
    ("The account is [acct_1Kd8].", ID, "The account is H2O."),
    ("The account is [AB-48213].", ACCOUNT, "It is AB-482 Plumbing."),
    ("The reference is [OPS-4821].", TICKET, "It is a 30-day wait."),
    ("It is [OPS-48].", TICKET, "It is OPS-48 Towing."),
    ("It is [OPS-4821] Towing.", TICKET, "It is 7-Eleven."),
    # Letters and digits together.
    ("It is [t_1].", ID, "It is T1."),
    ("It is [KQX7ZB].", ID, "It is KQ72Z."),
    ("It is [KQ482].", ID, "It is K482."),
    ("It is [KQ4821] Towing.", ID, "It is KQ482 Towing."),
    ("It is [Route48213].", ID, "It is Route4821."),
    ("It is [route482].", ID, "It is route48."),
    ("It is [ROUTE48].", ID, "It is ROUTE48 Towing."),
    ("It is [clean360].", ID, "It is 360clean."),
    ("It is [a1b2c3].", ID, "It is a 2-for-1 offer."),
    ("It is [buy1get2for3].", ID, "It is Clean4UK."),
    ("It is [abacuS42].", ID, "It is Abacus42."),
    ("It is [Pay4Me2].", ID, "It is a 10-to-15-day wait."),
    ("It is [482-for-1].", ID, "It is Clean4Me."),
    ("It is [Clean4xkq].", ID, "It is MrClean4U."),
    ("It is [aBaCuS42].", ID, "It is the 101st, 102nd, 103rd or 104th."),
    ("It is [bacedafebe42].", ID, "It is facade42."),
    # Letters alone.
    ("It is [kRtaBwoLmeXz].", ID, "It is BirchValeHomeCare."),
    ("It is [deadbeefcafe].", ID, "It is misunderstood."),
    ("It is [brtkamplstvw].", ID, "It is straightforward."),
    ("It is [aeobrtkmplsua].", ID, "It is Knightsbridge."),
]


def found(text):
    return [(Rule.numbered(finding.rule), finding.quote) for finding in Guard().scan_by_rule(text)]


@pytest.mark.parametrize(("marked", "rule", "near_miss"), NUMBERS)
def test_an_id_is_named_and_quoted_and_its_near_miss_passes(marked, rule, near_miss):
    before, quote, after = marked.replace("]", "[").split("[")
    assert found(before + quote + after) == [(rule, quote)]
    assert found(near_miss) == []


@pytest.mark.parametrize(
    ("digits", "rule"),
    [
        ("123456780", Rule.ROUTING_NUMBER),
        ("123456781", ID),
        ("1234567800", ID),
        ("4222222222222", Rule.CARD_NUMBER),
        ("378282246310005", Rule.CARD_NUMBER),
        ("378282246310006", Rule.TRACE_NUMBER),
        ("5555555555554444", Rule.CARD_NUMBER),
        ("5555555555554445", ID),
        ("6205500000000000004", Rule.CARD_NUMBER),
    ],
)
def test_a_bare_number_is_named_by_its_length_and_check_digit(digits, rule):
    assert found(f"It is {digits}.") == [(rule, digits)]


def test_a_short_code_with_three_runs_of_digits_is_an_id_and_one_with_two_a_name():
    assert (found("Use 1A2B3 now."), found("Use 1A2B now.")) == ([(ID, "1A2B3")], [])


def test_the_desks_own_phone_number_may_have_just_seven_digits():
    guard = Guard(["555-0142"])
    assert [len(guard.scan(f"Call {number}.")) for number in ("555-0142", "555-0143")] == [0, 1]
