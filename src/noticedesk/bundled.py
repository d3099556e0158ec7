"""The folders that travel with the package."""

from pathlib import Path


def _folder(name: str) -> Path:
    package = Path(__file__).parent
    # A wheel holds them inside the package; an editable install finds them at the top of the checkout.
    return package / name if (package / name).is_dir() else package.parent.parent / name


TEMPLATES = _folder("templates_registry")
FIXTURES = _folder("fixtures_scrubbed")
