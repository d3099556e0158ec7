"""Reading templates, logos and fixtures from disk."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from noticedesk.core.fixture import SUFFIXES, Fixture, Labels
from noticedesk.core.letters.branding import LARGEST_LOGO, Logo
from noticedesk.core.validation import problems_in
from noticedesk.settings import SettingsError, read_text


def template_files(folder: Path) -> dict[str, str]:
    try:
        files = {str(path): read_text(path) for path in _listed(folder, "*.toml")}
    except OSError as error:
        raise SettingsError(f"Cannot read the template {error.filename}: {error.strerror}.") from None
    if not files:
        raise SettingsError(f"There are no templates in {folder}.")
    return files


def logo_in(path: Path) -> Logo:
    try:
        with path.open("rb") as file:
            return Logo(file.read(LARGEST_LOGO + 1))
    except OSError as error:
        raise SettingsError(f"Cannot read the logo {path}: {error.strerror}.") from None
    except ValueError as error:
        raise SettingsError(f"{path}: {error}.") from None


def fixtures_in(folder: Path) -> list[Fixture]:
    """Each NAME.eml or NAME.event, with the NAME.json beside it. A folder that is not there yet holds none."""
    return [fixture_at(path) for path in _messages(folder)]


def remove_fixture(folder: Path, fixture: Fixture) -> None:
    """Raises OSError. The message goes first, as it is what makes a fixture seen."""
    for path in _messages(folder):
        if path.stem == fixture.name and path.read_bytes() == fixture.message:
            path.unlink()
            path.with_suffix(".json").unlink(missing_ok=True)


def state_of(folder: Path) -> list[tuple[Path, int, int, int]]:
    """Differs whenever a fixture is added, changed or removed, and reads none of them."""
    return stamp_of((*_messages(folder), *_listed(folder, "**/*.json")))


def stamp_of(paths: Iterable[Path]) -> list[tuple[Path, int, int, int]]:
    """Differs whenever one of the files appears, changes or goes."""
    state = []
    for path in paths:
        with suppress(OSError):  # It has just gone, and is then no part of the state.
            status = path.stat()
            state.append((path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return state


def _messages(folder: Path) -> list[Path]:
    return [path for suffix in SUFFIXES for path in _listed(folder, f"**/*{suffix}")]


def _listed(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.glob(pattern) if not path.name.startswith("."))


def fixture_at(message: Path) -> Fixture:
    labels = message.with_suffix(".json")
    try:
        return Fixture(message.stem, message.read_bytes(), Labels.model_validate_json(read_text(labels)))
    except OSError as error:
        raise SettingsError(f"Cannot read {error.filename}, which a fixture needs: {error.strerror}.") from None
    except ValidationError as error:
        raise SettingsError(f"{labels}: {problems_in(error)}.") from None
