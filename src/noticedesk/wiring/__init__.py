"""Building a desk's working parts from its settings."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from noticedesk import bundled
from noticedesk.adapters.folders import fixtures_in
from noticedesk.core.fixture import Fixture
from noticedesk.core.gate import Gate
from noticedesk.core.ledger.records import Ledger
from noticedesk.core.letters.registry import Registry
from noticedesk.core.pipeline import Pipeline
from noticedesk.core.proposers.answer import Model
from noticedesk.models.embedded.model import EmbeddedModel
from noticedesk.ports import UnreachableError
from noticedesk.services.fixtures.watch import FixtureWatch
from noticedesk.services.templates import load_templates
from noticedesk.settings import DeskSettings, Settings, SettingsError, load_settings
from noticedesk.settings.desk import RecordSettings
from noticedesk.wiring.desk_terms import desk_terms

if TYPE_CHECKING:
    from noticedesk.models.language.model import LanguageModel

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # Its warnings quote the file.


def registry_for(desk: DeskSettings) -> Registry:
    """The tests try every sentence of the bundled templates, so a start need not."""
    loaded = load_templates(desk, tries_every_sentence=desk.templates is not None)
    if loaded.faults:
        first, *others = loaded.faults
        more = f" (`noticedesk templates check` names {len(others)} more)" if others else ""
        raise SettingsError(first + more)
    return loaded.registry


def bundled_fixtures() -> list[Fixture]:
    return fixtures_in(bundled.FIXTURES)


def bundled_model() -> EmbeddedModel:
    return _embedded_model(None)


@cache
def _embedded_model(folder: Path | None) -> EmbeddedModel:
    """One for all desks, as it is large and slow to load."""
    return EmbeddedModel(folder)


def model_for(settings: Settings, desk: DeskSettings) -> "EmbeddedModel | LanguageModel":
    if desk.model:
        from noticedesk.models.language.model import LanguageModel  # Its HTTP client is slow to import.

        return LanguageModel(desk.model)
    return _embedded_model(settings.model_folder)


def gate_for(config: Path, name: str | None, *, with_denylist: bool = False) -> Gate:
    """A desk's gate and pipeline as they are now. Only the desk's own denylist is read from the database."""
    settings = load_settings(config)
    desk = settings.desk(name)
    gate = watch_for(desk, model_for(settings, desk)).gate()
    if desk.records:
        gate = replace(gate, preview_ledger=_ledger_reader(desk.records))
    terms = desk_terms(settings, config, name) if with_denylist else []
    return replace(gate, pipeline=gate.pipeline.with_desk_terms(terms)) if terms else gate


def start_loading(model: Model) -> None:
    if isinstance(model, EmbeddedModel):
        model.start_loading()


def _ledger_reader(settings: RecordSettings) -> Callable[[], Ledger | str]:
    from noticedesk.adapters.records import RecordSource  # SQLAlchemy is slow to import.

    source = RecordSource(settings)

    def read() -> Ledger | str:
        try:
            return source.read().ledger
        except UnreachableError as error:
            return str(error)

    return read


def pipeline_for(desk: DeskSettings, model: Model) -> Pipeline:
    return watch_for(desk, model).gate().pipeline


def watch_for(desk: DeskSettings, model: Model) -> FixtureWatch:
    return FixtureWatch(Pipeline(desk.platform, desk.trust(), registry_for(desk), desk.guard(), model), desk.fixtures)
