"""The embedded model's answer: it gives each candidate a role, and scores the kinds of notice."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from noticedesk.core.extraction.answer import LONGEST_TEXT, MOST_TERMS, ModelUnavailableError, Question
from noticedesk.core.extraction.codes import return_codes
from noticedesk.core.extraction.names import is_house_name, names_in, same_name
from noticedesk.core.extraction.requests import requested_documents
from noticedesk.core.facts import Sourced
from noticedesk.core.fixture import Fixture
from noticedesk.core.guard.harvest import is_distinctive
from noticedesk.core.policy import CUSTOMER_RETURNS, OWN_ACCOUNT_RETURNS, RETURNS, REVIEWS, Field, Kind
from noticedesk.core.reasons import Reason
from noticedesk.core.return_codes import customer_kind, kinds_for
from noticedesk.core.tokens.accounts import accounts_in
from noticedesk.core.tokens.amounts import amounts_in
from noticedesk.core.tokens.days import days_in
from noticedesk.core.values import ReturnCode
from noticedesk.core.vocabulary import mentions
from noticedesk.models.embedded.encoder import Encoder, locate
from noticedesk.models.embedded.features import Sight, line_sights, name_sight, value_sight
from noticedesk.models.embedded.heads import Head
from noticedesk.models.embedded.learning import learnt
from noticedesk.models.embedded.sights import CUSTOMER, MERCHANT, kind_sights, value_cells

_KINDS = {kind.partition(".")[2]: kind for kind in Kind}
_UNUSUAL = 0.02
_SURE = 0.8
# Code checks whatever is pointed at, so the model abstains only from what it finds most unlikely.
_LEAST_LIKELY_VALUE = 0.02
_QUOTED_DISCOUNT = 0.3
_LIKELY = 0.6


class EmbeddedModel:
    """Loads on the first question, so that refusals which need no model need no download."""

    def __init__(self, fixtures: Sequence[Fixture], folder: Path | None = None) -> None:
        self._fixtures = fixtures
        self._folder = folder
        self._loaded: tuple[Encoder, dict[str, Head]] | ModelUnavailableError | None = None

    def load(self) -> tuple[Encoder, dict[str, Head]]:
        if self._loaded is None:
            try:
                encoder = Encoder(locate(self._folder))
                self._loaded = encoder, learnt(self._fixtures, encoder.embed)
            except ModelUnavailableError as error:
                self._loaded = error  # Kept, so that a batch does not wait on the network for every notice.
        if isinstance(self._loaded, ModelUnavailableError):
            raise ModelUnavailableError(str(self._loaded))
        return self._loaded

    def answer(self, question: Question) -> str:
        return json.dumps(_Pointer(question, *self.load()).answer())


class _Pointer:
    def __init__(self, question: Question, encoder: Encoder, heads: dict[str, Head]) -> None:
        self._question = question
        self._encoder = encoder
        self._heads = heads
        self._cells = value_cells(question.item)
        self._merchant, self._outsiders, self._roles = self._cast()

    def _judge(self, head: str, bag: Sequence[Sight]) -> dict[str, float]:
        return self._heads[head].judge(bag, self._encoder.embed)

    def answer(self) -> dict[str, object]:
        code = self._code()
        kind = self._kind(code)
        fields = {Field.MERCHANT_NAME: self._merchant, **(self._values(kind or Kind.OPENED, code))}
        return {
            "template_id": self._question.template_ids.get(kind, Reason.UNSUPPORTED) if kind else Reason.NOT_A_NOTICE,
            "fields": {name: value for name, value in fields.items() if value},
            "denylist_terms": [term for term in self._terms() if len(term) <= LONGEST_TEXT][:MOST_TERMS],
        }

    def _cast(self) -> tuple[str | None, list[str], dict[str, str]]:
        """The merchant's name, the names of payers and staff, and the role that stands in for each name."""
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for cell in (*self._question.item.context, *self._cells):
            for span in names_in(cell) if cell.label or cell in self._cells else ():
                if not is_house_name(span.text, self._question.platform, self._question.envelope.sender):
                    votes[span.text].update(self._judge("name", [name_sight(span)]))
        roles = {name: max(vote, key=vote.__getitem__) for name, vote in votes.items()}
        likeliest = max(votes, key=lambda name: votes[name]["merchant"] + votes[name]["holder"] / 4, default=None)
        merchant = likeliest if likeliest and roles[likeliest] in ("merchant", "holder") else None
        stand_ins = {name: MERCHANT for name in votes if merchant and same_name(name, merchant)}
        outsiders = [name for name in votes if name not in stand_ins and roles[name] in ("payer", "holder", "staff")]
        return merchant, outsiders, stand_ins | {name: CUSTOMER for name in outsiders if roles[name] != "staff"}

    def _code(self) -> ReturnCode | None:
        """A return code is unmistakable as a token, so there is nothing for the encoder to judge."""
        codes = (found.value for found in return_codes(self._question.item.cells))
        return next((code for code in codes if isinstance(code, ReturnCode)), None)

    def _kind(self, code: ReturnCode | None) -> Kind | None:
        item, envelope = self._question.item, self._question.envelope
        sights = kind_sights(envelope, item.cells, self._roles)
        if not sights:
            return None
        likely = self._weighed(sights, code)
        if item.is_row and max(likely.values()) < _SURE * sum(likely.values()):
            # A row may leave it to the text above the table to say what its payment is.
            likely = self._weighed(sights + kind_sights(envelope, item.context, self._roles), code)
        kind = _KINDS.get(max(likely, key=likely.__getitem__))
        return customer_kind(code) if kind in CUSTOMER_RETURNS else kind

    def _weighed(self, sights: list[Sight], code: ReturnCode | None) -> dict[str, float]:
        """The head's judgement, weighed by which kinds come with a return code and which without."""
        usual = (
            kinds_for(code) | (CUSTOMER_RETURNS if CUSTOMER_RETURNS & kinds_for(code) else set()) if code else REVIEWS
        )
        return {
            name: share * (1 if _KINDS.get(name) in usual or not (code or name in _KINDS) else _UNUSUAL)
            for name, share in self._judge("kind", sights).items()
        }

    def _values(self, kind: Kind, code: ReturnCode | None) -> dict[Field, str | None]:
        amounts = (Sourced(figure.money, figure.span) for cell in self._cells for figure in amounts_in(cell))
        owners = ["plain", "merchant"] if kind in OWN_ACCOUNT_RETURNS else ["plain", "customer"]
        values = {
            Field.AMOUNT: self._point("amount", ["payment"], amounts),
            Field.LAST4: self._point("account", owners, (found for cell in self._cells for found in accounts_in(cell))),
        }
        if kind in RETURNS:
            values[Field.RETURN_CODE] = str(code) if code else None
        if kind is Kind.DOCUMENTS_REQUESTED:
            sent_on = self._question.envelope.sent_on
            days = (found for cell in self._cells if cell.is_current for found in days_in(cell, sent_on))
            values[Field.RESPOND_BY] = self._point("day", ["deadline"], days)
            values[Field.DOCUMENTS] = next(
                (str(found.value) for found in requested_documents(tuple(self._cells))), None
            )
        return values

    def _point(self, head: str, roles: list[str], candidates: Iterable[Sourced]) -> str | None:
        best, pointed = _LEAST_LIKELY_VALUE, None
        for candidate in candidates:
            likely = self._judge(head, [value_sight(candidate.span, self._roles)])
            share = sum(likely[role] for role in roles) * (1 if candidate.span.cell.is_current else _QUOTED_DISCOUNT)
            if share > best:
                best, pointed = share, str(candidate.value)
        return pointed

    def _terms(self) -> list[str]:
        terms = list(self._outsiders)
        for cell in (cell for cell in self._cells if cell.is_current):
            if mentions("labels.identifier", cell.key):
                terms += [cell.text] if len(cell.text) > 5 and " " not in cell.text and not cell.text.isalpha() else []
            elif is_distinctive(cell.text):
                sights = list(line_sights(cell, self._roles, self._question.envelope.sender))
                terms += [cell.text] if sights and self._judge("line", sights)["risk"] > _LIKELY else []
        return terms
