"""The Authentication-Results header (RFC 8601), tokenised: comments and quoted strings can hold look-alike results."""

from dataclasses import dataclass

import regex

_TOKEN = regex.compile(r'"(?:[^"\\]|\\.)*+"|\\.|[();="]|[^\s();="\\]+')
_IN_COMMENT = regex.compile(r"\\.|[()]")  # There, a quotation mark or semicolon is only text.


@dataclass(frozen=True)
class Results:
    server: str | None  # Microsoft 365 names none.
    dmarc: tuple[tuple[str, str], ...]  # Each DMARC result, with the From domain that it is for.


def parse_results(header: str) -> Results | None:
    """None when the header is malformed."""
    clauses = _clauses(header)
    if not clauses:
        return None
    server = clauses[0][0].lower() if "=" not in clauses[0] else None
    dmarc = []
    for clause in clauses:
        pairs = [
            (clause[at - 1].lower(), clause[at + 1].lower()) for at in range(1, len(clause) - 1) if clause[at] == "="
        ]
        if pairs and pairs[0][0] == clause[0].lower() == "dmarc":
            domains = {value.strip('"') for name, value in pairs if name == "header.from"}
            dmarc.append((pairs[0][1], domains.pop() if len(domains) == 1 else ""))
    return Results(server, tuple(dmarc))


def _clauses(header: str) -> list[list[str]] | None:
    clauses: list[list[str]] = [[]]
    depth = position = 0
    while token := (_IN_COMMENT if depth else _TOKEN).search(header, position):
        text, position = token[0], token.end()
        if text in "()":
            depth += 1 if text == "(" else -1
        elif text == ";":
            clauses.append([])
        elif not depth:
            clauses[-1].append(text)
        if depth < 0 or text == '"':
            return None
    return None if depth else [clause for clause in clauses if clause]
