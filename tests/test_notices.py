"""The whole pipeline, with the real encoder, on labelled notices."""

from collections import Counter

import pytest
from scoring import NOTICES, UNSAFE, cases_in, pipeline_for_sets, score
from taught import teach

from noticedesk import wiring

pytestmark = pytest.mark.long

# For each set, the least share of its due letters that is drafted, and that is at most one click away.
FLOORS = {
    "house_styles": (0.9, 0.99),
    "unseen": (0.92, 0.97),
    "misleading": (0.46, 0.67),
    "everyday": (0.93, 0.98),
    "reported": (0.88, 0.94),
    "kinds": (0.93, 0.93),
    "tricky": (0.82, 0.95),
    "tuned": (0.83, 0.96),
}


@pytest.fixture(scope="module")
def model():
    return wiring.bundled_model()


def assert_safe_and_useful(found, least_drafted, least_near):
    tally = Counter(verdict for _, verdict in found)
    due = tally["drafted"] + tally["offered"] + tally["missed"]
    assert [(name, verdict) for name, verdict in found if verdict in UNSAFE] == []
    assert tally["drafted"] >= least_drafted * due > 0
    assert tally["drafted"] + tally["offered"] >= least_near * due


@pytest.mark.parametrize("mbox", sorted(NOTICES.glob("*.mbox")), ids=lambda mbox: mbox.stem)
def test_no_labelled_notice_gets_a_wrong_letter_and_most_get_the_right_one(model, mbox):
    assert_safe_and_useful(score(pipeline_for_sets(model, mbox), cases_in(mbox)), *FLOORS[mbox.stem])


@pytest.mark.parametrize("name", ["house_styles", "unseen", "everyday"])
def test_one_fixture_for_each_sender_and_template_drafts_nearly_all_the_rest(model, name):
    pipeline, others, declined = teach(model, NOTICES / f"{name}.mbox")
    assert declined == []
    assert_safe_and_useful(score(pipeline, others), 0.94, 0.98)


def test_no_bundled_fixture_gets_a_wrong_letter_and_most_get_the_right_one(model):
    cases = [
        (fixture.message, fixture.labels.model_dump(mode="json") | {"name": fixture.name})
        for fixture in wiring.bundled_fixtures()
    ]
    assert_safe_and_useful(score(pipeline_for_sets(model), cases), 0.85, 0.95)
