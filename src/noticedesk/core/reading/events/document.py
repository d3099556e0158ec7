"""An event's JSON, before either format is read from it."""

import json
from typing import Any

from noticedesk.core.reading.blocks import squeezed, visible
from noticedesk.core.reading.files.formats import UnreadableError

JsonObject = dict[str, Any]


class BadEventError(UnreadableError):
    """Its text names the field, and quotes no value."""

    def __init__(self, explanation: str, field: str = "") -> None:
        super().__init__(explanation)
        self.field = field


def document_in(raw: bytes) -> JsonObject:
    """Raises BadEventError."""
    try:
        document = json.loads(raw, object_pairs_hook=_without_rivals)
    except json.JSONDecodeError as error:
        raise BadEventError(f"The event is not valid JSON, at line {error.lineno}, column {error.colno}.") from None
    except UnicodeDecodeError:
        raise BadEventError("The event is not in UTF-8.") from None
    except (RecursionError, ValueError):
        raise BadEventError("The event is nested too deeply, or holds a number that is too long.") from None
    if not isinstance(document, dict):
        raise BadEventError("The event must be one JSON object.")
    return document


def one_line(text: str) -> str:
    """As it can be stored and shown. JSON can spell a NUL, or half of a surrogate pair."""
    return squeezed("".join(char for char in visible(squeezed(text)) if char.isprintable()))


def key_name(key: str) -> str:
    """A key that is not ours, short enough to be named."""
    return one_line(key)[:40]


def _without_rivals(members: list[tuple[str, Any]]) -> JsonObject:
    """The standard library would keep the last of two amounts."""
    document: JsonObject = {}
    for key, value in members:
        if document.setdefault(key, value) is not value:
            raise BadEventError(f"The event gives {key_name(key)} twice.", key_name(key))
    return document
