"""One template's file, and all that can be wrong with it."""

import keyword
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import regex
from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints
from pydantic import Field as Limits

from noticedesk.core.catalog import (
    CUSTOMER_RETURNS,
    FILLED_FROM,
    RETURNS,
    BlankType,
    Field,
    Kind,
    optional_fields,
    recorded_fields,
    retry_fields,
)
from noticedesk.core.event import sender_for, source_of
from noticedesk.core.letter import PARAGRAPH_BREAK, Correction, OwnKind, Template, When
from noticedesk.core.phrasebook import ENGLISH, language_code
from noticedesk.core.reasons import Reason
from noticedesk.core.return_codes import kinds_for
from noticedesk.core.values import ReturnCode

NO_LAST4 = frozenset({Field.LAST4})

# Checked on the text, because Jinja's parser drops comments and obeys `{{-` without leaving a trace.
_BARE_BLANK = regex.compile(r"\{\{ ?([a-z][a-z0-9_]*) ?\}\}")
_CONTROL = regex.compile(r"(?!\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]")
_JINJA_WORDS = frozenset({"true", "false", "none", "self"})
# The blanks that a setting fills, and the kinds of letter in which it is true.
_SET_FOR = {BlankType.FEE: RETURNS, BlankType.RETURNED_MONEY: CUSTOMER_RETURNS}

_Code = Annotated[str, AfterValidator(lambda text: ReturnCode(text.upper() if len(text) == 3 else text).code)]
_Sender = Annotated[
    str,
    StringConstraints(strip_whitespace=True, to_lower=True, min_length=1),
    # What is no address is an event's source, which may be written as the token has it or as the pages show it.
    AfterValidator(lambda text: text if "@" in text or source_of(text) else sender_for(text)),
]


class _WhenTable(BaseModel):
    model_config = ConfigDict(extra="forbid")

    codes: list[_Code] = Limits(default=[], min_length=1)
    senders: list[_Sender] = Limits(default=[], min_length=1)


class TemplateFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str
    kind: Kind
    language: Annotated[str, AfterValidator(language_code)] = ENGLISH
    when: _WhenTable = _WhenTable()
    subject: str
    body: str
    drop_lines: bool = False
    without_last4: str | None = None
    correction: Correction = Correction()
    blanks: dict[str, BlankType]

    def template(self, own_kind: OwnKind | None = None) -> Template:
        """With nothing yet from the desk's phrasebook or settings."""
        when = When(tuple(sorted(set(self.when.codes))), tuple(sorted(set(self.when.senders))))
        template = Template(self.id, self.kind, self.subject, self.body, self.blanks, correction=self.correction)
        template = replace(template, when=when, own_kind=own_kind, drop_lines=self.drop_lines)
        return replace(template, body_without_last4=self._body_without_last4(template))

    def _body_without_last4(self, template: Template) -> str | None:
        """None if the letter cannot do without the digits."""
        if self.kind not in RETURNS:
            return None
        digits = {name for name, blank in self.blanks.items() if blank is BlankType.LAST_FOUR}
        if self.without_last4 is not None:
            paragraphs = self.body.split(PARAGRAPH_BREAK)
            places = [at for at, text in enumerate(paragraphs) if not digits.isdisjoint(_BARE_BLANK.findall(text))]
            if len(places) != 1:
                return None
            paragraphs[places[0]] = self.without_last4.strip()
            return PARAGRAPH_BREAK.join(paragraphs)
        lines = [part for part in template.parts() if not digits.isdisjoint(_BARE_BLANK.findall(part))]
        stand_alone = all(digits.issuperset(_BARE_BLANK.findall(line)) and "\n" not in line for line in lines)
        if self.drop_lines and stand_alone and digits.isdisjoint(_BARE_BLANK.findall(self.subject)):
            return PARAGRAPH_BREAK.join(template.paragraphs(self.blanks.keys() - digits))
        return None


def faults_of_text(file: TemplateFile) -> Iterator[str]:
    """While there is one, the template cannot even be tried."""
    text = f"{file.subject}\n{file.body}\n{file.without_last4 or ''}"
    for line in filter(_is_more_than_blanks, text.splitlines()):
        yield f"only literal text and bare blanks such as {{{{ amount }}}} are allowed, not: {line!r}"
    if "\n" in file.subject or not file.subject.strip() or _CONTROL.search(text):
        yield "the subject must be one line, and no control character is allowed"
    if undeclared := set(_BARE_BLANK.findall(text)) - file.blanks.keys():
        yield (
            f"[blanks] does not give a type for {', '.join(sorted(undeclared))}. The types are {', '.join(BlankType)}; "
            "none holds a name or other text from a notice"
        )
    words = (file.correction.subject, file.correction.paragraph)
    if any(not line.strip() or not line.isprintable() or regex.search(r"[{}]", line) for line in words):
        yield "the subject and the paragraph of [correction] must each be one line, with no blank"


def faults_of_form(file: TemplateFile) -> Iterator[str]:
    if not regex.fullmatch(r"[a-z][a-z0-9_.-]{0,63}", file.id) or file.id in set(Reason):
        yield "the id must be a short lower-case name, and not that of a refusal"
    text = f"{file.subject}\n{file.body}\n{file.without_last4 or ''}"
    if unused := [name for name in file.blanks if not regex.search(rf"\{{[^}}]*\b{regex.escape(name)}\b", text)]:
        yield f"[blanks] has {', '.join(sorted(unused))}, which the text does not use"
    if file.without_last4 is not None and file.template().body_without_last4 is None:
        yield "without_last4 is for a return's letter that shows the last four in exactly one paragraph"
    if foreign := [code for code in file.when.codes if file.kind not in kinds_for(ReturnCode(code))]:
        yield f"when.codes has {', '.join(foreign)}, which no letter of the kind {file.kind} can have"
    for name, blank in file.blanks.items():
        if file.kind not in _SET_FOR.get(blank, Kind):
            yield f"{name} is of the type {blank}, which is only for {', '.join(sorted(_SET_FOR[blank]))}"


def faults_of_blanks(template: Template, omits: frozenset[Field]) -> Iterator[str]:
    """`omits` is what any of the desk's senders never gives."""
    yield from _misplaced(template, frozenset())
    if template.body_without_last4:
        yield from _misplaced(template.worded_for(()), NO_LAST4)
    elif template.kind in RETURNS and Field.LAST4 in omits:
        yield "a sender in says_less gives no last four, so this letter needs a without_last4 paragraph"


def second_money_blank(template: Template) -> str | None:
    """Release 0.1.0 loaded such a template, so it is switched off alone and does not stop the desk."""
    names = [name for name, blank in template.blanks.items() if blank is BlankType.MONEY]
    if len(names) < 2:
        return None
    return (
        f"{' and '.join(names)} are each of the type money, so each would show the payment's amount. Keep one name for "
        'the amount. For a fee, use the type "fee" and set return_fee in the desk; take any other figure out'
    )


def _is_more_than_blanks(line: str) -> bool:
    has_a_keyword = any(keyword.iskeyword(name) or name in _JINJA_WORDS for name in _BARE_BLANK.findall(line))
    return has_a_keyword or regex.search(r"[{}]", _BARE_BLANK.sub("", line)) is not None


def _misplaced(template: Template, omits: frozenset[Field]) -> Iterator[str]:
    def needs_of(text: str) -> set[str]:
        blanks = {template.blanks[name] for name in _BARE_BLANK.findall(text)}
        unset = {"the return_fee setting"} if BlankType.FEE in blanks - template.settings.keys() else set()
        return {FILLED_FROM[blank] for blank in blanks if blank in FILLED_FROM} | unset

    kind, required = template.kind, set(map(str, template.required(omits)))
    optional = {*optional_fields(kind), *recorded_fields(kind), *retry_fields(kind), Field.SENDER_NAME}
    in_body = needs_of(template.body) & set(Field)
    if foreign := (needs_of(template.subject) | (in_body - optional)) - required:
        yield f"a letter of this kind cannot be sure of {', '.join(sorted(foreign))} in that place"
    kept = [needs for needs in map(needs_of, template.parts()) if needs <= required]
    if absent := required.difference(*kept):
        yield f"the body must show {', '.join(sorted(absent))} in a paragraph with no optional blank"
