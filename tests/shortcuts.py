"""Work that the tests are spared: what a service does once in its life, and what is slow on purpose."""

import gc
import os
from functools import cache, partial

import httpcore2
import pytest
from argon2 import PasswordHasher, profiles
from sqlalchemy import create_engine
from sqlalchemy.engine.default import DefaultDialect

from noticedesk import bundled, wiring
from noticedesk.adapters.folders import template_files
from noticedesk.services.people import accounts
from noticedesk.services.templates import load_templates
from noticedesk.store import database

_NOT_IN_LETTERS = {"templates", "fixtures", "records", "inbox", "outgoing", "model", "alerts"}
_sound_templates = {}


def _load_templates_once(desk, **how):
    """The guard scans every letter of a folder as it is loaded. A fault names its file, so it is not kept."""
    if desk.brand:
        return load_templates(desk, **how)
    settings = desk.model_dump_json(exclude=_NOT_IN_LETTERS, warnings=False)
    key = settings, *how.items(), *template_files(desk.templates or bundled.TEMPLATES).values()
    loaded = _sound_templates.get(key) or load_templates(desk, **how)
    if not loaded.faults and not loaded.registry.switched_off:
        _sound_templates[key] = loaded
    return loaded


def _share_compiled_sql(patch):
    """SQLAlchemy files a compiled statement under its engine's dialect, so those of one kind must count as one."""
    patch.setattr(DefaultDialect, "__eq__", lambda one, other: type(one) is type(other), raising=False)
    patch.setattr(DefaultDialect, "__hash__", lambda dialect: hash(type(dialect)), raising=False)
    patch.setattr(database, "create_engine", partial(create_engine, execution_options={"compiled_cache": {}}))


def _share_certificates(patch):
    """Each HTTP client would read all of the system's certificates again."""
    make = httpcore2.default_ssl_context
    known = cache(lambda _file, **options: make(**options))
    patch.setattr(httpcore2, "default_ssl_context", lambda **options: known(os.getenv("SSL_CERT_FILE"), **options))


def _prepare_without_fsync(connection, record, prepare=database._prepare_sqlite):
    """Only a power cut would show the difference."""
    prepare(connection, record)
    connection.execute("PRAGMA synchronous = off")


@pytest.fixture(scope="session", autouse=True)
def shortcuts():
    gc.freeze()  # The modules are loaded by now, and need not be walked again.
    gc.set_threshold(20_000)
    with pytest.MonkeyPatch.context() as patch:
        _share_compiled_sql(patch)
        _share_certificates(patch)
        patch.setattr(database, "_prepare_sqlite", _prepare_without_fsync)
        patch.setattr(wiring, "load_templates", _load_templates_once)
        patch.setattr(accounts, "_HASHER", PasswordHasher.from_parameters(profiles.CHEAPEST))
        yield
