"""The newest OAuth refresh token, sealed."""

from dataclasses import dataclass

from noticedesk.store.tables import RefreshToken
from noticedesk.store.transaction import Store


@dataclass(frozen=True)
class StoredTokens:
    """Filed under the configured token, so that putting a new one in the environment takes effect."""

    store: Store

    def latest(self, configured: str) -> str:
        with self.store.reading() as tx:
            row = tx.get(RefreshToken, self._name(configured))
            return row.latest if row else configured

    def keep(self, configured: str, latest: str) -> None:
        with self.store.writing() as tx:
            if row := tx.get(RefreshToken, self._name(configured)):
                row.latest = latest
            else:
                tx.add(RefreshToken(configured=self._name(configured)), latest=latest)

    def _name(self, configured: str) -> str:
        return self.store.key.mac("refresh token", configured.encode())
