"""The `desks` tables. Each is read by itself, so that a bad one switches off no other."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from noticedesk.core.validation import problems_in
from noticedesk.settings.desk import AlertSettings, DeskSettings, EventSettings, RecordSettings
from noticedesk.settings.mail import InboxSettings, OutgoingSettings
from noticedesk.settings.section import Section

Table = dict[str, Any]
Tools = Mapping[str, Mapping[str, Table]]  # by kind, then by name
_TABLES: dict[str, type[Section]] = {
    "inbox": InboxSettings,
    "outgoing": OutgoingSettings,
    "alerts": AlertSettings,
    "events": EventSettings,
    "records": RecordSettings,
}


def read_desks(
    tables: Mapping[str, Table], tools: Tools, context: object
) -> tuple[dict[str, DeskSettings], dict[str, str]]:
    """The valid desks, and what is wrong with each of the others."""
    inboxes = {name: _valid_inboxes(table, tools) for name, table in tables.items()}
    sound, broken = {}, {}
    for name, table in tables.items():
        others = [inbox for other, theirs in inboxes.items() if other != name for inbox in theirs]
        try:
            desk = DeskSettings.model_validate(
                {key: _granted(key, value, tools) for key, value in table.items()}, context=context
            )
            sound[name] = desk.model_copy(update={"inbox": _routed(desk.inbox, others)})
        except ValidationError as error:
            broken[name] = problems_in(error, within=("desks", name)) + _advice_on_misplaced_keys(name, error)
        except ValueError as error:
            broken[name] = f"desks.{name}.{error}"
    return sound, broken


def _advice_on_misplaced_keys(desk: str, error: ValidationError) -> str:
    """Keys fall into the table above them when their own heading is left commented out."""
    strays = {problem["loc"][-1] for problem in error.errors() if problem["type"] == "extra_forbidden"}
    homes = [f"[desks.{desk}.{name}]" for name, table in _TABLES.items() if strays and strays <= {*table.model_fields}]
    return f". Put {' or '.join(homes)} above, or remove the # before it" if homes else ""


def _granted(kind: str, value: object, tools: Tools) -> object:
    """A table that says `use = "NAME"` gets the keys of `[tools.KIND.NAME]`. Nothing else ever reads a tool."""
    if isinstance(value, list):
        return [_granted(kind, each, tools) for each in value]
    if not isinstance(value, dict) or "use" not in value:
        return value
    own = {key: each for key, each in value.items() if key != "use"}
    if (tool := tools.get(kind, {}).get(str(value["use"]))) is None:
        raise ValueError(f"{kind}.use: there is no table [tools.{kind}.{value['use']}]")
    if both := sorted(own.keys() & tool.keys()):
        raise ValueError(f"{kind}: {', '.join(both)} is set by [tools.{kind}.{value['use']}] already")
    return tool | own


def _valid_inboxes(table: Table, tools: Tools) -> list[InboxSettings]:
    """Also of a desk that is otherwise broken: its mail waits for it."""
    given, inboxes = table.get("inbox", []), []
    for each in given if isinstance(given, list) else [given]:
        with suppress(ValueError):
            inboxes.append(InboxSettings.model_validate(_granted("inbox", each, tools)))
    return inboxes


def _routed(inboxes: list[InboxSettings], others: list[InboxSettings]) -> list[InboxSettings]:
    if len({inbox.name for inbox in inboxes}) < len(inboxes):
        raise ValueError("inbox: the same folder is given twice")
    return [inbox.shared_with(others) for inbox in inboxes]
