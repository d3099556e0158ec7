"""What in a message tells which payment it is about, whether or not the message is a notice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256

import regex

from noticedesk.core.candidates.accounts import accounts_in
from noticedesk.core.candidates.amounts import amounts_in
from noticedesk.core.candidates.codes import codes_in
from noticedesk.core.candidates.names import party_label
from noticedesk.core.candidates.parties import parties_of
from noticedesk.core.cases.evidence import Evidence, Identifiers
from noticedesk.core.cases.name_matching import words_of
from noticedesk.core.catalog import Field
from noticedesk.core.event import Event
from noticedesk.core.notice import Cell, Envelope, Item, Span, Zone
from noticedesk.core.vocabulary import ends_with, is_exactly, mentions, plain, starts_with

_FOUR_DIGITS = regex.compile(r"(?<![\w$.,/:#-])(?!20[0-9]{2})[0-9]{4}(?![\w/:-]|[.,][0-9])")
_PREFIX = regex.compile(r"[A-Za-z]+[_-]|[A-Za-z]{2,}(?=[0-9]+$)")


def identifiers_of(envelope: Envelope, item: Item, evidence: Evidence, platform: str) -> Identifiers:
    if envelope.is_automatic_reply:
        return Identifiers()
    if item.event:
        return _of_an_event(item.event)
    cells = [cell for cell in item.cells if cell.may_give_values]
    merchant, guesses = _merchant(envelope, item, evidence, platform)
    amounts = [figure for cell in cells for figure in amounts_in(cell) if not _is_other_amount(figure.span)]
    accounts = [found for cell in cells for found in accounts_in(cell)]
    is_labelled = any(found.quote.label for found in evidence.found.values()) or any(
        found.span.cell.label for found in accounts
    )
    # A correction may give the digits that it takes back with no word of an account.
    bare = [found[0] for cell in cells if evidence.is_correction for found in _FOUR_DIGITS.finditer(cell.text)]
    return Identifiers(
        message_id=envelope.message_id,
        thread=envelope.thread,
        sent_at=envelope.sent_at,
        is_row=item.is_row,
        is_labelled=item.is_row or is_labelled,
        is_free_text=not item.is_row,
        merchant=merchant,
        merchant_guesses=guesses,
        merchant_ids=tuple(text for text in sorted(evidence.ids) if _is_after("corrections.merchant_id", text, cells)),
        payers=tuple(_payers(evidence, cells)),
        references=evidence.references,
        payment_ids=_payment_ids(evidence, cells),
        amounts=tuple(dict.fromkeys(str(figure.money) for figure in amounts)),
        last_fours=tuple(dict.fromkeys([*(str(found.value) for found in accounts), *bare])),
        has_return_code=Field.RETURN_CODE in evidence.found or any(map(codes_in, cells)),
        quotes=envelope.is_forwarded or any(cell.zone is Zone.QUOTED for cell in cells),
        wording=_wording(item, evidence),
    )


def _of_an_event(event: Event) -> Identifiers:
    payment_ids: dict[str, tuple[str, ...]] = {}
    for text in event.references:
        series = _series_of(Span(Cell("", text), 0, len(text)))
        payment_ids[series] = (*payment_ids.get(series, ()), text.casefold())

    def given(*texts: object) -> tuple[str, ...]:
        return tuple(str(text) for text in texts if text)

    # All of a source's events are routine ones, but for those that come with an objection.
    wording = " ".join(given(event.sender, event.objection and event.objection.explanation))
    return Identifiers(
        event_id=f"{event.sender}/{event.id}",
        sent_at=event.occurred_at,
        is_labelled=True,
        merchant=event.merchant_name or None,
        merchant_guesses=given(event.merchant_name),
        merchant_ids=given(event.merchant_id),
        payers=given(event.payer_name),
        references=event.references,
        payment_ids=payment_ids,
        amounts=given(event.values.get(Field.AMOUNT)),
        last_fours=given(event.values.get(Field.LAST4)),
        has_return_code=Field.RETURN_CODE in event.values,
        wording=sha256(wording.encode()).hexdigest()[:16],
    )


def identifiers_from_lines(envelope: Envelope, evidence: Evidence, platform: str, *, is_row: bool) -> Identifiers:
    """For a case that release 0.1.0 stored, which kept its notice's lines and no more."""
    item = Item(tuple(evidence.cells()), is_row=is_row)
    return identifiers_of(replace(envelope, sender=evidence.sender), item, evidence, platform)


def _merchant(envelope: Envelope, item: Item, evidence: Evidence, platform: str) -> tuple[str | None, tuple[str, ...]]:
    """The pipeline names none in a message that it refused."""
    if evidence.merchant:
        return evidence.merchant.text, (evidence.merchant.text,)
    parties = parties_of(item, platform, envelope.sender)
    guesses = tuple(dict.fromkeys(span.text for span in parties.merchants))
    return guesses[0] if guesses and parties.is_labelled else None, guesses


def _is_other_amount(span: Span) -> bool:
    """A fee, a balance or a limit, by its label or the few words before it."""
    return mentions("corrections.other_amount", f"{span.cell.key} {plain(span.before(40))}")


def _places(text: str, cells: Sequence[Cell]) -> Iterator[Span]:
    return (Span(cell, at, at + len(text)) for cell in cells if (at := cell.text.find(text)) >= 0)


def _is_after(words: str, text: str, cells: Sequence[Cell]) -> bool:
    return any(mentions(words, f"{span.cell.key} {plain(span.before(20))}") for span in _places(text, cells))


def _payers(evidence: Evidence, cells: Sequence[Cell]) -> Iterator[str]:
    """The denylist takes anyone who may be a payer. To tell two payments apart, they must be called one."""
    for name in (term.text for term in evidence.denylist or () if term.kind == "payer_name"):
        if words_of(name) and any(
            party_label(span.cell) in ("payer", "holder")
            or ends_with("parties.before_payer", plain(span.before()))
            or starts_with("parties.after_payer", plain(span.after()))
            for span in _places(name, cells)
        ):
            yield name


def _payment_ids(evidence: Evidence, cells: Sequence[Cell]) -> dict[str, tuple[str, ...]]:
    """A bare "Our reference" is the payment's beside its other fields. Under a few sentences it may be the note's."""
    has_fields = any(found.quote.label for found in evidence.found.values())
    series: dict[str, tuple[str, ...]] = {}
    for text in evidence.references:
        span = next(_places(text, cells), None)
        if span is None or _is_after("corrections.message_id", text, cells):
            continue
        if has_fields or not span.cell.label or mentions("corrections.payment_id", span.cell.key):
            name = _series_of(span)
            series[name] = (*series.get(name, ()), text.casefold())
    return series


def _series_of(span: Span) -> str:
    """A return and its entry each have a trace number of the same shape, so only their labels tell which is given."""
    if prefix := _PREFIX.match(span.text):
        return prefix[0].casefold()
    label = span.cell.key if "trace" in f"{span.cell.key} {plain(span.before(30))}" else ""
    return f"{label} {len(span.text)} {'digits' if span.text.isdigit() else 'characters'}"


def _wording(item: Item, evidence: Evidence) -> str:
    """A digest of the words that stay the same from one of a sender's routine notices to the next."""
    of_values = {found.quote.label for found in evidence.found.values()} - {""}
    cells = (cell for cell in item.all_cells if cell.label not in of_values)
    sentences = [cell.line if mentions("corrections.remark", cell.key) else cell.label or cell.text for cell in cells]
    names = [term.text for term in evidence.denylist or () if term.kind in ("payer_name", "staff_name")]
    names += [*evidence.ids, evidence.merchant.text if evidence.merchant else ""]
    words = set(words_of("\n".join(sentences))) - set(words_of("\n".join(names)))
    kept = sorted(word for word in words if word.isalpha() and not is_exactly("corrections.varying", word))
    return sha256(" ".join(kept).encode()).hexdigest()[:16]
