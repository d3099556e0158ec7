from pathlib import Path

import pytest

from noticedesk.core.guard.findings import Rule
from noticedesk.core.guard.folding import Folded, sketch
from noticedesk.core.guard.patterns import Shape
from noticedesk.core.guard.phrases import Phrases
from noticedesk.core.guard.vocabulary import contact_shapes, number_shapes, placeholders

SHAPES = [
    shape
    for module in (contact_shapes, placeholders, number_shapes)
    for value in vars(module).values()
    for shape in (value if isinstance(value, tuple) else [value])
    if isinstance(shape, Shape)
]


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.hits[0])
def test_a_shape_finds_its_hits_and_none_of_its_near_misses(shape):
    def found(example):
        text = f"See {example} here"
        return shape.spans(text, sketch(text))

    assert [example for example in shape.hits if not found(example)] == []
    assert [example for example in shape.misses if found(example)] == []


@pytest.mark.parametrize(
    ("phrase", "hit", "miss"),
    [
        ("stolen|fake card", "a fake card", "a fake, card"),
        ("flag+", "we flagged it", "a flagship"),
        ("flag+", "we are flagging it", "a flagon"),
        ("flag+", "two flags", "two flaies"),
        ("match+", "it matches", "a matchbox"),
        ("freeze+", "we are freezing it", "a freezer"),
        ("dispute+", "it is disputed", "a disputer"),
        ("verify+", "it verifies", "a verifier"),
        ("verify+", "it is verified", "it is verifiable"),
        ("stolen|\n        fake card", "a fake card", "a stolen car"),
        ("stolen\n        card  # and no other", "a stolen card", "it was stolen"),
        ("send ?MINE details", "send our own details", "send the details"),
        ("send .. details", "send a b c details", "send a b c d details"),
        ("send ... details", "send a b c d details", "send it. Details follow"),
        ("send ... details", "send it\nwith details", "send it\n\nDetails follow"),
    ],
)
def test_a_phrase_reaches_as_far_as_its_notation_says(phrase, hit, miss):
    phrases = Phrases(phrase, {"EVERYDAY": "the", "MINE": "our own"})
    assert list(phrases.find(Folded(hit)))
    assert not list(phrases.find(Folded(miss)))


def test_the_manual_lists_every_rule_under_a_number_of_its_own():
    manual = (Path(__file__).parents[2] / "docs" / "guard.md").read_text(encoding="utf-8")
    assert len({rule.number for rule in Rule}) == len(Rule)
    for rule in Rule:
        assert Rule.numbered(rule.number) is rule
        assert f"\n| {rule.number} |" in manual
