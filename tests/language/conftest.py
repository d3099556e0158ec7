import pytest
from model_server import KEY, ModelServer


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("DESK_KEY", KEY)
    with ModelServer() as running:
        yield running
