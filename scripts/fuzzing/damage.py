"""Ways to damage a text or a file."""

import regex

HEADING = "---------- Forwarded message ---------\nFrom: a@b.example\nDate: Nov 13, 2026\nSubject: Return\n\n"
PIECES = [
    *"\n\r\t\0\x0b\x1c\x85\u2028\ufeff\u202e²٣É|,;:\"'=>*[]{}()<$-",
    *("\n\n", "  ", "\n> ", "Total", "Amount", "Memo:", "R01", "1.2E+99", "9" * 30, "Feb 30, 0000", "~~", "```"),
    *("<table>", "<tr>", "<td>", "<pre>", "<dd>", "<sup>", "<blockquote>", "<frameset>", "<svg>", "<style>", "&#0;"),
    *('{"a": [', "\\ud800", "=?utf-7?q?+2AA-?=", "=?x?b?=?=", "=?utf-8?q?a?= \\u12", "; name*=x''%", "; name*0*=a"),
    *(f"; charset={name}" for name in ("utf-7", "hex", "rot13", "undefined", "iso-2022-jp", "é")),
    *(f"\nContent-Type: {kind}\n" for kind in ("multipart/mixed", "message/rfc822", "text/html", "text/csv")),
    *(f"\nContent-Transfer-Encoding: {name}\n" for name in ("base64", "quoted-printable", "uuencode")),
    *("\\d800 ", "\\0 ", "@media all{", ":not(", "!important"),
    HEADING,
]

NUMBERS = [b"0", b"-1", b"1e999", b"nan", b"99999999999", b"", b"0.001", b"65536"]
_NUMBER = regex.compile(rb"[0-9]+(?:\.[0-9]+)?")
_NO_PADDING = regex.compile(rb"[^\0\xff]")


def with_a_slip(data, choices, pieces=PIECES):
    """A change to a whole line, or a meaningful piece put in, which changes to bytes seldom find."""
    lines = data.splitlines(keepends=True) or [b""]
    at = choices.below(len(lines))
    line, cut = lines[at], choices.below(len(lines[at]) + 1)
    piece = choices.of(pieces).encode() * choices.of([1, 1, 1, 2, 300])
    lines[at] = choices.of(
        [b"", line * 2, choices.of(lines), line[:cut] + b"\n", piece + line, line[:cut] + piece + line[cut:]]
    )
    return b"".join(lines)


def damaged(data, choices, pieces=PIECES):
    """With one change, for a file of any sort."""
    how = choices.below(6)
    spans = [found.span() for found in (_NUMBER if how == 0 else _NO_PADDING).finditer(data)]
    if how == 1 or not spans:
        return with_a_slip(data, choices, pieces)
    start, end = choices.of(spans)
    if how == 0:
        return data[:start] + choices.of(NUMBERS) + data[end:]
    if how == 2:
        return data[:start] + data[end + choices.of([0, 3, 40, len(data)]) :]
    near = data[start : start + 2 + choices.below(6)]
    # Bytes that are only reversed pass a checksum.
    new = near[::-1] if how == 3 else choices.of([bytes([choices.below(256)]), b"\0", b"\xff\xff\xff\x7f"])
    return data[:start] + new + data[start + len(new) :]
