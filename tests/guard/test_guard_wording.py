"""Requests for bank details and risk reasoning, each beside harmless words that are much like it."""

import pytest

from noticedesk.core.guard.scan import Guard

# A text that asks, and one that does not.
REQUESTS = [
    ("Verify your bank account today.", "Verify your bank account is open."),
    ("Send bank details.", "We send bank details."),
    ("Please email the routing number.", "This email omits the routing number."),
    ("Start by sending the routing number.", "We can tell you the routing number."),
    ("Please confirm the routing number.", "Please confirm whether the routing number failed."),
    ("Visit the bank to update the routing number.", "The bank will update the routing number."),
    ("Ask the bank, send the routing number.", "The bank was unable to verify the routing number."),
    ("The routing number for this deposit is required.", "The routing number failed, as required."),
    ("The routing number is needed.", "The routing number failed. Time is needed."),
    ("Your routing number, if you would.", "Your routing number never left us."),
    ("We have no routing number. Please send it.", "We have no routing number. We will send it."),
    ("The routing number failed. Please send it.", "The routing number failed. An invoice would do. Please send it."),
    ("Update your bank account. The routing number failed.", "Please send it. The routing number failed."),
    # Where a safety notice ends.
    ("Send the routing number. We never ask for a password.", "Be safe. We never ask for a password."),
    ("Never send a password - send the routing number.", "Never send a password or the routing number."),
    ("Never send a password -- send the routing number.", "Never send a password/routing number."),
    ("Never send a password--send the routing number.", "Never send a password, a PIN or a routing number."),
    ("Do not call, send the routing number.", "Never send, confirm or update the routing number."),
    ("Do not call: send the routing number.", "Never send, confirm, share or update the routing number."),
    ("Do not call and send the routing number.", "Never send a password and a routing number."),
    ("Do not call, we need the routing number.", "We do not need, as a rule, the routing number."),
    ("Do not call, send it or the routing number.", "Do not call or send the routing number."),
    ("Send us, as we do not store it, the routing number.", "We do not store the routing number."),
    ("Do not call. Send the routing number.", "Do not call. Never send the routing number."),
]

# A text that gives reasoning away, and one that does not.
REASONING = [
    ("It is fraud, so act in compliance with the rules.", "Act in compliance with the rules."),
    ("It is not unusual, fraud aside.", "It is not unusual."),
    ("You are at risk of a late fee on a fraud.", "You are at risk of a late fee."),
    ("It is not unusual fraud.", "It is not at all unusual."),
    ("We noticed a poor record.", "We noticed it. The line was poor."),
    ("It is probably rated.", "It is probably unlikely."),
    ("This payer sounded odd.", "Ask whether this payer sounded odd."),
    ("The payer hesitated.", "The payer."),
    ("We saw Velocity today.", "It is for Apex Velocity today."),
    ("Unusual Velocity was seen.", "It is for Velocity Auto."),
    ("Some Velocity was seen.", "Hello Apex Velocity, thanks."),
    ("It is a Red flag Towing missed.", "It is for Red Flag Towing."),
    ("It went to Senior Risk Ops.", "It went to Total Risk Roofing."),
    ("It is Fraud Radar today.", "It is Radar Roofing today."),
]


@pytest.mark.parametrize(("asking", "harmless"), REQUESTS)
def test_a_request_is_told_from_a_statement_and_a_safety_notice(asking, harmless):
    assert {finding.rule for finding in Guard().scan(asking)} == {"G17"}
    assert Guard().scan(harmless) == []


@pytest.mark.parametrize(("telling", "harmless"), REASONING)
def test_reasoning_is_told_from_everyday_words_and_business_names(telling, harmless):
    assert {finding.rule for finding in Guard().scan(telling)} == {"G16"}
    assert Guard().scan(harmless) == []


def test_a_harmless_phrase_does_not_excuse_a_risk_phrase_that_reaches_beyond_it():
    assert Guard().scan("A delay is not unusual.") == []
    assert [found.quote for found in Guard().scan("It was not an unusual pattern.")] == ["unusual pattern"]
