"""The file that holds the secret key."""

import base64
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from noticedesk.secret_key import KEY_BYTES, SecretKey
from noticedesk.settings import SettingsError, read_text


def load_key(path: Path, *, create: bool) -> SecretKey:
    try:
        if create and not path.exists():
            _create(path)
        return SecretKey(base64.b64decode(read_text(path).strip(), validate=True))
    except FileNotFoundError:
        raise SettingsError(f"The secret key {path} is missing. Restore it from your backup.") from None
    except OSError as error:
        raise SettingsError(f"Cannot use the secret key {path}: {error.strerror}.") from None
    except ValueError:
        raise SettingsError(f"{path} does not hold a secret key. Restore it from your backup.") from None


def _create(path: Path) -> None:
    """Written aside, for its owner alone, then linked: of two first runs, both end up with the same key."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent) as aside:
        aside.write(base64.b64encode(secrets.token_bytes(KEY_BYTES)) + b"\n")
        aside.flush()
        os.fsync(aside.fileno())
        with suppress(FileExistsError):
            path.hardlink_to(aside.name)
