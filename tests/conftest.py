import pytest
from making import SETTINGS, drafter


@pytest.fixture(scope="session")
def registry():
    """The bundled templates, by kind."""
    return drafter().registry


@pytest.fixture
def config(tmp_path, monkeypatch):
    """A complete settings file under its default name, in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "noticedesk.toml"
    path.write_text(SETTINGS, encoding="utf-8")
    return path
