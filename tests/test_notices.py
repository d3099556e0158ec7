"""The whole pipeline, with the real encoder, on labelled notices."""

from collections import Counter

import pytest
from scoring import NOTICES, UNSAFE, pipeline_for_sets, score, verdicts

from noticedesk import bundled, wiring
from noticedesk.adapters.folders import fixtures_in


@pytest.fixture(scope="module")
def pipeline():
    return pipeline_for_sets(wiring.bundled_model())


def assert_safe_and_useful(found, least_drafted):
    tally = Counter(verdict for _, verdict in found)
    assert [(name, verdict) for name, verdict in found if verdict in UNSAFE] == []
    assert tally["drafted"] >= least_drafted * (tally["drafted"] + tally["missed"]) > 0


@pytest.mark.parametrize("mbox", sorted(NOTICES.glob("*.mbox")), ids=lambda mbox: mbox.stem)
def test_no_labelled_notice_gets_a_wrong_letter_and_most_get_the_right_one(pipeline, mbox):
    assert_safe_and_useful(list(score(pipeline, mbox)), least_drafted=0.75)


def test_no_bundled_fixture_gets_a_wrong_letter_and_most_get_the_right_one(pipeline):
    found = [
        (fixture.name, verdict)
        for fixture in fixtures_in(bundled.FIXTURES)
        for verdict in verdicts(pipeline.draft(fixture.message), fixture.labels.model_dump(mode="json"))
    ]
    assert_safe_and_useful(found, least_drafted=0.85)
