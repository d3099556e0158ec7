"""What a person has typed on the case page, apart from what the page merely showed them.

Beside each input of the letter stands a hidden `saved-NAME`. An input that still equals it is no change, so a form
that comes back after a colleague's edit undoes none of it. With no `saved-NAME`, whatever is posted is a change.
"""

from dataclasses import dataclass

from starlette.datastructures import FormData

from noticedesk.core.cases.changes import TEMPLATE
from noticedesk.core.catalog import Field
from noticedesk.services.access import SeenCase
from noticedesk.services.review.editing import Edit
from noticedesk.web.visitor import PostedForm

NAME = "letter"
_OF_THE_LETTER = (TEMPLATE, "language", *Field, "greeting", "note")
_BESIDE_A_VALUE = ("source", *(f"pointed-{name}" for name in Field))
COMMENTS = ("comment", "reason", "remedy", "outcome", "text")
_OF_AN_ACTION = (*COMMENTS, "hole")


@dataclass(frozen=True)
class CaseForm:
    posted: PostedForm

    def seen(self, case_id: int) -> SeenCase:
        revision = self.posted["revision"][:10]
        return SeenCase(case_id, int(revision) if revision.isdecimal() else -1)

    @property
    def is_from_the_page(self) -> bool:
        return self.posted["form"] == NAME

    @property
    def changes(self) -> dict[str, str]:
        texts = {name: self._text(name) for name in _OF_THE_LETTER if self.posted.get(name) is not None}
        return {name: text for name, text in texts.items() if not self._is_as_saved(name, text)}

    @property
    def edit(self) -> Edit:
        changes = self.changes
        values = {name: changes[name] for name in Field if name in changes}
        words = {name: changes.get(name) for name in ("greeting", "note", "language")}
        pointed = {name: self.posted[f"pointed-{name}"] for name in values}
        return Edit(changes.get(TEMPLATE), values, self.posted["source"], pointed=pointed, **words)

    @property
    def has_comments(self) -> bool:
        return any(self.posted[name].strip() for name in COMMENTS)

    def without(self, name: str) -> "CaseForm":
        """Less the comment that a button has recorded."""
        return CaseForm(self.posted.without(name))

    def kept(self, *, with_changes: bool) -> PostedForm:
        """What the next page puts back into its inputs."""
        names = ["recipient", *(_BESIDE_A_VALUE if with_changes else ()), *_OF_AN_ACTION]
        typed = {name: self.posted[name] for name in names if self.posted[name]}
        return PostedForm(FormData({"form": NAME, **typed, **(self.changes if with_changes else {})}))

    def _text(self, name: str) -> str:
        """A name may have several controls: tick boxes, or a choice of values and a box in which to type another."""
        given = [text for text in dict.fromkeys(self.posted.all(name)) if text.strip()]
        if name == Field.DOCUMENTS:
            return ",".join(dict.fromkeys(",".join(given).split(",")))
        new = [text for text in given if not self._is_as_saved(name, text)] or given
        # A typed value comes after the choices, and wins. A letter's button comes before the list.
        return new[0 if name == TEMPLATE else -1] if new else ""

    def _is_as_saved(self, name: str, text: str) -> bool:
        saved = self.posted.get(f"saved-{name}")
        if saved is not None and name == Field.DOCUMENTS:
            return set(text.split(",")) == set(saved.split(","))
        return text == saved
