"""Bytes as text: the one way, for mail, reports, the ledger, settings and templates."""

from charset_normalizer import CharsetMatch, from_bytes

# Left to choose among all that it knows, the library reads "Núñez" as "Núńez". Latin-1 takes any bytes.
_CHARSETS = ("ascii", "utf_8", "cp1252", "latin_1", "utf_16", "utf_32")
# With no byte-order mark. Offered only where there is a NUL byte, or a short word in Latin-1 is taken for Chinese.
_WIDE = ("utf_16_le", "utf_16_be")


def decoded(data: bytes, charset: str | None = None) -> str:
    """Senders mislabel, so the declared `charset` is only one more candidate."""
    charsets = [*_CHARSETS, *(_WIDE if b"\0" in data else ()), charset or "utf_8"]
    return str(max(from_bytes(data, cp_isolation=charsets, threshold=float("inf")), key=_rank))


def _rank(match: CharsetMatch) -> tuple[bool, int, bool]:
    """Fewest odd characters, then the declared. `best()` garbles a short text's euro sign, which passes for dollars."""
    text = str(match)
    odd = len(text) - len(text.replace("\0", "").encode("ascii", "ignore"))
    return "\x1b$" not in text, -odd, match.encoding not in _CHARSETS  # ISO 2022 is ASCII with such escapes.
