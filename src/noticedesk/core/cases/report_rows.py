"""A report's rows, read by what a person says of its columns and type codes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from noticedesk.core.cases.evidence import Evidence, StoredDoubt
from noticedesk.core.cases.pointing import NoticeText, Option
from noticedesk.core.cases.titles import PARTS
from noticedesk.core.cases.version import Version
from noticedesk.core.catalog import CUSTOMER_RETURNS, RETURNS, Field, optional_fields, required_fields
from noticedesk.core.letter import Template
from noticedesk.core.letters.registry import Registry
from noticedesk.core.proposal import Proposer
from noticedesk.core.proposers.answer import REFUSALS
from noticedesk.core.proposers.profile.slots import Form
from noticedesk.core.reasons import Reason
from noticedesk.core.return_codes import customer_kind, kinds_for
from noticedesk.core.values import ReturnCode


@dataclass(frozen=True)
class Role:
    """What a column holds."""

    title: str
    field: Field | None = None
    form: Form = Form.USUAL

    def fits(self, option: Option) -> bool:
        return (option.field, option.form) == (self.field, self.form)


TYPE = "type"
ROLES = {
    TYPE: Role("Type: it tells the letter"),
    "amount": Role("Amount", Field.AMOUNT),
    "cents": Role("Amount, in cents", Field.AMOUNT, Form.CENTS),
    "dollars": Role("Amount, in dollars", Field.AMOUNT, Form.DOLLARS),
    "last4": Role("Account", Field.LAST4),
    "return_code": Role("Return code", Field.RETURN_CODE),
    "respond_by": Role("Respond by", Field.RESPOND_BY),
}

# The model's other doubts are of which letter it is.
_NO_LETTER_IS_DUE = {text for reason, text in REFUSALS.items() if reason is not Reason.UNSURE}

TypeCode = tuple[str, ...]  # What a row has in each column of the role TYPE.


@dataclass(frozen=True)
class RowReading:
    """`obstacle` says why the row cannot follow. `pointed` holds the values of the named columns."""

    letter: Template | None = None  # Its kind's default template.
    pointed: Mapping[Field, Option] = field(default_factory=dict)
    obstacle: str | None = None


@dataclass(frozen=True)
class Row:
    evidence: Evidence
    version: Version

    @cached_property
    def _text(self) -> NoticeText:
        return NoticeText(self.evidence)

    @cached_property
    def columns(self) -> dict[str, int]:
        """Each column's name, with the line that has this row's value."""
        columns: dict[str, int] = {}
        cells = self._text.cells
        for line in range(self.evidence.row_start or len(cells), len(cells)):
            if (name := cells[line].label) and cells[line].may_give_values:
                columns[f"{name} ({len(columns) + 1})" if name in columns else name] = line
        return columns

    def text(self, column: str) -> str:
        return self._text.cells[self.columns[column]].text if column in self.columns else ""

    def options(self, column: str) -> list[Option]:
        return self._text.options(self.columns[column]) if column in self.columns else []

    def type_code(self, roles: Mapping[str, str]) -> TypeCode:
        return tuple(self.text(column) for column, role in roles.items() if role == TYPE)

    def known_roles(self) -> Iterator[tuple[str, str]]:
        """The columns from which the row's values have come so far."""
        for name, fact in self.version.facts.items():
            found = self.evidence.found.get(name)
            for column, line in self.columns.items():
                is_its = fact.place.line == line if fact.place else found is not None and found.quote.label == column
                options = [
                    one for one in self.options(column) if is_its and (one.field, one.value) == (name, fact.value)
                ]
                yield from ((column, key) for key, role in ROLES.items() if any(map(role.fits, options)))

    def read(self, roles: Mapping[str, str], letters: Mapping[TypeCode, Template], registry: Registry) -> RowReading:
        """`roles` is by column. A field with no column keeps the value that the row has, unless that is in doubt."""
        if not roles.keys() <= self.columns.keys():
            return RowReading(obstacle="It has other columns.")
        if (letter := letters.get(self.type_code(roles))) is None:
            return RowReading(obstacle="No letter is chosen for its type.")
        if doubt := next((one for one in self.evidence.doubts if not self._is_answered(one, roles)), None):
            return RowReading(obstacle=doubt.explanation)
        required, pointed = letter.required(self.version.omits), dict[Field, Option]()
        for name in (*required_fields(letter.kind), *optional_fields(letter.kind)):
            named = {column: ROLES[role] for column, role in roles.items() if ROLES[role].field is name}
            options = {
                one.value: one for column, role in named.items() for one in self.options(column) if role.fits(one)
            }
            fact = self.version.facts.get(name)
            lacks_a_sure_value = name in required
            if fact:
                lacks_a_sure_value = not fact.by and self.evidence.is_in_doubt(name, fact.value)
            if len(options) == 1:
                (pointed[name],) = options.values()
            elif options or (named and (fact or name in required)):
                return RowReading(obstacle=f"{PARTS[name]}: its column has no one value that a letter can carry.")
            elif lacks_a_sure_value:
                return RowReading(obstacle=f"{PARTS[name]}: name its column.")
        return self._by_its_code(letter, pointed, registry) if letter.kind in RETURNS else RowReading(letter, pointed)

    def _by_its_code(self, letter: Template, pointed: Mapping[Field, Option], registry: Registry) -> RowReading:
        """The code alone tells whether a customer's payment was unauthorized."""
        code = ReturnCode((pointed.get(Field.RETURN_CODE) or self.version.facts[Field.RETURN_CODE]).value)
        due = registry.get(customer_kind(code)) if letter.kind_name in CUSTOMER_RETURNS else letter
        if due is None:
            return RowReading(obstacle="The desk has no template for its letter.")
        if due.kind not in kinds_for(code):
            return RowReading(obstacle="Its return code cannot occur in that letter.")
        return RowReading(due, pointed)

    def _is_answered(self, doubt: StoredDoubt, roles: Mapping[str, str]) -> bool:
        """Naming the columns settles the letter and the values. It says nothing of a retraction or a currency."""
        if doubt.source == Proposer.PROFILE:
            return not doubt.line or doubt.line in (self._text.cells[self.columns[column]].line for column in roles)
        if doubt.source == Proposer.MODEL:
            return not doubt.line and doubt.explanation not in _NO_LETTER_IS_DUE
        was_read = bool(self.evidence.found or self.evidence.candidates or self.evidence.chosen_by)
        return was_read and not (doubt.source or doubt.line)
