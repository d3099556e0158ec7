from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from noticedesk.core.guard import patterns
from noticedesk.core.guard.detection import internal_details
from noticedesk.core.guard.findings import Finding, Rule
from noticedesk.core.guard.scan import Guard

quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)

DETAILS = [
    ("It is ", "py_3Rb5JmW8nXc2TdYf6MvP1tEg", Rule.PROCESSOR_ID),
    ("See ticket ", "4821", Rule.TICKET_NUMBER),
    ("It is ", "000000010048213", Rule.TRACE_NUMBER),
    ("It is ", "000000013", Rule.ROUTING_NUMBER),
    ("The account number is ", "318-2046-57", Rule.ACCOUNT_NUMBER),
    ("It is ", "4111 1111 1111 1111", Rule.CARD_NUMBER),
    ("The SSN ends in ", "5891", Rule.TAX_ID),
    ("It is ", "GB29 NWBK 6016 1331 9268 19", Rule.IBAN),
    ("It is ", "203.0.113.186", Rule.IP_ADDRESS),
    ("See ", "https://portal.remit.example/t/ngt_8Kq2LmXw", Rule.LINK),
    ("Write to ", "dana@mailbox.example", Rule.EMAIL_ADDRESS),
    ("Call ", "(415) 555-0156", Rule.PHONE_NUMBER),
    ("There is a ", "thin processing history", Rule.RISK_REASONING),
]


@pytest.mark.parametrize(
    ("lead", "quote", "rule"),
    [
        *DETAILS,
        ("Please ", "send your bank details", Rule.BANK_DETAILS_REQUEST),
        ("It is ", "{{amount}}", Rule.TEMPLATE_LEFTOVER),
        ("Hello", "\u202e", Rule.HIDDEN_TEXT),
    ],
)
def test_a_finding_names_its_rule_and_quotes_its_text(lead, quote, rule):
    assert Guard().scan(f"{lead}{quote}.") == [Finding(rule.number, quote, rule.fix, len(lead), len(lead + quote))]


@pytest.mark.parametrize(("lead", "quote", "rule"), DETAILS)
def test_a_notice_is_read_by_the_same_detectors(lead, quote, rule):
    assert internal_details(f"{lead}{quote}.") == [(rule.name.lower(), quote)]


def test_what_a_letter_may_hold_is_no_internal_detail():
    assert internal_details("R01: $1,284.50 from ****0042 on 11/04/2026, for invoice\n#8469. {{x}}") == []


def test_a_quote_is_the_text_as_written_and_not_the_folded_copy():
    name = "Rene\u0301e O\u200bkafo\u0301r\u0301"
    (finding,) = Guard().scan(f"The \ufb01rst was {name}, today.", ["Renee Okafor"])
    assert finding.quote == name


def test_overlapping_hits_are_one_finding():
    (finding,) = Guard().scan("Write to dana.okafor@mailbox.example.", ["Dana Okafor"])
    assert finding.rule == Rule.EMAIL_ADDRESS.number


def test_the_longest_of_overlapping_hits_names_the_finding():
    (finding,) = Guard().scan("It was from Suite 4821_a Okafor Holdings.", ["Suite 4821", "4821_a Okafor Holdings"])
    assert (finding.rule, finding.quote) == ("G03", "Suite 4821_a Okafor Holdings")
    (finding,) = Guard().scan("It was the blue card 4111 1111 1111 1111.", ["blue card 4111"])
    assert finding.rule == "G09"
    (finding,) = Guard().scan("Write to accounts.payable@mail.okafor.example.", ["Okafor"])
    assert finding.rule == "G14"


def test_by_rule_no_finding_hides_behind_another():
    text = "Write to dana.okafor@mailbox.example or remit.example. The payer sounded odd. Ask Dana Okafor."
    assert [(finding.rule, finding.quote) for finding in Guard().scan_by_rule(text, ["Okafor"])] == [
        ("G14", "dana.okafor@mailbox.example"),
        ("G03", "okafor"),
        ("G13", "remit.example"),
        ("G16", "The payer sounded odd"),
        ("G03", "Okafor"),
    ]


@pytest.mark.parametrize(("text", "denylist"), [(None, ()), (b"bytes", ()), ("Hello", [None]), ("Hello", 3)])
def test_an_error_blocks_the_text(text, denylist):
    assert Guard().scan(text, denylist) == [Rule.SCAN_FAILED.finding("")]


def test_a_time_out_blocks_the_text(monkeypatch):
    monkeypatch.setattr(patterns, "_time_allowed", lambda text: 0)
    assert Guard().scan("It was $4.00. " * 1000) == [Rule.SCAN_FAILED.finding("")]


@pytest.mark.parametrize("method", ["search", "match", "fullmatch", "spans"])
def test_every_use_of_a_pattern_can_time_out(monkeypatch, method):
    use = getattr(patterns.Pattern(r"(?: a | b )+ c"), method)
    assert use("abc")
    monkeypatch.setattr(patterns, "_time_allowed", lambda text: 0)
    with pytest.raises(TimeoutError):
        use("ab" * 5000 + "c")


@pytest.mark.parametrize("unit", ["1", ".", " ", "@", "\u0301", "a.", "1 ", "a-", "{", "x", "never send "])
def test_a_long_run_is_scanned_to_its_end(fieldstone_guard, unit):
    findings = fieldstone_guard.scan(unit * 5000 + " and Okafor", ["Dana Okafor"])
    assert findings[-1].quote.endswith("Okafor")


def test_one_term_among_thousands_is_found():
    terms = [f"Payer{number} Name{number}" for number in range(3000)]
    assert [finding.quote for finding in Guard().scan("It was Okafor.", [*terms, "Dana Okafor"])] == ["Okafor"]


def test_a_bare_string_is_one_value():
    guard = Guard("support@fieldstone.example", "ops.fieldstone.example")
    assert guard.scan("Send a note to support@fieldstone.example.", "Dana") == []
    assert guard.scan("It was Dana.", "Dana")


def test_a_term_with_no_letters_or_digits_matches_nothing():
    assert Guard().scan("Hello - there.", ["", " ", "-", "\u200b"]) == []


@pytest.mark.parametrize("contact", ["", "the help desk", "support@", "555", "ftp://files.example"])
def test_a_contact_of_no_known_kind_is_refused(contact):
    with pytest.raises(ValueError, match="not an email address, a URL or a phone number"):
        Guard([contact])


@pytest.mark.parametrize(
    ("contact", "own", "foreign"),
    [
        ("https://acme.example/help", "acme.example/help/returns", "acme.example/helpdesk"),
        ("https://acme.example/help", "https://ACME.example/help", "https://acme.example/help/../admin"),
        ("https://acme.example/", "https://acme.example", "http://acme.example"),
        ("https://acme.example/", "acme.example/r01", "acme.example/000000010048213"),
        ("https://acme.example/help", "acme.example/help?topic=returns", "acme.example/help?id=py_3Rb5JmW8"),
        ("https://acme.example/help", "acme.example/help#returns", "acme.example/help~returns"),
        ("https://acme.example/kb7Qx2", "acme.example/kb7Qx2/returns", "acme.example/kb7Qx2/kb7Qx2"),
        ("acme.example", "https://acme.example/returns", "ftp://acme.example"),
        ("acme.example", "acme.example", "https://acme.example@remit.example"),
        ("HTTP://acme.example", "http://acme.example", "http://acme.example.remit.example"),
        ("http://acme.example", "https://acme.example", "https://аcme.example"),
        ("+44 20 7946 0958", "+44 (20) 7946-0958", "+44 20 7946 0959"),
        ("+33 1 99 00 12 34", "+33 1 99 00 12 34", "(319) 900-1234"),
        ("+47 2200 1234", "+47 22 00 12 34", "+1 472 200 1234"),
        ("(800) 555-0142", "+1 800 555 0142", "+44 800 555 0142"),
        ("+1 800 555 0142", "800-555-0142", "800-555-0142 ext. 204"),
        ("ask@acme.example", "ASK@acme.example", "as\u212a@acme.example"),
    ],
)
def test_only_the_contact_itself_is_allowed(contact, own, foreign):
    guard = Guard([contact])
    assert guard.scan(f"Use {own}.") == []
    assert guard.scan(f"Use {foreign}.")


def test_any_of_several_pages_is_allowed():
    guard = Guard(["https://status.acme.example", "https://acme.example/help", "https://acme.example/fees"])
    assert guard.scan("See acme.example/fees or acme.example/help.") == []


@pytest.mark.parametrize("internal", ["intranet", " *.Intranet "])
def test_an_internal_name_is_kept_out_of_an_allowed_pages_path(internal):
    guard = Guard(["https://acme.example"], [internal, ""])
    assert guard.scan("See acme.example/returns.") == []
    assert guard.scan("See acme.example/returns?next=Intranet.")


def test_the_desks_own_domain_does_not_stand_for_a_flagged_term():
    guard, terms = Guard(["zelda@quillon.example", "https://brindle.example"]), ["Quillon Brindle Zelda"]
    assert [finding.quote for finding in guard.scan("From Brindle, and Quillon, to Zelda.", terms)] == ["Zelda"]


PIECES = [
    "Dana",
    "risk",
    "send",
    "your",
    "routing",
    "$",
    "12",
    "4821",
    "@",
    ".",
    "-",
    "_",
    " ",
    "\n",
    "\u0301",
    "\ufb01",
]


@quick
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join), st.text(max_size=8))
def test_findings_are_ordered_apart_and_true_to_the_text(fieldstone_guard, text, term):
    findings = fieldstone_guard.scan(text, ["Dana Okafor", term])
    assert all(finding.quote and finding.quote == text[finding.start : finding.end] for finding in findings)
    assert all(earlier.end <= later.start for earlier, later in pairwise(findings))


@quick
@given(st.integers(0, 10**11), st.dates(), st.integers(0, 9999), st.integers(1, 85))
def test_the_values_of_a_letter_always_pass(cents, day, last_four, code):
    amount = f"${cents // 100:,}.{cents % 100:02}"
    date = f"{day:%B} {day.day}, {2000 + day.year % 100}"
    assert Guard().scan(f"On {date}, {amount} from the account ending in {last_four:04} came back (R{code:02}).") == []


@quick
@given(st.text("0123456789", min_size=9, max_size=19), st.sampled_from(["", " ", "-", "\u00a0", "\u200b", "\n"]))
def test_a_long_number_is_blocked_however_it_is_grouped(digits, separator):
    grouped = separator.join(digits[start : start + 4] for start in range(0, len(digits), 4))
    assert Guard().scan(f"It was {grouped} today.")


@quick
@given(st.lists(st.sampled_from(["", "\u200b", "\u00ad", "\u0301", "\u2060", " ", "-\n"]), min_size=6, max_size=6))
def test_nothing_between_its_letters_hides_a_flagged_name(insertions):
    name = "".join(letter + insertion for letter, insertion in zip("Okafor", insertions, strict=True))
    assert Guard().scan(f"It was {name} today.", ["Dana Okafor"])


def test_the_platforms_own_name_does_not_stand_for_a_flagged_term():
    guard, terms = Guard(platform="Fieldstone"), ["Fieldstone Settlement Okafor"]
    assert guard.scan("The Fieldstone team", terms) == []
    assert Guard(platform="Pagués").scan("The Pagués team", ["Pagués Settlement Okafor"]) == []
    assert [finding.quote for finding in guard.scan("Okafor, of the Fieldstone team", terms)] == ["Okafor"]
