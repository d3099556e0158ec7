"""The neutral event, to which a team's own handler can map any processor's webhook."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated

import regex
from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError
from pydantic import Field as Described

from noticedesk.core.catalog import FIELDS, PARSERS, Field, Kind
from noticedesk.core.event import Event, OutOfScope
from noticedesk.core.reading.events.document import BadEventError, JsonObject, key_name, one_line
from noticedesk.core.reasons import OTHER_CURRENCY
from noticedesk.core.values import LARGEST_AMOUNT, Document, Money, ReturnCode

_MOST_TERMS = 100
KINDS = (*Kind, *OutOfScope)
_DOLLARS = "USD"


def _checked(check: Callable[[str], object]) -> AfterValidator:
    def unchanged(text: str) -> str:
        check(text)
        return text

    return AfterValidator(unchanged)


def _amount(text: str) -> None:
    if not 0 < Money.parse(text).cents <= LARGEST_AMOUNT.cents:
        raise ValueError


def _time(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    if time.tzinfo is None or not 2000 <= time.year < 3000:
        raise ValueError
    return time


def _text(text: str) -> str:
    if regex.search(r"(?!\s)\p{Cc}", text):
        raise ValueError
    return one_line(text)


_Text = Annotated[str, StringConstraints(max_length=200), AfterValidator(_text)]


class NeutralEvent(BaseModel):
    """A value that the processor does not give is left out, or null. The payment's record or a person supplies it."""

    # Each description completes "It must be", and is the whole of the error for that field.
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, title="Event")

    source: Annotated[str, AfterValidator(str.lower)] = Described(
        pattern=r"^[A-Za-z0-9][A-Za-z0-9 ._@+-]{0,99}$", description="the processor's name, as the token has it"
    )
    id: Annotated[_Text, StringConstraints(min_length=1)] = Described(
        description="the source's id of this event, a string of up to 200 printable characters"
    )
    kind: Annotated[str, _checked(KINDS.index)] = Described(
        description=f"one of {', '.join(KINDS)}", json_schema_extra={"enum": [*map(str, KINDS)]}
    )
    amount: Annotated[str, StringConstraints(pattern=r"^[0-9]{1,8}\.[0-9]{2}$"), _checked(_amount)] | None = Described(
        None, description=f'a string with two decimals, from "0.01" to "{LARGEST_AMOUNT}"'
    )
    currency: Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{3}$", to_upper=True)] | None = Described(
        None, description="three letters. Only USD, the default, gets a letter"
    )
    last4: Annotated[str, StringConstraints(pattern=r"^[0-9]{4}$")] | None = Described(
        None, description="a string of the account's last four digits"
    )
    return_code: Annotated[str, _checked(ReturnCode)] | None = Described(
        None, description=FIELDS[Field.RETURN_CODE].expected
    )
    respond_by: Annotated[str, _checked(PARSERS[Field.RESPOND_BY])] | None = Described(
        None, description=FIELDS[Field.RESPOND_BY].expected
    )
    documents: list[Annotated[str, _checked(Document)]] | None = Described(
        None, max_length=_MOST_TERMS, description=f"a list out of {', '.join(Document)}"
    )
    occurred_at: Annotated[str, _checked(_time)] | None = Described(
        None, description="a time with its offset, like 2026-11-13T17:00:00Z. It orders events that overtake each other"
    )
    reference: _Text | None = Described(
        None, description="the payment's id, a string of up to 200 printable characters"
    )
    merchant_name: _Text | None = Described(None, description="a name of up to 200 printable characters")
    merchant_id: _Text | None = Described(
        None, description="the merchant's id, a string of up to 200 printable characters"
    )
    withhold: list[_Text] | None = Described(
        None,
        max_length=_MOST_TERMS,
        description=f"a list of up to {_MOST_TERMS} terms for the denylist, each of up to 200 printable characters",
    )


def neutral_event(document: JsonObject) -> Event:
    """Raises BadEventError."""
    try:
        given = NeutralEvent.model_validate(document)
    except ValidationError as error:
        raise _explained(error, document) from None
    is_dollars = given.currency in (None, _DOLLARS)
    stated = {
        Field.AMOUNT: given.amount if is_dollars else None,
        Field.LAST4: given.last4,
        Field.RETURN_CODE: given.return_code,
        Field.RESPOND_BY: given.respond_by,
        Field.DOCUMENTS: ",".join(given.documents or ()),
    }
    is_in_scope = given.kind in tuple(Kind)
    return Event(
        given.source,
        given.id,
        given.kind,
        # Some handlers stamp the time at which they post, which differs when they try again.
        fingerprint=given.model_dump_json(exclude={"occurred_at"}, exclude_none=True),
        kinds=frozenset({Kind(given.kind)} if is_in_scope else ()),
        out_of_scope=None if is_in_scope else OutOfScope(given.kind),
        objection=None if is_dollars else OTHER_CURRENCY,
        values={name: PARSERS[name](text) for name, text in stated.items() if text},
        occurred_at=_time(given.occurred_at) if given.occurred_at else None,
        references=(given.reference,) if given.reference else (),
        merchant_name=given.merchant_name or "",
        merchant_id=given.merchant_id or "",
        withhold=tuple(filter(None, given.withhold or ())),
        details=() if is_dollars else (("In another currency", f"{given.amount or ''} {given.currency}".strip()),),
    )


def _explained(error: ValidationError, document: JsonObject) -> BadEventError:
    """An unknown key comes first, as it is likely the missing one misspelt."""
    fields = NeutralEvent.model_fields
    if unknown := [key_name(key) for key in document if key not in fields]:
        return BadEventError(f"An event has no field {unknown[0]}. Its fields are {', '.join(fields)}.", unknown[0])
    name = str(error.errors(include_input=False)[0]["loc"][0])
    lead = f"The event's {name} must be" if name in document else f"The event needs {name}:"
    return BadEventError(f"{lead} {fields[name].description}.", name)
