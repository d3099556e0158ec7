"""How a flagged term is found when it is retyped, beside the words that only resemble it."""

import pytest

from noticedesk.core.guard.scan import Guard

# The term, a text with the stretch that is quoted in brackets, and a text that passes.
NAMES = [
    # A whole term.
    ("will call", "It is for [will call] today.", "We will write, or call."),
    ("Black & White", "It was [black and white].", "It was black or white."),
    ("Black and White", "It was [Black & White].", "It was black, white and red."),
    ("Ann Lee", "It was [ann, lee].", "It was an annual fee."),
    ("张伟", "付款人是[张伟]先生", "付款人是李明先生"),
    # Its words in another order.
    ("Will Banks", "It was [Banks, Will].", "Most banks will do so."),
    ("Al Wu", "It was [wu al].", "It was wu."),
    ("Mark Grant Price", "It was [Price, Mark Grant].", "We price, mark, grant."),
    ("Li Na Wu", "It was [wu li na].", "It was na li."),
    ("Li Na Wu", "It was [na wu li].", "It was wu na."),
    ("Li Na Bo Wu", "It was [li wu].", "It was li bo."),
    ("Sean O'Driscoll", "It was [ODriscoll].", "It was a drill."),
    ("Jo Wu and Al Li", "It was [jo wu al li].", "It was wu and al."),
    ("Jo and Al Wu", "It was [jo al wu].", "It was jo, or al."),
    # One of its words.
    ("Dana Okafor", "It was the [Okafors].", "It was Okaf."),
    ("Ida Marek", "It was the [Mareks].", "It was the Idas."),
    ("Kim Holmqvist", "It was [Holrnqvist].", "It was Holnqvist."),
    ("Jan Mueller", "It was [Müller].", "It was Miller."),
    ("Jan Schroeder", "It was [Schröder].", "It was Schrader."),
    ("Jan Jaeger", "It was [Jäger].", "It was Jeger."),
    ("Jan Haaland", "It was [Håland].", "It was Holand."),
    ("Νίκος", "It was [ΝΊΚΟΣ].", "It was Nikolai."),
    ("ΝΊΚΟΣ", "It was [νίκος].", "It was Nikolai."),
    ("Okafor py_3Rb5 north.example", "It was [okafor].", "It was py from North, for example."),
    ("Dana Okafor 4821", "Hello,\n \nIt was [dana].", "It was 4821."),
    ("J.Okafor", "It was [okafor].", "It was J."),
    ("payment for gazebo staining", "It was for [Gazebo].", "It was for a gazebo."),
    ("dana okafor", "It was [okafor].", "It was Danae."),
    ("Okafor Lawn and Tree Care Services", "It was [okafor].", "It was for tree care."),
    ("Okafor said that the deck was unfinished", "[Okafor said that the deck was unfinished].", "It is Unfinished."),
    # Signs typed for letters.
    ("Dana Okafor", "We saw [Ok@for].", "We saw 0k."),
    ("Kowalski", "We saw [Kowal$ki].", "We saw $4.00."),
    ("Kowalski", "We saw [Kowa|ski].", "We saw a | b."),
    ("Ito", "We saw [1to].", "We saw 170."),
    ("Tess", "We saw [Te55].", "We saw 7355."),
    # Other words that happen to spell it.
    ("Theresa", "It was [There Sa].", "So there's a delay."),
    ("Theresa", "It was [the resa].", "There's a delay."),
    ("Goodwill", "It was [good-will].", "It is a sign of good will."),
    ("Northgate", "It was [north gate].", "It was the north side."),
    ("Mayi", "It was [May I].", "So may i write?"),
    ("1250", "It was [12 50].", "It was $12.50."),
    ("125000", "It was [125 000].", "It was $1,250.00."),
    ("1250000", "It was $[12,500.00].", "It was $12,500.01."),
    # An ordinary word, where it is used as a name.
    ("First Payment Services", "It was Mr [First].", "Ask Mr Lee first."),
    ("First Payment Services", "It was Mr. [First].", "It is late. First, Mr Lee will write."),
    ("Will Banks", "It was J. [Banks] today.", "Wait until day 5. Banks take two days."),
    ("Will Banks", "It is late; [Banks] knows.", "It is up to us. Banks take two days."),
    ("Will Banks", "It came from\n[Banks] today.", "Hello,\nBanks take two days."),
    ("Will Banks", "Hello, [Banks] knows.", "Two notes\n- Banks take two days."),
    ("Will Banks", "[Banks] paid it.", "A note\n \nBanks take two days."),
    ("April May", "It came from [May].", "It came on May 4."),
    ("April May", "It came from [April]. 4 days have passed.", "It came on 4 April."),
    ("Jan Sept", "It came from [Jan]. Thanks.", "It came on Sept. 4."),
    ("Jan Sept", "It came from [Jan] for 4 days.", "It came on Jan. 4."),
]


@pytest.mark.parametrize(("term", "marked", "near_miss"), NAMES)
def test_a_term_is_found_however_it_is_written_and_only_there(term, marked, near_miss):
    def found(text):
        return [finding.quote for finding in Guard().scan_by_rule(text, [term]) if finding.rule in ("G02", "G03")]

    before, quote, after = marked.replace("]", "[").split("[")
    assert found(before + quote + after) == [quote]
    assert found(near_miss) == []


@pytest.mark.parametrize("sign", ["✓", "张", "€"])
def test_a_sign_with_no_plain_form_changes_nothing_around_it(sign):
    text = f"{sign} It may be (fraud). Never call us, send the routing number."
    assert [finding.quote for finding in Guard().scan(text)] == ["fraud", "send the routing number"]


@pytest.mark.parametrize("unseen", ["\u00ad", "\u0301", "\u2060", "\u3164", "\x00"])
def test_a_character_that_is_not_drawn_splits_no_word(unseen):
    assert [finding.rule for finding in Guard().scan(f"It may be fr{unseen}aud.")] == ["G16"]
