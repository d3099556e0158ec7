"""The Authentication-Results header (RFC 8601), tokenised: comments and quoted strings can hold look-alike results."""

from dataclasses import dataclass

import regex

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_TOKEN = regex.compile(rf'(?s){_QUOTED}|\\.|[();"]|[^();"\\]++')
_IN_COMMENT = regex.compile(r"(?s)\\.|[()]")  # There, a quotation mark or semicolon is only text.
# A value runs to the next space, so that neither a part of it nor an `=` in it is taken for anything else.
_WORD = regex.compile(rf'(?:{_QUOTED}|\\.|[^\s"\\])++')
_PAIR = regex.compile(rf'\s*+([^\s="\\]++)\s*+=\s*+({_WORD.pattern})?')
_SERVER = regex.compile(rf"\s*+({_WORD.pattern})(?:\s++[0-9]++)?\s*+")
_METHOD = regex.compile(r'\s*+([^\s="\\/]++)\s*+(?:/\s*+[0-9]++\s*+)?=')
_QUOTATION = regex.compile(rf'(?s)\\.|\breason="[^"\\=]*+"|(?P<quoted>{_QUOTED})|(?P<unclosed>")')
_REST_OF_AN_ADDRESS = regex.compile(r"\s*+smtp\.|[^=]*@")


@dataclass(frozen=True)
class Check:
    """One method's result. If its clause holds anything but properties, none is trusted, and `properties` is empty."""

    method: str
    result: str
    properties: tuple[tuple[str, str], ...]
    comment: str

    def values(self, name: str) -> set[str]:
        return {value for key, value in self.properties if key == name}

    def value(self, name: str) -> str:
        """Empty unless there is just one."""
        values = self.values(name)
        return values.pop() if len(values) == 1 else ""


@dataclass(frozen=True)
class Results:
    server: str | None  # Microsoft 365's older form names none.
    checks: tuple[Check, ...]
    # Servers copy the envelope sender into the header, and not all escape it. A `;` in it then starts a clause.
    has_echo: bool

    def of(self, method: str) -> list[Check]:
        return [check for check in self.checks if check.method == method]


@dataclass
class _Clause:
    text: str = ""  # With a space for each comment.
    comment: str = ""


def parse_results(header: str) -> Results | None:
    """None when the header is malformed."""
    header = header.lower()
    clauses = _clauses(header)
    if clauses is None:
        return None
    checks = tuple(filter(None, map(_check, clauses)))
    has_echo = _quotes_a_semicolon(header) or any(_REST_OF_AN_ADDRESS.match(clause.text) for clause in clauses[1:])
    if _PAIR.match(clauses[0].text):
        return Results(None, checks, has_echo)
    server = _SERVER.fullmatch(clauses[0].text)
    return Results(_unquoted(server[1]), checks, has_echo) if server else None


def _clauses(header: str) -> list[_Clause] | None:
    """What stands between the semicolons."""
    clauses = [_Clause()]
    depth = position = 0
    while token := (_IN_COMMENT if depth else _TOKEN).search(header, position):
        if depth:
            clauses[-1].comment += f"{header[position : token.start()]} "
        text, position = token[0], token.end()
        if text in ("(", ")"):
            depth += 1 if text == "(" else -1
            clauses[-1].text += " "
        elif text == ";":
            clauses.append(_Clause())
        elif not depth:
            clauses[-1].text += text
        if depth < 0 or text == '"':
            return None
    return None if depth else clauses


def _check(clause: _Clause) -> Check | None:
    method = _METHOD.match(clause.text)
    if method is None:
        return None
    result = _WORD.search(clause.text, method.end())
    if result is None:
        return Check(method[1], "", (), clause.comment)
    properties, position = [], result.end()
    while pair := _PAIR.match(clause.text, position):
        position = pair.end()
        properties.append((pair[1], _unquoted(pair[2] or "")))
    return Check(method[1], result[0], () if clause.text[position:].strip() else tuple(properties), clause.comment)


def _quotes_a_semicolon(header: str) -> bool:
    """Whether a quoted string has one, even in a comment. The server's own `reason` does not count."""
    return any(found["unclosed"] or ";" in (found["quoted"] or "") for found in _QUOTATION.finditer(header))


def _unquoted(word: str) -> str:
    return word[1:-1] if regex.fullmatch(_QUOTED, word) else word
