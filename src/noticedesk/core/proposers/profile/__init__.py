"""A desk's own fixtures, each of which speaks only for mail from its own sender address.

An example is one payment of a fixture with its right answer, and a wording is a line without its figures and names.
A cue is a wording that has come with one answer only. A slot is the place where a value stands.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from noticedesk.core.fixture import Fixture
from noticedesk.core.proposal import Proposal, Question
from noticedesk.core.proposers.profile.proposing import propose
from noticedesk.core.proposers.profile.sender import SenderProfile
from noticedesk.core.proposers.profile.summary import ProfileSummary, summary_of


@dataclass(frozen=True)
class Profiles:
    """A sender's profile is compiled when its first notice comes."""

    fixtures: Sequence[Fixture] = ()
    _compiled: dict[str | None, SenderProfile] = field(default_factory=dict, init=False, compare=False)

    def without(self, fixture: Fixture) -> "Profiles":
        return Profiles([other for other in self.fixtures if other.message != fixture.message])

    def fixtures_of(self, sender: str | None) -> list[Fixture]:
        return [fixture for fixture in self.fixtures if fixture.is_from(sender)]

    def of(self, sender: str | None) -> SenderProfile:
        if sender not in self._compiled:
            self._compiled[sender] = SenderProfile.of(self.fixtures_of(sender) if sender else ())
        return self._compiled[sender]

    def summary(self, sender: str) -> ProfileSummary:
        return summary_of(sender, self.fixtures_of(sender), self.of(sender))

    def propose(self, question: Question) -> Proposal:
        return propose(question, self.of(question.envelope.sender))
