"""Limits on a message, each well above what real mail needs. Past one, the message is refused whole, never cut."""

MESSAGE_BYTES = 30_000_000
MESSAGE_LINES = 600_000
HEADER_CHARACTERS = 20_000  # of one header
PARTS = 200
PART_NESTING = 20
FILES = 50  # attached, other than text and pictures
FORWARDS = 5  # attached inside one another
TEXT_CHARACTERS = 2_000_000  # of all text parts together, markup included
HTML_NESTING = 200
HTML_TAGS = 150_000
HTML_ATTRIBUTES = 500  # of one tag
STYLE_RULES = 10_000  # selectors in one part's style sheets
STYLE_CHARACTERS = 300_000  # of those sheets, and again of its different inline styles
STYLE_STEPS = 20_000_000  # in matching them: one for each element that is tried, and ten for each that is found
LINES = 20_000  # of text in one part
CELLS = 2_000  # sentences and fields outside a report's rows
CELL_CHARACTERS = 200_000  # in those cells together
NUMBERS = 4_000  # in those cells together
CELL_LENGTH = 10_000  # characters of one sentence or field
ROWS = 5_000
TABLE_ROWS = ROWS + 10  # with its titles, headings and totals
COLUMNS = 200
ROWS_TIMES_CELLS = 300_000  # as each row is read together with the text around its table


class TooLargeError(Exception):
    """Unwinds the readers; `read` returns it as a refusal."""


def check(found: int, limit: int, unit: str) -> None:
    if found > limit:
        raise TooLargeError(f"The message is past the limit of {limit:,} {unit}, so none of it was read.")
