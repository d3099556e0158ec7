"""Keeping and finding a large ledger's rows, in a small part of the memory that dicts would take."""

import marshal
from array import array
from bisect import bisect_left
from typing import Any

from noticedesk.core.candidates.names import SHORTEST_CUT, bare_name, same_bare_name

_ROWS_A_BLOCK = 16
_BUCKETS = 4096
_ROW_BITS = 20
_ROW_MASK = (1 << _ROW_BITS) - 1
_HASH_MASK = (1 << (64 - _ROW_BITS)) - 1


class PackedRows:
    """A list of tuples of plain values, kept as bytes."""

    def __init__(self) -> None:
        self._blocks: list[bytes] = []
        self._last: list[tuple[Any, ...]] = []
        self._unpacked: tuple[int, list[tuple[Any, ...]]] = (-1, [])  # Rows are asked for in order.

    def __len__(self) -> int:
        return len(self._blocks) * _ROWS_A_BLOCK + len(self._last)

    def __getitem__(self, row: int) -> tuple[Any, ...]:
        block, at = divmod(row, _ROWS_A_BLOCK)
        if block == len(self._blocks):
            return self._last[at]
        if (unpacked := self._unpacked)[0] != block:
            unpacked = self._unpacked = block, marshal.loads(self._blocks[block])
        return unpacked[1][at]

    def append(self, row: tuple[Any, ...]) -> None:
        self._last.append(row)
        if len(self._last) == _ROWS_A_BLOCK:
            self._blocks.append(marshal.dumps(self._last))
            self._last = []


class Index:
    """Row numbers by key. It keeps only a part of each hash, so a look-up may give extra rows. Sort it first."""

    def __init__(self) -> None:
        self._entries = array("Q")

    def add(self, key: str, row: int) -> None:
        if key:
            self._entries.append((hash(key) & _HASH_MASK) << _ROW_BITS | row)

    def sort(self) -> None:
        self._entries = array("Q", sorted(self._entries))

    def rows(self, key: str) -> list[int]:
        first = (hash(key) & _HASH_MASK) << _ROW_BITS
        start, end = (bisect_left(self._entries, bound) for bound in (first, first + _ROW_MASK + 1))
        return [entry & _ROW_MASK for entry in self._entries[start:end]]


class Names:
    """Merchants' normalised names, in buckets by their first letters, so that a truncated name finds the whole."""

    def __init__(self) -> None:
        self._buckets = [bytearray() for _ in range(_BUCKETS)]

    def add(self, merchant: str) -> str:
        """Gives its bare name."""
        name = bare_name(merchant)
        self._bucket(name).extend(f"{name} ".encode())
        return name

    def like(self, merchant: str) -> set[str]:
        wanted = bare_name(merchant)
        return {name for name in self._bucket(wanted).decode().split() if same_bare_name(name, wanted)}

    def _bucket(self, name: str) -> bytearray:
        return self._buckets[hash(name[:SHORTEST_CUT]) % _BUCKETS]
