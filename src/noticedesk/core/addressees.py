"""Whose a message is, in a mailbox that several desks share."""

from collections.abc import Set

import regex

# Most telling first. The server's own stamps come last, since they often name the mailbox and not the alias.
_HEADERS = ((b"to", b"cc"), (b"x-original-to", b"envelope-to"), (b"delivered-to",))
_HEAD = 256_000  # bytes
_FIELD = regex.compile(rb"(?m)^([!-9;-~]++)[ \t]*+:(.*+(?:\n[ \t].*+)*+)")
_NAME_OR_COMMENT = regex.compile(rb'"(?:[^"\\]|\\.)*+"?|\([^()]*+\)')
_ADDRESS = regex.compile(rb"<([^<>]*+)>|(?<![^\s,;:])([^\s,;:<>]++)(?!\s*+<)")


def addressees(raw: bytes, known: Set[str]) -> set[str]:
    """Those of the known addresses that it was sent to. Read without the MIME parser, which some mail breaks."""
    head = regex.split(rb"(?:^|\n)\r?\n", raw[:_HEAD], maxsplit=1)[0]
    fields = [(name.lower(), value) for name, value in _FIELD.findall(head)]
    for names in _HEADERS:
        text = b",".join(_NAME_OR_COMMENT.sub(b" ", value) for name, value in fields if name in names)
        written = {
            (angled or bare).strip().decode("utf-8", "replace").lower() for angled, bare in _ADDRESS.findall(text)
        }
        if found := {address if address in known else _untagged(address) for address in written} & known:
            return found
    return set()


def _untagged(address: str) -> str:
    """Mail to billing+ach@ reaches billing@."""
    name, _, domain = address.partition("@")
    return f"{name.partition('+')[0]}@{domain}"
