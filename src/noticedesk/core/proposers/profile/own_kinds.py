"""Telling a desk's own kind from the built-in one that it is like, by the lines that only its fixtures have."""

from dataclasses import dataclass

from noticedesk.core.catalog import Kind
from noticedesk.core.notice import Item
from noticedesk.core.proposers.profile.comparison import Payment
from noticedesk.core.proposers.profile.sender import SenderProfile, kinds_of
from noticedesk.core.proposers.profile.wording import Wording


@dataclass(frozen=True)
class OwnKindSigns:
    """Each is a set of names of own kinds."""

    taught: frozenset[str] = frozenset()  # The sender has fixtures of them.
    shown: frozenset[str] = frozenset()  # The payment has all the lines that set them apart.
    hinted: frozenset[str] = frozenset()  # It has some of those, or there are none.


def own_kind_signs(item: Item, kind: Kind, profile: SenderProfile) -> OwnKindSigns:
    alike = [example for example in profile.examples if kind in kinds_of(example.choice)]
    taught = frozenset(example.own_kind for example in alike if example.own_kind)
    if not taught:
        return OwnKindSigns()
    repeated = Payment(item, profile).repeated
    cues = {name: _cues(name, profile) for name in taught}
    shown = frozenset(name for name in taught if any(some and some <= repeated for some in cues[name]))
    # Until the usual kind has a fixture too, the cues hold the whole layout, and to have some of them says nothing.
    has_a_rival = any(example.own_kind is None for example in alike)
    hinted = (name for name in taught if has_a_rival and any(some & repeated or not some for some in cues[name]))
    return OwnKindSigns(taught, shown, frozenset(hinted))


def _cues(name: str, profile: SenderProfile) -> list[frozenset[Wording]]:
    """For each of the kind's examples, the lines that no example of another kind has."""
    others = {wording for example in profile.examples if example.own_kind != name for wording in example.wordings}
    own = (example for example in profile.examples if example.own_kind == name)
    return [frozenset(wording for wording in example.telling - others if wording.has_words) for example in own]
