"""Which tests run, and on which database."""

import pytest

_DATABASES = ("sqlite", "postgresql")
# The files in which the database matters. In those marked False, tables of parameters run on SQLite alone.
_ALSO_ON_POSTGRESQL = {"store": True, "isolation": True, "backup": True}
_ALSO_ON_POSTGRESQL |= dict.fromkeys(("delivery", "review", "related", "inbox", "audit"), False)
_ALWAYS_ON_POSTGRESQL = ("store", "isolation")  # In the others, the repeat is among the long tests.


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="Run the long tests too.")
    parser.addoption("--all-on-postgresql", action="store_true", help="Run every test of the desk on both databases.")


def pytest_configure(config):
    config.addinivalue_line("markers", "long: a corpus, a fault run or a sweep of the pages, which needs --long")
    for kind in _DATABASES:
        config.addinivalue_line("markers", f"{kind}: its `database` is of this kind only")


def pytest_generate_tests(metafunc):
    if "database" not in metafunc.fixturenames:
        return
    test = metafunc.definition
    topic = test.path.stem.removeprefix("test_")
    with_tables = _ALSO_ON_POSTGRESQL.get(topic)
    is_chosen = with_tables or (with_tables is not None and not test.get_closest_marker("parametrize"))
    if only := [kind for kind in _DATABASES if test.get_closest_marker(kind)]:
        metafunc.parametrize("database", only, indirect=True)
    elif metafunc.config.getoption("--all-on-postgresql") or topic in _ALWAYS_ON_POSTGRESQL:
        metafunc.parametrize("database", _DATABASES, indirect=True)
    elif is_chosen:
        metafunc.parametrize("database", ["sqlite", pytest.param("postgresql", marks=pytest.mark.long)], indirect=True)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if not config.getoption("--long"):
        long = [item for item in items if item.get_closest_marker("long")]
        items[:] = [item for item in items if not item.get_closest_marker("long")]
        config.hook.pytest_deselected(items=long)


def pytest_terminal_summary(terminalreporter, config):
    if not config.getoption("--long"):
        terminalreporter.write_line("The long tests are left out. --long adds them, as .ci/run does.")
