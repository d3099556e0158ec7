"""The steps of `noticedesk fixtures add`: take the answer, show the proposal, ask, save."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import regex
import typer

from noticedesk import wiring
from noticedesk.adapters.mail_files import messages_in
from noticedesk.adapters.secret_key import load_key
from noticedesk.cli.common import BAD_SETTINGS, UNREACHABLE, fail, is_confirmed, plain_errors
from noticedesk.cli.text_output import printable
from noticedesk.core.cases.people import Person
from noticedesk.core.category_changes import CategoryChanges, on_adding
from noticedesk.core.fixture import Expected
from noticedesk.core.gate import Gate
from noticedesk.core.reasons import Reason
from noticedesk.ports import UnreachableError
from noticedesk.scrubbing.answers import letter_answer, refusal_answer
from noticedesk.services.fixtures.adding import FixtureStore, Proposal, Saved, propose, save
from noticedesk.services.fixtures.answers import FAULTS, Declined
from noticedesk.services.fixtures.leak_check import HashFile, record_file
from noticedesk.settings import DeskSettings, Settings, SettingsError

if TYPE_CHECKING:
    from noticedesk.services.desk import Desk
    from noticedesk.services.fixtures.changing import DeskFixtures

_REFUSALS = [reason for reason in Reason if reason not in FAULTS]


def fixture_store_for(config: Path, settings: Settings, desk: DeskSettings) -> FixtureStore:
    is_first = False
    if not settings.key_file.exists():
        from noticedesk.wiring.deployment import database_for

        with plain_errors():
            is_first = not database_for(settings, config).has_key()
    record = HashFile(record_file(settings.key_file), load_key(settings.key_file, create=is_first))
    return FixtureStore(desk, record, cache(lambda: wiring.pipeline_for(desk, wiring.model_for(settings, desk))))


def has_database(config: Path, settings: Settings) -> bool:
    """A fixture can also be made before the desk first runs, or away from its database."""
    from noticedesk.wiring.deployment import database_for

    with suppress(UnreachableError, SettingsError):
        return settings.key_file.exists() and database_for(settings, config).has_key()
    return False


def stated_answer(desk: DeskSettings, template: str | None, fields: list[str], refusal: str | None) -> Expected | None:
    if template is not None and refusal is not None:
        fail("Give --template or --refusal, not both.", BAD_SETTINGS)
    if template in _REFUSALS:
        template, refusal = None, template
    if template is None:
        if fields:
            fail("--field goes with the --template of a letter.", BAD_SETTINGS)
        if refusal is not None and refusal not in _REFUSALS:
            fail(f"--refusal is one of: {', '.join(_REFUSALS)}.", BAD_SETTINGS)
        return refusal_answer(Reason(refusal)) if refusal else None
    registry = wiring.registry_for(desk)
    if (letter := registry.with_id(template) or registry.default_for(template)) is None:
        fail(f"--template is one of: {', '.join(one.id for one in registry.defaults)}.", BAD_SETTINGS)
    typed = {name.strip(): value for name, equals, value in (field.partition("=") for field in fields) if equals}
    if len(typed) != len(fields):
        fail("Give each --field once, as NAME=VALUE.", BAD_SETTINGS)
    try:
        answer = letter_answer(letter.kind, typed)
    except ValueError as error:
        fail(str(error), BAD_SETTINGS)
    return answer.model_copy(update={"own_kind": letter.own_kind.name}) if letter.own_kind else answer


def one_message(file: str) -> bytes:
    mail, *more = islice(messages_in(file), 2)
    if mail.error:
        fail(f"Cannot read {file}: {mail.error}.", UNREACHABLE)
    if more:
        fail(f"{file} holds several messages. Save the notice as a file of its own.", BAD_SETTINGS)
    return mail.raw


def add(
    raw: bytes,
    answer: Expected | None,
    target: "FixtureStore | DeskFixtures",
    *,
    row: int | None,
    hide: list[str],
    says_less: bool,
    yes: bool,
) -> None:
    """At a desk with a database, the fixture goes on record and waiting cases are read again."""
    fixture_store = target if isinstance(target, FixtureStore) else target.store
    proposal = propose(raw, answer, fixture_store, row=row, hide=hide, says_less=says_less)
    if isinstance(proposal, Declined):
        fail(f"No fixture was written. {proposal.explanation}", UNREACHABLE if proposal.is_outage else BAD_SETTINGS)
    pipeline = fixture_store.pipeline()
    changes = on_adding(Gate(pipeline), replace(proposal.fixture, trust=pipeline.trust))
    write = partial(save, proposal, target) if isinstance(target, FixtureStore) else partial(target.save, proposal)
    _offer(proposal, changes, write, yes=yes)


def add_case(
    desk: "Desk",
    person: Person,
    settings: Settings,
    case: int,
    answer: Expected | None,
    *,
    hide: list[str],
    says_less: bool,
    yes: bool,
) -> None:
    from noticedesk.services.fixtures.from_case import CaseFixtures

    maker = CaseFixtures(desk, person, settings.key_file)
    proposal = maker.propose(case, answer, hide, says_less=says_less)
    changes = maker.effects_of_saving(proposal).categories
    _offer(proposal, changes, partial(maker.save, proposal, case_id=case), yes=yes)


def _offer(proposal: Proposal, changes: CategoryChanges, write: Callable[[], Saved], *, yes: bool) -> None:
    if changes.objection:
        fail(f"No fixture was written. {changes.objection}", UNREACHABLE if changes.outage else BAD_SETTINGS)
    # With --yes the output may go to a log, so it holds nothing real.
    for line in (*(() if yes else _comparison(proposal)), *_outcome(proposal), *_changes(changes)):
        typer.echo(printable(line.expandtabs()))
    unanswered = "No fixture was written. To write it without being asked, give --yes."
    if not yes and not is_confirmed("Is the answer right, and is nothing real left?", unanswered):
        typer.echo("No fixture was written.")
        return
    try:
        saved = write()
    except OSError as error:
        fail(f"No fixture was written. Cannot write {error.filename}: {error.strerror}.", UNREACHABLE)
    typer.echo(f"Wrote {saved.path}" + ("" if saved.is_new else ", in place of this notice's earlier fixture"))
    typer.echo("`noticedesk categories` shows whether the desk now gets it right, and so drafts its kind by itself.")


def _comparison(proposal: Proposal) -> Iterator[str]:
    for heading, text in (("Before", proposal.before), ("After", proposal.after)):
        lines = regex.sub(r"\n\s*\n", "\n\n", text).split("\n")
        yield from (heading, *(f"  │ {line}".rstrip() for line in lines), "")
    yield "Replaced"
    yield from (f"  {entry.kind:8}{entry.old}  →  {entry.new}" for entry in proposal.replacements)
    yield from ("", "The notice's answer", *map(_answer_line, proposal.answers))


def _outcome(proposal: Proposal) -> Iterator[str]:
    yield from ("The fixture's answer", *map(_answer_line, proposal.fixture.labels.items), *proposal.remarks)


def _changes(changes: CategoryChanges) -> Iterator[str]:
    yield from (f"It opens {template}." for template in changes.opened)
    yield from (f"It closes {template}." for template in changes.closed)
    yield from (f"{template} will be closed. {why}" for template, why in changes.still_closed)
    yield from (f"The desk will still not give this answer. {why}" for why in changes.not_learnt)


def _answer_line(answer: Expected) -> str:
    values = (f"{name}={value}" for name, value in answer.fields.items())
    return "  " + "  ".join([answer.kind_name or f"no letter: {answer.reasons[0]}", *values])
