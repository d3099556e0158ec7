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
_DMARC = regex.compile(r"\s*+dmarc\s*+(?:/\s*+[0-9]++\s*+)?=")


@dataclass(frozen=True)
class Results:
    server: str | None  # Microsoft 365 names none.
    dmarc: tuple[tuple[str, str], ...]  # Each DMARC result, with the From domain that it is for.


def parse_results(header: str) -> Results | None:
    """None when the header is malformed."""
    clauses = _clauses(header.lower())
    if clauses is None:
        return None
    dmarc = tuple(_dmarc(clause[method.end() :]) for clause in clauses if (method := _DMARC.match(clause)))
    if _PAIR.match(clauses[0]):
        return Results(None, dmarc)
    server = _SERVER.fullmatch(clauses[0])
    return Results(_unquoted(server[1]), dmarc) if server else None


def _clauses(header: str) -> list[str] | None:
    """The text between the semicolons, with a space for each comment."""
    clauses = [""]
    depth = position = 0
    while token := (_IN_COMMENT if depth else _TOKEN).search(header, position):
        text, position = token[0], token.end()
        if text in ("(", ")"):
            depth += 1 if text == "(" else -1
            clauses[-1] += " "
        elif text == ";":
            clauses.append("")
        elif not depth:
            clauses[-1] += text
        if depth < 0 or text == '"':
            return None
    return None if depth else clauses


def _dmarc(text: str) -> tuple[str, str]:
    """From what follows `dmarc=`. With anything in it but properties, the domain is not sure and is left empty."""
    result = _WORD.search(text)
    if result is None:
        return "", ""
    domains, position = set(), result.end()
    while pair := _PAIR.match(text, position):
        position = pair.end()
        if pair[1] == "header.from":
            domains.add(_unquoted(pair[2] or ""))
    return result[0], domains.pop() if len(domains) == 1 and not text[position:].strip() else ""


def _unquoted(word: str) -> str:
    return word[1:-1] if regex.fullmatch(_QUOTED, word) else word
